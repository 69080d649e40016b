// Program obligations, whose names only Rocq knows.

import { Fault } from '../messages/fault.js';
import { isProgram } from '../syntax/declarations.js';
import { type Document, endOf, type Proof } from '../syntax/document.js';
import { indentationAt, insertAfter } from '../syntax/layout.js';
import { abbreviates, qualifiedNames } from '../syntax/names.js';
import { lastPart } from '../syntax/sentence.js';
import { reach } from '../engine/reach.js';
import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';

export async function obligationName(runner: Runner, before: State, proof: Proof): Promise<string> {
  const { state, failure } = await runner.run(before, [proof.statement]);
  return failure ? '' : (await runner.printed(state, 'Show Conjectures.')).trim();
}

/** The obligations that are unsolved in a state. */
export async function unsolvedObligations(runner: Runner, state: State): Promise<string[]> {
  const listing = await runner.printed(state, 'Obligations.');
  return [...listing.matchAll(/Obligation\s+(\d+)\s+of\s+([^\s:]+):/g)].map(
    ([, number, name]) => `${name}_obligation_${number}`,
  );
}

export async function findObligation(
  runner: Runner,
  document: Document,
  name: string,
): Promise<{ document: Document; proof: Proof } | undefined> {
  const [, owner, number] = /^(.+)_obligation_(\d+)$/.exec(name) ?? [];
  if (!owner) return undefined;
  const definition = document.items.findLast(
    (item) => isProgram(item.statement) && qualifiedNames(item).some((each) => abbreviates(owner, each)),
  );
  if (!definition) return undefined;

  let last = definition;
  for (const proof of document.proofs.filter(
    ({ program, index }) => program !== undefined && index > definition.index,
  )) {
    if (proof.blocks.at(-1) !== definition.blocks.at(-1)) continue;
    const found = await obligationName(runner, (await reach(runner, document, proof.index)).state, proof);
    if (found === lastPart(name)) return { document, proof };
    if (found.startsWith(`${lastPart(owner)}_obligation_`)) last = proof;
  }

  const unsolved = await unsolvedObligations(runner, (await reach(runner, document, last.index + 1)).state);
  if (!unsolved.includes(lastPart(name)))
    throw new Fault('unknown_name', { kind: 'unknownObligation', name, unstarted: unsolved });
  const margin = indentationAt(document.source, definition.statement.start);
  const stub = `\n${margin}Obligation ${number} of ${lastPart(owner)}.\n${margin}Admitted.`;
  const extended = document.edit([insertAfter(document.source, endOf(last), stub, margin)]);
  const proof = extended.items[last.index + 1];
  return proof?.kind === 'proof' ? { document: extended, proof } : undefined;
}
