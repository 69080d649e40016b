// Closes the goals that a repair meets in one proof, with nothing that the old proof is not known to need.

import type { Runner } from '../engine/runner.js';
import type { OpenGoal } from '../prover/prover.js';
import type { ExaminedProof } from '../script/examination.js';
import type { Point } from '../script/slots.js';
import { SOLVER_TIMEOUT_MS, solves } from '../script/solving.js';
import type { Item } from '../syntax/document.js';
import { portfolioFor } from './portfolio.js';
import { writeFound } from './search/found.js';
import type { Searcher } from './search/searcher.js';
import type { Vetting } from './vetting.js';

/** Of the time that is left, since the script may need more goals closed. */
const SEARCH_SHARE = 0.6;

export class GoalSolver {
  /** The quick ways come first for all of a proof's goals, and only then does it get this. */
  searcher?: Searcher;
  /** The goals on which the portfolio has failed, and those on which the search has. */
  readonly #resisted = { portfolio: new Set<string>(), search: new Set<string>() };

  constructor(
    private readonly runner: Runner,
    private readonly examined: ExaminedProof,
    private readonly vetting: Vetting,
    private readonly leftMs: () => number,
  ) {}

  /** A script that closes the goal: one of `first`, or else, if the goal is given, automation. */
  readonly solve = async (point: Point, first: readonly string[], goal?: OpenGoal): Promise<string | undefined> => {
    const { runner, examined, vetting, searcher } = this;
    const above = (): Item[] => examined.document.items.slice(0, examined.proof.index);
    const key = [...(goal?.hyps ?? []), goal?.conclusion].join('\n');
    const isNew = goal && !this.#resisted.portfolio.has(key);
    for (const tactic of [...first, ...(isNew ? portfolioFor(goal, above, examined.proof) : [])]) {
      if (this.leftMs() <= 0) return undefined;
      const closes = await solves(runner, point, tactic, SOLVER_TIMEOUT_MS);
      if (closes && (await vetting.acceptsStep(point, tactic))) return tactic;
    }
    this.#resisted.portfolio.add(key);
    if (!goal || !searcher || this.#resisted.search.has(key)) return undefined;
    const searched = await searcher.search(examined, above(), point, goal, this.leftMs() * SEARCH_SHARE);
    const { tactic } = await writeFound(runner, point, searched, (script) => vetting.acceptsStep(point, script));
    if (!tactic) this.#resisted.search.add(key);
    return tactic;
  };
}
