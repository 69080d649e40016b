// The way from a file's text to a worker's answer: route, prepare, ask, advise.

import { dirname } from 'node:path';
import type { Blocked } from '../build/ledger.js';
import type { Prepared } from '../build/preparation.js';
import { Fault } from '../messages/fault.js';
import type { Operation, Outcome } from '../messages/request.js';
import type { Result } from '../messages/result.js';
import { type Import, importsOf } from '../syntax/imports.js';
import { type Bytes, Source } from '../syntax/source.js';
import { advise } from './advice.js';
import type { Call } from './call.js';

/** An answer that took this long may have been overtaken by a change to a dependency. */
const SLOW_MS = 100;

export interface Question {
  file: string;
  bytes: Bytes;
  /** What the disk holds, where `bytes` is something else. */
  revision?: Bytes;
  extra?: readonly Import[];
  edits?: boolean;
}

/** Runs `use` once the file's dependencies are fresh. If one does not build, that is the outcome. */
export async function whenPrepared(
  call: Call,
  { file, bytes, extra = [] }: Question,
  use: (prepared: Prepared) => Promise<Outcome>,
): Promise<Outcome> {
  const { supervisor, preparation } = call.services;
  supervisor.review(dirname(file));
  const request = { file, imports: importsOf(new Source(bytes)), extra };
  const known = preparation.recall(request);
  const root = known?.unit.root ?? call.graph().root(file);
  call.root = root.folder;
  const leave = supervisor.enter(root);
  try {
    if (!known) supervisor.warmUp(root);
    const prepared = known ?? (await preparation.prepare(request, call.buildOptions, (notice) => call.notify(notice)));
    if ('culprit' in prepared) return { result: await advise(call, blocked(file, prepared)) };
    call.evidence.include(prepared.evidence);
    const started = performance.now();
    const outcome = await use(prepared);
    if (performance.now() - started > SLOW_MS && !prepared.evidence.holds()) {
      throw new Fault('interrupted', `The project or the dependencies of ${file} keep changing. Call again.`);
    }
    return { ...outcome, result: await advise(call, outcome.result, file) };
  } finally {
    leave();
  }
}

export function askWorker(
  call: Call,
  question: Question,
  operation: Operation,
  { unit, environment, extraLibraries }: Prepared,
): Promise<Outcome> {
  const { supervisor, memory, settings } = call.services;
  const { file, bytes, revision = bytes, edits = false } = question;
  const terminators = (edits && memory.terminators.get(file)) || {};
  const request = {
    file,
    bytes,
    operation,
    extraLibraries,
    terminators,
    callerTimeoutMs: call.timeoutMs,
    fileTimeoutMs: settings.sentenceTimeoutMs,
  };
  return supervisor.serve(unit.root, { file, revision, edits }, { ...call.caller, request, environment });
}

export function ask(call: Call, question: Question, operation: Operation): Promise<Outcome> {
  return whenPrepared(call, question, (prepared) => askWorker(call, question, operation, prepared));
}

/** For the tools that only read: one operation on the file as it is now. */
export async function inspect(call: Call, spelling: string, operation: Operation): Promise<Result> {
  const file = await call.file(spelling);
  return call.retryOnChange(async () => (await ask(call, { file, bytes: call.read(file) }, operation)).result);
}

export function blocked(file: string, { culprit, diagnostics }: Blocked): Result {
  if (culprit === file) return { status: 'rejected', summary: 'An import of this file cannot be served.', diagnostics };
  return {
    status: 'rejected',
    summary: `Nothing was checked: the dependency ${culprit} does not build.`,
    blocked_by: culprit,
    diagnostics,
  };
}
