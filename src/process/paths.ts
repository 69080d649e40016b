// Relations between folders.

import { existsSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';

/** No system call takes a longer path. */
const LONGEST_PATH = 4096;
const MOST_LINKS = 40;

export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** The folder and those above it, nearest first. */
export function* ancestors(folder: string): Generator<string> {
  for (let current = folder, previous = ''; current !== previous; [previous, current] = [current, dirname(current)])
    yield current;
}

/** Resolves symbolic links in as much of an absolute path as exists, and those that lead to nothing yet. */
export function realPath(path: string, links = MOST_LINKS): string {
  // Such a path names nothing, and could be deep enough to overflow the stack.
  if (path.length > LONGEST_PATH) return path;
  if (existsSync(path)) return realpathSync.native(path);
  const folder = realPath(dirname(path), links);
  const target = links > 0 && linkAt(join(folder, basename(path)));
  return target ? realPath(resolve(folder, target), links - 1) : join(folder, basename(path));
}

function linkAt(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    // Nothing is there, or it is no link.
    return undefined;
  }
}
