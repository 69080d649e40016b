// Remembers, in the store, the items that have passed an exact build, and the section variables that each proof took.

import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import PQueue from 'p-queue';
import type { Snapshot } from '../files/snapshot.js';
import { remember } from '../messages/remember.js';
import type { Entry } from '../store/entries.js';
import type { Store } from '../store/store.js';
import type { Proof } from '../syntax/document.js';
import { isKind } from '../syntax/errors.js';
import { keyFrom, keysOf } from '../syntax/item-keys.js';
import { titleOf } from '../syntax/names.js';
import { auxOf, DECLARED, readAux, readAuxByName } from './aux-file.js';
import { timeKeyOf } from './estimates.js';
import type { Blocked } from './freshness.js';
import type { Graph, Links } from './graph.js';
import { GraphKeys, type KeyedFile, type Passed, type Summary } from './graph-keys.js';
import { globBeside, type Unit } from './unit.js';

const CLOSE_PATIENCE_MS = 1000;
const MOST_NAMES = 500_000;
/** A file's record also serves its other versions, as on other branches, up to this many times its size. */
const VERSIONS = 3;

export class PassedItems {
  readonly #summaries = new LRUCache<string, Summary>({
    maxSize: MOST_NAMES,
    sizeCalculation: ({ names }) => names.size + 1,
  });
  /** The files of one build share their imports' keys. */
  readonly #noting = new WeakMap<Graph, GraphKeys>();
  readonly #queue = new PQueue({ concurrency: 1 });

  constructor(private readonly store?: Store) {}

  /**
   * Nobody waits for it. `aux` is what the compiler left beside the file, whose imports must have been noted before. What
   * `isAdopted` from another build may have had other options, so it speaks for its own checkout only.
   */
  note(graph: Graph, unit: Unit, aux: () => string | undefined, isAdopted = false): void {
    if (!this.store) return;
    const keys = remember(this.#noting, graph, () => this.#keysIn(graph));
    // A record that is missing costs only time.
    this.#queue.add(() => this.#record(keys, unit, aux() ?? '', isAdopted)).catch(() => undefined);
  }

  noteFailure(unit: Unit, { diagnostics }: Blocked): void {
    if (diagnostics.some(({ message }) => isKind(message, 'universes'))) this.noteContradiction(unit);
  }

  /** The file fails for something that no key shows, such as universes. It is checked exactly until it has passed again. */
  noteContradiction(unit: Unit): void {
    const entry = { items: [], variables: {}, contradicted: true };
    this.#queue.add(async () => this.store?.put('passed', placeKeyOf(unit), entry)).catch(() => undefined);
  }

  async isContradicted(unit: Unit): Promise<boolean> {
    return !!(await this.store?.get('passed', placeKeyOf(unit)))?.contradicted;
  }

  async keysIn(graph: Graph): Promise<GraphKeys> {
    await this.#queue.add(() => undefined);
    return this.#keysIn(graph);
  }

  /** For a prover, which knows nothing of imports: by the key that each proof has within its file. */
  async variablesFor(graph: Graph, unit: Unit, links: Links): Promise<Record<string, string> | undefined> {
    if (!graph.snapshot.unrecorded().content(unit.file)?.bytes.includes('Section')) return undefined;
    if (Object.values((await this.#passedIn(unit)).variables).every((each) => each === DECLARED)) return undefined;
    const file = await (await this.keysIn(graph)).read(unit, { links });
    const { items } = keysOf(file.document);
    return Object.fromEntries([...variablesIn(file)].map(([proof, variables]) => [items.get(proof) ?? '', variables]));
  }

  /**
   * By title, the variables that each proof took when it last passed: the best guess for one that is broken now. Another
   * project may have the same logical name, so what is known of this very file comes first.
   */
  async formerIn(snapshot: Snapshot, unit: Unit): Promise<Record<string, string> | undefined> {
    const [here, anywhere] = await this.#entriesOf(unit);
    const disk = snapshot.unrecorded();
    const aux = here?.former || !disk.content(unit.file)?.bytes.includes('Section') ? '' : auxOf(disk, unit.output);
    return aux ? readAuxByName(aux, disk.text(globBeside(unit)) ?? '') : (here?.former ?? anywhere?.former);
  }

  async close(): Promise<void> {
    await Promise.race([this.#queue.onIdle(), sleep(CLOSE_PATIENCE_MS, undefined, { ref: false })]);
    this.#queue.clear();
    await this.#queue.onIdle();
  }

  #keysIn(graph: Graph): GraphKeys {
    return new GraphKeys(graph, (unit) => this.#passedIn(unit), this.#summaries);
  }

  async #passedIn(unit: Unit): Promise<Passed> {
    const entries = (await this.#entriesOf(unit)).filter((each) => !!each);
    return {
      items: entries.flatMap(({ items }) => items),
      variables: Object.fromEntries(entries.flatMap(({ variables }) => Object.entries(variables))),
    };
  }

  #entriesOf(unit: Unit): Promise<(Entry<'passed'> | undefined)[]> {
    return Promise.all([placeKeyOf(unit), timeKeyOf(unit)].map(async (key) => this.store?.get('passed', key)));
  }

  async #record(graphKeys: GraphKeys, unit: Unit, aux: string, isAdopted: boolean): Promise<void> {
    const file = await graphKeys.read(unit, { run: (document) => readAux(aux, document) });
    await graphKeys.settle(file);
    const { document, keys, passed, taken } = file;
    const own = [orderOf(file), ...document.proofs.flatMap((proof) => keys.items.get(proof) ?? [])];
    const name = isAdopted ? placeKeyOf(unit) : timeKeyOf(unit);
    const earlier = (await this.store?.get('passed', name))?.items ?? [];
    const items = [...new Set([...own, ...earlier])].slice(0, own.length * VERSIONS);
    const all = { ...passed.variables };
    for (const [place, proof] of document.proofs.entries()) {
      const [key, variables] = [keys.items.get(proof), taken?.get(place)];
      if (key && variables !== undefined) all[key] = variables;
    }
    const variables = Object.fromEntries(items.flatMap((key) => (key in all ? [[key, all[key] ?? '']] : [])));
    const taking = variablesIn({ ...file, passed: { items, variables } });
    const former = Object.fromEntries([...taking].map(([proof, names]) => [titleOf(proof), names]));
    await this.store?.put('passed', name, { items, variables, former });
    if (!isAdopted && (taking.size > 0 || (await this.isContradicted(unit))))
      await this.store?.put('passed', placeKeyOf(unit), { items: [], variables: {}, former });
  }
}

function placeKeyOf(unit: Unit): string {
  return `${timeKeyOf(unit)} ${unit.file}`;
}

/** One key for all of a file's items, in their order. */
export function orderOf({ keys }: KeyedFile): string {
  return keyFrom(...keys.items.values());
}

/** Of the proofs that have no `Proof using`, and have run before. */
export function variablesIn({ document, keys, passed }: KeyedFile): Map<Proof, string> {
  return new Map(
    document.proofs.flatMap((proof) => {
      const variables = passed.variables[keys.items.get(proof) ?? ''];
      return variables === undefined || variables === DECLARED ? [] : [[proof, variables || 'Type']];
    }),
  );
}
