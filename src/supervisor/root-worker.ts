// All that the supervisor keeps about one root: its thread, its project files and its record of crashes.

import { setTimeout as sleep } from 'node:timers/promises';
import { type FSWatcher, watch } from 'chokidar';
import { Fault } from '../messages/fault.js';
import type { RootStatus } from '../messages/findings.js';
import type { Notice, Reason } from '../messages/remarks.js';
import type { Response } from '../messages/request.js';
import type { ChildRegistry } from '../process/child-registry.js';
import { CrashBudget } from './crash-budget.js';
import { type Assignment, Thread, ThreadLost } from './thread.js';

/** An editor may save a file in several steps. */
const SETTLE_MS = 100;

export interface WorkerHost {
  children: ChildRegistry;
  idleTimeoutMs: number;
  /** Of a file as it is at this instant. */
  digestOf: (path: string) => string | undefined;
  announce: (notice: Notice) => void;
  warn: (message: string, cause?: Reason) => void;
}

export class RootWorker {
  /** Calls that have been routed here and not yet answered. */
  calls = 0;
  /** Those of them that the thread has. */
  serving = 0;
  lastUsed = performance.now();
  readonly #budget = new CrashBudget();
  /** The digest of each project file when it was last looked at. */
  readonly #watched = new Map<string, string | undefined>();
  readonly #stopping = new Set<Promise<unknown>>();
  #watcher?: FSWatcher;
  #thread?: Thread;
  #last?: Pick<Assignment, 'environment' | 'loadPath'>;
  #restarts = 0;
  #lastRestart?: Reason;
  #idleTimer?: NodeJS.Timeout;
  #settleTimer?: NodeJS.Timeout;

  constructor(
    readonly folder: string,
    private readonly host: WorkerHost,
  ) {}

  get pids(): number[] {
    return [...(this.#thread?.pids ?? [])];
  }

  watch(paths: readonly string[]): void {
    const added = paths.filter((path) => !this.#watched.has(path));
    for (const path of added) this.#watched.set(path, this.host.digestOf(path));
    if (added.length > 0) this.#watcher?.add(added);
  }

  /** Restarts the worker if a project file's content has changed. Calls do this too, so nothing waits for the watcher. */
  review(): void {
    for (const [path, before] of this.#watched) {
      const now = this.host.digestOf(path);
      if (now === before) continue;
      this.#watched.set(path, now);
      this.#budget.clear();
      const how = now === undefined ? 'deleted' : before === undefined ? 'created' : 'changed';
      if (this.#thread) void this.restart({ kind: 'projectFileChanged', path, how });
    }
  }

  /** Lets the thread start while the call's dependencies are being prepared. */
  warmUp(): void {
    if (!this.#thread && this.#budget.decide().go) this.#liveThread();
  }

  /** A request that the thread's death left unanswered is sent again, once. */
  async serve(assignment: Assignment): Promise<Response> {
    this.#last = { environment: assignment.environment, loadPath: assignment.loadPath };
    this.serving++;
    try {
      for (let attempt = 0; ; attempt++) {
        await this.#withinBudget(assignment.signal);
        try {
          return await this.#liveThread().serve(assignment);
        } catch (error) {
          if (!(error instanceof ThreadLost)) throw error;
          if (!error.crash) throw new Fault('interrupted', { kind: 'stopped' });
          if (attempt > 0)
            throw new Fault('prover_crashed', { kind: 'workerDiedTwice', path: this.folder, cause: error.crash });
        }
      }
    } finally {
      this.serving--;
      this.lastUsed = performance.now();
      this.#idleTimer?.refresh();
    }
  }

  async evict(pid: number, excessive: boolean): Promise<void> {
    await this.#thread?.evict(pid, excessive);
  }

  /** The new worker starts with the next call. */
  restart(cause: Reason): Promise<void> {
    this.#restarts++;
    this.#lastRestart = cause;
    this.#budget.clear();
    this.host.announce({ kind: 'restarted', root: this.folder, cause });
    return this.stop();
  }

  forgive(): void {
    this.#budget.clear();
  }

  async stop(): Promise<void> {
    clearTimeout(this.#idleTimer);
    clearTimeout(this.#settleTimer);
    const stopping = Promise.all([this.#thread?.stop(), this.#watcher?.close()]);
    this.#thread = this.#watcher = this.#idleTimer = undefined;
    this.#stopping.add(stopping);
    await Promise.all(this.#stopping);
    this.#stopping.delete(stopping);
  }

  describe(): RootStatus {
    const running = this.#thread !== undefined && !this.#thread.ended;
    const { environment, loadPath } = this.#last ?? {};
    return {
      root: this.folder,
      state: !this.#budget.decide().go ? 'failed' : this.calls > 0 ? 'busy' : running ? 'idle' : 'stopped',
      backend: environment?.backend,
      version: environment?.version,
      toolchain: environment?.command.argv.join(' '),
      loadPath: loadPath?.map(({ flag, folder, name }) => `${flag} ${folder} ${name || '""'}`),
      pids: this.pids,
      queue: this.calls,
      restarts: this.#restarts,
      lastRestart: this.#lastRestart,
    };
  }

  async #withinBudget(signal: AbortSignal): Promise<void> {
    const decision = this.#budget.decide();
    if (decision.go) return decision.waitMs > 0 ? sleep(decision.waitMs, undefined, { signal }) : undefined;
    throw new Fault('crash_budget', { kind: 'keepsCrashing', path: this.folder, ...decision });
  }

  #liveThread(): Thread {
    if (this.#thread?.ended) void this.stop();
    if (this.#thread) return this.#thread;
    const { children, idleTimeoutMs, warn } = this.host;
    // First, because it can fail, as on a full disk, and must then leave no timer or watcher behind.
    this.#thread = new Thread(children, (cause) => {
      this.#restarts++;
      this.#lastRestart = cause;
      this.#budget.record(cause);
      warn(`Crash in ${this.folder}`, cause);
    });
    this.#idleTimer = setTimeout(() => void (this.serving === 0 && this.stop()), idleTimeoutMs).unref();
    this.#watcher = watch([...this.#watched.keys()], { ignoreInitial: true, depth: 0 })
      .on('all', () => {
        clearTimeout(this.#settleTimer);
        this.#settleTimer = setTimeout(() => this.#reviewQuietly(), SETTLE_MS);
      })
      .on('error', (error) => warn(`Cannot watch ${this.folder}: ${String(error)}`));
    return this.#thread;
  }

  #reviewQuietly(): void {
    try {
      this.review();
    } catch (error) {
      // The next call meets the same error, and has someone to tell.
      this.host.warn(`Cannot read the project files of ${this.folder}: ${String(error)}`);
    }
  }
}
