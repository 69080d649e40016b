// A script that picks its own goals takes the place of a failing sentence as it is, with no bullet or brace around it.

import type { Runner } from '../engine/runner.js';
import { hasSelector } from '../syntax/focus.js';
import type { Splice } from '../syntax/source.js';
import type { Admit, Step } from './admits.js';
import { replacing } from './filling.js';
import { runChecked } from './snippet.js';

export interface Placement {
  admit: Admit;
  text: string;
}

/** By broken case. It must run there, and be all that the caller has for that case. */
export async function verbatimAmong(runner: Runner, placements: readonly Placement[]): Promise<Map<Step, Splice>> {
  const splices = new Map<Step, Splice>();
  for (const { admit, text } of placements) {
    const { step, gap } = admit;
    const [[failing], sentences] = [step.sentences, runner.split(text)];
    const picksGoals = !!sentences[0] && hasSelector(sentences[0]);
    const isAlone = placements.every((other) => other.admit.step !== step || other.text === text);
    if (!picksGoals || !isAlone || !failing || failing.structure || gap.broken?.sentence !== failing) continue;
    if (!(await runChecked(runner, step.before, sentences)).failure) splices.set(step, replacing(failing, text));
  }
  return splices;
}
