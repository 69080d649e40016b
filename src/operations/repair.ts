// Goes through a file, and mends the broken proofs that it can in one slice of a job's time.

import { type Mended, Mender } from '../automation/mending.js';
import { withoutNeedlessVariables } from '../automation/needless-variables.js';
import { Searcher } from '../automation/search/searcher.js';
import { Vetting } from '../automation/vetting.js';
import type { Repair } from '../messages/changing.js';
import { isFault } from '../messages/fault.js';
import type { ProofEntry } from '../messages/findings.js';
import type { Notice } from '../messages/remarks.js';
import { reportAdmit } from '../script/admits.js';
import { type ExaminedProof, examineFrom, revised } from '../script/examination.js';
import { endOf, type Item, type Proof, scriptOf } from '../syntax/document.js';
import { lackedWithout, speltIn } from '../syntax/effects.js';
import { restoringComments, using } from '../syntax/layout.js';
import { titleOf } from '../syntax/names.js';
import type { Handler } from './context.js';
import { type Failed, scriptsByLine, sweep } from './sweep.js';

export const repair: Handler<'repair'> = async (
  { runner, document, digests },
  {
    searchMs,
    endsAt,
    changed,
    renamed,
    certain,
    missing,
    keepsVariables,
    sources,
    withLastResort,
    withOtherSolver,
    sliceMs,
    ...earlier
  },
) => {
  const clues = { changed, withLastResort, renamed: new Map(renamed), certain: new Map(certain) };
  const searcher = new Searcher(runner, { budgetMs: searchMs, idleCores: 0, sources, examples: '' }, digests);
  const mender = new Mender(runner, clues, searcher, searchMs, endsAt);
  const { file } = document.source;
  const [repaired, proofs]: [Repair[], ProofEntry[]] = [[], []];
  const notices: Notice[] = [];
  const slice = { tried: new Map(earlier.tried), visited: [] as string[], hasPaused: false, leftMs: sliceMs };

  const keyOf = ({ proof, errors }: ExaminedProof): string =>
    [file, proof.statement.code, scriptOf(proof), errors[0]?.stop.message].join('\n');

  const mend = async (examined: ExaminedProof, vetting: Vetting): Promise<Mended | undefined> => {
    const { name, proof, reached } = examined;
    const known = slice.tried.get(keyOf(examined));
    const span = { start: proof.statement.end, end: endOf(proof) };
    const old = known?.tactic === undefined ? undefined : revised(document, proof, [{ ...span, text: known.tactic }]);
    const holds = old && !(await runner.run(reached.state, old.sentences)).failure && (await vetting.accepts(old));
    let found = holds ? { proof: old, isWhole: true } : undefined;
    if (!found && !(known && !known.tactic)) {
      if (slice.leftMs <= 0 || mender.isOutOfTime) return void (slice.hasPaused = true);
      const started = performance.now();
      // An edit that kills the prover must not cost the other proofs their repairs.
      found = await mender.mend(examined, vetting).catch((error: unknown) => {
        if (!isFault(error, 'prover_crashed') && !isFault(error, 'memory_exceeded')) throw error;
        return undefined;
      });
      if (!found?.isWhole && mender.isOutOfTime) return void (slice.hasPaused = true);
      slice.leftMs -= performance.now() - started;
      const tactic = found?.proof.statement.source.text(found.proof.statement.end, endOf(found.proof));
      slice.tried.set(keyOf(examined), { tactic });
    }
    slice.visited.push(name);
    return found;
  };

  const leaveBroken = (examined: ExaminedProof): ExaminedProof => {
    const { name, proof, errors, admits } = examined;
    const { line } = proof.statement;
    proofs.push({ file, name, line, status: 'failed', admits: admits.map(reportAdmit), follows: errors[0]?.follows });
    return examined;
  };

  /** The error that is then reported is one that needs a person. */
  const keepSuccessors = async (examined: ExaminedProof, ported: Proof): Promise<ExaminedProof> => {
    for (const [index, { line, text: after }] of ported.sentences.entries()) {
      const before = examined.proof.sentences[index]?.text ?? '';
      if (before !== after) repaired.push({ file, proof: 'tactic', line, before, after, isCommand: true });
    }
    const left = await examineFrom(runner, examined, ported);
    slice.tried.set(keyOf(left), {});
    return leaveBroken(left);
  };

  const trim = async (examined: ExaminedProof): Promise<ExaminedProof> => {
    const { name, proof } = examined;
    const trimmed = withOtherSolver.includes(name) ? await withoutNeedlessVariables(runner, examined) : proof;
    const [step] = trimmed.body;
    if (!step || trimmed === proof) return examined;
    repaired.push({ file, proof: 'tactic', line: step.line, before: '', after: step.text, isCommand: true });
    return examineFrom(runner, examined, trimmed);
  };

  const visit = async (examined: ExaminedProof, failedAbove: readonly Failed[]): Promise<ExaminedProof> => {
    const { name, proof, errors, reached } = examined;
    if (!errors[0]) return trim(examined);
    const { line } = proof.statement;
    const vetting = new Vetting(runner, reached.state, proof, clues.certain);
    const spelt = speltIn(proof.sentences);
    const mayLack = [missing, lackedWithout(commandsAmong(failedAbove), proof)].some(
      (names) => names === 'anything' || names.some((each) => spelt.has(each)),
    );
    const found =
      mayLack || proof.nestedAfter || errors[0].runOnAt || errors[0].follows
        ? undefined
        : await mend(examined, vetting);
    if (!found) return leaveBroken(examined);
    if (!found.isWhole) return keepSuccessors(examined, found.proof);
    let mended = revised(document, found.proof, restoringComments(proof, found.proof));
    const variables = await vetting.variablesToKeep(mended);
    if (variables && keepsVariables) mended = revised(document, mended, [using(mended, variables.join(' '))]);
    else if (variables) notices.push({ kind: 'fewerVariables', name });
    repaired.push({ file, proof: name, line, before: scriptOf(proof), after: scriptOf(mended) });
    return trim(await examineFrom(runner, examined, mended));
  };

  const isWanted = (proof: Proof): boolean => withOtherSolver.includes(titleOf(proof));
  const { bytes, broken, failed } = await sweep(runner, document, visit, { isWanted });
  return {
    outcome: {
      kind: 'repairedFile',
      repaired,
      proofs,
      scripts: scriptsByLine(failed),
      broken,
      notices,
      renamed: [...clues.renamed],
    },
    bytes,
    slice: { tried: [...slice.tried], visited: slice.visited, hasPaused: slice.hasPaused },
  };
};

/** A proof that fails for want of a command, such as the `Require` of a library that is not installed, may be right. */
function commandsAmong(failed: readonly Failed[]): Item[] {
  return failed.flatMap(({ item, at }) => (item.kind !== 'proof' || at === item.statement ? item : []));
}
