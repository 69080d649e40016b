// Which of a linked file's paths is its own. Rocq names a file by where the project has it, not by where it really is.

import { basename, dirname, join, relative } from 'node:path';
import { memoized, type Snapshot } from '../files/snapshot.js';
import { isLasting } from '../messages/fault.js';
import { isWithin } from '../process/paths.js';
import { mappingOf } from './flags.js';
import { nearestMarked } from './markers.js';
import { type Root, type RootConfig, rootOf } from './root.js';
import { isWalked, sourceFiles } from './walk.js';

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

/** Whoever needs the project file reports what is wrong with it. */
function readableRootOf(snapshot: Snapshot, folder: string, config: RootConfig): Root | undefined {
  try {
    return rootOf(snapshot, folder, config);
  } catch (error) {
    if (isLasting(error)) return undefined;
    throw error;
  }
}
