// Reads what Rocq prints. Whatever is not recognised leads to a refusal.

import { entriesOf, type Located, readLocated } from '../syntax/located.js';
import { identifiers, lastPart, QUALIFIED_NAME } from '../syntax/sentence.js';

export interface Entry {
  kind: 'axiom' | 'variable' | 'theory' | 'unchecked';
  name: string;
  type: string;
}

export function readTerms(answer?: string): Located[] {
  return readLocated(answer).filter(({ kind }) => !/^(?:Ltac|Module)/.test(kind));
}

export function isAbbreviation({ kind }: Located): boolean {
  return kind === 'Notation' || kind === 'Abbreviation';
}

export function readMeaning(answer?: string): Located | undefined {
  return readTerms(answer).find(({ visible }) => visible);
}

/** The constants that `Print Namespace` lists, by their names inside it. */
export function readNamespace(answer: string, namespace: string): string[] | undefined {
  const [heading, ...entries] = entriesOf(answer);
  const names = entries.flatMap((entry) => /^(\S+): /.exec(entry)?.[1] ?? []);
  return heading === `${namespace}:` && names.length === entries.length ? names : undefined;
}

export function readAssumptions(answer: string): Entry[] | undefined {
  if (answer.trim() === 'Closed under the global context') return [];
  const entries: Entry[] = [];
  let heading: string | undefined;
  for (const line of entriesOf(answer)) {
    const [, name, type = ''] = /^(\S+) +: (.*)/.exec(line) ?? [];
    if (/^(?:Section Variables|Axioms|Theory):$/.test(line)) heading = line;
    else if (!heading) return undefined;
    else if (name) entries.push({ kind: heading === 'Section Variables:' ? 'variable' : 'axiom', name, type });
    else entries.push({ kind: line === 'Set is impredicative' ? 'theory' : 'unchecked', name: line, type });
  }
  return entries.length > 0 ? entries : undefined;
}

/** The answer of `Check`, for a term in which no colon stands alone. */
export function readTyped(answer = ''): { term: string; type: string } | undefined {
  const [, term, type] = /^(.+?) : (.+)$/.exec(answer.replace(/\s+/g, ' ').trim()) ?? [];
  return term && type ? { term, type } : undefined;
}

/** Two sites qualify one name differently, so terms are compared without qualifiers. */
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
