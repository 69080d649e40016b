// After an edit to a script, ends the proof as it now deserves: with `Qed.` only if Rocq accepts it.

import type { Notice } from '../messages/remarks.js';
import { declaresUsing, isFinished, type Proof, sectionsWithVariables } from '../syntax/document.js';
import { isObligation } from '../syntax/declarations.js';
import type { Splice } from '../syntax/source.js';
import { DEFINITIONS, THEOREMS } from '../syntax/keywords.js';
import { nameIn } from '../syntax/errors.js';
import { usualUsing } from '../syntax/headers.js';
import { heading, terminate } from '../syntax/layout.js';
import { lastPart } from '../syntax/sentence.js';
import type { ScriptError } from './admits.js';
import { analyse } from './analysis.js';
import { appendLines } from './appending.js';
import { startOverIfHarmed } from '../engine/reach.js';
import type { Runner } from '../engine/runner.js';
import { probe } from './propositions.js';
import { refocus } from './slots.js';
import type { State } from '../engine/state-tree.js';
import { type ExaminedProof, examineFrom, revised } from './examination.js';

export interface Ending {
  examined: ExaminedProof;
  /** Why the terminator was refused although no goal is left. */
  refusal?: ScriptError;
  /** By its statement, the terminator that it had, if it is no longer finished. */
  reopened?: Record<string, string>;
  /** It began as a bare `Admitted.` and is not finished, so its `Proof` sentence is not final. */
  lacksHeader?: boolean;
  notices: Notice[];
}

const ADMITTED = 'Admitted.';

type Start = Pick<ExaminedProof, 'document' | 'reached' | 'proof'>;

/**
 * `original` is the proof before the edit, and `splices` apply to `from`. `terminators` are those that reopened proofs
 * had, by statement. A bare `Admitted.` that has been given a script also gets a `Proof` sentence, if that does no harm.
 * Where one call edits a proof several times, `atFirst` is the proof before them all.
 */
export async function settleTerminator(
  runner: Runner,
  original: Proof,
  from: Start,
  splices: readonly Splice[],
  wanted: string | undefined,
  terminators: Record<string, string>,
  atFirst = original,
): Promise<Ending> {
  const ending = await settle(runner, original, from, splices, wanted, terminators);
  const { proof, closed, errors } = ending.examined;
  const wasBare = (!atFirst.header && !atFirst.body[0]) || (!isFinished(original) && bareMark(original) in terminators);
  if (!wasBare || !proof.body[0] || proof.program) return ending;
  ending.lacksHeader = !closed;
  if (proof.header && !(closed && original.header?.code === 'Proof.' && proof.header.code === 'Proof.')) return ending;
  // Until a proof is finished, nobody knows which of its section's variables it will need.
  const usual = closed || !sectionsWithVariables(proof)[0] ? usualUsing(from.document) : undefined;
  const headers = usual ? [usual, 'Proof.'] : ['Proof.'];
  for (let header; (header = headers.shift());) {
    const headed = await settle(runner, original, ending.examined, [heading(proof, header)], wanted, terminators);
    const { examined, refusal } = headed;
    const isAlike = !examined.closed === !closed && examined.errors.length === errors.length;
    if (isAlike && (closed || !(await typeChange(runner, original, examined))[0]))
      return { ...headed, lacksHeader: !closed };
    const lacking = nameIn(refusal?.stop.message ?? '', 'undeclaredVariables');
    if (lacking && (header === usual || header === 'Proof.'))
      headers.unshift(`Proof using ${lacking.replaceAll(',', '')}.`);
  }
  return ending;
}

/** The key under which a client's `terminators` have a proof that `lacksHeader`. */
export function bareMark({ statement }: Proof): string {
  return `${statement.code} ${ADMITTED}`;
}

async function settle(
  runner: Runner,
  original: Proof,
  from: Start,
  splices: readonly Splice[],
  wanted: string | undefined,
  terminators: Record<string, string>,
): Promise<Ending> {
  const edit = (proof: Proof, ...edits: Splice[]): Promise<ExaminedProof> =>
    examineFrom(runner, from, revised(from.document, proof, edits));
  let examined = await edit(from.proof, ...splices);
  const broken = examined.errors.some(({ stop }) => stop.sentence !== examined.proof.terminator);
  const had = isFinished(original) && original.terminator?.keyword !== 'Proof' ? original.terminator?.code : undefined;
  if (!wanted && original.terminator?.keyword === 'Abort') return { examined, notices: [{ kind: 'abortKept' }] };

  let terminator = had && broken && examined.admits.every(({ gap }) => gap.broken) ? had : ADMITTED;
  let refusal: ScriptError | undefined;
  if (!broken && examined.admits.length === 0 && wanted !== ADMITTED) {
    const { closingBraces } = await refocus(runner, examined.end);
    if (closingBraces.length > 0) examined = await edit(examined.proof, appendLines(examined, closingBraces));
    const candidate =
      wanted ?? had ?? terminators[original.statement.code] ?? (await naturalTerminator(runner, examined));
    const { failure } = await runner.run(examined.end.state, candidate);
    if (failure) startOverIfHarmed(runner, examined.reached, failure);
    if (failure) refusal = { stop: failure, before: examined.end };
    else terminator = candidate;
  }
  if (examined.proof.terminator?.code !== terminator)
    examined = await edit(examined.proof, terminate(examined.proof, terminator));

  const reopened = had && terminator === ADMITTED ? { [original.statement.code]: had } : undefined;
  const flipped = isFinished(original) !== isFinished(examined.proof);
  return { examined, refusal, reopened, notices: flipped ? await typeChange(runner, original, examined) : [] };
}

const SORT = 'match goal with |- ?G => let s := type of G in let s := eval hnf in s in idtac s end';
const ACCESSIBILITY = 'intros; hnf; intros; lazymatch goal with |- Acc _ _ => idtac "Acc" end';

/** `Qed.` for a proposition, unless computation has to go through its proof, as through one of termination. */
async function naturalTerminator(runner: Runner, { start, proof }: ExaminedProof): Promise<string> {
  const { keyword } = proof.statement;
  const ask = async (tactic: string): Promise<string | undefined> => start && probe(runner, start, '1', tactic);
  // `Function`, `Equations?` and their like build a definition from the proof.
  const statesClaim =
    THEOREMS.has(keyword) ||
    DEFINITIONS.has(keyword) ||
    isObligation(proof.statement) ||
    /^(?:Add|Derive)$/.test(keyword);
  if (!statesClaim || (await ask(ACCESSIBILITY))) return 'Defined.';
  const sort = await ask(SORT);
  return (sort ? /^S?Prop$/.test(sort) : THEOREMS.has(keyword)) ? 'Qed.' : 'Defined.';
}

/** An admitted lemma takes all of its section's variables, and a proved one only those that it uses. */
export async function typeChange(
  runner: Runner,
  original: Proof,
  { proof, reached, name }: ExaminedProof,
): Promise<Notice[]> {
  const [outermost] = sectionsWithVariables(proof);
  if (!outermost || (declaresUsing(original) && declaresUsing(proof)) || proof.program || name.startsWith('('))
    return [];
  const ends = proof.blocks
    .slice(proof.blocks.indexOf(outermost))
    .reverse()
    .map((block) => `End ${block.name}.`);
  const typeAfter = async (version: Proof): Promise<string> => {
    const { closed, start } = await analyse(runner, reached.state, version);
    // What an admitted script has cleared, the lemma may not take.
    const whole = !closed && version.terminator ? await runner.attempt(reached.state, version.sentences) : undefined;
    const ended: State | undefined =
      closed ??
      (whole && !whole.failure ? whole.state : undefined) ??
      (start && !isFinished(version) ? (await runner.run(start, ADMITTED)).state : undefined);
    const run = ended && (await runner.run(ended, ends.join(' ')));
    return run && !run.failure
      ? (await runner.printed(run.state, `Check @${lastPart(name)}.`)).replace(/\s+/g, ' ')
      : '';
  };
  const [before, after] = [await typeAfter(original), await typeAfter(proof)];
  if (!before || !after || before === after) return [];
  return [{ kind: 'typeChanged', name, section: outermost.name, before, after }];
}
