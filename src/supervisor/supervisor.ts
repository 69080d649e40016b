// Routes each request to its root's worker.

import { cancelled, refuseIfCrowded } from '../messages/fault.js';
import type { RootStatus } from '../messages/findings.js';
import type { Response } from '../messages/request.js';
import { ancestors, isWithin } from '../process/paths.js';
import { MemoryBudget } from './memory-budget.js';
import type { MemoryPool } from './memory-pool.js';
import { RootWorker, type WorkerHost } from './root-worker.js';
import type { Assignment } from './thread.js';
import { type Claim, FileQueues } from './file-queues.js';

const MOST_WORKERS = 1024;

/** `watched` are the files, present or not, whose change restarts it. */
type Root = { folder: string; watched: readonly string[] };

export class Supervisor {
  readonly #workers = new Map<string, RootWorker>();
  readonly #queues = new FileQueues();
  readonly #memory: MemoryBudget;
  #closed = false;

  constructor(
    private readonly host: WorkerHost,
    pool: MemoryPool,
  ) {
    this.#memory = new MemoryBudget(pool, () => [...this.#workers.values()], host.children, host.warn);
  }

  get folders(): string[] {
    return [...this.#workers.keys()];
  }

  /** Restarts any root at or above a folder whose project files have changed. */
  review(folder: string): void {
    for (const each of ancestors(folder)) this.#workers.get(each)?.review();
  }

  /** Counts a call as waiting on a root until the function returned is called. */
  enter(root: Root): () => void {
    const worker = this.#workerOf(root);
    refuseIfCrowded(root.folder, worker.calls);
    worker.calls++;
    return () => void worker.calls--;
  }

  warmUp(root: Root): void {
    if (!this.#closed) this.#workerOf(root).warmUp();
  }

  serve(root: Root, claim: Claim, assignment: Assignment): Promise<Response> {
    const worker = this.#workerOf(root);
    return this.#queues.take(claim, assignment.signal, (signal) =>
      this.#memory.admit(worker, signal, () => {
        if (this.#closed) throw cancelled();
        return worker.serve({ ...assignment, signal });
      }),
    );
  }

  /** Acts on the roots at or below a folder, or else on the one that it is in. Returns those. */
  async restart(folder: string, onlyStop: boolean): Promise<string[]> {
    const all = [...this.#workers.values()];
    const below = this.#workers.has(folder)
      ? all.filter((worker) => worker.folder === folder)
      : all.filter((worker) => isWithin(folder, worker.folder));
    const workers =
      below.length > 0 ? below : [...ancestors(folder)].flatMap((each) => this.#workers.get(each) ?? []).slice(0, 1);
    for (const worker of workers) worker.forgive();
    await Promise.all(
      workers.map((worker) => (onlyStop ? worker.stop() : worker.restart({ kind: 'restartRequested' }))),
    );
    return workers.map((worker) => worker.folder);
  }

  /** Stops the roots in a scratch folder for good. */
  async forget(folder: string): Promise<void> {
    const workers = [...this.#workers.values()].filter((worker) => isWithin(folder, worker.folder));
    for (const worker of workers) this.#workers.delete(worker.folder);
    await Promise.all(workers.map((worker) => worker.stop()));
  }

  status(): Promise<RootStatus[]> {
    return Promise.all(
      [...this.#workers.values()].map(async (worker) => {
        worker.review();
        return { ...worker.describe(), memoryMb: await this.#memory.megabytes(worker.pids) };
      }),
    );
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#workers.values()].map((worker) => worker.stop()));
    await this.#memory.close();
  }

  #workerOf({ folder, watched }: Root): RootWorker {
    const worker = this.#workers.get(folder) ?? this.#open(folder);
    worker.watch(watched);
    return worker;
  }

  #open(folder: string): RootWorker {
    if (this.#workers.size >= MOST_WORKERS) {
      const [idlest] = [...this.#workers.values()]
        .filter(({ calls }) => calls === 0)
        .sort((a, b) => a.lastUsed - b.lastUsed);
      if (idlest) {
        this.#workers.delete(idlest.folder);
        void idlest.stop();
      }
    }
    const worker = new RootWorker(folder, this.host);
    this.#workers.set(folder, worker);
    return worker;
  }
}
