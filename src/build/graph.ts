// The import graph across roots, as one snapshot has it.

import { basename, dirname, join, relative } from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Snapshot } from '../files/snapshot.js';
import type { Mapping } from '../messages/environment.js';
import { Fault, keepsChanging } from '../messages/fault.js';
import { type Diagnostic, errorAt } from '../messages/findings.js';
import type { Problem } from '../messages/remarks.js';
import { remember } from '../messages/remember.js';
import { isWithin } from '../process/paths.js';
import { inBuildFolder, inSourceFolder, workspaceOf } from '../project/dune-theory.js';
import { mappingOf, preloadedBy } from '../project/flags.js';
import { readableRootOf, type Root, rootOf } from '../project/root.js';
import type { Toolchain } from '../project/toolchain.js';
import { fullName, type Import } from '../syntax/imports.js';
import { lastPart } from '../syntax/sentence.js';
import type { Bytes } from '../syntax/source.js';
import {
  installedLoadPath,
  isInstalled,
  librariesIn,
  productIndex,
  type Provided,
  resolveLibrary,
} from './load-path.js';
import type { Product } from '../build-systems/make/learning.js';
import { isOutOfDate } from '../build-systems/make/make.js';
import { addExtraDependency, loadedBy, type OtherInputs } from './other-inputs.js';
import { sourceOf, unmergedIn } from './source.js';
import { globBeside, type Unit, withToolchain } from './unit.js';
import { Units, type UnitServices } from './units.js';

export interface Links extends OtherInputs {
  units: { unit: Unit; line: number }[];
  /** Compiled libraries that are not ours to build. */
  prebuilt: string[];
  /** Those of them in a `_build`, which only dune can tell generated from left over. */
  generated: { output: string; workspace: string; line: number }[];
  /** The line that first loads an OCaml plugin that is not part of Rocq. */
  pluginLine?: number;
  /** Imports that must not be served, although Rocq might. */
  problems: Diagnostic[];
  /** Imports that nothing provides, which are left for Rocq to refuse. */
  missing: Import[];
}

const OWN_PLUGINS = /^ML Module(?: ?"(?:\w+:)?(?:coq-core|rocq-runtime)\.plugins\.\w+")+ ?\.$/;
const FILES_BETWEEN_YIELDS = 64;

export class Graph {
  readonly #describer: Units;
  readonly #units = new Map<string, Promise<Unit>>();
  readonly #links = new Map<Unit, Promise<Links>>();
  readonly #wanted = new Set<string>();
  readonly #generations = new Map<string, Promise<Problem | undefined>>();
  /** The sources that a rule fails to make again. */
  readonly #ungenerated = new Map<string, Diagnostic>();

  constructor(
    private readonly services: UnitServices,
    readonly snapshot: Snapshot,
    private readonly signal: AbortSignal,
    describer = new Units(services, snapshot, signal),
    /** In place of each project's own. */
    private readonly toolchain?: Toolchain,
  ) {
    this.#describer = describer;
  }

  /** With unsaved files laid over the disk. make and dune see only the disk, so their flags stay what they are. */
  with(files: ReadonlyMap<string, Bytes | undefined>): Graph {
    const snapshot = this.snapshot.with(files);
    return new Graph(this.services, snapshot, this.signal, this.#describer.over(snapshot), this.toolchain);
  }

  /** The same files and flags under another toolchain. It serves overlays only. */
  under(toolchain: Toolchain): Graph {
    return new Graph(this.services, this.snapshot, this.signal, this.#describer, toolchain);
  }

  /** For a look at sources that the answer does not rest on. Their flags still count. */
  unrecorded(): Graph {
    return new Graph(this.services, this.snapshot.unrecorded(), this.signal, this.#describer, this.toolchain);
  }

  root(file: string): Root {
    return rootOf(this.snapshot, dirname(file), this.services.config);
  }

  readableRoot(file: string): Root | undefined {
    return readableRootOf(this.snapshot, dirname(file), this.services.config);
  }

  /** `imports` stand in for those on the disk. A file in no project is compiled as its `importer` sees it. */
  unit(file: string, imports?: readonly Import[], importer?: Unit): Promise<Unit> {
    return remember(this.#units, file, () => this.#describe(file, imports, importer));
  }

  listedOutside(unit: Unit): string[] {
    return this.#describer.listedOutside(unit);
  }

  links(unit: Unit): Promise<Links> {
    return remember(this.#links, unit, async () => {
      const links = await this.resolve(unit, this.source(unit.file).imports);
      links.problems.unshift(...unmergedIn(this.snapshot, unit.file));
      return links;
    });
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
      if (done.size % FILES_BETWEEN_YIELDS === FILES_BETWEEN_YIELDS - 1) await yieldToEventLoop();
      path.add(unit);
      for (const link of (await this.links(unit)).units) await visit(link.unit);
      path.delete(unit);
      done.add(unit);
    };
    for (const unit of units) await visit(unit);
    this.#startOverIfMakeWrote(units[0]?.file ?? '');
    return { order: [...done], cycles };
  }

  async resolve(importer: Unit, imports: readonly Import[]): Promise<Links> {
    const links: Links = { units: [], prebuilt: [], generated: [], inputs: {}, problems: [], missing: [] };
    await this.#follow(importer, [...preloadedBy(importer.flags), ...imports], links);
    const ungenerated = this.#ungenerated.get(importer.file);
    if (ungenerated) links.problems.push(ungenerated);
    const [missing] = links.missing;
    const means = missing && this.#otherMeansToFind(importer, links);
    if (means)
      links.problems.push(errorAt(importer.file, missing.line, { kind: 'untracked', name: fullName(missing), means }));
    return links;
  }

  /** Whether a library with this last part has been looked for, or looked at, so far. */
  mayImport(name: string): boolean {
    return this.#wanted.has(name) || [...this.#units.keys()].some((file) => basename(file, '.v') === name);
  }

  /** Runs what make has to for the file itself. The call starts over if that writes anything. */
  async settle(file: string): Promise<void> {
    await this.unit(file, []);
    this.#startOverIfMakeWrote(file);
  }

  /** Without its Makefile's flags, a file that has no others would be compiled under a name that breaks the real build. */
  async refuseIfUnbuildable(unit: Unit): Promise<void> {
    if (!unit.obstacle || unit.root.projectFile) return;
    await this.#describer.forgetPlan(unit);
    throw new Fault('bad_project_file', unit.obstacle);
  }

  /** Has make generate the missing sources below a folder that the units' builds would. Returns what fails. */
  async generateAll(units: readonly Unit[], folder: string): Promise<Diagnostic[]> {
    const failures: Diagnostic[] = [];
    for (const product of [...new Set(units.map(({ plan }) => plan))].flatMap((plan) => plan?.generated ?? [])) {
      const problem =
        isWithin(folder, product.path) && !this.snapshot.kind(product.path) && (await this.#generate(product));
      if (problem) failures.push(errorAt(product.path, 1, problem));
    }
    this.#startOverIfMakeWrote(folder);
    return failures;
  }

  /** With these Rocq may find a library that we do not, and that would then go stale unseen. */
  #otherMeansToFind({ file, flags }: Unit, { inputs }: Links): string | undefined {
    const texts = [file, ...Object.keys(inputs)].map((path) => this.snapshot.content(path)?.bytes ?? '');
    const flag = flags.options.find(([name]) => name === '-package' || name === '-coqlib')?.[0];
    return flag ?? /\bAdd\s+(?:Rec\s+)?LoadPath(?=\s+")/.exec(texts.join())?.[0];
  }

  async #follow(importer: Unit, imports: readonly Import[], links: Links): Promise<void> {
    for (const wanted of imports) {
      this.#wanted.add(lastPart(basename(wanted.name, '.v')));
      if (wanted.kind === 'Load') await this.#load(importer, wanted, links);
      if (wanted.kind === 'Extra') addExtraDependency(this.snapshot, importer, wanted, links);
      if (wanted.kind === 'Plugin' && !OWN_PLUGINS.test(wanted.name)) links.pluginLine ??= wanted.line;
      if (wanted.kind !== 'Require') continue;
      const candidates = this.#candidates(importer, wanted);
      const problem =
        !candidates.some(({ source, installed }) => source ?? installed) && (await this.#provide(importer, wanted));
      if (problem) links.problems.push(errorAt(importer.file, wanted.line, problem));
      else if (candidates.length === 0 && !wanted.optional) links.missing.push(wanted);
      for (const provided of candidates) await this.#link(importer, wanted, provided, links);
    }
  }

  #candidates({ flags, toolchain, output, root, file }: Unit, wanted: Import): Provided[] {
    const { snapshot } = this;
    const isOwn = ({ folder }: Mapping): boolean =>
      (root.marked && isWithin(folder, file) && !isWithin(toolchain.library, folder)) ||
      !isInstalled(snapshot, toolchain, folder);
    const own = resolveLibrary(snapshot, wanted, flags.loadPath.filter(isOwn));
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
    } else if (unit.output !== output && this.#describer.claimForMake(unit.theory ? unit : importer)) {
      throw new Fault('interrupted', { kind: 'makeWrote', path: source });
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
    if (this.snapshot.kind(globBeside({ output }))) return true;
    const mapping = mappingOf(this.root(output).projectFile?.flags.loadPath ?? [], output);
    return mapping !== undefined && librariesIn(this.snapshot, [mapping]).some(({ source }) => source);
  }

  async #load(importer: Unit, wanted: Import, links: Links): Promise<void> {
    const path = loadedBy(this.snapshot, importer, wanted);
    if (path in links.inputs) return;
    const loaded = sourceOf(this.snapshot, path);
    links.inputs[path] = loaded?.digest ?? null;
    await this.#follow(importer, loaded?.imports.map((each) => ({ ...each, line: wanted.line })) ?? [], links);
  }

  async #describe(file: string, imports: readonly Import[] | undefined, importer: Unit | undefined): Promise<Unit> {
    const unit = await this.#describer.describe(file, () => imports ?? this.source(file).imports, importer);
    const product = unit.plan?.generated.find(({ path }) => path === file);
    const problem = product && (await this.#generate(product));
    if (problem) this.#ungenerated.set(file, errorAt(file, 1, problem));
    return this.toolchain ? withToolchain(unit, this.toolchain) : unit;
  }

  /** Has make generate the source that an import lacks, if a rule can. */
  async #provide({ flags, toolchain, plan }: Unit, wanted: Import): Promise<Problem | undefined> {
    const name = `${lastPart(wanted.name).replace(/\.v$/, '')}.v`;
    const plans = plan ? [plan] : [];
    for (const { folder } of flags.loadPath)
      if (
        !isInstalled(this.snapshot, toolchain, folder) &&
        !workspaceOf(folder) &&
        this.readableRoot(join(folder, name))
      )
        plans.push(...(await this.#describer.plansFor(join(folder, name))));
    const product = plans
      .flatMap(({ generated }) => generated)
      .find(({ path }) => basename(path) === name && mappingOf(flags.loadPath, path));
    return product && this.#generate(product);
  }

  #generate(product: Product): Promise<Problem | undefined> {
    return remember(this.#generations, product.path, async () => {
      this.snapshot.content(product.path);
      if (!isOutOfDate(this.snapshot, product)) return undefined;
      this.#describer.ranMake = true;
      return this.services.make.make(this.snapshot, product, this.signal);
    });
  }

  #startOverIfMakeWrote(file: string): void {
    if (this.#describer.ranMake && !this.snapshot.holds())
      throw new Fault('interrupted', { kind: 'makeWrote', path: file });
    this.#describer.ranMake = false;
  }
}

export function hasNoSource(output: string): Problem {
  return { kind: 'noSource', output, source: inSourceFolder(output).slice(0, -1) };
}
