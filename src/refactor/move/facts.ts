// What is known of a move before any text is changed.

import { dirname, relative, sep } from 'node:path';
import type { Graph } from '../../build/graph.js';
import type { OverlayBuild } from '../../build/overlay.js';
import type { Unit } from '../../build/unit.js';
import type { Gate } from '../../compare/gate.js';
import type { Target, Use } from '../../declarations/uses.js';
import { LEFT_OUT } from '../../files/disk.js';
import { Fault } from '../../messages/fault.js';
import { mayBeListed } from '../../project/file-list.js';
import { type Document, endOf, type Item } from '../../syntax/document.js';
import { ambiguousName, declarationsNamed, nearest, qualifiedNames } from '../../syntax/names.js';
import { isName } from '../../syntax/sentence.js';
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
  if (!item || /^(?:Section|Module)$/.test(item.statement.keyword)) {
    const names = document.items.flatMap((each) => (each === item ? [] : qualifiedNames(each)));
    throw new Fault('unknown_name', { kind: 'undeclared', name, nearest: nearest(name, names, 5) });
  }
  if (others[0]) throw ambiguousName(name, [item, ...others]);
  return item;
}

/** In the order of the file. */
export function selected(document: Document, { names = [], lines }: MoveRequest): Pick<Move, 'moved' | 'range'> {
  if (!lines)
    return { moved: [...new Set(names.map((name) => itemNamed(document, name)))].sort((a, b) => a.index - b.index) };
  const { source, items } = document;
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

export function requireDestination(from: string, { file: path, module, root }: Unit, isNew: boolean): void {
  if (!module.every(isName) || (isNew && !mayBeListed(root, path)))
    throw new Fault('invalid_argument', { kind: 'badDestination', path });
  const folder = relative(dirname(from), dirname(path))
    .split(sep)
    .find((name) => LEFT_OUT.has(name));
  if (folder) throw new Fault('invalid_argument', { kind: 'skippedDestination', path, folder });
}
