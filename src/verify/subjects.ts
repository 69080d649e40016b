// Which declarations a claim is about.

import { lineOf } from '../declarations/written.js';
import { Fault } from '../messages/fault.js';
import type { Objection, Verdict } from '../messages/verification.js';
import { isProgram, opensProof } from '../syntax/declarations.js';
import { isAborted, type Item, type Proof } from '../syntax/document.js';
import { QUERIES } from '../syntax/keywords.js';
import { abbreviates, nearest, qualifiedNames, titleOf } from '../syntax/names.js';
import { identifiers, isUnder, type Sentence } from '../syntax/sentence.js';
import { examine, type Listing, type Subject } from './examination.js';
import type { VerificationJob } from './job.js';
import { isAbbreviation, type Meaning } from './meanings.js';
import { modulesOf } from './position.js';

export interface Subjects {
  /** These get a verdict each. */
  proofs: Subject[];
  /** These are only counted, as long as they are verified. */
  others: Subject[];
  /** What is refused without being examined. */
  refused: Verdict[];
}

export async function subjectNamed(
  job: VerificationJob,
  name: string,
  meaning: Meaning,
  { withDependencies }: { withDependencies: boolean },
): Promise<Subjects> {
  const resolved = typeof meaning === 'string' ? undefined : meaning;
  const isInFile = !!resolved && isUnder(job.library, resolved.path);
  const own = isInFile && !isAbbreviation(resolved) ? resolved.path : undefined;
  const isMeant = ({ path }: Subject): boolean => (resolved ? path === own : abbreviates(name, path));
  const dependencies = withDependencies ? isMeant : undefined;
  const listing = await examine(job, { hidden: !own, type: isMeant, dependencies });
  if (!listing) return only({ name, line: 1, reason: { kind: 'unanswered' } });
  const declaration = own && listing.declarations.get(own);
  if (declaration) return only(declaration);

  const line = (subject: Subject | Verdict): number =>
    'line' in subject ? subject.line : lineOf(job.document, subject);
  const known = [
    ...listing.declarations.values(),
    ...undeclared(job, listing, job.document.proofs),
    ...givenUp(job, listing),
  ];
  const matching = known.filter((each) => abbreviates(name, `${job.library}.${each.name}`));
  const [first, second] = matching;
  const refuse = (reason: Objection): Subjects => only({ name, line: first ? line(first) : 1, reason });
  if (resolved && (first || isInFile)) return refuse({ kind: 'shadowed', path: resolved.path });
  if (first && meaning === 'unanswered') return refuse({ kind: 'unanswered' });
  if (!first) {
    const names = known.map((each) => each.name);
    throw new Fault('unknown_name', { kind: 'undeclared', name, nearest: nearest(name, names, 5) });
  }
  const chosen = second ? matching.find((each) => each.name === name) : first;
  if (chosen) return only(chosen);
  const candidates = matching.map((each) => ({ name: each.name, line: line(each) }));
  candidates.sort((a, b) => a.line - b.line);
  throw new Fault('ambiguous_name', { kind: 'ambiguousName', name, candidates });
}

export async function allSubjects(job: VerificationJob): Promise<Subjects> {
  const { document, library } = job;
  const isCovered = ({ kind }: Subject): boolean => kind !== 'constructor';
  // A Program definition answers for its obligations.
  const isProof = ({ item }: Subject): boolean =>
    !!item && ((item.kind === 'proof' && !item.program) || isProgram(item.statement));
  const listing = await examine(job, { hidden: true, type: isProof, dependencies: isCovered });
  if (!listing) return only({ name: library, line: 1, reason: { kind: 'unanswered' } });
  const covered = [...listing.declarations.values()].filter(isCovered);
  // Sorted so that a declaration comes before those that are named after it.
  const others = covered.filter((each) => !isProof(each)).sort((a, b) => a.path.length - b.path.length);

  const claims = document.proofs.filter(({ statement }) => statement.keyword !== 'Let');
  const proves = (item: Item): boolean =>
    (item.kind === 'proof' || item.statement.keyword === 'Example') && !isAborted(item);
  // Beside real theorems, an aborted Goal is only an experiment.
  const experiments = document.items.some(proves) ? [] : claims.filter((proof) => !qualifiedNames(proof)[0]);
  // Without a `Load`, such a module is a copy, and counts where it was written.
  const load = document.sentences.find(({ keyword }) => keyword === 'Load');
  const unreachable = listing.unopened.flatMap((path): Verdict[] =>
    load ? [{ name: path.slice(library.length + 1), line: load.line, reason: { kind: 'unreachable' } }] : [],
  );
  const refused = [
    ...undeclared(job, listing, claims),
    ...experiments.map((proof) => refusal(titleOf(proof), proof)),
    ...givenUp(job, listing),
    ...unreachable,
  ];
  return { proofs: covered.filter(isProof), others, refused };
}

function only(subject: Subject | Verdict): Subjects {
  return { proofs: 'path' in subject ? [subject] : [], others: [], refused: 'path' in subject ? [] : [subject] };
}

/** The last attempt at each name that the text sets out to prove and the compiled file does not have. */
function undeclared({ library }: VerificationJob, { declarations }: Listing, proofs: readonly Proof[]): Verdict[] {
  const attempts = new Map(proofs.flatMap((proof) => qualifiedNames(proof).map((name) => [name, proof] as const)));
  return [...attempts].flatMap(([name, proof]) =>
    declarations.has(`${library}.${name}`) ? [] : [refusal(name, proof)],
  );
}

function refusal(name: string, proof: Proof): Verdict {
  return { name, line: proof.statement.line, reason: { kind: isAborted(proof) ? 'aborted' : 'undeclared' } };
}

/** A plugin's proof may declare nothing when it is admitted, as that of `Equations?` does, so only the text shows it. */
function givenUp({ document, library }: VerificationJob, { declarations }: Listing): Verdict[] {
  return document.items.flatMap((item, index): Verdict[] => {
    const ending = item.sentences.at(-1)?.keyword;
    if (ending !== 'Admitted' && ending !== 'Abort') return [];
    const opener = document.items.slice(0, index + 1).findLast(({ statement }) => mayOpenProof(statement));
    if (!opener || (opener === item && opensProof(item.statement))) return [];
    const { head, line } = opener.statement;
    const name = [...modulesOf(opener).map((module) => module.name), identifiers(head.rest)[0]].join('.');
    const reason: Objection = { kind: ending === 'Abort' ? 'aborted' : 'admitted' };
    return declarations.has(`${library}.${name}`) ? [] : [{ name, line, reason }];
  });
}

function mayOpenProof({ keyword, isHeader, isTerminator }: Sentence): boolean {
  return keyword !== '' && !isHeader && !isTerminator && !QUERIES.has(keyword);
}
