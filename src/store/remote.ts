// A store that a team shares, in a bucket or at a web address. It only fills the local one, so whatever goes wrong is a miss.

import { setTimeout as sleep } from 'node:timers/promises';
import { AwsClient } from 'aws4fetch';
import { LRUCache } from 'lru-cache';
import PQueue from 'p-queue';
import type { RemoteTrouble } from '../messages/remarks.js';
import { remember } from '../messages/remember.js';
import type { NamedKey, RemoteSettings } from '../messages/settings.js';
import { decodeEntry, encodeEntry, type Entry } from './entries.js';
import { sha256 } from './key.js';
import { publicOf, sealed, unsealed } from './signatures.js';
import type { Store } from './store.js';

const MOST_REQUESTS = 16;
const [MOST_RETRIES, RETRY_MS] = [2, 500];
const LARGEST_ENTRY = 512 * 1024 * 1024;
/** For the first byte of an answer, and for all of an entry. */
const [ANSWER_MS, TRANSFER_MS] = [5000, 60_000];
/** How long an answer counts, and how long a remote that has failed is left alone. */
const PAUSE_MS = 60_000;

interface Answer {
  status: number;
  body: Buffer;
}

type Downloaded =
  | { kind: 'trusted'; key: string; signer: string; entry: Entry<'compiled'> }
  | Extract<RemoteTrouble, { kind: 'unsigned' | 'damaged' }>;

export class Remote {
  readonly #queue = new PQueue({ concurrency: MOST_REQUESTS });
  readonly #fetched = new LRUCache<string, Promise<void>>({ max: 100_000, ttl: PAUSE_MS });
  readonly #published = new LRUCache<string, true>({ max: 100_000, ttl: PAUSE_MS });
  readonly #told = new Set<string>();
  readonly #client?: AwsClient;
  #running = new AbortController();
  #pausedUntil = 0;

  /** `onTrouble` hears of each kind once. */
  constructor(
    private readonly settings: RemoteSettings,
    private readonly store: Store,
    private readonly onTrouble: (address: string, trouble: RemoteTrouble) => void,
  ) {
    const { credentials } = settings;
    this.#client = credentials && new AwsClient({ ...credentials, service: 's3' });
  }

  get isWritable(): boolean {
    return !!this.settings.secret;
  }

  /** Puts the entry into the local store, if the remote has it under a trusted signature. */
  async fetch(lookupKey: string): Promise<void> {
    await remember(this.#fetched, lookupKey, () =>
      this.#queue.add(async (): Promise<void> => {
        const first = await this.#download(lookupKey, lookupKey);
        let found = first;
        for (const key of first?.kind === 'unsigned' ? this.settings.trusted : [])
          if (found?.kind !== 'trusted') found = await this.#download(lookupKey, placeBeside(lookupKey, key));
        if (found?.kind !== 'trusted') return void (first && first.kind !== 'trusted' && this.tell(first));
        const { key, signer, entry } = found;
        await Promise.all([this.store.put('origin', key, { signer }), this.store.put('compiled', key, entry)]);
      }),
    );
  }

  /** Uploads what the local store has under `key`, if it was compiled here. Says whether the remote then has it. */
  publish(lookupKey: string, key: string): Promise<boolean> {
    return this.#queue.add(async (): Promise<boolean> => {
      const { secret } = this.settings;
      if (this.#published.has(key) || (await this.store.get('origin', key))) return true;
      const entry = await this.store.get('compiled', key);
      if (!secret || !entry) return false;
      const first = await this.#download(lookupKey, lookupKey);
      const isOthers = first?.kind === 'unsigned' || (first?.kind === 'trusted' && first.signer !== publicOf(secret));
      const place = isOthers ? placeBeside(lookupKey, secret) : lookupKey;
      const there = isOthers ? await this.#download(lookupKey, place) : first;
      if (there?.kind === 'trusted' && there.key === key) return !!this.#published.set(key, true);
      const body = await sealed(lookupKey, key, encodeEntry(`compiled ${key}`, entry), secret);
      let answer = await this.#request(place, { method: 'PUT', body });
      // S3 expects a client to repeat a request that fails on its side.
      for (let retry = 1; retry <= MOST_RETRIES && (answer?.status ?? 0) >= 500; retry++)
        answer = await sleep(retry * RETRY_MS).then(() => this.#request(place, { method: 'PUT', body }));
      if (answer?.status === 200) this.#published.set(key, true);
      else if (answer) this.#refused(answer, true);
      return answer?.status === 200;
    });
  }

  tell(trouble: RemoteTrouble): void {
    const kind = trouble.kind === 'refused' && trouble.isWrite ? 'refusedWrite' : trouble.kind;
    if (!this.#told.has(kind)) this.onTrouble(this.settings.address, trouble);
    this.#told.add(kind);
  }

  close(): void {
    this.#pause(Infinity);
  }

  async #download(lookupKey: string, place: string): Promise<Downloaded | undefined> {
    const answer = await this.#request(place, { method: 'GET' });
    if (!answer || (answer.status === 404 && codeIn(answer) !== 'NoSuchBucket')) return undefined;
    if (answer.status !== 200) return void this.#refused(answer, false);
    try {
      const { key, signer, entry } = await unsealed(lookupKey, answer.body, this.settings.trusted);
      if (!entry) return { kind: 'unsigned', signer };
      return { kind: 'trusted', key, signer, entry: decodeEntry('compiled', `compiled ${key}`, entry) };
    } catch {
      return { kind: 'damaged' };
    }
  }

  /** Undefined if there is no answer. */
  async #request(place: string, init: { method: string; body?: Buffer<ArrayBuffer> }): Promise<Answer | undefined> {
    if (Date.now() < this.#pausedUntil) return undefined;
    const [url, late] = [`${this.settings.url}/v1/${place}`, new AbortController()];
    const giveUpAfter = (ms: number): NodeJS.Timeout =>
      setTimeout(() => late.abort(new Error(`nothing within ${ms / 1000} s`)), ms);
    const [silent, slow] = [giveUpAfter(init.body ? TRANSFER_MS : ANSWER_MS), giveUpAfter(TRANSFER_MS)];
    const signal = AbortSignal.any([late.signal, this.#running.signal]);
    try {
      const request = this.#client
        ? await this.#client.sign(url, { ...init, redirect: 'manual' })
        : new Request(url, init);
      const response = await fetch(request, { signal });
      clearTimeout(silent);
      return { status: response.status, body: await bodyOf(response) };
    } catch (error) {
      const { message, cause } = error as Error & { cause?: Error };
      if (Date.now() >= this.#pausedUntil) this.tell({ kind: 'unreachable', cause: cause?.message || message });
      this.#pause(PAUSE_MS);
      return undefined;
    } finally {
      clearTimeout(silent);
      clearTimeout(slow);
    }
  }

  #refused(answer: Answer, isWrite: boolean): void {
    this.tell({ kind: 'refused', status: answer.status, isWrite, code: codeIn(answer) });
    // A bucket that may not be listed says 403 of any entry that it lacks.
    if (isWrite || answer.status !== 403) this.#pause(PAUSE_MS);
  }

  #pause(ms: number): void {
    this.#pausedUntil = Math.max(this.#pausedUntil, Date.now() + ms);
    this.#running.abort();
    this.#running = new AbortController();
  }
}

/** Where a signer puts an entry whose own place another has taken, since some readers may trust only that other. */
function placeBeside(lookupKey: string, key: NamedKey): string {
  return `${lookupKey}.${sha256(publicOf(key)).slice(0, 16)}`;
}

/** S3's word for an error. */
function codeIn({ body }: Answer): string | undefined {
  return /<Code>(\w{1,60})</.exec(body.toString('latin1', 0, 1000))?.[1];
}

async function bodyOf({ body }: Response): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    if ((size += chunk.length) > LARGEST_ENTRY) throw new Error('an answer that does not end');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
