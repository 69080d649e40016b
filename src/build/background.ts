// The exact builds that follow, at low priority, on answers that took proofs on trust.

import type { Table } from '../files/memo.js';
import type { Snapshot } from '../files/snapshot.js';
import { Fault } from '../messages/fault.js';
import { errorAt } from '../messages/findings.js';
import type { Notice } from '../messages/remarks.js';
import type { BuildOptions } from './builder.js';
import { type Blocked, mayPass } from './freshness.js';

/** Each lasts while its sources do, while it runs or is known to fail. */
const BUILDS: Table<{ failure?: Blocked }> = { most: 256 };
const LOOK_EVERY_MS = 500;

export interface ExactBuild {
  key: string;
  /** The file or folder that it is for. */
  path: string;
  run: (snapshot: Snapshot, options: BuildOptions) => Promise<Blocked | undefined>;
  /** What clients are to be told of how it has ended, if anything. */
  news: (failure: Blocked | undefined) => Notice | undefined;
  /** What they are told if an edit to its sources ends it, and no other has taken its place. */
  ifDropped?: Notice;
}

export class BackgroundBuilds {
  /** With the path that each is for. */
  readonly #running = new Map<Promise<boolean>, string>();
  readonly #closing = new AbortController();

  constructor(private readonly announce: (notice: Notice) => void) {}

  /** Aborts when the server stops. */
  get signal(): AbortSignal {
    return this.#closing.signal;
  }

  of(snapshot: Snapshot, key: string): { failure?: Blocked } | undefined {
    return snapshot.recall(BUILDS, key)?.value;
  }

  /** `sources` has read all that the build starts from. One whose `failure` is known already is not run again. */
  follow(sources: Snapshot, wanted: ExactBuild, failure?: Blocked): void {
    if (this.of(sources.renewed(), wanted.key)) return;
    const build = sources.keep(BUILDS, wanted.key, { failure: failure && !mayPass(failure) ? failure : undefined });
    if (build.failure) return;
    const running: Promise<boolean> = this.#run(sources.renewed(), wanted, build).finally(() =>
      this.#running.delete(running),
    );
    this.#running.set(running, wanted.path);
  }

  /** Says whether one of those that were running has succeeded. */
  async whenIdle(file?: string): Promise<boolean> {
    const running = [...this.#running].flatMap(([build, each]) => (each === (file ?? each) ? [build] : []));
    return (await Promise.all(running)).includes(true);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.whenIdle();
  }

  async #run(
    snapshot: Snapshot,
    { key, path, run, news, ifDropped }: ExactBuild,
    build: { failure?: Blocked },
  ): Promise<boolean> {
    const isWanted = (): boolean => {
      try {
        return this.of(snapshot.renewed(), key) === build;
      } catch {
        // The next call meets the same error, and has someone to tell.
        return false;
      }
    };
    const useless = new AbortController();
    const watch = setInterval(() => isWanted() || useless.abort(), LOOK_EVERY_MS).unref();
    const signal = AbortSignal.any([this.signal, useless.signal]);
    let failure: Blocked | undefined;
    let [hasEnded, lasts] = [true, false];
    try {
      failure = await run(snapshot, { dryRun: false, background: true, signal, progress: () => undefined });
      lasts = !!failure && !mayPass(failure);
    } catch (error) {
      const { category, reason } = Fault.from(error);
      hasEnded = category !== 'transient';
      if (hasEnded) failure = { culprit: path, diagnostics: [errorAt(path, 1, reason)] };
    }
    clearInterval(watch);
    if (!isWanted()) {
      const isReplaced = [...this.#running.values()].filter((each) => each === path).length > 1;
      if (ifDropped && !isReplaced) this.announce(ifDropped);
      return false;
    }
    const notice = hasEnded && news(failure);
    if (notice) this.announce(notice);
    if (lasts) build.failure = failure;
    else snapshot.discard(BUILDS, key);
    return hasEnded && !failure;
  }
}
