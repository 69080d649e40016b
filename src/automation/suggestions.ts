// Finds a tactic for each broken case that an edit has left, so that the next call can mend them all.

import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import type { AdmitReport, Goal } from '../messages/findings.js';
import { type Admit, NO_GOAL, reportAdmit } from '../script/admits.js';
import { analyse, type Analysis } from '../script/analysis.js';
import { revised } from '../script/examination.js';
import { Filling } from '../script/filling.js';
import { settingAside } from '../script/missing-cases.js';
import { isClaim } from '../script/propositions.js';
import type { Point } from '../script/slots.js';
import { solves } from '../script/solving.js';
import { type Document, isFinished, type Item } from '../syntax/document.js';
import { nameIn } from '../syntax/errors.js';
import { renamed, type Sentence } from '../syntax/sentence.js';
import { rebranchings, withNewBranch } from './branchings.js';
import { portfolioFor } from './portfolio.js';
import { neighboursOf } from './remedies.js';
import { successorsOf } from './successors.js';
import { modernised, variantsOf } from '../syntax/variants.js';

const [TACTIC_MS, CASE_MS, CHECK_MS] = [250, 1000, 6000];
const MOST_VARIANTS = 24;
const JUSTIFICATIONS = ['auto', 'easy', 'congruence', 'lia'];

export class Suggester {
  #leftMs = CHECK_MS;
  /** A lemma whose proof fails may be false, and would then close anything. */
  readonly #failing = new Set<number>();

  constructor(
    private readonly runner: Runner,
    private readonly document: Document,
  ) {}

  /** `from` is the state before the statement. */
  async report(from: State, analysis: Analysis): Promise<AdmitReport[]> {
    const reports: AdmitReport[] = [];
    this.#failing.add(analysis.proof.index);
    for (const admit of analysis.admits) {
      const started = performance.now();
      const { broken, layOut, mayFollow } = admit.gap;
      // Without bullets, a later goal may have a script of its own below the error.
      const mayHaveScript = admit.goal !== admit.gap.goals[0] && admit.step.sentences[1];
      const isWanted = broken && layOut && !mayFollow && !mayHaveScript && admit.goal !== NO_GOAL && this.#leftMs > 0;
      const suggestion = isWanted ? await this.#suggest(analysis, admit, started + CASE_MS) : undefined;
      this.#leftMs -= performance.now() - started;
      reports.push({ ...reportAdmit(admit), suggestion });
    }
    const suggestions = reports.flatMap(({ suggestion }) => suggestion ?? []);
    const isRefused = suggestions.length === reports.length && (await this.#failsWith(suggestions, from, analysis));
    return isRefused ? reports.map((each) => ({ ...each, suggestion: undefined })) : reports;
  }

  /** Rocq checks universes, shelved goals, and the variables that `Proof using` allows, only at the end of a proof. */
  async #failsWith(suggestions: readonly string[], from: State, analysis: Analysis): Promise<boolean> {
    const [{ runner }, { proof, admits }] = [this, analysis];
    if (!admits[0] || proof.terminator?.keyword === 'Proof') return false;
    const started = performance.now();
    const filling = new Filling(runner, analysis, admits);
    for (const [index, admit] of admits.entries())
      await filling.fill(admit, suggestions[index] ?? '', { seal: true, closeWith: [] });
    await filling.passOnRest();
    const mended = revised(this.document, proof, filling.splices());
    const { end } = await analyse(runner, from, { ...mended, terminator: undefined });
    const terminator = (isFinished(proof) && proof.terminator?.code) || 'Qed.';
    const { failure } = await runner.attempt(end.state, terminator, CASE_MS);
    this.#leftMs -= performance.now() - started;
    return !!failure && !failure.timedOut;
  }

  async #suggest(analysis: Analysis, admit: Admit, deadline: number): Promise<string | undefined> {
    const [{ runner }, { proof, start }] = [this, analysis];
    const point = await new Filling(runner, analysis, [admit]).pointAt(admit);
    // Which value a definition has is for its author to say.
    if (!(start && (await isClaim(runner, start))) && !(await isClaim(runner, point.state))) return undefined;
    const closes = async (at: Point, script: string): Promise<boolean> =>
      performance.now() < deadline && solves(runner, at, script, TACTIC_MS);
    const solverAt = async (at: Point, goal: Goal): Promise<string | undefined> => {
      const above = (): Item[] =>
        this.document.items.slice(0, proof.index).filter(({ index }) => !this.#failing.has(index));
      for (const tactics of [neighboursOf(proof), portfolioFor(goal, above, proof)])
        for (const tactic of tactics) if (await closes(at, tactic)) return tactic;
      return undefined;
    };
    // A filling replaces the failing sentence alone, and keeps what follows it.
    const [failing, ...rest] = admit.step.sentences;
    if (!failing || failing.structure || admit.gap.goals[1]) return solverAt(point, admit.goal);
    const gone = nameIn(admit.gap.broken?.message ?? '', 'unknownName');
    const branchings = gone ? [] : await rebranchings(runner, point.state, failing.code);
    const [, justified] = /^(.+ by )\S.*$/.exec(failing.code) ?? [];
    const justifications = justified ? JUSTIFICATIONS.map((tactic) => `${justified}${tactic}.`) : [];
    const variants = new Set(
      [...branchings, ...(await this.#variants(failing, point, gone))].slice(0, MOST_VARIANTS).concat(justifications),
    );
    for (const variant of variants)
      if (await closes(point, [variant, ...rest.map(({ code }) => code)].join(' '))) return variant;
    const branched = await withNewBranch(runner, point.state, branchings.slice(0, MOST_VARIANTS), rest);
    if (!branched) return solverAt(point, admit.goal);
    const solvers: string[] = [];
    for (const index of branched.aside) {
      const { state } = await runner.run(branched.state, `${index + 1}: {`);
      const [goal] = await runner.focused(state);
      const solver = goal && (await solverAt({ ...point, state }, goal));
      // Whatever closed the whole goal would take the place of the old cases.
      if (!solver) return undefined;
      solvers.push(solver);
    }
    return `${branched.variant} ${settingAside(branched.aside, solvers)}`;
  }

  async #variants({ code }: Sentence, { state }: Point, gone: string | undefined): Promise<string[]> {
    if (!gone) return [...variantsOf(code, () => true)];
    const successors = await successorsOf(this.runner, state, gone);
    return [
      ...modernised(code),
      ...successors.map((each) => renamed(code, (name) => (name === gone ? each : undefined))),
    ];
  }
}
