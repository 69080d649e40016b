// Counts what a store holds and how well it serves, and keeps it under its cap.

import { existsSync, readFileSync } from 'node:fs';
import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { lockFiles, stage } from '../process/file-lock.js';

const TALLY = z.object({ bytes: z.number(), hits: z.number(), misses: z.number(), savedMs: z.number() });
export type Tally = z.infer<typeof TALLY>;
export const NOTHING: Readonly<Tally> = { bytes: 0, hits: 0, misses: 0, savedMs: 0 };

const BLOCK = 4096;
/** Evicting reads the whole store, so it makes some room to spare. */
const FILL_AFTER_EVICTION = 0.9;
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
    if (!before || tally.bytes > cap) tally.bytes = await evict(folder, cap);
    (await stage(path, Buffer.from(JSON.stringify(tally))))();
  } finally {
    release();
  }
}

/** Least recently used first. It goes by the files, so that it also finds those that the index has lost. */
export async function contentsOf(folder: string): Promise<{ path: string; bytes: number; usedAt: number }[]> {
  const names = existsSync(folder) ? await readdir(folder, { recursive: true }) : [];
  const found = [];
  for (const path of names.filter((name) => /^(?:content-[^/]*|tmp)\//.test(name)).map((name) => join(folder, name))) {
    const stats = await stat(path).catch(() => undefined);
    if (stats?.isFile()) found.push({ path, bytes: footprint(stats.size), usedAt: stats.mtimeMs });
  }
  return found.sort((a, b) => a.usedAt - b.usedAt);
}

/** Returns the bytes that are left. */
async function evict(folder: string, cap: number): Promise<number> {
  const contents = await contentsOf(folder);
  let left = contents.reduce((total, { bytes }) => total + bytes, 0);
  if (left <= cap) return left;
  for (const { path, bytes } of contents) {
    if (left <= cap * FILL_AFTER_EVICTION) break;
    await rm(path, { force: true });
    left -= bytes;
  }
  const { default: cacache } = await import('cacache');
  // Without the option, which its typings lack, the index would only grow.
  const remove: (folder: string, key: string, options: object) => Promise<unknown> = cacache.rm.entry;
  for (const { key, path } of Object.values(await cacache.ls(folder)))
    if (!existsSync(path)) await remove(folder, key, { removeFully: true });
  return left;
}
