// The obligations of `Program` and of plugins, whose names only Rocq knows.

import { Fault } from '../messages/fault.js';
import { mayOweObligations } from '../syntax/declarations.js';
import { type Document, endOf, type Item, type Proof } from '../syntax/document.js';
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
  const listed = [...listing.matchAll(/Obligation\s+(\d+)\s+of\s+([^\s:]+):/g)];
  return [...new Set(listed.map(([, number, name]) => `${name}_obligation_${number}`))];
}

/**
 * The commands that may owe an obligation, likeliest first. Rocq derives its name from theirs, as `f_func` or
 * `f_obligations` from `f`, or makes one up for an anonymous instance.
 */
export function ownerOf({ items }: Document, obligation: string): Item[] {
  const fit = (item: Item): number => {
    const [name] = qualifiedNames(item);
    if (name === undefined) return 0;
    const stem = obligation.slice(0, obligation.length - lastPart(obligation).length) + lastPart(name);
    return obligation.startsWith(`${stem}_`) && abbreviates(stem, name) ? stem.length : -1;
  };
  const owing = items.filter(
    (item) => (mayOweObligations(item.statement) || !item.statement.keyword) && fit(item) >= 0,
  );
  return owing.reverse().sort((a, b) => fit(b) - fit(a));
}

/** One that has not been started comes in a document to which its empty proof has been added. */
export async function findObligation(
  runner: Runner,
  document: Document,
  name: string,
): Promise<{ document: Document; proof: Proof } | undefined> {
  const [, owner, number] = /^(.+)_obligation_(\d+)$/.exec(lastPart(name)) ?? [];
  let unstarted: string[] | undefined;
  for (const definition of owner ? ownerOf(document, name) : []) {
    let last = definition;
    for (const proof of document.proofs) {
      if (
        proof.program === undefined ||
        proof.index <= definition.index ||
        proof.blocks.at(-1) !== definition.blocks.at(-1)
      )
        continue;
      const found = await obligationName(runner, (await reach(runner, document, proof.index)).state, proof);
      if (found === lastPart(name)) return { document, proof };
      if (found.startsWith(`${owner}_obligation_`)) last = proof;
    }
    const unsolved = await unsolvedObligations(runner, (await reach(runner, document, last.index + 1)).state);
    unstarted ??= unsolved;
    if (!unsolved.includes(lastPart(name))) continue;
    const margin = indentationAt(document.source, definition.statement.start);
    const stub = `\n${margin}Obligation ${number} of ${owner}.\n${margin}Admitted.`;
    const extended = document.edit([insertAfter(document.source, endOf(last), stub, margin)]);
    const proof = extended.items[last.index + 1];
    if (proof?.kind === 'proof') return { document: extended, proof };
  }
  if (unstarted) throw new Fault('unknown_name', { kind: 'unknownObligation', name, unstarted });
  return undefined;
}
