// An exact build of a graph in a scratch folder: for text that is not saved, or not any more. It leaves the tree alone.

import { randomUUID } from 'node:crypto';
import { dirname, join } from 'node:path';
import { read } from '../files/access.js';
import type { Snapshot } from '../files/snapshot.js';
import { Fault } from '../messages/fault.js';
import { type Diagnostic, isError } from '../messages/findings.js';
import { remember } from '../messages/remember.js';
import type { Operation, Operations, OutcomeOf, Response } from '../messages/request.js';
import { importsOf, pathsIn } from '../syntax/imports.js';
import { split } from '../syntax/lexer.js';
import { type Bytes, Source, toBuffer } from '../syntax/source.js';
import { Build, type BuildOptions, type BuildServices, describeCycle } from './build.js';
import { type Compiler, type Products, productsOf } from './compiler.js';
import type { Blocked } from './freshness.js';
import type { Graph, Links } from './graph.js';
import { isInstalled } from './load-path.js';
import { mayWrite } from './other-outputs.js';
import { describe, namedBy, planOn, type Prepared } from './plan.js';
import { unplaced } from './producer.js';
import { ingredientsOf, sha256, storeKeyOf } from './store-key.js';
import type { Unit } from './unit.js';
import type { UnitServices } from './units.js';
import { View } from './view.js';

const OUTSIDE = 'rocq_quarry_outside';

export type OverlayServices = UnitServices & BuildServices & { compiler: Compiler };

export interface Placed {
  /** Its key in the store, if it can have one. */
  key?: string;
  /** Present if its own text fails with these, and another was compiled in its place. */
  errors?: Diagnostic[];
}

/** Gives a text to try in place of one that fails. */
export type StandIn = (build: OverlayBuild, unit: Unit, bytes: Bytes) => Promise<Bytes | undefined>;

export interface OverlayOptions extends BuildOptions {
  standIn?: StandIn;
  askWorker: (file: string, bytes: Bytes, operation: Operation, prepared: Prepared) => Promise<Response>;
}

/** What is compiled here goes into the store under the key that the tree's build has for the same text. */
export class OverlayBuild {
  readonly #view: View;
  readonly #statuses = new Map<Unit, Promise<Placed | Blocked>>();
  /** The files that are compiled just as in the tree, or in the parent. */
  readonly #shared = new Set<Unit>();
  /** For the view's own files, which come and go. */
  readonly #scratch: Snapshot;
  /** The folders on load paths that the view leaves as they are. */
  readonly #installed = new Set<string>();
  readonly #tree: { build: Build; survey: Build };
  #done = 0;

  /** Without a `parent`, the graph is the disk's. */
  private constructor(
    private readonly services: OverlayServices,
    readonly graph: Graph,
    private readonly folder: string,
    private readonly options: OverlayOptions,
    private readonly standIn?: StandIn,
    private readonly parent?: OverlayBuild,
  ) {
    this.#scratch = graph.snapshot.unrecorded();
    this.#view = new View(join(folder, randomUUID()), ({ folder }) => !this.#installed.has(folder));
    this.#tree = parent
      ? parent.#tree
      : {
          build: new Build(services, graph, options),
          survey: new Build(services, graph, { ...options, dryRun: true }),
        };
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
    return services.compiler.jobs.withFolder((folder) =>
      use(new OverlayBuild(services, graph, folder, { ...options, signal }, options.standIn)).finally(() =>
        needless.abort(),
      ),
    );
  }

  /** The build with other texts. It shares every compiled file that they do not reach. */
  with(files: ReadonlyMap<string, Bytes | undefined>, standIn = this.standIn): OverlayBuild {
    return new OverlayBuild(this.services, this.graph.with(files), this.folder, this.options, standIn, this);
  }

  /** Builds the files and all that they need, and goes on past failures. */
  async run(files: readonly string[]): Promise<Map<string, Placed | Blocked>> {
    const units = await Promise.all(files.map((file) => this.graph.unit(file)));
    const { order, cycles } = await this.graph.closure(units);
    for (const cycle of cycles) {
      const blocked = Promise.resolve(await describeCycle(this.graph, cycle));
      for (const unit of cycle) this.#statuses.set(unit, blocked);
    }
    const statuses = order.map(async (unit) => [unit.file, await this.#status(unit)] as const);
    // Every job settles before a fault is passed on, so that none goes unobserved.
    await Promise.allSettled(statuses);
    return new Map(await Promise.all(statuses));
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

  /** Puts an operation to a prover that sees this build. From `outside`, the text requires the file and is not part of it. */
  async ask<K extends keyof Operations>(
    file: string,
    operation: Operation<K>,
    { bytes = this.bytesOf(file), outside = false } = {},
  ): Promise<Response<OutcomeOf<K>> | Blocked> {
    const prepared = await this.#prepare(file, bytes);
    if ('culprit' in prepared) return prepared;
    const { environment } = prepared;
    const [path, world] = outside
      ? [join(dirname(file), `${OUTSIDE}.v`), { ...environment, module: [OUTSIDE], id: `${environment.id} outside` }]
      : [file, environment];
    const response = await this.options.askWorker(path, bytes, operation as Operation, {
      ...prepared,
      environment: world,
    });
    return response as Response<OutcomeOf<K>>;
  }

  async #prepare(file: string, bytes: Bytes): Promise<Prepared | Blocked> {
    const request = { file, imports: importsOf(new Source(bytes)), extra: [], paths: pathsIn(bytes) };
    const plan = await planOn(this.services, this.graph, request);
    if ('culprit' in plan) return plan;
    const statuses = await this.run(plan.direct.map((unit) => unit.file));
    for (const status of statuses.values()) if ('culprit' in status) return status;
    const plugins = await this.#open(plan.unit, plan.own);
    if ('culprit' in plugins) return plugins;
    return describe(plan, [...this.#tree.build.pluginPaths].sort(), this.#view, this.#scratch);
  }

  #status(unit: Unit): Promise<Placed | Blocked> {
    return remember(this.#statuses, unit, async () => {
      const links = await this.graph.links(unit);
      if (links.problems[0]) return { culprit: unit.file, diagnostics: links.problems };
      const keys: (string | undefined)[] = [];
      for (const link of links.units) {
        const status = await this.#status(link.unit);
        if ('culprit' in status) return status;
        keys.push(status.key);
      }
      const plugins = await this.#open(unit, links);
      if ('culprit' in plugins) return plugins;
      const compiled = [
        ...links.units.map((link) => this.#view.pathOf(link.unit.output)),
        ...links.prebuilt,
        ...plugins.paths,
      ];
      const ingredients = ingredientsOf(this.#scratch, unit, links, keys, compiled);
      const keyOf = (bytes: Bytes): string | undefined =>
        ingredients && storeKeyOf({ ...ingredients, source: sha256(toBuffer(bytes)) });
      const status = (await this.#share(unit, links, keyOf)) ?? (await this.#make(unit, links, keyOf));
      this.#done++;
      return status;
    });
  }

  /** Plugins and what dune rules generate are the tree's, and are built there. */
  async #open(unit: Unit, links: Links): Promise<{ paths: string[] } | Blocked> {
    const { build } = this.#tree;
    const plugins = (await build.generate(unit, links)) ?? (await build.plugins(unit, links));
    if ('stale' in plugins) throw new Fault('stale_dependency', { kind: 'notBuilding', stale: [unit.file] });
    for (const { folder } of unit.flags.loadPath)
      if (isInstalled(this.#scratch, unit.toolchain, folder)) this.#installed.add(folder);
    this.#view.open(this.#scratch, unit.flags.loadPath);
    for (const path of [...Object.keys(links.inputs), ...links.generated.map(({ output }) => output)]) {
      const bytes = this.#scratch.content(path)?.bytes;
      if (bytes !== undefined) this.#view.write(path, toBuffer(bytes));
    }
    return plugins;
  }

  /** Takes the tree's compiled file, or the parent's, if all that went into it is the same. */
  async #share(
    unit: Unit,
    links: Links,
    keyOf: (bytes: Bytes) => string | undefined,
  ): Promise<Placed | Blocked | undefined> {
    const { parent } = this;
    const { file, output } = unit;
    if (!links.units.every((link) => this.#shared.has(link.unit))) return undefined;
    if (parent && (await recipeOf(parent.graph, file)) !== (await recipeOf(this.graph, file))) return undefined;
    const theirs = parent ? (await parent.run([file])).get(file) : await this.#inTree(unit, keyOf(this.bytesOf(file)));
    if (!theirs || (hasErrors(theirs) && parent?.standIn !== this.standIn)) return undefined;
    for (const path of [output, globBeside(unit)]) this.#view.link(path, parent ? parent.#view.pathOf(path) : path);
    this.#shared.add(unit);
    return theirs;
  }

  async #inTree(unit: Unit, key: string | undefined): Promise<Placed | undefined> {
    const status = (await this.#tree.survey.run([unit])).get(unit);

    return status && 'compiled' in status ? { key } : undefined;
  }

  async #make(unit: Unit, links: Links, keyOf: (bytes: Bytes) => string | undefined): Promise<Placed | Blocked> {
    const own = this.bytesOf(unit.file);
    const errors = await this.#place(unit, links, own, keyOf(own));
    if (!errors) return { key: keyOf(own) };
    const other = await this.standIn?.(this, unit, own);
    const left = other === undefined || other === own ? errors : await this.#place(unit, links, other, keyOf(other));
    return left || other === undefined
      ? { culprit: unit.file, diagnostics: left ?? errors }
      : { key: keyOf(other), errors };
  }

  /** Returns the errors, if it fails. */
  async #place(unit: Unit, links: Links, bytes: Bytes, key: string | undefined): Promise<Diagnostic[] | undefined> {
    const { compiler, store } = this.services;
    const put = ({ vo, glob }: Products): undefined => {
      if (vo) this.#view.write(unit.output, vo);
      if (glob) this.#view.write(globBeside(unit), glob);
    };
    const stored = key ? (await store?.get('compiled', key))?.files : undefined;
    if (stored?.vo) return put(stored);
    this.options.progress({ kind: 'building', path: unit.file, done: this.#done, total: this.#statuses.size });
    const standIn = namedBy(this.graph.snapshot, unit, links, pathsIn(bytes));
    const viewed = { ...unit, flags: this.#view.flags(unit.flags) };
    const { signal } = this.options;
    return compiler.jobs.onCore(unit.root.folder, signal, () => {
      const startedAt = Date.now();
      return compiler.compileHere(viewed, toBuffer(bytes), { standIn }, signal, async (compiled) => {
        if (!compiled.accepted) return compiled.diagnostics.filter(isError);
        const [ms, files] = [Date.now() - startedAt, await productsOf(unit, compiled)];
        // The tree's build must run a file that writes others, as `Extraction` does.
        if (key && !split(new Source(bytes)).some(mayWrite))
          await store?.put('compiled', key, {
            ms,
            warnings: compiled.diagnostics.map((each) => unplaced(each, unit)),
            files,
          });
        return put(files);
      });
    });
  }
}

export function globBeside({ output }: Unit): string {
  return output.replace(/vo$/, 'glob');
}

/** Sums up what goes into compiling a file, but for the content of its imports. */
export async function recipeOf(graph: Graph, file: string): Promise<string | undefined> {
  const digest = graph.snapshot.content(file)?.digest;
  if (!digest) return undefined;
  const unit = await graph.unit(file);
  const { units, prebuilt, inputs } = await graph.links(unit);
  return JSON.stringify([
    digest,
    unit.flags.options,
    unit.module,
    units.map((link) => link.unit.file),
    prebuilt,
    inputs,
  ]);
}

export function hasErrors(status: Placed | Blocked | undefined): boolean {
  return !!status && ('culprit' in status || status.errors !== undefined);
}
