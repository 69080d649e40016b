// Puts the typed questions about declarations to the live prover.

import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import { INSPECTION_SETTINGS, Inspector } from '../questions/inspector.js';

export async function inspectorAt(runner: Runner, from: State, rewrite?: (path: string) => string): Promise<Inspector> {
  const { state } = await runner.run(from, INSPECTION_SETTINGS);
  // A prover takes one request at a time.
  let last: Promise<unknown> = Promise.resolve();
  return new Inspector(
    (question, setUp) => {
      const answer = last.then(async () =>
        runner.printed(setUp ? (await runner.run(state, setUp)).state : state, question),
      );
      return (last = answer);
    },
    undefined,
    rewrite,
  );
}
