// Finds the library that a `Require` means, as Rocq does, among sources as well as compiled files.

import { join } from 'node:path';
import { memoized, type Snapshot } from '../files/snapshot.js';
import type { Mapping } from '../messages/environment.js';
import { isWithin } from '../process/paths.js';
import { inSourceFolder, sourcesInRules } from '../project/dune-theory.js';
import { nameParts } from '../project/flags.js';
import { makefilesAbove } from '../project/makefile.js';
import { nearestMarked } from '../project/markers.js';
import type { Toolchain } from '../project/toolchain.js';
import { type Found, walk } from '../project/walk.js';
import type { Import } from '../syntax/imports.js';
import { isName } from '../syntax/sentence.js';

export interface Provided {
  module: string[];
  /** Where the importer will look for the compiled file. */
  output: string;
  source?: string;
  /** Part of the toolchain, and not of any project. */
  installed?: boolean;
}

/** The libraries below a folder, by the stem of their file. With `byDune`, a file that a rule generates counts as compiled. */
function indexOf(snapshot: Snapshot, folder: string, byDune: boolean): Map<string, Found[]> {
  const index = new Map<string, Found[]>();
  const add = (found: Found): void => {
    const stem = found.name.replace(/\.vo?$/, '');
    const namesakes = index.get(stem) ?? [];
    if (!namesakes.some(({ folders }) => folders.join() === found.folders.join()))
      index.set(stem, [...namesakes, found]);
  };
  const all = [...walk(snapshot, folder, isName)];
  all.forEach(add);
  for (const folders of byDune ? new Set([[], ...all.map((found) => found.folders)]) : [])
    for (const name of sourcesInRules(snapshot, join(folder, ...folders))) add({ folders, name: `${name}o` });
  return index;
}

/** A folder in a `_build` is listed by its sources, or else as it is. */
const sourceIndex = memoized((snapshot, folder) =>
  indexOf(snapshot, inSourceFolder(folder), inSourceFolder(folder) !== folder),
);
export const productIndex = memoized((snapshot, folder) => indexOf(snapshot, folder, false));

/** Every library that may be meant: one, unless the name is ambiguous. */
export function resolveLibrary(
  snapshot: Snapshot,
  wanted: Pick<Import, 'from' | 'name'>,
  loadPath: readonly Mapping[],
  index = sourceIndex,
): Provided[] {
  const [from, name] = [nameParts(wanted.from ?? ''), nameParts(wanted.name)];
  const startsWith = (module: string[], parts: string[]): boolean => parts.every((part, at) => module[at] === part);
  let partial: Provided[] = [];
  for (const mapping of loadPath.toReversed()) {
    const prefix = nameParts(mapping.name);
    const strict = wanted.from === undefined && mapping.flag === '-Q';
    if (!startsWith(prefix, (strict ? name : from).slice(0, prefix.length))) continue;
    const matches = (index(snapshot, mapping.folder).get(name.at(-1) ?? '') ?? [])
      .map((found) => provided(mapping, found))
      .filter(
        ({ module }) => startsWith(module, from) && startsWith(module.slice(from.length).slice(-name.length), name),
      );
    const exact = matches.find(({ module }) => module.length === from.length + name.length);
    if (exact) return [exact];
    if (partial.length === 0 && !strict) partial = matches;
  }
  return partial;
}

export function librariesIn(snapshot: Snapshot, loadPath: readonly Mapping[]): Provided[] {
  return loadPath.flatMap((mapping) =>
    [...sourceIndex(snapshot, mapping.folder).values()].flat().map((found) => provided(mapping, found)),
  );
}

function provided(mapping: Mapping, { folders, name }: Found): Provided {
  const stem = name.replace(/\.vo?$/, '');
  return {
    module: [...nameParts(mapping.name), ...folders, stem],
    output: join(mapping.folder, ...folders, `${stem}.vo`),
    source: name.endsWith('.v') ? join(inSourceFolder(mapping.folder), ...folders, name) : undefined,
  };
}

/** The load path that every file has. Rocq 9 also finds its standard library by short names, and under `Coq`. */
export function installedLoadPath({ library, version, searchPath }: Toolchain): Mapping[] {
  const contributed = [join(library, 'user-contrib'), ...searchPath].map((folder): Mapping => ({
    flag: '-Q',
    folder,
    name: '',
  }));
  const [theories, stdlib] = [join(library, 'theories'), join(library, 'user-contrib', 'Stdlib')];
  const mapping = (folder: string, name: string): Mapping => ({ flag: '-R', folder, name });
  if (version.startsWith('8.')) return [mapping(theories, 'Coq'), ...contributed];
  return [mapping(stdlib, 'Coq'), mapping(theories, 'Corelib'), mapping(stdlib, 'Stdlib'), ...contributed];
}

/** Whether a folder is an installed library's, and so never written to. A project on the search path is still a project. */
export function isInstalled(snapshot: Snapshot, { library, searchPath }: Toolchain, folder: string): boolean {
  if (isWithin(library, folder)) return true;
  const top = searchPath.find((each) => isWithin(each, folder));
  if (!top) return false;
  const projects = [nearestMarked(snapshot, inSourceFolder(folder)), makefilesAbove(snapshot, folder).at(-1)];
  return !projects.some((path) => path && isWithin(top, path));
}
