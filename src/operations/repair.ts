// Goes through a file, and mends each broken proof that it can.

import { Mender } from '../automation/mending.js';
import type { Repair } from '../messages/changing.js';
import type { ProofEntry } from '../messages/findings.js';
import { reportAdmit } from '../script/admits.js';
import { examineFrom, revised } from '../script/examination.js';
import { endOf, type Proof } from '../syntax/document.js';
import { restoringComments } from '../syntax/layout.js';
import type { Handler } from './context.js';
import { sweep } from './sweep.js';

export const repair: Handler<'repair'> = async ({ runner, document }, { searchMs, changed, renamed, certain }) => {
  const clues = { changed, renamed: new Map(renamed), certain: new Map(certain) };
  const mender = new Mender(runner, clues, searchMs);
  const { file } = document.source;
  const [repaired, proofs]: [Repair[], ProofEntry[]] = [[], []];
  const { bytes, broken } = await sweep(runner, document, async (examined) => {
    const { name, proof, errors, admits, reached } = examined;
    if (!errors[0]) return examined;
    const { line } = proof.statement;
    const found = proof.nestedAfter ? undefined : await mender.mend(reached.state, document, proof);
    const mended = found && revised(document, found, restoringComments(proof, found));
    if (!mended) proofs.push({ file, name, line, status: 'failed', admits: admits.map(reportAdmit) });
    else repaired.push({ file, proof: name, line, before: scriptOf(proof), after: scriptOf(mended) });
    return mended ? examineFrom(runner, examined, mended) : examined;
  });
  return { outcome: { kind: 'repairedFile', repaired, proofs, broken, renamed: [...clues.renamed] }, bytes };
};

function scriptOf(proof: Proof): string {
  return proof.statement.source.text(proof.statement.end, endOf(proof)).trim();
}
