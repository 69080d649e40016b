// Finds the step at which a recursive proof becomes circular, which Rocq itself reports only at `Qed`.

import { stepsOfProof } from '../engine/navigation.js';
import type { Run, Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import { declaredNames } from '../syntax/declarations.js';
import { isKind } from '../syntax/errors.js';
import { type Point, render, seal } from './slots.js';

export const GAP_AXIOM = 'rocq_quarry_gap';
/** Makes `admit` prove its goal, so that `Qed` can judge the rest. */
const PROVING_ADMITS = `Axiom ${GAP_AXIOM} : forall A : Type, A. Ltac admit := intros; exact (${GAP_AXIOM} _).`;

/** Whether the text shows recursion: a `fix`, a fixpoint, or lemmas that are stated together. */
export function mayRecurse(runner: Runner, state: State): boolean {
  const steps = stepsOfProof(state);
  const [statement] = runner.split(steps[0]?.code ?? '');
  if (statement && (/Fixpoint/.test(statement.code) || declaredNames(statement).length > 1)) return true;
  return steps.some(({ code }) => code.includes('fix') && /\b(?:co)?fix\b/.test(code));
}

/** Rocq's complaint about the recursive calls so far. */
export async function guardError(runner: Runner, state: State): Promise<string | undefined> {
  const answer = await runner.query(state, 'Guarded.');
  return Array.isArray(answer) || !isKind(answer.message, 'unguarded') ? undefined : answer.message;
}

/** The first of the states with a bad recursive call, and why it is one. */
export async function firstUnguarded(
  runner: Runner,
  states: readonly State[],
): Promise<{ index: number; message: string } | undefined> {
  for (const [index, state] of states.entries()) {
    const message = await guardError(runner, state);
    if (message && !isKind(message, 'fixNotIntroduced')) return { index, message };
  }
  return undefined;
}

/**
 * Which of the steps from `from` to `to` makes the proof one that `Qed` must refuse. `states` are those after each.
 * `Guarded` alone cannot say: it stops at a `fix` whose arguments are not introduced yet, and in Coq 8 it tries only
 * the last argument where `Qed` tries them all.
 */
export async function circularStep(
  runner: Runner,
  from: Point,
  to: Point,
  states: readonly State[],
): Promise<{ index: number; message: string } | undefined> {
  const complaint = await guardError(runner, to.state);
  if (!complaint) return undefined;
  // A goal that is still open may be the very argument that decreases.
  const solved = (await runner.focused(to.state)).length < (await runner.focused(from.state)).length;
  if (!solved && isKind(complaint, 'fixNotIntroduced')) return undefined;
  const message = await refusalOfQed(runner, to);
  if (!message || (await refusalOfQed(runner, from))) return undefined;
  return (await firstUnguarded(runner, states)) ?? { index: states.length - 1, message };
}

/** The guard error that `Qed` would give if every open goal were proved without recursion. */
async function refusalOfQed(runner: Runner, point: Point): Promise<string | undefined> {
  const { failure } = await trialQed(runner, point);
  return failure && isKind(failure.message, 'unguarded') ? failure.message : undefined;
}

/** Runs the proof again up to the point, proves every open goal by the axiom `GAP_AXIOM`, and ends it. */
export async function trialQed(runner: Runner, point: Point): Promise<Run> {
  const steps = stepsOfProof(point.state);
  const rest = render((await seal(runner, point, 0)).pieces);
  const script = [PROVING_ADMITS, ...steps.map(({ code }) => code), rest, 'Unshelve. all: admit. Qed.'];
  return runner.run(steps[0]?.parent ?? point.state, script.join(' '));
}
