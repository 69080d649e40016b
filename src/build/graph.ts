// The import graph across roots, as one snapshot has it.

import { dirname, join, relative, resolve } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { type Snapshot } from '../files/snapshot.js';
import type { Flags, Mapping } from '../messages/environment.js';
import { isLasting, keepsChanging } from '../messages/fault.js';
import { type Diagnostic, errorAt } from '../messages/findings.js';
import type { Problem } from '../messages/remarks.js';
import { isWithin } from '../process/paths.js';
import { inBuildFolder, inSourceFolder, isCompiledInPlace, workspaceOf } from '../project/dune-theory.js';
import { logicalName, mappingOf, nameParts, preloadedBy } from '../project/flags.js';
import { type Root, type RootConfig, rootOf } from '../project/root.js';
import type { Toolchain, Toolchains } from '../project/toolchain.js';
import { fullName, type Import } from '../syntax/imports.js';
import type { Dune } from './dune.js';
import { installedLoadPath, librariesIn, productIndex, type Provided, resolveLibrary } from './load-path.js';
import { sourceOf } from './source.js';
import { homeOf } from './working-folder.js';
import type { Unit } from './unit.js';

export interface Links {
  units: { unit: Unit; line: number }[];
  /** Compiled libraries that are not ours to build. */
  prebuilt: string[];
  /** Those of them in a `_build`, which only dune can tell generated from left over. */
  generated: { output: string; workspace: string; line: number }[];
  /** The digest of each other file that it reads, by `Load` or `Extra Dependency`; null for one that is missing. */
  inputs: Record<string, string | null>;
  /** Imports that must not be served, although Rocq might. */
  problems: Diagnostic[];
  /** Imports that nothing provides, which are left for Rocq to refuse. */
  missing: Import[];
}

export interface GraphServices {
  config: RootConfig;
  toolchains: Toolchains;
  dune: Dune;
}

const NO_FLAGS: Flags = { loadPath: [], includes: [], options: [] };
const FILES_BETWEEN_BREATHS = 64;

export class Graph {
  readonly #toolchains = new Map<string, Promise<Toolchain>>();
  readonly #units = new Map<string, Promise<Unit>>();
  readonly #links = new Map<Unit, Promise<Links>>();

  constructor(
    private readonly services: GraphServices,
    readonly snapshot: Snapshot,
  ) {}

  root(file: string): Root {
    return rootOf(this.snapshot, dirname(file), this.services.config);
  }

  /** For a look across roots, in which one root's trouble stays in that root. */
  readableRoot(file: string): Root | undefined {
    try {
      return this.root(file);
    } catch (error) {
      if (isLasting(error)) return undefined;
      throw error;
    }
  }

  /** `imports` stand in for those on the disk. A file in no project is compiled as its `importer` sees it. */
  unit(file: string, imports?: readonly Import[], importer?: Unit): Promise<Unit> {
    return remember(this.#units, file, () => this.#describe(file, imports, importer));
  }

  links(unit: Unit): Promise<Links> {
    return remember(this.#links, unit, () => this.resolve(unit, this.source(unit.file).imports));
  }

  source(file: string): { digest: string; imports: Import[] } {
    const source = sourceOf(this.snapshot, file);
    if (!source) throw keepsChanging(file);
    return source;
  }

  /** The units and all that they need, dependencies first, and the cycles among them. */
  async closure(units: readonly Unit[]): Promise<{ order: Unit[]; cycles: Unit[][] }> {
    const done = new Set<Unit>();
    const path = new Set<Unit>();
    const cycles: Unit[][] = [];
    const visit = async (unit: Unit): Promise<void> => {
      if (path.has(unit)) return void cycles.push([...path].slice([...path].indexOf(unit)));
      if (done.has(unit)) return;
      if (done.size % FILES_BETWEEN_BREATHS === FILES_BETWEEN_BREATHS - 1) await breathe();
      path.add(unit);
      for (const link of (await this.links(unit)).units) await visit(link.unit);
      path.delete(unit);
      done.add(unit);
    };
    for (const unit of units) await visit(unit);
    return { order: [...done], cycles };
  }

  async resolve(importer: Unit, imports: readonly Import[]): Promise<Links> {
    const links: Links = { units: [], prebuilt: [], generated: [], inputs: {}, problems: [], missing: [] };
    await this.#follow(importer, [...preloadedBy(importer.flags), ...imports], links);
    return links;
  }

  async #follow(importer: Unit, imports: readonly Import[], links: Links): Promise<void> {
    for (const wanted of imports) {
      if (wanted.kind === 'Load') await this.#load(importer, wanted, links);
      if (wanted.kind === 'Extra') this.#extra(importer, wanted, links);
      if (wanted.kind !== 'Require') continue;
      const candidates = this.#candidates(importer, wanted);
      if (candidates.length === 0 && !wanted.optional) links.missing.push(wanted);
      for (const provided of candidates) await this.#link(importer, wanted, provided, links);
    }
  }

  #candidates({ flags, toolchain, output }: Unit, wanted: Import): Provided[] {
    const { snapshot } = this;
    const own = resolveLibrary(
      snapshot,
      wanted,
      flags.loadPath.filter(({ folder }) => !isWithin(toolchain.library, folder)),
    );
    const exact = own.some(({ module }) => module.join('.') === fullName(wanted));
    const others = exact ? own : own.filter((provided) => provided.output !== output);
    if (others.length > 0) return others;
    // Rocq would also find what a `_build` keeps of a source that is not there.
    const inBuild = flags.loadPath.filter(({ folder }) => workspaceOf(folder));
    const kept = resolveLibrary(snapshot.unrecorded(), wanted, inBuild, productIndex).filter(
      (each) => each.output !== output,
    );
    if (kept.length > 0) return kept.map((provided) => ({ ...provided, source: undefined }));
    const installed = resolveLibrary(snapshot.unrecorded(), wanted, installedLoadPath(toolchain));
    // Only a library that is missing makes it worth watching all that is installed.
    if (installed.length === 0) resolveLibrary(snapshot, wanted, installedLoadPath(toolchain));
    return installed.map((provided) => ({ ...provided, source: undefined, installed: true }));
  }

  async #link(importer: Unit, wanted: Import, provided: Provided, links: Links): Promise<void> {
    const { source, output, module, installed } = provided;
    const complain = (message: Problem): void => {
      if (!wanted.optional) links.problems.push(errorAt(importer.file, wanted.line, message));
    };
    if (!source) {
      const workspace = installed ? undefined : workspaceOf(output);
      if (workspace) links.generated.push({ output, workspace, line: wanted.line });
      else if (!installed && this.#isOwn(output)) return complain(hasNoSource(output));
      links.prebuilt.push(output);
      return;
    }
    const unit = await this.unit(source, undefined, importer);
    const [here, there] = [importer.toolchain.version, unit.toolchain.version];
    if (unit.module.join('.') !== module.join('.')) {
      complain({ kind: 'namedDifferently', path: source, here: module.join('.'), there: unit.module.join('.') });
    } else if (unit.output !== output && unit.theory) {
      const folder = relative(importer.root.folder, inBuildFolder(unit.theory.workspace, unit.theory.folder));
      complain({ kind: 'builtByDune', path: source, folder, name: unit.theory.name });
    } else if (here !== there) {
      complain({ kind: 'otherVersion', path: source, here, there });
    } else if (!links.units.some((link) => link.unit === unit)) {
      links.units.push({ unit, line: wanted.line });
    }
  }

  /** A project that only points at a folder of compiled files, as at a vendored library, does not own them. */
  #isOwn(output: string): boolean {
    // A `.glob` shows that it was compiled here.
    if (this.snapshot.kind(output.replace(/vo$/, 'glob'))) return true;
    const mapping = mappingOf(this.root(output).projectFile?.flags.loadPath ?? [], output);
    return mapping !== undefined && librariesIn(this.snapshot, [mapping]).some(({ source }) => source);
  }

  async #load(importer: Unit, { name, line }: Import, links: Links): Promise<void> {
    const file = name.endsWith('.v') ? name : `${name}.v`;
    const inLoadPath = librariesIn(this.snapshot, importer.flags.loadPath).find(({ source }) =>
      source?.endsWith(`/${file}`),
    );
    const direct = resolve(homeOf(importer), file);
    const path = this.snapshot.content(direct) ? direct : (inLoadPath?.source ?? direct);
    if (path in links.inputs) return;
    const loaded = sourceOf(this.snapshot, path);
    links.inputs[path] = loaded?.digest ?? null;
    await this.#follow(importer, loaded?.imports.map((each) => ({ ...each, line })) ?? [], links);
  }

  /** Rocq looks for the file in each folder that has the logical name. */
  #extra({ flags }: Unit, { from = '', name }: Import, links: Links): void {
    const paths = flags.loadPath
      .filter((mapping) => `${from}.`.startsWith(mapping.name && `${mapping.name}.`))
      .map((mapping) => join(inSourceFolder(mapping.folder), ...nameParts(from.slice(mapping.name.length)), name));
    const present = paths.filter((path) => this.snapshot.content(path));
    for (const path of present[0] ? present : paths) links.inputs[path] = this.snapshot.content(path)?.digest ?? null;
  }

  async #describe(file: string, imports: readonly Import[] | undefined, importer: Unit | undefined): Promise<Unit> {
    const root = this.root(file);
    const toolchain = await remember(this.#toolchains, root.folder, () =>
      this.services.toolchains.of(this.snapshot, root),
    );
    const theory = this.#prefersMake(root, toolchain, file) ? undefined : root.theory;
    const output = `${theory ? inBuildFolder(theory.workspace, file) : file}o`;
    let flags = theory
      ? await this.services.dune.flags(this.snapshot, theory, file, toolchain)
      : (root.projectFile?.flags ?? NO_FLAGS);
    if (!mappingOf(flags.loadPath, output)) {
      if (importer) return { ...importer, file, output, theory, module: logicalName(importer.flags.loadPath, output) };
      flags = this.#withCurrentFolder(flags, root, imports ?? this.source(file).imports);
    }
    return { file, root, toolchain, flags, module: logicalName(flags.loadPath, output), output, theory };
  }

  /** A `_CoqProject` beside the dune files counts where there is no dune, or where `make` is what people run. */
  #prefersMake({ folder, projectFile, theory }: Root, { dune }: Toolchain, file: string): boolean {
    if (!projectFile || !theory) return false;
    if (!dune) return true;
    return mappingOf(projectFile.flags.loadPath, file) !== undefined && isCompiledInPlace(this.snapshot, folder);
  }

  /** coqc also finds libraries in the folder that it runs in. Our provers run elsewhere, and need to be told. */
  #withCurrentFolder(flags: Flags, { folder }: Root, imports: readonly Import[]): Flags {
    const here: Mapping = { flag: '-Q', folder, name: '' };
    const isHere = (name: string): boolean =>
      ['v', 'vo'].some((type) => this.snapshot.kind(join(folder, `${name}.${type}`)));
    const used = imports.some(({ kind, from, name }) => kind === 'Require' && !from && isHere(name));
    return used && !mappingOf(flags.loadPath, folder) ? { ...flags, loadPath: [here, ...flags.loadPath] } : flags;
  }
}

export function hasNoSource(output: string): Problem {
  return { kind: 'noSource', output, source: inSourceFolder(output).slice(0, -1) };
}

/** The files that import `file`, at any remove. */
export function dependentsOf(file: string, edges: readonly { from: string; to: string }[]): string[] {
  const importers = new Map<string, string[]>();
  for (const { from, to } of edges) remember(importers, to, () => []).push(from);
  const found = new Set([file]);
  for (const each of found) for (const importer of importers.get(each) ?? []) found.add(importer);
  return [...found].slice(1);
}

export function remember<K, V>(memory: Map<K, V>, key: K, make: () => V): V {
  if (!memory.has(key)) memory.set(key, make());
  return memory.get(key) as V;
}
