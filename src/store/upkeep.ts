// Counts what a store holds and how well it serves, and keeps it under its cap.

import { readFileSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { CacheObject } from 'cacache';
import * as z from 'zod';
import { lockFiles, stage } from '../process/file-lock.js';

const TALLY = z.object({ bytes: z.number(), hits: z.number(), misses: z.number(), savedMs: z.number() });
export type Tally = z.infer<typeof TALLY>;
export const NOTHING: Readonly<Tally> = { bytes: 0, hits: 0, misses: 0, savedMs: 0 };

interface Stored extends Pick<CacheObject, 'key' | 'integrity'> {
  bytes: number;
  usedAt: number;
}

const BLOCK = 4096;
/** Evicting reads the whole store, so it makes some room to spare. */
const FILL_AFTER_EVICTION = 0.9;
/** As a share of the cap. */
const MOST_UNLISTED = 0.05;
const LOCK_PATIENCE_MS = 2000;

/** What an entry takes of the disk: its content in whole blocks, and one more in the index. */
export function footprint(size: number): number {
  return (Math.ceil(size / BLOCK) + 1) * BLOCK;
}

export function add(a: Tally, b: Partial<Tally>): Tally {
  const { bytes = 0, hits = 0, misses = 0, savedMs = 0 } = b;
  return { bytes: a.bytes + bytes, hits: a.hits + hits, misses: a.misses + misses, savedMs: a.savedMs + savedMs };
}

/** Undefined if there is none that can be read. */
export function readTally(folder: string): Tally | undefined {
  try {
    return TALLY.parse(JSON.parse(readFileSync(join(folder, 'tally.json'), 'utf8')));
  } catch {
    return undefined;
  }
}

export async function addToTally(folder: string, change: Tally, cap: number): Promise<void> {
  const path = join(folder, 'tally.json');
  const release = await lockFiles([path], AbortSignal.timeout(LOCK_PATIENCE_MS));
  try {
    const before = readTally(folder);
    const tally = add(before ?? NOTHING, change);
    if (!before || tally.bytes > cap) tally.bytes = await evict(folder, tally.bytes, cap);
    (await stage(path, Buffer.from(JSON.stringify(tally))))();
  } finally {
    release();
  }
}

/** Least recently used first. */
export async function contentsOf(folder: string): Promise<Stored[]> {
  const { default: cacache } = await import('cacache');
  const found: Stored[] = [];
  for (const { key, integrity, path } of Object.values(await cacache.ls(folder))) {
    const stats = await stat(path).catch(() => undefined);
    found.push({ key, integrity, bytes: footprint(stats?.size ?? 0), usedAt: stats?.mtimeMs ?? 0 });
  }
  return found.sort((a, b) => a.usedAt - b.usedAt);
}

/** Returns the bytes that are left, of those that were `counted`. */
async function evict(folder: string, counted: number, cap: number): Promise<number> {
  const { default: cacache } = await import('cacache');
  const contents = await contentsOf(folder);
  const listed = contents.reduce((total, { bytes }) => total + bytes, 0);
  let left = Math.max(listed, counted);
  if (left <= cap) return left;
  // Content that was replaced under its key stays on the disk. Collecting it reads every entry, so that is seldom done.
  if (left - listed > cap * MOST_UNLISTED) left = await cacache.verify(folder).then(() => listed);
  // Without the option, which its typings lack, the index would only grow.
  const remove: (folder: string, key: string, options: object) => Promise<unknown> = cacache.rm.entry;
  for (const { key, integrity, bytes } of contents) {
    if (left <= cap * FILL_AFTER_EVICTION) break;
    await Promise.all([cacache.rm.content(folder, integrity), remove(folder, key, { removeFully: true })]);
    left -= bytes;
  }
  return left;
}
