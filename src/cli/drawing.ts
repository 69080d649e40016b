// Draws the import graph as Mermaid or DOT.

import { relative } from 'node:path';
import type { ProofEntry, Result } from '../tools/fields.js';
import { isWithin } from '../process/paths.js';
import { shortPath } from './terminal.js';

/** Red has unfinished proofs, amber imports a file that has, and green is neither. */
const COLOURS = { unfinished: '#f4a6a6', relying: '#fbdf9d', finished: '#b7e1b0' };

export function draw(
  { order = [], edges = [], roots = [] }: Result,
  proofs: readonly ProofEntry[],
  format: 'mermaid' | 'dot',
): string[] {
  const ids = new Map(order.map((file, index) => [file, `n${index}`]));
  const open = new Map<string | undefined, number>();
  for (const { file } of proofs) open.set(file, (open.get(file) ?? 0) + 1);
  // Edges come in build order, so one pass carries the mark all the way up.
  const relying = new Set<string>();
  for (const { from, to } of edges) if (open.has(to) || relying.has(to)) relying.add(from);

  const nearestFirst = roots.map(({ root }) => root).sort((a, b) => b.length - a.length);
  const dot = format === 'dot';
  const quote = (text: string): string => (dot ? JSON.stringify(text) : `"${text.replaceAll('"', '#quot;')}"`);
  const node = (root: string, file: string): string => {
    const label = quote(relative(root, file) + (open.has(file) ? ` (${open.get(file)} unfinished)` : ''));
    const kind = open.has(file) ? 'unfinished' : relying.has(file) ? 'relying' : 'finished';
    return `    ${ids.get(file)}${dot ? ` [label=${label}, fillcolor="${COLOURS[kind]}"];` : `[${label}]:::${kind}`}`;
  };
  const clusters = roots.flatMap(({ root }, index) => [
    dot
      ? `  subgraph cluster_${index} {\n    label=${quote(shortPath(root))};`
      : `  subgraph r${index}[${quote(shortPath(root))}]`,
    ...order
      .filter((file) => nearestFirst.find((each) => isWithin(each, file)) === root)
      .map((file) => node(root, file)),
    dot ? '  }' : '  end',
  ]);
  const arrows = edges.map(({ from, to }) => `  ${ids.get(from)} ${dot ? '->' : '-->'} ${ids.get(to)}`);
  if (dot) return ['digraph imports {', '  node [shape=box, style=filled];', ...clusters, ...arrows, '}'];
  return [
    'flowchart TD',
    ...clusters,
    ...arrows,
    ...Object.entries(COLOURS).map(([kind, colour]) => `  classDef ${kind} fill:${colour},color:#000`),
  ];
}
