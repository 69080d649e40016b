// The only code that changes a user's source files: all of a set, or none.

import { accessSync, constants, existsSync, mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { Fault } from '../messages/fault.js';
import { replaceFile } from '../process/file-lock.js';
import type { Intents } from '../process/intents.js';
import { type Bytes, fromBuffer, toBuffer } from '../syntax/source.js';
import { refuseOversize } from './access.js';
import type { Locks } from './locks.js';

/** Undefined stands for no file. */
export interface Change {
  path: string;
  before: Bytes | undefined;
  after: Bytes | undefined;
}

export class ChangeSet {
  readonly changes: readonly Change[];

  constructor(changes: readonly Change[]) {
    this.changes = changes.filter(({ before, after }) => before !== after);
  }

  /**
   * Writes only if every file still holds what was read, and no other server can write between the comparison and the
   * rename. If a write fails, those before it are taken back; if the server is killed, another process does the rest.
   */
  commit({ locks, intents }: { locks: Locks; intents: Intents }, signal: AbortSignal): Promise<void> {
    for (const { path, before, after } of this.changes) {
      requireWritable(path);
      refuseOversize(path, after?.length ?? 0);
      if (before === undefined) mkdirSync(dirname(path), { recursive: true });
    }
    const paths = this.changes.map(({ path }) => path);
    return locks.exclusively(paths, signal, () => {
      // The last moment at which a cancelled call can leave the files untouched.
      signal.throwIfAborted();
      return this.changes.length > 1 ? intents.during(this.changes, () => this.#write()) : this.#write();
    });
  }

  #write(): void {
    // `apply` confirms each file again, just before its rename.
    this.changes.slice(1).forEach(confirm);
    const done: Change[] = [];
    try {
      for (const change of this.changes) done.unshift(apply(change));
    } catch (error) {
      for (const { path, before, after } of done) apply({ path, before: after, after: before });
      throw error;
    }
  }
}

function apply(change: Change): Change {
  const { path, after } = change;
  if (after !== undefined) replaceFile(path, toBuffer(after), () => confirm(change));
  else {
    confirm(change);
    rmSync(path);
  }
  return change;
}

function confirm({ path, before }: Change): void {
  const present = existsSync(path) ? fromBuffer(readFileSync(path)) : undefined;
  if (present !== before) throw new Fault('file_changed', { kind: 'overwritten', path });
}

/** Renaming over a file would succeed whatever its mode, so the mode is honoured here. */
export function requireWritable(path: string): void {
  if (!existsSync(path)) return;
  if ((statSync(path).mode & 0o222) === 0) throw new Fault('permission_denied', { kind: 'readOnly', path });
  accessSync(path, constants.W_OK);
}
