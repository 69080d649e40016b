// A lock on a file, between processes. The kernel holds it, so it ends with its holder, however that ends.

import { closeSync, fstatSync, openSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryLock } from 'fs-native-extensions';

const RETRY_MS = 2;

/** Both are hidden, and exist only during a write. The file itself cannot carry the lock, since a write replaces it. */
export function companionsOf(path: string): { lock: string; temporary: string } {
  const stem = join(dirname(path), `.${basename(path)}.quarry`);
  return { lock: `${stem}-lock`, temporary: `${stem}-new` };
}

/** Resolves with the function that releases the lock. */
export async function lockFile(path: string, signal?: AbortSignal): Promise<() => void> {
  const { lock } = companionsOf(path);
  for (;;) {
    const descriptor = openSync(lock, 'a');
    // The last holder removes the lock's file, so the one that was opened may be gone by the time it is locked.
    if (tryLock(descriptor) && fstatSync(descriptor).ino === statSync(lock, { throwIfNoEntry: false })?.ino) {
      return () => {
        rmSync(lock, { force: true });
        closeSync(descriptor);
      };
    }
    closeSync(descriptor);
    await sleep(RETRY_MS, undefined, { signal });
  }
}
