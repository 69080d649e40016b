// Finds the dune theory that a file belongs to, and where dune puts what it builds.

import { dirname, join, relative } from 'node:path';
import { type Evidence, texts } from './evidence.js';
import { ancestors, isWithin } from '../process/paths.js';
import { field, parseSexps } from './sexp.js';

export interface Theory {
  name: string;
  folder: string;
  /** The folder that holds `_build`. */
  workspace: string;
  /** Whether some of its files have flags of their own. */
  flagsPerFile: boolean;
  /** The files that decide its flags. */
  files: string[];
}

const CONTEXT = '/_build/default';

export function theoryOf(file: string, evidence: Evidence): Theory | undefined {
  const folders = [...ancestors(dirname(file))];
  const outermost = (name: string): string | undefined =>
    folders.findLast((folder) => texts.get(join(folder, name), evidence) !== undefined);
  const project = outermost('dune-project');
  const workspace = project && (outermost('dune-workspace') ?? project);
  if (!workspace) return undefined;

  const inside = folders.filter((folder) => isWithin(workspace, folder));
  for (const folder of inside) {
    const path = join(folder, 'dune');
    const stanzas = parseSexps(texts.get(path, evidence) ?? '', path);
    const theory = field(stanzas, 'coq.theory', 'rocq.theory');
    const [name] = field(theory, 'name') ?? [];
    if (typeof name !== 'string') continue;
    const reaches = folder === dirname(file) || field(stanzas, 'include_subdirs')?.[0] === 'qualified';
    const files = [
      ...inside.flatMap((each) => [join(each, 'dune'), join(each, 'dune-project')]),
      join(workspace, 'dune-workspace'),
    ];
    return reaches
      ? { name, folder, workspace, flagsPerFile: field(theory, 'modules_flags') !== undefined, files }
      : undefined;
  }
  return undefined;
}

export function inBuildFolder(workspace: string, path = workspace): string {
  return join(workspace, CONTEXT, relative(workspace, path));
}

/** The place among the sources that a path under `_build` mirrors; any other path is its own. */
export function inSourceFolder(path: string): string {
  return path.replace(new RegExp(`${CONTEXT}(?=/|$)`), '');
}
