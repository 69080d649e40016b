// Finds a tactic that closes a goal outright, and leaves every other goal as it was.

import type { Goals, OpenGoal } from '../prover/prover.js';
import { focusAfter } from '../syntax/focus.js';
import { circularStep } from './guard.js';
import { NO_GOALS, type Runner } from '../engine/runner.js';
import { leadingTo, type Point, type SlotLine } from './slots.js';
import { without } from './admits.js';
import type { State } from '../engine/state-tree.js';

/** A solver that takes longer than this is seldom going to succeed. */
export const SOLVER_TIMEOUT_MS = 1000;

/** The goal in focus there must be the only one. */
export async function solves(runner: Runner, point: Point, tactic: string, timeoutMs: number): Promise<boolean> {
  const { state } = point;
  const sentences = runner.split(tactic);
  const run = await runner.attempt(state, sentences, timeoutMs);
  if (run.failure || (await runner.focused(run.state)).length > 0) return false;
  // Under `fix`, automation gladly proves a goal from itself.
  const end = { ...point, state: run.state, focus: sentences.reduce(focusAfter, point.focus) };
  if (await circularStep(runner, point, end, run.states)) return false;
  const after = await explicitGoals(runner, run.state);
  return keepsOthers(await explicitGoals(runner, state), after);
}

export async function firstSolver(
  runner: Runner,
  point: Point,
  tactics: readonly string[],
  timeoutMs: number,
): Promise<string | undefined> {
  for (const tactic of tactics) if (await solves(runner, point, tactic, timeoutMs)) return tactic;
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
    const solver =
      !failure &&
      (await firstSolver(runner, { state, focus: piece.slot.focus, margin: '' }, tactics, runner.callerTimeoutMs));
    if (solver) snippets.set(piece, solver);
  }
  return snippets;
}

/** With nothing hidden: an existential variable is often an implicit argument. */
async function explicitGoals(runner: Runner, state: State): Promise<Goals> {
  return (await runner.goals((await runner.run(state, 'Set Printing All.')).state)) ?? NO_GOALS;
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
