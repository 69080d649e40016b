// Turns an analysed proof and its errors into findings.

import type { Diagnostic, Goal } from '../messages/findings.js';
import type { Common, GoalsAt, ProofReport } from '../messages/outcome.js';
import type { Notice, Reason } from '../messages/remarks.js';
import type { Goals, OpenGoal } from '../prover/prover.js';
import { relianceOf } from './reliance.js';
import type { Sentence } from '../syntax/sentence.js';
import { type ScriptError, stoppingPoint } from '../script/analysis.js';
import { hintFor } from '../automation/hints.js';
import type { Reached } from '../engine/file-session.js';
import type { Runner } from '../engine/runner.js';
import { reportAdmit } from '../script/admits.js';
import type { State } from '../engine/state-tree.js';
import type { ExaminedProof } from '../script/examination.js';

/** Hints cost searches; past this many errors they are not worth the wait. */
const MOST_HINTS = 6;
const LONGEST_SENTENCE = 300;

export function publicGoal({ hyps, conclusion }: OpenGoal): Goal {
  return { hyps, conclusion };
}

export function goalsAt(goals: Goals | undefined): GoalsAt {
  const open = goals && { waiting: goals.background.flat().length, givenUp: goals.givenUp.length };
  return { goals: goals?.focused.map(publicGoal) ?? [], open };
}

/** How much ran before a place, and what failed there, since that may be why something is missing. */
export function wayTo({ skipped, failures }: Reached): Pick<Common, 'checked' | 'notices'> {
  const notices = failures
    .slice(0, 1)
    .map(({ sentence: { line }, message }): Notice => ({ kind: 'failedAbove', count: failures.length, line, message }));
  return { checked: skipped ? 'proof' : 'prefix', notices };
}

export function errorIn(sentence: Sentence, message: Reason, proof?: string): Diagnostic {
  return {
    ...sentence.source.locate(sentence.start),
    severity: 'error',
    message,
    proof,
    sentence: sentence.text.slice(0, LONGEST_SENTENCE),
  };
}

export function warningsOf(ran: readonly [Sentence, State][], proof?: string): Diagnostic[] {
  return ran.flatMap(([sentence, { messages }]) =>
    messages.flatMap(({ level, text }): Diagnostic[] =>
      level === 'warning'
        ? [{ ...sentence.source.locate(sentence.start), severity: 'warning', message: text, proof }]
        : [],
    ),
  );
}

/** Describes errors, each with its goal and, for the first few, a hint. */
export class Diagnoser {
  #hints = 0;

  constructor(private readonly runner: Runner) {}

  /** `line` places an error in the caller's own text, which has no place in the file. */
  async describe({ stop, before }: ScriptError, proof?: string, line?: number): Promise<Diagnostic> {
    const [goal] = await this.runner.focused(before.state);
    const hint = this.#hints++ < MOST_HINTS ? await hintFor(this.runner, { stop, before }) : undefined;
    const diagnostic = {
      ...errorIn(stop.sentence, stop.problem ?? stop.message, proof),
      goal: goal && publicGoal(goal),
      hints: hint && [hint],
    };
    return stop.sentence.source.file
      ? diagnostic
      : { ...diagnostic, file: this.runner.session.file, line: line ?? 1, column: 1 };
  }

  async all(errors: readonly ScriptError[], proof?: string): Promise<Diagnostic[]> {
    const diagnostics: Diagnostic[] = [];
    for (const error of errors) diagnostics.push(await this.describe(error, proof));
    return diagnostics;
  }
}

export async function describeProof(runner: Runner, examined: ExaminedProof): Promise<ProofReport> {
  const { name, admits, errors, reached, start, closed, proof } = examined;
  const goals = await runner.focused(stoppingPoint(examined).state);
  return {
    ...wayTo(reached),
    name,
    stated: start !== undefined,
    closedBy: closed && proof.terminator?.code,
    admits: admits.map(reportAdmit),
    goals: closed ? [] : goals.map(publicGoal),
    diagnostics: await new Diagnoser(runner).all(errors, name),
    reliance: await relianceOf(runner, examined),
  };
}
