// One client's calls against the clock: a call that is not done in time answers `pending`, and a repeat joins it.

import { cancelled } from '../messages/fault.js';
import type { Progress } from '../messages/remarks.js';
import type { Result } from '../tools/fields.js';
import { failure, pending } from '../tools/outcomes/index.js';
import { edits } from '../tools/tool.js';
import { type Client, type Request, type Running, type Toolbox } from '../tools/toolbox.js';

const KEPT_MS = 30 * 60_000;
const MOST_PENDING = 512;

interface Work extends Running {
  controller: AbortController;
  progress: Progress;
  listeners: Set<(progress: Progress) => void>;
  expiry?: NodeJS.Timeout;
}

export class Calls {
  /** Work that has answered `pending`, by request. Equal calls made side by side each have their own. */
  #pending: { key: string; work: Work }[] = [];
  readonly #all = new Set<Work>();

  constructor(
    private readonly toolbox: Toolbox,
    private readonly client: Client,
  ) {}

  async answer(request: Request, signal: AbortSignal, onProgress: (progress: Progress) => void): Promise<Result> {
    const deadline = performance.now() + this.toolbox.settings.replyWithinMs;
    const key = JSON.stringify([request.tool.name, request.args]);
    const wait = (work: Work): Promise<Result> => this.#await(key, request, work, deadline, signal, onProgress);
    const joined = this.#take(key);
    if (!joined) return wait(this.#start(request));
    // An edit is reported whatever has happened since; any other result only if it still holds.
    const holds = (): boolean => joined.written() || joined.current();
    if (holds()) {
      const result = await wait(joined);
      if (result.status === 'pending' || holds()) return result;
    }
    // An obsolete edit must not write beside its successor. An obsolete read first hands over the builds that they share.
    const retire = (): void => joined.controller.abort(cancelled());
    if (edits(request.tool)) retire();
    return wait(this.#start(request)).finally(retire);
  }

  abandon(): void {
    for (const work of this.#all) work.controller.abort(cancelled());
    for (const { work } of this.#pending.splice(0)) clearTimeout(work.expiry);
  }

  #start(request: Request): Work {
    const controller = new AbortController();
    const progress = (update: Progress): void => {
      work.progress = update;
      for (const listener of work.listeners) listener(update);
    };
    const running = this.toolbox.start(request, { client: this.client, signal: controller.signal, progress });
    const work: Work = { ...running, controller, progress: { kind: 'queued' }, listeners: new Set() };
    this.#all.add(work);
    void work.result.then(() => this.#all.delete(work));
    return work;
  }

  #await(
    key: string,
    { tool }: Request,
    work: Work,
    deadline: number,
    signal: AbortSignal,
    onProgress: (progress: Progress) => void,
  ): Promise<Result> {
    return new Promise((resolve) => {
      const settle = (result: Result): void => {
        clearTimeout(timer);
        signal.removeEventListener('abort', cancel);
        work.listeners.delete(onProgress);
        resolve(result);
      };
      const cancel = (): void => {
        const fault = cancelled();
        work.controller.abort(fault);
        settle(failure(fault));
      };
      const timer = setTimeout(() => {
        this.#keep(key, work);
        settle(pending(work.progress, edits(tool) ? work.written() : undefined));
      }, deadline - performance.now());
      signal.addEventListener('abort', cancel);
      work.listeners.add(onProgress);
      void work.result.then(settle);
      if (signal.aborted) cancel();
    });
  }

  #keep(key: string, work: Work): void {
    const drop = (dropped: Work): void => {
      dropped.controller.abort(cancelled());
      this.#pending = this.#pending.filter((entry) => entry.work !== dropped);
    };
    work.expiry = setTimeout(() => drop(work), KEPT_MS).unref();
    this.#pending.push({ key, work });
    const [oldest] = this.#pending;
    if (oldest && this.#pending.length > MOST_PENDING) drop(oldest.work);
  }

  #take(key: string): Work | undefined {
    const index = this.#pending.findIndex((entry) => entry.key === key);
    const work = index < 0 ? undefined : this.#pending.splice(index, 1)[0]?.work;
    clearTimeout(work?.expiry);
    return work;
  }
}
