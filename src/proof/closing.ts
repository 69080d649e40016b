// After an edit to a script, ends the proof as it now deserves: with `Qed.` only if Rocq accepts it.

import type { Outcome } from '../messages/request.js';
import { declaresUsing, type Document, isFinished, type Proof, sectionsWithVariables } from '../syntax/document.js';
import { THEOREMS } from '../syntax/keywords.js';
import { terminate } from '../syntax/layout.js';
import { lastPart } from '../syntax/sentence.js';
import { analyse, type Setback } from './analysis.js';
import { appendLines } from './appending.js';
import { startOverIfHarmed } from './reach.js';
import type { Runner } from './runner.js';
import { refocus } from './sealing.js';
import type { State } from './state.js';
import { counterpart, examine, type Subject } from './target.js';

export interface Ending {
  subject: Subject;
  /** Why the terminator was refused although no goal is left. */
  refusal?: Setback;
  reopened?: Outcome['reopened'];
  notices: string[];
}

const ADMITTED = 'Admitted.';

/** `original` is the proof before the edit; `terminators` are those that reopened proofs had, by statement. */
export async function conclude(
  runner: Runner,
  original: Proof,
  edited: Document,
  wanted: string | undefined,
  terminators: Record<string, string>,
): Promise<Ending> {
  const reread = (document: Document): Promise<Subject> => examine(runner, document, counterpart(document, original));
  let subject = await reread(edited);
  const broken = subject.setbacks.some(({ stop }) => stop.sentence !== subject.proof.terminator);
  const had = isFinished(original) && original.terminator?.keyword !== 'Proof' ? original.terminator?.code : undefined;
  if (!wanted && original.terminator?.keyword === 'Abort')
    return { subject, notices: ['The proof ends in `Abort.`, which is kept. End the tactic with `Qed.` to close it.'] };

  let terminator = had && broken && subject.holes.every(({ site }) => site.broken) ? had : ADMITTED;
  let refusal: Setback | undefined;
  if (!broken && subject.holes.length === 0 && wanted !== ADMITTED) {
    const { closers } = await refocus(runner, subject.end);
    if (closers.length > 0) subject = await reread(subject.document.edit([appendLines(subject, closers)]));
    const candidate =
      wanted ?? had ?? terminators[original.statement.code] ?? (await naturalTerminator(runner, subject));
    const { failure } = await runner.run(subject.end.state, candidate);
    if (failure) startOverIfHarmed(runner, subject.reached, failure);
    if (failure) refusal = { stop: failure, before: subject.end };
    else terminator = candidate;
  }
  if (subject.proof.terminator?.code !== terminator)
    subject = await reread(subject.document.edit([terminate(subject.proof, terminator)]));

  const reopened = had && terminator === ADMITTED ? { name: original.statement.code, terminator: had } : undefined;
  const flipped = isFinished(original) !== isFinished(subject.proof);
  return { subject, refusal, reopened, notices: flipped ? await typeChange(runner, original, subject) : [] };
}

/** `Defined.` exactly when the statement is not a proposition. */
async function naturalTerminator(runner: Runner, { start, proof }: Subject): Promise<string> {
  const probe = 'match goal with |- ?G => let s := type of G in let s := eval hnf in s in idtac s end';
  for (const sentence of start ? [`1: ${probe}.`, `1: ltac1:(${probe}).`] : []) {
    const sort = start && (await runner.printed(start, sentence));
    if (sort) return /^S?Prop$/.test(sort) ? 'Qed.' : 'Defined.';
  }
  return THEOREMS.has(proof.statement.keyword) ? 'Qed.' : 'Defined.';
}

/** An admitted lemma takes all of its section's variables, and a proved one only those that it uses. */
async function typeChange(runner: Runner, original: Proof, { proof, reached, name }: Subject): Promise<string[]> {
  const [outermost] = sectionsWithVariables(proof);
  if (!outermost || declaresUsing(proof) || proof.program || name.startsWith('(')) return [];
  const ends = proof.blocks
    .slice(proof.blocks.indexOf(outermost))
    .reverse()
    .map((block) => `End ${block.name}.`);
  const typeAfter = async (version: Proof): Promise<string> => {
    const { closed, start } = await analyse(runner, reached.state, version);
    const ended: State | undefined =
      closed ?? (start && !isFinished(version) ? (await runner.run(start, ADMITTED)).state : undefined);
    const run = ended && (await runner.run(ended, ends.join(' ')));
    return run && !run.failure
      ? (await runner.printed(run.state, `Check @${lastPart(name)}.`)).replace(/\s+/g, ' ')
      : '';
  };
  const [before, after] = [await typeAfter(original), await typeAfter(proof)];
  if (!before || !after || before === after) return [];
  return [
    `After \`End ${outermost.name}\` the type changes from \`${before}\` to \`${after}\`. Its uses there may break; \`Proof using\` pins the type.`,
  ];
}
