// What the producer must know of each file of a build: its key in the store, what it reads, and where it is to run.

import { remember } from '../messages/remember.js';
import type { Store } from '../store/store.js';
import { type Estimate, estimate } from './estimates.js';
import type { Executor } from './executor.js';
import type { Graph } from './graph.js';
import type { Inputs } from './inputs.js';
import type { Order } from './producer.js';
import type { Slurm } from './slurm.js';
import { ingredientsOf, storeKeyOf } from './store-key.js';
import type { Unit } from './unit.js';

type Particulars = Pick<Order, 'unit' | 'signature' | 'used' | 'inputs' | 'executor' | 'key' | 'isUndisturbed'>;

export class Orders {
  /** The files of the build, dependencies first. */
  units: readonly Unit[] = [];
  readonly #keys = new Map<Unit, Promise<string | undefined>>();
  #estimates?: Promise<Map<Unit, Estimate>>;

  constructor(
    private readonly services: { store?: Store; slurm?: Slurm },
    private readonly graph: Graph,
    /** Undefined for a file that cannot be built. */
    private readonly inputsOf: (unit: Unit) => Promise<Inputs | undefined>,
  ) {}

  /** Only once all that the unit imports is built. */
  async for(unit: Unit, { signature, foreign }: Inputs): Promise<Particulars> {
    const { snapshot } = this.graph;
    const used = snapshot.nested();
    const inputs = Object.keys((await this.graph.links(unit)).inputs);
    for (const path of [unit.file, ...inputs]) used.content(path);
    for (const path of foreign.keys()) used.stat(path);
    const [executor, key] = [await this.#executorFor(unit), await this.#keyOf(unit, used)];
    return { unit, signature, used, inputs, executor, key, isUndisturbed: () => snapshot.holds() };
  }

  async estimateOf(unit: Unit): Promise<Estimate | undefined> {
    return (await (this.#estimates ??= estimate(this.graph, this.units, this.services.store))).get(unit);
  }

  async #executorFor(unit: Unit): Promise<Executor | undefined> {
    const { slurm } = this.services;
    const estimated = slurm && (await this.estimateOf(unit));
    return estimated && slurm.executorFor(estimated);
  }

  #keyOf(unit: Unit, snapshot = this.graph.snapshot.unrecorded()): Promise<string | undefined> {
    return remember(this.#keys, unit, async () => {
      const [links, inputs] = [await this.graph.links(unit), await this.inputsOf(unit)];
      const imports = await Promise.all(links.units.map((link) => this.#keyOf(link.unit)));
      const ingredients = inputs && ingredientsOf(snapshot, unit, links, imports, [...inputs.foreign.keys()]);
      return ingredients && storeKeyOf(ingredients);
    });
  }
}
