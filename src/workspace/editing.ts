// Every edit: a proof edit is checked and then written, a text edit is written and then checked.

import { readIfPresent } from '../files/access.js';
import type { Change } from '../files/change.js';
import { removeEmpty, requireWritable } from '../files/change-set.js';
import { revert } from '../files/journal.js';
import { Fault, isFault } from '../messages/fault.js';
import { isError } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import type { Operation, Operations } from '../messages/request.js';
import { replacements } from '../syntax/changes.js';
import { Document, endOf, type Item } from '../syntax/document.js';
import { removalWithGap } from '../syntax/layout.js';
import { abbreviates, ambiguousName, declarationsNamed, unknownName } from '../syntax/names.js';
import { lastPart } from '../syntax/sentence.js';
import { type Bytes, encode, type Position, Source } from '../syntax/source.js';
import { namesRemovedBy, noteBreakage, noteUsers, reopenedBy } from './aftermath.js';
import { type Answer, ask } from './ask.js';
import type { Call } from './call.js';
import { check } from './checking.js';
import { glimpse, hasSeen, requireSeen, see, withUnseen } from './seen.js';
import { withListings, write } from './writing.js';

export type TextEdit =
  | { find: string; replace: string; all?: boolean }
  | { edits: { range: { start: Position; end: Position }; newText: string }[] }
  | { content: string };

const MOST_TERMINATORS = 200;

export async function editProof<K extends keyof Operations>(
  call: Call,
  spelling: string,
  operation: Operation<K>,
  dryRun = false,
  plan = ask<K>,
): Promise<Answer<K>['outcome']> {
  const file = await call.file(spelling);
  return inTurn(call, file, dryRun, () => propose(call, file, operation, dryRun, undefined, plan));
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
  if ('content' in edit) return writeContent(call, file, edit.content);
  const change = await rewrite(call, file, (before) => {
    const source = new Source(before ?? call.read(file), file);
    if ('find' in edit) return source.splice(replacements(source, edit.find, edit.replace, edit.all));
    const splices = edit.edits.map(({ range, newText }) => ({
      start: source.offsetOf(range.start),
      end: source.offsetOf(range.end),
      text: newText,
    }));
    requireSeen(call, file, source.bytes, Math.max(...splices.map(({ end }) => end)));
    return source.splice(splices);
  });
  return checkAfter(call, file, change);
}

async function writeContent(call: Call, file: string, content: string): Promise<Outcome> {
  let given = encode(content);
  const isUnseen = !hasSeen(call, file);
  const change = await rewrite(call, file, (before) => {
    if (before === undefined) return given;
    given = new Source(before).withContent(content);
    return withUnseen(call, file, before, given);
  });
  see(call, file, given);
  const names = isUnseen ? [...namesRemovedBy(change)] : [];
  if (names[0]) call.notices.push({ kind: 'replacedUnseen', path: file, names });
  if (change.after !== given) call.notices.push({ kind: 'keptOthers', path: file });
  return checkAfter(call, file, change);
}

export async function deleteLemmas(call: Call, spelling: string, names: readonly string[]): Promise<Outcome> {
  const file = await call.file(spelling);
  const change = await rewrite(call, file, async (before) => {
    const document = new Document(before ?? call.read(file), file);
    const named: Item[] = [];
    for (const name of names) named.push(await meantBy(call, document, name));
    const items = [...new Set(named)].filter(
      (item) => !named.some((outer) => outer !== item && outer.sentences.includes(item.statement)),
    );
    // Last first, so that each removal leaves the offsets of the rest as they are.
    return items
      .sort((a, b) => b.statement.start - a.statement.start)
      .reduce((bytes, item) => {
        const source = new Source(bytes);
        return source.splice([removalWithGap(source, { start: item.statement.start, end: endOf(item) })]);
      }, document.source.bytes);
  });
  await noteUsers(call, change);
  const { reopened, ...outcome } = await checkAfter(call, file, change);
  // Mutual lemmas have one proof.
  const others = reopened?.filter((each) => !names.some((name) => lastPart(name) === lastPart(each)));
  return { ...outcome, reopened: others?.[0] ? others : undefined };
}

async function meantBy(call: Call, document: Document, name: string): Promise<Item> {
  const found = declarationsNamed(document, name);
  if (!found[0]) throw unknownName(document, name);
  if (found.length === 1) return found[0];
  const { outcome } = await ask(call, { file: document.source.file }, { kind: 'resolve', name });
  const meant = outcome.kind === 'resolved' && found.find(({ statement }) => statement.start === outcome.start);
  if (meant) return meant;
  throw ambiguousName(name, found);
}

export async function undo(call: Call, spelling: string, count: number): Promise<Outcome> {
  const file = await call.file(spelling);
  requireHistory(call);
  const { journal } = call.services;
  const [client, path] = [call.caller.client.id, call.snapshot.realPath(file)];
  const { own, merged } = await inTurn(call, file, false, async () => {
    const [own, ...others] = journal.undoing(client, path, count, (each) => call.snapshot.content(each)?.bytes);
    // Others may have come to rely on what is taken back, so the files that they have edited since are checked too.
    const merged = others.filter(
      (each) =>
        each.after && each.path.endsWith('.v') && each.before !== journal.history(client, each.path).at(-1)?.after,
    );
    const changes = [...(own ? [{ ...own, path: file }] : []), ...others];
    for (const change of changes) call.services.ledger.forgetReport(change.path);
    await write(call, changes, { journalled: false });
    await removeEmpty(
      journal
        .history(client, path)
        .slice(-count)
        .flatMap(({ folders = [] }) => folders),
    );
    journal.forget(client, path, count);
    return { own, merged };
  });
  const changed = call.changes.length > 1 ? call.changes.map((change) => change.file) : undefined;
  if (own) await noteUsers(call, { ...own, path: file });
  const outcome = await checkAfter(call, file, own);
  const diagnostics = [...(outcome.diagnostics ?? [])];
  for (const each of merged)
    diagnostics.push(...((await check(call, { file: each.path })).diagnostics?.filter(isError) ?? []));
  return { ...outcome, diagnostics: merged[0] ? diagnostics : outcome.diagnostics, undone: count, changed };
}

function requireHistory({ caller }: Call): void {
  if (caller.client.isShared) throw new Fault('nothing_to_undo', { kind: 'noHistory' });
}

/** An edit first counts on having the file to itself. Once another server has come between, it keeps the others out. */
export function inTurn<T>(call: Call, file: string, dryRun: boolean, work: () => Promise<T>): Promise<T> {
  const { locks } = call.services;
  const path = call.snapshot.realPath(file);
  if (!dryRun) requireWritable(path);
  let contested = false;
  const attempt = (): Promise<T> =>
    locks.exclusively(contested ? [path] : [], call.caller.signal, work).catch((error) => {
      contested ||= isFault(error, 'file_changed');
      throw error;
    });
  return locks.inTurn(path, () => call.retryOnChange(attempt));
}

/** The worker works on `base`, which is the file's text unless an insertion is being replaced. */
async function propose<K extends keyof Operations>(
  call: Call,
  file: string,
  operation: Operation<K>,
  dryRun: boolean,
  base?: Bytes,
  plan = ask<K>,
): Promise<Answer<K>['outcome']> {
  const before = call.read(file);
  const {
    outcome,
    bytes: after,
    reopened,
    exposed,
  } = await plan(call, { file, unsaved: base, edits: true }, operation);
  if (dryRun || after === undefined || after === before) return outcome;
  const [request, report]: [Operation, Outcome] = [operation as Operation, outcome];
  const insertion =
    request.kind === 'insert' && 'stated' in report ? { request, proof: report.name, base: base ?? before } : undefined;
  // What close_admits could break has been through the gate.
  const { basis } = call;
  if (request.kind !== 'closeAdmits')
    await noteBreakage(call, { path: file, before, after }, report.added?.line, !!exposed?.[0]);
  call.basis = basis;
  await write(call, [{ path: file, before, after }], { insertion });
  if (reopened) {
    const { terminators } = call.services.clients;
    const others = Object.entries(terminators.get(file) ?? {}).slice(-MOST_TERMINATORS);
    terminators.set(file, Object.fromEntries([...others, [reopened.name, reopened.terminator] as const]));
  }
  return reopened && 'stated' in report ? { ...outcome, reopened: [report.name] } : outcome;
}

function rewrite(
  call: Call,
  file: string,
  change: (before: Bytes | undefined) => Bytes | Promise<Bytes>,
): Promise<Change> {
  return inTurn(call, file, false, async () => {
    const before = readIfPresent(call.snapshot, file);
    glimpse(call, file);
    const done = { path: file, before, after: await change(before) };
    await write(call, withListings(call, [done]));
    return done;
  });
}

async function checkAfter(call: Call, file: string, change?: Change): Promise<Outcome> {
  if (change?.after === undefined) return { kind: 'removed', file };
  const checked = await check(call, { file }, change.before);
  const isOneClosedProof = checked.kind === 'proof' && !!checked.closedBy;
  const outcome = { ...checked, reopened: isOneClosedProof ? undefined : reopenedBy(change) };
  return outcome.kind === 'checked'
    ? { ...outcome, proofs: outcome.proofs?.filter(({ status }) => status !== 'proved') }
    : outcome;
}
