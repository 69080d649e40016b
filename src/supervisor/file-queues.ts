// Gives a file's requests to its worker one at a time, and stops reads that an edit has made obsolete.

import { once } from 'node:events';
import { keepsChanging } from '../messages/fault.js';

/** A read that is nearly done is cheaper to finish than to repeat. */
const GRACE_MS = 200;

export interface Claim {
  file: string;
  /** The digest of the file as the call read it. */
  revision?: string;
  edits: boolean;
  /** It may take long, and gives way to any other request. */
  yields?: boolean;
}

interface Turn extends Claim {
  controller: AbortController;
  over: Promise<unknown>;
}

export class FileQueues {
  readonly #queues = new Map<string, Turn[]>();

  /** An obsolete read fails as `interrupted`, so that its caller starts again from the disk. */
  async take<T>(claim: Claim, signal: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    const ahead = this.#queues.get(claim.file) ?? [];
    const obsolete = ahead.filter(
      (turn) => turn.yields || (!turn.edits && (claim.edits || turn.revision !== claim.revision)),
    );
    const displace = (): void => {
      for (const { controller } of obsolete) controller.abort(keepsChanging(claim.file));
    };
    const timer = obsolete.length > 0 ? setTimeout(displace, GRACE_MS) : undefined;
    const controller = new AbortController();
    const cancel = (): void => controller.abort(signal.reason);
    signal.addEventListener('abort', cancel);

    const free = Promise.all(ahead.slice(-1).map(({ over }) => over));
    // A call that is cancelled while it waits leaves at once, but those behind it still wait for those ahead.
    const done = Promise.race([free, once(controller.signal, 'abort')]).then(() => {
      clearTimeout(timer);
      controller.signal.throwIfAborted();
      return work(controller.signal);
    });
    const turn = { ...claim, controller, over: Promise.allSettled([free, done]).then(() => undefined) };
    this.#queues.set(claim.file, [...ahead, turn]);
    try {
      return await done;
    } catch (error) {
      // Node's own waits end in an AbortError, which would hide the reason.
      controller.signal.throwIfAborted();
      throw error;
    } finally {
      signal.removeEventListener('abort', cancel);
      const rest = this.#queues.get(claim.file)?.filter((each) => each !== turn) ?? [];
      if (rest.length > 0) this.#queues.set(claim.file, rest);
      else this.#queues.delete(claim.file);
    }
  }
}
