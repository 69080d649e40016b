// From the full path that Rocq gives a name to the file, and the place in it, that declares it.

import { installedLoadPath, resolveLibrary } from '../build/load-path.js';
import type { Unit } from '../build/unit.js';
import type { Snapshot } from '../files/snapshot.js';
import type { Location } from '../messages/findings.js';
import { type Document, endOf } from '../syntax/document.js';
import { coversLine, qualifiedNames } from '../syntax/names.js';
import { identifiers, lastPart } from '../syntax/sentence.js';
import type { Source } from '../syntax/source.js';
import type { Use } from './uses.js';

export interface Origin {
  /** The full path, and its two halves: the library, and the name inside it. */
  path: string;
  library: string;
  inner: string[];
  source?: string;
}

export function originOf(snapshot: Snapshot, unit: Unit, path: string): Origin {
  const loadPath = [...installedLoadPath(unit.toolchain), ...unit.flags.loadPath];
  const parts = path.split('.');
  const own = unit.module.join('.');
  for (let length = parts.length; length > 0; length--) {
    const library = parts.slice(0, length).join('.');
    const provided =
      library === own
        ? { source: unit.file }
        : resolveLibrary(snapshot, { name: library }, loadPath).find(({ module }) => module.length === length);
    if (provided) return { path, library, inner: parts.slice(length), source: provided.source };
  }
  // A hypothesis or a section variable has no path.
  return { path, library: own, inner: parts, source: unit.file };
}

/** What a functor or an `Include` declared has no line of its own; then the nearest enclosing name answers. */
export function definingLine({ items, source }: Document, inner: readonly string[]): number {
  for (let length = inner.length; length > 0; length--) {
    const name = inner[length - 1] ?? '';
    const stem = name.replace(/_(?:ind|rect|rec|sind|obligation_\d+)$|^Build_/, '');
    const matches = (wanted: string): typeof items =>
      items.filter((item) =>
        qualifiedNames(item).some(
          (each) =>
            lastPart(each) === wanted &&
            each
              .split('.')
              .slice(0, -1)
              .every((module) => inner.includes(module)),
        ),
      );
    const [spelt, candidates] = matches(name).length > 0 ? [name, matches(name)] : [stem, matches(stem)];
    const depth = (item: (typeof items)[number]): number => item.blocks.filter(({ kind }) => kind === 'Module').length;
    const item = candidates.toSorted((a, b) => depth(a) - depth(b)).at(-1);
    if (!item) continue;
    // A constructor or a field is on a line of its own.
    const [first, last] = [item.statement.line, source.lineOf(item.statement.end)];
    for (let line = first; line <= last; line++) if (identifiers(source.lineText(line)).includes(spelt)) return line;
    return first;
  }
  return 1;
}

export function locationOf(source: Source, line: number): Location {
  return { file: source.file, line, text: source.lineText(line).trim().slice(0, 160) };
}

/** A section or a module is given by its first sentence. */
export function declarationAt({ items, source }: Document, line: number): Location {
  const item = items.find((each) => coversLine(each, line));
  return { ...locationOf(source, line), source: item && source.text(item.statement.start, endOf(item)) };
}

export function placeOfUse({ sentence: { source }, start, approximate }: Use): Location {
  const { line, column } = source.locate(start);
  return { ...locationOf(source, line), column, approximate };
}
