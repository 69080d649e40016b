// Lists the Rocq files below a folder.

import { basename, join, relative, sep } from 'node:path';
import { LEFT_OUT } from '../files/disk.js';
import { memoized, type Snapshot } from '../files/snapshot.js';

export interface Found {
  /** The folders between the top and the file. */
  folders: string[];
  name: string;
}

/** `enter` says whether to descend into a subfolder of that name. `list` gives a folder's files, if not its Rocq files. */
export function* walk(
  snapshot: Snapshot,
  top: string,
  enter: (name: string) => boolean,
  list?: (folder: string) => string[],
): Generator<Found> {
  const seen = new Set<string>();
  const pending: string[][] = [[]];
  for (const folders of pending) {
    const listing = snapshot.listing(join(top, ...folders));
    // Symbolic links can lead in a circle.
    if (!listing || seen.has(listing.inode)) continue;
    seen.add(listing.inode);
    for (const name of list?.(join(top, ...folders)) ?? listing.names) if (!name.endsWith('/')) yield { folders, name };
    for (const name of listing.names)
      if (name.endsWith('/') && enter(name.slice(0, -1))) pending.push([...folders, name.slice(0, -1)]);
  }
}

export const sourceFiles = memoized(
  (snapshot, top): readonly string[] =>
    [...walk(snapshot, top, (name) => !name.startsWith('.'))]
      .flatMap(({ folders, name }) => (/^[^.].*\.v$/s.test(name) ? [join(top, ...folders, name)] : []))
      .sort(),
  256,
);

/** The sources and folders below the top that are symbolic links. */
export const linksBelow = memoized((snapshot, top): readonly string[] => {
  const linksIn = (folder: string): string[] => snapshot.listing(folder)?.links.map((name) => basename(name)) ?? [];
  return [...walk(snapshot, top, (name) => !name.startsWith('.'), linksIn)].map(({ folders, name }) =>
    join(top, ...folders, name),
  );
}, 256);

/** Whether `sourceFiles` of the top enters a folder below it. */
export function isWalked(top: string, folder: string): boolean {
  return relative(top, folder)
    .split(sep)
    .every((name) => !name.startsWith('.') && !LEFT_OUT.has(name));
}
