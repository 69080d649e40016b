// One client's calls against the clock: a call that is not done in time answers `pending`, and a repeat joins it.

import { LRUCache } from 'lru-cache';
import { cancelled, Fault } from '../messages/fault.js';
import type { Progress } from '../messages/remarks.js';
import type { Result } from '../tools/fields.js';
import { failure, pending } from '../tools/outcomes/index.js';
import { edits } from '../tools/tool.js';
import type { Caller, Client, Request, Running, Toolbox } from '../tools/toolbox.js';

const KEPT_MS = 30 * 60_000;
const MOST_PENDING = 512;
const MOST_RESENDABLE = 16;

interface Work extends Running {
  key: string;
  /** Its tool and what that works on, which is enough to cancel it by. */
  subject: string;
  controller: AbortController;
  progress: Progress;
  listeners: Set<(progress: Progress) => void>;
  expiry?: NodeJS.Timeout;
  isStopping?: boolean;
}

/** One request's wait for its answer. */
export interface Exchange {
  signal: AbortSignal;
  onProgress: (progress: Progress) => void;
  /** Where an answer can be lost on the way: the request's id, and the news that its connection has dropped. */
  delivery?: { id: string | number; dropped: Promise<unknown> };
}

export class Calls {
  /** Work whose result has not been handed over, by request. Equal calls made side by side each have their own. */
  #pending: { key: string; work: Work }[] = [];
  /** The latest edits by request id, for a client that did not hear the answer and sends the very request again. */
  readonly #sent = new LRUCache<string, Work>({ max: MOST_RESENDABLE });
  readonly #all = new Set<Work>();

  constructor(
    private readonly toolbox: Toolbox,
    private readonly client: Client,
  ) {}

  async answer(request: Request, exchange: Exchange): Promise<Result> {
    const deadline = performance.now() + this.toolbox.settings.replyWithinMs;
    const key = JSON.stringify([request.tool.name, request.args]);
    const subject = JSON.stringify([request.tool.name, request.args.project, request.args.file, request.args.name]);
    const delivery = edits(request.tool) ? exchange.delivery : undefined;
    const sentKey = `${delivery?.id} ${key}`;
    const wait = (work: Work): Promise<Result> => {
      if (delivery) this.#sent.set(sentKey, work);
      void delivery?.dropped.then(() => this.#sent.get(sentKey) === work && this.#keep(key, work));
      return this.#await(key, request, work, deadline, exchange);
    };
    const afresh = (): Promise<Result> =>
      wait(this.#start({ key, subject }, (caller) => this.toolbox.start(request, caller)));

    if (request.cancel) {
      const known = new Set([...this.#pending.map((entry) => entry.work), ...this.#all]);
      const [only, other] = [...known].filter((each) => each.subject === subject);
      const work = [...known].find((each) => each.key === key) ?? (other ? undefined : only);
      if (!work) throw new Fault('no_target', { kind: 'nothingToCancel' });
      this.#take(key, work);
      const isRunning = this.#all.has(work);
      if (!isRunning && !edits(request.tool)) return failure(cancelled());
      work.isStopping = true;
      if (isRunning && !work.stop()) work.controller.abort(cancelled());
      return wait(work);
    }
    const joined = this.#take(key, delivery && this.#sent.get(sentKey));
    if (!joined) return afresh();
    if (this.#all.has(joined) && joined.followsEdits()) return wait(joined);
    if (joined.validity() !== 'void') {
      const result = await wait(joined);
      const validity = result.status === 'pending' || exchange.signal.aborted ? 'current' : joined.validity();
      if (validity === 'current') return result;
      if (validity === 'outdated')
        return wait(this.#start({ key, subject }, (caller) => joined.recheck(caller, result)));
    }
    // An obsolete edit must not write beside its successor. An obsolete read first hands over the builds that they share.
    const retire = (): void => joined.controller.abort(cancelled());
    if (edits(request.tool)) retire();
    return afresh().finally(retire);
  }

  abandon(): void {
    for (const work of this.#all) work.controller.abort(cancelled());
    for (const { work } of this.#pending.splice(0)) clearTimeout(work.expiry);
  }

  #start(names: Pick<Work, 'key' | 'subject'>, run: (caller: Caller) => Running): Work {
    const controller = new AbortController();
    let counted: Progress | undefined;
    const progress = (update: Progress): void => {
      if (update.counts) counted = update;
      // A job's count of proofs says more than the sentence that is running.
      work.progress = (update.kind === 'running' && counted) || update;
      for (const listener of work.listeners) listener(work.progress);
    };
    const running = run({ client: this.client, signal: controller.signal, progress });
    const work: Work = { ...running, ...names, controller, progress: { kind: 'queued' }, listeners: new Set() };
    this.#all.add(work);
    void work.result.then(() => this.#all.delete(work));
    return work;
  }

  #await(
    key: string,
    { tool }: Request,
    work: Work,
    deadline: number,
    { signal, onProgress }: Exchange,
  ): Promise<Result> {
    return new Promise((resolve) => {
      let isWaiting = true;
      const settle = (result: Result): void => {
        isWaiting = false;
        clearTimeout(timer);
        signal.removeEventListener('abort', cancel);
        work.listeners.delete(onProgress);
        resolve(result);
      };
      const cancel = (): void => {
        work.controller.abort(cancelled());
        settle(failure(cancelled()));
      };
      const timer = setTimeout(() => {
        this.#keep(key, work);
        settle(pending(work.progress, edits(tool) ? work.written() : undefined, work.soFar(), work.isStopping));
      }, deadline - performance.now());
      signal.addEventListener('abort', cancel);
      work.listeners.add(onProgress);
      void work.result.then((result) => {
        if (isWaiting) work.answered();
        settle(result);
      });
      if (signal.aborted) cancel();
    });
  }

  #keep(key: string, work: Work): void {
    if (this.#pending.some((entry) => entry.work === work)) return;
    const drop = (dropped: Work): void => {
      dropped.controller.abort(cancelled());
      this.#pending = this.#pending.filter((entry) => entry.work !== dropped);
    };
    work.expiry = setTimeout(() => drop(work), KEPT_MS).unref();
    this.#pending.push({ key, work });
    const [oldest] = this.#pending;
    if (oldest && this.#pending.length > MOST_PENDING) drop(oldest.work);
  }

  #take(key: string, resent?: Work): Work | undefined {
    const work = resent ?? this.#pending.find((entry) => entry.key === key)?.work;
    this.#pending = this.#pending.filter((entry) => entry.work !== work);
    clearTimeout(work?.expiry);
    return work;
  }
}
