// Turns an analysed proof into the fields of a reply.

import { type AdmitReport, counted, type Diagnostic, type Goal, type Result, verdict } from '../messages/result.js';
import type { OpenGoal } from '../prover/prover.js';
import { isFinished } from '../syntax/document.js';
import { qualifiedNames } from '../syntax/names.js';
import { identifiers, lastPart, type Sentence } from '../syntax/sentence.js';
import { type ScriptError, stoppingPoint } from '../script/analysis.js';
import { hintFor } from '../automation/hints.js';
import type { Reached } from '../engine/reach.js';
import type { Runner, SentenceFailure } from '../engine/runner.js';
import type { Admit } from '../script/admits.js';
import type { State } from '../engine/state-tree.js';
import type { ExaminedProof } from '../script/target.js';

/** Hints cost searches; past this many errors they are not worth the wait. */
const MOST_HINTS = 6;
const LONGEST_SENTENCE = 300;

export function publicGoal({ hyps, conclusion }: OpenGoal): Goal {
  return { hyps, conclusion };
}

export function reportAdmit({ hash, index, site, goal }: Admit): AdmitReport {
  return {
    hash,
    index,
    line: site.line,
    ...publicGoal(goal),
    addressable: site.layOut !== undefined,
    broken: site.broken?.message,
  };
}

export function checkedBy({ skipped }: Reached): 'proof' | 'prefix' {
  return skipped ? 'proof' : 'prefix';
}

export function errorIn(
  { sentence, message }: Pick<SentenceFailure, 'sentence' | 'message'>,
  proof?: string,
): Diagnostic {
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
    const diagnostic = {
      ...errorIn(stop, proof),
      goal: goal && publicGoal(goal),
      hint: await this.hint({ stop, before }),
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

  async hint(error: ScriptError): Promise<string | undefined> {
    return this.#hints++ < MOST_HINTS ? hintFor(this.runner, error) : undefined;
  }
}

/** Says that commands above the place failed, since that may be why something is missing here. */
export function noticesOf({ failures }: Reached): string[] {
  const [first] = failures;
  if (!first) return [];
  const where = `line ${first.sentence.line}: ${first.message.slice(0, LONGEST_SENTENCE)}`;
  return [
    `This is the last good state: ${counted(failures.length, 'earlier command')} failed and had no effect, the first at ${where}`,
  ];
}

export async function describeProof(runner: Runner, examined: ExaminedProof): Promise<Result> {
  const { name, admits, errors, reached } = examined;
  const goals = await runner.focused(stoppingPoint(examined).state);
  const diagnostics = await new Diagnoser(runner).all(errors, name);
  const uses = admittedLemmasUsed(examined);
  return {
    status: verdict(diagnostics),
    summary: standing(examined),
    name,
    closed: examined.closed !== undefined,
    checked: checkedBy(reached),
    admits: admits.map(reportAdmit),
    goals: examined.closed ? [] : goals.map(publicGoal),
    diagnostics,
    uses_admitted: uses.length > 0 ? uses : undefined,
    notices: noticesOf(reached),
  };
}

function standing({ name, closed, admits, proof, start }: ExaminedProof): string {
  if (closed) return `${name} is closed: Rocq accepted \`${proof.terminator?.code}\``;
  if (!start) return `The statement of ${name} is rejected.`;
  if (admits.length === 0) return `${name} has no goal left, but is not closed.`;
  const broken = admits.filter(({ site }) => site.broken).length;
  return `${name} has ${counted(admits.length, 'admit')} left${broken > 0 ? `, ${broken} of them broken` : ''}.`;
}

function admittedLemmasUsed({ document, proof }: ExaminedProof): string[] {
  const admitted = document.proofs.filter(
    (each) => each.index < proof.index && !isFinished(each) && each.terminator?.keyword !== 'Abort',
  );
  if (admitted.length === 0) return [];
  const used = new Set(proof.sentences.slice(1).flatMap(({ code }) => identifiers(code)));
  return admitted.flatMap(qualifiedNames).filter((name) => used.has(lastPart(name)));
}
