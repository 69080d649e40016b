// Lists the Rocq files below a folder.

import { join } from 'node:path';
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
