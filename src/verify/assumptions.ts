// Judges what `Print Assumptions` lists.

import { withoutInstances } from '../declarations/contents.js';
import { PRIMITIVE } from '../questions/listings.js';
import type { Assumption, Premise } from '../messages/verification.js';
import type { Assumed, Inspector } from '../questions/inspector.js';
import { UNNAMED_PROOF } from '../syntax/made-up-names.js';
import { isUnfinished } from '../syntax/document.js';
import { abbreviates, qualifiedNames } from '../syntax/names.js';
import { isUnder, lastPart } from '../syntax/sentence.js';
import { isOwn, type VerificationJob } from './job.js';

export type Dependency = Assumption | Premise;

/** Undefined if Rocq did not say. */
export type Dependencies = Dependency[] | undefined;

const STANDARD = /^(?:Coq|Corelib|Stdlib)\./;

export function isPremise(dependency: Dependency): dependency is Premise {
  return !('allowed' in dependency);
}

export function refusedAmong(dependencies: readonly Dependency[]): Assumption[] {
  const refused = dependencies.flatMap((each) => (isPremise(each) || each.allowed ? [] : [each]));
  return distinct(refused);
}

export function distinct<T extends Dependency>(dependencies: readonly T[]): T[] {
  return [...new Map(dependencies.map((each) => [each.name, each])).values()];
}

/** `found` is an answer of the inspector's. `isSpecification` tells the fields of the file's module types. */
export async function judge(
  job: VerificationJob,
  inspector: Inspector,
  found: readonly Assumed[] | undefined,
  isSpecification: (path: string) => boolean = () => false,
): Promise<Dependencies> {
  if (!found) return undefined;
  const [admitted, libraries] = found.some(({ kind }) => kind === 'axiom')
    ? await Promise.all([inspector.admitted(), inspector.libraries()])
    : [new Set<string>(), []];
  // A library with such a name could pose as a module that stands for a parameter.
  if (!admitted || !libraries || libraries.some((library) => /^rocq_quarry/i.test(library))) return undefined;
  return found.map(({ kind, name: printed, path, hidden, ...entry }): Dependency => {
    const [name, type] = [withoutInstances(printed), withoutInstances(entry.type)];
    if (kind === 'variable') return { kind, name, type };
    if (kind !== 'axiom') return { kind, name, allowed: kind === 'theory' };
    // Only the fields of a functor's parameters belong to no library.
    if (!hidden && ![job.library, ...libraries].some((library) => isUnder(library, path)))
      return { kind: 'parameter', name, type };
    if (admitted.has(printed) || UNNAMED_PROOF.test(path) || isAdmittedInText(job, path, !isSpecification(path)))
      return { name: path, kind: 'admitted', allowed: false };
    if (isSpecification(path)) return { kind: 'parameter', name: path.slice(job.library.length + 1), type };
    return judgeAxiom(job, path);
  });
}

/** A signature hides from Rocq's search how its fields were made, and a functor's have other paths where it is applied. */
function isAdmittedInText(
  { prepared, document, library, ownLibraries }: VerificationJob,
  path: string,
  mayBeCopy: boolean,
): boolean {
  const own = document.proofs
    .filter(isUnfinished)
    .flatMap(qualifiedNames)
    .map((name) => `${library}.${name}`);
  const isInModule = (each: string): boolean =>
    ownLibraries.some((home) => isUnder(home, each) && each !== `${home}.${lastPart(each)}`);
  return [...own, ...prepared.environment.admitted].some(
    (each) => each === path || (mayBeCopy && lastPart(each) === lastPart(path) && isInModule(each) && isInModule(path)),
  );
}

/**
 * An installed library's axiom may be allowed by a short name. Any other needs its full path, so that a project cannot
 * borrow a well-known name for an axiom of its own.
 */
function judgeAxiom(job: VerificationJob, path: string): Assumption {
  const own = isOwn(job, path);
  if (!own && PRIMITIVE.test(path)) return { name: path, kind: 'primitive', allowed: true };
  const matches = (name: string): boolean =>
    name === path || (!own && abbreviates(STANDARD.test(path) ? name.replace(STANDARD, '') : name, path));
  return { name: path, kind: 'axiom', allowed: job.allowAxioms.some(matches) };
}
