// Finds the dune theory that a file belongs to, and where dune puts what it builds.

import { dirname, join, relative, sep } from 'node:path';
import { memoized, type Snapshot } from '../files/snapshot.js';
import { ancestors, isWithin } from '../process/paths.js';
import { field, parseSexps, type Sexp } from './sexp.js';
import { sourceFiles } from './walk.js';

export interface Theory {
  name: string;
  folder: string;
  /** The folder that holds `_build`. */
  workspace: string;
  /** Whether some of its files have flags of their own. */
  flagsPerFile: boolean;
  /** Its `modules` field, in dune's language of ordered sets. */
  modules?: Sexp[];
  /** The files that decide its flags. */
  files: string[];
}

const CONTEXT = '/_build/default';

/** The theory that takes in the files of a folder. */
export function theoryOf(snapshot: Snapshot, home: string): Theory | undefined {
  const folders = [...ancestors(home)];
  const outermost = (name: string): string | undefined =>
    folders.findLast((folder) => snapshot.content(join(folder, name)));
  const project = outermost('dune-project');
  const workspace = project && (outermost('dune-workspace') ?? project);
  if (!workspace) return undefined;

  const inside = folders.filter((folder) => isWithin(workspace, folder));
  for (const folder of inside) {
    const path = join(folder, 'dune');
    const stanzas = parseSexps(snapshot.text(path) ?? '', path);
    const theory = field(stanzas, 'coq.theory', 'rocq.theory');
    const [name] = field(theory, 'name') ?? [];
    if (typeof name !== 'string') continue;
    const reaches = folder === home || field(stanzas, 'include_subdirs')?.[0] === 'qualified';
    const files = [
      ...inside.flatMap((each) => [join(each, 'dune'), join(each, 'dune-project')]),
      join(workspace, 'dune-workspace'),
    ];
    const flagsPerFile = field(theory, 'modules_flags') !== undefined;
    return reaches ? { name, folder, workspace, flagsPerFile, modules: field(theory, 'modules'), files } : undefined;
  }
  return undefined;
}

/** Whether the theory's `modules` field takes in a file of its folder. */
export function hasModule({ folder, modules = [':standard'] }: Theory, file: string): boolean {
  const name = relative(folder, file).slice(0, -'.v'.length).replaceAll(sep, '.');
  const holds = (set: Sexp): boolean => {
    if (typeof set === 'string') return set === ':standard' || set === name;
    const minus = set.indexOf('\\');
    return minus < 0 ? set.some(holds) : holds(set.slice(0, minus)) && !holds(set.slice(minus + 1));
  };
  return holds(modules);
}

/** The names of the `.v` files that the rules of a folder's dune file mention, as targets or otherwise. */
export function sourcesInRules(snapshot: Snapshot, folder: string): string[] {
  const path = join(folder, 'dune');
  const atoms = (sexp: Sexp): string[] => (typeof sexp === 'string' ? [sexp] : sexp.flatMap(atoms));
  const rules = parseSexps(snapshot.text(path) ?? '', path).filter(([head]) => head === 'rule');
  return [...new Set(atoms(rules))].filter((atom) => /^[^/%]+\.v$/.test(atom));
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
