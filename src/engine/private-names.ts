// What `abstract` and `rewrite` declare inside a proof is gone after its `Qed`. rocq-lsp keeps it, and coqc does not.

import type { Ask } from '../questions/inspector.js';
import { readLocated } from '../questions/located.js';
import { MADE_IN_PROOF } from '../syntax/made-up-names.js';
import { identifiers, isUnder, lastPart, namesOf } from '../syntax/sentence.js';
import type { State } from './state-tree.js';

/** The first name in the code that only this prover knows at the state, where `ask` puts its questions. */
export async function privateNameIn(
  ask: Ask,
  library: string,
  state: State,
  code: string,
): Promise<string | undefined> {
  const isWritten = (name: string): boolean =>
    state.ancestry.some((each) => each.code.includes(name) && identifiers(each.code).includes(name));
  for (const name of namesOf(code).filter((each) => MADE_IN_PROOF.test(each) && !isWritten(lastPart(each)))) {
    const found = readLocated(await ask(`Locate Term ${name}.`)).find(({ visible }) => visible);
    if (!found || !isUnder(library, found.path)) continue;
    const owner = found.path.replace(/(?:_sub(?:proof|term)\d*)+$/, '');
    // A transparent proof keeps its names, and so does the one that is open.
    if (owner === found.path || !/ is (?:basically )?transparent|not a defined/.test(await ask(`About ${owner}.`)))
      return name;
  }
  return undefined;
}
