// Finds a tactic that closes a goal outright, and leaves every other goal as it was.

import type { Goals, OpenGoal } from '../prover/prover.js';
import { isKind } from '../syntax/errors.js';
import { NO_GOALS, type Runner } from '../engine/runner.js';
import { leadingTo, type SlotLine } from './slots.js';
import { without } from './admits.js';
import type { State } from '../engine/state-tree.js';

/** A solver that takes longer than this is seldom going to succeed. */
export const SOLVER_TIMEOUT_MS = 1000;

/** The goal in focus at `state` must be the only one. */
export async function solves(runner: Runner, state: State, tactic: string, timeoutMs: number): Promise<boolean> {
  const run = await runner.attempt(state, tactic, timeoutMs);
  if (run.failure || (await runner.focused(run.state)).length > 0) return false;
  if (await breaksGuard(runner, state, run.state)) return false;
  const after = await explicitGoals(runner, run.state);
  return keepsOthers(await explicitGoals(runner, state), after);
}

export async function firstSolver(
  runner: Runner,
  state: State,
  tactics: readonly string[],
  timeoutMs: number,
): Promise<string | undefined> {
  for (const tactic of tactics) if (await solves(runner, state, tactic, timeoutMs)) return tactic;
  return undefined;
}

/** A solver for each of the pieces that has one. */
export async function solveSlots(
  runner: Runner,
  from: State,
  pieces: readonly SlotLine[],
  tactics: readonly string[],
): Promise<Map<SlotLine, string>> {
  const snippets = new Map<SlotLine, string>();
  for (const piece of tactics.length > 0 ? pieces : []) {
    if (!piece.slot) continue;
    const { state, failure } = await runner.run(from, leadingTo(piece, pieces, snippets));
    const solver = !failure && (await firstSolver(runner, state, tactics, runner.callerTimeoutMs));
    if (solver) snippets.set(piece, solver);
  }
  return snippets;
}

/** With nothing hidden: an existential variable is often an implicit argument. */
async function explicitGoals(runner: Runner, state: State): Promise<Goals> {
  return (await runner.goals((await runner.run(state, 'Set Printing All.')).state)) ?? NO_GOALS;
}

/** Under `fix`, automation gladly proves a goal from itself, which only `Qed` would refuse. */
async function breaksGuard(runner: Runner, before: State, after: State): Promise<boolean> {
  if (Array.isArray(await runner.query(after, 'Guarded.'))) return false;
  const earlier = await runner.query(before, 'Guarded.');
  return Array.isArray(earlier) || isKind(earlier.message, 'fixNotIntroduced');
}

/** Fixing an existential variable shows in the goals that share it. One that none shares just leaves the shelf. */
function keepsOthers(before: Goals, after: Goals): boolean {
  const [settled, added] = [without(before.shelved, after.shelved), without(after.shelved, before.shelved)];
  const others = ({ background, givenUp, shelved }: Goals, ignored: readonly OpenGoal[]): string =>
    fingerprint([...background.flat(), ...givenUp, ...without(shelved, ignored)]);
  return added.length <= settled.length && others(before, settled) === others(after, added);
}

/** Rocq names existential variables anew each time that it prints them. */
function fingerprint(goals: readonly OpenGoal[]): string {
  const seen: string[] = [];
  return JSON.stringify(goals.map(({ hyps, conclusion }) => [hyps, conclusion])).replace(
    /\?[\p{L}\p{N}_']+/gu,
    (name) => `?${seen.includes(name) ? seen.indexOf(name) : seen.push(name) - 1}`,
  );
}
