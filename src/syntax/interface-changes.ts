// What the importers of a file could notice of an edit to it, as far as the text shows.

import { declaresUsing, Document, isOpaque, type Item, opening, sectionsWithVariables } from './document.js';
import { THEOREMS } from './keywords.js';
import { qualifiedNames } from './names.js';
import { lastPart } from './sentence.js';
import { type Bytes, encode } from './source.js';

const PLAIN = /^(?:Definition|Fixpoint|CoFixpoint|Inductive|Variant|Record|Ltac|Axiom|Parameter)$/;

/** The short names of the theorems that differ and of the new declarations, or `anything` if more than those does. */
export function noticeableIn(before: Bytes | undefined, after: Bytes | undefined): Set<string> | 'anything' {
  if (after === undefined) return 'anything';
  const [old, now] = [before ?? encode(''), after].map(
    (bytes) => new Map(new Document(bytes).items.map((item) => [outsideOf(item), item])),
  );
  const only = (some?: Map<string, Item>, others?: Map<string, Item>): Item[] =>
    [...(some ?? [])].flatMap(([text, item]) => (others?.has(text) ? [] : item));
  const [gone, added] = [only(old, now), only(now, old)];
  const isTheorem = (item: Item): boolean =>
    item.kind === 'proof' && isOpaque(item) && THEOREMS.has(item.statement.keyword);
  const isUsedByName =
    gone.every(isTheorem) && added.every((item) => isTheorem(item) || PLAIN.test(item.statement.keyword));
  return isUsedByName ? new Set([...gone, ...added].flatMap(qualifiedNames).map(lastPart)) : 'anything';
}

function outsideOf(item: Item): string {
  // In a section, the script decides which variables a lemma takes.
  const hidesScript =
    item.kind === 'proof' && isOpaque(item) && (!sectionsWithVariables(item)[0] || declaresUsing(item));
  const sentences = hidesScript ? opening(item).filter(({ code }) => code !== 'Proof.') : item.sentences;
  return [...item.blocks.map(({ name }) => name), ...sentences.map(({ code }) => code)].join(' ');
}
