// The provers of one root: which one an operation gets, and when one is replaced.

import { EventEmitter, once } from 'node:events';
import type { Backend, Environment, Library } from '../messages/environment.js';
import type { Host } from './process.js';
import type { LossReason, Prover } from './prover.js';

/** A search takes up to four, and leaves one for other calls. */
const MOST_PROVERS = 5;
/** How long an operation waits behind another file before a spare prover is started for it. */
const PATIENCE_MS = 700;

type Adapter = new (environment: Environment, host: Host) => Prover;

/** Loaded on demand: a root uses one adapter, and each brings a library of its own. */
const ADAPTERS: Record<Backend, () => Promise<Adapter>> = {
  'rocq-lsp': async () => (await import('./rocq-lsp.js')).RocqLsp,
  coqidetop: async () => (await import('./coqidetop.js')).Coqidetop,
};

interface Member {
  prover: Prover;
  /** Provers of one kind can stand in for each other. */
  kind: string;
  startedAt: number;
  /** The stamps of the libraries that it may have loaded, by path. */
  loaded: Map<string, string>;
  /** The environments known to agree with `loaded`. */
  served: WeakSet<object>;
  busy: boolean;
}

export interface Need {
  environment: Environment;
  extraLibraries: Record<string, Library>;
  /** The prover that holds the file's states. */
  preferred?: Prover;
  /** Work on one file at the same time has several provers, one for each number. */
  proverNumber?: number;
  signal: AbortSignal;
}

export class ProverPool {
  /** Least recently used first. */
  #members: Member[] = [];
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #adapters: Partial<Record<Backend, Promise<Adapter>>> = {};
  #closed = false;

  constructor(private readonly host: Host) {}

  async lease(need: Need): Promise<Prover> {
    const { environment, signal } = need;
    const Adapter = await (this.#adapters[environment.backend] ??= ADAPTERS[environment.backend]());
    const kind = `${need.proverNumber ?? 0} ${kindOf(environment)}`;
    const patientUntil = performance.now() + PATIENCE_MS;
    for (;;) {
      signal.throwIfAborted();
      const patience = patientUntil - performance.now();
      const member =
        this.#choose(need, kind, patience > 0) ??
        this.#start(kind, patience > 0, () => new Adapter(environment, this.host));
      if (member) return this.#hand(member, need);
      await this.#nextRelease(signal, patience);
    }
  }

  release(prover: Prover): void {
    const member = this.#members.find((each) => each.prover === prover);
    if (member) {
      member.busy = false;
      this.#members = [...this.#members.filter((each) => each !== member), member];
    }
    this.#events.emit('release');
  }

  async evict(pid: number, reason: LossReason): Promise<void> {
    await this.#members.find(({ prover }) => prover.pid === pid)?.prover.stop(reason);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all(this.#members.map(({ prover }) => prover.stop()));
  }

  #choose(need: Need, kind: string, patient: boolean): Member | undefined {
    for (const member of this.#members) {
      // A busy one goes on with its own operation, but takes no other.
      if (member.kind === kind && isOutdated(member, need)) member.kind = 'outdated';
      if (member.kind === 'outdated' && !member.busy) void member.prover.stop();
    }
    this.#members = this.#members.filter(({ prover }) => prover.alive);
    const able = this.#members.filter((member) => member.kind === kind);
    const preferred = able.find(({ prover }) => prover === need.preferred);
    if (preferred && !preferred.busy) return preferred;
    return preferred && patient ? undefined : able.find(({ busy }) => !busy);
  }

  #start(kind: string, patient: boolean, create: () => Prover): Member | undefined {
    const able = this.#members.filter((member) => member.kind === kind).length;
    if (this.#closed || able > (patient ? 0 : 1)) return undefined;
    if (this.#members.length >= MOST_PROVERS) {
      const oldest = this.#members.find(({ busy }) => !busy);
      if (!oldest) return undefined;
      void oldest.prover.stop();
    }
    const member = {
      prover: create(),
      kind,
      startedAt: Date.now(),
      loaded: new Map(),
      served: new WeakSet(),
      busy: false,
    };
    this.#members.push(member);
    return member;
  }

  #hand(member: Member, need: Need): Prover {
    member.busy = true;
    for (const [path, { stamp }] of unseenLibraries(member, need)) member.loaded.set(path, stamp);
    member.served.add(need.environment);
    return member.prover;
  }

  async #nextRelease(signal: AbortSignal, patienceMs: number): Promise<void> {
    const timer = patienceMs > 0 ? setTimeout(() => this.#events.emit('release'), patienceMs + 1) : undefined;
    await once(this.#events, 'release', { signal }).finally(() => clearTimeout(timer));
  }
}

function kindOf({ backend, command, flags, module, workingFolder }: Environment): string {
  return JSON.stringify([command, flags, workingFolder, backend === 'coqidetop' ? module : []]);
}

function unseenLibraries(member: Member, { environment, extraLibraries }: Need): [string, Library][] {
  return Object.entries({ ...(member.served.has(environment) ? {} : environment.libraries), ...extraLibraries });
}

/** A prover never reads a library twice, and may not see one that appeared after it started. */
function isOutdated(member: Member, need: Need): boolean {
  return unseenLibraries(member, need).some(([path, { stamp, changedAt }]) => {
    const loaded = member.loaded.get(path);
    return loaded === undefined ? changedAt >= member.startedAt : loaded !== stamp;
  });
}
