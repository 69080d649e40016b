// Runs the caller's script at a point, and lays it out there with whatever it leaves open sealed.

import { focusAfter, innerMargin } from '../syntax/focus.js';
import { reindent } from '../syntax/layout.js';
import type { Setback } from './analysis.js';
import { closeSlots } from './closers.js';
import type { Runner } from './runner.js';
import { type Point, render, seal } from './sealing.js';

export interface BlockOptions {
  seal: boolean;
  closeWith: readonly string[];
  /** Told of each goal that one of those closes. */
  onClosed?: (tactic: string) => void;
}

export interface Refusal extends Setback {
  /** The part of the caller's script that ran. */
  prefix?: string;
}

/** The script as it should be written; its first line goes at `at.margin`. */
export async function runBlock(
  runner: Runner,
  at: Point,
  script: string,
  options: BlockOptions,
): Promise<string | Refusal> {
  let block = reindent(script, at.margin);
  const sentences = runner.split(at.margin + block);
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
  if (!options.seal) return block;

  const { pieces } = await seal(runner, end, Math.min(at.focus.length, focus.length));
  const blocks = await closeSlots(runner, end.state, pieces, options.closeWith);
  for (const closer of blocks.values()) options.onClosed?.(closer);
  if (pieces[0]) block += `${block ? `\n${pieces[0].margin}` : ''}${render(pieces, blocks)}`;
  return block;
}
