// A file's interface: what its importers can observe. That is all but comments, layout and the bodies of opaque proofs.

import {
  declaresUsing,
  type Document,
  endOf,
  isOpaque,
  type Item,
  opening,
  type Proof,
  sectionsWithVariables,
} from './document.js';
import { THEOREMS } from './keywords.js';
import type { Sentence } from './sentence.js';

/** Whether the proof shows to what follows only through the section variables that it uses. */
export function isSkippable(item: Item): item is Proof {
  if (item.kind !== 'proof' || !isOpaque(item)) return false;
  const { keyword, head } = item.statement;
  return (
    (THEOREMS.has(keyword) || /^(?:Example|Instance|Definition)$/.test(keyword)) && !/[Pp]rogram/.test(head.attributes)
  );
}

/** The proofs whose bodies are no part of it. `defaultUsing` says that a bare `Proof.` declares a lemma's variables. */
export function hiddenProofs({ items, source }: Document, defaultUsing: boolean): ReadonlySet<Item> {
  // The body of a polymorphic proof adds to the constraints in its type.
  if (/Universe\s+Polymorphism/.test(source.bytes)) return new Set();
  const isHidden = (item: Item): boolean =>
    isSkippable(item) &&
    !/[Pp]olymorphic/.test(item.statement.head.attributes) &&
    (sectionsWithVariables(item).length === 0 || declaresUsing(item) || (defaultUsing && !!item.header));
  return new Set(items.filter(isHidden));
}

export function interfaceOf(document: Document, defaultUsing: boolean): string {
  const hidden = hiddenProofs(document, defaultUsing);
  const shown = (item: Item): Sentence[] =>
    item.kind === 'proof' && hidden.has(item) ? opening(item) : item.sentences;
  return JSON.stringify(document.items.map((item) => [hidden.has(item), ...shown(item).map(({ code }) => code)]));
}

/** The commands with which a file opens. Undefined if a default `Proof using` that they set may not last. */
export function preambleOf({ items, source }: Document): Item[] | undefined {
  if (/Unset\s+Default\s+Proof\s+Using/.test(source.bytes)) return undefined;
  const end = items.findIndex(
    ({ kind, statement }) => kind === 'proof' || /^(?:Section|Module)$/.test(statement.keyword),
  );
  return end < 0 ? items : items.slice(0, end);
}

export const DEFAULT_USING_QUERY = 'Test Default Proof Using.';

/** The text with that query after its preamble, and where the query ends. It moves no line. */
export function withDefaultUsingQuery(document: Document): { bytes: string; end: number } | undefined {
  const last = preambleOf(document)?.at(-1);
  if (!last) return undefined;
  const { bytes } = document.source;
  const asking = `${bytes.slice(0, endOf(last))} ${DEFAULT_USING_QUERY} `;
  return { bytes: asking + bytes.slice(endOf(last)), end: asking.length };
}

export function saysDefaultUsing(output: string): boolean {
  return /Default Proof Using is "[^"]/.test(output);
}
