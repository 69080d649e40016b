// What Rocq can say of a tactic, of which `About` knows nothing.

import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import { isName } from '../syntax/sentence.js';

/** Its definition, or for a notation or a built-in one the forms in which it can be written. */
export async function describeTactic(runner: Runner, state: State, name: string): Promise<string | undefined> {
  if (!name.split('.').every(isName)) return undefined;
  const definitions = [];
  for (const language of ['Ltac', 'Ltac2']) definitions.push(await runner.printed(state, `Print ${language} ${name}.`));
  const forms = formsIn(await runner.printed(state, 'Print Grammar tactic.'), name);
  return [...definitions, ...forms.map((form) => `Tactic Notation ${form}`)].filter(Boolean).join('\n') || undefined;
}

/** A rule of the grammar is printed as `| IDENT "iFrame"; constr`. */
function formsIn(grammar: string, name: string): string[] {
  const rules = grammar.split(/\n\s*(?:\| |\[ |Entry )/).map((rule) =>
    rule
      .replace(/\s+/g, ' ')
      .replace(/IDENT |; (?!")|;(?= ")| \] ?$/g, (found) => (found === '; ' ? ' ' : ''))
      .trim(),
  );
  return [...new Set(rules.filter((rule) => `${rule} `.startsWith(`"${name}" `)))].sort((a, b) => a.length - b.length);
}
