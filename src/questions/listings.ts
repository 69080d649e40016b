// Reads what `Print Assumptions` and `Check` print. Whatever is not recognised gives no answer.

import type { SearchHit } from '../messages/findings.js';
import { entriesOf } from './located.js';

export interface Entry {
  kind: 'axiom' | 'variable' | 'theory' | 'unchecked';
  name: string;
  type: string;
}

/** The kernel's own integers, floats, strings and arrays, which are listed like axioms. */
export const PRIMITIVE = /^(?:Coq|Corelib|Stdlib)\.[\w.]*\.Prim(?:Int63|Float|String|Array)\./;

export function readAssumptions(printed: string): Entry[] | undefined {
  // Under an axiom of an empty type, Rocq also says what each proof derives from it.
  const answer = printed
    .replace(/^Fetching opaque proofs .*$/gm, '')
    .replace(/\sused in\s+\S+\s+to prove\s/g, '\nused in ');
  if (answer.trim() === 'Closed under the global context') return [];
  const entries: Entry[] = [];
  let heading: string | undefined;
  for (const line of entriesOf(answer)) {
    const [, name, type = ''] = /^(\S+) +: (.*)/.exec(line) ?? [];
    if (/^(?:Section Variables|Axioms|Theory):$/.test(line)) heading = line;
    else if (!heading) return undefined;
    else if (line.startsWith('used in ')) continue;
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

/** One message of `Search`. */
export function readHit(message: string): SearchHit[] {
  const [, name, type] = /^([^\s:]+):\s+([^]*)$/.exec(message) ?? [];
  return name && type ? [{ name, type: type.replace(/\s+/g, ' ').replace(/ \(use "About" .*\)$/, '') }] : [];
}
