// Learns the examples of proofs above the one at hand, by running them a step at a time.

import type { Runner } from '../../engine/runner.js';
import type { State } from '../../engine/state-tree.js';
import { digestOfProof, type Example, exampleOf, type Examples, isTactic } from '../../retrieval/examples.js';
import { opening, type Proof } from '../../syntax/document.js';

/** Within so many, the lowest goes first: coqidetop forgets all that follows a state to which it returns. */
const AT_ONCE = 24;
const STEP_MS = 200;

/** `reached` is a state below them all, and `proofs` come most wanted first. Says whether it has learnt any. */
export async function replay(
  runner: Runner,
  reached: State,
  proofs: readonly Proof[],
  examples: Examples,
  deadline: number,
): Promise<boolean> {
  const before = new Map(reached.ancestry.map(({ code, parent }) => [code, parent]));
  const wanted = proofs.filter((proof) => !examples.has(digestOfProof(proof)));
  let learnt = false;
  for (let at = 0; at < wanted.length; at += AT_ONCE) {
    for (const proof of wanted.slice(at, at + AT_ONCE).sort((a, b) => b.index - a.index)) {
      const state = before.get(proof.statement.code);
      const own = state && (await examplesIn(runner, state, proof, deadline));
      if (!own) continue;
      examples.set(digestOfProof(proof), own);
      learnt = true;
    }
  }
  return learnt;
}

/** A proof that fails or is slow teaches its first steps. Undefined if time runs out. */
async function examplesIn(
  runner: Runner,
  before: State,
  proof: Proof,
  deadline: number,
): Promise<Example[] | undefined> {
  if (performance.now() > deadline) return undefined;
  let { state, failure } = await runner.run(before, opening(proof));
  const examples: Example[] = [];
  for (const sentence of proof.body) {
    if (performance.now() > deadline) return undefined;
    if (isTactic(sentence)) examples.push(exampleOf(sentence, failure ? undefined : (await runner.focused(state))[0]));
    if (!failure && sentence !== proof.body.at(-1))
      ({ state, failure } = await runner.attempt(state, [sentence], STEP_MS));
  }
  return examples;
}
