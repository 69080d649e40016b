// The way from a file's text to a worker's answer: route, prepare, ask, advise.

import { dirname } from 'node:path';
import { sourceOf, unmergedIn } from '../build/source.js';
import type { Blocked } from '../build/freshness.js';
import type { PreparationRequest, Prepared } from '../build/plan.js';
import { prepare, recallPrepared } from '../build/preparation.js';
import { missingFile, readIfPresent } from '../files/access.js';
import type { Snapshot } from '../files/snapshot.js';
import type { Restated } from '../messages/amendments.js';
import { isFault, unlessLasting } from '../messages/fault.js';
import type { Outcome } from '../messages/outcome.js';
import {
  type Operation,
  type Operations,
  type OutcomeOf,
  type Request,
  type Response,
  sessionOf,
} from '../messages/request.js';
import type { Root } from '../project/root.js';
import type { Import } from '../syntax/imports.js';
import type { Bytes } from '../syntax/source.js';
import { advise } from './advice.js';
import { Call, NO_CLIENT } from './call.js';
import { confirmLater } from './confirming.js';
import { glimpse } from './seen.js';
import { withShown } from './shown-admits.js';

/** An answer that took this long may have been overtaken by a change to a dependency. */
const SLOW_MS = 100;

export interface Question extends Pick<Request, 'build'> {
  file: string;
  /** Text that is laid over the file's. */
  unsaved?: Bytes;
  extra?: readonly Import[];
  edits?: boolean;
  /** Whether it may be answered with the proofs of dependencies taken on trust. */
  proving?: boolean;
  /** For a job. It either `yields` the file's prover to any other request, or runs `apart` on one of its own. */
  sharing?: 'yields' | 'apart';
}

export type Answer<K extends keyof Operations> = Omit<Response, 'outcome'> & {
  outcome: OutcomeOf<K> | Outcome<'blocked'>;
};

/** Runs `use` once the file's dependencies are fresh. If one does not build, that is the outcome. */
export async function whenPrepared<T extends { outcome: Outcome }>(
  call: Call,
  { file, unsaved, extra = [], proving }: Question,
  use: (prepared: Prepared, bytes: Bytes) => Promise<T>,
): Promise<T | { outcome: Outcome<'blocked'> }> {
  const { supervisor, trust } = call.services;
  supervisor.review(dirname(file));
  const view = unsaved === undefined ? call.snapshot : call.snapshot.with(new Map([[file, unsaved]]));
  const bytes = readIfPresent(view, file);
  if (unsaved === undefined) glimpse(call, file);
  if (bytes === undefined) throw missingFile(file);
  const unmerged = unmergedIn(view, file);
  if (unmerged[0]) return { outcome: { kind: 'blocked', diagnostics: unmerged } };
  const { imports = [], paths = [], namesAbstract = false } = sourceOf(view, file) ?? {};
  const request = { file, imports, extra, paths, namesAbstract };
  const dependencies = call.snapshot.nested();
  const known = recallPrepared(dependencies, request);
  const root = known?.unit.root ?? (await settledRoot(call, file));
  [call.root, call.asked] = [root.folder, file];
  const leave = supervisor.enter(root);
  try {
    if (!known) supervisor.warmUp(root);
    const prepared = known ?? (await prepareFor(call, dependencies, request, proving));
    if ('culprit' in prepared) {
      const { culprit, diagnostics } = prepared;
      return {
        outcome: await advise(call, { kind: 'blocked', culprit: culprit === file ? undefined : culprit, diagnostics }),
      };
    }
    await call.services.make.confirm(call.snapshot, [prepared.unit, ...prepared.needs]);
    const started = performance.now();
    trust.served(request, prepared);
    const answer = await use(prepared, bytes);
    call.basis = { confirm: (): void => call.confirm(dependencies, file) };
    if (performance.now() - started > SLOW_MS) call.basis.confirm();
    const outcome = await advise(call, answer.outcome, file);
    if (!prepared.trust) return { ...answer, outcome };
    if (!call.options.pastBroken) confirmLater(call.services, file, outcome, focus);
    return { ...answer, outcome: { ...outcome, checked: 'proof', unchecked: prepared.trust.unchecked } };
  } catch (error) {
    const cause = isFault(error, 'interrupted') && typeof error.reason !== 'string' && error.reason.kind;
    if (cause === 'notWarm') trust.lostProver(call.snapshot, request);
    if (cause === 'needsExactBuild') call.needsExactBuild = true;
    throw error;
  } finally {
    leave();
  }
}

function prepareFor(
  call: Call,
  snapshot: Snapshot,
  request: PreparationRequest,
  proving = false,
): Promise<Prepared | Blocked> {
  const { services, buildOptions, notices, options } = call;
  if (!proving || buildOptions.dryRun || options.background || call.needsExactBuild)
    return prepare(services, snapshot, request, buildOptions, notices);
  const trusting = {
    ...buildOptions,
    patienceMs: services.settings.buildWaitMs,
    pastBroken: options.pastBroken ?? false,
    restate: (file: string, text: Bytes, names: string[]) => restate(call, file, text, names),
  };
  return services.trust.prepare(snapshot, request, trusting, notices);
}

/** In a call of its own, since the client has asked nothing of that file. */
async function restate(
  { services, caller, options }: Call,
  file: string,
  text: Bytes,
  names: string[],
): Promise<Restated[]> {
  const call = new Call(services, { ...caller, client: NO_CLIENT }, { pastBroken: options.pastBroken });
  const answer = await unlessLasting(call.retryOnChange(() => ask(call, { file }, { kind: 'restate', text, names })));
  return answer?.outcome.kind === 'restated' ? answer.outcome.declarations : [];
}

function focus(call: Call, file: string, name: string): Promise<Outcome> {
  return inspect(call, file, { kind: 'focus', place: { name } });
}

/** Learning a Makefile may write a project file, which must not restart the worker that is about to start. */
async function settledRoot(call: Call, file: string): Promise<Root> {
  const graph = call.graph();
  if (graph.root(file).makefiles[0]) await graph.settle(file);
  return graph.root(file);
}

export function askWorker<K extends keyof Operations>(
  call: Call,
  { file, edits = false, sharing, build }: Question,
  bytes: Bytes,
  operation: Operation<K>,
  { unit, environment, extraLibraries, trust }: Prepared,
): Promise<Response<OutcomeOf<K>>> {
  const { supervisor, clients, settings } = call.services;
  const terminators = (edits && clients.terminators.get(file)) || {};
  const request = {
    file,
    bytes,
    operation: operation as Operation,
    isApart: sharing === 'apart',
    extraLibraries,
    terminators,
    trust: trust && { onlyWarm: trust.onlyWarm, amendments: trust.amendments, admitted: environment.admitted },
    printing: call.options.printing,
    callerTimeoutMs: call.options.timeoutMs,
    fileTimeoutMs: settings.sentenceTimeoutMs,
    build,
    refuteWithinMs: settings.refuteWithinMs,
  };
  const revision = call.snapshot.unrecorded().content(file)?.digest;
  const claim = { file: sessionOf(request), revision, edits, yields: sharing === 'yields' };
  return supervisor.serve(unit.root, claim, {
    ...call.caller,
    request,
    environment,
    loadPath: unit.flags.loadPath,
  }) as Promise<Response<OutcomeOf<K>>>;
}

export async function ask<K extends keyof Operations>(
  call: Call,
  question: Question,
  operation: Operation<K>,
): Promise<Answer<K>> {
  const { lastProofs } = call.services.clients;
  const key = `${call.caller.client.id} ${question.file}`;
  const asked: Operation = operation as Operation;
  // An interface has no body to print.
  const own =
    asked.kind === 'query'
      ? asked.commands
      : asked.kind === 'try'
        ? asked.tactics
        : asked.kind === 'explore'
          ? [asked.tactic]
          : [];
  const proving = !own.some((text) => /\bPrint\b/.test(text ?? ''));
  const informed =
    asked.kind === 'addLemma'
      ? { ...operation, neededBy: lastProofs.get(key) }
      : withShown(call, question.file, operation);
  const answer = await whenPrepared(call, { ...question, proving }, (prepared, bytes) =>
    askWorker(call, question, bytes, informed, prepared),
  );
  const outcome: Outcome = answer.outcome;
  const isOpen = outcome.kind === 'tried' || ('stated' in outcome && !outcome.closedBy && !outcome.added);
  if (isOpen) lastProofs.set(key, outcome.name);
  return answer;
}

/** For the tools that only read: one operation on the file as it is now. */
export async function inspect<K extends keyof Operations>(
  call: Call,
  spelling: string,
  operation: Operation<K>,
  extra?: readonly Import[],
): Promise<Answer<K>['outcome']> {
  const file = await call.file(spelling);
  return (await call.retryOnChange(() => ask(call, { file, extra }, operation))).outcome;
}
