// Lists the Rocq files below a folder.

import { readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { type Evidence, Reading, statOf } from './evidence.js';

const LEFT_OUT = new Set(['_build', '_opam', '.git', 'node_modules']);

/** Subfolders end in a slash. A compiled file is listed only where it has no source, so building changes no listing. */
const listings = new Reading(
  (content) => content.toString().split('\0').filter(Boolean),
  (folder, stats) => {
    if (!stats.isDirectory()) return undefined;
    const entries = readdirSync(folder, { withFileTypes: true });
    const names = new Set(entries.map(({ name }) => name));
    const kept = entries.flatMap((entry) => {
      const { name } = entry;
      const target = entry.isSymbolicLink() ? statOf(join(folder, name)) : entry;
      if (target?.isDirectory()) return LEFT_OUT.has(name) ? [] : [`${name}/`];
      return target && (name.endsWith('.v') || (name.endsWith('.vo') && !names.has(name.slice(0, -1)))) ? [name] : [];
    });
    return Buffer.from(kept.sort().join('\0'));
  },
);

export interface Found {
  /** The folders between the top and the file. */
  folders: string[];
  name: string;
}

/** `enter` says whether to descend into a subfolder of that name. */
export function* walk(top: string, enter: (name: string) => boolean, evidence?: Evidence): Generator<Found> {
  const seen = new Set<string>();
  const pending: string[][] = [[]];
  for (const folders of pending) {
    const folder = join(top, ...folders);
    const listing = listings.get(folder, evidence);
    if (!listing) continue;
    // Symbolic links can lead in a circle.
    const real = realpathSync.native(folder);
    if (seen.has(real)) continue;
    seen.add(real);
    for (const name of listing) {
      if (!name.endsWith('/')) yield { folders, name };
      else if (enter(name.slice(0, -1))) pending.push([...folders, name.slice(0, -1)]);
    }
  }
}

export function sourceFiles(top: string, evidence?: Evidence): string[] {
  return [...walk(top, (name) => !name.startsWith('.'), evidence)]
    .flatMap(({ folders, name }) => (name.endsWith('.v') && !name.startsWith('.') ? [join(top, ...folders, name)] : []))
    .sort();
}
