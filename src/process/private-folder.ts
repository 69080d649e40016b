// A folder that only this user can read or write.

import { chmodSync, lstatSync, mkdirSync } from 'node:fs';

/** Makes it if need be. Throws if someone else could have put something there. */
export function makePrivate(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  if (!stats.isDirectory() || stats.uid !== process.getuid?.() || stats.mode & 0o022)
    throw Object.assign(new Error(`EACCES: not private to this user, ${folder}`), { code: 'EACCES', path: folder });
  if (stats.mode & 0o077) chmodSync(folder, stats.mode & 0o700);
}
