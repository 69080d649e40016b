// Guesses which files of a build are likeliest to break, so that they and their imports get a core first.

import type { Graph } from './graph.js';
import { orderOf, type PassedItems } from './passed-items.js';
import type { Unit } from './unit.js';

const [UNAFFECTED, AFFECTED, EDITED] = [0, 1, 2];

export class Risks {
  readonly #ranks = new Map<string, number>();
  #isAssessing = false;

  constructor(
    private readonly passed: PassedItems,
    private readonly graph: Graph,
    private readonly units: readonly Unit[],
    private readonly signal: AbortSignal,
  ) {}

  /** Higher is sooner. The first call starts the assessment, which no compiler waits for, and whose failure costs only time. */
  readonly urgencyOf = ({ file }: Unit): number => {
    if (!this.#isAssessing) this.#assess().catch(() => undefined);
    return this.#ranks.get(file) ?? UNAFFECTED;
  };

  async #assess(): Promise<void> {
    this.#isAssessing = true;
    const { graph } = this;
    const { order } = await graph.closure(this.units);
    const disk = graph.snapshot.renewed();
    const timeOf = (path: string): number => disk.stat(path)?.mtimeMs ?? -1;
    const edited = order.filter(({ file, output }) => timeOf(file) > timeOf(output));
    for (const unit of edited) await this.#raise(unit, EDITED);

    const keys = await this.passed.keysIn(graph);
    const reached = new Set(edited);
    for (const unit of order) {
      if (!(await graph.links(unit)).units.some((link) => reached.has(link.unit))) continue;
      reached.add(unit);
      this.signal.throwIfAborted();
      if (this.#ranks.has(unit.file)) continue;
      const file = await keys.read(unit);
      await keys.settle(file);
      if (!file.passed.items.includes(orderOf(file))) await this.#raise(unit, AFFECTED);
    }
  }

  async #raise(unit: Unit, rank: number): Promise<void> {
    if ((this.#ranks.get(unit.file) ?? UNAFFECTED) >= rank) return;
    this.#ranks.set(unit.file, rank);
    for (const link of (await this.graph.links(unit)).units) await this.#raise(link.unit, rank);
  }
}
