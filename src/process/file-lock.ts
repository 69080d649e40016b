// A lock on a file, between processes, and the write that it guards. The kernel holds the lock, so it ends with its
// holder, however that ends.

import {
  appendFileSync,
  closeSync,
  constants,
  fstatSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import writeFileAtomic from 'write-file-atomic';

const RETRY_MS = 2;

/** It exists only during a write. The file itself cannot carry the lock, since a write replaces it. */
export function lockOf(path: string): string {
  return join(dirname(path), `.${basename(path)}.quarry-lock`);
}

export interface Lock {
  descriptor: number;
  /** Also removes the lock's file. */
  release: () => void;
}

/** Locks the file of that very name, which it makes if need be. Undefined if someone else has. */
export async function tryLockAt(lock: string): Promise<Lock | undefined> {
  const { tryLock } = await import('fs-native-extensions');
  const descriptor = openSync(lock, constants.O_WRONLY | constants.O_CREAT);
  // The last holder removes the lock's file, so the one that was opened may be gone by the time it is locked.
  if (!tryLock(descriptor) || fstatSync(descriptor).ino !== statSync(lock, { throwIfNoEntry: false })?.ino)
    return void closeSync(descriptor);
  const release = (): void => {
    rmSync(lock, { force: true });
    closeSync(descriptor);
  };
  return { descriptor, release };
}

/** Resolves with the function that releases the lock. */
export async function lockFile(path: string, signal?: AbortSignal): Promise<() => void> {
  for (;;) {
    const lock = await tryLockAt(lockOf(path));
    if (lock) {
      const { size, mtimeMs } = fstatSync(lock.descriptor);
      if (size > 0) removeTemporaries(path, mtimeMs);
      return lock.release;
    }
    await sleep(RETRY_MS, undefined, { signal });
  }
}

/** Replaces a locked file whole or not at all, even across a power cut. `lastCheck` runs just before the rename, and may throw. */
export function replaceFile(path: string, content: Buffer, lastCheck?: () => void): void {
  // The lock's file tells the next holder what to remove if this one is killed.
  const note = (text: string): void => appendFileSync(lockOf(path), `${text}\n`);
  note('');
  const tmpfileCreated = (temporary: string): void => {
    note(basename(temporary));
    // The library takes a short write, as on a full disk, for a whole one. `writeFileSync` does not.
    writeFileSync(temporary, content, { flush: content.length > 0 });
    lastCheck?.();
  };
  writeFileAtomic.sync(path, '', { tmpfileCreated, fsync: false });
}

/** A killed writer's temporary file has a number after the name. The lock names it, or it is empty and new. */
function removeTemporaries(path: string, notedAt: number): void {
  const noted = readFileSync(lockOf(path), 'utf8').split('\n');
  for (const name of readdirSync(dirname(path))) {
    if (name === basename(path) || name.replace(/\.\d+$/, '') !== basename(path)) continue;
    const temporary = join(dirname(path), name);
    const { size, mtimeMs } = statSync(temporary);
    if (noted.includes(name) || (size === 0 && mtimeMs >= notedAt)) rmSync(temporary);
  }
}
