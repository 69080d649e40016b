// Cleans up after a server that was killed together with its reaper. Its scratch folder has a lock that nobody holds.

import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { signalGroup } from './child.js';
import { type Lock, tryLockAt } from './file-lock.js';
import { processesIn } from './inspect.js';

export const SCRATCH_PREFIX = 'rocq-quarry-';
const OWNER = 'owner.lock';

/** The lock gets its name only once it is held, so that a new folder is never taken for an abandoned one. */
export async function ownScratch(folder: string): Promise<Lock | undefined> {
  const lock = await tryLockAt(join(folder, `${OWNER}.new`));
  renameSync(join(folder, `${OWNER}.new`), join(folder, OWNER));
  return lock;
}

/** Another user's folder cannot be read, and stays. */
export async function clearAbandonedScratch(parent: string): Promise<void> {
  const folders = readdirSync(parent)
    .filter((name) => name.startsWith(SCRATCH_PREFIX))
    .map((name) => join(parent, name));
  await Promise.allSettled(folders.filter((folder) => existsSync(join(folder, OWNER))).map(clearIfAbandoned));
}

async function clearIfAbandoned(folder: string): Promise<void> {
  const lock = await tryLockAt(join(folder, OWNER));
  if (!lock) return;
  for (const pid of processesIn(folder)) signalGroup(pid, 'SIGKILL');
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  lock.release();
}
