// Turns an analysed proof and its errors into findings.

import { hintFor } from '../automation/hints.js';
import type { Reached } from '../engine/file-session.js';
import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import type { Diagnostic } from '../messages/findings.js';
import type { Common, GoalsAt, ProofReport } from '../messages/outcome.js';
import type { Hint, Notice, Reason } from '../messages/remarks.js';
import { type Goals, publicGoal } from '../prover/prover.js';
import { reportAdmit, type ScriptError } from '../script/admits.js';
import { stoppingPoint } from '../script/analysis.js';
import type { ExaminedProof } from '../script/examination.js';
import { failedPart } from '../script/failed-part.js';
import { selectedBy } from '../syntax/focus.js';
import { isRequire } from '../syntax/imports.js';
import type { Sentence } from '../syntax/sentence.js';
import { Placer } from './placing.js';
import { relianceOf } from './reliance.js';

/** Hints cost searches; past this many errors they are not worth the wait. */
const MOST_HINTS = 32;
const LONGEST_SENTENCE = 300;

export function goalsAt(goals: Goals | undefined): GoalsAt {
  const open = goals && { waiting: goals.background.flat().length, givenUp: goals.givenUp.length };
  return { goals: goals?.focused.map(publicGoal) ?? [], open };
}

/** How much ran before a place, and what failed there, since that may be why something is missing. */
export function wayTo({ skipped, failures, trusted, unended }: Reached): Pick<Common, 'checked' | 'notices'> {
  const notices = failures
    .slice(0, 1)
    .map(({ sentence: { line }, message }): Notice => ({ kind: 'failedAbove', count: failures.length, line, message }));
  if (unended) notices.push({ kind: 'unendedAbove', line: unended.line });
  return { checked: skipped || trusted.size > 0 ? 'proof' : 'prefix', notices };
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

/** A sentence of the file that has run, with the state after it. */
export type Ran = readonly [Sentence, State];

/** Describes errors, each with its goal and, for the first few, a hint. */
export class Diagnoser {
  #hints = 0;
  readonly #placer: Placer;

  constructor(private readonly runner: Runner) {
    this.#placer = new Placer(runner);
  }

  /** `line` places an error in the caller's own text, which has no place in the file. */
  async describe(error: ScriptError, proof?: string, line?: number): Promise<Diagnostic> {
    const { runner } = this;
    const { stop, before, missingAbove } = error;
    const goal = (await runner.focused(before.state))[selectedBy(stop.sentence) ?? 0];
    const isMissing = missingAbove && !error.follows;
    const isHinted = !isMissing && this.#hints++ < MOST_HINTS;
    const part = isHinted ? await failedPart(runner, error) : undefined;
    const hint: Hint | false | undefined = isMissing
      ? { kind: 'caseMissing', line: missingAbove }
      : isHinted && (await hintFor(runner, error, part?.error));
    const diagnostic = {
      ...errorIn(stop.sentence, stop.problem ?? stop.message, proof),
      ...(await this.#placer.ofError(error)),
      goal: goal && publicGoal(goal),
      part: part && { tactic: part.tactic, goal: part.goal },
      hints: hint ? [hint] : undefined,
    };
    return stop.sentence.source.file
      ? diagnostic
      : { ...diagnostic, file: runner.session.file, line: line ?? 1, column: 1, span: undefined };
  }

  async warnings(ran: readonly Ran[], proof?: string): Promise<Diagnostic[]> {
    const diagnostics: Diagnostic[] = [];
    for (const [sentence, state] of ran)
      for (const message of state.messages.filter(({ level }) => level === 'warning'))
        diagnostics.push({
          ...errorIn(sentence, message.text, proof),
          ...(await this.#placer.ofWarning(sentence, state, message)),
          severity: 'warning',
          sentence: isRequire(sentence) ? sentence.code : undefined,
        });
    return diagnostics;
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
    status: statusOf(examined),
    admits: admits.map(reportAdmit),
    goals: closed ? [] : goals.map(publicGoal),
    diagnostics: await new Diagnoser(runner).all(errors, name),
    reliance: await relianceOf(runner, examined),
  };
}

function statusOf({ closed, errors, proof: { terminator } }: ExaminedProof): ProofReport['status'] {
  if (closed) return 'proved';
  if (errors[0] || !terminator) return 'failed';
  return terminator.keyword === 'Abort' ? 'aborted' : 'admitted';
}
