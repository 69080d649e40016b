// Relations between folders.

import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';

/** No system call takes a longer path. */
const LONGEST_PATH = 4096;

export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** The folder and those above it, nearest first. */
export function* ancestors(folder: string): Generator<string> {
  for (let current = folder, previous = ''; current !== previous; [previous, current] = [current, dirname(current)])
    yield current;
}

/** Resolves symbolic links in as much of an absolute path as exists. */
export function realPath(path: string): string {
  // Such a path names nothing, and could be deep enough to overflow the stack.
  if (path.length > LONGEST_PATH) return path;
  return existsSync(path) ? realpathSync.native(path) : join(realPath(dirname(path)), basename(path));
}
