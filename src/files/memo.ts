// The server's one cache: each derived value is kept with the reads that it came from, and lasts while they hold.

import { LRUCache } from 'lru-cache';
import { Disk, type Fingerprint } from './disk.js';

export type ReadKind = Exclude<keyof Disk, 'slice'>;
export type Answer<K extends ReadKind = ReadKind> = ReturnType<Disk[K]>;

/** Of a content, only its fingerprint. */
export type Noted = Answer | Fingerprint;

export class Reads {
  readonly direct = new Map<string, { kind: ReadKind; path: string; answer: Noted }>();
  /** Those of the derived values that were used. */
  readonly nested = new Set<Reads>();
  /** Something besides the disk that went into the value has changed. */
  revoked = false;
}

/** Names one kind of derived value, and says how many to keep. */
export interface Table<T> {
  most: number;
  /** Never set; it carries the type. */
  value?: T;
}

type Entries<T> = LRUCache<string, { value: T; reads: Reads }>;

export class Memo {
  readonly disk = new Disk();
  readonly #tables = new Map<Table<unknown>, Entries<unknown>>();

  /** For what rests on more than the disk, like a program's answer. */
  clear(): void {
    this.#tables.clear();
  }

  entries<T>(table: Table<T>): Entries<T> {
    if (!this.#tables.has(table))
      this.#tables.set(table, new LRUCache({ maxSize: table.most, sizeCalculation: () => 1 }));
    return this.#tables.get(table) as Entries<T>;
  }
}
