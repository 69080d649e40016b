// Writes the proof that a search has found, if `Qed` would accept that.

import type { Searched } from './searcher.js';
import { Shortener } from './shortening.js';
import { partialProof, scriptOf, treeOf } from './writing.js';
import type { Runner } from '../../engine/runner.js';
import type { PartialProof } from '../../messages/findings.js';
import { trialQed } from '../../script/guard.js';
import type { Point } from '../../script/slots.js';
import { solves } from '../../script/solving.js';

/** The proof, or else the best part of one. */
export type Proved = { tactic?: string; partial?: PartialProof };

export async function writeFound(
  runner: Runner,
  point: Point,
  { root, style }: Searched,
  fill: (script: string) => Promise<boolean>,
): Promise<Proved> {
  if (!root.proof) return { partial: partialProof(root, style.say) };
  const found = treeOf(root.proof);
  for (const tree of [await new Shortener(runner, style).shorten(point.state, found), found]) {
    const script = scriptOf(tree, style.say);
    const sentences = runner.split(`{ ${script} }`);
    if (!(await solves(runner, point, `{ ${script} }`, runner.callerTimeoutMs))) continue;
    const trial = await trialQed(runner, { ...point, state: (await runner.run(point.state, sentences)).state });
    // Some proofs cannot be ended in this way, whatever stands for the goal.
    if ((trial.failure && !(await trialQed(runner, point)).failure) || !(await fill(script))) continue;
    return { tactic: script };
  }
  return {};
}
