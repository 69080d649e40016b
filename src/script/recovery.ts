// Gets past an error in a script, by giving up the case that it is in.

import { caseEnd, focusAfter, levelsKept } from '../syntax/focus.js';
import { marginAt } from '../syntax/layout.js';
import type { Sentence } from '../syntax/sentence.js';
import type { Runner } from '../engine/runner.js';
import { bulletsFocus, type SlotLine, type Point, render, seal, slotsFor } from './slots.js';
import { NO_GOAL, type Step } from './admits.js';
import type { SentenceFailure, State } from '../engine/state-tree.js';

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
  let lost = goals;
  if (goals.length > 1) {
    // Where nothing but convention separates the cases, one that visibly ends takes only the first goal with it.
    const selfContained = /^(?:by|exact|done)\b/.test(sentence.code) && end > index + 1;
    if (selfContained) end = index + 1;
    if (selfContained || (body[end]?.structure === 'bullet' && !(await bulletsFocus(runner, before.state))))
      lost = goals.slice(0, 1);
  }
  const pieces = await slotsFor(runner, { ...before, margin: marginAt(sentence.source, sentence.start) }, lost);
  const run = await runner.run(before.state, render(pieces));
  // Without a tactic language to give up in, nothing after the error can be checked.
  if (run.failure) return { step: broken(pieces, body.slice(index)), state: before.state };
  return { step: broken(pieces, body.slice(index, end)), state: run.state };
}
