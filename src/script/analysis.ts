// Runs a proof to its end, past any errors, and finds every goal that it leaves unproved.

import type { Goals, OpenGoal } from '../prover/prover.js';
import { mentionsAdmit } from '../syntax/admit-forms.js';
import { endOf, isFinished, type Item, opening, type Proof } from '../syntax/document.js';
import { isKind } from '../syntax/errors.js';
import { failedLemmaBehind } from '../syntax/failed-lemmas.js';
import { type Focus, focusAfter, innerMargin } from '../syntax/focus.js';
import { indentationAt, marginAt } from '../syntax/layout.js';
import { periodMissingIn, runsOn } from '../syntax/run-on.js';
import type { Sentence } from '../syntax/sentence.js';
import { isNavigation } from '../engine/navigation.js';
import { Omissions } from './omissions.js';
import { isClaim } from './propositions.js';
import { passMisplaced, passMissing, recover } from './recovery.js';
import { NO_GOALS, type Runner } from '../engine/runner.js';
import { type SlotLine, type Point, seal, slotsFor } from './slots.js';
import { type Admit, admitsOf, observe, type Gap, type ScriptError, type Step } from './admits.js';
import type { State } from '../engine/state-tree.js';

const EXISTENTIAL = /(?<![\p{L}\p{N}=<])\?\p{L}[\p{L}\p{N}_']*/gu;

export interface Analysis {
  proof: Proof;
  /** After the statement and the `Proof` sentence; undefined if those fail. */
  start?: State;
  /** The last has no sentences: it is where the script ends. */
  steps: Step[];
  end: Point;
  goals: Goals;
  admits: Admit[];
  errors: ScriptError[];
  /** Each sentence of the file that ran, with the state after it. */
  ran: [Sentence, State][];
  /** Rocq accepted the terminator, and this is the state after it. */
  closed?: State;
}

export async function analyse(runner: Runner, from: State, proof: Proof): Promise<Analysis> {
  const missing = new Omissions(runner);
  let quick: Analysis;
  do quick = await walk(runner, from, proof, mentionsAdmit, missing);
  while (quick.errors[0] && (await missing.findsMore(quick)));
  const found = quick.steps.slice(0, -1).reduce((sum, { gap }) => sum + (gap?.goals.length ?? 0), 0);
  // A tactic can give up a goal without saying so.
  const analysis =
    quick.goals.givenUp.length > found
      ? await walk(runner, from, proof, ({ structure }) => !structure, missing)
      : quick;
  await terminate(runner, analysis);
  if (!analysis.closed) markRunOns(analysis);
  analysis.admits = analysis.closed ? [] : admitsOf(analysis.steps);
  return analysis;
}

/** Until the period is there, no goal can be trusted to be open: its script may have been taken in. */
function markRunOns({ proof, steps, errors }: Analysis): void {
  const failing = errors.filter(({ missingAbove }) => !missingAbove).map(({ stop }) => runsOn(stop.sentence));
  const runOnAt = periodMissingIn(proof) ?? failing.find(Boolean);
  if (!runOnAt) return;
  for (const { gap } of steps) if (gap) Object.assign(gap, { layOut: undefined, runOnAt });
  for (const error of errors) error.runOnAt = runOnAt;
}

/** `failed` are the proofs above it that have been admitted. */
export function markFollowOns(
  { session: { environment } }: Runner,
  { proof, steps, errors }: Analysis,
  items: readonly Item[],
  failed: readonly Proof[],
): void {
  for (const error of (failed[0] ?? environment.inDoubt) ? errors : []) {
    if (isKind(error.stop.message, 'unknownName') || isKind(error.stop.message, 'syntax')) continue;
    error.follows = failedLemmaBehind(items, failed, proof, error.stop.sentence, environment.inDoubt);
    for (const { gap } of steps)
      if (error.follows && gap?.broken?.sentence === error.stop.sentence) gap.mayFollow = true;
  }
}

/** The part of a proof that ends by `offset`. */
export function upTo(proof: Proof, offset: number): Proof {
  if (endOf(proof) <= offset) return proof;
  const within = ({ end }: Sentence): boolean => end <= offset;
  const header = proof.header && within(proof.header) ? proof.header : undefined;
  return {
    ...proof,
    header,
    body: proof.body.filter(within),
    sentences: proof.sentences.filter(within),
    terminator: undefined,
  };
}

/** Where the script stops: at its first error, or else at its end. */
export function stoppingPoint({ errors, end }: Analysis): Point {
  return errors[0]?.before ?? end;
}

export function openGoals({ focused, background }: Goals): OpenGoal[] {
  return [...focused, ...background.flat()];
}

async function walk(
  runner: Runner,
  from: State,
  proof: Proof,
  suspect: (sentence: Sentence) => boolean,
  missing: Omissions,
): Promise<Analysis> {
  const { statement, body } = proof;
  const { source } = statement;
  const outerMargin = body[0]
    ? marginAt(source, body[0].start)
    : indentationAt(source, statement.start) + source.indent;
  let point: Point = { state: from, focus: [], margin: outerMargin };
  const analysis: Analysis = { proof, steps: [], end: point, goals: NO_GOALS, admits: [], errors: [], ran: [] };
  const advance = (sentence: Sentence, state: State): void => {
    analysis.ran.push([sentence, state]);
    const focus = isNavigation(sentence) ? goBack(analysis.steps, state) : focusAfter(point.focus, sentence);
    const level = focus.at(-1);
    point = { state, focus, margin: level ? innerMargin(level) : outerMargin };
  };

  for (const sentence of opening(proof)) {
    const { state, failure } = await runner.run(point.state, [sentence]);
    if (failure) return { ...analysis, end: point, errors: [{ stop: failure, before: point }] };
    advance(sentence, state);
  }
  analysis.start = point.state;

  const due = new Map(missing.before);
  /** The existential variables that broken cases may have been meant to settle, each with the line of its error. */
  const unsettled = new Map<string, number>();
  const script = proof.terminator && isFinished(proof) ? [...body, proof.terminator] : body;
  for (let index = 0, first; (first = body[index]);) {
    const omitted = due.get(first);
    const passed = omitted && (await passMissing(runner, point, script, index, omitted));
    if (passed) {
      due.delete(first);
      analysis.errors.push(passed.error);
      analysis.steps.push(passed.step);
      point = { ...point, state: passed.state };
    }
    const stray = missing.misplaced.has(first) && (await passMisplaced(runner, point, body, index));
    if (stray) {
      analysis.errors.push(stray.error);
      analysis.steps.push(stray.step);
      point = { ...point, state: stray.state };
      index += stray.step.sentences.length;
      continue;
    }
    const isSpecial = (sentence: Sentence): boolean => due.has(sentence) || missing.misplaced.has(sentence);
    let next = index;
    for (let sentence; (sentence = body[next]) && !suspect(sentence) && (next === index || !isSpecial(sentence));)
      next++;
    const sentences = body.slice(index, Math.max(next, index + 1));
    const { run, gap } =
      next === index
        ? await observe(runner, point, first)
        : {
            run: await (unsettled.size > 0
              ? runner.attempt(point.state, sentences, runner.callerTimeoutMs)
              : runner.run(point.state, sentences)),
            gap: undefined,
          };
    for (const [offset, sentence] of sentences.entries()) {
      const state = run.states[offset];
      if (!state) break;
      analysis.steps.push({ sentences: [sentence], before: point, gap });
      advance(sentence, state);
      index++;
    }
    if (!run.failure) continue;
    const { step, state } = await recover(runner, point, body, index, run.failure);
    const variables =
      step.gap?.goals.flatMap(({ hyps, conclusion }) => [...hyps, conclusion].join(' ').match(EXISTENTIAL) ?? []) ?? [];
    const isOwn = isKind(run.failure.message, 'unknownName') || isKind(run.failure.message, 'syntax');
    const awaits = isOwn ? undefined : variables.map((name) => unsettled.get(name)).find(Boolean);
    if (awaits && step.gap) step.gap.mayFollow = true;
    for (const name of variables) if (!unsettled.has(name)) unsettled.set(name, run.failure.sentence.line);
    analysis.errors.push({ stop: run.failure, before: point, awaits });
    analysis.steps.push(step);
    point = { ...point, state };
    index += step.sentences.length;
  }

  analysis.end = point;
  analysis.goals = (await runner.goals(point.state)) ?? NO_GOALS;
  analysis.steps.push({ sentences: [], before: point, gap: finalGap(runner, analysis) });
  return analysis;
}

/** After `Restart` or `Undo`, what the steps since that state gave up is no longer given up. Gives the focus there. */
function goBack(steps: readonly Step[], state: State): Focus {
  const undone = steps.slice(
    Math.max(
      0,
      steps.findLastIndex(({ before }) => before.state === state),
    ),
  );
  for (const step of undone) if (!step.gap?.broken) step.gap = undefined;
  return undone[0]?.before.focus ?? [];
}

/** The goals still open where the script ends. Shelved ones count only when nothing else could settle them. */
function finalGap(runner: Runner, { proof, end, goals, steps }: Analysis): Gap | undefined {
  const line = proof.terminator?.line ?? proof.statement.source.lineOf(endOf(proof));
  const open = openGoals(goals);
  if (open.length > 0) {
    const layOut = async (wanted: readonly OpenGoal[]): Promise<SlotLine[]> =>
      wanted.every((goal) => goals.focused.includes(goal))
        ? slotsFor(runner, end, wanted)
        : (await seal(runner, end, 0)).pieces;
    return { goals: open, line, layOut };
  }
  if (goals.shelved.length === 0 || steps.some(({ gap }) => gap)) return undefined;
  const lead = 'Unshelve.';
  const layOut = async (): Promise<SlotLine[]> => {
    const { state } = await runner.run(end.state, lead);
    return slotsFor(runner, { ...end, state }, await runner.focused(state));
  };
  return { goals: goals.shelved, line, lead, layOut };
}

/** Runs the terminator, unless its failure would only repeat an earlier one. */
async function terminate(runner: Runner, analysis: Analysis): Promise<void> {
  const { proof, end, errors, steps } = analysis;
  const { terminator } = proof;
  const open = steps.at(-1)?.gap;
  if (!terminator || !analysis.start || !isFinished(proof) || (errors.length > 0 && !open)) return;
  const { state, failure } = isLateTerm(proof)
    ? {
        state: end.state,
        failure: { sentence: terminator, timedOut: false, message: 'A proof term must follow its statement directly.' },
      }
    : await runner.run(end.state, [terminator]);
  if (failure) {
    const hasCases = steps.some(({ sentences }) => sentences[0]?.structure);
    const mayHaveShifted = !!open && hasCases && !(await isClaim(runner, analysis.start));
    errors.push({ stop: failure, before: end, mayHaveShifted });
    if (open) open.broken = failure;
  } else if (errors.length === 0) {
    analysis.ran.push([terminator, state]);
    analysis.closed = state;
  }
}

/** rocq-lsp accepts `Proof term.` after the script has begun; the compiler does not. */
export function isLateTerm({ terminator, sentences }: Proof): boolean {
  return terminator?.keyword === 'Proof' && sentences.length > 2;
}
