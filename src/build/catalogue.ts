// Which library, of those that a file could import, provides a module or declares a name.

import { readFile } from 'node:fs/promises';
import { relative } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Mapping } from '../messages/environment.js';
import { inBuildFolder } from '../project/dune-theory.js';
import { mappingOf } from '../project/flags.js';
import { moduleOf } from '../project/root.js';
import { sourceFiles } from '../project/walk.js';
import type { Import } from '../syntax/imports.js';
import { abbreviates } from '../syntax/names.js';
import { lastPart } from '../syntax/sentence.js';
import { encode } from '../syntax/source.js';
import type { Graph, Unit } from './graph.js';
import { installedLoadPath, type Provided } from './load-path.js';

/** The standard library's tactics, which are notations or plugins' and so have no declaration to find. */
const TACTICS: Record<string, string> = {
  lia: 'Lia',
  nia: 'Lia',
  lra: 'Lra',
  nra: 'Lra',
  psatz: 'Psatz',
  ring: 'Arith',
  ring_simplify: 'Arith',
  field: 'Field',
  nsatz: 'Nsatz',
  btauto: 'Btauto',
  dependent: 'Program.Equality',
  extensionality: 'FunctionalExtensionality',
  setoid_rewrite: 'Setoid',
};
const DECLARES =
  'Lemma|Theorem|Corollary|Fact|Remark|Proposition|Definition|Fixpoint|Inductive|Record|Class|Axiom|Notation|Ltac|Module';
const MOST_PROVIDERS = 3;

/** Installed libraries seldom change, and reading them all takes a moment. */
const installedProviders = new LRUCache<string, Promise<string[]>>({ max: 512, ttl: 600_000 });

/** The full name of an installed library, if there is one by that short name. */
export function installedLibrary(graph: Graph, { toolchain }: Unit, name: string): string | undefined {
  return graph.loadPaths.resolve({ name }, installedLoadPath(toolchain))[0]?.module.join('.');
}

/** The libraries that declare `name`, the project's first. */
export async function providersOf(graph: Graph, unit: Unit, name: string): Promise<string[]> {
  const tactic = Object.hasOwn(TACTICS, name) && installedLibrary(graph, unit, TACTICS[name] ?? '');
  if (tactic) return [tactic];
  const all = (loadPath: readonly Mapping[]): Provided[] => loadPath.flatMap((mapping) => graph.loadPaths.all(mapping));
  const key = `${unit.toolchain.library} ${name}`;
  const installed = installedProviders.get(key) ?? declaring(all(installedLoadPath(unit.toolchain)), name);
  installedProviders.set(key, installed);
  const project = all(unit.flags.loadPath.filter(({ folder }) => !folder.startsWith(unit.toolchain.library))).filter(
    ({ source }) => source !== unit.file,
  );
  return [...(await declaring(project, name)), ...(await installed)].slice(0, MOST_PROVIDERS);
}

async function declaring(libraries: readonly Provided[], name: string): Promise<string[]> {
  const short = encode(lastPart(name));
  if (short.length < 3) return [];
  const declaration = new RegExp(
    `^[ \\t]*(?:#\\[.*?\\] *|Program |Global )?(?:(?:${DECLARES})\\s+|\\| *)${short}(?![\\w'\\x80-\\xff])(?! *(?:=>|,))`,
    'm',
  );
  const found: string[] = [];
  // Of two names for one file, the later is the current one.
  for (const [source, module] of new Map(libraries.map((each) => [each.source, each.module.join('.')]))) {
    const content = source ? await readFile(source) : undefined;
    if (content?.includes(short, 0, 'latin1') && declaration.test(content.toString('latin1'))) found.push(module);
  }
  return found.sort((a, b) => a.length - b.length);
}

/** What to add to the importer's project, if a file in another root is the library that it lacks. */
export function lineToAdd(
  graph: Graph,
  importer: Unit,
  wanted: Import,
  folders: readonly string[],
): string | undefined {
  const candidates = folders
    .flatMap((folder) => sourceFiles(folder))
    .filter((file) => file.endsWith(`/${lastPart(wanted.name)}.v`) && file !== importer.file);
  for (const file of candidates) {
    const root = graph.root(file);
    const module = moduleOf(file, root).join('.');
    if (!abbreviates(wanted.name, module) || !module.startsWith(wanted.from ?? '')) continue;
    const { theory } = root;
    const mapping = theory
      ? { folder: inBuildFolder(theory.workspace, theory.folder), name: theory.name }
      : mappingOf(root.projectFile?.flags.loadPath ?? [], file);
    if (!mapping) continue;
    if (importer.flags.loadPath.some(({ folder }) => folder === mapping.folder))
      return `${file} is on the load path as ${module}; require it by that full name.`;
    const ours = importer.theory;
    const folder = relative(ours ? inBuildFolder(ours.workspace) : importer.root.folder, mapping.folder);
    const flag = `-Q ${/\s/.test(folder) ? `"${folder}"` : folder} ${mapping.name}`;
    if (!ours)
      return `${root.folder} provides ${module}. Add this line to ${importer.root.projectFile?.path ?? `${importer.root.folder}/_CoqProject`}: ${flag}`;
    const stanza = theory?.workspace === ours.workspace ? `(theories ${mapping.name})` : `(flags :standard ${flag})`;
    return `${root.folder} provides ${module}. Add this to the theory in ${ours.folder}/dune: ${stanza}`;
  }
  return undefined;
}
