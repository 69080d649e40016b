// Gets one compiled file into place: from the store, from another server that is at it, or else from the compiler.

import type { Stats } from 'node:fs';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import type { Snapshot } from '../files/snapshot.js';
import { keepsChanging } from '../messages/fault.js';
import { type Diagnostic, isError } from '../messages/findings.js';
import type { StoredDiagnostic } from '../store/entries.js';
import type { Store } from '../store/store.js';
import { toBuffer } from '../syntax/source.js';
import { type Compiler, type Products, productsOf } from './compiler.js';
import { timeKeyOf } from './estimates.js';
import type { Executor } from './executor.js';
import { wroteOtherFiles } from './other-outputs.js';
import type { Unit } from './unit.js';

const MOST_RESTORES = 8;
const CLOSE_PATIENCE_MS = 1000;
/** Stands for the working folder in a stored message. */
const HOME = '\0';

export interface Produced {
  /** `present` if someone else has put it there meanwhile. */
  how: 'present' | 'restored' | 'compiled' | 'failed';
  diagnostics: Diagnostic[];
}

export interface Order {
  unit: Unit;
  /** Sums up the inputs in this checkout. */
  signature: string;
  /** Sums them up in any checkout, if that can be done. */
  key?: string;
  /** Has read every input. */
  used: Snapshot;
  /** The other files that the source reads. */
  inputs: string[];
  background: boolean;
  /** Unless it is to run here. */
  executor?: Executor;
  isPresent: () => Promise<boolean>;
  /** Whether even the imports of its imports have stayed as they were. */
  isUndisturbed: () => boolean;
  /** Called at once, before any other build can start on the file. */
  record: (outcome: Stats | Diagnostic[]) => void;
  onCompile: () => Promise<void>;
  onWait: () => void;
}

/** Lets the importers start, while the file is still on its way into the store. */
type InPlace = (produced: Produced) => void;

export class Producer {
  readonly #running = new Set<Promise<unknown>>();
  readonly #restores = new PQueue({ concurrency: MOST_RESTORES });

  constructor(
    private readonly compiler: Compiler,
    private readonly store?: Store,
  ) {}

  produce(order: Order, signal: AbortSignal): Promise<Produced> {
    const name = `output ${order.unit.output} ${order.signature}`;
    const names = this.store && order.key ? [name, `key ${order.key}`] : [name];
    // A call that waits must not inherit a place in the background's queue.
    return this.compiler.jobs.share(
      `${name} ${order.background}`,
      signal,
      (shared) =>
        new Promise((resolve, reject) => {
          const work: Promise<unknown> = this.#produce(order, names, shared, resolve)
            .then(resolve, reject)
            .finally(() => this.#running.delete(work));
          this.#running.add(work);
        }),
    );
  }

  /** Lets the last files get into the store. */
  async close(): Promise<void> {
    await Promise.race([Promise.all(this.#running), sleep(CLOSE_PATIENCE_MS, undefined, { ref: false })]);
  }

  /** The names are claimed only once there is a core, so that nobody waits for work that is itself in a queue. */
  async #produce(order: Order, names: string[], signal: AbortSignal, inPlace: InPlace): Promise<Produced> {
    const { jobs } = this.compiler;
    const askedAt = Date.now();
    const claiming = (work: () => Promise<Produced | undefined>) => (): Promise<Produced | undefined> =>
      jobs.machine.ifFree(names, async () => {
        signal.throwIfAborted();
        if (await order.isPresent()) return { how: 'present', diagnostics: [] };
        const produced = (await this.#restore(order, askedAt, signal)) ?? (await work());
        if (produced?.how === 'failed') order.record(produced.diagnostics);
        return produced;
      });
    for (;;) {
      await jobs.machine.whenFree(names, signal, order.onWait);
      const compiling = claiming(() => order.onCompile().then(() => this.#compile(order, signal, inPlace)));
      const produced =
        (await this.#restores.add(claiming(() => Promise.resolve(undefined)))) ??
        (await (order.executor ?? jobs).schedule(
          { root: order.unit.root.folder, background: order.background },
          signal,
          compiling,
        ));
      if (produced) return produced;
    }
  }

  async #restore(order: Order, askedAt: number, signal: AbortSignal): Promise<Produced | undefined> {
    const { key, unit } = order;
    if (!this.store || !key) return undefined;
    const entry = await this.store.get('compiled', key);
    if (entry?.files?.vo) {
      await this.#install(order, entry.files, signal);
      this.store.count({ hits: 1, savedMs: entry.ms });
      return { how: 'restored', diagnostics: entry.warnings.map((each) => placed(each, unit)) };
    }
    const failure = await this.store.get('failure', key);
    if (!failure || failure.at < askedAt || failure.at > Date.now()) return undefined;
    return { how: 'failed', diagnostics: failure.errors.map((each) => placed(each, unit)) };
  }

  #compile(order: Order, signal: AbortSignal, inPlace: InPlace): Promise<Produced> {
    const { unit, used, key, inputs } = order;
    const texts = [unit.file, ...inputs.filter((path) => path.endsWith('.v'))].flatMap(
      (path) => used.content(path)?.bytes ?? [],
    );
    const startedAt = Date.now();
    return this.compiler.compileHere(
      unit,
      toBuffer(texts[0] ?? ''),
      { background: order.background, executor: order.executor },
      signal,
      async (compiled) => {
        const [at, { diagnostics }] = [Date.now(), compiled];
        const stored = diagnostics.map((each) => unplaced(each, unit));
        if (!compiled.accepted) {
          if (!used.holds()) throw keepsChanging(unit.file);
          if (key && order.isUndisturbed()) await this.store?.put('failure', key, { at, errors: stored });
          return { how: 'failed', diagnostics };
        }
        const files = await productsOf(unit, compiled);
        await this.#install(order, files, signal);
        const storable =
          this.store && key && !diagnostics.some(isError) && !(await wroteOtherFiles(unit, texts, startedAt));
        inPlace({ how: 'compiled', diagnostics });
        await nextTurn();
        this.store?.count({ misses: 1 });
        void this.store?.put('time', timeKeyOf(unit), { ms: at - startedAt });
        if (storable) await this.store?.put('compiled', key, { ms: at - startedAt, warnings: stored, files });
        return { how: 'compiled', diagnostics };
      },
    );
  }

  async #install({ unit, used, record }: Order, products: Products, signal: AbortSignal): Promise<void> {
    const lastCheck = (): void => {
      if (!used.holds()) throw keepsChanging(unit.file);
    };
    record(await this.compiler.install(unit, products, signal, lastCheck));
  }
}

/** The compiler's diagnostics are all in its own words. */
export function unplaced(
  { line, column, span, excerpt, severity, message }: Diagnostic,
  { home }: Unit,
): StoredDiagnostic {
  return { line, column, span, excerpt, severity, message: (message as string).replaceAll(home, HOME) };
}

function placed(stored: StoredDiagnostic, { file, home }: Unit): Diagnostic {
  return { ...stored, file, message: stored.message.replaceAll(HOME, () => home) };
}
