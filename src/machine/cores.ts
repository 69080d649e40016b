// The machine's cores, one job to each, among all servers.

import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Claim, Machine } from './machine.js';

export const CORES = availableParallelism();

export const SPARE_CORES = Math.max(1, CORES - 1);

const RETRY_MS = 5;
const SPARE_RETRY_MS = 50;

export async function withCores<T>(
  machine: Machine,
  count: number,
  signal: AbortSignal,
  work: () => Promise<T>,
): Promise<T> {
  const held = new Map<number, Claim>();
  const takeFree = async (): Promise<boolean> => {
    for (let core = 0; core < CORES && held.size < count; core++) {
      const claim = !held.has(core) && (await machine.tryClaim(`core ${core}`));
      if (claim) held.set(core, claim);
    }
    return held.size === count;
  };
  try {
    // Only the head of the line takes cores, so a server that gives one up cannot take it straight back.
    await machine.holding('line', signal, async () => {
      while (!(await takeFree())) await sleep(RETRY_MS, undefined, { signal });
    });
    return await work();
  } finally {
    for (const claim of held.values()) claim.release();
  }
}

/** Never the first core, unless there is only one, and none that anyone is in line for. */
export async function withSpareCore<T>(machine: Machine, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  for (; ; await sleep(SPARE_RETRY_MS, undefined, { signal })) {
    for (let core = CORES - SPARE_CORES; core < CORES; core++) {
      const claim = await machine.ifFree(['line'], () => machine.tryClaim(`core ${core}`));
      if (claim) return work().finally(claim.release);
    }
  }
}

/** Holds up to `most` cores that are idle now, and tells `work` how many. One is left for the caller's own prover. */
export async function withIdleCores<T>(
  machine: Machine,
  most: number,
  work: (count: number) => Promise<T>,
): Promise<T> {
  const claims: Claim[] = [];
  for (let core = 0; core < CORES && claims.length <= most && most > 0; core++) {
    const claim = await machine.tryClaim(`core ${core}`);
    if (claim) claims.push(claim);
  }
  claims.shift()?.release();
  return work(claims.length).finally(() => claims.forEach(({ release }) => release()));
}
