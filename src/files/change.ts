// A change to one file, and the two steps in which a locked file is given it.

import { existsSync, readFileSync, rmSync } from 'node:fs';
import { stage } from '../process/file-lock.js';
import { type Bytes, fromBuffer, toBuffer } from '../syntax/source.js';

/** Undefined stands for no file. */
export interface Change {
  path: string;
  before: Bytes | undefined;
  after: Bytes | undefined;
}

export function contentAt(path: string): Bytes | undefined {
  return existsSync(path) ? fromBuffer(readFileSync(path)) : undefined;
}

/** Writes each new content beside its file. The functions that it resolves with put them in place, and need no room. */
export async function stageAll(changes: readonly Omit<Change, 'before'>[]): Promise<(() => void)[]> {
  const steps: (() => void)[] = [];
  // A file that is created where another is removed is that one, moved.
  const removed = changes.find(({ after }) => after === undefined)?.path;
  for (const { path, after } of changes)
    steps.push(
      after === undefined
        ? (): void => rmSync(path)
        : await stage(path, toBuffer(after), existsSync(path) ? path : removed),
    );
  return steps;
}
