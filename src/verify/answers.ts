// Reads what Rocq prints. Whatever is not recognised leads to a refusal.

import { type Located, readLocated } from '../questions/located.js';
import { identifiers, lastPart, QUALIFIED_NAME } from '../syntax/sentence.js';

export function readTerms(answer?: string): Located[] {
  return readLocated(answer).filter(({ kind }) => !/^(?:Ltac|Module)/.test(kind));
}

export function isAbbreviation({ kind }: Located): boolean {
  return kind === 'Notation' || kind === 'Abbreviation';
}

export function readMeaning(answer?: string): Located | undefined {
  return readTerms(answer).find(({ visible }) => visible);
}

/** Two positions qualify one name differently, so terms are compared without qualifiers. */
export function unqualified(term: string): string {
  return term.replace(new RegExp(QUALIFIED_NAME, 'gu'), lastPart);
}

export function mentionsAll(answer: string, paths: readonly string[]): boolean {
  const mentioned = new Set(identifiers(answer));
  return paths.every((path) => mentioned.has(lastPart(path)));
}

export function wordsOf(answer = ''): string[] {
  return answer.match(/\S+/g) ?? [];
}
