// The keys of the items of every file in a graph, each computed over those of its imports.

import type { LRUCache } from 'lru-cache';
import { keepsChanging } from '../messages/fault.js';
import { remember } from '../messages/remember.js';
import { Turns } from '../process/turns.js';
import type { Entry } from '../store/entries.js';
import { Document } from '../syntax/document.js';
import { fullName } from '../syntax/imports.js';
import { asWhole, type Exported, type ItemKeys, keyFrom, keysOf } from '../syntax/item-keys.js';
import type { Taken } from './aux-file.js';
import type { Graph, Links } from './graph.js';
import { unsourcedInputs } from './inputs.js';
import { fingerprintOf } from './object-file.js';
import type { Unit } from './unit.js';

export type Passed = Pick<Entry<'passed'>, 'items' | 'variables'>;

/** All that importers need of a file's keys. */
export interface Summary extends Exported {
  names: ReadonlyMap<string, string>;
  proofs: number;
}

export interface KeyedFile {
  unit: Unit;
  document: Document;
  keys: ItemKeys;
  passed: Passed;
  taken?: Taken;
  /** Under which its summary may be kept. Undefined if the variables of some proof are not known. */
  basis?: string;
}

export class GraphKeys {
  readonly #summaries = new Map<Unit, Promise<Summary>>();
  readonly #closures = new Map<Unit, Set<Unit>>();
  readonly #declarers = new Map<string, { unit: Unit; key: string }[]>();
  readonly #turns = new Turns();

  constructor(
    private readonly graph: Graph,
    private readonly passedIn: (unit: Unit) => Promise<Passed>,
    /** It outlasts the call. */
    private readonly kept: LRUCache<string, Summary>,
  ) {}

  summaryOf(unit: Unit): Promise<Summary> {
    return remember(this.#summaries, unit, async () => {
      const known = this.kept.get(await this.#basisOf(unit, await this.graph.links(unit)));
      return known ? this.#index(unit, known) : this.#summarise(await this.read(unit));
    });
  }

  /** Its importers get these keys for it. */
  settle(file: KeyedFile): Promise<Summary> {
    return remember(this.#summaries, file.unit, () => Promise.resolve(this.#summarise(file)));
  }

  /** `run` gives the variables of the proofs that have just run. With `links`, any text of the file will do. */
  async read(
    unit: Unit,
    { run, links }: { run?: (document: Document) => Taken | undefined; links?: Links } = {},
  ): Promise<KeyedFile> {
    const { file } = unit;
    const content = this.graph.snapshot.unrecorded().content(file);
    if (!content || (!links && content.digest !== this.graph.source(file).digest)) throw keepsChanging(file);
    const own = links ?? (await this.graph.links(unit));
    const [imported, passed] = await Promise.all([this.#importedBy(unit, own), this.passedIn(unit)]);
    await this.#turns.next();
    const document = new Document(content.bytes, file);
    const taken = run?.(document);
    const places = new Map(document.proofs.map((proof, place) => [proof, place]));
    await this.#turns.next();
    const known = new Set(passed.items);
    let isComplete = true;
    const keys = keysOf(document, imported, (proof, key) => {
      const variables = taken?.get(places.get(proof) ?? -1) ?? passed.variables[key];
      isComplete &&= variables !== undefined || known.has(key) || !!taken;
      return variables;
    });
    return {
      unit,
      document,
      keys,
      passed,
      taken,
      basis: isComplete && !links ? await this.#basisOf(unit, own) : undefined,
    };
  }

  #summarise({ unit, document, keys: { effects, whole, names }, basis }: KeyedFile): Summary {
    const library = asWhole(unit.module.at(-1) ?? '');
    names.set(library, keyFrom(names.get(library), whole));
    const summary = { effects, whole, names, proofs: document.proofs.length };
    if (basis) this.kept.set(basis, summary);
    return this.#index(unit, summary);
  }

  #index(unit: Unit, summary: Summary): Summary {
    for (const [name, key] of summary.names) remember(this.#declarers, name, () => []).push({ unit, key });
    return summary;
  }

  async #basisOf(unit: Unit, links: Links): Promise<string> {
    return keyFrom(this.graph.source(unit.file).digest, (await this.#importedBy(unit, links)).whole);
  }

  async #importedBy(unit: Unit, links: Links): Promise<Exported> {
    const direct = links.units.map((link) => link.unit);
    const summaries = await Promise.all(direct.map((each) => this.summaryOf(each)));
    const closure = remember(
      this.#closures,
      unit,
      () => new Set(direct.flatMap((each) => [each, ...(this.#closures.get(each) ?? [])])),
    );
    const snapshot = this.graph.snapshot.unrecorded();
    const setting = JSON.stringify([
      [unit.toolchain.version, unit.flags.options, unit.module],
      links.prebuilt.map((path) => fingerprintOf(snapshot, path)),
      [Object.values(links.inputs), links.missing.map(fullName), unsourcedInputs(snapshot, unit, links)],
    ]);
    const found = new Map<string, string>();
    const lookUp = (name: string): string =>
      (this.#declarers.get(name) ?? [])
        .flatMap((each) => (closure.has(each.unit) ? each.key : []))
        .sort()
        .join();
    return {
      effects: keyFrom(setting, ...summaries.map(({ effects }) => effects)),
      whole: keyFrom(setting, ...summaries.map(({ whole }) => whole)),
      names: { get: (name) => remember(found, name, () => lookUp(name)) },
    };
  }
}
