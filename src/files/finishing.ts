// Writes the rest of an edit to several files whose server has died, where that can lose nothing.

import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { clearLitter, flushFolder, lockFiles } from '../process/file-lock.js';
import { ancestors } from '../process/paths.js';
import { Document } from '../syntax/document.js';
import { shortNamesOf } from '../syntax/effects.js';
import { type Bytes, encode } from '../syntax/source.js';
import { type Change, contentAt, stageAll } from './change.js';
import { isUndone } from './journal.js';
import { merge } from './merge.js';

/** A dead server holds no lock, so one that does not come is a live edit's. */
const LOCK_PATIENCE_MS = 2000;

/** Gives the files that it has not finished. Undefined if the write never began, or has been undone. */
export async function finish(changes: readonly Change[], recordedAt: number): Promise<string[] | undefined> {
  const paths = changes.map(({ path }) => path);
  const present = changes.filter(({ path }) => existsSync(dirname(path)));
  const release = await lockFiles(
    present.map(({ path }) => path),
    AbortSignal.timeout(LOCK_PATIENCE_MS),
  );
  const giveUp = async (): Promise<string[]> => {
    const lost = present.filter((change) => contentAt(change.path) === change.after && hasLostText(change, changes));
    await write(lost.map(({ path, before }) => ({ path, after: before })));
    return paths;
  };
  try {
    // After a reset, a stash or a checkout, the files are no longer those that the edit was made for.
    const moves = paths.flatMap((path) => headMovesSince(recordedAt, path));
    const isAsLeft = changes.every(({ path, before, after }) => [before, after].includes(contentAt(path)));
    if (moves.some((move) => !isAsLeft || !move.startsWith('commit'))) return await giveUp();
    if (changes.every((change) => isUndone(change, contentAt(change.path)))) return undefined;
    // Later edits may hide whether it began, and someone may have begun to take it back.
    if (!hasBegun(present) || present.some((change) => wasPutBack(change, recordedAt))) return await giveUp();
    const [due, left] = [[] as Omit<Change, 'before'>[], new Set(changes)];
    for (const change of present) {
      const { path, before, after } = change;
      const current = contentAt(path);
      const merged = current && before && after ? merge(path, current, before, after) : undefined;
      const wanted = merged ?? (before === undefined && after && current?.startsWith(after) ? current : after);
      if (current !== before && current !== wanted && merged === undefined) continue;
      if (current !== wanted) due.push({ path, after: wanted });
      left.delete(change);
    }
    if ([...left].some((change) => changes.some((giver) => gives(giver, change)))) return await giveUp();
    await write(due);
    return [...left].map(({ path }) => path);
  } finally {
    release();
    // An edit also locks its projects' lists.
    const folders = new Set(present.flatMap(({ path }) => [...ancestors(dirname(path))]));
    await Promise.allSettled([...folders].map(clearLitter));
  }
}

/**
 * Whether any source shows its change, perhaps beneath a later one. A line in a list of sources shows nothing, since
 * anyone who creates that file adds the very same.
 */
function hasBegun(changes: readonly Change[]): boolean {
  return changes.some(({ path, before, after }) => {
    if (!path.endsWith('.v')) return false;
    const current = contentAt(path);
    if (!current || !after) return current === after;
    return before === undefined ? current.startsWith(after) : merge(path, current, before, after) === current;
  });
}

function wasPutBack({ path, before }: Change, recordedAt: number): boolean {
  return before !== undefined && contentAt(path) === before && statSync(path).mtimeMs > recordedAt;
}

/** Whether the one file was to get something that the other loses, and would then have the only copy. */
function gives(giver: Change, receiver: Change): boolean {
  const gained = new Set(namesOnlyIn(receiver.after, receiver.before));
  const isMovedWhole = giver.after === undefined && receiver.before === undefined;
  return (
    giver !== receiver && (isMovedWhole || namesOnlyIn(giver.before, giver.after).some((name) => gained.has(name)))
  );
}

/** Whether what the file was to give away has not arrived. */
function hasLostText(giver: Change, changes: readonly Change[]): boolean {
  return changes.some((receiver) => {
    const current = contentAt(receiver.path);
    return gives(giver, receiver) && (current === undefined || current === receiver.before);
  });
}

function namesOnlyIn(one?: Bytes, other?: Bytes): string[] {
  const [own = [], others = []] = [one, other].map((bytes = encode('')) =>
    new Document(bytes).items.flatMap(shortNamesOf),
  );
  const known = new Set(others);
  return own.filter((name) => !known.has(name));
}

async function write(changes: readonly Omit<Change, 'before'>[]): Promise<void> {
  for (const step of await stageAll(changes)) step();
  await flushFoldersOf(changes);
}

/** As git logs them, such as `commit: ...` or `reset: ...`. In a worktree, `.git` is a file that names git's folder. */
function headMovesSince(time: number, path: string): string[] {
  const git = [...ancestors(dirname(path))].map((folder) => join(folder, '.git')).find((each) => existsSync(each));
  if (!git) return [];
  const named = statSync(git).isFile() ? /^gitdir: (.*)/.exec(readFileSync(git, 'utf8'))?.[1] : undefined;
  const log = resolve(dirname(git), named ?? '.git', 'logs/HEAD');
  if (!existsSync(log) || statSync(log).mtimeMs <= time) return [];
  const entries = [...readFileSync(log, 'utf8').matchAll(/ (\d+) [-+]\d{4}\t(.*)/g)];
  return entries.flatMap(([, seconds, move = '']) => (Number(seconds) >= Math.floor(time / 1000) ? move : []));
}

export async function flushFoldersOf(changes: readonly Pick<Change, 'path'>[]): Promise<void> {
  for (const folder of new Set(changes.map(({ path }) => dirname(path)))) await flushFolder(folder);
}
