// A lock on a file, between processes, and the write that it guards. The kernel holds the lock, so it ends with its
// holder, however that ends.

import { hash } from 'node:crypto';
import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  unlinkSync,
} from 'node:fs';
import { open, readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Fault } from '../messages/fault.js';
import { paced } from './turns.js';

const RETRY_MS = 2;
const LONGEST_STEM = 242;

/** It exists only during a write. The file itself cannot carry the lock, since a write replaces it. */
export function lockOf(path: string): string {
  return join(dirname(path), `.${stemOf(path)}.quarry-lock`);
}

const LOCK = /^\.(.+)\.quarry-lock$/;

/** Only the lock's holder writes it, so one name is enough, and each holder removes what a killed one has left. */
function stagedOf(path: string): string {
  return join(dirname(path), `.${stemOf(path)}.quarry-new`);
}

/** A file's name may leave no room for a suffix. */
function stemOf(path: string): string {
  const name = basename(path);
  return Buffer.byteLength(name) > LONGEST_STEM ? hash('sha1', name) : name;
}

/** A lock must be released whatever becomes of its files. */
function discard(path: string): void {
  try {
    unlinkSync(path);
  } catch {
    // If it is there at all, the next holder tries again.
  }
}

export interface Lock {
  descriptor: number;
  /** Also removes the lock's file. */
  release: () => void;
  /** Leaves the file, as a holder that is killed does. */
  abandon: () => void;
}

/** Throws the fault that says why, on a system for which there is no build of the module. */
export function loadLocking(): Promise<typeof import('fs-native-extensions')> {
  return import('fs-native-extensions').catch((error: Error) => {
    throw new Fault('no_toolchain', { kind: 'noFileLocks', cause: error.message.split('\n', 1).join() });
  });
}

/** Locks the file of that very name, which it makes if need be. Undefined if someone else has. */
export async function tryLockAt(lock: string): Promise<Lock | undefined> {
  const { tryLock } = await loadLocking();
  const descriptor = openSync(lock, constants.O_WRONLY | constants.O_CREAT);
  // The last holder removes the lock's file, so the one that was opened may be gone by the time it is locked.
  if (!tryLock(descriptor) || fstatSync(descriptor).ino !== statSync(lock, { throwIfNoEntry: false })?.ino)
    return void closeSync(descriptor);
  const release = (): void => {
    discard(lock);
    closeSync(descriptor);
  };
  return { descriptor, release, abandon: () => closeSync(descriptor) };
}

/** Resolves with the function that releases the locks. It holds none while it waits, so two callers never deadlock. */
export async function lockFiles(paths: readonly string[], signal?: AbortSignal): Promise<() => void> {
  const held = new Map<string, Lock>();
  const release = (): void => {
    for (const [path, lock] of held) {
      discard(stagedOf(path));
      lock.release();
    }
    held.clear();
  };
  // The one that was busy is tried first next time.
  for (let order = new Set(paths); ; await sleep(RETRY_MS, undefined, { signal })) {
    for await (const path of paced(order)) {
      const lock = await tryLockAt(lockOf(path)).catch((error: unknown) => {
        release();
        throw error;
      });
      if (lock) held.set(path, lock);
      else {
        order = new Set([path, ...order]);
        break;
      }
    }
    if (held.size === order.size) return release;
    release();
  }
}

/**
 * Removes what a holder that was killed has left in a folder, as after a power cut. A live holder's files stay. Gives
 * the files whose next content it had not put in place.
 */
export async function clearLitter(folder: string): Promise<string[]> {
  const unwritten: string[] = [];
  for (const name of await readdir(folder)) {
    const locked = LOCK.exec(name)?.[1];
    const lock = locked && (await tryLockAt(join(folder, name)));
    if (!lock) continue;
    const path = join(folder, locked);
    if (existsSync(stagedOf(path))) unwritten.push(path);
    discard(stagedOf(path));
    lock.release();
  }
  return unwritten;
}

/**
 * Writes and flushes the next content of a locked file beside it, with the mode and owner of `like`. The function that it
 * resolves with puts that in place, which needs no more room. No library for atomic writes parts those two steps.
 */
export async function stage(path: string, content: Buffer, like = path): Promise<() => void> {
  const [staged, old] = [stagedOf(path), statSync(like, { throwIfNoEntry: false })];
  rmSync(staged, { force: true });
  const file = await open(staged, 'wx', old?.mode);
  try {
    // Only root may give a file away.
    if (old) await Promise.allSettled([file.chown(old.uid, old.gid)]).then(() => file.chmod(old.mode));
    await file.writeFile(content);
    await file.sync();
  } finally {
    await file.close();
  }
  return () => renameSync(staged, path);
}

/** Makes the names in a folder last across a power cut. */
export async function flushFolder(folder: string): Promise<void> {
  const handle = await open(folder, 'r');
  await handle.sync().finally(() => handle.close());
}
