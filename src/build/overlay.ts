// An exact build of a graph in a scratch folder: for text that is not saved, or not any more. It leaves the tree alone.

import { randomUUID } from 'node:crypto';
import { basename, dirname, join } from 'node:path';
import { read } from '../files/access.js';
import type { Snapshot } from '../files/snapshot.js';
import type { Mapping } from '../messages/environment.js';
import { Fault } from '../messages/fault.js';
import { type Diagnostic, isError } from '../messages/findings.js';
import type { Operation, Operations, OutcomeOf, Query, Response } from '../messages/request.js';
import { isWithin } from '../process/paths.js';
import { mappingOf } from '../project/flags.js';
import type { Toolchain } from '../project/toolchain.js';
import { Document, isFinished } from '../syntax/document.js';
import { doubtsAbout } from '../syntax/failed-lemmas.js';
import { titleOf } from '../syntax/names.js';
import type { Bytes } from '../syntax/source.js';
import { Build } from './build.js';
import { Builder, type BuildOptions, type BuildServices } from './builder.js';
import type { Products } from './compiler.js';
import type { Blocked, Stale } from './freshness.js';
import type { Graph, Links } from './graph.js';
import { type Inputs, recipeOf } from './inputs.js';
import { isInstalled } from './load-path.js';
import { possibleWriters } from './other-outputs.js';
import { describe, planOn, type Prepared } from './plan.js';
import { requirementsOf } from './source.js';
import { compiledName, globBeside, type Unit } from './unit.js';
import type { UnitServices } from './units.js';
import { View } from './view.js';

export type OverlayServices = UnitServices & BuildServices;

export interface BuiltFile {
  /** Its key in the store, if it can have one. */
  key?: string;
  /** Present if its own text fails with these, and another was compiled in its place. */
  errors?: Diagnostic[];
  /** As in an environment, for the proofs that the other text admits. */
  inDoubt?: Record<string, string>;
}

/** Gives a text to try in place of one that fails. */
export type Fallback = (
  build: OverlayBuild,
  unit: Unit,
  bytes: Bytes,
  errors?: Diagnostic[],
) => Promise<Bytes | undefined>;

export interface OverlayOptions extends BuildOptions {
  fallback?: Fallback;
  /** A file that is never taken from the tree, where anyone may have put its compiled form. */
  distrusted?: string;
  /** Another text to compile for a file that the tree has not built. */
  textOf?: (unit: Unit) => Bytes | undefined;
  onProducts?: (unit: Unit, text: Bytes, products: Products) => void;
  askWorker: (file: string, bytes: Bytes, operation: Operation, prepared: Prepared) => Promise<Response>;
}

/** What is compiled here goes into the store under the key that the tree's build has for the same text. */
export class OverlayBuild {
  readonly #view: View;
  readonly #builder: Builder<BuiltFile>;
  /** The files that are compiled just as in the tree, or in the parent. */
  readonly #shared = new Set<Unit>();
  /** For the view's own files, which come and go. */
  readonly #scratch: Snapshot;
  /** The folders on load paths that the view leaves as they are. */
  readonly #installed = new Set<string>();
  /** Whether it loads compiled files of a copy, which lie where Slurm's nodes cannot see them. */
  #local = false;
  readonly #survey: Build;
  /** The files whose other texts are waiting for their imports, with all that those need. */
  readonly #waits = new Set<{ unit: Unit; needs: readonly Unit[] }>();

  /** Without a `parent`, the graph is the disk's. */
  private constructor(
    private readonly services: OverlayServices,
    readonly graph: Graph,
    private readonly folder: string,
    private readonly options: OverlayOptions,
    private readonly fallback?: Fallback,
    private readonly parent?: OverlayBuild,
    /** For a copy of the parent's tree in another folder: the parent's path for each of its own. */
    private readonly original?: (path: string) => string,
  ) {
    this.#scratch = graph.snapshot.unrecorded();
    this.#view = new View(join(folder, randomUUID()), ({ folder }) => !this.#installed.has(folder));
    this.#survey = parent ? parent.#survey : new Build(services, graph, { ...options, dryRun: true });
    // Plugins and what dune rules generate are the tree's, or the copy's, and are built there.
    const delegated = parent && !original ? parent.#builder.delegated : undefined;
    const destination = { view: this.#view, settle: (inputs: Inputs) => this.#settle(inputs) };
    this.#builder = new Builder<BuiltFile>(services, graph, options, destination, delegated);
  }

  /** Everything that it and its descendants hold goes once `use` is done. */
  static async of<T>(
    services: OverlayServices,
    graph: Graph,
    options: OverlayOptions,
    use: (build: OverlayBuild) => Promise<T>,
  ): Promise<T> {
    const needless = new AbortController();
    const signal = AbortSignal.any([options.signal, needless.signal]);
    return (services.slurm ?? services.compiler.jobs).withFolder((folder) =>
      use(new OverlayBuild(services, graph, folder, { ...options, signal }, options.fallback)).finally(() =>
        needless.abort(),
      ),
    );
  }

  /** The build with other texts. It shares every compiled file that they do not reach. */
  with(files: ReadonlyMap<string, Bytes | undefined>, fallback = this.fallback): OverlayBuild {
    return new OverlayBuild(this.services, this.graph.with(files), this.folder, this.options, fallback, this);
  }

  /** The build of a copy of this tree, by the copy's own flags. It shares every compiled file that is the same in both. */
  ofCopy(graph: Graph, original: (path: string) => string, fallback = this.fallback): OverlayBuild {
    return new OverlayBuild(this.services, graph, this.folder, this.options, fallback, this, original);
  }

  /** The build of the same texts by another toolchain. */
  under(toolchain: Toolchain): OverlayBuild {
    return new OverlayBuild(this.services, this.graph.under(toolchain), this.folder, this.options, this.fallback);
  }

  /** The file as this build has compiled it, with a load path on which it can be required. */
  async library(file: string): Promise<(BuiltFile & { unit: Unit }) | Blocked> {
    const unit = await this.graph.unit(file);
    await this.run([file]);
    const status = unlessStale(unit, await this.#builder.status(unit));
    return 'culprit' in status ? status : { ...status, unit: this.#requirable(this.#view.unit(unit)) };
  }

  /** Builds the files and all that they need, and goes on past failures. */
  async run(files: readonly string[]): Promise<Map<string, BuiltFile | Blocked>> {
    const units = await Promise.all(files.map((file) => this.graph.unit(file)));
    const statuses = [...(await this.#builder.run(units))];
    return new Map(statuses.map(([unit, status]) => [unit.file, unlessStale(unit, status)]));
  }

  /** The files that it is done with so far. */
  get settled(): Set<string> {
    return new Set([...this.#builder.settled.keys()].map(({ file }) => file));
  }

  bytesOf(file: string): Bytes {
    return read(this.graph.snapshot, file);
  }

  /** Undefined unless the file's own text compiles. */
  async globOf(file: string): Promise<string | undefined> {
    const status = (await this.run([file])).get(file);
    if (hasErrors(status)) return undefined;
    return this.#scratch.text(this.#view.pathOf(globBeside(await this.graph.unit(file))));
  }

  /** Puts an operation to a prover that sees this build. */
  async ask<K extends keyof Operations>(
    file: string,
    operation: Operation<K>,
    bytes = this.bytesOf(file),
  ): Promise<Response<OutcomeOf<K>> | Blocked> {
    const prepared = await this.prepare(file, bytes);
    if ('culprit' in prepared) return prepared;
    return (await this.options.askWorker(file, bytes, operation as Operation, prepared)) as Response<OutcomeOf<K>>;
  }

  /** Before a line, or at the end of the file. */
  async query(file: string, command: Query, argument: string, line?: number): Promise<OutcomeOf<'query'> | Blocked> {
    const answer = await this.ask(file, { kind: 'query', place: { line }, commands: [command], argument, imports: [] });
    return 'culprit' in answer ? answer : answer.outcome;
  }

  /** Builds all that a text imports. */
  async prepare(file: string, bytes: Bytes): Promise<Prepared | Blocked> {
    const request = { file, extra: [], ...requirementsOf(bytes) };
    const plan = await planOn(this.services, this.graph, request);
    if ('culprit' in plan) return plan;
    const statuses = await this.#runFor(plan.unit, plan.direct);
    if (!statuses) return { culprit: file, diagnostics: [] };
    for (const status of statuses.values()) if ('culprit' in status) return status;
    const { delegated } = this.#builder;
    const plugins = unlessStale(plan.unit, await delegated.refresh(plan.unit, plan.own));
    if ('culprit' in plugins) return plugins;
    this.#open(plan.unit, plan.own);
    const prepared = await describe(plan, delegated.plugins, this.#view, this.#scratch);
    const formerVariables = await this.services.passed.formerIn(this.graph.snapshot, plan.unit);
    const doubts = [...statuses.values()].flatMap((status) =>
      Object.entries(('inDoubt' in status && status.inDoubt) || {}),
    );
    const inDoubt = doubts[0] && Object.fromEntries(doubts);
    return { ...prepared, environment: { ...prepared.environment, formerVariables, inDoubt } };
  }

  /** Undefined if that would never end: the fallbacks of two files may each try a text that imports the other. */
  async #runFor(unit: Unit, imports: readonly Unit[]): Promise<Map<string, BuiltFile | Blocked> | undefined> {
    const wait = { unit, needs: (await this.graph.closure(imports)).order };
    const awaited = new Set(wait.needs);
    for (const each of awaited)
      for (const other of this.#waits) if (other.unit === each) for (const next of other.needs) awaited.add(next);
    if (awaited.has(unit) && !this.#builder.settled.has(unit)) return undefined;
    this.#waits.add(wait);
    return this.run(imports.map(({ file }) => file)).finally(() => this.#waits.delete(wait));
  }

  /**
   * Of two libraries with one name, Coq 8 takes the one that is mapped last, so the file gets a last folder of its own.
   * Rocq 9 takes neither.
   */
  #requirable(unit: Unit): Unit {
    const { file, flags, toolchain } = unit;
    const module = compiledName(unit);
    if (!toolchain.version.startsWith('8.') && module === unit.module && mappingOf(flags.loadPath, unit.output))
      return unit;
    const alone = join('/.alone', file, basename(unit.output));
    this.#view.link(alone, unit.output);
    const output = this.#view.pathOf(alone);
    const last: Mapping = { flag: '-Q', folder: dirname(output), name: module.slice(0, -1).join('.') };
    return { ...unit, module, output, flags: { ...flags, loadPath: [...flags.loadPath, last] } };
  }

  #open(unit: Unit, links: Links): void {
    for (const { folder } of unit.flags.loadPath)
      if (isInstalled(this.#scratch, unit.toolchain, folder)) this.#installed.add(folder);
    this.#view.open(this.#scratch, unit, links);
  }

  async #settle(inputs: Inputs): Promise<BuiltFile | Blocked> {
    const { unit, links, imported } = inputs;
    const { scratch } = this.services.compiler.jobs.children;
    this.#local ||= [...imported.foreign.keys()].some((path) => isWithin(scratch, path));
    this.#open(unit, links);
    const shared = await this.#share(inputs);
    if (shared && !Array.isArray(shared)) return shared;
    const own = this.options.textOf?.(unit) ?? this.bytesOf(unit.file);
    const errors = shared ?? (await this.#compile(inputs, own));
    if (!errors) return { key: inputs.key(own) };
    const other = await this.fallback?.(this, unit, own, errors);
    const left = other === undefined || other === own ? errors : await this.#compile(inputs, other);
    return left
      ? { culprit: unit.file, diagnostics: left }
      : { key: inputs.key(other), errors, inDoubt: other && doubtsIn(own, other) };
  }

  /** Takes the tree's compiled file, or the parent's, if all that went into it is the same. Under another fallback it takes only the errors. */
  async #share(inputs: Inputs): Promise<BuiltFile | Blocked | Diagnostic[] | undefined> {
    const { parent, original = (path: string): string => path } = this;
    const { unit, links } = inputs;
    const { file, output } = unit;
    if (!links.units.every((link) => this.#shared.has(link.unit))) return undefined;
    if (parent && (await recipeOf(parent.graph, original(file))) !== (await recipeOf(this.graph, file, original)))
      return undefined;
    const theirs = parent ? (await parent.run([original(file)])).get(original(file)) : await this.#inTree(inputs);
    if (!theirs) return undefined;
    if (hasErrors(theirs) && parent?.fallback !== this.fallback)
      return 'errors' in theirs && original(file) === file ? theirs.errors : undefined;
    const twin = parent ? await parent.graph.unit(original(file)) : unit;
    const placeOf = (path: string): string => (parent ? parent.#view.pathOf(path) : path);
    this.#view.link(output, placeOf(twin.output));
    this.#view.link(globBeside(unit), placeOf(globBeside(twin)));
    this.#shared.add(unit);
    return theirs;
  }

  async #inTree(inputs: Inputs): Promise<BuiltFile | undefined> {
    if (inputs.unit.file === this.options.distrusted) return undefined;
    const status = (await this.#survey.run([inputs.unit])).get(inputs.unit);
    return status && 'compiled' in status ? { key: inputs.key() } : undefined;
  }

  /** Returns the errors, if it fails. */
  async #compile(inputs: Inputs, text: Bytes): Promise<Diagnostic[] | undefined> {
    const { unit, links } = inputs;
    const [key, used] = [inputs.key(text), this.#scratch.unrecorded()];
    // Some are links to the tree's, which another build may replace meanwhile.
    for (const path of inputs.imported.compiled) used.stat(path);
    const { how, diagnostics } = await this.#builder.produce(inputs, text, {
      product: 'compiled',
      signature: inputs.signature,
      keys: key ? [key] : [],
      local: this.#local,
      install: (products) => {
        const { vo, glob } = products;
        this.options.onProducts?.(unit, text, products);
        if (vo) this.#view.write(unit.output, vo);
        if (glob) this.#view.write(globBeside(unit), glob);
      },
      // The tree's build must run a file that writes others, as `Extraction` does.
      keyAfter: () => (used.holds() && !possibleWriters(this.#scratch, text, links)[0] ? key : undefined),
    });
    return how === 'failed' ? diagnostics.filter(isError) : undefined;
  }
}

function doubtsIn(own: Bytes, other: Bytes): Record<string, string> {
  const { items, proofs } = new Document(own);
  const finished = new Set(new Document(other).proofs.filter(isFinished).map(titleOf));
  return doubtsAbout(
    items,
    proofs.filter((proof) => isFinished(proof) && !finished.has(titleOf(proof))),
  );
}

function unlessStale<T extends object>({ file }: Unit, outcome: T | Stale): T {
  if ('stale' in outcome) throw new Fault('stale_dependency', { kind: 'notBuilding', stale: [file] });
  return outcome;
}

export function hasErrors(status: BuiltFile | Blocked | undefined): boolean {
  return !!status && ('culprit' in status || status.errors !== undefined);
}
