// Every edit: a proof edit is checked and then written, a text edit is written and then checked.

import { dirname, relative } from 'node:path';
import { readIfPresent } from '../files/access.js';
import { type Change, ChangeSet, requireWritable } from '../files/change-set.js';
import { revert } from '../files/journal.js';
import { Fault } from '../messages/fault.js';
import type { Outcome } from '../messages/outcome.js';
import type { Operation, Operations } from '../messages/request.js';
import { isWithin } from '../process/paths.js';
import { replacement } from '../syntax/changes.js';
import { Document, endOf } from '../syntax/document.js';
import { removal } from '../syntax/layout.js';
import { abbreviates, findItem } from '../syntax/names.js';
import { type Bytes, encode, type Position, Source, type Splice } from '../syntax/source.js';
import { type Answer, ask } from './ask.js';
import type { Call } from './call.js';
import { check } from './checking.js';

export type TextEdit =
  | { find: string; replace: string }
  | { edits: { range: { start: Position; end: Position }; newText: string }[] }
  | { content: string };

const MOST_TERMINATORS = 200;

export async function editProof<K extends keyof Operations>(
  call: Call,
  spelling: string,
  operation: Operation<K>,
  dryRun = false,
): Promise<Answer<K>['outcome']> {
  const file = await call.file(spelling);
  return exclusively(call, file, dryRun, () => propose(call, file, operation, dryRun));
}

/** Swaps this client's last insertion for another, as one edit. */
export async function replaceInsertion(call: Call, spelling: string, request: Operations['insert']): Promise<Outcome> {
  const file = await call.file(spelling);
  return exclusively(call, file, false, () => {
    const { name } = request.place;
    const history = call.services.journal.history(call.caller.client.id, file);
    const last = history.findLast(
      ({ insertion }) => insertion && (name === undefined || abbreviates(name, insertion.proof)),
    );
    if (!last?.insertion) throw new Fault('nothing_to_undo', { kind: 'nothingToReplace' });
    const current = call.read(file);
    const base = revert({ before: last.insertion.base, after: last.after }, current) ?? current;
    // The new text goes where the old one went, unless the caller says otherwise.
    const [earlier] = last.insertion.request.steps;
    const steps = request.steps.map((step) =>
      step.hash === undefined && step.line === undefined ? { ...earlier, tactic: step.tactic } : step,
    );
    return propose(
      call,
      file,
      { kind: 'insert', ...request, body: request.body ?? last.insertion.request.body, steps },
      false,
      base,
    );
  });
}

export async function editText(call: Call, spelling: string, edit: TextEdit): Promise<Outcome> {
  const file = await call.file(spelling);
  return rewrite(call, file, (before) => {
    if ('content' in edit) return before ? new Source(before).withContent(edit.content) : encode(edit.content);
    const source = new Source(before ?? call.read(file), file);
    if ('find' in edit) return source.splice([replacement(source, edit.find, edit.replace)]);
    return source.splice(
      edit.edits.map(({ range, newText }) => ({
        start: source.offsetOf(range.start),
        end: source.offsetOf(range.end),
        text: newText,
      })),
    );
  });
}

export async function deleteLemmas(call: Call, spelling: string, names: readonly string[]): Promise<Outcome> {
  const file = await call.file(spelling);
  return rewrite(call, file, (before) => {
    const document = new Document(before ?? call.read(file), file);
    const named = [...new Set(names.map((name) => findItem(document, name)))];
    const items = named.filter(
      (item) => !named.some((outer) => outer !== item && outer.sentences.includes(item.statement)),
    );
    // Last first, so that each removal leaves the offsets of the rest as they are.
    return items
      .sort((a, b) => b.statement.start - a.statement.start)
      .reduce((bytes, item) => {
        const source = new Source(bytes);
        return source.splice([withGap(source, removal(source, { start: item.statement.start, end: endOf(item) }))]);
      }, document.source.bytes);
  });
}

export async function undo(call: Call, spelling: string, count: number): Promise<Outcome> {
  const file = await call.file(spelling);
  const { journal } = call.services;
  const client = call.caller.client.id;
  const change = (current?: Bytes): Bytes | undefined => journal.without(client, file, count, current);
  return { ...(await rewrite(call, file, change, () => journal.forget(client, file, count))), undone: count };
}

function exclusively<T>(call: Call, file: string, dryRun: boolean, work: () => T | Promise<T>): Promise<T> {
  if (!dryRun) requireWritable(file);
  return call.services.locks.holding([file], () => call.retryOnChange(async () => work()));
}

/** The worker works on `base`, which is the file's text unless an insertion is being replaced. */
async function propose<K extends keyof Operations>(
  call: Call,
  file: string,
  operation: Operation<K>,
  dryRun: boolean,
  base?: Bytes,
): Promise<Answer<K>['outcome']> {
  const before = call.read(file);
  const { outcome, bytes: after, reopened } = await ask(call, { file, unsaved: base, edits: true }, operation);
  if (dryRun || after === undefined || after === before) return outcome;
  write(call, { path: file, before, after });
  const [request, report]: [Operation, Outcome] = [operation as Operation, outcome];
  const insertion =
    request.kind === 'insert' && 'stated' in report ? { request, proof: report.name, base: base ?? before } : undefined;
  call.services.journal.record(call.caller.client.id, file, { before, after, insertion });
  if (reopened) {
    const { terminators } = call.services.clients;
    const others = Object.entries(terminators.get(file) ?? {}).slice(-MOST_TERMINATORS);
    terminators.set(file, Object.fromEntries([...others, [reopened.name, reopened.terminator] as const]));
  }
  return outcome;
}

/** `record` replaces the usual entry in the journal. */
async function rewrite(
  call: Call,
  file: string,
  change: (before: Bytes | undefined) => Bytes | undefined,
  record?: () => void,
): Promise<Outcome> {
  const edit = await exclusively(call, file, false, () => {
    const before = readIfPresent(call.snapshot, file);
    const done = { path: file, before, after: change(before) };
    if (done.after !== before) write(call, done);
    if (record) record();
    else if (done.after !== before) call.services.journal.record(call.caller.client.id, file, done);
    return done;
  });
  if (edit.after === undefined) return { kind: 'removed', file };
  if (edit.before === undefined) noteIfUnlisted(call, file);
  const outcome = await check(call, { file }, edit.before);
  return outcome.kind === 'checked'
    ? { ...outcome, proofs: outcome.proofs?.filter(({ status }) => status !== 'proved') }
    : outcome;
}

function write(call: Call, change: Change): void {
  // The last moment at which a cancelled call can leave the file untouched.
  call.caller.signal.throwIfAborted();
  new ChangeSet([change]).commit();
  call.changes.push(change);
  call.snapshot.wrote(change.path, change.after);
  const files = call.services.ledger.newlyStale(change.path);
  if (files.length > 0) call.notices.push({ kind: 'madeStale', files });
}

/** Also takes the blank line that would otherwise be doubled, or end the file. */
function withGap(source: Source, splice: Splice): Splice {
  const [above, below] = [source.lineOf(splice.start) - 1, source.lineOf(splice.end)];
  const doubled =
    source.lineStart(below) === splice.end &&
    source.lineText(below) === '' &&
    (above === 0 || source.lineText(above) === '');
  if (!doubled) return splice;
  const last = splice.end === source.bytes.length;
  return last
    ? { ...splice, start: source.lineStart(Math.max(above, 1)) }
    : { ...splice, end: source.lineStart(below + 1) };
}

function noteIfUnlisted(call: Call, file: string): void {
  const { projectFile, theory } = call.graph().root(file);
  if (theory || !projectFile?.listed[0] || projectFile.listed.some((entry) => isWithin(entry, file))) return;
  call.notices.push({ kind: 'unlisted', path: projectFile.path, line: relative(dirname(projectFile.path), file) });
}
