// Keeps all provers and compilers together within one memory budget.

import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import type { ChildRegistry } from '../process/child-registry.js';
import { residentBytes } from '../process/inspect.js';
import { type MemoryPool, sum, toGiveUp, type Usage } from './memory-pool.js';
import type { RootWorker } from './root-worker.js';

const MB = 1024 * 1024;
const SAMPLE_MS = 250;
/** What a prover is assumed to need until it has been measured at rest, or has had time to load its libraries. */
const NEW_PROVER = 250 * MB;
const LOADING_MS = 3000;
/** A root between two calls of one agent is not yet idle, unless another has waited long for room. */
const IDLE_AFTER_MS = 500;
const PATIENCE_MS = 3000;

export class MemoryBudget {
  /** What the other servers in the pool used at the last look. */
  #others: Usage[] = [];
  #sizes = new Map<number, number>();
  /** The size of each prover when it was first seen idle. */
  readonly #restingSizes = new Map<number, number>();
  readonly #firstSeen = new Map<number, number>();
  readonly #entrance = new PQueue({ concurrency: 1 });
  readonly #timer = setTimeout(() => this.#tick(), SAMPLE_MS).unref();

  constructor(
    private readonly pool: MemoryPool,
    private readonly workers: () => RootWorker[],
    private readonly children: ChildRegistry,
    private readonly warn: (message: string) => void,
  ) {}

  close(): Promise<void> {
    return this.pool.close();
  }

  async megabytes(pids: readonly number[]): Promise<number> {
    return Math.round(sum(await Promise.all(pids.map(residentBytes))) / MB);
  }

  /** Waits until there is room for the worker's first prover, and then calls `start` at once. */
  async admit<T>(worker: RootWorker, signal: AbortSignal, start: () => Promise<T>): Promise<T> {
    const isInside = (): boolean => worker.pids.length > 0 || worker.serving > 0;
    if (isInside()) return start();
    const { started } = await this.#entrance.add(async () => {
      for (const since = performance.now(); !isInside() && this.#expected() + NEW_PROVER > this.#room();) {
        signal.throwIfAborted();
        const [idlest] = this.#idle();
        if (idlest && this.#mustYield(idlest, since)) await idlest.stop();
        else if (idlest ?? this.#isAnyBusy()) await sleep(20, undefined, { signal });
        else break;
      }
      return { started: start() };
    });
    return started;
  }

  /** The idle roots of other servers give way once they have to. */
  #room(): number {
    return this.pool.budget - sum(this.#others.map(({ busy }) => busy));
  }

  #isAnyBusy(): boolean {
    return this.workers().some(({ serving }) => serving > 0) || this.#others.some(({ busy }) => busy > 0);
  }

  /** Room that is only set aside for provers that are loading is soon free, so no root in use is stopped for it. */
  #mustYield({ lastUsed }: RootWorker, waitingSince: number): boolean {
    const now = performance.now();
    const full = sum([...this.children.pids].map((pid) => this.#sizes.get(pid) ?? 0)) + NEW_PROVER > this.#room();
    if (!full) return now - lastUsed > LOADING_MS;
    return now - lastUsed > IDLE_AFTER_MS || now - waitingSince > PATIENCE_MS;
  }

  /** Idle provers do not grow, so after one last look they are not measured again. */
  #tick(): void {
    const active = this.workers().some(
      ({ serving, lastUsed }) => serving > 0 || performance.now() - lastUsed < 2 * SAMPLE_MS,
    );
    const compiling = this.children.pids.size > sum(this.workers().map(({ pids }) => pids.length));
    (active || compiling ? this.#measure() : Promise.resolve())
      .then(() => this.#enforce())
      .catch((error) => this.warn(`Cannot measure memory: ${String(error)}`))
      .finally(() => this.#timer.refresh());
  }

  async #measure(): Promise<void> {
    const pids = [...this.children.pids];
    this.#sizes = new Map(await Promise.all(pids.map(async (pid) => [pid, await residentBytes(pid)] as const)));
    for (const pid of pids) if (!this.#firstSeen.has(pid)) this.#firstSeen.set(pid, performance.now());
    for (const record of [this.#restingSizes, this.#firstSeen])
      for (const pid of record.keys()) if (!this.#sizes.has(pid)) record.delete(pid);

    // Provers never free their states, so one that has grown is replaced.
    for (const worker of this.#idle()) {
      for (const pid of worker.pids) {
        const resting = this.#restingSizes.get(pid) ?? this.#size(pid);
        if (resting > 0) this.#restingSizes.set(pid, resting);
        if (this.#size(pid) - resting <= Math.max(resting, Math.min(this.pool.budget / 4, 1024 * MB))) continue;
        void worker.evict(pid, false);
        this.#sizes.delete(pid);
      }
    }
  }

  async #enforce(): Promise<void> {
    this.#others = await this.pool.exchange(this.#usage());
    const { budget } = this.pool;
    const { idleUntil, busy } = toGiveUp(budget, this.#usage(), this.#others);
    const idle = this.#idle();
    const resting = idle.flatMap(({ pids }) => pids);
    for (const worker of idle.filter((each) => idleSince(each) <= idleUntil)) {
      for (const pid of worker.pids) this.#sizes.delete(pid);
      void worker.stop();
    }

    // Smallest first, so that the work which has come furthest can finish. The calls that lose theirs are sent again.
    const pids = [...this.children.pids].filter((pid) => this.#size(pid) > 0 && !resting.includes(pid));
    const excessive = pids.filter((pid) => this.#size(pid) > budget);
    let excess = busy;
    for (const pid of new Set([...excessive, ...pids.toSorted((a, b) => this.#size(a) - this.#size(b))])) {
      if (excess <= 0) break;
      excess -= this.#size(pid);
      this.warn(`Stopping process ${pid} at ${Math.round(this.#size(pid) / MB)} MB: over the memory budget.`);
      this.#sizes.delete(pid);
      const owner = this.workers().find((worker) => worker.pids.includes(pid));
      if (owner) void owner.evict(pid, excessive.includes(pid));
      else this.children.evict(pid, excessive.includes(pid));
    }
  }

  #usage(): Usage {
    const total = (pids: Iterable<number>): number => sum([...pids].map((pid) => this.#size(pid)));
    const idle = this.#idle().map((worker) => ({ since: idleSince(worker), bytes: total(worker.pids) }));
    return { idle, busy: total(this.children.pids) - sum(idle.map(({ bytes }) => bytes)) };
  }

  #size(pid: number): number {
    return this.#sizes.get(pid) ?? 0;
  }

  /** Least recently used first. */
  #idle(): RootWorker[] {
    return this.workers()
      .filter(({ serving, pids }) => serving === 0 && pids.length > 0)
      .sort((a, b) => a.lastUsed - b.lastUsed);
  }

  #expected(): number {
    const starting = this.workers().filter(({ serving, pids }) => serving > 0 && pids.length === 0).length;
    const isLoaded = (pid: number): boolean =>
      this.#restingSizes.has(pid) || performance.now() - (this.#firstSeen.get(pid) ?? Infinity) > LOADING_MS;
    const expected = (pid: number): number => Math.max(this.#sizes.get(pid) ?? 0, isLoaded(pid) ? 0 : NEW_PROVER);
    return starting * NEW_PROVER + sum([...this.children.pids].map(expected));
  }
}

/** On the clock that all servers share. */
function idleSince({ lastUsed }: RootWorker): number {
  return performance.timeOrigin + lastUsed;
}
