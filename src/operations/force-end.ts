// Sections and modules that Rocq holds open where the text means to have closed them.

import type { Item } from '../syntax/document.js';
import { nameIn } from '../syntax/errors.js';
import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';

/**
 * The state that a failing `End` was meant to give. An `End` that names an outer block closes those inside it too, and
 * one that names no open block closes the innermost, unless that has its own `End` further on.
 */
export async function forceEnd(runner: Runner, from: State, { statement, blocks }: Item): Promise<State> {
  const meant = statement.head.rest.replace(/ ?\.$/, '');
  const misspelt = !blocks.some(({ name }) => name === meant);
  for (let state = from; ;) {
    const own = await runner.run(state, [statement]);
    const inner = own.failure && nameIn(own.failure.message, 'blockInTheWay');
    if (!inner || blocks.findLast(({ name }) => name === inner)?.closer) return own.state;
    const forced = await runner.run(state, `End ${inner}.`);
    if (forced.failure || misspelt) return forced.state;
    state = forced.state;
  }
}
