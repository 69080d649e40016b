// Gets one compiled file into place: from the store, from another server that is at it, or else from the compiler.

import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import type { Ticket } from '../machine/executor.js';
import { type Diagnostic, isError } from '../messages/findings.js';
import type { Entry, StoredDiagnostic } from '../store/entries.js';
import type { Store } from '../store/store.js';
import type { Bytes } from '../syntax/source.js';
import type { Compiled, CompileOptions, Compiler, Products } from './compiler.js';
import { timeKeyOf } from './estimates.js';
import type { Unit } from './unit.js';

const MOST_RESTORES = 8;
const CLOSE_PATIENCE_MS = 1000;
/** Stands for the working folder in a stored message or output. */
export const HOME = '\0';

export interface Produced {
  /** `present` if someone else has put it there meanwhile. */
  how: 'present' | 'restored' | 'compiled' | 'failed';
  diagnostics: Diagnostic[];
}

export interface CompileJob {
  unit: Unit;
  text: Bytes;
  how: CompileOptions;
  product: 'compiled' | 'interface';
  /** Tells it from other jobs for the same output. */
  signature: string;
  /** Those under which the store may have the product. The first is claimed. */
  keys: string[];
  /** In place of the server's. */
  store?: Store;
  /** Has a remote store put the product into the local one, if it can. */
  fetch?: () => Promise<void>;
  /** Whether someone else has put the product there. */
  isPresent?: () => Promise<boolean>;
  install: (products: Products, signal: AbortSignal) => Promise<void> | void;
  /** Called at once, before any other build can start on the file. Says whether others may be told. It may throw. */
  onFailure?: (diagnostics: Diagnostic[]) => boolean;
  /** Under which to store what was compiled, if at all. */
  keyAfter: (compiled: Compiled, startedAt: number) => Promise<string | undefined> | string | undefined;
  urgency?: Ticket['urgency'];
  onCompile: () => Promise<void>;
  onWait: () => void;
}

/** Lets the importers start, while the file is still on its way into the store. */
type InPlace = (produced: Produced) => void;

export class Producer {
  readonly #running = new Set<Promise<unknown>>();
  readonly #storing = new Set<Promise<unknown>>();
  readonly #restores = new PQueue({ concurrency: MOST_RESTORES });

  constructor(
    private readonly compiler: Compiler,
    private readonly store?: Store,
  ) {}

  produce(wanted: CompileJob, signal: AbortSignal): Promise<Produced> {
    const job = { ...wanted, store: wanted.store ?? this.store };
    const name = `output ${job.unit.output} ${job.signature}`;
    const names = job.store && job.keys[0] ? [name, `key ${job.keys[0]}`] : [name];
    // A call that waits must not inherit a place in the background's queue.
    return this.compiler.jobs.share(
      `${name} ${job.how.background ?? false}`,
      signal,
      (shared) =>
        new Promise((resolve, reject) => {
          const work: Promise<unknown> = this.#produce(job, names, shared, (produced) => {
            this.#storing.add(work);
            resolve(produced);
          })
            .then(resolve, reject)
            .finally(() => [this.#running, this.#storing].map((each) => each.delete(work)));
          this.#running.add(work);
        }),
    );
  }

  /** Resolves once all that is in place is in the store too. */
  async stored(): Promise<void> {
    await Promise.allSettled(this.#storing);
  }

  /** Lets the last files get into the store. */
  async close(): Promise<void> {
    await Promise.race([Promise.all(this.#running), sleep(CLOSE_PATIENCE_MS, undefined, { ref: false })]);
  }

  /** The names are claimed only once there is a core, so that nobody waits for work that is itself in a queue. */
  async #produce(job: CompileJob, names: string[], signal: AbortSignal, inPlace: InPlace): Promise<Produced> {
    const { jobs } = this.compiler;
    const askedAt = Date.now();
    const claiming = (work: () => Promise<Produced | undefined>) => (): Promise<Produced | undefined> =>
      jobs.machine.ifFree(names, async () => {
        signal.throwIfAborted();
        if (await job.isPresent?.()) return { how: 'present', diagnostics: [] };
        return (await this.#restore(job, askedAt, signal)) ?? (await work());
      });
    for (;;) {
      await jobs.machine.whenFree(names, signal, job.onWait);
      const compiling = claiming(() => job.onCompile().then(() => this.#compile(job, signal, inPlace)));
      const produced =
        (await this.#restores.add(claiming(() => Promise.resolve(undefined)))) ??
        (await (job.how.executor ?? jobs).schedule(
          { root: job.unit.root.folder, background: job.how.background ?? false, urgency: job.urgency },
          signal,
          compiling,
        ));
      if (produced) return produced;
    }
  }

  async #restore(job: CompileJob, askedAt: number, signal: AbortSignal): Promise<Produced | undefined> {
    const { keys, unit, store, product } = job;
    for (const key of keys) {
      const look = (): Promise<Entry<typeof product> | undefined> | undefined => store?.get(product, key);
      const entry = (await look()) ?? (await job.fetch?.().then(look));
      if (!entry?.files) continue;
      await job.install(entry.files, signal);
      if ('admits' in entry) return { how: 'restored', diagnostics: [] };
      store?.count({ hits: 1, savedMs: entry.ms });
      return { how: 'restored', diagnostics: entry.warnings.map((each) => placed(each, unit)) };
    }
    const failure = keys[0] && (await store?.get('failure', keys[0]));
    if (!failure || failure.at < askedAt || failure.at > Date.now()) return undefined;
    const diagnostics = failure.errors.map((each) => placed(each, unit));
    job.onFailure?.(diagnostics);
    return { how: 'failed', diagnostics };
  }

  async #compile(job: CompileJob, signal: AbortSignal, inPlace: InPlace): Promise<Produced> {
    const { unit, store, keys } = job;
    const startedAt = Date.now();
    const compiled = await this.compiler.compileHere(unit, job.text, job.how, signal);
    const [at, { diagnostics, products: files }] = [Date.now(), compiled];
    const stored = diagnostics.map((each) => unplaced(each, unit));
    if (!compiled.accepted) {
      if (job.onFailure?.(diagnostics) && keys[0]) await store?.put('failure', keys[0], { at, errors: stored });
      return { how: 'failed', diagnostics };
    }
    await job.install(files, signal);
    const key = store && keys[0] && !diagnostics.some(isError) && (await job.keyAfter(compiled, startedAt));
    inPlace({ how: 'compiled', diagnostics });
    await nextTurn();
    const ms = at - startedAt;
    if (job.product === 'interface') {
      if (key && files.vos) await store.put('interface', key, { admits: false, files: { vos: files.vos } });
    } else {
      store?.count({ misses: 1 });
      void store?.put('time', timeKeyOf(unit), { ms });
      if (key) await store.put('compiled', key, { ms, warnings: stored, files });
    }
    return { how: 'compiled', diagnostics };
  }
}

/** The compiler's diagnostics are all in its own words. */
function unplaced({ line, column, span, excerpt, severity, message }: Diagnostic, { home }: Unit): StoredDiagnostic {
  return { line, column, span, excerpt, severity, message: (message as string).replaceAll(home, HOME) };
}

function placed(stored: StoredDiagnostic, { file, home }: Unit): Diagnostic {
  return { ...stored, file, message: stored.message.replaceAll(HOME, () => home) };
}
