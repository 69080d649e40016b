// After an edit to a script, ends the proof as it now deserves: with `Qed.` only if Rocq accepts it.

import type { Notice } from '../messages/remarks.js';
import type { Response } from '../messages/request.js';
import { declaresUsing, type Document, isFinished, type Proof, sectionsWithVariables } from '../syntax/document.js';
import { THEOREMS } from '../syntax/keywords.js';
import { terminate } from '../syntax/layout.js';
import { lastPart } from '../syntax/sentence.js';
import { analyse, type ScriptError } from './analysis.js';
import { appendLines } from './appending.js';
import { startOverIfHarmed } from '../engine/reach.js';
import type { Runner } from '../engine/runner.js';
import { refocus } from './slots.js';
import type { State } from '../engine/state-tree.js';
import { counterpart, examine, type ExaminedProof } from './target.js';

export interface Ending {
  examined: ExaminedProof;
  /** Why the terminator was refused although no goal is left. */
  refusal?: ScriptError;
  reopened?: Response['reopened'];
  notices: Notice[];
}

const ADMITTED = 'Admitted.';

/** `original` is the proof before the edit; `terminators` are those that reopened proofs had, by statement. */
export async function settleTerminator(
  runner: Runner,
  original: Proof,
  edited: Document,
  wanted: string | undefined,
  terminators: Record<string, string>,
): Promise<Ending> {
  const reread = (document: Document): Promise<ExaminedProof> =>
    examine(runner, document, counterpart(document, original));
  let examined = await reread(edited);
  const broken = examined.errors.some(({ stop }) => stop.sentence !== examined.proof.terminator);
  const had = isFinished(original) && original.terminator?.keyword !== 'Proof' ? original.terminator?.code : undefined;
  if (!wanted && original.terminator?.keyword === 'Abort')
    return {
      examined,
      notices: [{ kind: 'abortKept' }],
    };

  let terminator = had && broken && examined.admits.every(({ site }) => site.broken) ? had : ADMITTED;
  let refusal: ScriptError | undefined;
  if (!broken && examined.admits.length === 0 && wanted !== ADMITTED) {
    const { closingBraces } = await refocus(runner, examined.end);
    if (closingBraces.length > 0)
      examined = await reread(examined.document.edit([appendLines(examined, closingBraces)]));
    const candidate =
      wanted ?? had ?? terminators[original.statement.code] ?? (await naturalTerminator(runner, examined));
    const { failure } = await runner.run(examined.end.state, candidate);
    if (failure) startOverIfHarmed(runner, examined.reached, failure);
    if (failure) refusal = { stop: failure, before: examined.end };
    else terminator = candidate;
  }
  if (examined.proof.terminator?.code !== terminator)
    examined = await reread(examined.document.edit([terminate(examined.proof, terminator)]));

  const reopened = had && terminator === ADMITTED ? { name: original.statement.code, terminator: had } : undefined;
  const flipped = isFinished(original) !== isFinished(examined.proof);
  return { examined, refusal, reopened, notices: flipped ? await typeChange(runner, original, examined) : [] };
}

/** `Defined.` exactly when the statement is not a proposition. */
async function naturalTerminator(runner: Runner, { start, proof }: ExaminedProof): Promise<string> {
  const probe = 'match goal with |- ?G => let s := type of G in let s := eval hnf in s in idtac s end';
  for (const sentence of start ? [`1: ${probe}.`, `1: ltac1:(${probe}).`] : []) {
    const sort = start && (await runner.printed(start, sentence));
    if (sort) return /^S?Prop$/.test(sort) ? 'Qed.' : 'Defined.';
  }
  return THEOREMS.has(proof.statement.keyword) ? 'Qed.' : 'Defined.';
}

/** An admitted lemma takes all of its section's variables, and a proved one only those that it uses. */
async function typeChange(runner: Runner, original: Proof, { proof, reached, name }: ExaminedProof): Promise<Notice[]> {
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
  return [{ kind: 'typeChanged', section: outermost.name, before, after }];
}
