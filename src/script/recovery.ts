// Gets past an error in a script, by giving up the case that it is in, or the cases that have no script.

import { caseEnd, focusAfter, levelsKept, markOf, selectedBy } from '../syntax/focus.js';
import { marginAt } from '../syntax/layout.js';
import type { Sentence } from '../syntax/sentence.js';
import type { Runner } from '../engine/runner.js';
import { bulletsFocus, type SlotLine, type Point, render, seal, slotsFor } from './slots.js';
import { provesAll } from './salvage.js';
import type { Aside } from './missing-cases.js';
import { NO_GOAL, type ScriptError, type Step } from './admits.js';
import type { SentenceFailure, State } from '../engine/state-tree.js';

const LONGEST_FIRST_SCRIPT = 24;

/** `index` is that of the failing sentence. The step holds the sentences that are passed over, if any. */
export async function recover(
  runner: Runner,
  before: Point,
  body: readonly Sentence[],
  index: number,
  stop: SentenceFailure,
): Promise<{ step: Step; state: State }> {
  const { sentence } = stop;
  const broken = (pieces: SlotLine[], sentences: Sentence[]): Step => {
    const goals = pieces.flatMap(({ slot }) => slot?.goal ?? []);
    const last = sentences.at(-1);
    const span = last && { start: sentence.start, end: last.end };
    const layOut = (): Promise<SlotLine[]> => Promise.resolve(pieces);
    return {
      sentences,
      before,
      admitLines: pieces,
      gap: { goals: goals.length > 0 ? goals : [NO_GOAL], line: sentence.line, span, layOut, broken: stop },
    };
  };

  // A bullet or a brace that comes too early: the case before it is unfinished.
  const kept = levelsKept(before.focus, sentence);
  if (kept !== undefined) {
    const { pieces, state } = await seal(runner, before, kept + 1);
    if (pieces.length > 0) return { step: broken(pieces, []), state };
  }

  const goals = await runner.focused(before.state);
  const opens = sentence.structure === 'open' ? 1 : 0;
  const level = sentence.structure === 'bullet' ? focusAfter(before.focus, sentence) : before.focus;
  let end = sentence.structure === 'close' ? index + 1 : caseEnd(body, index + 1, level, opens);
  const point = { ...before, margin: marginAt(sentence.source, sentence.start) };
  // A sentence for one goal costs only that goal, if the rest of the case runs without it, up to another such.
  const selected = goals[1] && !sentence.structure && goals[selectedBy(sentence) ?? -1];
  if (selected) {
    const slot = await slotsFor(runner, point, [selected], true);
    const { state, failure } = await runner.run(before.state, render(slot));
    const next = failure ?? (await runner.run(state, body.slice(index + 1, end))).failure;
    if (!failure && end > index + 1 && (!next || selectedBy(next.sentence) !== undefined))
      return { step: broken(slot, [sentence]), state };
  }
  let lost = goals;
  if (goals.length > 1) {
    // Where nothing but convention separates the cases, one that visibly ends takes only the first goal with it.
    const selfContained = /^(?:by|exact|done)\b/.test(sentence.code) && end > index + 1;
    const others =
      selfContained || selected || sentence.structure
        ? undefined
        : await scriptOfOthers(runner, before.state, body.slice(index + 1, end));
    if (selfContained || others !== undefined) end = index + 1 + (others ?? 0);
    if (
      selfContained ||
      others !== undefined ||
      (body[end]?.structure === 'bullet' && !(await bulletsFocus(runner, before.state)))
    )
      lost = goals.slice(0, 1);
  }
  const pieces = await slotsFor(runner, point, lost);
  const run = await runner.run(before.state, render(pieces));
  // Without a tactic language to give up in, nothing after the error can be checked.
  if (run.failure) return { step: broken(pieces, body.slice(index)), state: before.state };
  return { step: broken(pieces, body.slice(index, end)), state: run.state };
}

/** Where, among the sentences, a script begins that proves all the goals but the first. */
async function scriptOfOthers(
  runner: Runner,
  state: State,
  sentences: readonly Sentence[],
): Promise<number | undefined> {
  const { state: from, failure } = await runner.run(state, 'admit.');
  for (const skipped of failure ? [] : sentences.slice(0, LONGEST_FIRST_SCRIPT).keys())
    if (await provesAll(runner, from, sentences.slice(skipped))) return skipped;
  return undefined;
}

/**
 * Gives up the goals that are `omitted` before the sentence at `index`. The error is the one that the compiler gives
 * when the script meets them. `script` ends with the terminator of a finished proof.
 */
export async function passMissing(
  runner: Runner,
  before: Point,
  script: readonly Sentence[],
  index: number,
  omitted: number | Aside,
): Promise<{ step: Step; state: State; error: ScriptError } | undefined> {
  const first = script[index];
  if (!first) return undefined;
  const { failure: stop, ...ran } = await runner.run(before.state, script.slice(index));
  if (!stop || (stop.sentence === first && first.structure)) return undefined;
  const point = { ...before, margin: marginAt(first.source, first.start) };
  const pieces =
    typeof omitted === 'number'
      ? await casesBefore(runner, point, first, omitted)
      : await slotsFor(
          runner,
          point,
          (await runner.focused(before.state)).filter((_, at) => omitted.includes(at)),
          true,
        );
  const { state, failure } = await runner.run(before.state, render(pieces));
  if (failure || !pieces[0]) return undefined;
  const goals = pieces.flatMap(({ slot }) => slot?.goal ?? []);
  const gap = { goals, line: stop.sentence.line, layOut: () => Promise.resolve(pieces), broken: stop, missing: true };
  const focus = script.slice(index, index + ran.states.length).reduce(focusAfter, before.focus);
  const error = { stop, before: { ...point, state: ran.state, focus }, missingAbove: first.line };
  return { step: { sentences: [], before, admitLines: pieces, gap }, state, error };
}

/** Gives up the whole of the case that starts at `index`, although its first sentences run. */
export async function passMisplaced(
  runner: Runner,
  before: Point,
  body: readonly Sentence[],
  index: number,
): Promise<{ step: Step; state: State; error: ScriptError } | undefined> {
  const script = body.slice(index, caseEnd(body, index, before.focus));
  const { failure: stop, state } = await runner.run(before.state, script);
  if (!stop || !script[0]) return undefined;
  const passed = await recover(runner, before, body, index, { ...stop, sentence: script[0] });
  if (passed.step.gap) passed.step.gap.broken = stop;
  return { ...passed, error: { stop, before: { ...before, state } } };
}

/** A sibling of the case that `opener` opens, for each of the first goals. */
async function casesBefore(runner: Runner, point: Point, opener: Sentence, count: number): Promise<SlotLine[]> {
  const [{ margin }, mark, focus] = [point, markOf(opener), focusAfter(point.focus, opener)];
  const pieces: SlotLine[] = [];
  while (pieces.length < count) {
    const { state, failure } = await runner.run(point.state, `${render(pieces)} ${mark}`);
    const [goal] = failure ? [] : await runner.focused(state);
    if (!goal) return [];
    pieces.push({ margin, mark, slot: { goal, focus } });
  }
  return pieces;
}
