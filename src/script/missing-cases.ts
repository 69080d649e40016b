// Matches cases to goals by what their scripts prove. A new constructor in the middle of a type gives a goal that has
// no case, and by position each later script would meet the wrong goal.

import { NO_GOALS, type Run, type Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import type { Goal } from '../messages/findings.js';
import { remember } from '../messages/remember.js';
import { mentionsAdmit } from '../syntax/admit-forms.js';
import { BRACE, caseEnd, type Focus, focusAfter, levelsKept } from '../syntax/focus.js';
import { readHypothesis } from '../syntax/hypotheses.js';
import { commentsIn } from '../syntax/layout.js';
import { identifiers, lastPart, type Sentence } from '../syntax/sentence.js';
import { bulletsFocus } from './slots.js';

const MOST_MISSING = 16;
const MOST_CHOICES = 48;
const SENTENCE_TIMEOUT_MS = 3000;
/** A sentence of a case that is proved counts for more than any number of sentences that merely run. */
const PROVED = 1_000_000;
/** A comment that names the goal decides between cases that prove as much. */
const LABELLED = 1_000;
/** So does, last of all, each word of the script that is a goal's hypothesis, or that no other conclusion has. */
const NAMED = 0.001;
/** A script that has several steps to go where this would do is more likely another goal's. */
const TRIVIAL = 'solve [reflexivity | assumption].';

/** By the opener of a case: how many goals that have no script come directly before its own. */
export type MissingCases = Map<Sentence, number>;

/** Some of the goals in focus, by their indices. */
export type Aside = number[];

export interface Case {
  /** A bullet or a brace. The last case after braces may have neither, and this is then its first sentence. */
  opener: Sentence;
  script: Sentence[];
}

/** The case that the bullet or the brace at `first` opens, and its siblings. There are none unless it opens a level. */
export function casesFrom(script: readonly Sentence[], first: number, focus: Focus): Case[] {
  const head = script[first];
  if (!head?.structure || head.undone || levelsKept(focus, head) !== undefined) return [];
  const level = focusAfter(focus, head);
  const isBraced = head.structure !== 'bullet';
  const isSibling = (each: Sentence): boolean =>
    isBraced ? each.code === BRACE : each.structure === 'bullet' && levelsKept(level, each) === focus.length;
  const cases: Case[] = [];
  let at = first;
  for (let opener; (opener = script[at]) && isSibling(opener);) {
    const end = caseEnd(script, at + 1, level);
    cases.push({ opener, script: script.slice(at + 1, end) });
    at = isBraced ? end + 1 : end;
  }
  const rest = isBraced ? script.slice(at, caseEnd(script, at, focus)) : [];
  if (!rest[0]) return cases;
  // One pair of braces with text below it sets a goal aside, as after `assert`.
  return cases[1] ? [...cases, { opener: rest[0], script: rest }] : [];
}

/**
 * `state` is the one before the first case. The cases keep their order, and one moves on to a later goal only if more
 * is proved that way or, with `countsSentences`, more runs.
 */
export async function missingAmong(
  runner: Runner,
  state: State,
  cases: readonly Case[],
  countsSentences: boolean,
): Promise<MissingCases> {
  const missing: MissingCases = new Map();
  for (const opener of (await bestMatch(runner, state, cases, countsSentences))?.skips ?? [])
    missing.set(opener, (missing.get(opener) ?? 0) + 1);
  return missing;
}

interface Match {
  score: number;
  /** The opener of a case, once for each goal that is passed over before it. */
  skips: Sentence[];
}

/** Undefined if there is no goal to spare. */
async function bestMatch(
  runner: Runner,
  state: State,
  cases: readonly Case[],
  countsSentences: boolean,
): Promise<Match | undefined> {
  const goals = cases[0] ? await runner.focused(state) : [];
  const spare = Math.min(MOST_MISSING, goals.length - cases.length);
  if (spare <= 0 || (cases[0]?.opener.code !== BRACE && !(await bulletsFocus(runner, state)))) return undefined;

  const conclusions = goals.map(({ conclusion }) => new Set(identifiers(conclusion)));
  const whole = ({ script }: Case): number => PROVED * (script.length + 1);
  const scoreOf = async (own: Case, goal: number): Promise<number> => {
    const { script } = own;
    const { run, isProved } = await runOn(runner, state, goal, script);
    if (isProved) return whole(own);
    // The case may split the same type again, and so lack a case of its own.
    const at = script.findIndex((_, index) => casesFrom(script, index, [])[0]);
    const before = run.states[at - 1];
    const inner = before && (await bestMatch(runner, before, casesFrom(script, at, []), countsSentences));
    const spelt = new Set(script.flatMap(({ code }) => identifiers(code)));
    const named = goals[goal]?.hyps.flatMap(readHypothesis).filter(({ name }) => spelt.has(name)) ?? [];
    const telling = [...spelt].filter((word) =>
      conclusions.every((words, index) => words.has(word) === (index === goal)),
    );
    const isOverdone =
      script.length > run.states.length + 1 && !(await runner.attempt(run.state, TRIVIAL, SENTENCE_TIMEOUT_MS)).failure;
    return Math.max(
      inner?.score ?? 0,
      countsSentences ? run.states.length + NAMED * (named.length + telling.length - Number(isOverdone)) : 0,
    );
  };
  const labels = cases.map((each) => goalNamedBy(each, goals));
  const known = new Map<string, Promise<Match>>();
  const best = (index: number, skipped: number): Promise<Match> =>
    remember(known, `${index} ${skipped}`, async () => {
      const own = cases[index];
      if (!own) return { score: 0, skips: [] };
      const [goal, labelled] = [index + skipped, labels[index] ?? -1];
      const proved = await scoreOf(own, goal);
      const score = proved + (goal === labelled && (countsSentences || proved > 0) ? LABELLED : 0);
      const rest = await best(index + 1, skipped);
      const mayMove = (score < whole(own) || goal < labelled) && skipped < spare;
      const later = mayMove ? await best(index, skipped + 1) : undefined;
      return later && later.score > score + rest.score
        ? { ...later, skips: [own.opener, ...later.skips] }
        : { ...rest, score: score + rest.score };
    });
  return best(0, 0);
}

async function runOn(
  runner: Runner,
  state: State,
  goal: number,
  script: Sentence[],
): Promise<{ run: Run; isProved: boolean }> {
  const focused = await runner.run(state, `${goal + 1}: {`);
  const run = await runner.attempt(focused.state, script, SENTENCE_TIMEOUT_MS);
  return { run, isProved: !run.failure && !(await runner.run(run.state, '}')).failure };
}

/**
 * The cases that go wrong part of the way through their own goal, and prove one that no other case does. A short script
 * may do that by chance, so that goal must have no case, or one that proves another goal in its turn.
 */
export async function misplacedAmong(
  runner: Runner,
  state: State,
  cases: readonly Case[],
  missing: MissingCases,
): Promise<Case[]> {
  const open = new Set((await runner.focused(state)).keys());
  if (cases.length > open.size || (cases[0]?.opener.code !== BRACE && !(await bulletsFocus(runner, state)))) return [];
  const [strays, owners] = [[] as Case[], new Map<number, Case>()];
  let goal = 0;
  for (const own of cases) {
    goal += missing.get(own.opener) ?? 0;
    owners.set(goal, own);
    const { run, isProved } = await runOn(runner, state, goal, own.script);
    if (isProved) open.delete(goal);
    else if (run.failure && run.states[0] && own.opener.structure && !own.script.some(mentionsAdmit)) strays.push(own);
    goal++;
  }
  const provedBy = async ({ script }: Case): Promise<number[]> => {
    const proved: number[] = [];
    for (const other of open) if ((await runOn(runner, state, other, script)).isProved) proved.push(other);
    return proved;
  };
  const misplaced: Case[] = [];
  for (const stray of strays.length * open.size > MOST_CHOICES ? [] : strays)
    for (const owner of (await provedBy(stray)).map((other) => owners.get(other)))
      if (!misplaced.includes(stray) && (!owner || (await provedBy(owner)).length > 0)) misplaced.push(stray);
  return misplaced;
}

/** The index of the only goal to have a word of the comment that opens the case, as in `- (* Plus *) auto.` */
function goalNamedBy({ opener, script: [first] }: Case, goals: readonly Goal[]): number | undefined {
  const comments = first ? commentsIn(opener.source, { start: opener.end, end: first.start }) : [];
  const texts = goals.map(({ hyps, conclusion }) =>
    identifiers([...hyps.map((each) => each.replace(/^[^:]*/, '')), conclusion].join(' ')),
  );
  for (const word of comments.flatMap(identifiers).filter((each) => /^\p{Lu}|../u.test(each))) {
    const [only, other] = [...texts.keys()].filter((index) => texts[index]?.some((name) => lastPart(name) === word));
    if (only !== undefined && other === undefined) return only;
  }
  return undefined;
}

/** For a script in any style: the fewest goals in focus that must be set aside for it to prove exactly the others. */
export async function goalsWithoutScript(
  runner: Runner,
  state: State,
  script: readonly Sentence[],
): Promise<Aside | undefined> {
  const { focused, background } = (await runner.goals(state)) ?? NO_GOALS;
  // Later goals are tried first, so that a step which fits several keeps its position.
  const choices = focused.map((_, index) => [index]).reverse();
  for (const [tries, chosen] of choices.entries()) {
    if (tries === MOST_CHOICES || chosen.length === focused.length) break;
    const aside = await runner.run(state, settingAside(chosen));
    const run = aside.failure ? aside : await runner.attempt(aside.state, script, SENTENCE_TIMEOUT_MS);
    if (run.failure?.timedOut) break;
    const left = run.failure ? undefined : await runner.goals(run.state);
    if (left && !left.focused[0] && left.background.flat().length === background.flat().length) return chosen;
    for (let next = (chosen[0] ?? 0) - 1; next >= 0; next--) choices.push([next, ...chosen]);
  }
  return undefined;
}

/** `scripts` are those of the goals, in turn. */
export function settingAside(aside: Aside, scripts: readonly string[] = []): string {
  return aside.map((index, done) => `${index + 1 - done}: { ${scripts[done] ?? 'admit.'} }`).join(' ');
}
