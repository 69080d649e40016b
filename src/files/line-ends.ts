// Keeps the line ends of a file that has both kinds. Inside a string, they are part of its value.

import { aligned } from '../syntax/alignment.js';
import type { Bytes } from '../syntax/source.js';

/** `after`, in which each line that `before` has too ends as it does there. */
export function withOldLineEnds(before: Bytes, after: Bytes): Bytes {
  if (!before.includes('\r\n') || !/(?<!\r)\n/.test(before)) return after;
  const [was = [], is = []] = [before, after].map((text) => text.split(/(?<=\n)/));
  return (aligned(was, is, (line) => line.replace(/\r\n$/, '\n')) ?? [])
    .map(({ old, now }) => (now === undefined ? '' : (old ?? now)))
    .join('') as Bytes;
}
