// Which of a linked file's paths is its own. Rocq names a file by where the project has it, not by where it really is.

import { basename, dirname, join, relative } from 'node:path';
import { memoized, type Snapshot } from '../files/snapshot.js';
import { isWithin } from '../process/paths.js';
import { mappingOf } from './flags.js';
import { nearestMarked } from './markers.js';
import { readableRootOf, type RootConfig } from './root.js';
import { isWalked, linksBelow, sourceFiles } from './walk.js';

export function ownPath(snapshot: Snapshot, spelt: string, config: RootConfig): string {
  const real = snapshot.realPath(spelt);
  if (real === spelt || !spelt.endsWith('.v')) return real;
  const strayLink = !nearestMarked(snapshot, dirname(spelt)) && nearestMarked(snapshot, dirname(real));
  return strayLink ? real : join(ownFolder(snapshot, dirname(spelt), config), basename(spelt));
}

/** Links are resolved as far as the root, and below it only where the load path maps their target. */
const ownFolder = memoized((snapshot, folder, config: RootConfig): string => {
  const real = snapshot.realPath(folder);
  const root = real !== folder && nearestMarked(snapshot, folder);
  if (!root) return real;
  const inRoot = join(snapshot.realPath(root), relative(root, folder));
  return mappingOf(readableRootOf(snapshot, inRoot, config)?.projectFile?.flags.loadPath ?? [], real) ? real : inRoot;
});

/** Each source below a folder once, under its own path. Those in hidden folders count if a project file lists them. */
export const ownSources = memoized((snapshot, top, config: RootConfig): readonly string[] => {
  const own = sourceFiles(snapshot, top).map((file) => {
    const [folder, home] = [dirname(file), ownFolder(snapshot, dirname(file), config)];
    return home === folder ? file : join(home, basename(file));
  });
  const listed = [...new Set([top, ...own.map(dirname)])].map(
    (folder) => readableRootOf(snapshot, folder, config)?.projectFile?.listed,
  );
  const all = new Set(own);
  for (const file of [...new Set(listed)].flat())
    if (file?.endsWith('.v') && isWithin(top, file) && !isWalked(top, dirname(file)) && snapshot.kind(file))
      all.add(file);
  return [...all];
}, 256);

/** For a source: the other paths under which projects below the folders have the very same file. */
export function otherNames(
  snapshot: Snapshot,
  tops: readonly string[],
  config: RootConfig,
): (file: string) => string[] {
  const links = tops
    .flatMap((top) => linksBelow(snapshot, top))
    .map((path) => [path, snapshot.realPath(path)] as const);
  return (file) => {
    if (!links[0]) return [];
    const real = snapshot.realPath(file);
    const throughLinks = (path: string): string[] =>
      links.flatMap(([link, target]) => (isWithin(target, path) ? join(link, relative(target, path)) : []));
    // A linked folder may hold a link to the file.
    const spellings = [real, ...[real, ...throughLinks(real)].flatMap(throughLinks)];
    return [...new Set(spellings.map((each) => ownPath(snapshot, each, config)))].filter(
      (each) => each !== file && snapshot.kind(each) && nearestMarked(snapshot, dirname(each)),
    );
  };
}
