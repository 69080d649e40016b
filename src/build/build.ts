// Brings compiled files up to date with today's sources, across roots.

import { rmSync, type Stats } from 'node:fs';
import { stampOf } from '../files/disk.js';
import { isFault, keepsChanging } from '../messages/fault.js';
import { type Diagnostic, errorAt, isError } from '../messages/findings.js';
import type { Notice, Progress } from '../messages/remarks.js';
import { remember } from '../messages/remember.js';
import type { Theory } from '../project/dune-theory.js';
import type { Store } from '../store/store.js';
import { isKind } from '../syntax/errors.js';
import { askDune } from './dune-verdict.js';
import type { Dune, DuneRun } from './dune.js';
import type { Estimate } from './estimates.js';
import { type Blocked, type Built, freshnessOf, isAdoptable, mayPass, type Provenance } from './freshness.js';
import { type Graph, hasNoSource, type Links } from './graph.js';
import { changedAt, type Inputs, inputsOf } from './inputs.js';
import type { Ledger } from './ledger.js';
import type { Product } from './make/learning.js';
import { isOutOfDate, type Make } from './make/make.js';
import { Orders } from './orders.js';
import { buildPlugins } from './plugins.js';
import type { Order, Producer } from './producer.js';
import { isOfVersion, provenanceOf } from './provenance.js';
import type { Slurm } from './slurm.js';
import type { Unit } from './unit.js';

export type Status = Built | { stale: true };

export interface BuildOptions {
  /** Only say what is stale. */
  dryRun: boolean;
  /** Nobody is waiting for it. */
  background?: boolean;
  /** Told of each file that neither the tree nor the store has. */
  onCompile?: (estimate: Estimate) => void;
  signal: AbortSignal;
  progress: (progress: Progress) => void;
}

export interface BuildServices {
  ledger: Ledger;
  producer: Producer;
  store?: Store;
  slurm?: Slurm;
  dune: Dune;
  make: Make;
}

/** One call's pass over the graph. */
export class Build {
  readonly built: string[] = [];
  readonly restored: string[] = [];
  /** Found by a dry run, which calls them stale. */
  readonly knownFailures: Blocked[] = [];
  readonly warnings: Diagnostic[] = [];
  readonly notices: Notice[] = [];
  /** The project's compiled plugins that any of the units loads. */
  readonly pluginPaths = new Set<string>();
  readonly #inputs = new Map<Unit, Promise<Inputs | Blocked | { stale: true }>>();
  readonly #statuses = new Map<Unit, Promise<Status>>();
  readonly #generated = new Map<string, Promise<DuneRun>>();
  readonly #orders: Orders;
  #done = 0;

  constructor(
    private readonly services: BuildServices,
    private readonly graph: Graph,
    private readonly options: BuildOptions,
  ) {
    this.#orders = new Orders(services, graph, (unit) =>
      this.#inputsOf(unit).then((inputs) => ('signature' in inputs ? inputs : undefined)),
    );
  }

  /** The statuses on the units and on all that they need, dependencies first. It goes on past failures. */
  async run(units: readonly Unit[]): Promise<Map<Unit, Status>> {
    const { order, cycles } = await this.graph.closure(units);
    this.#orders.units = order;
    for (const cycle of cycles) {
      const blocked = Promise.resolve(await describeCycle(this.graph, cycle));
      for (const unit of cycle) this.#inputs.set(unit, blocked);
    }
    const statuses = order.map(async (unit) => [unit, await this.#status(unit)] as const);
    // Every job settles before a fault is passed on, so that none goes unobserved.
    await Promise.allSettled(statuses);
    return new Map(await Promise.all(statuses));
  }

  /** Whether the outcome rests on dune rules, whose inputs no snapshot covers. */
  get usedRules(): boolean {
    return this.#generated.size > 0;
  }

  /** Has dune refresh the generated libraries among the links. Undefined means that all is well. */
  async generate({ file, toolchain }: Unit, { generated }: Links): Promise<Blocked | { stale: true } | undefined> {
    for (const { output, workspace, line } of generated) {
      if (this.options.dryRun) return { stale: true };
      const { succeeded, errors } = await remember(this.#generated, output, () =>
        this.services.dune.build(workspace, toolchain, [output], { alone: true }, this.options.signal),
      );
      this.graph.snapshot.restat(output);
      if (succeeded) continue;
      if (!errors.some(({ message }) => isKind(message, 'noDuneRule')))
        return { culprit: errors[0]?.file ?? file, diagnostics: errors };
      return { culprit: file, diagnostics: [errorAt(file, line, hasNoSource(output))] };
    }
    return undefined;
  }

  /** Has the project's own build refresh the plugins that the unit loads. */
  async plugins(unit: Unit, { pluginLine }: Links): Promise<{ paths: string[] } | Blocked | { stale: true }> {
    if (!pluginLine) return { paths: [] };
    const { dryRun, signal } = this.options;
    const plugins = await buildPlugins(
      this.services,
      this.graph.snapshot,
      unit,
      pluginLine,
      dryRun ? undefined : signal,
    );
    if ('errors' in plugins) return { culprit: plugins.errors[0]?.file ?? unit.file, diagnostics: plugins.errors };
    for (const path of 'paths' in plugins ? plugins.paths : []) {
      this.graph.snapshot.restat(path);
      this.pluginPaths.add(path);
    }
    return plugins;
  }

  #status(unit: Unit): Promise<Status> {
    return remember(this.#statuses, unit, async () => {
      const inputs = await this.#inputsOf(unit);
      const status = 'signature' in inputs ? await this.#settle(unit, inputs) : inputs;
      this.#done++;
      const compiled = this.graph.snapshot.restat(unit.output);
      if (
        'compiled' in status &&
        !unit.plan?.tests.has(unit.file) &&
        stampOf(status.compiled) !== (compiled && stampOf(compiled))
      )
        throw keepsChanging(unit.file);
      return status;
    });
  }

  #inputsOf(unit: Unit): Promise<Inputs | Blocked | { stale: true }> {
    return remember(this.#inputs, unit, async () => {
      const links = await this.graph.links(unit);
      if (links.problems.length > 0) return { culprit: unit.file, diagnostics: links.problems };
      const foreign = new Map<string, Stats>();
      const siblings: Inputs[] = [];
      for (const { unit: needed } of links.units) {
        // dune orders the files of its own workspace, so all of them can go into one run.
        const sibling = unit.theory && unit.theory.workspace === needed.theory?.workspace;
        const state = await (sibling ? this.#inputsOf(needed) : this.#status(needed));
        if ('signature' in state) siblings.push(state);
        else if ('compiled' in state) foreign.set(needed.output, state.compiled);
        else return state;
      }
      const obstacle = await this.generate(unit, links);
      if (obstacle) return obstacle;
      const plugins = await this.plugins(unit, links);
      if (!('paths' in plugins)) return plugins;
      for (const path of [...links.prebuilt, ...plugins.paths]) {
        const stats = this.graph.snapshot.stat(path);
        if (stats) foreign.set(path, stats);
      }
      return inputsOf(unit, this.graph.source(unit.file).digest, links, foreign, siblings);
    });
  }

  async #settle(unit: Unit, inputs: Inputs): Promise<Status> {
    const test = unit.plan?.tests.get(unit.file);
    if (test) return this.#askMake(unit, test);
    const existing = await this.#existing(unit, inputs);
    if (existing && 'compiled' in existing) return existing;
    if (existing) this.knownFailures.push(existing);
    if (this.options.dryRun) return { stale: true };
    if (existing) return existing;
    const { snapshot } = this.graph;
    if (snapshot.stat(unit.output) && !isOfVersion(snapshot, unit))
      this.notices.push({ kind: 'otherVersion', path: unit.output, version: unit.toolchain.version });
    this.#report(unit);
    return unit.theory ? this.#byDune(unit, unit.theory, inputs) : this.#produce(unit, inputs);
  }

  /** The compiled file that is there, if it serves, or the failure that these inputs are known to give. */
  async #existing(unit: Unit, inputs: Inputs): Promise<Built | undefined> {
    const { ledger } = this.services;
    const { theory } = unit;
    const present = this.graph.snapshot.restat(unit.output);
    const stamp = present && stampOf(present);
    const own = ledger.get(unit.file);
    const theirs = stamp && own?.stamp !== stamp && !theory ? await ledger.recall(unit, stamp) : undefined;
    const record = theirs ?? own;
    // dune decides for itself, whenever it may run.
    const foreign = present && record?.stamp !== stamp && (!theory || this.options.dryRun);
    const provenance = foreign ? await this.#provenance(unit, present, changedAt(inputs)) : undefined;
    const freshness = freshnessOf({ signature: inputs.signature, stamp, record, provenance });
    if (!present || freshness === 'blocked' || freshness === 'compile')
      return freshness === 'blocked' ? record?.failure : undefined;
    if (freshness === 'adopt' && !theory) ledger.publish(unit, stampOf(present), inputs.signature);
    return theory ? { compiled: present } : this.#record(unit, inputs, { compiled: present });
  }

  /** Undefined if an import is missing, since nothing can then vouch for the file. */
  async #provenance(unit: Unit, built: Stats, inputsChangedAt: number): Promise<Provenance | undefined> {
    const { units, prebuilt, inputs, missing } = await this.graph.links(unit);
    const snapshot = this.graph.snapshot.unrecorded();
    for (const link of units) {
      const status = await this.#status(link.unit);
      inputsChangedAt = Math.max(inputsChangedAt, 'compiled' in status ? status.compiled.mtimeMs : Infinity);
    }
    for (const path of Object.keys(inputs))
      inputsChangedAt = Math.max(inputsChangedAt, snapshot.stat(path)?.ctimeMs ?? Infinity);
    const imports = [...units.map((link) => link.unit.output), ...prebuilt];
    const options = unit.theory ? { modifiedAt: 0, changedAt: 0 } : this.services.ledger.optionsSetAt(snapshot, unit);
    return missing[0] ? undefined : provenanceOf(snapshot, unit, built, { inputsChangedAt, options }, imports);
  }

  #record({ file, output, theory }: Unit, { signature }: Inputs, built: Built): Built {
    const failure = 'culprit' in built ? built : undefined;
    const stats = 'compiled' in built ? built.compiled : this.graph.snapshot.stat(output);
    // dune's failures need not be this file's.
    if (!failure || !(theory ?? mayPass(failure)))
      this.services.ledger.set(file, { signature, stamp: stats && stampOf(stats), failure });
    return built;
  }

  async #produce(unit: Unit, inputs: Inputs): Promise<Built> {
    const { ledger, producer } = this.services;
    const { file } = unit;
    const { signature } = inputs;
    const failureOf = (diagnostics: Diagnostic[]): Blocked => ({
      culprit: file,
      diagnostics: diagnostics.filter(isError),
    });
    const order: Order = {
      ...(await this.#orders.for(unit, inputs)),
      background: this.options.background ?? false,
      isPresent: async () => 'compiled' in ((await this.#existing(unit, inputs)) ?? {}),
      onCompile: async () => {
        const estimated = this.options.onCompile && (await this.#orders.estimateOf(unit));
        if (estimated) this.options.onCompile?.(estimated);
      },
      onWait: () => this.#report(unit, 'waiting'),
      record: (outcome) => {
        this.#record(unit, inputs, Array.isArray(outcome) ? failureOf(outcome) : { compiled: outcome });
        if (!Array.isArray(outcome)) ledger.publish(unit, stampOf(outcome), signature);
      },
    };
    const produced = await producer.produce(order, this.options.signal);
    this.warnings.push(...produced.diagnostics.filter((each) => !isError(each)));
    if (produced.how === 'compiled') this.built.push(file);
    if (produced.how === 'restored') this.restored.push(file);
    this.#report(unit, 'finished');
    const built = produced.how === 'failed' ? failureOf(produced.diagnostics) : await this.#existing(unit, inputs);
    if (!built) throw keepsChanging(file);
    return built;
  }

  #report({ file }: Unit, stage?: 'waiting' | 'finished'): void {
    const done = this.#done + Number(stage === 'finished');
    this.options.progress({ kind: 'building', path: file, stage, done, total: this.#statuses.size });
  }

  async #byDune(unit: Unit, { workspace, files }: Theory, inputs: Inputs): Promise<Built> {
    const { snapshot } = this.graph;
    const present = snapshot.stat(unit.output);
    // dune does not see a library reached through `flags` change, so the product has to go.
    if (present && present.mtimeMs < changedAt(inputs) && !this.services.dune.isHeldByOthers(workspace))
      rmSync(unit.output, { force: true });
    try {
      const built = await askDune(
        this.services.dune,
        this.graph,
        { unit, workspace, tracked: inputs.tracked, background: this.options.background },
        this.options.signal,
      );
      if ('compiled' in built && stampOf(built.compiled) !== (present && stampOf(present))) this.built.push(unit.file);
      return this.#record(unit, inputs, built);
    } catch (error) {
      // The dune that holds the lock may be watching, and have done the work.
      const theirs = isFault(error, 'build_locked') && snapshot.restat(unit.output);
      const configuredAt = files.map((path) => snapshot.stat(path)?.ctimeMs ?? 0);
      const origin = theirs && (await this.#provenance(unit, theirs, Math.max(changedAt(inputs), ...configuredAt)));
      if (!theirs || !origin || !isAdoptable(origin)) throw error;
      return this.#record(unit, inputs, { compiled: theirs });
    }
  }

  /** Only make can say whether such a recipe succeeds, and it keeps its own record. */
  async #askMake({ file, output }: Unit, product: Product): Promise<Status> {
    const { snapshot } = this.graph;
    const due = isOutOfDate(snapshot, product);
    if (due && this.options.dryRun) return { stale: true };
    const problem = due && (await this.services.make.make(snapshot, product, this.options.signal));
    if (problem) return { culprit: file, diagnostics: [errorAt(file, 1, problem)] };
    if (due) this.built.push(file);
    const compiled = snapshot.restat(output) ?? snapshot.stat(file);
    if (!compiled) throw keepsChanging(file);
    return { compiled };
  }
}

export async function describeCycle(graph: Graph, cycle: readonly Unit[]): Promise<Blocked> {
  const [first, second = first] = cycle;
  if (!first) throw new Error('A cycle has a member.');
  const line = (await graph.links(first)).units.find(({ unit }) => unit === second)?.line ?? 1;
  const message = { kind: 'importCycle', modules: [...cycle, first].map(({ module }) => module.join('.')) } as const;
  return { culprit: first.file, diagnostics: [errorAt(first.file, line, message)] };
}
