// A script as steps, some of which are gaps: places where goals are left unproved.

import { createHash } from 'node:crypto';
import type { Run, Runner } from '../engine/runner.js';
import type { SentenceFailure } from '../engine/state-tree.js';
import type { AdmitReport } from '../messages/findings.js';
import { type OpenGoal, publicGoal } from '../prover/prover.js';
import { admitForm } from '../syntax/admit-forms.js';
import { marginAt } from '../syntax/layout.js';
import type { Sentence } from '../syntax/sentence.js';
import type { Span } from '../syntax/source.js';
import { type Point, type SlotLine, slotsFor } from './slots.js';

export interface Gap {
  goals: OpenGoal[];
  line: number;
  /** The text that a filling replaces. Without one, it is added after the step before. */
  span?: Span;
  /** A sentence that must run before the goals are in focus. */
  lead?: string;
  /** The filling follows the lead on its line. */
  inline?: boolean;
  /** Rewrites the gap with a slot for at least the wanted goals. Missing where no rewriting is known. */
  layOut?: (wanted: readonly OpenGoal[]) => Promise<SlotLine[]>;
  broken?: SentenceFailure;
  /** They are cases that have no bullet, and the script that fails belongs to a later one. */
  missing?: boolean;
  /** The line that lacks a period, if that is why it cannot be rewritten. */
  runOnAt?: number;
  /** Whether its script may be right, and fail only because another proof does. */
  mayFollow?: boolean;
}

export interface ScriptError {
  stop: SentenceFailure;
  before: Point;
  /** The line of the bullet, if the cause is a case that is missing above it. */
  missingAbove?: number;
  /** Goals of a value are left over. Any script fits any of those, so nothing shows which one is new. */
  mayHaveShifted?: boolean;
  /** A line of the proof that lacks its period. */
  runOnAt?: number;
  /** A lemma whose proof fails, and which this error may only follow from. */
  follows?: string;
  /** The line of an earlier error, whose case would have given a value to an existential variable of this one. */
  awaits?: number;
}

export interface Step {
  sentences: Sentence[];
  before: Point;
  gap?: Gap;
  /** For a broken case: the admits that run in its place. */
  admitLines?: SlotLine[];
}

/** One unproved goal. */
export interface Admit {
  step: Step;
  gap: Gap;
  goal: OpenGoal;
  hash: string;
  index: number;
}

/** Stands for the goal of broken text that has none left to work on. */
export const NO_GOAL: OpenGoal = { id: -1, hyps: [], conclusion: '(no goal)' };

export function hashOf({ conclusion }: OpenGoal): string {
  return createHash('sha256').update(conclusion.replace(/\s+/g, '')).digest('hex').slice(0, 8);
}

export function admitsOf(steps: readonly Step[]): Admit[] {
  return steps
    .flatMap((step) => {
      const { gap } = step;
      return gap?.goals.map((goal) => ({ step, gap, goal, hash: hashOf(goal) })) ?? [];
    })
    .map((admit, index) => ({ ...admit, index: index + 1 }));
}

export function reportAdmit({ hash, index, gap, goal }: Admit): AdmitReport {
  const { line, layOut, broken } = gap;
  return { hash, index, line, ...publicGoal(goal), addressable: layOut !== undefined, broken: broken?.message };
}

/** Runs one sentence and finds the goals that it gives up. Goals are read in the order in which coqidetop has them. */
export async function observe(runner: Runner, before: Point, sentence: Sentence): Promise<{ run: Run; gap?: Gap }> {
  const form = admitForm(sentence);
  const led = form && (await runner.run(before.state, form.lead ?? ''));
  if (form && led && !led.failure) {
    const exposed = await runner.focused(led.state);
    const run = await runner.run(before.state, [sentence]);
    if (run.failure) return { run };
    const remaining = exposed.length === 1 || form.justifies ? exposed.slice(1) : await runner.focused(run.state);
    const goals = without(exposed, remaining);
    const point = { ...before, state: led.state, margin: marginAt(sentence.source, sentence.start) };
    const layOut = (): Promise<SlotLine[]> => slotsFor(runner, point, goals, form.justifies);
    if (goals.length > 0) return { run, gap: { goals, line: sentence.line, ...form, inline: form.justifies, layOut } };
  }
  const earlier = (await runner.goals(before.state))?.givenUp ?? [];
  const run = await runner.run(before.state, [sentence]);
  const goals = without((await runner.goals(run.state))?.givenUp ?? [], earlier);
  return { run, gap: goals.length > 0 ? { goals, line: sentence.line } : undefined };
}

export function without(goals: readonly OpenGoal[], others: readonly OpenGoal[]): OpenGoal[] {
  const ids = new Set(others.map(({ id }) => id));
  return goals.filter(({ id }) => !ids.has(id));
}
