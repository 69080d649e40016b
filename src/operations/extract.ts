// Turns an admit into a lemma above its proof.

import { Fault } from '../messages/fault.js';
import { errorAt } from '../messages/findings.js';
import type { Reason } from '../messages/remarks.js';
import type { OutcomeOf, Response } from '../messages/request.js';
import { NO_GOAL } from '../script/admits.js';
import { examine } from '../script/examination.js';
import { Filling, unaddressable } from '../script/filling.js';
import { generalise, headerFor } from '../script/generalisation.js';
import { admitsAt, locate, noOpenGoal } from '../script/target.js';
import { isAborted } from '../syntax/document.js';
import { indentationAt, startWithComment } from '../syntax/layout.js';
import { readLocated } from '../syntax/located.js';
import { qualifiedNames } from '../syntax/names.js';
import { lastPart } from '../syntax/sentence.js';
import type { Handler } from './context.js';
import { insert } from './insert.js';
import { describeProof } from './report.js';

export const extract: Handler<'extract'> = async (context, { place, hash, name, keep }) => {
  const { runner } = context;
  const { document, proof } = await locate(runner, context.document, { ...place, hash });
  const examined = await examine(runner, document, proof);
  const [admit] = admitsAt(examined, hash);
  if (!admit?.site.layOut || admit.goal === NO_GOAL) throw admit ? unaddressable(admit) : noOpenGoal(examined);
  const clash = document.items.find(
    (item) => !isAborted(item) && qualifiedNames(item).some((each) => lastPart(each) === name),
  );
  if (clash) throw new Fault('invalid_argument', { kind: 'nameTaken', name, line: clash.statement.line });
  const { source, items } = document;
  const outside = examined.reached.state;
  const { state: goal } = await new Filling(runner, examined, [admit]).pointAt(admit);
  const lemma = await generalise(runner, { goal, outside }, name, keep);
  const refused = (message: Reason): Response<OutcomeOf<'extract'>> => ({
    outcome: { kind: 'refactoringRefused', diagnostics: [errorAt(source.file, admit.site.line, message)] },
  });
  if ('message' in lemma) return refused(lemma.message);
  const shadowed = readLocated(await runner.printed(outside, `Locate Term ${name}.`)).find(({ visible }) => visible);
  if (shadowed) return refused({ kind: 'wouldShadow', name, path: shadowed.path });

  const start = startWithComment(source, items[proof.index] ?? proof, items[proof.index - 1]);
  const margin = indentationAt(source, start);
  const lines = [
    ...lemma.statement.split('\n'),
    await headerFor(runner, outside, proof, lemma.variables),
    ...(lemma.lead ? [source.indent + lemma.lead] : []),
    'Admitted.',
  ];
  const extended = document.edit([{ start, end: start, text: `${lines.join(`\n${margin}`)}\n\n${margin}` }]);
  const line = extended.proofs[document.proofs.indexOf(proof) + 1]?.statement.line;
  let refusal: Reason | undefined;
  for (const head of [name, `@${name}`]) {
    const steps = [
      {
        tactic: lemma.args[0]
          ? `exact (${[head, ...lemma.args].join(' ')}).`
          : `exact ${head.replace(/^@.*/, '($&)')}.`,
        hash: `${admit.hash}#${admit.index}`,
      },
    ];
    const { outcome, bytes } = await insert(
      { ...context, document: extended },
      { kind: 'insert', place: { line }, steps },
    );
    refusal = outcome.diagnostics?.[0]?.message;
    const added = extended.items[proof.index];
    if (outcome.kind !== 'edited' || outcome.unfilled || added?.kind !== 'proof') continue;
    const report = await describeProof(runner, await examine(runner, extended, added));
    return {
      outcome: { kind: 'proof', ...report, notices: outcome.notices, added: { name, line: added.statement.line } },
      bytes,
    };
  }
  return refused(refusal ?? { kind: 'unfinishedAbove' });
};
