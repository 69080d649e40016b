// One operation's hold on a prover: brings states to life by replay, and survives the prover's death.

import { Fault, notWarm } from '../messages/fault.js';
import type { Running } from '../messages/remarks.js';
import type { Request } from '../messages/request.js';
import type { Need, ProverPool } from '../prover/pool.js';
import { type Handle, isLive, type Limits, type Prover, ProverLost } from '../prover/prover.js';
import { extractingInPlace } from '../syntax/extraction-paths.js';
import { isRequire } from '../syntax/imports.js';
import type { Sentence } from '../syntax/sentence.js';
import { type FileSession, StartOver } from './file-session.js';
import type { State } from './state-tree.js';

export interface Job extends Omit<Need, 'preferred' | 'environment'> {
  fileTimeoutMs: number;
  /** The sentences that have overrun that limit before, each after the two above it. */
  overruns?: Set<string>;
  trust?: Request['trust'];
  crashed: (cause: string) => void;
}

export class Replayer {
  /** For progress reports, and to name what killed a prover. */
  running?: Sentence;
  /** Once a batch has cost a prover, sentences go one at a time, so that another loss names its cause. */
  goesSingly = false;
  #hasCrashed = false;
  #prover?: Prover;
  #forgotten = false;

  constructor(
    private readonly session: FileSession,
    private readonly pool: ProverPool,
    private readonly job: Job,
  ) {}

  fork(session: FileSession, proverNumber: number, signal: AbortSignal): Replayer {
    return new Replayer(session, this.pool, {
      ...this.job,
      proverNumber,
      signal: AbortSignal.any([this.job.signal, signal]),
    });
  }

  get overruns(): Job['overruns'] {
    return this.job.overruns;
  }

  get trust(): Job['trust'] {
    return this.job.trust;
  }

  /** To be called before the file's own imports are run. */
  aboutToLoad(): void {
    if (this.job.trust?.onlyWarm) throw notWarm();
  }

  limits(timeoutMs = this.job.fileTimeoutMs): Limits {
    return { timeoutMs, signal: this.job.signal };
  }

  /** Calls `use` with a live handle for the state. If the prover dies, it does so once more on a new one. */
  async at<T>(state: State, use: (handle: Handle) => Promise<T>, overrun?: () => T): Promise<T> {
    for (let isFirst = true; ; isFirst = false) {
      let handle: Handle | undefined;
      try {
        handle = await this.#revive(state);
        return await use(handle);
      } catch (error) {
        if (!(error instanceof ProverLost)) throw error;
        await this.#prover?.stop();
        this.job.signal.throwIfAborted();
        if (error.reason === 'timeout' && handle && overrun) return overrun();
        if (error.reason !== 'spoilt' || !isFirst) this.#survive(error);
        this.goesSingly = true;
      }
    }
  }

  describeRunning(): Running {
    const { code, line, source } = this.running ?? {};
    // The server's own questions would mean nothing to a reader.
    const shown = !source?.file && code?.includes('quarry_') ? '(a question of the server)' : code?.slice(0, 200);
    return { code: shown, line: source?.file ? line : undefined };
  }

  /** A library that was interrupted while loading can leave a plugin half linked. */
  distrustIfLoading(): void {
    if (this.running && isRequire(this.running)) void this.#prover?.stop();
  }

  release(): void {
    if (this.job.signal.aborted) this.distrustIfLoading();
    if (this.#prover) this.pool.release(this.#prover);
    this.#prover = undefined;
  }

  #survive(loss: ProverLost): void {
    const running = this.describeRunning();
    if (loss.reason === 'stopped') throw new Fault('interrupted', { kind: 'stopped' });
    if (loss.reason === 'memory') throw new Fault('memory_exceeded', { kind: 'overBudget', ...running });
    this.job.crashed(loss.message);
    if (this.#hasCrashed)
      throw new Fault('prover_crashed', { kind: 'proverDiedTwice', ...running, cause: loss.message });
    this.#hasCrashed = true;
  }

  async #revive(state: State): Promise<Handle> {
    const prover = await this.#lease();
    const path: State[] = [];
    let base = state;
    const held = (handle: Handle | undefined): handle is Handle => isLive(handle) && handle.prover === prover;
    for (; !held(base.handle) && base.parent; base = base.parent) path.push(base);
    if (!held(base.handle)) base.handle = await prover.initial(this.session.environment.module, this.limits());
    if (path.length === 0) return base.handle;

    path.reverse();
    const codes = path.map(({ code }) => extractingInPlace(code));
    if (codes.some((code) => /\b(?:Require|Load)\b/.test(code))) this.aboutToLoad();
    const { steps, failure } = await prover.run(base.handle, codes, this.limits());
    for (const [index, past] of path.entries()) past.handle = steps[index]?.handle;
    if (state.handle) return state.handle;
    // What ran once no longer does, so nothing that the tree says can be trusted.
    this.session.forget();
    await prover.stop();
    if (this.#forgotten) throw new Fault('interrupted', { kind: 'replayFailed', message: failure?.message });
    this.#forgotten = true;
    throw new StartOver();
  }

  async #lease(): Promise<Prover> {
    if (this.#prover?.alive) return this.#prover;
    this.release();
    const { session } = this;
    const previous = session.prover;
    if (!previous?.alive) this.aboutToLoad();
    session.prover = await this.pool.lease({
      ...this.job,
      environment: session.environment,
      preferred: session.prover,
    });
    this.#prover = session.prover;
    if (session.prover !== previous) this.aboutToLoad();
    return session.prover;
  }
}
