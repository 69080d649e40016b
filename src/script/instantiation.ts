// Finds the values that a step gives to the existential variables of its goal.

import { NO_GOALS, type Runner } from '../engine/runner.js';
import type { Instantiation } from '../messages/findings.js';
import type { OpenGoal } from '../prover/prover.js';
import { without } from './admits.js';
import type { Point } from './slots.js';

/** Shelves a goal that shows each existential variable of the first. Rocq has no other way to print one's value. */
const WITNESSES = `1: (let rec witness seen :=
  let note e := (is_evar e; lazymatch seen with context [e] => fail | _ => idtac end;
    let shelved := open_constr:(_ : let value := e in True) in witness (seen, e)) in
  match goal with |- context [?e] => note e | _ : context [?e] |- _ => note e | _ => idtac end in witness tt).`;

export async function instantiatedBy(
  runner: Runner,
  { state }: Point,
  script: string,
): Promise<Instantiation | undefined> {
  const {
    focused: [goal],
    shelved,
  } = (await runner.goals(state)) ?? NO_GOALS;
  if (!goal || (!shelved[0] && !/\?\p{L}/u.test([...goal.hyps, goal.conclusion].join()))) return undefined;
  const watched = (await runner.attempt(state, WITNESSES)).state;
  const witnesses = without((await runner.goals(watched))?.shelved ?? [], shelved);
  const run = witnesses[0] && (await runner.attempt(watched, script));
  const later = (run && !run.failure && (await runner.goals(run.state))?.shelved) || [];
  const entries = witnesses.flatMap((witness) => {
    const [name, value] = [witness, later.find(({ id }) => id === witness.id)].map(valueIn);
    // A variable that is only renamed or restricted has no value yet.
    return name && value && !/^\?\S+$/.test(value) ? [[name.replace(/@\{.*/, ''), value] as const] : [];
  });
  return entries[0] && Object.fromEntries(entries);
}

function valueIn(witness: OpenGoal | undefined): string | undefined {
  return /^let \S+ (?:: .*? )?:= (.*) in \S*True$/.exec(witness?.conclusion ?? '')?.[1];
}
