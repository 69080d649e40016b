// What is known of a move before any text is changed.

import { dirname, relative, sep } from 'node:path';
import type { Graph } from '../../build/graph.js';
import type { OverlayBuild } from '../../build/overlay.js';
import type { Unit } from '../../build/unit.js';
import type { Gate } from '../../compare/gate.js';
import { TACTIC, type Target, type Use } from '../../declarations/uses.js';
import { LEFT_OUT } from '../../files/disk.js';
import { Fault } from '../../messages/fault.js';
import { mayBeListed } from '../../project/file-list.js';
import {
  closerOf,
  type Document,
  endOf,
  isInBlockOf,
  isLocal,
  isModuleOrSection,
  type Item,
} from '../../syntax/document.js';
import { isSectionVariable, shortNamesOf, speltIn } from '../../syntax/effects.js';
import { ambiguousName, declarationsNamed, nearest, qualifiedNames } from '../../syntax/names.js';
import { isName, lastPart } from '../../syntax/sentence.js';
import type { Span } from '../../syntax/source.js';

/** With neither `names` nor `lines`, the whole file moves. */
export interface MoveRequest {
  file: string;
  names?: string[];
  lines?: [first: number, last: number];
  to: string;
  after?: string;
}

export interface Side {
  document: Document;
  unit: Unit;
  library: string;
}

export interface Move {
  gate: Gate;
  base: OverlayBuild;
  /** It has the target, if only as an empty file. */
  graph: Graph;
  source: Side;
  target: Side;
  moved: Item[];
  /** The lines that were asked for, whose comments all go along. */
  range?: Span;
  /** The paths of what they declare, and of what is generated from that. */
  targets: Target[];
  /** Of those, by file. */
  uses: Map<string, Use[]>;
  /** The target and what imports it, none of which it can import. */
  above: Set<string>;
  /** The name in the target after which they go. */
  anchor?: string;
  /** An item of the target above which they go. */
  limit?: Item;
}

export function itemNamed(document: Document, name: string): Item {
  const [item, ...others] = declarationsNamed(document, name);
  if (!item) {
    const names = document.items.flatMap(qualifiedNames);
    throw new Fault('unknown_name', { kind: 'undeclared', name, nearest: nearest(name, names, 5) });
  }
  if (others[0]) throw ambiguousName(name, [item, ...others]);
  return item;
}

/** The end of the item, or of the module or section that it opens. */
export function endWithBlock(document: Document, item: Item): number {
  return closerOf(document, item)?.end ?? endOf(item);
}

/** In the order of the file. A module or a section goes whole. */
export function selected(document: Document, { names = [], lines }: MoveRequest): Pick<Move, 'moved' | 'range'> {
  const { source, items } = document;
  if (!lines) {
    const named = names.map((name) => itemNamed(document, name));
    const moved = items.filter((item) => isInBlockOf(item, named));
    return { moved: [...new Set([...moved, ...named])].sort((a, b) => a.index - b.index) };
  }
  const [first, last] = lines;
  if (last > source.lineCount)
    throw new Fault('invalid_argument', { kind: 'linePastEnd', line: last, last: source.lineCount });
  const range = { start: source.lineStart(first), end: source.lineEnd(last) };
  const blocks = new Set(items.flatMap((item) => item.blocks));
  const wholes = [
    ...items.map((item) => [item.statement.start, endOf(item) - 1]),
    ...[...blocks].map(({ opener, closer }) => [opener.start, closer?.start ?? Infinity]),
  ];
  const holds = (offset = 0): boolean => range.start <= offset && offset < range.end;
  const [cut] = wholes.find(([start, end]) => holds(start) !== holds(end)) ?? [];
  if (cut !== undefined) throw new Fault('invalid_argument', { kind: 'cutsItem', line: source.lineOf(cut) });
  const moved = items.filter(({ statement }) => holds(statement.start));
  if (!moved[0]) throw new Fault('invalid_argument', { kind: 'nothingInLines' });
  return { moved, range };
}

/** What a moved declaration is called within its new file. It keeps only the modules that go along. */
export function nameAfterMove({ source, moved }: Pick<Move, 'source' | 'moved'>, target: Target): string {
  const path = target.replace(TACTIC, '');
  const parts = path.startsWith(`${source.library}.`) ? path.slice(source.library.length + 1).split('.') : [];
  const modules = new Set(moved.filter(isModuleOrSection).flatMap(qualifiedNames));
  const first = parts.findIndex((_, index) => modules.has(parts.slice(0, index + 1).join('.')));
  return first < 0 ? lastPart(path) : parts.slice(first).join('.');
}

/** With the lasting notations that speak of them, and of nothing else in the file. */
export function withNotations({ items }: Document, moved: readonly Item[]): Item[] {
  const all = new Set(moved);
  for (const item of items) {
    const { statement, blocks, index } = item;
    if (!/^(?:Notation|Infix|Abbreviation)$/.test(statement.keyword) || isLocal(item) || blocks[0]) continue;
    const spelt = speltIn([statement]);
    const about = items
      .slice(0, index)
      .filter((each) => !isSectionVariable(each) && shortNamesOf(each).some((name) => spelt.has(name)));
    if (about[0] && about.every((each) => all.has(each))) all.add(item);
  }
  return [...all].sort((a, b) => a.index - b.index);
}

export function requireDestination(from: string, { file: path, module, root }: Unit, isNew: boolean): void {
  if (!module.every(isName) || (isNew && !mayBeListed(root, path)))
    throw new Fault('invalid_argument', { kind: 'badDestination', path });
  const folder = relative(dirname(from), dirname(path))
    .split(sep)
    .find((name) => LEFT_OUT.has(name));
  if (folder) throw new Fault('invalid_argument', { kind: 'skippedDestination', path, folder });
}
