// Asks what extraction would write in place of Rocq's own code.

import type { Inspector } from './inspector.js';
import { readLocated } from './located.js';

export interface Customisation {
  /** A global, one of Rocq's libraries of `Extract` commands, or a language other than OCaml. */
  path: string;
  /** Of a global: the code that is in force, where several commands give one. */
  code?: string;
}

/** The types for which those libraries give rival code. */
const REPRESENTED = ['nat', 'positive', 'N', 'Z', 'ascii', 'string'];

/** `names` are short names about which there may be an `Extract` command. */
export async function customisedAmong(inspector: Inspector, names: readonly string[]): Promise<Customisation[]> {
  let probes = 0;
  const extracted = (term: string): Promise<string> => {
    const probe = `rocq_quarry_probe_${probes++}`;
    return inspector.ask(`Extraction ${probe}.`, `Definition ${probe} := ${term}.`);
  };
  const libraries = ((await inspector.libraries()) ?? []).filter((library) => /\.Extr[A-Z]\w+$/.test(library));
  const found: Customisation[] = libraries.map((path) => ({ path }));
  const identity = await extracted('fun (A : Type) (x : A) => x');
  if (identity && !identity.includes('let rocq_quarry_probe'))
    found.push({ path: identity.includes('::') ? 'Haskell' : identity.includes('{') ? 'JSON' : 'Scheme' });
  for (const name of new Set([...names, ...(libraries[0] ? REPRESENTED : [])]))
    for (const { path } of readLocated(await inspector.ask(`Locate Term ${name}.`))) {
      const own = await inspector.ask(`Extraction ${path}.`);
      // What is inlined has no definition, and shows only where it is used.
      if (own.includes('User defined extraction'))
        found.push({ path, code: definitionIn(own) ?? definitionIn(await extracted(`@${path}`)) });
    }
  return found;
}

function definitionIn(program: string): string | undefined {
  return /\s=\s+([^]*)/.exec(program)?.[1]?.replace(/\s+/g, ' ').trim();
}
