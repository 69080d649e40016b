// Looks things up in a list that is in the order of the text.

/** How many members at its start pass a test, which the rest all fail. */
export function countWhile<T>(sorted: readonly T[], passes: (member: T) => boolean): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(sorted[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Of spans that do not overlap, the one that holds the offset. */
export function spanAt<T extends { start: number; end: number }>(sorted: readonly T[], offset: number): T | undefined {
  const found = sorted[countWhile(sorted, ({ end }) => end <= offset)];
  return found && found.start <= offset ? found : undefined;
}
