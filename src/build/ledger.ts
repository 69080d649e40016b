// What is known of each compiled file that has been built or examined: by this server, and through the store by others.

import { dirname } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Snapshot } from '../files/snapshot.js';
import type { Diagnostic } from '../messages/findings.js';
import { remember } from '../messages/remember.js';
import { isWithin } from '../process/paths.js';
import { buildFilesOf } from '../project/makefile.js';
import type { Store } from '../store/store.js';
import type { BuildRecord, Times } from './freshness.js';
import type { Unit } from './unit.js';

interface Warnings {
  warnings: Diagnostic[];
  unknown?: boolean;
}

export class Ledger {
  /** By source file. */
  readonly #entries = new LRUCache<string, BuildRecord>({ max: 50_000 });
  /** The files whose dependents have been reported stale since they were last built. */
  readonly #reported = new Map<string, string>();
  readonly #warnings = new LRUCache<string, Warnings>({ max: 50_000 });
  readonly #options = new Map<string, Times & { options: string }>();

  constructor(
    private readonly builds: boolean,
    private readonly store?: Store,
  ) {}

  get(file: string): BuildRecord | undefined {
    return this.#entries.get(file);
  }

  set(file: string, entry: BuildRecord): void {
    this.#entries.set(file, entry);
    this.forgetReport(file);
  }

  /** What any server has made of the compiled file that has this stamp. */
  async recall(unit: Unit, stamp: string): Promise<BuildRecord | undefined> {
    const stored = await this.store?.get('record', recordKeyOf(unit, stamp));
    return stored && { signature: stored.signature, stamp };
  }

  publish(unit: Unit, stamp: string, signature: string): void {
    if (this.builds) void this.store?.put('record', recordKeyOf(unit, stamp), { signature });
  }

  noteWarnings(unit: Unit, stamp: string, warnings: Diagnostic[]): void {
    const key = recordKeyOf(unit, stamp);
    this.#warnings.set(key, { warnings });
    const inWords = warnings.flatMap(({ message, ...rest }) =>
      typeof message === 'string' ? { message, ...rest } : [],
    );
    void this.store?.put('warnings', key, { warnings: inWords });
  }

  /** For a file that another program has compiled. */
  noteUnknownWarnings(unit: Unit, stamp: string): void {
    const key = recordKeyOf(unit, stamp);
    this.#warnings.set(key, { warnings: [], unknown: true });
    if (this.builds) void this.store?.put('warnings', key, { warnings: [], unknown: true });
  }

  /** Those of the compilation that made the file with this stamp, or failed under this signature, if any server ran it. */
  async warningsOf(unit: Unit, stamp: string): Promise<Warnings> {
    const key = recordKeyOf(unit, stamp);
    const warnings = this.#warnings.get(key) ?? (await this.store?.get('warnings', key)) ?? { warnings: [] };
    this.#warnings.set(key, warnings);
    return warnings;
  }

  /** Whether an edit to `file` is the first since any server last built it, which the `stamp` of its product shows. */
  isNewlyStale(file: string, stamp = ''): boolean {
    return this.#reported.get(file) !== stamp && !!this.#reported.set(file, stamp);
  }

  forgetReport(file: string): void {
    this.#reported.delete(file);
  }

  /** When the root's compiler options may last have changed: when they were seen to, or when the files that give them did. */
  optionsSetAt(snapshot: Snapshot, { root, flags, plan }: Unit): Times {
    const options = plan?.digest ?? JSON.stringify(flags.options);
    const owner = plan && !isWithin(dirname(plan.makefile), root.folder) ? plan.makefile : root.folder;
    const own = root.projectFile ? [root.projectFile.path] : [];
    const known = remember(this.#options, owner, () => ({
      options,
      ...newest(snapshot, plan?.written ?? [...own, ...buildFilesOf(snapshot, root.makefiles)]),
    }));
    if (known.options !== options) {
      const { changedAt } = newest(snapshot, plan?.inputs ?? [own[0] ?? root.folder]);
      Object.assign(known, { options, changedAt, modifiedAt: changedAt });
    }
    return known;
  }
}

/** A server that may run no Makefile sees other flags, so it shares no record with one that does. */
function recordKeyOf({ output, plan }: Unit, stamp: string): string {
  return `${plan ? 'by-make' : 'by-project'} ${stamp} ${output}`;
}

function newest(snapshot: Snapshot, paths: readonly string[]): Times {
  const all = paths.flatMap((path) => snapshot.stat(path) ?? []).filter((stats) => stats.isFile());
  return {
    modifiedAt: Math.max(0, ...all.map(({ mtimeMs }) => mtimeMs)),
    changedAt: Math.max(0, ...all.map(({ ctimeMs }) => ctimeMs)),
  };
}
