// Makes a file ready for a prover: builds what it imports, and describes the world in which it is checked.

import { relative } from 'node:path';
import { digestOf, stampOf } from '../files/disk.js';
import type { Table } from '../files/memo.js';
import type { Snapshot } from '../files/snapshot.js';
import type { Environment, Library } from '../messages/environment.js';
import { Fault, keepsChanging } from '../messages/fault.js';
import type { Notice } from '../messages/remarks.js';
import type { Import } from '../syntax/imports.js';
import { isName } from '../syntax/sentence.js';
import { Build, type BuildOptions, type BuildServices } from './build.js';
import type { Blocked } from './freshness.js';
import { Graph, type Links } from './graph.js';
import { sourceOf, unprovedOf } from './source.js';
import { workingFolderOf } from './working-folder.js';
import type { Unit } from './unit.js';
import type { UnitServices } from './units.js';

export interface Prepared {
  unit: Unit;
  environment: Environment;
  extraLibraries: Record<string, Library>;
  /** The project files that it imports, at any remove, dependencies first. */
  needs: Unit[];
}

export interface PreparationRequest {
  file: string;
  imports: readonly Import[];
  /** Libraries that the call loads although the file does not. */
  extra: readonly Import[];
  /** The strings in the file that may be relative paths. */
  paths: readonly string[];
}

const PREPARED: Table<Prepared> = { most: 256 };

/** The last preparation for this request, if nothing that it rests on has changed. */
export function recallPrepared(snapshot: Snapshot, request: PreparationRequest): Prepared | undefined {
  return snapshot.recall(PREPARED, keyOf(request))?.value;
}

/** `snapshot` must be a view of its own, since the preparation is kept for as long as its reads hold. */
export async function prepare(
  services: UnitServices & BuildServices,
  snapshot: Snapshot,
  request: PreparationRequest,
  options: BuildOptions,
  notices: Notice[],
): Promise<Prepared | Blocked> {
  const { file, imports, extra, paths } = request;
  const graph = new Graph(services, snapshot, options.signal);
  const unit = await graph.unit(file, [...imports, ...extra]);
  const { backend, command } = services.toolchains.proverOf(unit.root, unit.toolchain);
  const [own, added] = [await graph.resolve(unit, imports), await graph.resolve(unit, extra)];
  const problems = [...own.problems, ...added.problems];
  if (own.units[0] ?? own.missing[0]) await graph.refuseIfUnbuildable(unit);
  if (unit.obstacle) notices.push({ kind: 'withoutMake', cause: unit.obstacle });
  if (problems.length > 0) return { culprit: file, diagnostics: problems };

  const build = new Build(services, graph, options);
  const statuses = await build.run([...unitsOf(own), ...unitsOf(added)]);
  notices.push(...build.notices);
  if (build.built.length > 0) notices.push({ kind: 'rebuilt', files: build.built });
  if (build.restored.length > 0) notices.push({ kind: 'restored', files: build.restored });
  services.ledger.noteImports(
    file,
    own.units.map((link) => link.unit.file),
  );
  const stale = [...statuses].flatMap(([needed, status]) => ('stale' in status ? [needed.file] : []));
  for (const status of statuses.values()) if ('culprit' in status) return status;
  for (const links of [own, added]) {
    const obstacle = await build.generate(unit, links);
    if (obstacle && 'culprit' in obstacle) return obstacle;
    if (obstacle) stale.push(...links.generated.map(({ output }) => output));
  }
  const plugins = await build.plugins(unit, own);
  if ('culprit' in plugins) return plugins;
  if ('stale' in plugins) stale.push(file);
  if (stale.length > 0) throw new Fault('stale_dependency', { kind: 'notBuilding', stale, neededBy: file });

  const { needs, libraries } = await librariesOf(graph, own, build.pluginPaths);
  // A prover refuses a name that is no identifier before it can say so; the compiler has the last word on such files.
  const module = unit.module.map((part) => (isName(part) ? part : `_${part.replace(/\W/g, '_')}`));
  const inputs = Object.keys(own.inputs);
  const named = [...paths, ...inputs.map((path) => relative(unit.home, path))];
  const workingFolder = workingFolderOf(snapshot, unit, [
    ...named,
    ...inputs.flatMap((path) => sourceOf(snapshot, path)?.paths ?? []),
  ]);
  const admitted = needs.flatMap((needed) => admittedIn(snapshot, needed));
  const world = {
    backend,
    command,
    version: unit.toolchain.version,
    flags: unit.flags,
    module,
    libraries,
    workingFolder,
  };
  const environment = { ...world, admitted, id: digestOf(JSON.stringify(world)) };
  const prepared = { unit, environment, extraLibraries: (await librariesOf(graph, added)).libraries, needs };
  if (!snapshot.holds()) throw keepsChanging(file);
  return build.usedRules ? prepared : snapshot.keep(PREPARED, keyOf(request), prepared);
}

function admittedIn(snapshot: Snapshot, { file, module }: Unit): string[] {
  const proofs = sourceOf(snapshot, file)?.mayAdmit ? unprovedOf(snapshot, file).proofs : [];
  return proofs.map(({ name }) => [...module, name].join('.'));
}

function unitsOf({ units }: Links): Unit[] {
  return units.map((link) => link.unit);
}

async function librariesOf(
  graph: Graph,
  links: Links,
  plugins: Iterable<string> = [],
): Promise<{ needs: Unit[]; libraries: Record<string, Library> }> {
  const { order: needs } = await graph.closure(unitsOf(links));
  const indirect = await Promise.all(needs.map(async (unit) => [unit.output, ...(await graph.links(unit)).prebuilt]));
  const libraries: Record<string, Library> = {};
  for (const path of new Set([...links.prebuilt, ...indirect.flat(), ...plugins])) {
    const stats = graph.snapshot.stat(path);
    if (stats) libraries[path] = { stamp: stampOf(stats), changedAt: stats.ctimeMs };
  }
  return { needs, libraries };
}

function keyOf({ file, imports, extra, paths }: PreparationRequest): string {
  const names = (some: readonly Import[]): string =>
    some.map(({ kind, from, name }) => `${kind} ${from} ${name}`).join();
  return `${file} ${names(imports)};${names(extra)};${paths.join('"')}`;
}
