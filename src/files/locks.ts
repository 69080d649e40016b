// Lets one edit at a time work on a file: among this server's calls, and among servers.

import PQueue from 'p-queue';
import { refuseIfCrowded } from '../messages/fault.js';
import { lockFile } from '../process/file-lock.js';

type Work<T> = () => T | Promise<T>;

/** Several files are taken in path order, so that two edits never wait for each other. */
export class Locks {
  readonly #queues = new Map<string, PQueue>();
  readonly #held = new Set<string>();

  /** `announce` tells whoever cleans up after a kill. */
  constructor(private readonly announce: (path: string) => void) {}

  /** Waits for this server's earlier edits. */
  async inTurn<T>(paths: readonly string[], work: Work<T>): Promise<T> {
    const [path, ...rest] = paths.toSorted();
    if (path === undefined) return work();
    const queue = this.#queues.get(path) ?? new PQueue({ concurrency: 1 }).on('idle', () => this.#queues.delete(path));
    this.#queues.set(path, queue);
    refuseIfCrowded(path, queue.size + queue.pending);
    return queue.add(() => this.inTurn(rest, work));
  }

  /** Keeps other servers from writing the files. `work` may ask for them again. */
  async exclusively<T>(paths: readonly string[], signal: AbortSignal, work: Work<T>): Promise<T> {
    const path = paths.toSorted().find((each) => !this.#held.has(each));
    if (path === undefined) return work();
    this.announce(path);
    const release = await lockFile(path, signal);
    this.#held.add(path);
    try {
      return await this.exclusively(paths, signal, work);
    } finally {
      this.#held.delete(path);
      release();
    }
  }
}
