// What Rocq says of the names in scope at a goal.

import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import type { SearchHit } from '../messages/findings.js';
import { EXPLICIT, sequentAt } from '../script/sequent.js';
import { readTyped } from '../questions/listings.js';
import { lastPart } from '../syntax/sentence.js';
import { freeNamesIn } from '../questions/terms.js';

const MOST_CONSTANTS = 6;
/** Almost every statement has them. */
const COMMON = /^(?:eq|and|or|not|iff|ex|is_true|true|nat|bool|list|O|S)$/;

/** The constants of the first goal's conclusion by which to search for lemmas, those under notations included. */
export async function tellingConstants(runner: Runner, state: State): Promise<string[]> {
  const { context, conclusion } = await sequentAt(runner, (await runner.run(state, '1: intros.')).state, EXPLICIT);
  const globals = freeNamesIn(conclusion).filter((name) => !context.some((each) => each.name === name));
  const telling = globals.filter((name) => !COMMON.test(lastPart(name)));
  return (telling[0] ? telling : globals).slice(0, MOST_CONSTANTS);
}

/** A library that is loaded but not imported needs a qualifier, which `Locate` gives. */
export async function spellingOf(runner: Runner, state: State, name: string): Promise<SearchHit | undefined> {
  for (const spelling of [name, undefined]) {
    const shortest =
      spelling ?? /context is\s+([^\s),]+)/.exec(await runner.printed(state, `Locate Term ${lastPart(name)}.`))?.[1];
    const typed = shortest && readTyped(await runner.printed(state, `Check @${shortest}.`));
    if (shortest && typed) return { name: shortest, type: typed.type };
  }
  return undefined;
}
