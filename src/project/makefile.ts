// Finds the Makefiles that may build a folder's files.

import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { memoized, type Snapshot } from '../files/snapshot.js';
import { ancestors } from '../process/paths.js';

/** The folder's Makefile, if it mentions Coq or Rocq. No other is ever run. */
function makefileIn(snapshot: Snapshot, folder: string): string | undefined {
  const name = snapshot.makefile(folder);
  return name && mentionsRocq(snapshot, join(folder, name)) ? join(folder, name) : undefined;
}

export const mentionsRocq = memoized((snapshot, path): boolean =>
  /coq|rocq/i.test(snapshot.content(path)?.bytes ?? ''),
);

/** Outermost first. They end with the git repository, and those of a folder that is no project's are left out. */
export function makefilesAbove(snapshot: Snapshot, home: string): string[] {
  const shared = [homedir(), tmpdir(), '/tmp'];
  const folders = [...ancestors(home)].filter((folder) => dirname(folder) !== folder && !shared.includes(folder));
  const found = folders.flatMap((folder) => makefileIn(snapshot, folder) ?? []);
  // A submodule has a file of that name, and belongs to the repository around it.
  const top = found[0] && folders.find((folder) => snapshot.kind(join(folder, '.git')) === 'folder');
  return found.filter((path) => path.startsWith(top ?? '')).reverse();
}

/** The git submodules around a folder that have not been checked out. */
export function emptySubmodules(snapshot: Snapshot, home: string): string[] {
  return [...ancestors(home)].flatMap((folder) => {
    const paths = snapshot.text(join(folder, '.gitmodules'))?.match(/(?<=^\s*path\s*=\s*)\S.*\S/gm) ?? [];
    const isEmpty = (path: string): boolean => !snapshot.kind(join(path, '.git')) && !snapshot.listing(path)?.names[0];
    return paths.map((path) => join(folder, path)).filter(isEmpty);
  });
}
