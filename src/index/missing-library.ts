// What to do about a library that is not on the load path, when its sources are in the tree.

import { relative } from 'node:path';
import type { Graph } from '../build/graph.js';
import type { Unit } from '../build/unit.js';
import { unlessLasting } from '../messages/fault.js';
import type { Hint } from '../messages/remarks.js';
import { inBuildFolder } from '../project/dune-theory.js';
import { mappingOf } from '../project/flags.js';
import { emptySubmodules } from '../project/makefile.js';
import { sourceFiles } from '../project/walk.js';
import type { Import } from '../syntax/imports.js';
import { abbreviates } from '../syntax/names.js';
import { lastPart } from '../syntax/sentence.js';

/** `folders` are those to search. */
export async function findInTree(
  graph: Graph,
  importer: Unit,
  wanted: Import,
  folders: readonly string[],
): Promise<Hint | undefined> {
  const candidates = folders
    .flatMap((folder) => sourceFiles(graph.snapshot, folder))
    .filter((file) => file.endsWith(`/${lastPart(wanted.name)}.v`) && file !== importer.file);
  const unnamed: string[] = [];
  for (const file of candidates) {
    const unit = await unlessLasting(graph.unit(file, []));
    const module = unit?.module.join('.') ?? '';
    const hint =
      unit && abbreviates(wanted.name, module) && module.startsWith(wanted.from ?? '') && lineToAdd(importer, unit);
    if (hint) return hint;
    if (!unit || !mappingOf(unit.flags.loadPath, unit.output)) unnamed.push(file);
  }
  const submodules = emptySubmodules(graph.snapshot, importer.root.folder);
  if (submodules[0]) return { kind: 'emptySubmodules', submodules };
  return unnamed[0] ? { kind: 'inTree', path: unnamed[0] } : undefined;
}

function lineToAdd(importer: Unit, { file, root, flags, output, theory, module: parts }: Unit): Hint | undefined {
  const module = parts.join('.');
  const mapping = mappingOf(flags.loadPath, output);
  if (!mapping) return undefined;
  if (importer.flags.loadPath.some(({ folder }) => folder === mapping.folder))
    return { kind: 'requireInFull', path: file, module };
  const { theory: ours, plan, home } = importer;
  const folder = relative(ours ? inBuildFolder(ours.workspace) : home, mapping.folder) || '.';
  const flag = `-Q ${/\s/.test(folder) ? `"${folder}"` : folder} ${mapping.name}`;
  const hint = { kind: 'mapLibrary', root: root.folder, module } as const;
  if (ours) {
    const text = theory?.workspace === ours.workspace ? `(theories ${mapping.name})` : `(flags :standard ${flag})`;
    return { ...hint, path: `${ours.folder}/dune`, text, into: 'theory' };
  }
  const path = importer.root.projectFile?.path ?? `${importer.root.folder}/_CoqProject`;
  return plan && !plan.written.includes(path)
    ? { ...hint, path: plan.makefile, text: flag, into: 'makefile' }
    : { ...hint, path, text: flag, into: 'projectFile' };
}
