// Finds the axioms, admitted lemmas and disabled checks that have come to lie beneath finished declarations.
//
// A declaration can rest on more only if something that it mentions does, or if it mentions more. So what is newly
// assumed is followed along the mentions, and Rocq is asked only about the declarations that have gained a mention.

import type { Assumption } from '../declarations/table.js';
import { type Declaration, type FileDeclarations, type Id, ownerIn, type Tables } from '../declarations/tables.js';
import { remember } from '../messages/remember.js';
import { PRIMITIVE } from '../questions/listings.js';
import type { Difference } from './differences.js';
import type { Matching } from './matching.js';

export interface Side {
  tables: Tables;
  files: readonly FileDeclarations[];
}

const PRELUDE = /^(?:Coq|Corelib)\.Init\./;

/**
 * `restsOn` has those about which Rocq was asked, and so each that is newly proved in a file which rests on anything.
 * For a new theorem it has the axioms of libraries on which the compared files did not rest before.
 */
export async function newAssumptions(
  before: Side,
  after: Side,
  matching: Matching,
): Promise<{ differences: Difference[]; restsOn: Map<Declaration, Assumption[]> }> {
  const keyNow = (assumption: Assumption): string => keyOf({ ...assumption, path: matching.idNow(assumption.path) });
  const known = new Set(before.files.flatMap(({ assumptions }) => assumptions.map(keyNow)));
  const differences = alongMentions(after.files, known, matching);
  const reported = new Set(differences.map(({ subject }) => subject));
  const suspects = [...matching.pairs].filter(([old, now]) => !reported.has(now) && mayRestOnMore(old, now, matching));
  const present = await after.tables.assumptionsOf(suspects.map(([, now]) => now));
  const restedOnSome = ({ status, origin }: Declaration): boolean => status !== 'assumed' && !!origin.assumptions[0];
  const past = await before.tables.assumptionsOf(
    suspects.flatMap(([old, now]) => (present.get(now)?.[0] && restedOnSome(old) ? [old] : [])),
  );
  const byId = new Map([...present].map(([{ id }, assumptions]) => [id, assumptions]));
  for (const [old, subject] of suspects) {
    const [is, was] = [present.get(subject), restedOnSome(old) ? past.get(old) : []];
    if (!is || (is[0] && !was)) differences.push({ kind: 'broken', old, subject });
    // What now proves a lemma that it rested on is judged at that lemma.
    const allowed = new Set(
      was?.flatMap((each) => [keyNow(each), ...(byId.get(matching.idNow(each.path)) ?? []).map(keyOf)]),
    );
    // An admitted lemma may be proved from whatever the project had assumed.
    const isNew = (each: Assumption): boolean =>
      old.status === 'assumed' ? !known.has(keyOf(each)) && !ownerIn(each.path) : !allowed.has(keyOf(each));
    const isPrimitive = ({ path }: Assumption): boolean => !ownerIn(path) && PRIMITIVE.test(path);
    for (const assumption of (was && is?.filter((each) => isNew(each) && !isPrimitive(each))) ?? [])
      differences.push({ kind: kindOf(assumption), old, subject, assumption });
  }
  const isNewlyLoaded = (each: Assumption): boolean =>
    !ownerIn(each.path) && !known.has(keyOf(each)) && !PRIMITIVE.test(each.path);
  const added = await after.tables.assumptionsOf(
    matching.added.filter(({ item, proof, origin }) => item && proof && origin.assumptions.some(isNewlyLoaded)),
  );
  for (const [each, assumptions] of added) present.set(each, assumptions.filter(isNewlyLoaded));
  return { differences, restsOn: present };
}

/** All that rests on something which the compared files themselves have come to assume. */
function alongMentions(
  files: readonly FileDeclarations[],
  known: ReadonlySet<string>,
  matching: Matching,
): Difference[] {
  const declarations = files.flatMap((file) => file.declarations);
  const mentioners = new Map<Id, Declaration[]>();
  for (const each of declarations)
    for (const id of new Set([each.id, ...mentionsOf(each)])) remember(mentioners, id, () => []).push(each);
  const compared = new Set<string | undefined>(files.map(({ file }) => file));
  const fresh = files
    .flatMap(({ assumptions }) => assumptions)
    .filter((each) => compared.has(ownerIn(each.path)) && !known.has(keyOf(each)));
  const predecessors = new Map([...matching.pairs].map(([old, now]) => [now, old]));
  return [...new Map(fresh.map((each) => [keyOf(each), each])).values()].flatMap((assumption) => {
    const reached = new Set(mentioners.get(assumption.path));
    for (const { id } of reached) for (const each of mentioners.get(id) ?? []) reached.add(each);
    return [...reached]
      .filter(({ status }) => status !== 'assumed')
      .map((subject) => ({ kind: kindOf(assumption), old: predecessors.get(subject), subject, assumption }));
  });
}

function mayRestOnMore(old: Declaration, now: Declaration, matching: Matching): boolean {
  if (now.kind !== 'constant' || now.status === 'assumed' || !now.origin.assumptions[0]) return false;
  if (old.status === 'assumed' || !old.mentions) return true;
  const had = new Set(old.mentions.map((id) => matching.idNow(id)));
  return mentionsOf(now).some((id) => !had.has(id) && (!!ownerIn(id) || !PRELUDE.test(id)));
}

function mentionsOf({ mentions, type, body }: Declaration): readonly Id[] {
  return mentions ?? [...type.globals, ...(body?.globals ?? [])];
}

function keyOf({ path, check = '' }: Assumption): string {
  return `${check} ${path}`;
}

function kindOf({ check }: Assumption): Difference['kind'] {
  return check ? 'check_disabled' : 'new_assumption';
}
