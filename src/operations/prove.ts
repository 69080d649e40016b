// Has a search prove one admit, and writes what it finds if `Qed` would accept that.

import type { Searched } from '../automation/search/searcher.js';
import { Shortener } from '../automation/search/shortening.js';
import { partialProof, scriptOf, treeOf } from '../automation/search/writing.js';
import type { Runner } from '../engine/runner.js';
import type { PartialProof, Solved } from '../messages/findings.js';
import type { ExaminedProof } from '../script/examination.js';
import { GAP, trialQed } from '../script/guard.js';
import type { Point } from '../script/slots.js';
import { solves } from '../script/solving.js';
import { lastPart } from '../syntax/sentence.js';
import { foundationsOf } from './reliance.js';

/** What `solved` says of the proof, or else the best part of one. */
export type Proved = Pick<Solved, 'tactic' | 'admitted' | 'axioms' | 'unexamined'> | { partial?: PartialProof };

export async function writeFound(
  runner: Runner,
  examined: ExaminedProof,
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
    const rests = await foundationsOf(runner, examined, trial.failure ? undefined : trial.state, sentences);
    const admitted = [...rests.admitted, ...rests.failed];
    const axioms = rests.axioms.filter((name) => lastPart(name) !== GAP);
    return {
      tactic: script,
      ...(admitted[0] && { admitted }),
      ...(axioms[0] && { axioms }),
      ...((trial.failure ?? rests.incomplete) && { unexamined: true }),
    };
  }
  return {};
}
