// What the server knows of each compiled file that it has built or examined.

import { dirname } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Snapshot } from '../files/snapshot.js';
import { isWithin } from '../process/paths.js';
import type { BuildRecord } from './freshness.js';
import { dependentsOf } from './graph.js';
import { remember } from './remember.js';
import type { Unit } from './unit.js';

/** `needs` are the source files that it imports. */
type Entry = BuildRecord & { needs: string[] };

export class Ledger {
  /** By source file. */
  readonly #entries = new LRUCache<string, Entry>({ max: 50_000 });
  /** The files whose dependents have been reported stale since they were last built. */
  readonly #reported = new Set<string>();
  readonly #options = new Map<string, { options: string; since: number }>();

  get(file: string): Entry | undefined {
    return this.#entries.get(file);
  }

  set(file: string, entry: Entry): void {
    this.#entries.set(file, entry);
    this.#reported.delete(file);
  }

  /** Records the imports of a file that was checked, though not built. */
  noteImports(file: string, needs: string[]): void {
    this.#entries.set(file, { signature: '', ...this.get(file), needs });
  }

  /** The known files that an edit to `file` has just made stale. Further edits make none, until it is built again. */
  newlyStale(file: string): string[] {
    if (this.#reported.has(file) || !this.get(file)?.stamp) return [];
    this.#reported.add(file);
    return dependentsOf(
      file,
      [...this.#entries].flatMap(([from, { needs }]) => needs.map((to) => ({ from, to }))),
    );
  }

  /** When the root's compiler options were last seen to change. A `.vo` does not record the ones it was built with. */
  optionsChangedAt(snapshot: Snapshot, { root, flags, plan }: Unit): number {
    const options = plan?.digest ?? JSON.stringify(flags.options);
    const owner = plan && !isWithin(dirname(plan.makefile), root.folder) ? plan.makefile : root.folder;
    const inputs = plan?.inputs ?? [root.projectFile?.path ?? root.folder];
    const known = remember(this.#options, owner, () => ({ options, since: 0 }));
    if (known.options !== options)
      Object.assign(known, { options, since: Math.max(...inputs.map((path) => snapshot.stat(path)?.ctimeMs ?? 0)) });
    return known.since;
  }
}
