// The user's store of compiled files, shared by every server. It is only a cache: whatever goes wrong is a miss.

import { existsSync } from 'node:fs';
import { rm, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import PQueue from 'p-queue';
import type { StoreSettings } from '../messages/settings.js';
import { makePrivate } from '../process/private-folder.js';
import { decodeEntry, encodeEntry, type Entry, type Kind, VERSION } from './entries.js';
import { add, addToTally, contentsOf, footprint, NOTHING, readTally, type Tally } from './upkeep.js';

const MOST_OPEN = 8;
const TALLY_AFTER_MS = 250;

export class Store {
  /** Each version has a folder of its own, so releases that differ can share the one above. */
  readonly folder: string;
  readonly #queue = new PQueue({ concurrency: MOST_OPEN });
  #uncounted: Tally = NOTHING;
  #counting = Promise.resolve();
  #timer?: NodeJS.Timeout;

  /** `onTrouble` is told why an entry could not be read or kept. */
  constructor(
    private readonly settings: StoreSettings,
    private readonly onTrouble: (error: unknown) => void,
  ) {
    this.folder = join(settings.folder, `v${VERSION}`);
  }

  get<K extends Kind>(kind: K, key: string): Promise<Entry<K> | undefined> {
    const name = `${kind} ${key}`;
    if (!existsSync(this.folder)) return Promise.resolve(undefined);
    return this.#attempt(1, async (cacache) => {
      const found = await cacache.get.info(this.folder, name);
      if (!found || !existsSync(found.path)) return undefined;
      try {
        const entry = decodeEntry(kind, name, (await cacache.get(this.folder, name)).data);
        await utimes(found.path, new Date(), new Date()).catch(this.onTrouble);
        return entry;
      } catch (error) {
        // Content that is there is never written again, so damaged content has to go.
        await cacache.rm.content(this.folder, found.integrity);
        throw error;
      }
    });
  }

  async put<K extends Kind>(kind: K, key: string, entry: Entry<K>): Promise<void> {
    const name = `${kind} ${key}`;
    const content = encodeEntry(name, entry);
    const bytes = footprint(content.length);
    if (bytes > this.settings.capBytes) return;
    await this.#attempt(kind === 'record' ? 0 : 1, async (cacache) => {
      await cacache.put(this.folder, name, content, { algorithms: ['sha256'] });
      this.count({ bytes });
    });
  }

  count(change: Partial<Tally>): void {
    this.#uncounted = add(this.#uncounted, change);
    this.#timer ??= setTimeout(() => void this.#settle(), TALLY_AFTER_MS).unref();
  }

  async describe(): Promise<Tally & StoreSettings> {
    const bytes = (await contentsOf(this.folder)).reduce((total, content) => total + content.bytes, 0);
    return { ...this.settings, ...(readTally(this.folder) ?? NOTHING), bytes };
  }

  clear(): Promise<void> {
    return rm(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  async close(): Promise<void> {
    await this.#queue.onIdle();
    await this.#settle();
  }

  #attempt<T>(priority: number, work: (cacache: typeof import('cacache')) => Promise<T>): Promise<T | undefined> {
    const run = async (): Promise<T> => {
      const { default: cacache } = await import('cacache');
      makePrivate(this.folder);
      return work(cacache);
    };
    return this.#queue.add(run, { priority }).catch((error) => void this.onTrouble(error));
  }

  #settle(): Promise<void> {
    const change = this.#uncounted;
    clearTimeout(this.#timer);
    [this.#uncounted, this.#timer] = [NOTHING, undefined];
    if (change === NOTHING) return this.#counting;
    return (this.#counting = this.#counting.then(() =>
      this.#attempt(1, () => addToTally(this.folder, change, this.settings.capBytes)),
    ));
  }
}
