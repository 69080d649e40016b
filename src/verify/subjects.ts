// Which declarations a claim is about.

import { lineOf } from '../declarations/written.js';
import { Fault } from '../messages/fault.js';
import type { Objection, Verdict } from '../messages/verification.js';
import { isProgram, opensProof } from '../syntax/declarations.js';
import { isAborted, type Item, type Proof } from '../syntax/document.js';
import { QUERIES } from '../syntax/keywords.js';
import { readTyped } from '../questions/listings.js';
import type { Located } from '../questions/located.js';
import { abbreviates, nearest, qualifiedNames, titleOf } from '../syntax/names.js';
import { identifiers, isName, isUnder, type Sentence } from '../syntax/sentence.js';
import { isAbbreviation, readMeaning } from './answers.js';
import { type Subject, type Listing, nameInFile } from './declarations.js';
import { type Checked, type VerificationJob } from './library.js';
import type { Probe } from './probe.js';
import { endOfFile, modulesOf, OUTSIDE } from './position.js';

export interface Subjects {
  /** These get a verdict each. */
  proofs: Subject[];
  /** These are only counted, as long as they are verified. */
  others: Subject[];
  /** What is refused without being examined. */
  refused: Verdict[];
}

export type Resolution = Located | 'none' | 'unanswered';

/** What Rocq takes a name to mean at the end of the file. */
export async function meaningOf(probe: Probe, name: string): Promise<Resolution> {
  if (!name.split('.').every(isName)) return 'none';
  const answers = await probe.ask(endOfFile(probe.job), [`Locate ${name}.`]);
  return answers ? (readMeaning(answers[0]) ?? 'none') : 'unanswered';
}

/** Follows an abbreviation, if it stands for a name. */
export async function expand(probe: Probe, meaning: Resolution): Promise<Resolution> {
  if (typeof meaning === 'string' || !isAbbreviation(meaning)) return meaning;
  const answers = await probe.ask(endOfFile(probe.job), [`Check @${meaning.path}.`], ['Set Printing All.']);
  const target = await meaningOf(probe, readTyped(answers?.[0])?.term.replace(/^@/, '') ?? '');
  return typeof target === 'string' ? meaning : target;
}

export function subjectNamed(job: VerificationJob, listing: Listing, name: string, meaning: Resolution): Subjects {
  const only = (subject: Subject | Verdict): Subjects => ({
    proofs: 'path' in subject ? [subject] : [],
    others: [],
    refused: 'path' in subject ? [] : [subject],
  });
  const resolved = typeof meaning === 'string' ? undefined : meaning;
  if (resolved && !isAbbreviation(resolved) && isUnder(job.library, resolved.path))
    return only(declarationAt(job, listing, resolved.path));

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
  if (resolved && (first || isUnder(job.library, resolved.path)))
    return refuse({ kind: 'shadowed', path: resolved.path });
  if (listing.unlisted.length > 0 || (first && meaning === 'unanswered')) return refuse({ kind: 'unanswered' });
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

export function allSubjects(job: VerificationJob, listing: Listing, checked: Checked): Subjects {
  const { document, library } = job;
  // A Program definition answers for its obligations.
  const proofs = document.items
    .filter((item) => (item.kind === 'proof' && !item.program) || isProgram(item.statement))
    .flatMap((item) =>
      qualifiedNames(item).flatMap((name) => {
        const declaration = listing.declarations.get(`${library}.${name}`);
        return declaration?.item === item ? [declaration] : [];
      }),
    );
  const flaggedTypes = checked.flagged.filter((path) => isUnder(library, path) && !checked.constants.includes(path));
  // Sorted so that a declaration comes before those that are named after it.
  const others = new Set([...listing.declarations.keys(), ...flaggedTypes].sort((a, b) => a.length - b.length));
  for (const { path } of proofs) others.delete(path);

  const claims = document.proofs.filter(({ statement }) => statement.keyword !== 'Let');
  const proves = (item: Item): boolean =>
    (item.kind === 'proof' || item.statement.keyword === 'Example') && !isAborted(item);
  // Beside real theorems, an aborted Goal is only an experiment.
  const experiments = document.items.some(proves) ? [] : claims.filter((proof) => !qualifiedNames(proof)[0]);
  const refused: Verdict[] = [
    ...listing.unlisted.map((module): Verdict => ({ ...module, reason: { kind: 'unanswered' } })),
    ...(listing.unlisted.length > 0 ? [] : undeclared(job, listing, claims)),
    ...experiments.map((proof) => refusal(titleOf(proof), proof)),
    ...givenUp(job, listing),
    ...hiddenByLoad(job, listing, checked),
  ];
  return { proofs, others: [...others].map((path) => declarationAt(job, listing, path)), refused };
}

/** The listing has no constructors, and not every inductive type. */
function declarationAt(job: VerificationJob, { declarations }: Listing, path: string): Subject {
  return declarations.get(path) ?? { path, name: nameInFile(job, path), position: OUTSIDE };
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

/** What coqchk finds, and no position shows, in a module that the text does not have. */
function hiddenByLoad(job: VerificationJob, { declarations }: Listing, { modules, constants }: Checked): Verdict[] {
  const { document, library } = job;
  const load = document.sentences.find(({ keyword }) => keyword === 'Load');
  if (!load) return [];
  const written = new Set(document.items.flatMap(qualifiedNames));
  const loaded = modules.filter((module) => isUnder(library, module) && !written.has(nameInFile(job, module)));
  return [...new Set(constants)]
    .filter((path) => !declarations.has(path) && loaded.some((module) => isUnder(module, path)))
    .map((path) => ({ name: nameInFile(job, path), line: load.line, reason: { kind: 'unreachable' } }));
}
