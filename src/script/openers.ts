// Learns from Rocq of a command that opens a proof although nothing in the text shows it, as a plugin's may.

import { StartOver } from '../engine/file-session.js';
import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import type { Item } from '../syntax/document.js';

/** Starts the operation over if the item, which runs from `before`, turns out to be the statement of a proof. */
export async function startOverIfOpens(runner: Runner, before: State, { kind, statement }: Item): Promise<void> {
  if (kind !== 'command' || (await runner.goals(before))) return;
  const { state } = await runner.run(before, [statement]);
  if ((await runner.goals(state)) && runner.session.learnOpener(statement.code)) throw new StartOver();
}
