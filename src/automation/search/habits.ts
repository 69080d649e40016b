// Predicts tactics for a goal from those that other proofs used on like goals.

import type { Goal } from '../../messages/findings.js';
import { remember } from '../../messages/remember.js';
import type { Example } from '../../retrieval/examples.js';
import { FeatureIndex, type Scored } from '../../retrieval/feature-index.js';
import { goalFeatures } from '../../retrieval/features.js';
import type { Theorem } from '../../retrieval/theorems.js';
import { adapted, analogyOf, partsOf } from './adaptation.js';
import type { ProofStep, Move } from './graph.js';

const NEIGHBOURS = 40;
/** For a step of the proof that the last move imitated, and for the very next step of that. */
const [SAME_PROOF, NEXT_STEP] = [0.1, 0.35];
/** The share of a tactic's weight that its next adaptation gets, and that each of its parts gets. */
const [VARIANT, PART] = [0.5, 0.25];
const SHARPNESS = 4;
const LEAST_COST = 0.15;
/** A step from a goal that is less like than this costs the difference. */
const CLOSE = 0.8;

export class Habits {
  readonly #index = new FeatureIndex<ProofStep>();

  /** `name` is that of the theorem to be proved. */
  constructor(private readonly name: string) {}

  /** Where the goals are not known, the statement stands for each. */
  learn(theorem: Theorem, examples: readonly Example[], bonus: number): void {
    for (const [index, { tactic, goal }] of examples.entries()) {
      const step = {
        tactic: withoutSelector(tactic),
        goal,
        theorem,
        index,
        bonus: goal || !index ? bonus : bonus - 0.1,
      };
      this.#index.add(step, goal ? goalFeatures(goal) : theorem.features);
    }
  }

  /** `last` is the step that the move to this goal imitated. */
  nearest(goal: Goal, last: ProofStep | undefined): Scored<ProofStep>[] {
    return this.#index.nearest(goalFeatures(goal), NEIGHBOURS, (score, { theorem, index, bonus }) => {
      if (theorem !== last?.theorem || index <= last.index) return score + bonus;
      return score + bonus + (index === last.index + 1 ? NEXT_STEP : SAME_PROOF);
    });
  }

  /** Likeliest first. */
  movesFor(goal: Goal, similarSteps: readonly Scored<ProofStep>[]): Move[] {
    const votes = new Map<string, { weight: number; score: number; step?: ProofStep }>();
    const vote = (tactic: string, weight: number, score: number, step?: ProofStep): void => {
      const entry = remember(votes, tactic, () => ({ weight: 0, score, step }));
      entry.weight += weight;
    };
    for (const { item, score } of similarSteps) {
      const variants = adapted(item.tactic, item.goal, goal, analogyOf(item.theorem.name, this.name));
      for (const [rank, variant] of variants.entries()) {
        const weight = score ** SHARPNESS * VARIANT ** rank;
        vote(variant, weight, score, item);
        for (const part of rank < 2 ? partsOf(variant) : []) vote(part, weight * PART, score);
      }
    }
    return [...votes]
      .sort(([, a], [, b]) => b.weight - a.weight)
      .map(([tactic, { step, score }], rank) => ({
        tactic,
        step,
        cost: LEAST_COST + 0.3 * Math.log(1 + rank) + Math.max(0, CLOSE - score),
      }));
  }
}

function withoutSelector(code: string): string {
  return code.replace(/^(?:all|par|\d[\d ,-]*) ?: ?|\.+$/g, '');
}
