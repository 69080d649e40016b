// Every edit: a proof edit is checked and then written, a text edit is written and then checked.

import { dirname, relative } from 'node:path';
import { listed } from '../build/preparation.js';
import { readIfPresent } from '../files/access.js';
import { type Edit, revert } from '../files/journal.js';
import { commit, requireWritable } from '../files/transaction.js';
import { Fault } from '../messages/fault.js';
import type { Operation, Operations } from '../messages/request.js';
import { counted, type Result } from '../messages/result.js';
import { isWithin } from '../process/paths.js';
import { replacement } from '../syntax/changes.js';
import { Document, endOf } from '../syntax/document.js';
import { removal } from '../syntax/layout.js';
import { abbreviates, findItem } from '../syntax/names.js';
import { type Bytes, encode, type Position, Source, type Splice } from '../syntax/source.js';
import { ask } from './ask.js';
import type { Call } from './call.js';
import { check } from './checking.js';

export type TextEdit =
  | { find: string; replace: string }
  | { edits: { range: { start: Position; end: Position }; newText: string }[] }
  | { content: string };

const MOST_TERMINATORS = 200;

export async function editProof(call: Call, spelling: string, operation: Operation, dryRun = false): Promise<Result> {
  const file = await call.file(spelling);
  return exclusively(call, file, dryRun, () => {
    const before = call.read(file);
    return propose(call, file, before, before, operation, dryRun);
  });
}

/** Swaps this client's last insertion for another, as one edit. */
export async function replaceInsertion(call: Call, spelling: string, request: Operations['insert']): Promise<Result> {
  const file = await call.file(spelling);
  return exclusively(call, file, false, () => {
    const { name } = request.place;
    const history = call.services.journal.history(call.caller.client.id, file);
    const last = history.findLast(
      ({ insertion }) => insertion && (name === undefined || abbreviates(name, insertion.proof)),
    );
    if (!last?.insertion)
      throw new Fault(
        'nothing_to_undo',
        'This client has made no insertion into that proof, so there is none to replace.',
      );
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
      current,
      base,
      { kind: 'insert', ...request, body: request.body ?? last.insertion.request.body, steps },
      false,
    );
  });
}

export async function editText(call: Call, spelling: string, edit: TextEdit): Promise<Result> {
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

export async function deleteLemmas(call: Call, spelling: string, names: readonly string[]): Promise<Result> {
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

export async function undo(call: Call, spelling: string, count: number): Promise<Result> {
  const file = await call.file(spelling);
  const { journal } = call.services;
  const client = call.caller.client.id;
  const result = await rewrite(
    call,
    file,
    (current) => journal.without(client, file, count, current),
    () => journal.forget(client, file, count),
  );
  return { ...result, summary: `Took back ${counted(count, 'edit')}. ${result.summary}` };
}

function exclusively<T>(call: Call, file: string, dryRun: boolean, work: () => T | Promise<T>): Promise<T> {
  if (!dryRun) requireWritable(file);
  return call.services.locks.holding(file, () => call.retryOnChange(async () => work()));
}

/** The worker works on `base`; the disk must still hold `before` when its proposal is written. */
async function propose(
  call: Call,
  file: string,
  before: Bytes,
  base: Bytes,
  operation: Operation,
  dryRun: boolean,
): Promise<Result> {
  const { result, bytes, reopened } = await ask(call, { file, bytes: base, revision: before, edits: true }, operation);
  if (dryRun || bytes === undefined || bytes === before) return result;
  const insertion = operation.kind === 'insert' ? { request: operation, proof: result.name ?? '', base } : undefined;
  write(call, file, { before, after: bytes });
  call.services.journal.record(call.caller.client.id, file, { before, after: bytes, insertion });
  if (reopened) {
    const { terminators } = call.services.memory;
    const others = Object.entries(terminators.get(file) ?? {}).slice(-MOST_TERMINATORS);
    terminators.set(file, Object.fromEntries([...others, [reopened.name, reopened.terminator] as const]));
  }
  return result;
}

/** `record` replaces the usual entry in the journal. */
async function rewrite(
  call: Call,
  file: string,
  change: (before: Bytes | undefined) => Bytes | undefined,
  record?: () => void,
): Promise<Result> {
  const edit = await exclusively(call, file, false, () => {
    const before = readIfPresent(file);
    const done = { before, after: change(before) };
    if (done.after !== before) write(call, file, done);
    if (record) record();
    else if (done.after !== before) call.services.journal.record(call.caller.client.id, file, done);
    return done;
  });
  if (edit.after === undefined) return { status: 'ok', summary: `${file} is removed.` };
  if (edit.before === undefined) noteIfUnlisted(call, file);
  const result = await call.retryOnChange(() => check(call, { file, bytes: call.read(file) }, edit.before));
  return { ...result, proofs: result.proofs?.filter(({ status }) => status !== 'proved') };
}

function write(call: Call, file: string, { before, after }: Edit): void {
  // The last moment at which a cancelled call can leave the file untouched.
  call.caller.signal.throwIfAborted();
  commit(file, before, after);
  call.written = true;
  const stale = call.services.ledger.newlyStale(file);
  if (stale.length > 0)
    call.notify(
      `This edit makes ${listed(stale)} stale. Calls there rebuild what they need; check_project checks them all.`,
    );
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
  if (
    theory ||
    !projectFile ||
    projectFile.listed.length === 0 ||
    projectFile.listed.some((entry) => isWithin(entry, file))
  )
    return;
  call.notify(
    `${projectFile.path} lists its files, and not this one. Add the line ${relative(dirname(projectFile.path), file)} so that make builds it.`,
  );
}
