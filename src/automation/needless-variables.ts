// `lia` takes every hypothesis in sight, where `omega` took those that it used. In a section that weakens the lemma.

import { scriptDecidesVariables } from '../engine/reach.js';
import type { Runner } from '../engine/runner.js';
import { assumptionsOf, constantOf } from '../script/assumptions.js';
import { type ExaminedProof, revised } from '../script/examination.js';
import { sectionContext } from '../script/sequent.js';
import type { Proof } from '../syntax/document.js';
import { speltIn } from '../syntax/effects.js';
import { indentationAt, startsLine } from '../syntax/layout.js';
import { namesOf } from '../syntax/sentence.js';

/** The proof, which passes, with a first step that clears the section's variables without which it passes too. */
export async function withoutNeedlessVariables(
  runner: Runner,
  { document, proof, reached: { state: from } }: ExaminedProof,
): Promise<Proof> {
  const [first] = proof.body;
  if (!first || !(await scriptDecidesVariables(runner, from, proof))) return proof;
  const context = await sectionContext(runner, from);
  const variables = context.map(({ name }) => name);
  const takenBy = async (each: Proof): Promise<string[] | undefined> => {
    const { states, state, failure } = await runner.run(from, each.sentences);
    const entries = failure
      ? undefined
      : await assumptionsOf(runner, state, await constantOf(runner, states[0] ?? from, each));
    return entries && variables.filter((variable) => entries.some(({ name }) => name === variable));
  };
  const { source, start } = first;
  const gap = startsLine(source, start) ? `\n${indentationAt(source, start)}` : ' ';
  const spelt = speltIn(proof.sentences);
  let [best, cleared, taken] = [proof, [] as string[], (await takenBy(proof)) ?? []];
  for (const name of variables.toReversed()) {
    if (spelt.has(name) || !taken.includes(name)) continue;
    // A `Let` is no assumption, and yet keeps its variables in use.
    const users = context.filter(({ rest }) => namesOf(rest).includes(name)).map((each) => each.name);
    const names = [...new Set([...cleared, ...users.reverse(), name])];
    const text = `clear ${names.join(' ')}.${gap}`;
    const edited = revised(document, proof, [{ start, end: start, text }]);
    const fewer = await takenBy(edited);
    if (fewer?.every((each) => taken.includes(each))) [best, cleared, taken] = [edited, names, fewer];
  }
  return best;
}
