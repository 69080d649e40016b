// Works out which folders and files a source may name from the folder in which its build compiles it.

import { dirname, resolve } from 'node:path';
import type { Snapshot } from '../files/snapshot.js';
import type { WorkingFolder } from '../messages/environment.js';
import { isWithin } from '../process/paths.js';
import type { Unit } from './unit.js';

/** `paths` are strings that may be relative paths. A folder among them may be what a later one starts from, as after `Cd`. */
export function workingFolderOf(snapshot: Snapshot, { home }: Unit, paths: readonly string[]): WorkingFolder {
  const [bases, folders] = [new Set([home]), new Set<string>()];
  const files: Record<string, string> = {};
  for (const spelling of paths) {
    for (const path of [...bases].map((base) => resolve(base, spelling))) {
      const kind = snapshot.kind(path);
      if (kind === 'folder') bases.add(path);
      if (kind === 'file') files[path] = snapshot.content(path)?.digest ?? '';
      const folder = kind === 'folder' ? path : dirname(path);
      if (!isWithin(folder, home) && snapshot.kind(folder) === 'folder') folders.add(folder);
    }
  }
  return { path: home, folders: [...folders], files };
}
