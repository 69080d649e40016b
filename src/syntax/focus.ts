// The bullets and braces that enclose a point of a script.

import { marginAt } from './layout.js';
import type { Sentence } from './sentence.js';

export interface Level {
  /** A bullet, or `{`. */
  mark: string;
  margin: string;
}

/** Outermost first. */
export type Focus = readonly Level[];

export const BRACE = '{';

export function markOf({ code, structure }: Sentence): string {
  return structure === 'bullet' ? code.slice(code.search(/[-+*]/)) : BRACE;
}

/** The levels in which a bullet still means a sibling: those inside the innermost brace. */
export function bulletsInReach(focus: Focus): string[] {
  return focus.slice(focus.findLastIndex(({ mark }) => mark === BRACE) + 1).map(({ mark }) => mark);
}

/** How many levels stay open when a bullet or a closing brace ends those inside it; undefined if it ends none. */
export function levelsKept(focus: Focus, sentence: Sentence): number | undefined {
  const mark = markOf(sentence);
  const ends =
    sentence.structure === 'close' || (sentence.structure === 'bullet' && bulletsInReach(focus).includes(mark));
  const kept = ends && !sentence.undone ? focus.findLastIndex((level) => level.mark === mark) : -1;
  return kept < 0 ? undefined : kept;
}

export function focusAfter(focus: Focus, sentence: Sentence): Focus {
  if (!sentence.structure || sentence.undone) return focus;
  const outer = focus.slice(0, levelsKept(focus, sentence));
  if (sentence.structure === 'close') return outer;
  return [...outer, { mark: markOf(sentence), margin: marginAt(sentence.source, sentence.start) }];
}

export function innerMargin({ mark, margin }: Level): string {
  return margin + ' '.repeat(mark.length + 1);
}

export function freeBullet(focus: Focus): string {
  for (let length = 1; ; length++) {
    const free = ['-', '+', '*']
      .map((char) => char.repeat(length))
      .find((bullet) => !focus.some(({ mark }) => mark === bullet));
    if (free) return free;
  }
}

/** The index of the first sentence from `start` on that ends one of the levels in `focus`. */
export function caseEnd(script: readonly Sentence[], start: number, focus: Focus, depth = 0): number {
  for (let index = start, sentence; (sentence = script[index]); index++) {
    if (depth === 0 && levelsKept(focus, sentence) !== undefined) return index;
    if (sentence.undone) continue;
    if (sentence.structure === 'open') depth++;
    if (sentence.structure === 'close' && depth > 0) depth--;
  }
  return script.length;
}

/** The index of the one goal that a sentence picks by its number. */
export function selectedBy({ code }: Sentence): number | undefined {
  const number = /^(\d+) ?:/.exec(code)?.[1];
  return number ? Number(number) - 1 : undefined;
}

/** As in `2: auto.`, `1-3: auto.` or `all: auto.` */
export function hasSelector({ code }: Sentence): boolean {
  return /^(?:all|par|\d[\d ,-]*|\[[^\]]+\]) ?:(?!=)/.test(code);
}
