// What the server remembers for its clients, beyond undo: all of it outlives any worker, and all of it is bounded.

import { LRUCache } from 'lru-cache';
import type { Notice } from '../messages/remarks.js';
import type { Bytes, Position } from '../syntax/source.js';

const MOST_NOTICES = 50;

/** Enough to reach a state again on any prover. */
export interface NumberedState {
  file: string;
  bytes: Bytes;
  position: Position;
  history: string[];
}

/** A file as far as a client knows it. */
export interface Seen {
  /** As it was at the last reply about all of it, after which the client may or may not have read it. */
  told: Bytes;
  /** The text that it certainly has. */
  shown: Bytes;
  /** The text that it was asked to read again, to which its positions then refer. */
  reread?: Bytes;
  /** Only a reply about a whole project has told of it. */
  isOnlyNamed?: boolean;
  /** It has written the whole file, so what it has is more than an assumption. */
  isWritten?: boolean;
}

export class ClientState {
  readonly states = new LRUCache<number, NumberedState>({
    max: 2000,
    maxSize: 256 * 1024 * 1024,
    sizeCalculation: ({ bytes, history }) => 1 + bytes.length + history.length * 8 + (history.at(-1)?.length ?? 0),
  });
  lastState = 0;
  /** By file: the terminators that its proofs had before they were reopened. */
  readonly terminators = new LRUCache<string, Record<string, string>>({ max: 2000 });
  /** By client and file: what `require_lib` has imported. */
  readonly imports = new LRUCache<string, string[]>({ max: 2000 });
  /** By client and file: the proof on which it last worked. */
  readonly lastProofs = new LRUCache<string, string>({ max: 2000 });
  /** By client, file and hash: the proofs in which the last reply with that hash had it. */
  readonly shownAdmits = new LRUCache<string, string[]>({ max: 20_000 });
  /** Digests of the writes that were refused to clients with no name. */
  readonly refused = new LRUCache<string, true>({ max: 2000 });
  /** By client and file. */
  readonly seen = new LRUCache<string, Seen>({
    max: 4096,
    maxSize: 128 * 1024 * 1024,
    sizeCalculation: ({ told, shown }) => told.length + (shown === told ? 1 : shown.length + 1),
  });
  /** By file and name: the proofs that were reported closed on trust, and wait for the exact build. */
  readonly unconfirmed = new Set<string>();
  readonly #told = new WeakMap<object, number>();
  #notices: Notice[] = [];
  #announced = 0;

  announce(notice: Notice): void {
    this.#notices = [...this.#notices, notice].slice(-MOST_NOTICES);
    this.#announced++;
  }

  /** A new client has missed nothing. */
  meet(client: object): void {
    if (!this.#told.has(client)) this.#told.set(client, this.#announced);
  }

  /** What has been announced since the client last asked. */
  news(client: object): Notice[] {
    const missed = this.#announced - (this.#told.get(client) ?? this.#announced);
    this.#told.set(client, this.#announced);
    return missed > 0 ? this.#notices.slice(-missed) : [];
  }
}
