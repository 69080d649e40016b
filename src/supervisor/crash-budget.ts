// Decides, from a root's recent crashes, whether to go on and after what pause.

import type { Reason } from '../messages/remarks.js';

const MOST_CRASHES = 6;
const WINDOW_MS = 60_000;
const COOL_DOWN_MS = 30_000;
const FIRST_BACKOFF_MS = 25;

export type Decision = { go: true; waitMs: number } | { go: false; retryInMs: number; cause: Reason };

export class CrashBudget {
  #times: number[] = [];
  #cause: Reason = '';

  constructor(private readonly now: () => number = () => performance.now()) {}

  record(cause: Reason): void {
    const now = this.now();
    this.#times = [...this.#times.filter((time) => now - time < WINDOW_MS), now].slice(-MOST_CRASHES);
    this.#cause = cause;
  }

  clear(): void {
    this.#times = [];
  }

  decide(): Decision {
    const quietMs = this.now() - (this.#times.at(-1) ?? -Infinity);
    if (this.#times.length === MOST_CRASHES) {
      if (quietMs < COOL_DOWN_MS) return { go: false, retryInMs: COOL_DOWN_MS - quietMs, cause: this.#cause };
      this.clear();
    }
    return { go: true, waitMs: Math.max(0, FIRST_BACKOFF_MS * 2 ** (this.#times.length - 1) - quietMs) };
  }
}
