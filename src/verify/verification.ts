// The last word on a file's proofs, from coqc and coqchk outside the user's tree.

import type { Compiler } from '../build/compiler.js';
import type { Blocked } from '../build/freshness.js';
import { compiledName } from '../build/unit.js';
import type { Tables } from '../declarations/tables.js';
import { lineOf } from '../declarations/written.js';
import type { Outcome } from '../messages/outcome.js';
import type { Claim, Examined, Objection, Verdict, Verification } from '../messages/verification.js';
import { Document } from '../syntax/document.js';
import { distinct, isPremise, refusedAmong } from './assumptions.js';
import { recheck } from './checker.js';
import type { Subject } from './examination.js';
import type { VerificationJob } from './job.js';
import { expand, meaningOfDeclared } from './meanings.js';
import { Probe } from './probe.js';
import { Statement } from './statement.js';
import { allSubjects, subjectNamed, type Subjects } from './subjects.js';

export async function verify(
  { compiler, tables, signal }: { compiler: Compiler; tables: Tables; signal: AbortSignal },
  file: string,
  claim: Claim,
): Promise<Outcome<'verification'>> {
  const document = new Document(tables.build.bytesOf(file), file);
  const prepared = await tables.build.prepare(file, document.source.bytes);
  if ('culprit' in prepared) return notCompiled(prepared);
  const library = compiledName(prepared.unit).join('.');
  const ownLibraries = [library, ...prepared.needs.map(({ module }) => module.join('.'))];
  const job = { document, tables, prepared, compiler, signal, allowAxioms: claim.allowAxioms, library, ownLibraries };
  return compiler.jobs.withFolder(async (scratch) => {
    const probe = new Probe(job, scratch);
    const compiling = tables.build.library(file);
    const checking = compiling.then((compiled) => ('culprit' in compiled ? undefined : recheck(job, compiled.unit)));
    // These run side by side. A fault, such as an unknown name, counts only for a file that is accepted.
    const examining = examineClaim(probe, claim);
    await Promise.allSettled([checking, examining]);
    const compiled = await compiling;
    if ('culprit' in compiled) return notCompiled(compiled);
    return { kind: 'verification', verification: (await checking) ?? (await examining) };
  });
}

function notCompiled({ diagnostics }: Blocked): Outcome<'verification'> {
  return { kind: 'verification', verification: { kind: 'notCompiled' }, diagnostics };
}

async function examineClaim(probe: Probe, { name, statement }: Claim): Promise<Verification> {
  const { job } = probe;
  if (name === undefined) return report(job, await allSubjects(job));
  const meaning = await expand(probe, await meaningOfDeclared(probe, name));
  const subjects = await subjectNamed(job, name, meaning, { withDependencies: statement === undefined });
  const [subject] = subjects.proofs;
  if (statement === undefined || !subject) return report(job, subjects);
  const match = await new Statement(probe, statement).match(subject);
  if ('reason' in match) return report(job, subjects, match.reason);
  const { dependencies, reading } = match;
  return { ...report(job, { ...subjects, proofs: [{ ...subject, dependencies }] }), reading };
}

function report({ document }: VerificationJob, { proofs, others, refused }: Subjects, objection?: Objection): Examined {
  const verdictOn = (subject: Subject): Verdict => {
    const { name, type } = subject;
    return { name, line: lineOf(document, subject), type, reason: objection ?? reasonAgainst(subject) };
  };
  const unverified = others.filter(reasonAgainst).map(verdictOn);
  const objected = unverified.filter(({ reason }) => reason?.kind !== 'specification');
  const dependencies = distinct([...new Set([...proofs, ...others].map((each) => each.dependencies ?? []))].flat());
  return {
    kind: 'examined',
    verdicts: [...refused, ...proofs.map(verdictOn), ...objected].sort((a, b) => a.line - b.line),
    others: others.length - unverified.length,
    assumptions: dependencies.flatMap((each) => (isPremise(each) ? [] : [each])),
    premises: dependencies.filter(isPremise),
  };
}

function reasonAgainst({ name, enclosure, dependencies }: Subject): Objection | undefined {
  if (!dependencies) return { kind: 'unanswered' };
  const assumptions = refusedAmong(dependencies);
  if (assumptions.length > 0) return { kind: 'restsOn', assumptions };
  const isParameter = dependencies.some((each) => each.kind === 'parameter' && each.name === name);
  return isParameter && enclosure?.kind === 'signature' ? { kind: 'specification' } : undefined;
}
