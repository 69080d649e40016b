// Checks a file, a range of lines, or one proof.

import { Suggester } from '../automation/suggestions.js';
import { MADE_IN_PROOF } from '../syntax/made-up-names.js';
import { reach, startOverIfHarmed } from '../engine/reach.js';
import type { Environment } from '../messages/environment.js';
import { type Diagnostic, isError } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import type { Problem } from '../messages/remarks.js';
import { backtrackingOptions } from '../prover/prover.js';
import { upTo } from '../script/analysis.js';
import { examine } from '../script/examination.js';
import { typeChange } from '../script/terminator.js';
import { soleEditedProof } from '../syntax/changes.js';
import { missedWarning, reasonForCompiler } from '../syntax/compiler-only.js';
import { type Document, endOf, type Proof, sectionsWithVariables } from '../syntax/document.js';
import { effectOf, shortNamesOf } from '../syntax/effects.js';
import { isKind } from '../syntax/errors.js';
import { possibleMentionsOf } from '../syntax/mentions.js';
import { checksOffIn } from '../syntax/outline.js';
import { Checker } from './checker.js';
import type { Context, Handler } from './context.js';
import { checkInParallel } from './parallel-check.js';
import { describeProof, Diagnoser, wayTo } from './report.js';
import { opaqueProofs } from './shortcuts.js';

export const check: Handler<'check'> = async (context, { lines, previous, idleCores = 0, suggests }) => {
  if (lines) return { outcome: await checkLines(context, lines.first, lines.last) };
  const { runner, document } = context;
  const edited = previous === undefined ? undefined : soleEditedProof(previous, document);
  const suggester = suggests ? new Suggester(runner, document) : undefined;
  const alone = edited && (await checkProof(context, edited, suggester));
  if (alone) return { outcome: alone };

  const [{ session }, { source }] = [runner, document];
  if (session.passed?.bytes === source.bytes) return session.passed.response;
  const checker = new Checker(runner, runner.root, suggester);
  const opaque = opaqueProofs(document);
  const stretches = await checkInParallel(runner, checker, document, opaque, idleCores);
  if ('others' in stretches) for (const other of stretches.others) checker.join(other);
  else {
    await checker.takeAll(document, opaque, stretches.next, document.items.length);
    await checker.finish(document.items);
  }
  // From now on the whole file is a better way to any proof than one that skips.
  session.reached.clear();

  const outcome = {
    ...checker.outcome(),
    proofs: checker.proofs,
    checksOff: checksOffIn(source),
    checked: 'file' as const,
  };
  const response = { outcome, needsCompiler: whyCompilerDecides(document, session.environment, outcome.diagnostics) };
  if (!response.outcome.diagnostics?.some(isError)) session.passed = { bytes: source.bytes, response };
  return response;
};

/** Why the prover's verdict on this file may not be the compiler's. */
function whyCompilerDecides(
  document: Document,
  { backend, flags }: Environment,
  diagnostics: readonly Diagnostic[] = [],
): Problem | undefined {
  const isProversOwn = (message: string): boolean =>
    (backend === 'rocq-lsp' && MADE_IN_PROOF.test(message)) || isKind(message, 'pluginOutOfScope');
  const clash = diagnostics.find(
    (each) => isError(each) && typeof each.message === 'string' && isProversOwn(each.message),
  );
  if (clash) return { kind: 'oddSentence', code: document.source.lineText(clash.line), line: clash.line };
  return reasonForCompiler(document) ?? missedWarning(document, backtrackingOptions(flags).length > 0);
}

/** Undefined if its lemma now takes other variables of its section, and the text below may use it. */
async function checkProof(
  { runner, document }: Context,
  { proof, before }: { proof: Proof; before: Proof },
  suggester?: Suggester,
): Promise<Outcome<'proof'> | undefined> {
  const examined = await examine(runner, document, proof);
  const isUsed = (): boolean =>
    effectOf(proof) !== 'named' ||
    possibleMentionsOf(document, new Set(shortNamesOf(proof))).some(({ start }) => start > endOf(proof));
  if (
    !examined.errors[0] &&
    sectionsWithVariables(proof)[0] &&
    isUsed() &&
    (await typeChange(runner, before, examined))[0]
  )
    return undefined;
  const report = await describeProof(runner, examined);
  report.diagnostics?.push(...(await new Diagnoser(runner).warnings(examined.ran, examined.name)));
  const admits = (await suggester?.report(examined.reached.state, examined)) ?? report.admits;
  return { kind: 'proof', ...report, admits, checked: 'proof' };
}

async function checkLines({ runner, document }: Context, first: number, last: number): Promise<Outcome<'checked'>> {
  const { source } = document;
  const [start, end] = [source.lineStart(first), source.lineStart(last + 1)];
  const items = document.items.filter((item) => endOf(item) > start && item.statement.start < end);
  const reached = await reach(runner, document, items[0]?.index ?? 0);
  const checker = new Checker(runner, reached.state);
  for (const item of items) {
    const stop = item.sentences.findLast((sentence) => sentence.start < end)?.end ?? end;
    await checker.take(item.kind === 'proof' ? upTo(item, stop) : item, stop < endOf(item));
  }
  const outcome = checker.outcome();
  for (const error of outcome.diagnostics?.filter(isError) ?? []) startOverIfHarmed(runner, reached, error);
  return { ...outcome, ...wayTo(reached) };
}
