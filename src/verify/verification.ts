// The last word on a file's proofs, from a fresh coqc and coqchk outside the user's tree.

import type { Compiler } from '../build/compiler.js';
import { lineOf } from '../declarations/written.js';
import type { Outcome } from '../messages/outcome.js';
import type { Claim, Examined, Objection, Verdict, Verification } from '../messages/verification.js';
import { readTyped } from '../questions/listings.js';
import { isName } from '../syntax/sentence.js';
import { Assumptions, type Dependencies, distinct, isPremise, refusedAmong } from './assumptions.js';
import { type Subject, listDeclarations } from './declarations.js';
import { type Claimed, type VerificationJob, recheck } from './library.js';
import { Probe } from './probe.js';
import type { Position } from './position.js';
import { type Match, Statement } from './statement.js';
import { allSubjects, expand, meaningOf, subjectNamed, type Subjects } from './subjects.js';
import { namesIn } from './vocabulary.js';

interface Examination {
  declaration: Subject;
  dependencies?: Dependencies;
  reason?: Objection;
}

export function verify(
  compiler: Compiler,
  source: Claimed,
  claim: Claim,
  signal: AbortSignal,
): Promise<Outcome<'verification'>> {
  // Rocq leaves a folder whose name is no identifier off the load path, and names a file in it by its stem alone.
  const module = source.unit.module.every(isName) ? source.unit.module : source.unit.module.slice(-1);
  const library = module.join('.');
  const ownLibraries = [library, ...source.needs.map((needed) => needed.module.join('.'))];
  const unit = { ...source.unit, module };
  return compiler.jobs.children.withFolder(async (scratch) => {
    const probe = new Probe({ ...source, unit, compiler, signal, scratch, library, ownLibraries });
    const verification = await verifyClaim(probe, claim);
    const diagnostics = probe.build && 'errors' in probe.build ? probe.build.errors : undefined;
    return { kind: 'verification', verification, diagnostics };
  });
}

async function verifyClaim(probe: Probe, { name, statement, allowAxioms }: Claim): Promise<Verification> {
  const { job } = probe;
  const words = [...(name === undefined ? [] : [name]), ...namesIn(statement ?? '')];
  const [listing, ...located] = await Promise.all([
    listDeclarations(probe),
    ...words.map(async (word) => [word, await meaningOf(probe, word)] as const),
  ]);
  const { build } = probe;
  if (!build || 'errors' in build) return { kind: 'notCompiled' };
  const checked = await recheck(job, build.library);
  if (checked.kind !== 'checked') return checked;

  const meanings = new Map(located);
  const subjects =
    name === undefined
      ? allSubjects(job, listing, checked)
      : subjectNamed(job, listing, name, await expand(probe, meanings.get(name) ?? 'none'));

  const assumptions = new Assumptions(probe, listing.declarations, allowAxioms);
  const [declaration] = subjects.proofs;
  if (statement === undefined || !declaration) {
    const examined = examine(assumptions, [...subjects.proofs, ...subjects.others]);
    return report(job, subjects, ...(await Promise.all([examined, typesOf(probe, subjects.proofs)])));
  }
  const matched = new Statement(probe, assumptions, statement, meanings).match(declaration);
  const [match, types]: [Match, Types] = await Promise.all([matched, typesOf(probe, [declaration])]);
  const reading = 'reading' in match ? match.reading : undefined;
  return { ...report(job, subjects, [{ declaration, ...match }], types), reading };
}

async function examine(assumptions: Assumptions, declarations: readonly Subject[]): Promise<Examination[]> {
  const findings = byPosition(declarations).map(async ([position, group]) => {
    const dependencies = await assumptions.ofEach(
      position,
      group.map(({ path }) => path),
    );
    return group.map((declaration, index) => ({ declaration, dependencies: dependencies[index] }));
  });
  return (await Promise.all(findings)).flat();
}

type Types = Map<Subject, string | undefined>;

async function typesOf(probe: Probe, declarations: readonly Subject[]): Promise<Types> {
  const types = byPosition(declarations).map(async ([position, group]) => {
    // Inside the file, a notation could dress one type as another.
    const setUp = position.kind === 'inside' ? ['Unset Printing Notations.'] : [];
    const answers = await probe.ask(
      position,
      group.map(({ path }) => `Check @${path}.`),
      setUp,
    );
    return group.map((declaration, index) => [declaration, readTyped(answers?.[index])?.type] as const);
  });
  return new Map((await Promise.all(types)).flat());
}

function byPosition(declarations: readonly Subject[]): [Position, Subject[]][] {
  const positions = new Set(declarations.map(({ position }) => position));
  return [...positions].map((position) => [
    position,
    declarations.filter((declaration) => declaration.position === position),
  ]);
}

function report(
  { document }: VerificationJob,
  { proofs, refused }: Subjects,
  findings: Examination[],
  types: Types,
): Examined {
  const asked = new Set(proofs);
  const verdicts: Verdict[] = [...refused];
  let others = 0;
  for (const finding of findings) {
    const { declaration } = finding;
    const reason = finding.reason ?? reasonAgainst(finding);
    if (asked.has(declaration) || (reason && reason.kind !== 'specification'))
      verdicts.push({
        name: declaration.name,
        line: lineOf(document, declaration),
        type: types.get(declaration),
        reason,
      });
    else if (!reason) others++;
  }
  const dependencies = distinct([...new Set(findings.map((finding) => finding.dependencies ?? []))].flat());
  return {
    kind: 'examined',
    verdicts: verdicts.sort((a, b) => a.line - b.line),
    others,
    assumptions: dependencies.flatMap((each) => (isPremise(each) ? [] : [each])),
    premises: dependencies.filter(isPremise),
  };
}

function reasonAgainst({ declaration, dependencies }: Examination): Objection | undefined {
  if (!dependencies) return { kind: 'unanswered' };
  const assumptions = refusedAmong(dependencies);
  if (assumptions.length > 0) return { kind: 'restsOn', assumptions };
  const isParameter = dependencies.some(({ kind, name }) => kind === 'parameter' && name === declaration.name);
  return isParameter ? { kind: 'specification' } : undefined;
}
