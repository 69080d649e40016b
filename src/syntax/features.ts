// What a statement or a goal is about, as words that can be counted: its names and symbols, alone and in pairs.

import { identifiers, isName, lastPart, QUALIFIED_NAME } from './sentence.js';

const TOKEN = new RegExp(`${QUALIFIED_NAME}|\\d+|[^\\s\\p{L}\\p{N}_(){},]+`, 'gu');
const SPELLINGS: Record<string, string> = {
  '→': '->',
  '↔': '<->',
  '≤': '<=',
  '≥': '>=',
  '∧': '/\\',
  '∨': '\\/',
  '¬': '~',
  '≠': '<>',
  '∃': 'exists',
};
const NOISE = /^(?:forall|∀|fun|λ|=>|:|\.|`|!|@|%|Type|Prop|Set)$/;
/** Names before a colon, and names after a quantifier. */
const BOUND = /(?:[({]|^)([\p{L}\p{N}_' ,]+):(?![:=])|(?:\b(?:forall|exists|fun)\b|[∀∃λ])([\p{L}\p{N}_' ]+)/gmu;
const VARIABLE = /^\p{Ll}[\p{N}']*$/u;

/** Each variable counts as the same word. */
export function featuresOf(text: string): string[] {
  const bound = new Set([...text.matchAll(BOUND)].flatMap(([, typed, bare]) => identifiers(typed ?? bare ?? '')));
  const words = (text.match(TOKEN) ?? [])
    .filter((token) => !NOISE.test(token))
    .map((token) =>
      bound.has(token) || VARIABLE.test(token)
        ? '_'
        : Object.hasOwn(SPELLINGS, token)
          ? (SPELLINGS[token] ?? '')
          : isName(lastPart(token))
            ? lastPart(token)
            : token,
    )
    .filter((word, index, all) => word !== '_' || all[index - 1] !== '_');
  const fixed = words.filter((word) => word !== '_');
  const pairs = (some: readonly string[], joint: string): string[] =>
    some.slice(1).map((word, index) => some[index] + joint + word);
  return [...new Set([...fixed, ...pairs(words, ' '), ...pairs(fixed, ' .. ')])];
}

/** People name a lemma after what it is about. */
export function nameFeatures(name: string): string[] {
  return lastPart(name)
    .split(/_|(?<=[a-z])(?=[A-Z])/)
    .flatMap((word) => (word ? [`name ${word}`] : []));
}
