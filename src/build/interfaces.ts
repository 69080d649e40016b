// The quick build: compiles interfaces into a view, running no proof that its importers cannot observe.

import type { Snapshot } from '../files/snapshot.js';
import { isError } from '../messages/findings.js';
import { remember } from '../messages/remember.js';
import type { Store } from '../store/store.js';
import { Document, endOf, isFinished, isOpaque, opening } from '../syntax/document.js';
import { interfaceOf, saysDefaultUsing, withDefaultUsingQuery } from '../syntax/interface.js';
import { coversLine } from '../syntax/names.js';
import { type Bytes, toBuffer } from '../syntax/source.js';
import type { BuildOptions } from './build.js';
import { type Compiled, type Compiler, productsOf } from './compiler.js';
import type { Graph } from './graph.js';
import { namedBy, type Plan } from './plan.js';
import { sourceOf } from './source.js';
import { ingredientsOf, sha256, storeKeyOf } from './store-key.js';
import type { Unit } from './unit.js';
import type { View } from './view.js';

export interface QuickOptions extends Pick<BuildOptions, 'signal' | 'progress'> {
  /** Admit the opaque proofs that have to be run, and fail. */
  pastBroken: boolean;
}

export class InterfaceBuild {
  readonly #placed = new Map<Unit, Promise<boolean>>();
  readonly #graph: Graph;
  /** For the view's own files, which come and go. */
  readonly #scratch: Snapshot;
  #done = 0;

  constructor(
    private readonly services: { compiler: Compiler; store: Store },
    private readonly plan: Plan,
    private readonly view: View,
    private readonly plugins: readonly string[],
    private readonly options: QuickOptions,
  ) {
    this.#graph = plan.graph;
    this.#scratch = plan.graph.snapshot.unrecorded();
  }

  /** `order` has dependencies first. Those that are not `stale` are shown as they are. Says whether all have compiled. */
  async run(order: readonly Unit[], stale: ReadonlySet<string>): Promise<boolean> {
    const { view, plan } = this;
    for (const { flags } of [plan.unit, ...order]) view.open(this.#scratch, flags.loadPath);
    for (const links of [plan.own, ...(await Promise.all(order.map((unit) => this.#graph.links(unit))))])
      for (const path of Object.keys(links.inputs)) view.link(path);
    for (const { file, output } of order) if (!stale.has(file)) view.link(output);

    const placed = order.map((unit) => this.#place(unit, stale));
    // Every job settles before a fault is passed on, so that none goes unobserved.
    await Promise.allSettled(placed);
    return (await Promise.all(placed)).every(Boolean);
  }

  #place(unit: Unit, stale: ReadonlySet<string>): Promise<boolean> {
    return remember(this.#placed, unit, async () => {
      if (!stale.has(unit.file)) return true;
      for (const link of (await this.#graph.links(unit)).units)
        if (!(await this.#place(link.unit, stale))) return false;
      this.options.progress({
        kind: 'building',
        stage: 'interface',
        path: unit.file,
        done: this.#done,
        total: stale.size,
      });
      const compiled = await this.#interfaceOf(unit);
      if (compiled) this.view.write(unit.output, compiled);
      this.#done++;
      return compiled !== undefined;
    });
  }

  /** Which proofs are part of it is known only once Rocq has told of a default `Proof using`, so it has two possible keys. */
  async #interfaceOf(unit: Unit): Promise<Buffer | undefined> {
    const { compiler, store } = this.services;
    const links = await this.#graph.links(unit);
    const document = new Document(this.#graph.snapshot.content(unit.file)?.bytes ?? ('' as Bytes), unit.file);
    const compiled = [
      ...links.units.map((link) => this.view.pathOf(link.unit.output)),
      ...links.prebuilt,
      ...this.plugins,
    ];
    const ingredients = ingredientsOf(this.#scratch, unit, links, [], compiled);
    if (!ingredients) return (await this.#compile(unit, document))?.vos;
    const keyWith = (defaultUsing: boolean): string =>
      storeKeyOf({ ...ingredients, source: sha256(interfaceOf(document, defaultUsing)) });
    const [narrow, wide] = [keyWith(true), keyWith(false)];
    return compiler.jobs.machine.holding(`interface ${narrow}`, this.options.signal, async () => {
      for (const key of new Set([narrow, wide])) {
        const { files, admits } = (await store.get('interface', key)) ?? {};
        if (files?.vos && (!admits || this.options.pastBroken)) return files.vos;
      }
      const built = await this.#compile(unit, document);
      if (built)
        await store.put('interface', built.defaultUsing ? narrow : wide, {
          admits: built.admits,
          files: { vos: built.vos },
        });
      return built?.vos;
    });
  }

  async #compile(
    unit: Unit,
    original: Document,
  ): Promise<{ vos: Buffer; defaultUsing: boolean; admits: boolean } | undefined> {
    const { snapshot } = this.#graph;
    const standIn = namedBy(snapshot, unit, await this.#graph.links(unit), sourceOf(snapshot, unit.file)?.paths ?? []);
    const viewed = { ...unit, flags: this.view.flags(unit.flags) };
    const read = async (compiled: Compiled): Promise<Compiled & { vos?: Buffer }> => ({
      ...compiled,
      vos: compiled.accepted ? (await productsOf(unit, compiled)).vos : undefined,
    });
    for (let document = original; ;) {
      const asking = withDefaultUsingQuery(document);
      const how = { standIn, interfaceOnly: true };
      const { vos, stdout, diagnostics } = await this.services.compiler.compile(
        viewed,
        toBuffer((asking ?? document.source).bytes),
        how,
        this.options.signal,
        read,
      );
      if (vos) return { vos, defaultUsing: !!asking && saysDefaultUsing(stdout), admits: document !== original };

      const line = diagnostics.find(isError)?.line ?? 0;
      const broken = document.proofs.find(
        (proof) => coversLine(proof, line) && isOpaque(proof) && (isFinished(proof) || proof.body[0]),
      );
      if (!broken || !this.options.pastBroken) return undefined;
      document = document.edit([{ start: opening(broken).at(-1)?.end ?? 0, end: endOf(broken), text: ' Admitted.' }]);
    }
  }
}
