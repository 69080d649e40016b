// Serves a proving call before the exact build is done, by taking opaque proofs of its dependencies on trust.

import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Table } from '../files/memo.js';
import type { Snapshot } from '../files/snapshot.js';
import { keepsChanging } from '../messages/fault.js';
import type { Notice } from '../messages/remarks.js';
import { isWithin } from '../process/paths.js';
import { Store } from '../store/store.js';
import { amend, type Restate } from './amending.js';
import type { BackgroundBuilds, ExactBuild } from './background.js';
import { Build } from './build.js';
import type { BuildOptions, BuildServices } from './builder.js';
import { DelegatedBuilds } from './delegated.js';
import type { Estimate } from './estimates.js';
import type { Blocked } from './freshness.js';
import { buildInterfaces } from './interfaces.js';
import {
  admittedIn,
  basisOf,
  describe,
  type Plan,
  planFor,
  type PreparationRequest,
  type Prepared,
  requestKeyOf,
  withVariables,
} from './plan.js';
import { prepare } from './preparation.js';
import type { UnitServices } from './units.js';
import { View } from './view.js';

const TRUSTED: Table<Prepared> = { most: 256 };
const MOST_FILES = 64;
const MOST_VIEWS = 16;
/** Estimates are rough, and interfaces take cores from an exact build that might have been in time. */
const FAR_TOO_SLOW_FACTOR = 5;

type Services = UnitServices & BuildServices & { background: BackgroundBuilds };

export interface TrustOptions extends BuildOptions {
  /** How long to wait for the exact build. */
  patienceMs: number;
  pastBroken: boolean;
  restate: Restate;
}

export class Trust {
  /** By file: what its worker was last given. */
  readonly #served = new LRUCache<string, { key: string; prepared: Prepared }>({ max: MOST_FILES });
  readonly #views = new LRUCache<string, View>({ max: MOST_VIEWS, dispose: (view) => view.remove() });
  /** For a server that has no store. */
  #ownStore?: Store;

  constructor(private readonly services: Services) {}

  served(request: PreparationRequest, prepared: Prepared): void {
    if (this.#served.get(request.file)?.prepared !== prepared)
      this.#served.set(request.file, { key: requestKeyOf(request), prepared });
  }

  /** The prover that had the old libraries has gone. */
  lostProver(snapshot: Snapshot, request: PreparationRequest): void {
    this.#served.delete(request.file);
    for (const pastBroken of [false, true]) snapshot.discard(TRUSTED, `${pastBroken} ${requestKeyOf(request)}`);
  }

  /** Exact if that comes in time, or if no interface can be had. */
  async prepare(
    snapshot: Snapshot,
    request: PreparationRequest,
    options: TrustOptions,
    notices: Notice[],
  ): Promise<Prepared | Blocked> {
    const { background } = this.services;
    const { pastBroken } = options;
    const key = `${pastBroken} ${requestKeyOf(request)}`;
    // The failure may be due to flags that a Makefile's shell gave, and that only a fresh plan asks for again.
    if (background.of(snapshot.unrecorded(), requestKeyOf(request))?.failure) {
      const plan = await planFor(this.services, snapshot.nested(), request, options.signal);
      if (!('culprit' in plan)) await plan.graph.closure(plan.direct);
    }
    const following = background.of(snapshot, requestKeyOf(request));
    const all = snapshot.unrecorded();
    // It reads no compiled file of the project's, so it holds while the exact build replaces them.
    const sources = all.nested();
    const needless = new AbortController();
    let started: Promise<Prepared | Blocked | undefined> | undefined;
    let allowInterfaces = (): void => undefined;
    const interfacesAllowed = new Promise<void>((resolve) => (allowInterfaces = resolve));
    const onTrust = (withInterfaces = true): Promise<Prepared | Blocked | undefined> => {
      if (withInterfaces) allowInterfaces();
      const signal = AbortSignal.any([options.signal, needless.signal]);
      return (started ??= this.#onTrust(request, sources, all, { ...options, signal }, interfacesAllowed));
    };
    try {
      const exact = following
        ? following.failure
        : await this.#exactInTime(snapshot, request, options, notices, onTrust);
      if (exact && !(pastBroken && 'culprit' in exact)) return exact;
      const known = following && snapshot.recall(TRUSTED, key)?.value;
      if (known) return known;
      snapshot.include(all);
      const trusted = await onTrust();
      if (!trusted) return exact ?? (await prepare(this.services, snapshot.nested(), request, options, notices));
      if ('culprit' in trusted) return trusted;
      if (!all.holds()) throw keepsChanging(request.file);
      if (!following) background.follow(sources, this.#exactBuildFor(request), exact);
      return all.keep(TRUSTED, key, trusted);
    } finally {
      needless.abort();
    }
  }

  async close(): Promise<void> {
    await this.#ownStore?.close();
  }

  #exactBuildFor(request: PreparationRequest): ExactBuild {
    const { file: path } = request;
    return {
      key: requestKeyOf(request),
      path,
      run: async (snapshot, options) => {
        const outcome = await prepare(this.services, snapshot, request, options, []);
        return 'culprit' in outcome ? outcome : undefined;
      },
      news: (failure) => failure && { kind: 'exactBuildFailed', path, error: failure.diagnostics[0] },
    };
  }

  /** Once the exact build has to compile more than fits into the wait, it waits only until `onTrust` has a result. */
  async #exactInTime(
    snapshot: Snapshot,
    request: PreparationRequest,
    options: TrustOptions,
    notices: Notice[],
    onTrust: (withInterfaces: boolean) => Promise<unknown>,
  ): Promise<Prepared | Blocked | undefined> {
    const late = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    const onBuild = (): void => {
      if (Number.isFinite(options.patienceMs)) timer = setTimeout(() => late.abort(), options.patienceMs);
    };
    const onCompile = ({ pathMs }: Estimate): void => {
      if (pathMs > options.patienceMs)
        onTrust(pathMs > options.patienceMs * FAR_TOO_SLOW_FACTOR).then(
          (trusted) => trusted && late.abort(),
          () => undefined,
        );
    };
    const [view, signal] = [snapshot.unrecorded(), AbortSignal.any([options.signal, late.signal])];
    try {
      const exact = await prepare(this.services, view, request, { ...options, signal, onBuild, onCompile }, notices);
      snapshot.include(view);
      return exact;
    } catch (error) {
      if (!late.signal.aborted || options.signal.aborted) throw error;
      return undefined;
    } finally {
      clearTimeout(timer);
    }
  }

  async #onTrust(
    request: PreparationRequest,
    sources: Snapshot,
    all: Snapshot,
    options: TrustOptions,
    interfacesAllowed: Promise<void>,
  ): Promise<Prepared | Blocked | undefined> {
    const plan = await planFor(this.services, sources, request, options.signal);
    if ('culprit' in plan) return plan;
    const { graph, direct } = plan;
    const { order, cycles } = await graph.closure(direct);
    const delegated = new DelegatedBuilds(this.services, graph.snapshot, options);
    if (cycles[0] ?? plan.added.generated[0]) return undefined;
    for (const each of [plan.unit, ...order]) {
      const links = each === plan.unit ? plan.own : await graph.links(each);
      // Interfaces can be had only of files that need nothing but sources and plugins.
      if (links.problems[0] ?? links.generated[0] ?? !('paths' in (await delegated.refresh(each, links))))
        return undefined;
    }
    const { plugins } = delegated;
    const { stale, failure } = await this.#survey(plan, options);
    if (failure && !options.pastBroken) return failure;
    if (stale.size === 0) return undefined;
    const unchecked = [...stale];

    const last = this.#served.get(request.file);
    const amended =
      last?.key === requestKeyOf(request) &&
      (await amend(
        { ...options, compiler: this.services.compiler },
        last.prepared,
        await basisOf(plan, plugins),
        order,
      ));
    if (amended) {
      const { basis, amendments } = amended;
      const environment = { ...last.prepared.environment, admitted: admittedIn(graph.snapshot, order) };
      return { ...last.prepared, environment, basis, trust: { unchecked, onlyWarm: true, amendments } };
    }

    await interfacesAllowed;
    const { scratch } = this.services.compiler.jobs.children;
    const view = new View(join(scratch, `view-${randomUUID()}`), ({ folder }) =>
      order.some(({ output }) => isWithin(folder, output)),
    );
    const store =
      this.services.store ?? (this.#ownStore ??= new Store({ folder: scratch, capBytes: 2 ** 30 }, () => undefined));
    const inDoubt = {};
    const built = buildInterfaces(this.services, plan, { ...options, view, store, delegated, stale, inDoubt });
    if (!(await built.finally(() => this.#views.set(view.folder, view)))) return undefined;
    const prepared = await withVariables(this.services.passed, plan, await describe(plan, plugins, view, all));
    return { ...prepared, environment: { ...prepared.environment, inDoubt }, trust: { unchecked, onlyWarm: false } };
  }

  /** What the exact build has left to do, and whether it is known to fail. */
  async #survey({ graph, request }: Plan, options: BuildOptions): Promise<{ stale: Set<string>; failure?: Blocked }> {
    const plan = await planFor(this.services, graph.snapshot.unrecorded(), request, options.signal);
    if ('culprit' in plan) throw keepsChanging(request.file);
    const build = new Build(this.services, plan.graph, { ...options, dryRun: true });
    const statuses = [...(await build.run(plan.direct))];
    const stale = new Set(statuses.flatMap(([{ file }, status]) => ('compiled' in status ? [] : [file])));
    return { stale, failure: build.knownFailures[0] };
  }
}
