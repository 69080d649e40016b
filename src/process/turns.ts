// Spreads work that is ready all at once over turns of the event loop, so that other calls are served in between.

import { setImmediate as yieldToEventLoop } from 'node:timers/promises';

const TURN_MS = 10;

export class Turns {
  #last: Promise<unknown> = Promise.resolve();

  /** Each caller goes on in a turn of its own. With `setImmediate` alone, all of them would go on in the same one. */
  next(): Promise<unknown> {
    return (this.#last = this.#last.then(() => yieldToEventLoop()));
  }
}

/** For a long loop whose steps wait for nothing. */
export async function* paced<T>(items: Iterable<T>): AsyncGenerator<T> {
  let since = performance.now();
  for (const item of items) {
    yield item;
    if (performance.now() - since > TURN_MS) since = await yieldToEventLoop().then(() => performance.now());
  }
}
