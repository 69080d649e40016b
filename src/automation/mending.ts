// Searches for the smallest edits with which a broken proof runs to its end.

import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import { type ExaminedProof, revised } from '../script/examination.js';
import { arePropositions } from '../script/propositions.js';
import { type Document, isFinished, opening, type Proof } from '../syntax/document.js';
import { isKind, lostNameIn } from '../syntax/errors.js';
import { removal } from '../syntax/layout.js';
import type { Splice } from '../syntax/source.js';
import { GoalSolver } from './goal-solver.js';
import { type Breakage, type Clues, type Edit, Remedies } from './remedies.js';
import type { Searcher } from './search/searcher.js';
import type { Vetting } from './vetting.js';

/** For one sentence of a script that is being tried. */
const SENTENCE_TIMEOUT_MS = 3000;
/** Of the edits in a group that get further, how many are followed up. */
const BREADTH = 2;
const MOST_STALLS = 3;
/** Of the steps that are dropped in one place, and of those among them that still run. */
const [MOST_SURPLUS, MOST_EARLIER] = [6, 3];
/** Of a proof's time, at most. The rest is for automation on the whole proof, and for a search on its goals. */
const EDITING_SHARE = 0.65;

/** If it is not whole, only names that have gone have been replaced, and it fails further on than it did. */
export interface Mended {
  proof: Proof;
  isWhole: boolean;
}

export class Mender {
  #deadline = 0;

  /** What it learns of renamed names goes into `clues`, for the proofs that follow. */
  constructor(
    private readonly runner: Runner,
    private readonly clues: Omit<Clues, 'solve'>,
    private readonly searcher: Searcher,
    private readonly searchMs: number,
    /** The time at which the whole job must end. */
    private readonly endsAt = Infinity,
  ) {}

  async mend(examined: ExaminedProof, vetting: Vetting): Promise<Mended | undefined> {
    const { document, proof } = examined;
    const from = examined.reached.state;
    const solver = new GoalSolver(this.runner, examined, vetting, () => this.#leftMs);
    const { solve } = solver;
    const first = await this.#run(from, proof);
    if (!first || first.failure.sentence === proof.statement) return undefined;
    let furthest = first;
    // The old lemma makes a smaller change than automation would.
    let awaitsLastResort = false;
    // An admitted proof accepts any script.
    const isFree = isFinished(proof);
    const search = async (breakage: Breakage, stalls: number, isPorted: boolean): Promise<Proof | undefined> => {
      const remedies = new Remedies(this.runner, breakage, { ...this.clues, solve });
      awaitsLastResort ||= this.clues.withLastResort.includes(lostNameIn(breakage.failure.message) ?? '');
      for (const edits of isFree && !awaitsLastResort
        ? [remedies.missingCases(), ...remedies.slight(), ...remedies.further()]
        : remedies.slight()) {
        const advances: (Breakage & Edit)[] = [];
        for await (const edit of edits) {
          if (this.#leftMs <= 0) return undefined;
          const edited = revised(document, breakage.proof, edit.splices);
          const next = await this.#run(from, edited);
          if (!next && (await vetting.accepts(edited))) return this.#learn(edit, edited);
          if (
            next &&
            !edit.isFinal &&
            (remaining(next) < remaining(breakage) || (stalls < MOST_STALLS && mendsName(breakage, next)))
          )
            advances.push({ ...next, ...edit });
        }
        for (const next of advances.sort((a, b) => remaining(a) - remaining(b)).slice(0, BREADTH)) {
          const isOnlyPorted = isPorted && !!next.isSuccession;
          if (isOnlyPorted && remaining(next) < remaining(furthest)) furthest = next;
          const whole = await search(next, remaining(next) < remaining(breakage) ? 0 : stalls + 1, isOnlyPorted);
          if (whole) return this.#learn(next, whole);
        }
      }
      return undefined;
    };
    const anew = async (): Promise<Proof | undefined> => {
      const edited = await this.#anew(from, document, first, solve);
      return edited && (await vetting.accepts(edited)) ? edited : undefined;
    };
    const started = performance.now();
    this.#deadline = started + this.searchMs * EDITING_SHARE;
    let whole = await search(first, 0, await arePropositions(this.runner, first.states[1] ?? from));
    this.#deadline = Math.max(started + this.searchMs, performance.now() + this.searchMs * (1 - EDITING_SHARE));
    if (isFree && !awaitsLastResort) {
      whole ??= await this.#withoutSurplus(from, document, furthest, vetting);
      whole ??= await anew();
      solver.searcher = this.searcher;
      whole ??= await search(furthest, 0, false);
      whole ??= await anew();
    }
    return (whole ?? furthest !== first) ? { proof: whole ?? furthest.proof, isWhole: !!whole } : undefined;
  }

  get isOutOfTime(): boolean {
    return Date.now() > this.endsAt;
  }

  get #leftMs(): number {
    return Math.min(this.#deadline - performance.now(), this.endsAt - Date.now());
  }

  /** Automation that has grown stronger leaves steps without their goals, often in many places of one script. */
  async #withoutSurplus(
    from: State,
    document: Document,
    broken: Breakage,
    vetting: Vetting,
  ): Promise<Proof | undefined> {
    for (let breakage: Breakage | undefined = broken; breakage;) {
      const tried: Breakage[] = [];
      for (const splices of surplusRuns(breakage)) {
        if (this.#leftMs <= 0) return undefined;
        const edited = revised(document, breakage.proof, splices);
        const next = await this.#run(from, edited);
        if (!next) return (await vetting.accepts(edited)) ? edited : undefined;
        // It counts only if a step that stays has run.
        if (next.states.length > breakage.states.length) tried.push(next);
      }
      [breakage] = tried.sort((a, b) => b.states.length - a.states.length);
    }
    return undefined;
  }

  async #anew(
    from: State,
    document: Document,
    { proof, states }: Breakage,
    solve: Clues['solve'],
  ): Promise<Proof | undefined> {
    const [first, last, state] = [proof.body[0], proof.body.at(-1), states[opening(proof).length]];
    const [goal] = state ? await this.runner.focused(state) : [];
    const text = state && goal && (await solve({ state, focus: [], margin: '' }, [], goal));
    const edited = first && last && text && revised(document, proof, [{ start: first.start, end: last.end, text }]);
    return edited && !(await this.#run(from, edited)) ? edited : undefined;
  }

  /** Undefined if it runs to its end. */
  async #run(from: State, proof: Proof): Promise<Breakage | undefined> {
    const { states, failure } = await this.runner.attempt(from, proof.sentences, SENTENCE_TIMEOUT_MS);
    return failure && { proof, states: [from, ...states], failure };
  }

  #learn({ renaming }: Edit, proof: Proof): Proof {
    const { renamed } = this.clues;
    if (renaming) renamed.set(renaming[0], [...new Set([renaming[1], ...(renamed.get(renaming[0]) ?? [])])]);
    return proof;
  }
}

/** Ways to drop some steps in a row, of which one is the step that fails. */
function* surplusRuns({ proof, failure }: Breakage): Iterable<Splice[]> {
  const { body, statement } = proof;
  const at = body.indexOf(failure.sentence);
  for (let count = 1; at >= 0 && count <= MOST_SURPLUS; count++)
    for (let first = at; first > at - Math.min(count, MOST_EARLIER) && first >= 0; first--) {
      const run = body.slice(first, first + count);
      if (run.length < count || run.some(({ structure, keyword }) => structure ?? keyword)) continue;
      yield [removal(statement.source, { start: run[0]?.start ?? 0, end: run.at(-1)?.end ?? 0 })];
    }
}

function remaining({ proof, states }: Breakage): number {
  return proof.sentences.length - states.length;
}

/** One sentence may hold several names that have gone, or one that has also changed. */
function mendsName(before: Breakage, after: Breakage): boolean {
  const [gone, next] = [before, after].map(({ failure }) => lostNameIn(failure.message));
  const isBranching =
    isKind(before.failure.message, 'wrongBranches') && after.failure.message !== before.failure.message;
  return (
    remaining(after) === remaining(before) &&
    (gone ? next !== gone && !isKind(after.failure.message, 'syntax') : isBranching)
  );
}
