// The only code that changes a user's source files: all of a set, or none.

import { accessSync, constants, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { Fault } from '../messages/fault.js';
import { type Bytes, fromBuffer, toBuffer } from '../syntax/source.js';
import { refuseOversize } from './access.js';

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

  /** Writes only if every file still holds what was read. If a write fails, those before it are taken back. */
  commit(): void {
    for (const change of this.changes) {
      requireWritable(change.path);
      refuseOversize(change.path, change.after?.length ?? 0);
      if (change !== this.changes[0]) confirm(change);
    }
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
  const { path, before, after } = change;
  if (before === undefined) mkdirSync(dirname(path), { recursive: true });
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

/** Replaces a file whole or not at all, keeping its mode. `lastCheck` runs just before the rename, and may throw. */
export function replaceFile(path: string, content: Buffer, lastCheck?: () => void): void {
  // The library takes a short write, as on a full disk, for a whole one. `writeFileSync` does not.
  const tmpfileCreated = (temporary: string): void => {
    writeFileSync(temporary, content);
    lastCheck?.();
  };
  writeFileAtomic.sync(path, '', { tmpfileCreated, fsync: false });
}
