// The only code that changes a user's source file.

import { accessSync, constants, existsSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import PQueue from 'p-queue';
import writeFileAtomic from 'write-file-atomic';
import { Fault, MOST_WAITING_CALLS, tooManyCalls } from '../messages/fault.js';
import { type Bytes, toBuffer } from '../syntax/source.js';
import { readIfPresent, refuseOversize } from './access.js';

/** Lets one edit at a time work on a file. */
export class Locks {
  readonly #queues = new Map<string, PQueue>();

  async holding<T>(path: string, work: () => Promise<T>): Promise<T> {
    const queue = this.#queues.get(path) ?? new PQueue({ concurrency: 1 }).on('idle', () => this.#queues.delete(path));
    this.#queues.set(path, queue);
    if (queue.size + queue.pending >= MOST_WAITING_CALLS) throw tooManyCalls(path);
    return queue.add(work);
  }
}

/** Renaming over a file would succeed whatever its mode, so the mode is honoured here. */
export function requireWritable(path: string): void {
  if (!existsSync(path)) return;
  if ((statSync(path).mode & 0o222) === 0)
    throw new Fault('permission_denied', `${path} is read-only. Make it writable (chmod u+w) to edit it.`);
  accessSync(path, constants.W_OK);
}

/** Replaces the file if it still holds `expected`. Undefined stands for no file. */
export function commit(path: string, expected: Bytes | undefined, bytes: Bytes | undefined): void {
  requireWritable(path);
  refuseOversize(path, bytes?.length ?? 0);
  if (expected === undefined) mkdirSync(dirname(path), { recursive: true });
  const confirm = (): void => {
    if (readIfPresent(path) === expected) return;
    throw new Fault('file_changed', `Another program keeps changing ${path}. Nothing was written; call again.`);
  };
  if (bytes !== undefined) return replaceFile(path, toBuffer(bytes), confirm);
  confirm();
  rmSync(path);
}

/** Replaces a file whole or not at all, keeping its mode. `lastCheck` runs just before the rename, and may throw. */
export function replaceFile(path: string, content: Buffer, lastCheck?: () => void): void {
  // The library takes a short write, as on a full disk, for a whole one. `writeFileSync` does not.
  const tmpfileCreated = (temporary: string): void => {
    writeFileSync(temporary, content);
    lastCheck?.();
  };
  writeFileAtomic.sync(path, '', { tmpfileCreated, fsync: false });
}
