// How long each file of a build will take, and how much waits behind it.

import type { Store } from '../store/store.js';
import type { Graph } from './graph.js';
import type { Unit } from './unit.js';

/** For a file that has never been timed: about the pace of a library of proofs. */
const MS_PER_BYTE = 0.1;

export interface Estimate {
  ms: number;
  /** The longest chain that starts with it, and how much shorter that is than the build's longest. */
  pathMs: number;
  slackMs: number;
}

/** By name, since a file takes much the same time after an edit. */
export function timeKeyOf({ module, toolchain }: Unit): string {
  return `${toolchain.version} ${module.join('.')}`;
}

export async function estimate(graph: Graph, order: readonly Unit[], store?: Store): Promise<Map<Unit, Estimate>> {
  const jobs = order.map(async (unit) => {
    const ms =
      (await store?.get('time', timeKeyOf(unit)))?.ms ??
      (graph.snapshot.content(unit.file)?.bytes.length ?? 0) * MS_PER_BYTE;
    return [unit, { ms, needs: (await graph.links(unit)).units.map((link) => link.unit) }] as const;
  });
  return withPaths(new Map(await Promise.all(jobs)));
}

/** `jobs` has dependencies first. */
export function withPaths<T>(jobs: ReadonlyMap<T, { ms: number; needs: readonly T[] }>): Map<T, Estimate> {
  const behind = new Map<T, number>();
  const paths = [...jobs].reverse().map(([job, { ms, needs }]) => {
    const pathMs = ms + (behind.get(job) ?? 0);
    for (const needed of needs) behind.set(needed, Math.max(behind.get(needed) ?? 0, pathMs));
    return { job, ms, pathMs };
  });
  const longest = paths.reduce((most, { pathMs }) => Math.max(most, pathMs), 0);
  return new Map(paths.map(({ job, ms, pathMs }) => [job, { ms, pathMs, slackMs: longest - pathMs }]));
}
