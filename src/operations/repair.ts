// Goes through a file, and mends the broken proofs that it can in one slice of a job's time.

import { Mender } from '../automation/mending.js';
import { Vetting } from '../automation/vetting.js';
import type { Repair } from '../messages/changing.js';
import type { ProofEntry } from '../messages/findings.js';
import type { Notice } from '../messages/remarks.js';
import { reportAdmit } from '../script/admits.js';
import { type ExaminedProof, examineFrom, revised } from '../script/examination.js';
import { endOf, type Proof, scriptOf } from '../syntax/document.js';
import { speltIn } from '../syntax/effects.js';
import { restoringComments, using } from '../syntax/layout.js';
import type { Handler } from './context.js';
import { scriptsByLine, sweep } from './sweep.js';

export const repair: Handler<'repair'> = async (
  { runner, document },
  { searchMs, endsAt, changed, renamed, certain, missing, keepsVariables, sliceMs, ...earlier },
) => {
  const clues = { changed, renamed: new Map(renamed), certain: new Map(certain) };
  const mender = new Mender(runner, clues, searchMs, endsAt);
  const { file } = document.source;
  const [repaired, proofs]: [Repair[], ProofEntry[]] = [[], []];
  const notices: Notice[] = [];
  const slice = { tried: new Map(earlier.tried), visited: [] as string[], hasPaused: false, leftMs: sliceMs };

  const mend = async (
    { name, proof, errors, reached }: ExaminedProof,
    vetting: Vetting,
  ): Promise<Proof | undefined> => {
    const key = [file, proof.statement.code, scriptOf(proof), errors[0]?.stop.message].join('\n');
    const known = slice.tried.get(key);
    const span = { start: proof.statement.end, end: endOf(proof) };
    let found = known?.tactic === undefined ? undefined : revised(document, proof, [{ ...span, text: known.tactic }]);
    if (found && ((await runner.run(reached.state, found.sentences)).failure || !(await vetting.accepts(found))))
      found = undefined;
    if (!found && !(known && !known.tactic)) {
      if (slice.leftMs <= 0 || mender.isOutOfTime) return void (slice.hasPaused = true);
      const started = performance.now();
      found = await mender.mend(reached.state, document, proof, vetting);
      if (!found && mender.isOutOfTime) return void (slice.hasPaused = true);
      slice.leftMs -= performance.now() - started;
      const tactic = found?.statement.source.text(found.statement.end, endOf(found));
      slice.tried.set(key, { tactic });
    }
    slice.visited.push(name);
    return found;
  };

  const { bytes, broken, failed } = await sweep(runner, document, async (examined) => {
    const { name, proof, errors, admits, reached } = examined;
    if (!errors[0]) return examined;
    const { line } = proof.statement;
    const vetting = new Vetting(runner, reached.state, proof, clues.certain);
    const spelt = speltIn(proof.sentences);
    const mayLack = missing === 'anything' || missing.some((each) => spelt.has(each));
    const found =
      mayLack || proof.nestedAfter || errors[0].runOnAt || errors[0].follows
        ? undefined
        : await mend(examined, vetting);
    let mended = found && revised(document, found, restoringComments(proof, found));
    const variables = mended && (await vetting.variablesToKeep(mended));
    if (mended && variables && keepsVariables) mended = revised(document, mended, [using(mended, variables.join(' '))]);
    else if (variables) notices.push({ kind: 'fewerVariables', name });
    if (!mended)
      proofs.push({ file, name, line, status: 'failed', admits: admits.map(reportAdmit), follows: errors[0].follows });
    else repaired.push({ file, proof: name, line, before: scriptOf(proof), after: scriptOf(mended) });
    return mended ? examineFrom(runner, examined, mended) : examined;
  });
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
