// The machine's cores, one job to each, among all servers.

import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Claim, Machine } from '../process/machine.js';

export const CORES = availableParallelism();

const RETRY_MS = 5;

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
