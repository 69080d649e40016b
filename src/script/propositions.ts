// Asks Rocq whether it matters which term solves a goal.

import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import { REFLECT } from '../questions/inspector.js';

/** Each succeeds on a kind of goal, and fails at once where a name in it is not loaded. */
const IN_PROP =
  'match goal with |- ?G => let s := type of G in lazymatch eval hnf in s with Prop => idtac | SProp => idtac end end';
/** HoTT has no `Prop`. */
const TRUNCATED = 'match goal with |- ?G => assert (Funext -> IsHProp G) by (intro; typeclasses eauto) end';
const decision = (solver: string): string =>
  `intros; hnf; intros; lazymatch goal with |- Specif.sumbool ?P ?Q => assert (P -> Q -> False) by (intros; ${solver}) end`;
const concludes = (pattern: string): string => `intros; hnf; intros; lazymatch goal with |- ${pattern} => idtac end`;

/** A proof that fixes an existential variable chooses a value. */
const withoutEvars = (test: string): string =>
  `(try (match goal with |- ?T => has_evar T | _ : ?T |- _ => has_evar T | _ := ?T |- _ => has_evar T end; fail 1); ${test})`;

const PROPOSITIONS = [IN_PROP, TRUNCATED];
const CLAIMS = [
  ...PROPOSITIONS,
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
  for (const test of tests) if ((await probe(runner, state, selector, test)) !== undefined) return true;
  return false;
}

/** Whether there are goals in focus, all of them propositions, and with no existential variable that a proof could fix. */
export async function arePropositions(runner: Runner, state: State): Promise<boolean> {
  return !!(await runner.focused(state))[0] && passesAny(runner, state, 'all', PROPOSITIONS.map(withoutEvars));
}

/** Whether the first goal is a proposition, a decision that has only one answer, or an equation of HoTT. */
export function isClaim(runner: Runner, state: State): Promise<boolean> {
  return passesAny(runner, state, '1', CLAIMS.map(withoutEvars));
}
