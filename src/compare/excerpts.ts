// Shortens two texts to the part in which they differ.

import { lastPart, renamed } from '../syntax/sentence.js';

const LONGEST = 160;
/** In words, on either side of the difference. */
const CONTEXT = 4;

export function differingParts(one: string, other: string): [string, string] {
  if (Math.max(one.length, other.length) <= LONGEST) return [one, other];
  const [a, b] = [one.split(' '), other.split(' ')];
  let [start, end] = [0, 0];
  while (start < a.length && a[start] === b[start]) start++;
  while (end < Math.min(a.length, b.length) - start && a.at(-1 - end) === b.at(-1 - end)) end++;
  const excerpt = (words: readonly string[]): string => {
    const part = words.slice(Math.max(0, start - CONTEXT), words.length - Math.max(0, end - CONTEXT)).join(' ');
    const isCut = end > CONTEXT || part.length > LONGEST;
    return `${start > CONTEXT ? '… ' : ''}${part.slice(0, LONGEST)}${isCut ? ' …' : ''}`;
  };
  return [excerpt(a), excerpt(b)];
}

export function withShortNames(text: string): string {
  return renamed(
    text.replace(/@\{[^}]*\}/g, (levels) => (/\.u?\d/.test(levels) ? '' : levels)),
    lastPart,
  );
}
