// Asks Rocq what a finished proof rests on.

import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import type { Proof } from '../syntax/document.js';
import { type Entry, readAssumptions } from '../questions/listings.js';
import { identifiers, lastPart } from '../syntax/sentence.js';
import { GAP_AXIOM } from './guard.js';

/** Undefined if Rocq gives no answer that is understood. The axiom of a trial `Qed` is left out. */
export async function assumptionsOf(
  runner: Runner,
  state: State,
  name: string,
  timeoutMs?: number,
): Promise<Entry[] | undefined> {
  const answer = await runner.query(state, `Print Assumptions ${name}.`, timeoutMs);
  const entries = Array.isArray(answer) ? readAssumptions(answer.join('\n')) : undefined;
  return entries?.filter((entry) => entry.kind !== 'theory' && lastPart(entry.name) !== GAP_AXIOM);
}

/** The name under which a proof is saved. `inside` is any state of it. */
export async function constantOf(runner: Runner, inside: State, { terminator }: Proof): Promise<string> {
  const [, saved] = /^(?:Save|Defined) ([^ .]+)/.exec(terminator?.code ?? '') ?? [];
  return saved ?? identifiers(await runner.printed(inside, 'Show Conjectures.'))[0] ?? '';
}

/** The admitted lemmas of the file and of all that it loads. `Search` usually hides local ones and certain names. */
export async function admittedAt(runner: Runner, state: State): Promise<string[]> {
  const blacklist = (await runner.printed(state, 'Print Table Search Blacklist.')).replace(/^[^:]*[:\s]*|\.\s*$/g, '');
  const removals = blacklist.split(/\s+/).map((word) => `Remove Search Blacklist "${word.replaceAll('"', '""')}".`);
  const unhidden = await runner.run(state, `${removals.join(' ')} Unset Search Blacklist Locals.`);
  return (await runner.printed(unhidden.state, 'Search is:Conjecture.')).match(/^[^\s:(]+/gm) ?? [];
}
