// Work on many proofs or files. It goes in steps that are each written and reported by themselves, and it can be stopped.

import { randomUUID } from 'node:crypto';
import { cancelled } from '../messages/fault.js';
import type { JobStatus } from '../messages/findings.js';
import type { Outcome, Stop } from '../messages/outcome.js';
import type { Progress } from '../messages/remarks.js';
import { Call } from './call.js';

const GRACE_MS = 500;

export class Job {
  /** Why it takes no more steps. */
  stopped?: Stop;
  /** For a reply that is `pending`. */
  soFar?: () => Outcome;
  readonly #stop = new AbortController();
  readonly #started = Date.now();
  #items = { done: 0, total: 0 };
  #post?: (line: string) => void;

  private constructor(
    private readonly call: Call,
    private readonly about: Pick<JobStatus, 'tool' | 'path'>,
    private readonly budgetMs: number,
  ) {}

  /** `about` is what `server_status` shows of it, on every server of this user. */
  static async run<T>(
    call: Call,
    { budgetMs, ...about }: Pick<JobStatus, 'tool' | 'path'> & { budgetMs?: number },
    work: (job: Job) => Promise<T>,
  ): Promise<T> {
    const job = (call.job = new Job(call, about, budgetMs ?? Infinity));
    call.followsEdits = job.#counts === 'proofs';
    const { compiler, jobs } = call.services;
    const timer = budgetMs === undefined ? undefined : setTimeout(() => job.stop('budget'), budgetMs);
    const claim = await compiler.jobs.machine.tryClaim(`job ${randomUUID()}`);
    job.#post = claim?.post;
    job.#announce();
    jobs.add(job);
    try {
      return await work(job);
    } finally {
      clearTimeout(timer);
      jobs.delete(job);
      claim?.release();
    }
  }

  get #counts(): Progress['counts'] {
    return this.about.tool === 'check_project' ? 'files' : 'proofs';
  }

  get status(): JobStatus {
    return { ...this.about, ...this.#items, pid: process.pid, startedAt: this.#started };
  }

  get leftMs(): number {
    return this.#started + this.budgetMs - Date.now();
  }

  stop(why: Stop): void {
    this.stopped ??= why;
    this.#stop.abort(cancelled());
  }

  advance(progress: Progress & { done: number; total: number }): void {
    this.#items = { done: progress.done, total: progress.total };
    this.call.caller.progress({ ...progress, counts: this.#counts });
    this.#announce();
  }

  /**
   * Does the work as a call of its own, on the disk as it is now. Undefined if the job is stopped first. Work that can
   * end by itself gets a moment to do so, and as long as it needs if it then `hasResults`.
   */
  async step<T>(work: (call: Call) => Promise<T>, hasResults?: () => boolean): Promise<T | undefined> {
    const { services, caller, options } = this.call;
    const stop = hasResults ? this.#stopUnless(hasResults) : this.#stop.signal;
    const call = new Call(services, { ...caller, signal: AbortSignal.any([caller.signal, stop]) }, options, this.call);
    try {
      return this.stopped ? undefined : await work(call);
    } catch (error) {
      if (stop.aborted && !caller.signal.aborted) return undefined;
      throw error;
    } finally {
      this.call.root = call.root ?? this.call.root;
    }
  }

  #stopUnless(isSpared: () => boolean): AbortSignal {
    const later = new AbortController();
    const abort = (): unknown => isSpared() || later.abort(cancelled());
    this.#stop.signal.addEventListener('abort', () => setTimeout(abort, GRACE_MS).unref());
    return later.signal;
  }

  #announce(): void {
    this.#post?.(JSON.stringify(this.status));
  }
}
