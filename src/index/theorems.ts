// The theorems of sources on the disk, and which sources a file loads.

import { join } from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Graph } from '../build/graph.js';
import { installedLoadPath, resolveLibrary } from '../build/load-path.js';
import { sourceOf } from '../build/source.js';
import type { Unit } from '../build/unit.js';
import { memoized, type Snapshot } from '../files/snapshot.js';
import { type Theorem, theoremsAmong } from '../retrieval/theorems.js';
import { Document } from '../syntax/document.js';
import { encode } from '../syntax/source.js';

export const theoremsOf = memoized(
  (snapshot, file): Theorem[] => theoremsAmong(new Document(snapshot.content(file)?.bytes ?? encode(''), file).items),
  4096,
);

/** Lets other calls in between files. */
export async function theoremsIn(snapshot: Snapshot, files: Iterable<string>): Promise<Theorem[]> {
  const lists: Theorem[][] = [];
  for (const file of files) lists.push(await yieldToEventLoop(theoremsOf(snapshot, file)));
  return lists.flat();
}

/** The sources that a file loads at any remove, as far as those are there: the project's and then installed ones, nearest first. */
export async function sourcesLoadedBy(graph: Graph, unit: Unit): Promise<string[]> {
  const { snapshot } = graph;
  const { order } = await graph.closure([unit]);
  const installed = new Set<string>();
  for (const each of order.toReversed())
    for (const output of (await graph.links(each)).prebuilt) installed.add(output.slice(0, -1));
  const loadPath = installedLoadPath(unit.toolchain);
  for (const file of installed)
    for (const wanted of (await yieldToEventLoop(sourceOf(snapshot, file)))?.imports ?? [])
      for (const { source } of wanted.kind === 'Require' ? resolveLibrary(snapshot, wanted, loadPath) : [])
        if (source) installed.add(source);
  for (const name of ['Logic', 'Datatypes', 'Peano'])
    installed.add(join(unit.toolchain.library, 'theories', 'Init', `${name}.v`));
  return [
    ...order
      .slice(0, -1)
      .map(({ file }) => file)
      .reverse(),
    ...installed,
  ];
}
