// The memory that a server draws on, and its part in getting back under a budget that it shares.

export interface Usage {
  /** In bytes, of the provers and compilers that are at work. */
  busy: number;
  /** Each idle root, with the time of its last call. */
  idle: { since: number; bytes: number }[];
}

export interface MemoryPool {
  /** In bytes. */
  readonly budget: number;
  /** Tells the other servers that draw on it, and returns what they use. */
  exchange(own: Usage): Promise<Usage[]>;
  close(): Promise<void>;
}

export function ownPool(budget: number): MemoryPool {
  return { budget, exchange: () => Promise.resolve([]), close: () => Promise.resolve() };
}

/**
 * Every server decides alike. Idle roots go first, least recently used first, whoever has them: `idleUntil` is the time
 * of the last that must. Then each server that is over an equal share gives up `busy` bytes.
 */
export function toGiveUp(budget: number, own: Usage, others: readonly Usage[]): { idleUntil: number; busy: number } {
  const all = [own, ...others];
  const idle = all.flatMap((usage) => usage.idle).sort((a, b) => a.since - b.since);
  let excess = sum([...all.map(({ busy }) => busy), ...idle.map(({ bytes }) => bytes)]) - budget;
  let idleUntil = -Infinity;
  for (const { since, bytes } of idle) if (excess > 0) [idleUntil, excess] = [since, excess - bytes];
  const share = budget / (1 + others.filter(({ busy }) => busy > 0).length);
  return { idleUntil, busy: Math.max(0, Math.min(excess, own.busy - share)) };
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
