// Merges two changes to one text, line by line.

import { diff3MergeRegions } from 'node-diff3';
import { sharedEnds } from '../syntax/changes.js';
import type { Bytes } from '../syntax/source.js';

/** A stretch of the base that the two sides have changed differently, and what `current` has there. */
export interface Overlap {
  start: number;
  end: number;
  current: Bytes;
  /** Where that starts in `current`. */
  at: number;
}

const SOURCES = /^(?:\S+\.v\r?\n)+$/;

export interface Merge {
  merged: Bytes;
  overlaps: Overlap[];
}

/**
 * `current` with the change from `base` to `target`. Where they overlap, `merged` has the target's text.
 * Both may add sources to a list in one place.
 */
export function mergeLines(current: Bytes, base: Bytes, target: Bytes, isList = false): Merge {
  // The merge is quadratic in the number of equal lines, so it only gets the lines that are not common to all three.
  const [ours, theirs] = [sharedEnds(base, target), sharedEnds(base, current)];
  const head = base.lastIndexOf('\n', Math.min(ours.prefix, theirs.prefix) - 1) + 1;
  const lastShared = base.indexOf('\n', base.length - Math.min(ours.suffix, theirs.suffix));
  const [from, tail] = [Math.min(head, ours.prefix, theirs.prefix), lastShared < 0 ? 0 : base.length - lastShared - 1];
  const [currentLines = [], baseLines = [], targetLines = []] = [current, base, target].map((text) =>
    text.slice(from, text.length - tail).split(/(\n)/),
  );
  const overlaps: Overlap[] = [];
  const parts = diff3MergeRegions(currentLines, baseLines, targetLines).map((region) => {
    if (region.stable) return region.bufferContent.join('');
    const [theirText, ourText] = [region.aContent.join('') as Bytes, region.bContent.join('')];
    const start = from + baseLines.slice(0, region.oStart).join('').length;
    const at = from + currentLines.slice(0, region.aStart).join('').length;
    if (isList && !region.oContent[0] && [theirText, ourText].every((text) => SOURCES.test(text)))
      return [...new Set((theirText + ourText).split(/(?<=\n)/))].join('');
    if (theirText !== ourText)
      overlaps.push({ start, end: start + region.oContent.join('').length, current: theirText, at });
    return ourText;
  });
  return { merged: (base.slice(0, from) + parts.join('') + base.slice(base.length - tail)) as Bytes, overlaps };
}
