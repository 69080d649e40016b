// The lemmas and tactics that a source declares, with what each statement is about and what each proof uses.

import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import type { Graph } from '../build/graph.js';
import { installedLoadPath, resolveLibrary } from '../build/load-path.js';
import { sourceOf } from '../build/source.js';
import type { Unit } from '../build/unit.js';
import { memoized, type Snapshot } from '../files/snapshot.js';
import { Document, endOf, isAborted, isUnfinished } from '../syntax/document.js';
import { featuresOf, nameFeatures } from '../syntax/features.js';
import { AXIOMS } from '../syntax/keywords.js';
import { namesIn } from '../syntax/mentions.js';
import { qualifiedNames } from '../syntax/names.js';
import { lastPart } from '../syntax/sentence.js';
import { encode } from '../syntax/source.js';
import { ABSTRACT_MODULE } from './providers.js';

export interface Theorem {
  file: string;
  line: number;
  /** With the modules around it. */
  name: string;
  kind: 'lemma' | 'tactic';
  statement: string;
  features: string[];
  /** Present if it is proved. */
  script?: string;
  /** The names in its script, as they are spelt. */
  used: string[];
  /** In a functor or a module type, where it has no name for an importer. */
  hidden: boolean;
}

const LONGEST_SCRIPT = 1200;

export const theoremsOf = memoized((snapshot, file): Theorem[] => {
  const { items, source } = new Document(snapshot.content(file)?.bytes ?? encode(''), file);
  return items.flatMap((item): Theorem[] => {
    const { keyword, code, head, line, end } = item.statement;
    const isTactic = /^(?:Ltac|Tactic)$/.test(keyword);
    const name = isTactic
      ? (/^Notation (?:\(.*?\) )?"(\w+)"/.exec(head.rest)?.[1] ?? qualifiedNames(item)[0])
      : qualifiedNames(item)[0];
    if (!name || isAborted(item) || !(isTactic || item.kind === 'proof' || AXIOMS.has(keyword))) return [];
    const proof = item.kind === 'proof' && !isUnfinished(item) ? item : undefined;
    const rest = head.rest.slice(lastPart(name).length);
    return [
      {
        file,
        line,
        name,
        kind: isTactic ? 'tactic' : 'lemma',
        statement: code,
        features: isTactic ? [] : [...featuresOf(rest), ...nameFeatures(name)],
        script: proof && source.text(end, Math.min(endOf(proof), end + LONGEST_SCRIPT)).trim(),
        used: [
          ...new Set(
            proof?.sentences
              .slice(1)
              .flatMap(namesIn)
              .map((each) => each.name),
          ),
        ],
        hidden: item.blocks.some(({ opener }) => ABSTRACT_MODULE.test(opener.code)),
      },
    ];
  });
}, 4096);

/** Lets other calls in between files. */
export async function theoremsIn(snapshot: Snapshot, files: Iterable<string>): Promise<Theorem[]> {
  const lists: Theorem[][] = [];
  for (const file of files) lists.push(await breathe(theoremsOf(snapshot, file)));
  return lists.flat();
}

/** The sources that a file loads at any remove, the project's and installed ones, as far as those are there. */
export async function sourcesLoadedBy(graph: Graph, unit: Unit): Promise<string[]> {
  const { snapshot } = graph;
  const { order } = await graph.closure([unit]);
  const installed = new Set(
    ['Logic', 'Datatypes', 'Peano'].map((name) => join(unit.toolchain.library, 'theories', 'Init', `${name}.v`)),
  );
  for (const each of order) for (const output of (await graph.links(each)).prebuilt) installed.add(output.slice(0, -1));
  const loadPath = installedLoadPath(unit.toolchain);
  for (const file of installed)
    for (const wanted of (await breathe(sourceOf(snapshot, file)))?.imports ?? [])
      for (const { source } of wanted.kind === 'Require' ? resolveLibrary(snapshot, wanted, loadPath) : [])
        if (source) installed.add(source);
  return [...order.slice(0, -1).map(({ file }) => file), ...installed];
}
