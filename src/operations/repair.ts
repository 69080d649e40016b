// Goes through a file, and mends each broken proof that it can.

import { Mender } from '../automation/mending.js';
import { Vetting } from '../automation/vetting.js';
import type { Repair } from '../messages/changing.js';
import type { ProofEntry } from '../messages/findings.js';
import type { Notice } from '../messages/remarks.js';
import { reportAdmit } from '../script/admits.js';
import { examineFrom, revised } from '../script/examination.js';
import { endOf, type Proof } from '../syntax/document.js';
import { restoringComments, using } from '../syntax/layout.js';
import type { Handler } from './context.js';
import { sweep } from './sweep.js';

export const repair: Handler<'repair'> = async (
  { runner, document },
  { searchMs, changed, renamed, certain, keepsVariables },
) => {
  const clues = { changed, renamed: new Map(renamed), certain: new Map(certain) };
  const mender = new Mender(runner, clues, searchMs);
  const { file } = document.source;
  const [repaired, proofs]: [Repair[], ProofEntry[]] = [[], []];
  const notices: Notice[] = [];
  const { bytes, broken } = await sweep(runner, document, async (examined) => {
    const { name, proof, errors, admits, reached } = examined;
    if (!errors[0]) return examined;
    const { line } = proof.statement;
    const vetting = new Vetting(runner, reached.state, proof, clues.certain);
    const found = proof.nestedAfter ? undefined : await mender.mend(reached.state, document, proof, vetting);
    let mended = found && revised(document, found, restoringComments(proof, found));
    const variables = mended && (await vetting.variablesToKeep(mended));
    if (mended && variables && keepsVariables) mended = revised(document, mended, [using(mended, variables.join(' '))]);
    else if (variables) notices.push({ kind: 'fewerVariables', name });
    if (!mended) proofs.push({ file, name, line, status: 'failed', admits: admits.map(reportAdmit) });
    else repaired.push({ file, proof: name, line, before: scriptOf(proof), after: scriptOf(mended) });
    return mended ? examineFrom(runner, examined, mended) : examined;
  });
  return { outcome: { kind: 'repairedFile', repaired, proofs, broken, notices, renamed: [...clues.renamed] }, bytes };
};

function scriptOf(proof: Proof): string {
  return proof.statement.source.text(proof.statement.end, endOf(proof)).trim();
}
