// Relations between folders.

import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';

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
  return existsSync(path) ? realpathSync.native(path) : join(realPath(dirname(path)), basename(path));
}
