// Pairs the parts that two versions of a text have in common.

import { diffArrays } from 'diff';

/** One of the two is missing where only the other version has the part. */
export interface Aligned<T> {
  old?: T;
  now?: T;
}

/** In the order of both. Undefined if they differ in more than `maxEditLength` parts. */
export function aligned<T>(
  before: readonly T[],
  after: readonly T[],
  keyOf: (part: T) => string,
  maxEditLength = Infinity,
): Aligned<T>[] | undefined {
  let [old, now] = [0, 0];
  return diffArrays(before.map(keyOf), after.map(keyOf), { maxEditLength })?.flatMap(({ added, removed, count }) =>
    Array.from({ length: count }, () => ({
      old: added ? undefined : before[old++],
      now: removed ? undefined : after[now++],
    })),
  );
}

/** By its number in `after`, the number in `before` of each line that both have. */
export function unchangedLines(before: string, after: string): Map<number, number> {
  const [was = [], is = []] = [before, after].map((text) => text.split('\n').map((line, at) => ({ line, at })));
  const pairs = aligned(was, is, ({ line }) => line) ?? [];
  return new Map(pairs.flatMap(({ old, now }) => (old && now ? [[now.at + 1, old.at + 1]] : [])));
}
