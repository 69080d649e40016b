// Reads the output of `Print Assumptions`, and judges each entry. Whatever is not recognised is refused.

import type { Assumption } from '../messages/verification.js';
import { abbreviates } from '../syntax/names.js';

export type Entry = { kind: 'axiom'; name: string } | { kind: 'unchecked' | 'theory'; name: string };

const PRIMITIVE = /^(?:Coq|Corelib|Stdlib)\.[\w.]*\.Prim(?:Int63|Float|String|Array)\./;
const STANDARD = /^(?:Coq|Corelib|Stdlib)\./;

export function readAssumptions(answer: string): Entry[] {
  const text = answer.trim();
  if (text === 'Closed under the global context') return [];
  const entries = text
    .replace(/\n[ \t]+/g, ' ')
    .replace(/\n: /g, ' : ')
    .split('\n');
  return entries.flatMap((line, index): Entry[] => {
    if (line === 'Axioms:' || line === 'Theory:') return entries[index + 1] ? [] : [{ kind: 'unchecked', name: line }];
    if (line === 'Set is impredicative') return [{ kind: 'theory', name: line }];
    const name = /^(\S+) +: /.exec(line)?.[1];
    return [name ? { kind: 'axiom', name } : { kind: 'unchecked', name: line || 'no answer from Print Assumptions' }];
  });
}

/**
 * An installed library's axiom may be allowed by a short name. Any other needs its full path, so that a project cannot
 * borrow a well-known name for an axiom of its own.
 */
export function judgeAxiom(
  path: string,
  admitted: boolean,
  ownModules: readonly string[],
  allowed: readonly string[],
): Assumption {
  const own = ownModules.some((module) => path.startsWith(`${module}.`));
  if (admitted) return { name: path, kind: 'admitted', allowed: false };
  if (!own && PRIMITIVE.test(path)) return { name: path, kind: 'primitive', allowed: true };
  const matches = (name: string): boolean =>
    name === path || (!own && abbreviates(STANDARD.test(path) ? name.replace(STANDARD, '') : name, path));
  return { name: path, kind: 'axiom', allowed: allowed.some(matches) };
}
