// Runs the caller's script at a point, and lays it out there with whatever it leaves open sealed.

import { focusAfter, innerMargin } from '../syntax/focus.js';
import { reindent } from '../syntax/layout.js';
import type { ScriptError } from './admits.js';
import type { SentenceFailure, State } from '../engine/state-tree.js';
import type { Sentence } from '../syntax/sentence.js';
import { circularStep, mayRecurse } from './guard.js';
import { solveSlots } from './solving.js';
import type { Runner } from '../engine/runner.js';
import { type Point, render, seal } from './slots.js';

export interface SnippetOptions {
  seal: boolean;
  closeWith: readonly string[];
  /** Told of each goal that one of those closes. */
  onClosed?: (tactic: string) => void;
}

export interface Refusal extends ScriptError {
  /** The part of the caller's script that ran. */
  prefix?: string;
}

/** The script as it should be written; its first line goes at `at.margin`. */
export async function runSnippet(
  runner: Runner,
  at: Point,
  script: string,
  options: SnippetOptions,
): Promise<string | Refusal> {
  let snippet = reindent(script, at.margin);
  const sentences = runner.split(at.margin + snippet);
  const { end, ran, failure } = await runChecked(runner, at, sentences);
  const last = ran.at(-1);
  if (failure) return { stop: failure, before: end, prefix: last && reindent(last.source.text(0, last.end), '') };
  if (!options.seal) return snippet;

  const { pieces } = await seal(runner, end, Math.min(at.focus.length, end.focus.length));
  const snippets = await solveSlots(runner, end.state, pieces, options.closeWith);
  for (const solver of snippets.values()) options.onClosed?.(solver);
  if (pieces[0]) snippet += `${snippet ? `\n${pieces[0].margin}` : ''}${render(pieces, snippets)}`;
  return snippet;
}

/** Runs the caller's sentences up to the first that fails, or that makes the proof circular. */
export async function runChecked(
  runner: Runner,
  at: Point,
  sentences: readonly Sentence[],
): Promise<{ end: Point; ran: Sentence[]; states: State[]; failure?: SentenceFailure }> {
  const run = await runner.attempt(at.state, sentences);
  const after = (count: number): { end: Point; ran: Sentence[]; states: State[] } => {
    const [ran, states] = [sentences.slice(0, count), run.states.slice(0, count)];
    const focus = ran.reduce(focusAfter, at.focus);
    const level = focus.at(-1);
    const margin = level && level !== at.focus.at(-1) ? innerMargin(level) : at.margin;
    return { end: { state: states.at(-1) ?? at.state, focus, margin }, ran, states };
  };
  const whole = { ...after(run.states.length), failure: run.failure };
  const circular =
    !run.failure && mayRecurse(runner, run.state) && (await circularStep(runner, at, whole.end, run.states));
  const sentence = circular && sentences[circular.index];
  return sentence
    ? { ...after(circular.index), failure: { sentence, message: circular.message, timedOut: false } }
    : whole;
}
