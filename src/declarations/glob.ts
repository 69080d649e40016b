// Reads the `.glob` file in which the compiler notes what names refer to.

import type { Source, Span } from '../syntax/source.js';

/** A name in the source. */
export interface Reference extends Span {
  /** Missing where the name is being declared or bound. */
  library?: string;
  /** With the modules around it, which cannot be relied on within the library itself. */
  path: string;
  /** Bound inside the sentence: a variable, or the very thing that is being defined. */
  bound?: 'variable' | 'recursion';
  kind: string;
}

const ENTRY = /^(?:R(\d+):(\d+) (\S+)|(\w+) (\d+):(\d+)) (\S+) (\S+)(?: (\S+))?$/gm;

export function readGlob(glob: string, source: Source): Reference[] {
  return [...glob.matchAll(ENTRY)].map(([, from, to, library, declared, first, last, modules, name = '', used]) => {
    const [, own = name, number] = /^([^:]+)(:\d+)$/.exec(name) ?? [];
    const kind = declared ?? used ?? '';
    return {
      start: source.start + Number(from ?? first),
      end: source.start + Number(to ?? last) + 1,
      library,
      path: [modules, own].filter((part) => part !== '<>').join('.'),
      bound: number ? (kind === 'var' || kind === 'binder' ? 'variable' : 'recursion') : undefined,
      kind,
    };
  });
}
