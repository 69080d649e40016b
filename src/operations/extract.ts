// Turns an admit into a lemma above its proof.

import { reach } from '../engine/reach.js';
import type { Runner } from '../engine/runner.js';
import type { SentenceFailure } from '../engine/state-tree.js';
import { Fault } from '../messages/fault.js';
import { errorAt } from '../messages/findings.js';
import type { Reason } from '../messages/remarks.js';
import type { OutcomeOf, Response } from '../messages/request.js';
import { type Admit, NO_GOAL } from '../script/admits.js';
import { examine, type ExaminedProof } from '../script/examination.js';
import { Filling, unaddressable } from '../script/filling.js';
import { ANY_HYPOTHESIS, generalise, headerFor } from '../script/generalisation.js';
import { isClaim } from '../script/propositions.js';
import { admitsAt, locate, noOpenGoal } from '../script/target.js';
import { type Document, isAborted, type Item, type Proof } from '../syntax/document.js';
import { readHypothesis } from '../syntax/hypotheses.js';
import { indentationAt, startWithComment } from '../syntax/layout.js';
import { readLocated } from '../questions/located.js';
import { qualifiedNames } from '../syntax/names.js';
import { identifiers, lastPart } from '../syntax/sentence.js';
import type { Context, Handler } from './context.js';
import { insert } from './insert.js';
import { describeProof } from './report.js';

export const extract: Handler<'extract'> = async (context, { place, hash, name, keep }) => {
  const { runner } = context;
  const { document, proof } = await locate(runner, context.document, { ...place, hash });
  const examined = await examine(runner, document, proof);
  const [admit] = admitsAt(examined, hash);
  if (!admit?.gap.layOut || admit.goal === NO_GOAL) throw admit ? unaddressable(admit) : noOpenGoal(examined);
  const clash = document.items.find(
    (item) => !isAborted(item) && qualifiedNames(item).some((each) => lastPart(each) === name),
  );
  if (clash) throw new Fault('invalid_argument', { kind: 'nameTaken', name, line: clash.statement.line });
  const request = { examined, admit, name, keep: keep ?? withoutRecursion(proof, admit) };
  // In a module type the lemma would be one more field for every module of that type, so it goes above if it can.
  const signature = proof.blocks.find(({ opener }) => opener.head.rest.startsWith('Type '));
  const opener = document.items.find(({ statement }) => statement === signature?.opener);
  const hoisted = opener && (await extractAbove(context, request, opener));
  const result =
    hoisted && 'outcome' in hoisted
      ? hoisted
      : await extractAbove(context, request, document.items[proof.index] ?? proof);
  if ('outcome' in result) return result;
  const diagnostics = [errorAt(document.source.file, admit.gap.line, result.refusal)];
  return { outcome: { kind: 'refactoringRefused', diagnostics } };
};

/** The hypotheses but those that `fix` or a mutual statement gives, which Rocq lets no lemma take. Undefined if that is all. */
function withoutRecursion(proof: Proof, { goal }: Admit): string[] | undefined {
  const mutual =
    qualifiedNames(proof)[1] || /Fixpoint$/.test(proof.statement.keyword) ? qualifiedNames(proof).map(lastPart) : [];
  const recursive = [...mutual, ...proof.body.flatMap(({ code }) => code.match(/(?<=\b(?:co)?fix )[^\s.;]+/g) ?? [])];
  const names = goal.hyps.flatMap(readHypothesis).map(({ name }) => name);
  return names.some((name) => recursive.includes(name)) ? names.filter((name) => !recursive.includes(name)) : undefined;
}

interface Extraction {
  examined: ExaminedProof;
  admit: Admit;
  name: string;
  keep?: string[];
}

async function extractAbove(
  context: Context,
  { examined, admit, name, keep }: Extraction,
  item: Item,
): Promise<Response<OutcomeOf<'extract'>> | { refusal: Reason }> {
  const { runner } = context;
  const { document, proof } = examined;
  const { source, items } = document;
  const outside = (await reach(runner, document, item.index)).state;
  const { state: goal } = await new Filling(runner, examined, [admit]).pointAt(admit);
  const lemma = await generalise(runner, { goal, outside }, name, keep);
  if ('message' in lemma) return { refusal: lemma.message };
  const located = readLocated(await runner.printed(examined.reached.state, `Locate Term ${name}.`));
  const shadowed = located.find(({ visible }) => visible);
  if (shadowed) return { refusal: { kind: 'wouldShadow', name, path: shadowed.path } };

  const start = startWithComment(source, item, items[item.index - 1]);
  const margin = indentationAt(source, start);
  // A monomorphic lemma would pin the universes of a polymorphic one that uses it.
  const isPolymorphic = identifiers(proof.statement.head.attributes).some((word) => /^[Pp]olymorphic$/.test(word));
  const lines = [
    ...`${isPolymorphic ? 'Polymorphic ' : ''}${lemma.statement}`.split('\n'),
    await headerFor(runner, outside, proof, lemma.variables),
    ...(lemma.lead ? [source.indent + lemma.lead] : []),
    'Admitted.',
  ];
  const extended = document.edit([{ start, end: start, text: `${lines.join(`\n${margin}`)}\n\n${margin}` }]);
  const line = extended.proofs[document.proofs.indexOf(proof) + 1]?.statement.line;
  let refusal: Reason = { kind: 'unfinishedAbove' };
  const applied = (head: string): string =>
    lemma.args[0] ? `exact (${[head, ...lemma.args].join(' ')}).` : `exact ${head.replace(/^@.*/, '($&)')}.`;
  // A script cannot name the hypotheses that ssreflect has introduced anonymously. In a value it matters which is taken.
  const tactics = [applied(name), applied(`@${name}`), `eapply ${name}; eassumption.`];
  const mayChoose = await isClaim(runner, goal);
  if (!mayChoose && lemma.args.includes(ANY_HYPOTHESIS)) return { refusal: { kind: 'unnamedHypotheses' } };
  for (const tactic of mayChoose ? tactics : tactics.slice(0, -1)) {
    const { outcome, bytes } = await insert(
      { ...context, document: extended },
      { kind: 'insert', place: { line }, steps: [{ tactic, hash: `${admit.hash}#${admit.index}` }] },
    );
    refusal = outcome.diagnostics?.[0]?.message ?? refusal;
    const added = extended.items[item.index];
    if (outcome.kind !== 'edited' || outcome.unfilled || added?.kind !== 'proof' || !bytes) continue;
    const broken = await newFailure(runner, document, runner.session.parse(bytes));
    if (broken) return { refusal: { kind: 'breaksBelow', name, code: broken.sentence.code, message: broken.message } };
    const report = await describeProof(runner, await examine(runner, extended, added));
    const { broken: stop, missing } = admit.gap;
    const replaced = stop && !missing ? admit.step.sentences.slice(0, 1) : [];
    const removed = [
      ...replaced.map(({ line, text }) => ({ file: source.file, line, text })),
      ...(outcome.removed ?? []).map((each) => ({
        ...each,
        line: each.line - (extended.source.lineCount - source.lineCount),
      })),
    ];
    return {
      outcome: {
        kind: 'proof',
        ...report,
        removed,
        notices: outcome.notices,
        added: { name, line: added.statement.line },
      },
      bytes,
    };
  }
  return { refusal };
}

/** The first command or statement that fails only after the edit, as the `End` of a module that now lacks a field. */
async function newFailure(runner: Runner, before: Document, after: Document): Promise<SentenceFailure | undefined> {
  const { failures } = await reach(runner, after, after.items.length);
  const earlier = failures[0] ? (await reach(runner, before, before.items.length)).failures : [];
  return failures.find(({ sentence }) => !earlier.some((old) => old.sentence.code === sentence.code));
}
