// What an answer took from the disk, so that one `stat` each can tell whether the answer still holds.

import { createHash } from 'node:crypto';
import { readFileSync, type Stats, statSync } from 'node:fs';
import { LRUCache } from 'lru-cache';

/** A file that changed this recently could change again without its timestamps showing it. */
const TIMESTAMP_GRAIN_MS = 50;
const COARSE_GRAIN_MS = 2000;
const QUIET = { throwIfNoEntry: false };

export class Evidence {
  readonly #checks = new Map<unknown, () => boolean>();

  /** The first sight of a thing is the one that counts. */
  note(key: unknown, stillTrue: () => boolean): void {
    if (!this.#checks.has(key)) this.#checks.set(key, stillTrue);
  }

  include(other: Evidence): void {
    this.note(other, () => other.holds());
  }

  holds(): boolean {
    for (const stillTrue of this.#checks.values()) if (!stillTrue()) return false;
    return true;
  }

  /** Notes a file by its metadata alone. */
  stat(path: string): Stats | undefined {
    const stats = statOf(path);
    this.note(path, () => isSame(stats, statOf(path)));
    return stats;
  }
}

export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, QUIET);
  } catch (error) {
    if (/^(?:ENOTDIR|ENAMETOOLONG|ELOOP)$/.test((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

export function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  return `${ino}:${size}:${mtimeMs}:${ctimeMs}`;
}

function isSame(a: Stats | undefined, b: Stats | undefined): boolean {
  return a?.ctimeMs === b?.ctimeMs && a?.mtimeMs === b?.mtimeMs && a?.size === b?.size && a?.ino === b?.ino;
}

/** The digest that Rocq's own `.glob` files use. */
export function digestOf(content: Buffer | string): string {
  return createHash('md5').update(content).digest('hex');
}

interface Entry<T> {
  stats: Stats;
  /** Whether equal metadata now proves equal content. */
  settled: boolean;
  digest: string;
  value: T;
}

/** What is derived from the content of files. The value stays the same object for as long as the content does. */
export class Reading<T> {
  readonly #entries = new LRUCache<string, Entry<T>>({ max: 20_000 });

  constructor(
    private readonly derive: (content: Buffer, path: string, digest: string) => T,
    private readonly load: (path: string, stats: Stats) => Buffer | undefined = (path, stats) =>
      stats.isFile() ? readFileSync(path) : undefined,
  ) {}

  /** Undefined if there is no such file. */
  get(path: string, evidence?: Evidence): T | undefined {
    let entry = this.#refresh(path, this.#entries.get(path));
    const digest = entry?.digest;
    evidence?.note(`content ${path}`, () => (entry = this.#refresh(path, entry))?.digest === digest);
    return entry?.value;
  }

  #refresh(path: string, known: Entry<T> | undefined): Entry<T> | undefined {
    const stats = statOf(path);
    if (!stats) return undefined;
    if (known?.settled && isSame(known.stats, stats)) return known;
    const settled = Date.now() - stats.ctimeMs > (stats.ctimeMs % 1000 === 0 ? COARSE_GRAIN_MS : TIMESTAMP_GRAIN_MS);
    const content = this.load(path, stats);
    if (!content) return undefined;
    const digest = digestOf(content);
    const entry = {
      stats,
      settled,
      digest,
      value: known?.digest === digest ? known.value : this.derive(content, path, digest),
    };
    this.#entries.set(path, entry);
    return entry;
  }
}

const decoder = new TextDecoder();

/** Small configuration files, as text. */
export const texts = new Reading((content) => decoder.decode(content));
