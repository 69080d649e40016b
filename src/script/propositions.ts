// Asks Rocq whether it matters which term solves a goal.

import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import { REFLECT } from '../questions/inspector.js';
import { namesOf } from '../syntax/sentence.js';
import { admittedAt, assumptionsOf } from './assumptions.js';
import { EXPLICIT, WIDE } from './sequent.js';

/** Each succeeds on a kind of goal, and fails at once where a name in it is not loaded. */
const IN_PROP =
  'match goal with |- ?G => let s := type of G in lazymatch eval hnf in s with Prop => idtac | SProp => idtac end end';
/** HoTT has no `Prop`. This prints the instance. */
const TRUNCATED =
  'match goal with |- ?G => let w := constr:(ltac:(intro; typeclasses eauto) : Funext -> IsHProp G) in idtac w end';
const decision = (solver: string): string =>
  `intros; hnf; intros; lazymatch goal with |- Specif.sumbool ?P ?Q => assert (P -> Q -> False) by (intros; ${solver}) end`;
const concludes = (pattern: string): string => `intros; hnf; intros; lazymatch goal with |- ${pattern} => idtac end`;

/** A proof that fixes an existential variable chooses a value. */
const withoutEvars = (test: string): string =>
  `(try (match goal with |- ?T => has_evar T | _ : ?T |- _ => has_evar T | _ := ?T |- _ => has_evar T end; fail 1); ${test})`;

const CLAIMS = [
  IN_PROP,
  decision('solve [contradiction | congruence]'),
  decision('lia'),
  ...REFLECT.map((path) => concludes(`${path} _ _`)),
  concludes('Overture.paths _ _'),
];

/** What a tactic prints, in Ltac or under Ltac2. Undefined if it fails. */
export async function probe(
  runner: Runner,
  state: State,
  selector: string,
  tactic: string,
): Promise<string | undefined> {
  for (const dialect of [tactic, `ltac1:(${tactic})`]) {
    const answer = await runner.query(state, `${selector}: ${dialect}.`);
    if (Array.isArray(answer)) return answer.join('\n');
    if (answer.timedOut) break;
  }
  return undefined;
}

async function passesAny(runner: Runner, state: State, selector: string, tests: readonly string[]): Promise<boolean> {
  for (const test of tests) if ((await probe(runner, state, selector, withoutEvars(test))) !== undefined) return true;
  return isTruncated(runner, state, selector);
}

/** An admitted instance shows nothing. */
async function isTruncated(runner: Runner, state: State, selector: string): Promise<boolean> {
  if ((await probe(runner, state, selector, withoutEvars(TRUNCATED))) === undefined) return false;
  const admitted = await admittedAt(runner, state);
  const explicit = admitted[0] && (await runner.run(state, `${WIDE} ${EXPLICIT}`)).state;
  for (const name of explicit ? new Set(namesOf((await probe(runner, explicit, selector, TRUNCATED)) ?? '')) : [])
    if ((await assumptionsOf(runner, state, name))?.some((entry) => admitted.includes(entry.name))) return false;
  return true;
}

/** Whether there are goals in focus, all of them propositions, and with no existential variable that a proof could fix. */
export async function arePropositions(runner: Runner, state: State): Promise<boolean> {
  return !!(await runner.focused(state))[0] && passesAny(runner, state, 'all', [IN_PROP]);
}

/** Whether the first goal is a proposition, a decision that has only one answer, or an equation of HoTT. */
export function isClaim(runner: Runner, state: State): Promise<boolean> {
  return passesAny(runner, state, '1', CLAIMS);
}
