// What a statement or a goal is about, as words that can be counted: its names and symbols, alone and in pairs.

import type { Goal } from '../messages/findings.js';
import { readHypothesis } from '../syntax/hypotheses.js';
import { identifiers, isName, lastPart, QUALIFIED_NAME } from '../syntax/sentence.js';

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

const RECENT_HYPOTHESES = 8;

/** Each variable counts as the same word, and so do the `locals` with short names. */
export function featuresOf(text: string, locals?: ReadonlySet<string>): string[] {
  const bound = new Set([...text.matchAll(BOUND)].flatMap(([, typed, bare]) => identifiers(typed ?? bare ?? '')));
  const words = (text.match(TOKEN) ?? [])
    .filter((token) => !NOISE.test(token))
    .map((token) =>
      bound.has(token) || VARIABLE.test(token) || (token.length <= 3 && locals?.has(token))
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

/** What is to be shown counts apart from what is known, and so does its outermost form. */
export function goalFeatures({ hyps, conclusion }: Goal): string[] {
  const declared = hyps.flatMap(readHypothesis);
  const locals = new Set(declared.map(({ name }) => name));
  const known = [...new Set(declared.map(({ rest }) => rest))].slice(-RECENT_HYPOTHESES);
  const shown = featuresOf(conclusion, locals);
  return [
    `is ${/^(?:forall|∀|exists|∃)/.exec(conclusion)?.[0] ?? (/->|→/.test(conclusion) ? 'implication' : 'plain')}`,
    ...shown,
    ...new Set(
      known.flatMap((rest) =>
        featuresOf(rest, locals).flatMap((each) => (each.includes(' .. ') ? [] : `given ${each}`)),
      ),
    ),
  ];
}

/** The goal as a lemma that stated it would read. */
export function statementFeatures({ hyps, conclusion }: Goal): string[] {
  const declared = hyps.flatMap(readHypothesis);
  const known = [...new Set(declared.map(({ rest }) => rest))].slice(-RECENT_HYPOTHESES);
  return featuresOf([...known, conclusion].join(' -> '), new Set(declared.map(({ name }) => name)));
}
