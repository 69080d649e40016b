// The only code that changes a user's source files: all of a set, or none.

import { accessSync, constants, existsSync, mkdirSync, statSync } from 'node:fs';
import { rmdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Fault } from '../messages/fault.js';
import { ancestors } from '../process/paths.js';
import { refuseOversize } from './access.js';
import { type Change, contentAt, stageAll } from './change.js';
import type { Intents } from './intents.js';
import type { Locks } from './locks.js';

/** What an edit was planned on, besides the files that it changes. */
export interface Basis {
  /** Sources that no other edit may change between `confirm` and the write. */
  files?: readonly string[];
  /** Throws if the plan no longer holds. */
  confirm: () => void;
}

export class ChangeSet {
  readonly changes: readonly Change[];

  constructor(
    changes: readonly Change[],
    private readonly basis?: Basis,
  ) {
    // A file goes last, so that its text is somewhere in the tree at every moment.
    const goes = ({ after }: Change): number => Number(after === undefined);
    this.changes = changes.filter(({ before, after }) => before !== after).sort((a, b) => goes(a) - goes(b));
  }

  /**
   * Every new content is on the disk before any file is replaced. That happens only if each file and the basis are
   * still as they were read, and no server can write in between. If this one is killed, another process does the rest.
   * `onWritten` runs in the same instant as the renames, so that nothing sees the new files before it knows whose they are.
   * It is given the folders that were made.
   */
  async commit(
    { locks, intents }: { locks: Locks; intents: Intents },
    signal: AbortSignal,
    onWritten?: (folders: string[]) => void,
  ): Promise<void> {
    const { changes, basis } = this;
    if (changes.length === 0) return;
    for (const { path, after } of changes) {
      requireWritable(path);
      refuseOversize(path, after?.length ?? 0);
    }
    const homes = changes.flatMap(({ path, before }) => (before === undefined ? [...ancestors(dirname(path))] : []));
    const missing = [...new Set(homes)].filter((folder) => !existsSync(folder));
    try {
      for (const folder of missing) mkdirSync(folder, { recursive: true });
      const paths = [...changes.map(({ path }) => path), ...(basis?.files?.filter(canBeLocked) ?? [])];
      await locks.exclusively(paths, signal, async () => {
        const steps = await stageAll(changes);
        const write = (leftHalfDone?: () => void): Promise<void> =>
          this.#write(steps, signal, leftHalfDone).then(() => onWritten?.(missing));
        await (changes.length > 1 ? intents.during(changes, write) : write());
      });
    } catch (error) {
      await removeEmpty(missing);
      throw error;
    }
  }

  async #write(steps: readonly (() => void)[], signal: AbortSignal, leftHalfDone?: () => void): Promise<void> {
    // The last moment at which a cancelled call can leave the files untouched.
    signal.throwIfAborted();
    this.basis?.confirm();
    this.changes.forEach(requireUnchanged);
    const done: Omit<Change, 'before'>[] = [];
    try {
      for (const [index, change] of this.changes.entries()) {
        // An editor takes no lock.
        if (index > 0) requireUnchanged(change);
        steps[index]?.();
        done.push({ path: change.path, after: change.before });
      }
    } catch (error) {
      await stageAll(done)
        .then((back) => back.forEach((step) => step()))
        .catch(leftHalfDone);
      const files = done.flatMap(({ path, after }) => (contentAt(path) === after ? [] : path));
      const { code, reason } = Fault.from(error);
      throw files[0] ? new Fault(code, { kind: 'halfWritten', files, cause: reason }) : error;
    }
  }
}

function requireUnchanged({ path, before }: Change): void {
  if (contentAt(path) !== before) throw new Fault('file_changed', { kind: 'overwritten', path });
}

/** A folder that is not empty has since become someone else's. */
export async function removeEmpty(folders: readonly string[]): Promise<void> {
  for (const folder of folders.toSorted().reverse()) await Promise.allSettled([rmdir(folder)]);
}

/** No edit can be made in a folder that cannot take a lock. */
export function canBeLocked(path: string): boolean {
  try {
    accessSync(dirname(path), constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Renaming over a file would succeed whatever its mode, so the mode is honoured here. */
export function requireWritable(path: string): void {
  if (!existsSync(path)) return;
  if ((statSync(path).mode & 0o222) === 0) throw new Fault('permission_denied', { kind: 'readOnly', path });
  accessSync(path, constants.W_OK);
}
