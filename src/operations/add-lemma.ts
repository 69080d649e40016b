// Adds a lemma beside another declaration.

import { counterexampleTo } from '../automation/counterexample.js';
import { reach } from '../engine/reach.js';
import type { Run, Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import { Fault } from '../messages/fault.js';
import type { Lemma, OutcomeOf, Response } from '../messages/request.js';
import { hashOf } from '../script/admits.js';
import { examine } from '../script/examination.js';
import { resolveName } from '../script/naming.js';
import { type Document, endOf, isUnfinished, type Item, type Proof } from '../syntax/document.js';
import { afterRemarks, indentationAt, insertAfter, reindent, startWithComment } from '../syntax/layout.js';
import { qualifiedNames, titleOf } from '../syntax/names.js';
import { fragment, readScript } from '../syntax/script.js';
import { lastPart } from '../syntax/sentence.js';
import type { Splice } from '../syntax/source.js';
import type { Handler } from './context.js';
import { insert } from './insert.js';
import { oneSentence } from './query.js';
import { describeProof, Diagnoser } from './report.js';

export const addLemma: Handler<'addLemma'> = async (context, lemma) => {
  const { runner, document, request } = context;
  // Refused before anything is written.
  if (lemma.proof !== undefined) readScript(lemma.proof, runner.session.joins);
  const binders = lemma.binders?.trim() ? ` ${lemma.binders.trim()}` : '';
  const statement = `Lemma ${lemma.name}${binders} : ${fragment(lemma.statement)}.`;
  const anchorName = lemma.before ?? lemma.after;
  const anchor =
    anchorName === undefined ? undefined : await resolveName(runner, document, anchorName, { provable: true });
  const needy = anchor ? undefined : needingProof(document, lemma.neededBy);
  const usual = placement(document, lemma, anchor, statement);
  const preferred = needy ? placement(document, { before: titleOf(needy) }, needy, statement) : usual;
  const first = await stateAt(runner, document, preferred, statement);
  // It may be about what is declared further down.
  const second = first.failure && needy && (await stateAt(runner, document, usual, statement));
  const { index, splice, outside: state, state: stated, failure } = second && !second.failure ? second : first;
  if (failure) {
    const error = { stop: failure, before: { state, focus: [], margin: '' } };
    const diagnostics = [await new Diagnoser(runner).describe(error, lemma.name, document.source.lineOf(splice.start))];
    return { outcome: { kind: 'statementRefused', diagnostics } };
  }

  const extended = document.edit([splice]);
  const proof = extended.items[index];
  if (proof?.kind !== 'proof') throw new Fault('no_target', { kind: 'unfinishedAbove' });
  const [name] = qualifiedNames(proof);
  const clash = extended.items.find((item) => item !== proof && qualifiedNames(item).includes(name ?? ''));
  if (clash && !(clash.kind === 'proof' && clash.terminator?.keyword === 'Abort')) {
    const line = document.items[clash.index - (clash.index > index ? 1 : 0)]?.statement.line;
    throw new Fault('invalid_argument', { kind: 'nameTaken', name: lemma.name, line });
  }

  const { line } = proof.statement;
  const { outcome, bytes = extended.source.bytes }: Response<OutcomeOf<'insert'>> =
    lemma.proof === undefined
      ? { outcome: { kind: 'proof', ...(await describeProof(runner, await examine(runner, extended, proof))) } }
      : await insert(
          { ...context, document: extended },
          { kind: 'insert', place: { line }, steps: [{ tactic: lemma.proof }], body: true },
        );
  const counterexample = outcome.closedBy
    ? undefined
    : await counterexampleTo(runner, proof, stated, state, request.refuteWithinMs);
  const [claim] = counterexample ? await runner.focused(stated) : [];
  const admits = outcome.admits.map((admit) =>
    claim && admit.hash === hashOf(claim) ? { ...admit, counterexample } : admit,
  );
  return { outcome: { ...outcome, admits, added: { name: lemma.name, line, counterexample } }, bytes };
};

type Side = Pick<Lemma, 'before' | 'after'>;
type Placement = { index: number; splice: Splice };

async function stateAt(
  runner: Runner,
  document: Document,
  placed: Placement,
  statement: string,
): Promise<Placement & Run & { outside: State }> {
  const { state: outside } = await reach(runner, document, placed.index);
  return {
    ...placed,
    outside,
    ...(await runner.attempt(outside, [await oneSentence(runner, outside, statement, 'statement')])),
  };
}

/** The unfinished proof that a lemma is likely for, if the end of the file is outside its section or module. */
function needingProof({ proofs }: Document, neededBy: string | undefined): Proof | undefined {
  const open = proofs.filter((proof) => isUnfinished(proof) && !proof.program && !proof.nestedAfter);
  const proof = open.find((each) => titleOf(each) === neededBy) ?? open.at(-1);
  return proof?.blocks.some(({ closer }) => closer) ? proof : undefined;
}

function placement(
  document: Document,
  { before, after }: Side,
  anchor: Item | undefined,
  statement: string,
): Placement {
  const { source, items } = document;
  const stub = (margin: string): string =>
    `${reindent(statement, margin + source.indent)}\n${margin}Proof.\n${margin}Admitted.`;
  if (anchor && before !== undefined) {
    const start = startWithComment(source, anchor, items[anchor.index - 1]);
    const margin = indentationAt(source, start);
    return { index: anchor.index, splice: { start, end: start, text: `${stub(margin)}\n\n${margin}` } };
  }
  if (anchor && after !== undefined) {
    // A definition's obligations stay with it.
    let last = anchor;
    for (const proof of document.proofs)
      if (proof.index === last.index + 1 && proof.program === lastPart(after)) last = proof;
    const margin = indentationAt(source, anchor.statement.start);
    return {
      index: last.index + 1,
      splice: insertAfter(source, afterRemarks(source, endOf(last)), `\n\n${margin}${stub(margin)}`, margin),
    };
  }
  const end = source.bytes.length;
  const breaks = /(?:\r?\n){0,2}$/.exec(source.bytes.slice(-4))?.[0].split('\n').length ?? 1;
  const gap = end === source.start ? '' : '\n'.repeat(3 - breaks);
  return { index: items.length, splice: { start: end, end, text: `${gap}${stub('')}\n` } };
}
