// What a file needs before a prover can take it, and the world in which it is then checked.

import { relative } from 'node:path';
import { digestOf, stampOf } from '../files/disk.js';
import type { Snapshot } from '../files/snapshot.js';
import type { Amendments } from '../messages/amendments.js';
import type { Backend, Command, Environment, Library } from '../messages/environment.js';
import { Fault } from '../messages/fault.js';
import { ignoredOptions } from '../messages/lsp-options.js';
import type { Notice } from '../messages/remarks.js';
import { withOutputInPlace } from '../project/flags.js';
import type { Import } from '../syntax/imports.js';
import { isName } from '../syntax/sentence.js';
import type { Bytes } from '../syntax/source.js';
import type { Blocked } from './freshness.js';
import { Graph, type Links } from './graph.js';
import { recipe } from './inputs.js';
import type { PassedItems } from './passed-items.js';
import { type Requirements, sourceOf, unprovedOf } from './source.js';
import type { Unit } from './unit.js';
import type { UnitServices } from './units.js';
import type { View } from './view.js';
import { workingFolderOf } from './working-folder.js';

export interface PreparationRequest extends Requirements {
  file: string;
  /** Libraries that the call loads although the file does not. */
  extra: readonly Import[];
}

export interface Plan {
  graph: Graph;
  request: PreparationRequest;
  unit: Unit;
  prover: { backend: Backend; command: Command };
  own: Links;
  added: Links;
  /** The project files that either names. */
  direct: Unit[];
}

export interface Prepared {
  unit: Unit;
  environment: Environment;
  extraLibraries: Record<string, Library>;
  /** The project files that it imports, at any remove, dependencies first. */
  needs: Unit[];
  /** The text of each of those and of the extra ones, and a digest of all else that it rests on. */
  basis: { sources: Map<string, Bytes | undefined>; rest: string };
  /** Where its libraries are, unless they are in the tree. */
  view?: View;
  /** Present if the proofs of some files are taken on trust. With `onlyWarm`, its libraries may be gone from the disk. */
  trust?: { unchecked: string[]; onlyWarm: boolean; amendments?: Amendments };
}

export function requestKeyOf({ file, imports, extra, paths, namesAbstract }: PreparationRequest): string {
  const names = (some: readonly Import[]): string =>
    some.map(({ kind, from, name }) => `${kind} ${from} ${name}`).join();
  return `${file} ${namesAbstract} ${names(imports)};${names(extra)};${paths.join('"')}`;
}

export function planFor(
  services: UnitServices,
  snapshot: Snapshot,
  request: PreparationRequest,
  signal: AbortSignal,
  notices: Notice[] = [],
): Promise<Plan | Blocked> {
  return planOn(services, new Graph(services, snapshot, signal), request, notices);
}

export async function planOn(
  services: UnitServices,
  graph: Graph,
  request: PreparationRequest,
  notices: Notice[] = [],
): Promise<Plan | Blocked> {
  const { file, imports, extra } = request;
  const unit = await graph.unit(file, [...imports, ...extra]);
  const usual = services.toolchains.proverOf(unit.root, unit.toolchain);
  const [own, added] = [await graph.resolve(unit, imports), await graph.resolve(unit, extra)];
  const problems = [...own.problems, ...added.problems];
  if (own.units[0] ?? own.missing[0]) await graph.refuseIfUnbuildable(unit);
  if (unit.obstacle) notices.push({ kind: 'withoutMake', cause: unit.obstacle });
  if (problems.length > 0) return { culprit: file, diagnostics: problems };
  const direct = [...unitsOf(own), ...unitsOf(added)];
  // rocq-lsp learns a file's name from a scratch folder that has the logical name of the real one, and it keeps a name
  // that was given to `abstract`, which a tactic of any import may do. It also ignores some flags.
  const [ignored] = usual.backend === 'rocq-lsp' ? ignoredOptions(unit.flags) : [];
  const needsCoqidetop =
    usual.backend === 'rocq-lsp' &&
    (!!ignored ||
      own.needsOneFolder ||
      request.namesAbstract ||
      (await graph.closure(direct)).order.some((each) => sourceOf(graph.snapshot, each.file)?.namesAbstract));
  const command = needsCoqidetop && unit.toolchain.provers.coqidetop;
  if (ignored && !command) throw new Fault('no_toolchain', { kind: 'flagNeedsCoqidetop', flag: ignored });
  return { graph, request, unit, prover: command ? { backend: 'coqidetop', command } : usual, own, added, direct };
}

/** `plugins` are the project's compiled ones. With a `view`, the libraries are taken from there, and read through `reader`. */
export async function describe(
  plan: Plan,
  plugins: readonly string[],
  view?: View,
  reader = plan.graph.snapshot,
): Promise<Prepared> {
  const { graph, unit, own, added, prover } = plan;
  const { needs, libraries } = await librariesOf(graph, own, plugins, reader, view);
  const world = {
    ...prover,
    version: unit.toolchain.version,
    flags: withOutputInPlace(view?.flags(unit.flags) ?? unit.flags),
    // A prover refuses a name that is no identifier before it can say so; the compiler has the last word on such files.
    module: unit.module.map((part) => (isName(part) ? part : `_${part.replace(/\W/g, '_')}`)),
    libraries,
    workingFolder: { ...namedBy(graph.snapshot, unit, own, plan.request.paths), overlaidBy: view?.folder },
  };
  const admitted = admittedIn(graph.snapshot, needs);
  const assuming = needs.flatMap(({ file, module }) =>
    sourceOf(graph.snapshot, file)?.mayAssume ? module.join('.') : [],
  );
  const environment = { ...world, admitted, assuming, id: digestOf(JSON.stringify(world)) };
  const extraLibraries = (await librariesOf(graph, added, [], reader, view)).libraries;
  return { unit, environment, extraLibraries, needs, view, basis: await basisOf(plan, plugins) };
}

/** With the section variables that the file's proofs are known to take, so that more of them can be skipped. */
export async function withVariables(
  passed: PassedItems,
  { graph, unit, own }: Plan,
  prepared: Prepared,
): Promise<Prepared> {
  const variables = await passed.variablesFor(graph, unit, own);
  return {
    ...prepared,
    environment: { ...prepared.environment, variables, formerVariables: await passed.formerIn(graph.snapshot, unit) },
  };
}

export async function basisOf(plan: Plan, plugins: readonly string[]): Promise<Prepared['basis']> {
  const { graph, unit, own, added, prover, direct } = plan;
  const { snapshot } = graph;
  const { order } = await graph.closure(direct);
  const stamps = (paths: readonly string[]): unknown[] =>
    paths.map((path) => snapshot.stat(path)).map((stats) => stats && stampOf(stats));
  const outline = (each: Unit, links: Links): unknown => [
    each.file,
    each.flags,
    recipe(each, links),
    stamps(links.prebuilt),
  ];
  const rest = [
    prover,
    stamps(plugins),
    namedBy(snapshot, unit, own, plan.request.paths),
    outline(unit, own),
    stamps(added.prebuilt),
  ];
  for (const needed of order) rest.push([outline(needed, await graph.links(needed))]);
  return {
    sources: new Map(order.map(({ file }) => [file, snapshot.content(file)?.bytes])),
    rest: digestOf(JSON.stringify(rest)),
  };
}

/** The part of its working folder that a file and those that it loads may name. */
export function namedBy(
  snapshot: Snapshot,
  unit: Unit,
  links: Links,
  paths: readonly string[],
): Environment['workingFolder'] {
  const inputs = Object.keys(links.inputs);
  return workingFolderOf(snapshot, unit, [
    ...paths,
    ...inputs.map((path) => relative(unit.home, path)),
    ...inputs.flatMap((path) => sourceOf(snapshot, path)?.paths ?? []),
  ]);
}

export function admittedIn(snapshot: Snapshot, units: readonly Unit[]): string[] {
  return units.flatMap(({ file, module }) => {
    const proofs = sourceOf(snapshot, file)?.mayAdmit ? unprovedOf(snapshot, file).proofs : [];
    return proofs.map(({ name }) => [...module, name].join('.'));
  });
}

function unitsOf({ units }: Links): Unit[] {
  return units.map((link) => link.unit);
}

async function librariesOf(
  graph: Graph,
  links: Links,
  plugins: readonly string[],
  reader: Snapshot,
  view?: View,
): Promise<{ needs: Unit[]; libraries: Record<string, Library> }> {
  const { order: needs } = await graph.closure(unitsOf(links));
  const indirect = await Promise.all(
    needs.map(async (unit) => [view?.pathOf(unit.output) ?? unit.output, ...(await graph.links(unit)).prebuilt]),
  );
  const libraries: Record<string, Library> = {};
  for (const path of new Set([...links.prebuilt, ...indirect.flat(), ...plugins])) {
    const stats = reader.stat(path);
    if (stats) libraries[path] = { stamp: stampOf(stats), changedAt: stats.ctimeMs };
  }
  return { needs, libraries };
}
