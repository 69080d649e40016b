// Checks a file: by its worker, and by the compiler where only the compiler can say.

import { dirname } from 'node:path';
import type { Compiled } from '../build/compiler.js';
import { refuseOutsideWrites } from '../build/other-outputs.js';
import type { OverlayBuild } from '../build/overlay.js';
import type { Prepared } from '../build/plan.js';
import { Tables } from '../declarations/tables.js';
import { Fault } from '../messages/fault.js';
import { isError, type ProofEntry } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import type { Notice, Problem } from '../messages/remarks.js';
import type { Operations } from '../messages/request.js';
import type { Claim } from '../messages/verification.js';
import { withIdleCores } from '../machine/cores.js';
import { Document, isFinished } from '../syntax/document.js';
import { isKind } from '../syntax/errors.js';
import { coversLine } from '../syntax/names.js';
import { type Bytes, encode } from '../syntax/source.js';
import { markersInComments } from '../build/source.js';
import { verify as verifyClaim } from '../verify/verification.js';
import { type Answer, askWorker, type Question, whenPrepared } from './ask.js';
import type { Call } from './call.js';
import { tableServices, withOverlay } from './overlays.js';
import { tell } from './seen.js';

/** In bytes. Each prover that helps loads the imports again, and goes through every statement. */
const SMALLEST_SHARED = 64 * 1024;
const MOST_HELPERS = 3;

export async function checkFile(call: Call, spelling: string, source?: string): Promise<Outcome> {
  const file = await call.file(spelling);
  const unsaved = source === undefined ? undefined : encode(source);
  if (unsaved) refuseOutsideWrites(unsaved, call.snapshot.unrecorded().content(file)?.bytes, dirname(file));
  const outcome = await check(call, { file, unsaved });
  if (source === undefined && outcome.kind !== 'blocked') tell(call, file);
  if (source === undefined) call.notices.push(...markersInComments(call.snapshot, [file]));
  return outcome;
}

/** With `previous`, an edit that stayed inside one opaque proof has only that proof checked. */
export async function check(
  call: Call,
  question: Question,
  wanted: Pick<Operations['check'], 'previous' | 'suggests'> = {},
): Promise<Answer<'check'>['outcome']> {
  const use = async (prepared: Prepared, bytes: Bytes): Promise<Answer<'check'>> => {
    const { machine } = call.services.compiler.jobs;
    const { outcome, needsCompiler } = await withIdleCores(
      machine,
      bytes.length < SMALLEST_SHARED ? 0 : MOST_HELPERS,
      (idleCores) => askWorker(call, question, bytes, { kind: 'check', ...wanted, idleCores }, prepared),
    );
    if (!needsCompiler || outcome.kind !== 'checked') return { outcome };
    if (prepared.trust) throw new Fault('interrupted', { kind: 'needsExactBuild' });
    call.caller.progress({ kind: 'askingCompiler', reason: needsCompiler });
    const how = { mirrored: prepared.environment.workingFolder };
    const compiled = await call.services.compiler.compile(prepared.unit, bytes, how, call.caller.signal);
    return { outcome: overrule(outcome, compiled, new Document(bytes, question.file), needsCompiler) };
  };
  return (await call.retryOnChange(() => whenPrepared(call, question, use))).outcome;
}

/** The compiler stops at its first error; past that, the prover's findings stand. */
function overrule(
  result: Outcome<'checked'>,
  compiled: Compiled,
  document: Document,
  byCompiler: Problem,
): Outcome<'checked'> {
  const first = compiled.diagnostics.find(isError);
  const stop = first?.line ?? Infinity;
  const onward = (result.diagnostics ?? []).filter(
    (each) => isError(each) && each.line >= stop && !isKind(each.message, 'notThroughLoad'),
  );
  const diagnostics = [
    ...(first && !onward.some(({ line }) => line === stop) ? [first] : []),
    ...onward,
    ...compiled.diagnostics.filter((each) => !isError(each)),
  ];
  const proofs = result.proofs?.flatMap((entry): ProofEntry[] => {
    const proof = document.proofs.find(({ statement }) => statement.line === entry.line);
    if (!proof || entry.line > stop || (first && !proof.terminator)) return [entry];
    if (coversLine(proof, stop)) return [{ ...entry, status: 'failed' }];
    if (entry.status !== 'failed') return [entry];
    return proof.terminator?.keyword === 'Abort'
      ? []
      : [{ ...entry, admits: undefined, status: isFinished(proof) ? 'proved' : 'admitted' }];
  });
  return { ...result, diagnostics, proofs, byCompiler };
}

export async function verify(call: Call, spelling: string, claim: Claim): Promise<Outcome> {
  const file = await call.file(spelling);
  const use = async (): Promise<{ outcome: Outcome }> => {
    call.caller.progress({ kind: 'verifying', path: file });
    const outcome = await withOverlay(call, { distrusted: file }, async (build) => {
      const { compiler } = call.services;
      const tables = new Tables(tableServices(call), build);
      const verified = await verifyClaim({ compiler, tables, signal: call.caller.signal }, file, claim);
      return { ...verified, notices: await fromRemote(call, build, file) };
    });
    return { outcome };
  };
  return (await call.retryOnChange(() => whenPrepared(call, { file }, use))).outcome;
}

async function fromRemote({ services: { store } }: Call, build: OverlayBuild, file: string): Promise<Notice[]> {
  const [files, signers] = [[] as string[], new Set<string>()];
  for (const [each, status] of await build.run([file])) {
    const origin = 'key' in status && status.key && (await store?.get('origin', status.key));
    if (!origin) continue;
    files.push(each);
    signers.add(origin.signer.replace(/:.*/, ''));
  }
  return files[0] ? [{ kind: 'fromRemote', files, signers: [...signers] }] : [];
}
