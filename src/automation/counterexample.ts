// Looks for small values with which Rocq proves a goal false.

import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import type { Counterexample } from '../messages/findings.js';
import { EXPLICIT, sectionContext, sequentAt } from '../script/sequent.js';
import { binding } from '../syntax/binders.js';
import { ABSTRACT_MODULE } from '../syntax/declarations.js';
import type { Item } from '../syntax/document.js';
import type { Hypothesis } from '../syntax/hypotheses.js';
import { GENERATOR, smallestFirst, smallValues, type Supply } from './small-values.js';

/** They decide a closed proposition by computing it. Neither draws on the context, which may be absurd. */
const DECIDERS = `Ltac quarry_prove fuel :=
  lazymatch fuel with Datatypes.S ?less =>
    lazymatch goal with
    | |- Logic.eq _ _ => reflexivity
    | |- Peano.le _ _ => solve [repeat constructor]
    | |- Logic.and _ _ => split; quarry_prove fuel
    | |- Logic.or _ _ => first [left; quarry_prove fuel | right; quarry_prove fuel]
    | |- ?A -> _ => let h := fresh in intro h; quarry_use fuel h
    | |- forall _, _ => intro; quarry_prove fuel
    | |- _ => solve [econstructor; cbv; quarry_prove less]
    end
  end
with quarry_use fuel h :=
  first [ exfalso; quarry_refute fuel h
        | lazymatch type of h with
          | Logic.or _ _ => destruct h as [h | h]; quarry_use fuel h
          | Logic.eq _ _ => subst; cbv; quarry_prove fuel
          | _ => quarry_prove fuel
          end ]
with quarry_refute fuel h :=
  lazymatch fuel with Datatypes.S ?less =>
    lazymatch type of h with
    | Logic.False => exact h
    | Logic.eq _ _ => discriminate h
    | Peano.le _ _ => repeat apply Peano.le_S_n in h; solve [inversion h]
    | Logic.and _ _ => let k := fresh in destruct h as [h k]; first [quarry_refute fuel h | quarry_refute fuel k]
    | Logic.or _ _ => destruct h as [h | h]; quarry_refute fuel h
    | ?A -> _ => let a := fresh in assert (a : A) by quarry_prove fuel; specialize (h a); clear a; quarry_refute fuel h
    | _ => let mark := fresh in pose (mark := Logic.I); inversion h; clear h; subst; quarry_any less mark
    end
  end
with quarry_any fuel mark :=
  lazymatch goal with h : _ |- _ =>
    tryif constr_eq h mark then fail else first [cbv in h; quarry_refute fuel h | clear dependent h; quarry_any fuel mark]
  end.`;

const FUEL = 'Datatypes.S ('.repeat(5) + 'Datatypes.O' + ')'.repeat(5);
const PROPOSITIONS = '1: try match goal with H : ?T |- _ => lazymatch type of T with Prop => idtac H end; fail end.';
const MOST_VARIABLES = 8;

/** `goal` is a state of the proof in which it is the first in focus, and `outside` the one before the proof. */
export async function counterexampleTo(
  runner: Runner,
  { blocks }: Item,
  goal: State,
  outside: State,
  budgetMs: number,
): Promise<Counterexample | undefined> {
  // What a functor's parameters or a module type assume may make any goal true, as a section's hypotheses may.
  if (blocks.some(({ opener }) => ABSTRACT_MODULE.test(opener.code))) return undefined;
  const deadline = performance.now() + budgetMs;
  const left = (): number => Math.max(1, Math.round(deadline - performance.now()));
  const opened = await runner.attempt(goal, '1: repeat intro.', left());
  const equipped = await runner.run(outside, `${GENERATOR} ${DECIDERS} Set Printing Depth 1000.`);
  const propositions = await runner.query(opened.state, PROPOSITIONS, left());
  if (opened.failure || equipped.failure || !Array.isArray(propositions)) return undefined;
  const { context, conclusion } = await sequentAt(runner, opened.state, EXPLICIT);
  const shared = (await sectionContext(runner, outside)).map(({ name }) => name);
  const isPremise = ({ name, rest }: Hypothesis): boolean => propositions.includes(name) && !rest.startsWith(':=');
  const variablesOf = (some: readonly Hypothesis[]): Hypothesis[] =>
    some.filter((each) => !isPremise(each) && !each.rest.startsWith(':='));
  // A `Let` that `Qed` seals looks like a variable, but has one value.
  const sealed = outside.ancestry.flatMap(({ code }) => /\bLet (?:(?:Co)?Fixpoint )?([^\s:({]+)/.exec(code)?.[1] ?? []);
  if (variablesOf(context).some(({ name }) => shared.includes(name) && sealed.includes(name))) return undefined;
  /** A state in which to refute the claim that those hypotheses imply the conclusion. */
  const stateToRefute = async (some: readonly Hypothesis[], consequence: string): Promise<State | undefined> => {
    const binders = [...some.filter((each) => !isPremise(each)), ...some.filter(isPremise)].map(
      ({ name, rest }) => `(${name} ${binding(rest)})`,
    );
    const claim = binders[0] ? `forall ${binders.join(' ')}, ${consequence}` : consequence;
    const stated = await runner.attempt(equipped.state, `Goal (${claim}) -> Logic.False. intro quarry_claim.`, left());
    return stated.failure ? undefined : stated.state;
  };
  const valuesAgainst = async (some: readonly Hypothesis[], state?: State): Promise<Counterexample | undefined> => {
    const variables = variablesOf(some);
    const values = state && (await refute(runner, state, valuesOf(runner, state, variables, left), left));
    return values && Object.fromEntries(variables.map(({ name }, index) => [name, values[index] ?? '']));
  };

  const whole = variablesOf(context).length <= MOST_VARIABLES && (await stateToRefute(context, conclusion));
  if (whole) return valuesAgainst(context, whole);
  // The goal may mention a definition that is tied to the variables of a section, or those may be too many. It is false
  // if it fails whatever they are, and they have values for which the hypotheses of the section hold.
  const [ambient, own] = [
    context.filter(({ name }) => shared.includes(name)),
    context.filter(({ name }) => !shared.includes(name)),
  ];
  if (!ambient[0] || variablesOf(own).length > MOST_VARIABLES) return undefined;
  const values = await valuesAgainst(own, await stateToRefute(own, conclusion));
  const others = values && (await valuesAgainst(ambient, await stateToRefute(ambient, 'Logic.False')));
  return others && values;
}

/** A type variable stands for `nat`. */
function valuesOf(runner: Runner, state: State, variables: readonly Hypothesis[], left: () => number): Supply[] {
  let types = '';
  return variables.map(({ name, rest }) => {
    const type = rest.slice(1).trim();
    if (!/^(?:Type|Set)$/.test(type)) return smallValues(runner, state, types + type, left);
    types += `let ${name} := Datatypes.nat in `;
    return [['nat']].values();
  });
}

async function refute(
  runner: Runner,
  state: State,
  supplies: readonly Supply[],
  left: () => number,
): Promise<string[] | undefined> {
  const attempt = (values: readonly string[]): string =>
    `solve [pose proof (@quarry_claim ${values.map((value) => `(${value})`).join(' ')}) as quarry_case; cbv in quarry_case; quarry_refute (${FUEL}) quarry_case]`;
  for await (const batch of smallestFirst(supplies)) {
    const answer = await runner.query(
      state,
      `first [${batch.map((values, index) => `${attempt(values)}; idtac "${index}"`).join(' | ')}].`,
      left(),
    );
    const found = Array.isArray(answer) ? batch[Number(answer.at(-1))] : undefined;
    if (found && !(await runner.attempt(state, `${attempt(found)}. Qed.`)).failure) return found;
    if (left() === 1) break;
  }
  return undefined;
}
