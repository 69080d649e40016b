// A proof edit: a worker checks it, and only then is it written.

import { revert } from '../files/journal.js';
import { Fault } from '../messages/fault.js';
import type { Outcome } from '../messages/outcome.js';
import type { Operation, Operations } from '../messages/request.js';
import { Document } from '../syntax/document.js';
import { possibleMentionsOf } from '../syntax/mentions.js';
import { abbreviates } from '../syntax/names.js';
import { lastPart } from '../syntax/sentence.js';
import type { Bytes } from '../syntax/source.js';
import { noteBreakage, reopenedBy, withoutIdleNotices } from './aftermath.js';
import { type Answer, ask } from './ask.js';
import type { Call } from './call.js';
import { importersAfterEdit, noteExposed } from './dependents.js';
import { inTurn, requireHistory, write } from './writing.js';

const MOST_TERMINATORS = 200;

export async function editProof<K extends keyof Operations>(
  call: Call,
  spelling: string,
  operation: Operation<K>,
): Promise<Answer<K>['outcome']> {
  const file = await call.file(spelling);
  const atFirst = call.snapshot.renewed().content(file)?.bytes;
  return inTurn(call, file, false, () => propose(call, file, operation, { atFirst }));
}

/** Swaps this client's last insertion for another, as one edit. */
export async function replaceInsertion(call: Call, spelling: string, request: Operations['insert']): Promise<Outcome> {
  const file = await call.file(spelling);
  requireHistory(call);
  return inTurn(call, file, false, async () => {
    const { name } = request.place;
    const history = call.services.journal.history(call.caller.client.id, call.snapshot.realPath(file));
    const last = history.findLast(
      ({ insertion }) => insertion && (name === undefined || abbreviates(name, insertion.proof)),
    );
    if (!last?.insertion) throw new Fault('nothing_to_undo', { kind: 'nothingToReplace' });
    const current = call.read(file);
    const base = revert({ path: file, before: last.insertion.base, after: last.after }, current) ?? current;
    // The new text goes where the old one went, unless the caller says otherwise.
    const [earlier] = last.insertion.request.steps;
    const steps = request.steps.map((step) =>
      step.hash === undefined && step.line === undefined ? { ...earlier, tactic: step.tactic } : step,
    );
    return propose(
      call,
      file,
      { kind: 'insert', ...request, body: request.body ?? last.insertion.request.body, steps },
      { base },
    );
  });
}

/** The worker works on `base`, which is the file's text unless an insertion is being replaced. `atFirst` is the text when the call came. */
async function propose<K extends keyof Operations>(
  call: Call,
  file: string,
  operation: Operation<K>,
  { base, atFirst }: { base?: Bytes; atFirst?: Bytes },
): Promise<Answer<K>['outcome']> {
  const before = call.read(file);
  const { outcome, bytes: after, reopened, exposed } = await ask(call, { file, unsaved: base, edits: true }, operation);
  if (after === undefined || after === before) return outcome;
  const report: Outcome = outcome;
  const isMeant = (name: string): boolean => !!reopenedBy([{ path: file, before: atFirst, after }])?.includes(name);
  const name = atFirst && atFirst !== before && report.reopened?.find((each) => !isMeant(each));
  if (name) throw new Fault('edit_conflict', { kind: 'finishedMeanwhile', name });
  const request = insertionIn(operation as Operation);
  const insertion = request && 'stated' in report ? { request, proof: report.name, base: base ?? before } : undefined;
  const { basis } = call;
  const retyped = report.notices?.flatMap((each) => (each.kind === 'typeChanged' ? lastPart(each.name) : [])) ?? [];
  const isUsedHere = !!retyped[0] && possibleMentionsOf(new Document(after), new Set(retyped)).length > retyped.length;
  const reachesAll = isUsedHere || !!exposed?.some(({ toUsers }) => !toUsers);
  await noteBreakage(call, { path: file, before, after }, report.added?.line, reachesAll);
  call.basis = basis;
  const mayBreak = !!(exposed?.[0] ?? report.added ?? retyped[0]);
  await write(call, [{ path: file, before, after }], { insertion, mayBreak });
  if (exposed?.some(({ ordersUniverses }) => ordersUniverses))
    noteExposed(call, await importersAfterEdit(call, [file]));
  rememberTerminators(call, file, reopened);
  return withoutIdleNotices(call, file, outcome);
}

function insertionIn(operation: Operation): Operations['insert'] | undefined {
  if (operation.kind === 'insertSteps') return { ...operation, place: operation.place ?? {} };
  return operation.kind === 'insert' ? operation : undefined;
}

function rememberTerminators({ services }: Call, file: string, reopened: Record<string, string> | undefined): void {
  const { terminators } = services.clients;
  const others = Object.entries(terminators.get(file) ?? {}).slice(-MOST_TERMINATORS);
  if (reopened) terminators.set(file, { ...Object.fromEntries(others), ...reopened });
}
