// Goes through a file's items in order, and past their errors.

import type { Suggester } from '../automation/suggestions.js';
import { admitProof } from '../engine/reach.js';
import type { Run, Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import { type AdmitReport, type Diagnostic, isError, type ProofEntry } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import type { Problem } from '../messages/remarks.js';
import { reportAdmit, type ScriptError } from '../script/admits.js';
import { analyse, isLateTerm, markFollowOns } from '../script/analysis.js';
import { nameOf } from '../script/examination.js';
import { unsolvedObligations } from '../script/obligations.js';
import { startOverIfOpens } from '../script/openers.js';
import {
  completeItems,
  type Document,
  isFinished,
  isModuleOrSection,
  type Item,
  type Proof,
} from '../syntax/document.js';
import { isKind, nameIn } from '../syntax/errors.js';
import { titleOf } from '../syntax/names.js';
import type { Sentence } from '../syntax/sentence.js';
import { FollowOnErrors } from './follow-on-errors.js';
import { forceEnd } from './force-end.js';
import { Diagnoser, errorIn } from './report.js';
import { onwardFrom } from './shortcuts.js';

export class Checker {
  readonly proofs: ProofEntry[] = [];
  readonly #diagnostics: Diagnostic[] = [];
  readonly #followOn = new FollowOnErrors();
  readonly #diagnoser: Diagnoser;
  /** Each item with the state before it. */
  readonly #passed: [Item, State][] = [];
  readonly #failed: Proof[] = [];
  #suppressed = 0;

  constructor(
    private readonly runner: Runner,
    public state: State,
    private readonly suggester?: Suggester,
  ) {
    this.#diagnoser = new Diagnoser(runner);
  }

  get isClean(): boolean {
    return this.#suppressed === 0 && !this.#diagnostics.some(isError);
  }

  /** The items from one index up to another. */
  async takeAll(document: Document, opaque: ReadonlySet<Item>, from: number, to: number): Promise<void> {
    const items = document.items.slice(0, to);
    for (const item of items.slice(from)) {
      const before = this.state;
      await this.runner.lookAhead(before, scriptsFrom(items, item));
      await this.take(item);
      if (item.kind !== 'proof' || !opaque.has(item)) continue;
      const failed = this.proofs.at(-1)?.status === 'failed';
      this.state = await onwardFrom(this.runner, document, item, before, this.state, failed);
    }
  }

  /** Adds what another has found further on. */
  join(other: Checker): void {
    for (const proof of other.proofs) this.proofs.push(proof);
    for (const diagnostic of other.#diagnostics) this.#diagnostics.push(diagnostic);
  }

  /** `cutShort` marks a proof of which only the beginning is wanted. */
  async take(item: Item, cutShort = false): Promise<void> {
    const { runner, state } = this;
    const name = item.kind === 'proof' ? await nameOf(runner, state, item) : undefined;
    const run = await runner.run(state, item.sentences);
    if (run.failure) await this.#startOverIfInProof();
    this.#passed.push([item, state]);
    this.#diagnostics.push(...(await this.#diagnoser.warnings(ranOf(item.sentences, run), name)));
    if (item.kind === 'command') {
      if (run.failure) await this.#report(item, [{ stop: run.failure, before: { state, focus: [], margin: '' } }]);
      else this.#followOn.succeeded();
      this.state = run.failure && item.statement.keyword === 'End' ? await forceEnd(runner, state, item) : run.state;
      return;
    }

    const unfinished = !item.terminator && !cutShort && !run.failure && (await runner.goals(run.state)) !== undefined;
    const failed = run.failure !== undefined || isLateTerm(item) || unfinished;
    let admits: AdmitReport[] | undefined;
    if (unfinished) {
      const problem = { kind: 'unfinishedProof', name: name ?? '' } as const;
      const stop = { sentence: item.sentences.at(-1) ?? item.statement, message: '', problem, timedOut: false };
      await this.#report(item, [{ stop, before: { state: run.state, focus: [], margin: '' } }], name);
    } else if (failed) {
      const analysis = await analyse(runner, state, item);
      const { errors } = analysis;
      markFollowOns(
        runner,
        analysis,
        this.#passed.map(([each]) => each),
        this.#failed,
      );
      // The analysis runs no `Admitted.`, which can fail too.
      const last = run.failure ? [{ stop: run.failure, before: { state: run.state, focus: [], margin: '' } }] : [];
      const isOwnFault = await this.#report(item, errors.length > 0 ? errors : last, name);
      if (isOwnFault && analysis.admits[0] && !cutShort)
        admits = (await this.suggester?.report(state, analysis)) ?? analysis.admits.map(reportAdmit);
    } else {
      this.#followOn.succeeded();
    }
    if (failed && isFinished(item)) this.#failed.push(item);
    this.state = failed ? (await admitProof(runner, state, item)).state : run.state;

    for (const proof of [item, ...item.nested]) {
      if (proof.terminator?.keyword === 'Abort' && !failed) continue;
      const status = failed ? 'failed' : isFinished(proof) ? 'proved' : 'admitted';
      const { line } = proof.statement;
      this.proofs.push(
        proof === item ? { name: name ?? '', line, status, admits } : { name: titleOf(proof), line, status },
      );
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
      (item) => isModuleOrSection(item) && item.statement.code.split(/[ .(:<]/).includes(open),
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

  /** Says whether any of the errors is more than the consequence of an earlier one. */
  async #report(item: Item, errors: readonly ScriptError[], name?: string): Promise<boolean> {
    const own = errors.filter(({ stop }) => !this.#followOn.explains(item, stop));
    this.#suppressed += errors.length - own.length;
    this.#diagnostics.push(...(await this.#diagnoser.all(own, name)));
    if (errors[0]) this.#followOn.failed(item, errors[0].stop);
    return own.length > 0;
  }
}

function ranOf(sentences: readonly Sentence[], { states }: Run): [Sentence, State][] {
  return sentences.flatMap((sentence, index): [Sentence, State][] => {
    const state = states[index];
    return state?.messages.length ? [[sentence, state]] : [];
  });
}

function* scriptsFrom(items: readonly Item[], first: Item): Generator<Sentence[]> {
  for (const { sentences } of completeItems(items, first.index)) yield sentences;
}
