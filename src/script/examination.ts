// A proof analysed at its place in a file, and again after each edit to it.

import type { Reached } from '../engine/file-session.js';
import { reach, startOverIfHarmed } from '../engine/reach.js';
import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import { type Document, isFinished, type Proof } from '../syntax/document.js';
import { titleOf } from '../syntax/names.js';
import { requirePeriods } from '../syntax/run-on.js';
import { Source, type Splice } from '../syntax/source.js';
import { type Analysis, analyse, markFollowOns } from './analysis.js';
import { obligationName } from './obligations.js';

export interface ExaminedProof extends Analysis {
  /** As it was before any edit of the proof, so it speaks only for what stands above. */
  document: Document;
  reached: Reached;
  name: string;
}

export async function examine(
  runner: Runner,
  document: Document,
  proof: Proof,
  needed?: (proof: Proof) => boolean,
): Promise<ExaminedProof> {
  return examineFrom(runner, { document, reached: await reach(runner, document, proof.index, needed) }, proof);
}

export async function examineFrom(
  runner: Runner,
  { document, reached }: Pick<ExaminedProof, 'document' | 'reached'>,
  proof: Proof,
): Promise<ExaminedProof> {
  const { state } = await runner.run(reached.state, proof.nestedAfter?.() ?? []);
  const name = await nameOf(runner, state, proof);
  const analysis = await analyse(runner, state, proof);
  for (const { stop } of analysis.errors) startOverIfHarmed(runner, reached, stop);
  if (analysis.errors[0]) {
    const failed = document.proofs.filter((each) => isFinished(each) && reached.trusted.get(each.index)?.failed);
    markFollowOns(runner, analysis, document.items, failed);
  }
  return { ...analysis, document, reached, name };
}

export async function nameOf(runner: Runner, before: State, proof: Proof): Promise<string> {
  return (proof.program && (await obligationName(runner, before, proof))) || titleOf(proof);
}

/** The proof after edits to its own text. */
export function revised(document: Document, proof: Proof, splices: readonly Splice[]): Proof {
  const { source } = proof.statement;
  if (splices[0]) requirePeriods(proof);
  return splices.length === 0 ? proof : document.reread(proof, new Source(source.splice(splices), source.file));
}
