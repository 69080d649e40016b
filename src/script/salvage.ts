// Keeps what still runs of a broken case, once its failing sentence has been replaced.

import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import { caseEnd, type Focus, focusAfter, markOf } from '../syntax/focus.js';
import { commentsIn, marginAt, reindent } from '../syntax/layout.js';
import type { Sentence } from '../syntax/sentence.js';
import { casesFrom, goalsWithoutScript, missingAmong, type MissingCases, settingAside } from './missing-cases.js';
import { SOLVER_TIMEOUT_MS } from './solving.js';

export interface Salvage {
  /** The text that is kept, with an admit for each inner case that fails or has no script. */
  text: string;
  /** The sentences of those cases. */
  dropped: Sentence[];
  /** The sentences from the first that has no place here. */
  rest: Sentence[];
  /** Whether the text leaves no goal, and needed no admit. */
  isProof: boolean;
}

export async function salvage(runner: Runner, state: State, sentences: readonly Sentence[]): Promise<Salvage> {
  const kept = await asFarAsItRuns(runner, state, sentences);
  const aside = (kept.dropped[0] ?? kept.rest[0]) && (await goalsWithoutScript(runner, state, sentences));
  if (!aside) return kept;
  const lead = settingAside(aside);
  const whole = await asFarAsItRuns(runner, (await runner.run(state, lead)).state, sentences);
  return { ...whole, isProof: false, text: `${lead}\n${whole.text}` };
}

async function asFarAsItRuns(runner: Runner, state: State, sentences: readonly Sentence[]): Promise<Salvage> {
  const dropped: Sentence[] = [];
  const missing: MissingCases = new Map();
  const matched = new Set<Sentence>();
  let focus: Focus = [];
  let [text, at] = ['', 0];
  for (let sentence; (sentence = sentences[at]);) {
    const { source, start } = sentence;
    const goals = (await runner.focused(state)).length;
    if (goals === 0 && focus.length === 0) break;
    const cases = matched.has(sentence) ? [] : casesFrom(sentences, at, focus);
    for (const { opener } of cases) matched.add(opener);
    for (const [opener, count] of await missingAmong(runner, state, cases, true)) missing.set(opener, count);
    const stub = sentence.structure === 'bullet' ? `${markOf(sentence)} admit.` : '{ admit. }';
    const added = `${stub}\n${marginAt(source, start)}`.repeat(missing.get(sentence) ?? 0);
    let [run, kept, next] = [
      await runner.run(state, [...runner.split(added), sentence]),
      added + sentence.text,
      at + 1,
    ];
    if (run.failure) {
      if (goals === 0 || sentence.structure) break;
      const end = caseEnd(sentences, at + 1, focus);
      // A stale step that the rest can do without costs only itself.
      if (end > at + 1 && (await provesAll(runner, state, sentences.slice(at + 1, end)))) {
        dropped.push(sentence);
        text += commentsIn(source, { start: sentences[at - 1]?.end ?? start, end: sentence.end })
          .map((each) => ` ${each}`)
          .join('');
        at++;
        continue;
      }
      const resumed = goals > 1 ? await nextCase(runner, state, sentences.slice(at + 1, end)) : undefined;
      if (focus.length === 0 && resumed === undefined) break;
      kept = goals > 1 && resumed === undefined ? 'all: admit.' : 'admit.';
      [run, next] = [await runner.run(state, kept), resumed === undefined ? end : at + 1 + resumed];
      dropped.push(...sentences.slice(at, next));
      kept = [kept, ...commentsIn(source, { start, end: sentences[next - 1]?.end ?? start })].join(' ');
    }
    const previous = sentences[at - 1];
    text += (previous ? source.text(previous.end, start) : source.before(start).replace(/\S/g, ' ')) + kept;
    [state, focus, at] = [run.state, focusAfter(focus, sentence), next];
  }
  const isProof = !dropped[0] && missing.size === 0 && !(await runner.focused(state))[0];
  return { text: reindent(text, ''), dropped, rest: sentences.slice(at), isProof };
}

/** In a script without bullets: how many of the sentences belong to the first goal, if the rest then proves another. */
async function nextCase(runner: Runner, state: State, sentences: readonly Sentence[]): Promise<number | undefined> {
  const { state: from, failure } = await runner.run(state, 'admit.');
  const goals = (await runner.focused(from)).length;
  for (const skipped of failure ? [] : sentences.keys()) {
    const run = await runner.attempt(from, sentences.slice(skipped), SOLVER_TIMEOUT_MS);
    if (run.failure?.timedOut) break;
    const isRunning = !run.failure || skipped === 0;
    for (const each of isRunning ? run.states : []) if ((await runner.focused(each)).length < goals) return skipped;
  }
  return undefined;
}

export async function provesAll(runner: Runner, state: State, sentences: readonly Sentence[]): Promise<boolean> {
  const waiting = (await runner.goals(state))?.background.flat().length;
  const run = await runner.attempt(state, sentences, SOLVER_TIMEOUT_MS);
  const left = run.failure ? undefined : await runner.goals(run.state);
  return !!left && !left.focused[0] && left.background.flat().length === waiting;
}
