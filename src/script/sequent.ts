// The first goal of a state, printed whole and in a form that can be written back.

import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import { type Hypothesis, readHypothesis } from '../syntax/hypotheses.js';

export const WIDE = 'Set Printing Depth 1000000. Set Printing Width 1000000.';
export const EXPLICIT = 'Set Printing All.';
/** ssreflect gives hypotheses names like `_x_`, which no script may spell. */
const RESERVED = /(?<![\w'.])_([a-zA-Z][\w']*)_(?![\w'])/g;

export interface Sequent {
  context: Hypothesis[];
  conclusion: string;
}

export async function sequentAt(runner: Runner, state: State, printing: string): Promise<Sequent> {
  const [goal] = await runner.focused((await runner.run(state, `${WIDE} ${printing}`)).state);
  const writable = (text: string): string => text.replace(/\s+/g, ' ').replace(RESERVED, '$1__');
  return {
    context: goal?.hyps.map(writable).flatMap(readHypothesis) ?? [],
    conclusion: writable(goal?.conclusion ?? ''),
  };
}

/** The variables of the open sections, from a state outside any proof. */
export async function sectionContext(runner: Runner, outside: State): Promise<Hypothesis[]> {
  return (await sequentAt(runner, (await runner.run(outside, 'Goal Prop.')).state, EXPLICIT)).context;
}
