// Spares a check all that follows an edited proof, where that cannot tell the new proof from the one checked before.

import { optionsAt } from '../engine/reach.js';
import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import {
  declaresUsing,
  type Document,
  type Item,
  opening,
  type Proof,
  sectionsWithVariables,
} from '../syntax/document.js';
import { hiddenProofs, MOST_HIDING } from '../syntax/interface.js';
import { COMMANDS, EXTERNAL } from '../syntax/keywords.js';
import { qualifiedNames } from '../syntax/names.js';
import { lastPart } from '../syntax/sentence.js';
import { haveSameConstraints, UNIVERSES_QUERY } from '../questions/universes.js';

/** Fewer sentences run faster than Rocq prints its universes. */
const FEWEST_SPARED = 200;

/** The proofs whose bodies the rest of the file sees only through their universe constraints and section variables. */
export function opaqueProofs(document: Document): ReadonlySet<Item> {
  const mayLookInside = ({ kind, statement: { head } }: Item): boolean =>
    kind === 'command' && (!COMMANDS.has(head.keyword) || EXTERNAL.has(head.keyword) || head.keyword === 'Recursive');
  const isWorthIt = document.sentences.length > FEWEST_SPARED && !document.items.some(mayLookInside);
  return isWorthIt ? hiddenProofs(document, MOST_HIDING) : new Set();
}

/**
 * The state from which to go on after such a proof, which led from `before` to `after`. After one that failed the
 * verdict is settled, and an earlier proof of the statement stands in at least as well as `Admitted` does.
 */
export async function onwardFrom(
  runner: Runner,
  document: Document,
  proof: Proof,
  before: State,
  after: State,
  failed: boolean,
): Promise<State> {
  const { checkedProofs } = runner.session;
  const stated = runner.follow(before, opening(proof));
  if (typeof stated !== 'object') return after;
  const earlier = checkedProofs.get(stated);
  if (
    earlier &&
    earlier !== after &&
    document.sentences.length - document.sentences.indexOf(proof.statement) > FEWEST_SPARED &&
    !(await optionsAt(runner, after)).bodiesShow
  ) {
    if (failed) return earlier;
    const [now, then] = [await traceOf(runner, proof, after), await traceOf(runner, proof, earlier)];
    if (now && then && now.variables === then.variables && haveSameConstraints(now.universes, then.universes))
      return earlier;
  }
  checkedProofs.set(stated, after);
  return after;
}

/** What a proof leaves for the rest of the file. Undefined if Rocq does not tell. */
async function traceOf(
  runner: Runner,
  proof: Proof,
  state: State,
): Promise<{ variables: string; universes: string } | undefined> {
  let variables = '';
  if (sectionsWithVariables(proof).length > 0 && !declaresUsing(proof)) {
    const names = qualifiedNames(proof);
    // Before Coq 8.20, Rocq does not say.
    if (!names[0] || /^8\.1/.test(runner.session.environment.version)) return undefined;
    for (const name of names) {
      const about = await runner.printed(state, `About ${lastPart(name)}.`);
      if (!about.includes('Expands to')) return undefined;
      variables += `${/uses\s+section\s+variables?\s[^.]*/.exec(about)?.[0] ?? ''}.`;
    }
  }
  return { variables, universes: await runner.printed(state, UNIVERSES_QUERY) };
}
