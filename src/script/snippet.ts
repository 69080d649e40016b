// Runs the caller's script at a point, and lays it out there with whatever it leaves open sealed.

import { focusAfter, innerMargin } from '../syntax/focus.js';
import { reindent } from '../syntax/layout.js';
import type { ScriptError } from './analysis.js';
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
  const run = await runner.attempt(at.state, sentences);
  const ran = sentences.slice(0, run.states.length);
  const focus = ran.reduce(focusAfter, at.focus);
  const level = focus.at(-1);
  const end: Point = {
    state: run.state,
    focus,
    margin: level && level !== at.focus.at(-1) ? innerMargin(level) : at.margin,
  };
  if (run.failure) {
    const last = ran.at(-1);
    return { stop: run.failure, before: end, prefix: last && reindent(last.source.text(0, last.end), '') };
  }
  if (!options.seal) return snippet;

  const { pieces } = await seal(runner, end, Math.min(at.focus.length, focus.length));
  const snippets = await solveSlots(runner, end.state, pieces, options.closeWith);
  for (const solver of snippets.values()) options.onClosed?.(solver);
  if (pieces[0]) snippet += `${snippet ? `\n${pieces[0].margin}` : ''}${render(pieces, snippets)}`;
  return snippet;
}
