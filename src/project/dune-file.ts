// The stanzas that apply to a folder: those of its dune file, and those that reach it by `include` and `subdir`.

import { dirname, join, resolve } from 'node:path';
import { memoized, type Snapshot } from '../files/snapshot.js';
import { ancestors, isWithin } from '../process/paths.js';
import { badProjectFile } from './flags.js';
import { parseSexps, type Sexp } from './sexp.js';

const DEEPEST_INCLUDE = 16;

interface DuneFile {
  /** Each with the folder that it is about. */
  stanzas: { folder: string; stanza: Sexp }[];
  files: string[];
}

const duneFileIn = memoized((snapshot, top): DuneFile => {
  const found: DuneFile = { stanzas: [], files: [] };
  const read = (path: string, folder: string, depth: number): void => {
    found.files.push(path);
    take(parseSexps(snapshot.text(path) ?? '', path), path, dirname(path), folder, depth);
  };
  const take = (stanzas: readonly Sexp[], path: string, base: string, folder: string, depth: number): void => {
    for (const stanza of stanzas) {
      const [head, name, ...rest] = Array.isArray(stanza) ? stanza : [];
      if (typeof name !== 'string' || (head !== 'subdir' && head !== 'include')) found.stanzas.push({ folder, stanza });
      else if (head === 'subdir') take(rest, path, resolve(base, name), resolve(folder, name), depth);
      else if (depth < DEEPEST_INCLUDE) read(resolve(base, name), folder, depth + 1);
      else throw badProjectFile(path, 1, { kind: 'badInclude', name });
    }
  };
  read(join(top, 'dune'), top, 0);
  return found;
});

/** `files` are those, present or not, that could hold one. */
export function stanzasOf(snapshot: Snapshot, folder: string, workspace: string): { stanzas: Sexp[]; files: string[] } {
  const above = [...ancestors(folder)]
    .filter((each) => isWithin(workspace, each))
    .map((each) => duneFileIn(snapshot, each));
  return {
    stanzas: above.flatMap(({ stanzas }) => stanzas.flatMap((each) => (each.folder === folder ? [each.stanza] : []))),
    files: above.flatMap(({ files }) => files),
  };
}
