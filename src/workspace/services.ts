// Wires the parts of one server together, and takes them down again.

import { destination, type Logger, pino } from 'pino';
import { BackgroundBuilds } from '../build/background.js';
import { Compiler } from '../build/compiler.js';
import { Dune } from '../build-systems/dune.js';
import { Jobs } from '../machine/jobs.js';
import { Ledger } from '../build/ledger.js';
import { Make } from '../build-systems/make/make.js';
import { PassedItems } from '../build/passed-items.js';
import { Producer } from '../build/producer.js';
import { Slurm } from '../build/slurm.js';
import { Trust } from '../build/trust.js';
import { Access } from '../files/access.js';
import { Intents } from '../files/intents.js';
import { Journal } from '../files/journal.js';
import { Locks } from '../files/locks.js';
import { Memo } from '../files/memo.js';
import { Snapshot } from '../files/snapshot.js';
import { Learner } from '../index/learner.js';
import type { JobStatus } from '../messages/findings.js';
import type { Notice, Reason } from '../messages/remarks.js';
import type { Settings } from '../messages/settings.js';
import { ChildRegistry } from '../process/child-registry.js';
import { isWithin } from '../process/paths.js';
import { Machine } from '../machine/machine.js';
import { ProofClaims } from '../machine/proof-claims.js';
import type { RootConfig } from '../project/root.js';
import { Toolchains } from '../project/toolchain.js';
import { SharedMemory } from '../machine/shared-memory.js';
import { Checkouts } from '../review/checkouts.js';
import { Remote } from '../store/remote.js';
import { Store } from '../store/store.js';
import { ownPool } from '../supervisor/memory-pool.js';
import type { WorkerHost } from '../supervisor/root-worker.js';
import { Supervisor } from '../supervisor/supervisor.js';
import { ClientState } from './client-state.js';

export class Services {
  readonly log: Logger;
  readonly access: Access;
  readonly config: RootConfig;
  readonly locks = new Locks((path) => this.children.writing(path));
  readonly intents: Intents;
  readonly journal = new Journal();
  /** Those of this server that are running. */
  readonly jobs = new Set<{ status: JobStatus }>();
  readonly memo = new Memo();
  readonly clients = new ClientState();
  readonly children = new ChildRegistry();
  readonly checkouts = new Checkouts(this.children);
  readonly store?: Store;
  readonly remote?: Remote;
  readonly claims: ProofClaims;
  readonly ledger: Ledger;
  readonly passed: PassedItems;
  readonly producer: Producer;
  readonly toolchains: Toolchains;
  readonly compiler: Compiler;
  readonly dune: Dune;
  readonly make: Make;
  readonly background: BackgroundBuilds;
  readonly learner: Learner;
  readonly slurm?: Slurm;
  readonly trust: Trust;
  readonly supervisor: Supervisor;
  #warned = false;

  /** `words` are for the log. */
  constructor(
    readonly settings: Settings,
    words: { explain(reason: Reason): string; noticeOf(notice: Notice): string },
  ) {
    const { children } = this;
    const stream = destination({ dest: settings.logFile ?? process.stderr.fd, sync: true, mkdir: true });
    this.log = pino(
      { level: settings.logLevel, base: undefined, formatters: { level: (level) => ({ level }) } },
      stream,
    );
    // A log that cannot be written must not take the server down with it.
    stream.on('error', () => (this.log.level = 'silent'));
    const announce = (notice: Notice): void => {
      this.log.info(words.noticeOf(notice));
      this.clients.announce(notice);
    };
    this.access = new Access(settings.workspaceRoot, settings.allow);
    this.config = settings.roots;
    this.toolchains = new Toolchains(settings, children, announce);
    this.store = settings.store && new Store(settings.store, (error) => this.#warnOnce(`The store: ${String(error)}`));
    this.remote =
      settings.remote &&
      this.store &&
      new Remote(settings.remote, this.store, (address, trouble) =>
        announce({ kind: 'remoteTrouble', address, trouble }),
      );
    this.ledger = new Ledger(settings.build, this.store);
    this.passed = new PassedItems(this.store);
    const machine = new Machine();
    this.claims = new ProofClaims(machine, settings.claimTimeoutMs);
    this.intents = new Intents({
      // Release 0.1.0 leaves its records among the claims.
      folders: settings.records === machine.folder ? [settings.records] : [settings.records, machine.folder],
      allows: (path) => !settings.readOnly && this.access.allows(Snapshot.of(this.memo), path),
      concerns: (path) => [settings.workspaceRoot, ...this.supervisor.folders].some((each) => isWithin(each, path)),
      announce: (record) => children.recording(record),
    });
    const jobs = new Jobs(children, machine);
    this.compiler = new Compiler(jobs, this.locks, settings.sentenceTimeoutMs);
    this.producer = new Producer(this.compiler, this.store);
    this.dune = new Dune(jobs);
    this.make = new Make(jobs, settings.sentenceTimeoutMs, (makefile, ms) =>
      this.log.info({ makefile, duration_ms: ms }, 'makefile'),
    );
    this.background = new BackgroundBuilds(announce);
    this.learner = new Learner(this.compiler, this.store, this.background);
    this.slurm = settings.slurm && new Slurm(settings.slurm, children);
    this.trust = new Trust(this);
    const host: WorkerHost = {
      children,
      idleTimeoutMs: settings.idleTimeoutMs,
      digestOf: (path) => this.memo.disk.content(path)?.digest,
      warn: (message, cause) => this.log.warn(cause ? `${message}: ${words.explain(cause)}` : message),
      announce,
    };
    const { memoryBudgetMb } = settings;
    this.supervisor = new Supervisor(
      host,
      memoryBudgetMb ? ownPool(memoryBudgetMb * 1024 * 1024) : new SharedMemory(machine),
    );
  }

  mayRun(snapshot: Snapshot, makefile: string): boolean {
    return this.settings.build && this.access.allows(snapshot, makefile);
  }

  async close(): Promise<void> {
    this.claims.close();
    this.remote?.close();
    await Promise.all([
      this.supervisor.close(),
      this.make.close(),
      this.background.close(),
      this.learner.close(),
      this.slurm?.close(),
      this.producer.close(),
    ]);
    await this.passed.close();
    await Promise.all([this.store?.close(), this.trust.close()]);
    await this.children.close();
  }

  /** A store that is full fails for every file. */
  #warnOnce(message: string): void {
    this.log[this.#warned ? 'debug' : 'warn'](message);
    this.#warned = true;
  }
}
