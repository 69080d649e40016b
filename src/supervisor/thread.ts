// One life of a root's worker thread, from its start to the end of its last prover.

import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { Piscina } from 'piscina';
import type { Environment } from '../messages/environment.js';
import { Fault } from '../messages/fault.js';
import {
  type Reply,
  type Request,
  type Response,
  sessionOf,
  type Task,
  type WorkerEvent,
} from '../messages/request.js';
import type { Progress, Reason } from '../messages/remarks.js';
import { signalGroup } from '../process/child.js';
import type { ChildRegistry } from '../process/child-registry.js';
import { collect } from '../process/zombies.js';

/** A thread with work in hand that is silent for this many checks in a row has hung. */
const MOST_SILENT_CHECKS = 15;
const CHECK_MS = 1000;
const STOP_PATIENCE_MS = 1000;
const MOST_FILES = 64;

/** The thread ended before it answered, so the request can be sent again. */
export class ThreadLost extends Error {
  constructor(readonly crash?: Reason) {
    super();
  }
}

export interface Assignment {
  request: Omit<Request, 'id' | 'environment'>;
  environment: Environment;
  /** The project's own, where the environment's may lead to a scratch folder. */
  loadPath: Environment['flags']['loadPath'];
  signal: AbortSignal;
  progress: (progress: Progress) => void;
}

export class Thread {
  readonly pids = new Set<number>();
  readonly #pool: Piscina<Task, Reply>;
  readonly #scratch: string;
  readonly #assignments = new Map<number, { assignment: Assignment; fail: (error: ThreadLost) => void }>();
  /** The environment that the thread was last sent for each session. */
  readonly #sent = new LRUCache<string, string>({ max: MOST_FILES });
  readonly #watchdog: NodeJS.Timeout;
  #silentChecks = 0;
  #nextId = 0;
  #ended?: Promise<void>;

  constructor(
    private readonly children: ChildRegistry,
    private readonly onCrash: (cause: Reason) => void,
  ) {
    this.#scratch = mkdtempSync(join(children.scratch, 'root-'));
    this.#pool = new Piscina({
      filename: new URL('../../workers/root.js', import.meta.url).href,
      workerData: { scratch: this.#scratch },
      minThreads: 1,
      maxThreads: 1,
      // Cancelling is a second task, and an idle thread must still see its children exit.
      concurrentTasksPerWorker: 1024,
      atomics: 'disabled',
      recordTiming: false,
      resourceLimits: { maxYoungGenerationSizeMb: 4 },
    });
    this.#pool.on('message', (event: WorkerEvent) => this.#receive(event));
    this.#pool.on('error', (error: Error) => this.#crash('failed', error));
    // piscina would put a blank thread in the place of a dead one.
    for (const thread of this.#pool.threads) thread.once('exit', () => this.#crash('exited'));
    this.#watchdog = setInterval(() => {
      this.#silentChecks = this.#assignments.size > 0 ? this.#silentChecks + 1 : 0;
      if (this.#silentChecks > MOST_SILENT_CHECKS) this.#crash('hung');
    }, CHECK_MS).unref();
  }

  get ended(): boolean {
    return this.#ended !== undefined;
  }

  async serve(assignment: Assignment): Promise<Response> {
    const { request, environment, signal } = assignment;
    signal.throwIfAborted();
    const id = this.#nextId++;
    const cancel = (): void => void this.#tell({ kind: 'cancel', id });
    signal.addEventListener('abort', cancel);
    try {
      const known = this.#sent.get(sessionOf(request)) === environment.id;
      this.#sent.set(sessionOf(request), environment.id);
      const reply = await new Promise<Reply>((resolve, fail) => {
        this.#assignments.set(id, { assignment, fail });
        const task: Task = { kind: 'serve', request: { ...request, id, environment: known ? undefined : environment } };
        this.#pool.run(task).then(resolve, (error: Error) => this.#crash('failed', error));
      });
      this.#silentChecks = 0;
      signal.throwIfAborted();
      if ('outcome' in reply) return reply;
      if ('code' in reply) throw new Fault(reply.code, reply.reason);
      this.#sent.delete(sessionOf(request));
    } finally {
      this.#assignments.delete(id);
      signal.removeEventListener('abort', cancel);
    }
    return this.serve(assignment);
  }

  /** `excessive` says that the process is over the memory budget all by itself. */
  evict(pid: number, excessive: boolean): Promise<void> {
    return this.#tell({ kind: 'evict', pid, excessive });
  }

  /** Asks, waits, kills. */
  stop(): Promise<void> {
    return this.#end(new ThreadLost());
  }

  #crash(how: 'failed' | 'exited' | 'hung', error?: Error): void {
    if (this.ended) return;
    const cause = { kind: 'threadDied', how, error: error?.message } as const;
    void this.#end(new ThreadLost(cause));
    this.onCrash(cause);
  }

  #end(loss: ThreadLost): Promise<void> {
    if (this.#ended) return this.#ended;
    const asked = loss.crash ? Promise.resolve() : this.#tell({ kind: 'stop' });
    clearInterval(this.#watchdog);
    for (const { fail } of this.#assignments.values()) fail(loss);
    return (this.#ended = Promise.race([asked, sleep(STOP_PATIENCE_MS, undefined, { ref: false })]).then(async () => {
      await this.#pool.destroy();
      for (const pid of this.pids) {
        signalGroup(pid, 'SIGKILL');
        this.children.exited(pid);
      }
      const killed = [...this.pids];
      this.pids.clear();
      await collect(killed);
      await rm(this.#scratch, { recursive: true, force: true, maxRetries: 3 });
    }));
  }

  async #tell(task: Task): Promise<void> {
    // A failure here is the thread's death, which has its own report.
    if (!this.ended) await Promise.allSettled([this.#pool.run(task)]);
  }

  #receive(event: WorkerEvent): void {
    this.#silentChecks = 0;
    switch (event.kind) {
      case 'spawned':
        this.pids.add(event.pid);
        return this.children.spawned(event.pid);
      case 'exited':
        this.pids.delete(event.pid);
        return this.children.exited(event.pid);
      case 'crashed':
        return this.onCrash(event.cause);
      case 'heartbeat':
        for (const { id, progress } of event.running) this.#assignments.get(id)?.assignment.progress(progress);
    }
  }
}
