// Checks a file, a range of lines, or one proof.

import type { Environment } from '../messages/environment.js';
import { type Diagnostic, isError, type ProofEntry } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import type { Problem } from '../messages/remarks.js';
import { isKind, nameIn } from '../syntax/errors.js';
import { ignoredOptions } from '../prover/lsp-flags.js';
import { backtrackingOptions } from '../prover/prover.js';
import { soleEditedProof } from '../syntax/changes.js';
import { reasonForCompiler, scopedRequire } from '../syntax/compiler-only.js';
import { completeItems, type Document, endOf, isFinished, type Item, type Proof } from '../syntax/document.js';
import { titleOf } from '../syntax/names.js';
import type { Sentence } from '../syntax/sentence.js';
import { analyse, isLateTerm, type ScriptError, upTo } from '../script/analysis.js';
import { forceEnd } from './force-end.js';
import { FollowOnErrors } from './follow-on-errors.js';
import { unsolvedObligations } from '../script/obligations.js';
import { admitProof, reach } from '../engine/reach.js';
import { describeProof, Diagnoser, errorIn, warningsOf, wayTo } from './report.js';
import type { Run, Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import { examine, nameOf } from '../script/examination.js';
import { startOverIfOpens } from '../script/openers.js';
import { checksOffIn } from '../syntax/outline.js';
import type { Context, Handler } from './context.js';

export const check: Handler<'check'> = async (context, { lines, previous }) => {
  if (lines) return { outcome: await checkLines(context, lines.first, lines.last) };
  const { runner, document } = context;
  const edited = previous === undefined ? undefined : soleEditedProof(previous, document);
  if (edited) return { outcome: await checkProof(context, edited) };

  const checker = new Checker(runner, runner.root);
  for (const item of document.items) {
    await runner.lookAhead(checker.state, scriptsFrom(document, item));
    await checker.take(item);
  }
  await checker.finish(document.items);
  // From now on the whole file is a better way to any proof than one that skips.
  runner.session.reached.clear();

  const doubt = doubtAbout(document, runner.session.environment);
  return {
    outcome: { ...checker.outcome(), proofs: checker.proofs, checksOff: checksOffIn(document.source), checked: 'file' },
    doubt,
  };
};

function* scriptsFrom({ items }: Document, first: Item): Generator<Sentence[]> {
  for (const { sentences } of completeItems(items, first.index)) yield sentences;
}

/** Why the prover's verdict on this file may not be the compiler's. */
function doubtAbout(document: Document, { backend, flags }: Environment): Problem | undefined {
  const [ignored] = backend === 'rocq-lsp' ? ignoredOptions(flags) : [];
  if (ignored) return { kind: 'oddFlag', flag: ignored };
  const warningSilenced = backtrackingOptions(flags).length > 0;
  return reasonForCompiler(document) ?? (warningSilenced ? scopedRequire(document) : undefined);
}

async function checkProof({ runner, document }: Context, proof: Proof): Promise<Outcome<'proof'>> {
  const examined = await examine(runner, document, proof);
  const report = await describeProof(runner, examined);
  report.diagnostics?.push(...warningsOf(examined.ran, examined.name));
  return { kind: 'proof', ...report, checked: 'proof' };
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
  return { ...checker.outcome(), ...wayTo(reached) };
}

/** Goes through items in order, and past their errors. */
class Checker {
  readonly proofs: ProofEntry[] = [];
  readonly #diagnostics: Diagnostic[] = [];
  readonly #followOn = new FollowOnErrors();
  readonly #diagnoser: Diagnoser;
  /** Each item with the state before it. */
  readonly #passed: [Item, State][] = [];
  #suppressed = 0;

  constructor(
    private readonly runner: Runner,
    public state: State,
  ) {
    this.#diagnoser = new Diagnoser(runner);
  }

  /** `cutShort` marks a proof of which only the beginning is wanted. */
  async take(item: Item, cutShort = false): Promise<void> {
    const { runner, state } = this;
    const name = item.kind === 'proof' ? await nameOf(runner, state, item) : undefined;
    const run = await runner.run(state, item.sentences);
    if (run.failure) await this.#startOverIfInProof();
    this.#passed.push([item, state]);
    this.#diagnostics.push(...warningsOf(ranOf(item.sentences, run), name));
    if (item.kind === 'command') {
      if (run.failure) await this.#report(item, [{ stop: run.failure, before: { state, focus: [], margin: '' } }]);
      else this.#followOn.succeeded();
      this.state = run.failure && item.statement.keyword === 'End' ? await forceEnd(runner, state, item) : run.state;
      return;
    }

    const unfinished = !item.terminator && !cutShort && !run.failure && (await runner.goals(run.state)) !== undefined;
    const failed = run.failure !== undefined || isLateTerm(item) || unfinished;
    if (unfinished) {
      const problem = { kind: 'unfinishedProof', name: name ?? '' } as const;
      const stop = { sentence: item.sentences.at(-1) ?? item.statement, message: '', problem, timedOut: false };
      await this.#report(item, [{ stop, before: { state: run.state, focus: [], margin: '' } }], name);
    } else if (failed) {
      const { errors } = await analyse(runner, state, item);
      // The analysis runs no `Admitted.`, which can fail too.
      const last = run.failure ? [{ stop: run.failure, before: { state: run.state, focus: [], margin: '' } }] : [];
      await this.#report(item, errors.length > 0 ? errors : last, name);
    } else {
      this.#followOn.succeeded();
    }
    this.state = failed ? (await admitProof(runner, state, item)).state : run.state;

    for (const proof of [item, ...item.nested]) {
      if (proof.terminator?.keyword === 'Abort' && !failed) continue;
      const status = failed ? 'failed' : isFinished(proof) ? 'proved' : 'admitted';
      this.proofs.push({ name: proof === item ? (name ?? '') : titleOf(proof), line: proof.statement.line, status });
    }
  }

  /** Both provers accept a file that ends with something left open, and the compiler does not. */
  async finish(items: readonly Item[]): Promise<void> {
    const { runner, state } = this;
    const last = items.at(-1)?.sentences.at(-1);
    if (!last || last.lacks) return;
    const complain = (problem: Problem, sentence = last): void =>
      void this.#diagnostics.push(errorIn(sentence, problem));
    await this.#startOverIfInProof();
    if (await runner.goals(state)) return complain({ kind: 'proofLeftOpen' });

    const obligations = await unsolvedObligations(runner, state);
    if (obligations.length > 0) complain({ kind: 'obligationsLeft', names: obligations });
    const probe = await runner.run(state, 'End rocq_quarry_probe.');
    if (isKind(probe.failure?.message ?? '', 'nothingToEnd')) return;
    const open = nameIn(probe.failure?.message ?? '', 'blockInTheWay') ?? '';
    if (this.#followOn.leftOpen(open)) return void this.#suppressed++;
    const opener = items.findLast(
      ({ statement }) =>
        /^(?:Section|Module)$/.test(statement.keyword) && statement.code.split(/[ .(:<]/).includes(open),
    );
    complain({ kind: 'blockLeftOpen', name: open }, opener?.statement);
  }

  outcome(): Outcome<'checked'> {
    const diagnostics = this.#diagnostics.toSorted(
      (a, b) => Number(isError(b)) - Number(isError(a)) || a.line - b.line,
    );
    const admitted = this.proofs.filter(({ status }) => status === 'admitted').length;
    return { kind: 'checked', diagnostics, admitted, suppressed: this.#suppressed };
  }

  /** Between items no proof should be open. If one is, a command opened it. */
  async #startOverIfInProof(): Promise<void> {
    if (!this.#passed[0] || !(await this.runner.goals(this.state))) return;
    for (const [item, before] of this.#passed.toReversed()) await startOverIfOpens(this.runner, before, item);
  }

  async #report(item: Item, errors: readonly ScriptError[], name?: string): Promise<void> {
    const own = errors.filter(({ stop }) => !this.#followOn.explains(item, stop));
    this.#suppressed += errors.length - own.length;
    this.#diagnostics.push(...(await this.#diagnoser.all(own, name)));
    if (errors[0]) this.#followOn.failed(item, errors[0].stop);
  }
}

function ranOf(sentences: readonly Sentence[], { states }: Run): [Sentence, State][] {
  return sentences.flatMap((sentence, index): [Sentence, State][] => {
    const state = states[index];
    return state?.messages.length ? [[sentence, state]] : [];
  });
}
