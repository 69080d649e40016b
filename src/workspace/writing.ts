// Waits for a file's turn, commits a call's changes, journals them, and says what they make stale.

import { dirname, relative } from 'node:path';
import type { Graph } from '../build/graph.js';
import type { Change } from '../files/change.js';
import { ChangeSet, requireWritable } from '../files/change-set.js';
import type { Edit } from '../files/journal.js';
import { Fault, isFault } from '../messages/fault.js';
import { listing, mayBeListed } from '../project/file-list.js';
import type { Call } from './call.js';
import { claimedAmong } from './claims.js';
import { noteImporters } from './dependents.js';
import { glimpse, seeChange } from './seen.js';

/** With the changes that make each new source join its project's list of files, and `needed` too. */
export function withListings(call: Call, changes: readonly Change[], needed?: string): Change[] {
  const edited = new Map(changes.flatMap(({ path, after }) => (path.endsWith('.v') ? [] : [[path, after]])));
  const snapshot = edited.size > 0 ? call.snapshot.with(edited) : call.snapshot;
  return changes.flatMap((change) => {
    if ((change.before !== undefined && change.path !== needed) || !change.path.endsWith('.v')) return [change];
    const root = call.graph(snapshot).root(change.path);
    if (!mayBeListed(root, change.path)) {
      if (root.projectFile?.listed[0]) call.notices.push({ kind: 'unlistable', path: change.path });
      return [change];
    }
    const { changes: wanted, unlisted } = listing(snapshot, root, change.path);
    const lists = wanted.filter(({ path }) => call.services.access.allows(call.snapshot, path));
    for (const { path } of wanted.filter((each) => !lists.includes(each)))
      call.notices.push({ kind: 'unlisted', path, line: relative(dirname(path), change.path) });
    if (unlisted) call.notices.push({ kind: 'unlisted', ...unlisted });
    for (const { path } of lists) call.notices.push({ kind: 'listed', path, file: change.path });
    return [change, ...lists];
  });
}

/**
 * Each path is the one under which the project has the file. An undo is not `journalled`.
 * An edit `mayBreak` importers unless it has been through the gate, or stays inside opaque proofs. It `isComposed` if
 * its text is the server's, and not the client's.
 */
export async function write(
  call: Call,
  wanted: readonly Change[],
  {
    insertion,
    onUndone,
    journalled = true,
    mayBreak,
    isComposed,
  }: Pick<Edit, 'insertion' | 'onUndone'> & { journalled?: boolean; mayBreak?: boolean; isComposed?: boolean },
): Promise<void> {
  const { snapshot, services, caller } = call;
  const named = wanted
    .filter(({ before, after }) => before !== after)
    .map((change) => ({ ...change, file: change.path, path: snapshot.realPath(change.path) }));
  const changes = oneForEachFile(named);
  const together = call.together ?? (changes.length > 1 ? [] : undefined);
  for (const { path, before } of changes) if (before === undefined) snapshot.willCreate(path);
  for (const { file } of changes) glimpse(call, file);
  const claimed = await claimedAmong(call, changes);
  const onWritten = (folders: string[]): void => {
    together?.push(...changes);
    for (const change of changes) {
      const { path, before, after } = change;
      if (journalled && !caller.client.isShared)
        services.journal.record(caller.client.id, path, { before, after, insertion, together, folders, onUndone });
      call.changes.push(change);
      if (isComposed) call.unanswered.push(change);
      else seeChange(call, change);
    }
    for (const { file, path, after } of named) for (const each of new Set([file, path])) snapshot.wrote(each, after);
  };
  await new ChangeSet(changes, call.basis).commit(services, caller.signal, onWritten).catch((error: unknown) => {
    const { reason } = Fault.from(error);
    if (typeof reason !== 'string' && reason.kind === 'halfWritten')
      call.changes.push(...changes.filter(({ path }) => reason.files.includes(path)));
    throw error;
  });
  call.notices.push(...claimed);
  // A file may have become an importer in the instant before the write, since its author needs none of the locks.
  const gated = call.basis?.files && new Set([...call.basis.files, ...changes.map(({ path }) => path)]);
  call.basis = undefined;
  const sources = named.filter(({ file, before }) => before !== undefined && file.endsWith('.v'));
  for (const { file, after } of sources) if (after === undefined) services.compiler.uninstall(file);
  await noteImporters(call, sources, gated || !mayBreak);
  const graph = call.graph(snapshot.unrecorded());
  for (const { file, after } of sources) if (after !== undefined) await noteIfGenerated(call, graph, file);
}

/** The edit is written, so nothing here may fail the call. */
async function noteIfGenerated(call: Call, graph: Graph, file: string): Promise<void> {
  const [asked] = await Promise.allSettled([graph.readableRoot(file)?.makefiles[0] ? graph.unit(file, []) : undefined]);
  const product = asked.status === 'fulfilled' && asked.value?.plan?.generated.find(({ path }) => path === file);
  if (product) call.notices.push({ kind: 'willBeRegenerated', path: file, inputs: product.inputs });
}

/** A link can give a source two names, under both of which it must get the same text. */
function oneForEachFile<T extends Change>(changes: readonly T[]): T[] {
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const other = changes.find(({ path, after }) => byPath.get(path)?.after !== after);
  if (other) throw new Fault('invalid_argument', { kind: 'twoNames', path: other.path });
  return [...byPath.values()];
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

export function requireHistory({ caller }: Call): void {
  if (caller.client.isShared) throw new Fault('nothing_to_undo', { kind: 'noHistory' });
}
