// Keeps all provers and compilers together within one memory budget.

import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import type { ChildRegistry } from '../process/child-registry.js';
import { residentBytes } from '../process/inspect.js';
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
  readonly #budget: number;
  #sizes = new Map<number, number>();
  /** The size of each prover when it was first seen idle. */
  readonly #restingSizes = new Map<number, number>();
  readonly #firstSeen = new Map<number, number>();
  readonly #entrance = new PQueue({ concurrency: 1 });
  readonly #timer = setTimeout(() => this.#tick(), SAMPLE_MS).unref();

  constructor(
    budgetMb: number,
    private readonly workers: () => RootWorker[],
    private readonly children: ChildRegistry,
    private readonly warn: (message: string) => void,
  ) {
    this.#budget = budgetMb * MB;
  }

  async megabytes(pids: readonly number[]): Promise<number> {
    return Math.round(sum(await Promise.all(pids.map(residentBytes))) / MB);
  }

  /** Waits until there is room for the worker's first prover, and then calls `start` at once. */
  async admit<T>(worker: RootWorker, signal: AbortSignal, start: () => Promise<T>): Promise<T> {
    const isInside = (): boolean => worker.pids.length > 0 || worker.serving > 0;
    if (isInside()) return start();
    const { started } = await this.#entrance.add(async () => {
      for (const since = performance.now(); !isInside() && this.#expected() + NEW_PROVER > this.#budget;) {
        signal.throwIfAborted();
        const [idlest] = this.#idle();
        if (idlest && this.#mustYield(idlest, since)) await idlest.stop();
        else if (idlest ?? this.workers().some(({ serving }) => serving > 0)) await sleep(20, undefined, { signal });
        else break;
      }
      return { started: start() };
    });
    return started;
  }

  /** Room that is only set aside for provers that are loading is soon free, so no root in use is stopped for it. */
  #mustYield({ lastUsed }: RootWorker, waitingSince: number): boolean {
    const now = performance.now();
    const full = sum([...this.children.pids].map((pid) => this.#sizes.get(pid) ?? 0)) + NEW_PROVER > this.#budget;
    if (!full) return now - lastUsed > LOADING_MS;
    return now - lastUsed > IDLE_AFTER_MS || now - waitingSince > PATIENCE_MS;
  }

  /** Idle provers do not grow, so after one last look they are left alone. */
  #tick(): void {
    const active = this.workers().some(
      ({ serving, lastUsed }) => serving > 0 || performance.now() - lastUsed < 2 * SAMPLE_MS,
    );
    const compiling = this.children.pids.size > sum(this.workers().map(({ pids }) => pids.length));
    (active || compiling ? this.#enforce() : Promise.resolve())
      .catch((error) => this.warn(`Cannot measure memory: ${String(error)}`))
      .finally(() => this.#timer.refresh());
  }

  async #enforce(): Promise<void> {
    const pids = [...this.children.pids];
    this.#sizes = new Map(await Promise.all(pids.map(async (pid) => [pid, await residentBytes(pid)] as const)));
    for (const pid of pids) if (!this.#firstSeen.has(pid)) this.#firstSeen.set(pid, performance.now());
    for (const record of [this.#restingSizes, this.#firstSeen])
      for (const pid of record.keys()) if (!this.#sizes.has(pid)) record.delete(pid);
    const size = (pid: number): number => this.#sizes.get(pid) ?? 0;
    let excess = sum(pids.map(size)) - this.#budget;

    for (const worker of this.#idle()) {
      // Provers never free their states, so one that has grown is replaced.
      const grown = worker.pids.filter((pid) => {
        const resting = this.#restingSizes.get(pid) ?? size(pid);
        if (resting > 0) this.#restingSizes.set(pid, resting);
        return size(pid) - resting > Math.max(resting, Math.min(this.#budget / 4, 1024 * MB));
      });
      const leaving = excess > 0 ? worker.pids : grown;
      if (excess > 0) void worker.stop();
      else for (const pid of grown) void worker.evict(pid, false);
      excess -= sum(leaving.map(size));
      for (const pid of leaving) this.#sizes.delete(pid);
    }

    // Smallest first, so that the work which has come furthest can finish. The calls that lose theirs are sent again.
    const excessive = pids.filter((pid) => size(pid) > this.#budget);
    for (const pid of new Set([...excessive, ...pids.toSorted((a, b) => size(a) - size(b))])) {
      if (excess <= 0) break;
      if (size(pid) === 0) continue;
      excess -= size(pid);
      this.warn(`Stopping process ${pid} at ${Math.round(size(pid) / MB)} MB: over the memory budget.`);
      const owner = this.workers().find((worker) => worker.pids.includes(pid));
      if (owner) void owner.evict(pid, excessive.includes(pid));
      else this.children.evict(pid, excessive.includes(pid));
    }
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

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
