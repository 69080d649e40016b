// What a byte-order mark does to coqdep, which takes it for the start of a sentence and skips to that sentence's end.

import { isRequire } from './imports.js';
import { split } from './lexer.js';
import { type Bytes, encode, Source, type Splice } from './source.js';

const WITHOUT_MARK: Splice = { start: 0, end: encode('\uFEFF').length, text: '' };

/** It misses an import that comes first, and stops with an error if no sentence comes. */
export function misleadsCoqdep(bytes: Bytes): boolean {
  const source = new Source(bytes);
  if (source.start === 0) return false;
  const [first] = split(source);
  return !first || isRequire(first);
}

export function comesToMisleadCoqdep(before: Bytes | undefined, after: Bytes): boolean {
  return misleadsCoqdep(after) && !(before && misleadsCoqdep(before));
}

/** The edited text, without the mark if that has come to mislead coqdep. */
export function fitForCoqdep(before: Bytes | undefined, after: Bytes): Bytes {
  return comesToMisleadCoqdep(before, after) ? (after.slice(new Source(after).start) as Bytes) : after;
}

/** With one that takes the mark out, if the others would make it mislead coqdep. */
export function sparingCoqdep(source: Source, splices: readonly Splice[]): Splice[] {
  const isHarmful = source.start > 0 && comesToMisleadCoqdep(source.bytes, source.splice(splices));
  return isHarmful ? [WITHOUT_MARK, ...splices] : [...splices];
}
