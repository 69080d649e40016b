// What is known of a move before any text is changed.

import type { Graph } from '../../build/graph.js';
import type { OverlayBuild } from '../../build/overlay.js';
import type { Unit } from '../../build/unit.js';
import type { Gate } from '../../compare/gate.js';
import type { Target, Use } from '../../declarations/uses.js';
import { Fault } from '../../messages/fault.js';
import type { Document, Item } from '../../syntax/document.js';
import { ambiguousName, declarationsNamed, nearest, qualifiedNames } from '../../syntax/names.js';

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
