// Lets one edit at a time work on a file: among this server's calls, and among servers.

import PQueue from 'p-queue';
import { refuseIfCrowded } from '../messages/fault.js';
import { lockFiles } from '../process/file-lock.js';

type Work<T> = () => T | Promise<T>;

export class Locks {
  readonly #queues = new Map<string, PQueue>();
  readonly #holders = new Map<string, AbortSignal>();

  /** `announce` tells whoever cleans up after a kill. */
  constructor(private readonly announce: (path: string) => void) {}

  /** Waits for this server's earlier edits. */
  async inTurn<T>(path: string, work: Work<T>): Promise<T> {
    const queue = this.#queues.get(path) ?? new PQueue({ concurrency: 1 }).on('idle', () => this.#queues.delete(path));
    this.#queues.set(path, queue);
    refuseIfCrowded(path, queue.size + queue.pending);
    return queue.add(async () => work());
  }

  /** Keeps every other call and server from writing the files. `work` may ask for them again, under the same signal. */
  async exclusively<T>(paths: readonly string[], signal: AbortSignal, work: Work<T>): Promise<T> {
    const wanted = paths.filter((path) => this.#holders.get(path) !== signal);
    if (wanted.length === 0) return work();
    for (const path of wanted) this.announce(path);
    const release = await lockFiles(wanted, signal);
    for (const path of wanted) this.#holders.set(path, signal);
    try {
      return await work();
    } finally {
      for (const path of wanted) this.#holders.delete(path);
      release();
    }
  }
}
