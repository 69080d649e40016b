// The exact builds that follow, at low priority, for files that are being served on trust.

import type { Table } from '../files/memo.js';
import type { Snapshot } from '../files/snapshot.js';
import { Fault } from '../messages/fault.js';
import { errorAt } from '../messages/findings.js';
import type { Notice } from '../messages/remarks.js';
import type { BuildServices } from './builder.js';
import { type Blocked, mayPass } from './freshness.js';
import { requestKeyOf, type PreparationRequest } from './plan.js';
import { prepare } from './preparation.js';
import type { UnitServices } from './units.js';

/** Each lasts while its sources do, while it runs or is known to fail. */
const BUILDS: Table<{ failure?: Blocked }> = { most: 256 };
const LOOK_EVERY_MS = 500;

export class BackgroundBuilds {
  /** With the file that each is for. */
  readonly #running = new Map<Promise<void>, string>();
  readonly #closing = new AbortController();

  constructor(
    private readonly services: UnitServices & BuildServices,
    private readonly announce: (notice: Notice) => void,
  ) {}

  /** Aborts when the server stops. */
  get signal(): AbortSignal {
    return this.#closing.signal;
  }

  of(snapshot: Snapshot, request: PreparationRequest): { failure?: Blocked } | undefined {
    return snapshot.recall(BUILDS, requestKeyOf(request))?.value;
  }

  /** `sources` has read all that the build starts from. One whose `failure` is known already is not run again. */
  follow(sources: Snapshot, request: PreparationRequest, failure?: Blocked): void {
    if (this.of(sources.renewed(), request)) return;
    const build = sources.keep(BUILDS, requestKeyOf(request), {
      failure: failure && !mayPass(failure) ? failure : undefined,
    });
    if (build.failure) return;
    const running: Promise<void> = this.#run(sources.renewed(), request, build).finally(() =>
      this.#running.delete(running),
    );
    this.#running.set(running, request.file);
  }

  async whenIdle(file?: string): Promise<void> {
    await Promise.all([...this.#running].flatMap(([running, each]) => (each === (file ?? each) ? [running] : [])));
  }

  close(): Promise<void> {
    this.#closing.abort();
    return this.whenIdle();
  }

  async #run(snapshot: Snapshot, request: PreparationRequest, build: { failure?: Blocked }): Promise<void> {
    const { file } = request;
    const isWanted = (): boolean => {
      try {
        return this.of(snapshot.renewed(), request) === build;
      } catch {
        // The next call meets the same error, and has someone to tell.
        return false;
      }
    };
    const useless = new AbortController();
    const watch = setInterval(() => isWanted() || useless.abort(), LOOK_EVERY_MS).unref();
    const signal = AbortSignal.any([this.signal, useless.signal]);
    const options = { dryRun: false, background: true, signal, progress: () => undefined };
    let failure: Blocked | undefined;
    let lasts = false;
    try {
      const outcome = await prepare(this.services, snapshot, request, options, []);
      failure = 'culprit' in outcome ? outcome : undefined;
      lasts = !!failure && !mayPass(failure);
    } catch (error) {
      const { category, reason } = Fault.from(error);
      if (category !== 'transient') failure = { culprit: file, diagnostics: [errorAt(file, 1, reason)] };
    }
    clearInterval(watch);
    if (!isWanted()) return;
    if (failure) this.announce({ kind: 'exactBuildFailed', path: file, error: failure.diagnostics[0] });
    if (lasts) build.failure = failure;
    else snapshot.discard(BUILDS, requestKeyOf(request));
  }
}
