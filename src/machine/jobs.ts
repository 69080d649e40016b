// The one queue for every compiler that the server runs.

import PQueue from 'p-queue';
import type { Command } from '../messages/environment.js';
import { Fault } from '../messages/fault.js';
import type { Job } from '../messages/remarks.js';
import { remember } from '../messages/remember.js';
import { type Completed, runToEnd } from '../process/child.js';
import type { ChildRegistry } from '../process/child-registry.js';
import type { Machine } from './machine.js';
import { CORES, SPARE_CORES, withCores, withSpareCore } from './cores.js';
import type { Executor, Ticket } from './executor.js';

export class Jobs implements Executor {
  readonly #queue = new PQueue({ concurrency: CORES });
  readonly #background = new PQueue({ concurrency: SPARE_CORES });
  readonly #nextRound = new Map<string, number>();
  readonly #ranked = new Map<string, (Pick<Ticket, 'urgency'> & { start: () => Promise<void> })[]>();
  readonly #shared = new Map<string, { result: Promise<unknown>; controller: AbortController; waiters: number }>();
  #round = 0;

  constructor(
    readonly children: ChildRegistry,
    readonly machine: Machine,
  ) {}

  /**
   * Roots take turns: each has one job in a round, and a newcomer joins the round that is running. A job without an
   * `urgency` keeps its turn, and the others of a root give each of theirs to the most urgent.
   */
  onCore<T>(root: string, signal: AbortSignal, work: () => Promise<T>, urgency?: Ticket['urgency']): Promise<T> {
    const round = Math.max(this.#round, this.#nextRound.get(root) ?? 0);
    this.#nextRound.set(root, round + 1);
    return new Promise<T>((resolve, reject) => {
      const waiting = urgency ? remember(this.#ranked, root, () => []) : [];
      waiting.push({ urgency, start: () => withCores(this.machine, 1, signal, work).then(resolve, reject) });
      const takeTurn = async (): Promise<void> => {
        this.#round = Math.max(this.#round, round);
        const ranks = waiting.map((each) => each.urgency?.() ?? 0);
        await waiting.splice(ranks.indexOf(Math.max(...ranks)), 1)[0]?.start();
      };
      void this.#queue.add(takeTurn, { priority: -round });
    });
  }

  /** Background jobs queue apart, and leave one core of the machine free. */
  schedule<T>({ root, background, urgency }: Ticket, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    return background
      ? this.#background.add(() => withSpareCore(this.machine, signal, work))
      : this.onCore(root, signal, work, urgency);
  }

  withFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
    return this.children.withFolder(use);
  }

  /** For a program that runs `count` jobs of its own. */
  onCores<T>(count: number, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    return new Promise<T>((resolve) => {
      let held = 0;
      let release: (done: Promise<unknown>) => void;
      const released = new Promise((settle) => (release = settle));
      const hold = (): Promise<unknown> => {
        if (++held === count) {
          const result = withCores(this.machine, count, signal, work);
          resolve(result);
          release(Promise.allSettled([result]));
        }
        return released;
      };
      for (let core = 0; core < count; core++) void this.#queue.add(hold, { priority: 1 });
    });
  }

  /** Does the work once however many calls wait for it, and stops it when none does any more. */
  share<T>(key: string, signal: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    const controller = new AbortController();
    const job = this.#shared.get(key) ?? { result: work(controller.signal), controller, waiters: 0 };
    this.#shared.set(key, job);
    job.waiters++;
    return new Promise<T>((resolve, reject) => {
      const leave = (): void => {
        signal.removeEventListener('abort', abandon);
        if (--job.waiters > 0) return;
        if (this.#shared.get(key) === job) this.#shared.delete(key);
        job.controller.abort();
      };
      const abandon = (): void => {
        reject(signal.reason as Error);
        leave();
      };
      signal.addEventListener('abort', abandon);
      void (job.result as Promise<T>).then(resolve, reject).then(() => signal.aborted || leave());
    });
  }

  /** A program that is killed has given no verdict, so that is a fault and not a result. */
  async run(command: Command, cwd: string, job: Job, signal: AbortSignal): Promise<Completed> {
    const run = await runToEnd(command, cwd, this.children, signal);
    if (run.code !== null) return run;
    throw this.killed(job, command, run);
  }

  killed(job: Job, { argv: [program] }: Command, { pid, cause }: Pick<Completed, 'pid' | 'cause'>): Fault {
    if (pid !== undefined && this.children.wasExcessive(pid))
      return new Fault('memory_exceeded', { kind: 'overBudget', job });
    return new Fault(cause.includes('SIGKILL') ? 'interrupted' : 'prover_crashed', {
      kind: 'jobKilled',
      job,
      program,
      cause,
    });
  }
}
