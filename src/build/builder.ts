// The one walk over the import graph. Every build is this walk with a destination: the tree, or a view of it.

import type { Stats } from 'node:fs';
import type { Dune } from '../build-systems/dune.js';
import type { Make } from '../build-systems/make/make.js';
import { errorAt } from '../messages/findings.js';
import type { Notice, Problem, Progress } from '../messages/remarks.js';
import { remember } from '../messages/remember.js';
import { Turns } from '../process/turns.js';
import type { Remote } from '../store/remote.js';
import type { Store } from '../store/store.js';
import { pathsIn } from '../syntax/imports.js';
import type { Bytes } from '../syntax/source.js';
import type { Compiler } from './compiler.js';
import { DelegatedBuilds } from './delegated.js';
import { type Estimate, estimate } from './estimates.js';
import type { Blocked, Stale } from './freshness.js';
import type { Graph } from './graph.js';
import { Inputs } from './inputs.js';
import type { Ledger } from './ledger.js';
import type { PassedItems } from './passed-items.js';
import { namedBy } from './plan.js';
import type { CompileJob, Produced, Producer } from './producer.js';
import { RemoteFiles } from './remote-files.js';
import type { Slurm } from './slurm.js';
import type { Unit } from './unit.js';
import type { View } from './view.js';

export interface BuildOptions {
  /** Only say what is stale. */
  dryRun: boolean;
  /** Nobody is waiting for it. */
  background?: boolean;
  /** Told of each file that neither the tree nor the store has. */
  onCompile?: (estimate: Estimate) => void;
  /** Of the files of one root that wait for a core, the highest goes first. */
  urgencyOf?: (unit: Unit) => number;
  /** By source: the Makefile's tests that have failed in an earlier attempt of this call, with what they were run on. */
  failedTests?: Map<string, { inputs: string; problem: Problem }>;
  signal: AbortSignal;
  progress: (progress: Progress) => void;
}

export interface BuildServices {
  ledger: Ledger;
  passed: PassedItems;
  compiler: Compiler;
  producer: Producer;
  store?: Store;
  remote?: Remote;
  slurm?: Slurm;
  dune: Dune;
  make: Make;
}

/** `Done` says that a file is in place. It has a `key` if another text than the file's own may have been compiled. */
export interface Destination<Done extends object> {
  /** Without one, it is the tree. */
  view?: View;
  /** Called once for each file, when its imports are in place. It finds the product, or has `Builder.produce` get it. */
  settle(inputs: Inputs): Promise<Done | Blocked | Stale>;
}

export class Builder<Done extends object> {
  /** The statuses that are known so far. */
  readonly settled = new Map<Unit, Done | Blocked | Stale>();
  readonly #inputs = new Map<Unit, Promise<Inputs | Blocked | Stale>>();
  readonly #statuses = new Map<Unit, Promise<Done | Blocked | Stale>>();
  readonly #estimates = new Map<Unit, () => Promise<Map<Unit, Estimate>>>();
  readonly #turns = new Turns();
  readonly #remote?: RemoteFiles;

  constructor(
    private readonly services: BuildServices,
    private readonly graph: Graph,
    private readonly options: BuildOptions,
    private readonly destination: Destination<Done>,
    readonly delegated = new DelegatedBuilds(services, graph.snapshot, options),
  ) {
    this.#remote = services.remote && new RemoteFiles(services.remote, graph);
  }

  /** The statuses of the units and of all that they need, dependencies first. It goes on past failures. */
  async run(units: readonly Unit[]): Promise<Map<Unit, Done | Blocked | Stale>> {
    const { order, cycles } = await this.graph.closure(units);
    let estimates: Promise<Map<Unit, Estimate>> | undefined;
    const estimated = (): Promise<Map<Unit, Estimate>> =>
      (estimates ??= estimate(this.graph, order, this.services.store));
    for (const unit of order) if (!this.#estimates.has(unit)) this.#estimates.set(unit, estimated);
    if (!cycles[0]) await this.#remote?.expect(order);
    for (const cycle of cycles) {
      const blocked = Promise.resolve(await this.#describeCycle(cycle));
      for (const unit of cycle) this.#inputs.set(unit, blocked);
    }
    const statuses = order.map(async (unit) => [unit, await this.status(unit)] as const);
    // Every job settles before a fault is passed on, so that none goes unobserved.
    await Promise.allSettled(statuses);
    return new Map(await Promise.all(statuses));
  }

  /** Of a unit that `run` has reached. */
  status(unit: Unit): Promise<Done | Blocked | Stale> {
    return remember(this.#statuses, unit, async () => {
      const inputs = await this.#inputsOf(unit);
      await this.#turns.next();
      const status = inputs instanceof Inputs ? await this.destination.settle(inputs) : inputs;
      this.settled.set(unit, status);
      return status;
    });
  }

  /** Has a remote store put its entry for the unit into the local one, if it can. */
  readonly fetch = (unit: Unit): Promise<void> | undefined => this.#remote?.fetch(unit);

  /** Gives the remote store the files that are in place, if it may be written. */
  async publish(): Promise<Notice[]> {
    const { remote } = this.services;
    if ([...this.settled.keys()].some(({ theory }) => theory)) remote?.tell({ kind: 'dune' });
    if (!remote?.isWritable) return [];
    await this.services.producer.stored();
    const uploads = [...this.settled].map(async ([unit, status]) => {
      const inputs = await this.#inputsOf(unit);
      const isTest = unit.plan?.tests.has(unit.file);
      const key = inputs instanceof Inputs && !('culprit' in status) && (isTest ? inputs.testKey() : inputs.key());
      return !!key && !!(await this.#remote?.publish(unit, key));
    });
    const count = (await Promise.all(uploads)).filter(Boolean).length;
    return [{ kind: 'uploaded', count, left: uploads.length - count }];
  }

  /** Gets a text's products to the destination: from the store, from another server, or from a compiler here or on Slurm. */
  async produce(
    inputs: Inputs,
    text: Bytes,
    {
      local,
      ...job
    }: Omit<CompileJob, 'unit' | 'text' | 'how' | 'urgency' | 'onCompile' | 'onWait'> & { local?: boolean },
  ): Promise<Produced> {
    const [{ unit, links }, { producer, slurm }, remoteFiles] = [inputs, this.services, this.#remote];
    const { background, onCompile, signal, urgencyOf } = this.options;
    const { view } = this.destination;
    const interfaceOnly = job.product === 'interface';
    const estimated = async (): Promise<Estimate | undefined> => (await this.#estimates.get(unit)?.())?.get(unit);
    const remote = slurm && !local && (await estimated());
    const executor = remote ? slurm.executorFor(remote) : undefined;
    const mirrored = view && { ...namedBy(this.graph.snapshot, unit, links, pathsIn(text)), overlaidBy: view.folder };
    this.report(unit, interfaceOnly ? 'interface' : undefined);
    return producer.produce(
      {
        ...job,
        unit: view?.unit(unit) ?? unit,
        text,
        how: { background, executor, interfaceOnly, mirrored },
        fetch:
          remoteFiles && !interfaceOnly && job.keys[0] === inputs.key() ? () => remoteFiles.fetch(unit) : undefined,
        urgency: urgencyOf && (() => urgencyOf(unit)),
        onCompile: async () => {
          const expected = !view && onCompile && (await estimated());
          if (expected) onCompile(expected);
        },
        onWait: () => this.report(unit, 'waiting'),
      },
      signal,
    );
  }

  report({ file }: Unit, stage?: 'waiting' | 'finished' | 'interface'): void {
    const done = this.settled.size + Number(stage === 'finished');
    this.options.progress({ kind: 'building', path: file, stage, done, total: this.#statuses.size });
  }

  #inputsOf(unit: Unit): Promise<Inputs | Blocked | Stale> {
    return remember(this.#inputs, unit, async () => {
      const { view } = this.destination;
      const links = await this.graph.links(unit);
      if (links.problems[0]) return { culprit: unit.file, diagnostics: links.problems };
      const [siblings, built, keys]: [Inputs[], string[], (() => string | undefined)[]] = [[], [], []];
      for (const { unit: needed } of links.units) {
        const inputs = await this.#inputsOf(needed);
        if (!(inputs instanceof Inputs)) return inputs;
        // dune orders the files of its own workspace, so all of them can go into one run.
        const isSibling = !view && unit.theory && unit.theory.workspace === needed.theory?.workspace;
        const status: object = isSibling ? {} : await this.status(needed);
        if ('culprit' in status || 'stale' in status) return status as Blocked | Stale;
        if (isSibling) siblings.push(inputs);
        else built.push(needed.output);
        keys.push(() => ('key' in status ? (status.key as string | undefined) : inputs.key()));
      }
      const plugins = await this.delegated.refresh(unit, links);
      if (!('paths' in plugins)) return plugins;
      const others = [...links.prebuilt, ...plugins.paths];
      const foreign = new Map<string, Stats>();
      for (const path of view ? others : [...built, ...others]) {
        const stats = this.graph.snapshot.stat(path);
        if (stats) foreign.set(path, stats);
      }
      const compiled = [...links.units.map(({ unit: { output } }) => view?.pathOf(output) ?? output), ...others];
      return new Inputs(this.graph, unit, links, { compiled, foreign, siblings, keys: () => keys.map((key) => key()) });
    });
  }

  async #describeCycle(cycle: readonly Unit[]): Promise<Blocked> {
    const [first, second = first] = cycle;
    if (!first) throw new Error('A cycle has a member.');
    const line = (await this.graph.links(first)).units.find(({ unit }) => unit === second)?.line ?? 1;
    const message = { kind: 'importCycle', modules: [...cycle, first].map(({ module }) => module.join('.')) } as const;
    return { culprit: first.file, diagnostics: [errorAt(first.file, line, message)] };
  }
}
