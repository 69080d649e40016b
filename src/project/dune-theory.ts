// Finds the dune theory that a file belongs to, and where dune puts what it builds.

import { basename, dirname, join, relative, sep } from 'node:path';
import picomatch from 'picomatch';
import { memoized, type Snapshot } from '../files/snapshot.js';
import { ancestors, isWithin } from '../process/paths.js';
import { isInSameCheckout } from './checkouts.js';
import { stanzasOf } from './dune-file.js';
import { badProjectFile } from './flags.js';
import { atomsOf, field, type Sexp } from './sexp.js';
import { sourceFiles } from './walk.js';

export interface Theory {
  name: string;
  folder: string;
  /** The folder that holds `_build`. */
  workspace: string;
  /** Whether some of its files have flags of their own. */
  flagsPerFile: boolean;
  /** Whether it has `(mode vos)`. */
  checksNoProofs: boolean;
  /** Whether dune builds only those of its modules that others import. */
  isVendored: boolean;
  /** Its `modules` field, in dune's language of ordered sets. */
  modules: Sexp[];
  /** The files that decide its flags. */
  files: string[];
}

const CONTEXT = '/_build/default';

/** The folder that holds `_build`, if the folder is in a dune project. dune skips folders that start with `.` or `_`. */
function workspaceAbove(snapshot: Snapshot, home: string): string | undefined {
  const holding = (name: string): string[] =>
    [...ancestors(home)].filter((each) => snapshot.content(join(each, name)) && isInSameCheckout(snapshot, each, home));
  const projects = holding('dune-project');
  const [nearest] = projects;
  if (!nearest) return undefined;
  const reaches = (top: string): boolean => !isWithin(top, nearest) || !/(?:^|\/)[._]/.test(relative(top, nearest));
  return holding('dune-workspace').findLast(reaches) ?? projects.findLast(reaches);
}

/** The theory that takes in the files of a folder. An extraction counts as a theory of one module. */
export function theoryOf(snapshot: Snapshot, home: string): Theory | undefined {
  const workspace = workspaceAbove(snapshot, home);
  if (!workspace) return undefined;
  const inside = [...ancestors(home)].filter((folder) => isWithin(workspace, folder));
  const files = [
    ...stanzasOf(snapshot, home, workspace).files,
    ...inside.map((each) => join(each, 'dune-project')),
    join(workspace, 'dune-workspace'),
  ];
  if (inside.some((folder) => folder !== workspace && isSkipped(snapshot, folder, workspace))) return undefined;
  for (const folder of inside) {
    const { stanzas } = stanzasOf(snapshot, folder, workspace);
    const theory = field(stanzas, 'coq.theory', 'rocq.theory');
    const preludes = stanzas.flatMap(
      (each) => field(field([each], 'coq.extraction', 'rocq.extraction'), 'prelude') ?? [],
    );
    const [name] = field(theory, 'name') ?? (preludes[0] ? ['DuneExtraction'] : []);
    if (theory && typeof name !== 'string') throw badProjectFile(join(folder, 'dune'), 1, { kind: 'theoryUnnamed' });
    if (typeof name !== 'string') continue;
    const reaches = folder === home || (theory && field(stanzas, 'include_subdirs')?.[0] === 'qualified');
    const flagsPerFile = field(theory, 'modules_flags') !== undefined || preludes.length > 0;
    const modules = [theory ? (field(theory, 'modules') ?? ':standard') : [], ...preludes];
    const checksNoProofs = field(theory, 'mode')?.[0] === 'vos';
    const isVendored = inside.some((each) => each !== workspace && isAmong(snapshot, each, workspace, 'vendored_dirs'));
    return reaches ? { name, folder, workspace, flagsPerFile, checksNoProofs, isVendored, modules, files } : undefined;
  }
  return undefined;
}

/** Whether the theory's `modules` field takes in a file of its folder. */
export function hasModule({ folder, modules }: Theory, file: string): boolean {
  const name = relative(folder, file).slice(0, -'.v'.length).replaceAll(sep, '.');
  return isIn(modules, name);
}

/** Whether the dune file above a folder keeps dune from reading it. */
function isSkipped(snapshot: Snapshot, folder: string, workspace: string): boolean {
  return (
    !isAmong(snapshot, folder, workspace, 'dirs', ':standard') || isAmong(snapshot, folder, workspace, 'data_only_dirs')
  );
}

/** Whether a stanza of the dune file above a folder names it. */
function isAmong(snapshot: Snapshot, folder: string, workspace: string, stanza: string, usual: Sexp = []): boolean {
  return isIn(field(stanzasOf(snapshot, dirname(folder), workspace).stanzas, stanza) ?? usual, basename(folder));
}

/** In dune's language of ordered sets. */
function isIn(set: Sexp, name: string): boolean {
  if (typeof set === 'string') return set === ':standard' || picomatch.isMatch(name, set || '/');
  const minus = set.indexOf('\\');
  if (minus < 0) return set.some((each) => isIn(each, name));
  return isIn(set.slice(0, minus), name) && !isIn(set.slice(minus + 1), name);
}

/** The names of the `.v` files that the rules of a folder's dune file mention, as targets or otherwise. */
export function sourcesInRules(snapshot: Snapshot, folder: string): string[] {
  const { stanzas } = stanzasOf(snapshot, folder, workspaceAbove(snapshot, folder) ?? folder);
  const rules = stanzas.filter(([head]) => head === 'rule');
  return [...new Set(atomsOf(rules))].filter((atom) => /^[^/%]+\.v$/.test(atom));
}

/** Whether a theory below `folder` has a `.vo` beside its source. dune refuses to build such a tree. */
export const isCompiledInPlace = memoized((snapshot, folder): boolean =>
  sourceFiles(snapshot, folder).some((file) => snapshot.kind(`${file}o`) && theoryOf(snapshot, dirname(file))),
);

/** The workspace whose `_build` holds the path. */
export function workspaceOf(path: string): string | undefined {
  return inSourceFolder(path) === path ? undefined : path.slice(0, path.indexOf(CONTEXT));
}

export function inBuildFolder(workspace: string, path = workspace): string {
  return join(workspace, CONTEXT, relative(workspace, path));
}

/** The place among the sources that a path under `_build` mirrors; any other path is its own. */
export function inSourceFolder(path: string): string {
  return path.replace(new RegExp(`${CONTEXT}(?=/|$)`), '');
}

/** Where findlib finds the workspace's public OCaml libraries. */
export function inInstallFolder(workspace: string, ...path: string[]): string {
  return join(workspace, '_build', 'install', 'default', 'lib', ...path);
}

/** What Rocq reads to load the folder's OCaml libraries. dune's own rule for a `.vo` does not name all of it. */
export function pluginFiles(snapshot: Snapshot, folder: string, workspace: string): string[] {
  return stanzasOf(snapshot, folder, workspace).stanzas.flatMap((stanza) => {
    const [name, publicName] = ['name', 'public_name'].map((key) => field(field([stanza], 'library'), key)?.join());
    const parts = publicName?.split('.');
    const plugin = `${name ?? publicName}.cmxs`;
    const installed = parts
      ? [inInstallFolder(workspace, ...parts, plugin), inInstallFolder(workspace, parts[0] ?? '', 'META')]
      : [];
    return (name ?? publicName) ? [inBuildFolder(workspace, join(folder, plugin)), ...installed] : [];
  });
}
