// Finds the files that a source reads besides libraries: by `Load`, as an `Extra Dependency`, or through a plugin.

import { dirname, join, resolve } from 'node:path';
import type { Snapshot } from '../files/snapshot.js';
import { inSourceFolder } from '../project/dune-theory.js';
import { nameParts } from '../project/flags.js';
import type { Import } from '../syntax/imports.js';
import { librariesIn } from './load-path.js';
import { filesNamedByElpi, sourceOf } from './source.js';
import type { Unit } from './unit.js';
import { workingFolderOf } from './working-folder.js';

export interface OtherInputs {
  /** The digest of each other file that it reads, as by `Load`; null for one that is missing. */
  inputs: Record<string, string | null>;
  /** Elpi finds one of those by a logical name, and refuses if two folders have that name. */
  needsOneFolder?: boolean;
}

/** The source that `Load` reads, or else the one that it misses. An earlier `Cd` may lead to it. */
export function loadedBy(snapshot: Snapshot, unit: Unit, { name }: Import): string {
  const file = name.endsWith('.v') ? name : `${name}.v`;
  const direct = resolve(unit.home, file);
  if (snapshot.content(direct)) return direct;
  const paths = [...(sourceOf(snapshot, unit.file)?.paths ?? []), file];
  const candidates = [
    ...librariesIn(snapshot, unit.flags.loadPath).map(({ source }) => source),
    ...Object.keys(workingFolderOf(snapshot, unit, paths).files),
  ];
  return candidates.find((path) => path?.endsWith(`/${file}`)) ?? direct;
}

/** Adds the file, and what it names in turn if it is an Elpi program. An `optional` one counts only if it is there. */
export function addExtraDependency(
  snapshot: Snapshot,
  unit: Unit,
  { from, name, optional }: Pick<Import, 'from' | 'name' | 'optional'>,
  links: OtherInputs,
  folder = dirname(unit.file),
): void {
  const [, logical = from, rest = name] = /^coq:\/\/([^/]*)\/(.*)/.exec(name) ?? [];
  const paths = logical
    ? underLogicalName(unit, logical, rest)
    : [unit.home, folder].map((base) => resolve(base, name));
  links.needsOneFolder ||= rest !== name;
  const present = paths.filter((path) => snapshot.content(path));
  for (const path of present[0] || optional ? present : paths) {
    if (path in links.inputs || path === unit.file) continue;
    links.inputs[path] = snapshot.content(path)?.digest ?? null;
    for (const next of path.endsWith('.elpi') ? filesNamedByElpi(snapshot.text(path) ?? '') : [])
      addExtraDependency(snapshot, unit, { name: next, optional: true }, links, dirname(path));
  }
}

/** Rocq looks for the file in each folder that has the logical name. */
function underLogicalName({ flags }: Unit, from: string, name: string): string[] {
  return flags.loadPath
    .filter((mapping) => `${from}.`.startsWith(mapping.name && `${mapping.name}.`))
    .map((mapping) => join(inSourceFolder(mapping.folder), ...nameParts(from.slice(mapping.name.length)), name));
}
