// What the importers of a file could notice of an edit to it, as far as the text shows.

import { aligned } from './alignment.js';
import { declaresUsing, Document, isOpaque, type Item, type Proof, sectionsWithVariables } from './document.js';
import { effectOf, shortNamesOf } from './effects.js';
import { THEOREMS } from './keywords.js';
import type { Sentence } from './sentence.js';
import { type Bytes, encode } from './source.js';

const MOST_CHANGES = 200;

export interface ChangedItems {
  added: Item[];
  removed: Item[];
  /** Each opaque proof that has another script for the same statement, with the old one. */
  reproved: Map<Proof, Proof>;
}

/** Undefined if there are very many, or if one of them acts otherwise than by its names. */
export function changedItems(was: Document, is: Document): ChangedItems | undefined {
  const hasOpaqueScript = (item: Item): item is Proof => item.kind === 'proof' && isOpaque(item);
  const textOf = (item: Item): string => (hasOpaqueScript(item) ? item.statement.code : codeOf(item.sentences));
  const parts = aligned(was.items, is.items, textOf, MOST_CHANGES);
  const changes: ChangedItems = { added: [], removed: [], reproved: new Map() };
  for (const { old, now } of parts ?? []) {
    if (now && !old) changes.added.push(now);
    if (old && !now) changes.removed.push(old);
    if (old && now && hasOpaqueScript(old) && hasOpaqueScript(now) && codeOf(old.sentences) !== codeOf(now.sentences))
      changes.reproved.set(now, old);
  }
  return parts && [...changes.added, ...changes.removed].every((item) => effectOf(item) === 'named')
    ? changes
    : undefined;
}

/** The short names of the theorems that differ and of the new declarations, or `anything` if more than those does. */
export function noticeableIn(before: Bytes | undefined, after: Bytes | undefined): Set<string> | 'anything' {
  const changes = after !== undefined && changedItems(new Document(before ?? encode('')), new Document(after));
  if (!changes) return 'anything';
  // In a section, the script decides which variables a lemma takes.
  const mayTakeOthers = ([now, old]: [Proof, Proof]): boolean =>
    !!sectionsWithVariables(now)[0] && !(declaresUsing(now) && now.header?.code === old.header?.code);
  const gone = [...changes.removed, ...[...changes.reproved].filter(mayTakeOthers).map(([item]) => item)];
  const isTheorem = (item: Item): boolean =>
    item.kind === 'proof' && isOpaque(item) && THEOREMS.has(item.statement.keyword);
  return gone.every(isTheorem) ? new Set([...gone, ...changes.added].flatMap(shortNamesOf)) : 'anything';
}

function codeOf(sentences: readonly Sentence[]): string {
  return sentences.map(({ code }) => code).join(' ');
}
