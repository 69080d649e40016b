// A store that a team shares, in a bucket or at a web address. It only fills the local one, so whatever goes wrong is a miss.

import { AwsClient } from 'aws4fetch';
import { LRUCache } from 'lru-cache';
import PQueue from 'p-queue';
import type { RemoteTrouble } from '../messages/remarks.js';
import { remember } from '../messages/remember.js';
import type { RemoteSettings } from '../messages/settings.js';
import { decodeEntry, encodeEntry, type Entry } from './entries.js';
import { sealed, unsealed } from './signatures.js';
import type { Store } from './store.js';

const MOST_REQUESTS = 16;
const LARGEST_ENTRY = 512 * 1024 * 1024;
/** For the first byte of an answer, and for all of an entry. */
const [ANSWER_MS, TRANSFER_MS] = [5000, 60_000];
/** How long an answer counts, and how long a remote that has failed is left alone. */
const PAUSE_MS = 60_000;

interface Answer {
  status: number;
  body: Buffer;
}

export class Remote {
  readonly #queue = new PQueue({ concurrency: MOST_REQUESTS });
  readonly #fetched = new LRUCache<string, Promise<void>>({ max: 100_000, ttl: PAUSE_MS });
  /** By lookup key, the key of the entry that the remote is known to have there. */
  readonly #known = new LRUCache<string, string>({ max: 100_000, ttl: PAUSE_MS });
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
      this.#queue.add(async () => {
        const found = await this.#download(lookupKey);
        if (!found) return;
        const { key, signer, entry } = found;
        await Promise.all([this.store.put('origin', key, { signer }), this.store.put('compiled', key, entry)]);
      }),
    );
  }

  /** Uploads what the local store has under `key`, unless it is there already. Only what was compiled here is signed. */
  publish(lookupKey: string, key: string): Promise<void> {
    return this.#queue.add(async () => {
      const { secret } = this.settings;
      if (!secret || this.#known.get(lookupKey) === key || (await this.store.get('origin', key))) return;
      const entry = await this.store.get('compiled', key);
      if (!entry || (await this.#download(lookupKey, { isQuiet: true }))?.key === key) return;
      const body = await sealed(lookupKey, key, encodeEntry(`compiled ${key}`, entry), secret);
      const answer = await this.#request(lookupKey, { method: 'PUT', body });
      if (answer?.status === 200) this.#known.set(lookupKey, key);
      else if (answer) this.#refused(answer, true);
    });
  }

  close(): void {
    this.#pause(Infinity);
  }

  async #download(
    lookupKey: string,
    { isQuiet = false } = {},
  ): Promise<{ key: string; signer: string; entry: Entry<'compiled'> } | undefined> {
    const answer = await this.#request(lookupKey, { method: 'GET' });
    if (!answer || (answer.status === 404 && codeIn(answer) !== 'NoSuchBucket')) return undefined;
    if (answer.status !== 200) return void this.#refused(answer, false);
    let kind: 'unsigned' | 'damaged' = 'damaged';
    try {
      const found = await unsealed(lookupKey, answer.body, this.settings.trusted);
      if (typeof found !== 'string') {
        this.#known.set(lookupKey, found.key);
        return { ...found, entry: decodeEntry('compiled', `compiled ${found.key}`, found.entry) };
      }
      kind = found;
    } catch {
      // It is no entry of this version.
    }
    return isQuiet ? undefined : void this.#tell({ kind });
  }

  /** Undefined if there is no answer. */
  async #request(lookupKey: string, init: { method: string; body?: Buffer<ArrayBuffer> }): Promise<Answer | undefined> {
    if (Date.now() < this.#pausedUntil) return undefined;
    const [url, late] = [`${this.settings.url}/v1/${lookupKey}`, new AbortController()];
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
      if (Date.now() >= this.#pausedUntil) this.#tell({ kind: 'unreachable', cause: cause?.message || message });
      this.#pause(PAUSE_MS);
      return undefined;
    } finally {
      clearTimeout(silent);
      clearTimeout(slow);
    }
  }

  #refused(answer: Answer, isWrite: boolean): void {
    this.#tell({ kind: 'refused', status: answer.status, isWrite, code: codeIn(answer) });
    // A bucket that may not be listed says 403 of any entry that it lacks.
    if (isWrite || answer.status !== 403) this.#pause(PAUSE_MS);
  }

  #pause(ms: number): void {
    this.#pausedUntil = Math.max(this.#pausedUntil, Date.now() + ms);
    this.#running.abort();
    this.#running = new AbortController();
  }

  #tell(trouble: RemoteTrouble): void {
    const kind = trouble.kind === 'refused' && trouble.isWrite ? 'refusedWrite' : trouble.kind;
    if (!this.#told.has(kind)) this.onTrouble(this.settings.address, trouble);
    this.#told.add(kind);
  }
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
