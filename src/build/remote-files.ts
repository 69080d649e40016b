// The files of one build in a remote store.

import { remember } from '../messages/remember.js';
import type { Remote } from '../store/remote.js';
import type { Graph } from './graph.js';
import { lookupKeyOf } from './inputs.js';
import type { Unit } from './unit.js';

export class RemoteFiles {
  readonly #keys = new Map<Unit, Promise<string | undefined>>();
  readonly #importers = new Map<Unit, Set<Unit>>();
  readonly #asked = new Set<Unit>();

  constructor(
    private readonly remote: Remote,
    private readonly graph: Graph,
  ) {}

  /** Of units that are in no cycle, with dependencies first. */
  async expect(order: readonly Unit[]): Promise<void> {
    for (const unit of order)
      for (const link of (await this.graph.links(unit)).units)
        remember(this.#importers, link.unit, () => new Set()).add(unit);
  }

  /** Whatever imports a file that the local store lacks is lacking too, so all of that is asked for at once. */
  async fetch(unit: Unit): Promise<void> {
    const wanted = new Set([unit]);
    for (const each of wanted)
      for (const importer of this.#importers.get(each) ?? []) if (!this.#asked.has(importer)) wanted.add(importer);
    for (const each of wanted) this.#asked.add(each);
    const [own] = [...wanted].map((each) =>
      this.#keyOf(each)
        .then((key) => (key ? this.remote.fetch(key) : undefined))
        .catch(() => undefined),
    );
    await own;
  }

  async publish(unit: Unit, key: string): Promise<boolean> {
    const lookupKey = await this.#keyOf(unit);
    return !!lookupKey && this.remote.publish(lookupKey, key);
  }

  #keyOf(unit: Unit): Promise<string | undefined> {
    return remember(this.#keys, unit, async () => {
      const links = await this.graph.links(unit);
      const imports = await Promise.all(links.units.map((link) => this.#keyOf(link.unit)));
      return lookupKeyOf(this.graph.snapshot.unrecorded(), unit, links, imports);
    });
  }
}
