// Sums a term up in a form that can be stored, and compared while its globals are renamed.

import { createHash } from 'node:crypto';
import { remember } from '../messages/remember.js';
import { renamed } from '../syntax/sentence.js';
import type { Levels } from './levels.js';

/** A term in a form that layout, notations and the names of variables do not affect. */
export interface Term {
  /** Of its shape, in which each global is its place in `globals`. */
  digest: string;
  /** Full paths. */
  globals: string[];
  universes: string;
  /** As Rocq prints it with nothing left implicit, but with full paths, and `cut` if it is very long. */
  text: string;
  cut?: boolean;
}

/** By each global part of a normalised term. */
export type Globals = Map<string, { path: string; proof: boolean }>;

const LONGEST_TEXT = 20_000;

/** The universes that are given to a global count only with `instances`. */
export function termOf(
  printed: string,
  parts: readonly string[],
  found: Globals,
  levels: Levels,
  instances = false,
): Term {
  const [places, shape, universes] = [new Map<string, string>(), [] as string[], [] as string[]];
  parts.forEach((part, index) => {
    const path = found.get(part)?.path;
    if (!part.startsWith('@{')) shape.push(path ? remember(places, path, () => `#${places.size}`) : part);
    else if (!found.has(parts[index - 1] ?? '')) universes.push(levels.ofSort(part));
    else if (instances) universes.push(levels.ofInstance(part));
  });
  const text = renamed(printed.slice(0, 4 * LONGEST_TEXT).replace(/\s+/g, ' '), (name) => found.get(`#${name}`)?.path);
  return {
    digest: createHash('sha1').update(shape.join(' ')).digest('base64'),
    globals: [...places.keys()],
    universes: universes.some(Boolean) ? universes.join(';') : '',
    text: text.slice(0, LONGEST_TEXT),
    cut: text.length > LONGEST_TEXT || printed.length > 4 * LONGEST_TEXT || undefined,
  };
}
