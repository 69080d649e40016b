// Lets one edit at a time work on a file.

import PQueue from 'p-queue';
import { refuseIfCrowded } from '../messages/fault.js';

export class Locks {
  readonly #queues = new Map<string, PQueue>();

  /** In path order, so that two edits never wait for each other. */
  async holding<T>(paths: readonly string[], work: () => Promise<T>): Promise<T> {
    const [path, ...rest] = paths.toSorted();
    if (path === undefined) return work();
    const queue = this.#queues.get(path) ?? new PQueue({ concurrency: 1 }).on('idle', () => this.#queues.delete(path));
    this.#queues.set(path, queue);
    refuseIfCrowded(path, queue.size + queue.pending);
    return queue.add(() => this.holding(rest, work));
  }
}
