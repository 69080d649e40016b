// A folder that only this user can read or write.

import { chmodSync, lstatSync, mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { realPath } from './paths.js';

/** The user's own choice may be a link, which a folder in `/tmp` may not. */
export function namedSharedFolder(): string | undefined {
  const named = process.env.ROCQ_QUARRY_SHARED;
  return named ? realPath(resolve(named)) : undefined;
}

/** Makes it if need be. Throws if someone else could have put something there. */
export function makePrivate(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  if (!stats.isDirectory() || stats.uid !== process.getuid?.() || stats.mode & 0o022)
    throw Object.assign(new Error(`EACCES: not private to this user, ${folder}`), { code: 'EACCES', path: folder });
  if (stats.mode & 0o077) chmodSync(folder, stats.mode & 0o700);
}
