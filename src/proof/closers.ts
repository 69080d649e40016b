// Finds a tactic that closes a goal outright, and leaves every other goal as it was.

import type { Goals } from '../prover/prover.js';
import { openGoals } from './analysis.js';
import { NO_GOALS, type Runner } from './runner.js';
import { leadingTo, type Piece } from './sealing.js';
import type { State } from './state.js';

/** A closer that takes longer than this is seldom going to succeed. */
export const CLOSER_TIMEOUT_MS = 1000;

/** The goal in focus at `state` must be the only one. */
export async function closes(runner: Runner, state: State, tactic: string, timeoutMs: number): Promise<boolean> {
  const before = (await runner.goals(state)) ?? NO_GOALS;
  const run = await runner.attempt(state, tactic, timeoutMs);
  if (run.failure || (await runner.focused(run.state)).length > 0) return false;
  const after = (await runner.goals(run.state)) ?? NO_GOALS;
  // Fixing an existential variable shows in the goals that share it.
  return others(before) === others(after) && after.shelved.length <= before.shelved.length;
}

export async function firstCloser(
  runner: Runner,
  state: State,
  tactics: readonly string[],
  timeoutMs: number,
): Promise<string | undefined> {
  for (const tactic of tactics) if (await closes(runner, state, tactic, timeoutMs)) return tactic;
  return undefined;
}

/** A closer for each of the pieces that has one. */
export async function closeSlots(
  runner: Runner,
  from: State,
  pieces: readonly Piece[],
  tactics: readonly string[],
): Promise<Map<Piece, string>> {
  const blocks = new Map<Piece, string>();
  for (const piece of tactics.length > 0 ? pieces : []) {
    if (!piece.slot) continue;
    const { state, failure } = await runner.run(from, leadingTo(piece, pieces, blocks));
    const closer = !failure && (await firstCloser(runner, state, tactics, runner.callerTimeoutMs));
    if (closer) blocks.set(piece, closer);
  }
  return blocks;
}

function others(goals: Goals): string {
  const rest = [...openGoals({ ...goals, focused: [] }), ...goals.givenUp];
  return JSON.stringify(rest.map(({ hyps, conclusion }) => [hyps, conclusion]));
}
