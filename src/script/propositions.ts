// Asks Rocq whether it matters which term solves a goal.

import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import { REFLECT } from '../questions/inspector.js';
import { meaningsOf } from '../questions/located.js';
import { freeNamesIn } from '../questions/terms.js';
import { admittedAt, assumptionsOf } from './assumptions.js';
import { EXPLICIT, WIDE } from './sequent.js';

/** Each succeeds on a kind of goal, and fails at once where a name in it is not loaded. */
const IN_PROP =
  'match goal with |- ?G => let s := type of G in lazymatch eval hnf in s with Prop => idtac | SProp => idtac end end';
/** HoTT has no `Prop`. This prints the instance. */
const TRUNCATED =
  'match goal with |- ?G => let w := constr:(ltac:(intro; typeclasses eauto) : Funext -> IsHProp G) in idtac w end';
/** No hypothesis may help, since a solution that does not use a section's is free of it afterwards. */
const decision = (solver: string): string =>
  `intros; hnf; intros; lazymatch goal with |- Specif.sumbool ?P ?Q => assert (P -> Q -> False) by (clear; intros; ${solver}) end`;
const concludes = (pattern: string): string => `intros; hnf; intros; lazymatch goal with |- ${pattern} => idtac end`;

/** A proof that fixes an existential variable chooses a value. */
const withoutEvars = (test: string): string =>
  `(try (match goal with |- ?T => has_evar T | _ : ?T |- _ => has_evar T | _ := ?T |- _ => has_evar T end; fail 1); ${test})`;

const DECISIONS = [
  decision('solve [contradiction | congruence]'),
  decision('lia'),
  ...REFLECT.map((path) => concludes(`${path} _ _`)),
];
const CLAIMS = [IN_PROP, ...DECISIONS, concludes('Overture.paths _ _')];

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

/** An instance that is admitted shows nothing, and nor does one about which Rocq does not say. */
async function isTruncated(runner: Runner, state: State, selector: string): Promise<boolean> {
  const explicit = (await runner.run(state, `${WIDE} ${EXPLICIT}`)).state;
  const instance = await probe(runner, explicit, selector, withoutEvars(TRUNCATED));
  if (instance === undefined) return false;
  const admitted = await admittedAt(runner, state);
  for (const name of admitted[0] ? freeNamesIn(instance) : []) {
    const entries = await assumptionsOf(runner, state, name);
    const isLocal = !entries && !meaningsOf(name, await runner.printed(state, `Locate Term ${name}.`))[0];
    if (!isLocal && (entries?.some((entry) => admitted.includes(entry.name)) ?? true)) return false;
  }
  return true;
}

/** Whether there are goals in focus, all of them propositions, and with no existential variable that a proof could fix. */
export async function arePropositions(runner: Runner, state: State): Promise<boolean> {
  return !!(await runner.focused(state))[0] && passesAny(runner, state, 'all', [IN_PROP]);
}

/** The same for the goals that a tactic makes of the first. */
export async function leavesPropositions(runner: Runner, state: State, tactic: string): Promise<boolean> {
  return (await probe(runner, state, '1', `${tactic}; ${withoutEvars(IN_PROP)}`)) !== undefined;
}

/** Whether the first goal is a `reflect`, or a choice between propositions that exclude each other. */
export function hasOneAnswer(runner: Runner, state: State): Promise<boolean> {
  return passesAny(runner, state, '1', DECISIONS);
}

/** Whether the first goal is a proposition, a decision that has only one answer, or an equation of HoTT. */
export function isClaim(runner: Runner, state: State): Promise<boolean> {
  return passesAny(runner, state, '1', CLAIMS);
}
