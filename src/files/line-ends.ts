// Keeps the line ends of a file that has both kinds. Inside a string, they are part of its value.

import { diffArrays } from 'diff';
import type { Bytes } from '../syntax/source.js';

/** `after`, in which each line that `before` has too ends as it does there. */
export function withOldLineEnds(before: Bytes, after: Bytes): Bytes {
  if (!before.includes('\r\n') || !/(?<!\r)\n/.test(before)) return after;
  const [old = [], now = []] = [before, after].map((text) => text.split(/(?<=\n)/));
  const bare = (lines: readonly string[]): string[] => lines.map((line) => line.replace(/\r\n$/, '\n'));
  return diffArrays(bare(old), bare(now))
    .flatMap(({ added, removed, count }) => {
      const [gone, come] = [old.splice(0, added ? 0 : count), now.splice(0, removed ? 0 : count)];
      return added || removed ? come : gone;
    })
    .join('') as Bytes;
}
