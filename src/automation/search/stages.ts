// What a search does to a goal, in the order in which it is worth the time.

import type { Goal, SearchHit } from '../../messages/findings.js';
import type { Scored } from '../../retrieval/feature-index.js';
import { nameFeatures, statementFeatures } from '../../retrieval/features.js';
import { withoutAmbient } from '../goal-parts.js';
import type { ProofStep, Move, Node } from './graph.js';
import type { Knowledge } from './knowledge.js';
import type { TacticRunner } from './tactic-runner.js';
import {
  caseMoves,
  forwardMoves,
  hypothesesOf,
  hypothesisMoves,
  reflectionMoves,
  tidyingMoves,
  unfoldingMoves,
} from './structural.js';

/** One goal, with what has been worked out about it. */
export class SearchGoal {
  #similarSteps?: Scored<ProofStep>[];
  #candidates?: string[];

  constructor(
    readonly node: Node,
    readonly knowledge: Knowledge,
  ) {}

  get own(): Goal {
    return withoutAmbient(this.node.goal, this.knowledge.ambient);
  }

  get similarSteps(): Scored<ProofStep>[] {
    return (this.#similarSteps ??= this.knowledge.habits.nearest(
      this.node.goal,
      this.node.parents.find(({ step }) => step)?.step,
    ));
  }

  /** Adapting a step takes longer than running it, so a short list is made from few. */
  habitual(count: number): Move[] {
    return this.knowledge.habits.movesFor(this.node.goal, this.similarSteps.slice(0, 4 + count)).slice(0, count);
  }

  lemmas(prover: TacticRunner, from: number, to: number): Promise<SearchHit[]> {
    const { lemmas, name } = this.knowledge;
    const features = (): string[] => [...statementFeatures(this.own), ...nameFeatures(name)];
    this.#candidates ??= lemmas.candidates(features(), this.similarSteps.slice(0, 12), MOST_LEMMAS);
    return lemmas.inScope(prover, this.#candidates.slice(from, to));
  }
}

type Stage = (prover: TacticRunner, goal: SearchGoal) => Promise<void>;

const MOST_LEMMAS = 96;
const QUICK = ['assumption', 'reflexivity', 'done', 'discriminate', 'auto', 'congruence', 'lia'];
const THOROUGH = ['easy', 'eauto', 'tauto', 'ring', 'lra', 'now subst', 'simpl in *; lia', 'f_equal; lia', 'apply _'];
const SLOW = [
  'auto with *',
  'intuition (subst; eauto; congruence || lia)',
  'naive_solver',
  'set_solver',
  'firstorder',
  'cbv; intuition congruence',
  'nia',
  'sauto',
];
const PLUGIN_MS = 20_000;

const closing =
  (tactics: readonly string[], timeoutMs?: number): Stage =>
  (prover, { node }) =>
    prover.close(node, tactics, timeoutMs);

const closingEach = (tactics: readonly string[], timeoutMs: number): Stage[] =>
  tactics.map((tactic) => closing([tactic], timeoutMs));

const structural =
  (moves: (goal: Goal, ssreflect: boolean) => Move[]): Stage =>
  (prover, { node, own, knowledge }) =>
    prover.screen(node, moves(own, knowledge.ssreflect));

const ambient: Stage = (prover, { node, knowledge }) =>
  prover.screen(
    node,
    knowledge.lemmas.backwardMoves(
      hypothesesOf(node.goal, Infinity).filter(({ name }) => knowledge.ambient.has(name)),
      2,
    ),
  );

const habitual =
  (count: number): Stage =>
  (prover, goal) =>
    prover.play(goal.node, goal.habitual(count));

const backward =
  (from: number, to: number): Stage =>
  async (prover, goal) =>
    prover.screen(goal.node, goal.knowledge.lemmas.backwardMoves(await goal.lemmas(prover, from, to), from));

const forward =
  (from: number, to: number): Stage =>
  async (prover, goal) =>
    prover.screen(goal.node, goal.knowledge.lemmas.forwardMoves(goal.own, await goal.lemmas(prover, from, to)));

const using =
  (solver: string, count: number, timeoutMs: number): Stage =>
  async (prover, goal) => {
    const names = (await goal.lemmas(prover, 0, count)).map(({ name }) => name);
    if (names[0]) await prover.close(goal.node, [`${solver} ${names.join(', ')}`], timeoutMs);
  };

/** CoqHammer and Tactician print a script that needs no search, and that is what is kept. */
const consulting =
  (tactic: string, advice: RegExp): Stage =>
  async (prover, { node }) => {
    const output = node.path[0] ? undefined : await prover.output(node, tactic, PLUGIN_MS);
    const script = Array.isArray(output) && advice.exec(output.join(' ').replace(/\s+/g, ' '))?.[1];
    if (script) await prover.play(node, [{ tactic: script, cost: 0 }], PLUGIN_MS);
  };

/** Inside rocq-lsp, the processes that it forks never answer. */
const hammer: Stage = async (prover, goal) => {
  if (prover.runner.session.environment.backend === 'coqidetop')
    await consulting('hammer', /Replace the hammer tactic with: (.*?)\.?$/)(prover, goal);
};

export const TWIN_STAGES: readonly Stage[] = [habitual(3)];

export const STAGES: readonly Stage[] = [
  closing(QUICK),
  structural(tidyingMoves),
  habitual(5),
  structural(hypothesisMoves),
  backward(0, 6),
  closing(THOROUGH),
  structural(caseMoves),
  structural(reflectionMoves),
  structural(unfoldingMoves),
  ambient,
  habitual(16),
  backward(6, 16),
  using('eauto using', 8, 100),
  forward(0, 6),
  structural(forwardMoves),
  habitual(40),
  ...closingEach(SLOW, 150),
  hammer,
  consulting('synth', /synth with cache \((.*)\)/),
  backward(16, 32),
  using('exfalso; eauto using', 8, 100),
  using('firstorder using', 3, 150),
  using('hauto use:', 4, 500),
  forward(6, 16),
  habitual(100),
  backward(32, 48),
  backward(48, 64),
  closing(['sauto'], 2000),
  forward(16, 32),
  backward(64, 80),
  backward(80, MOST_LEMMAS),
  habitual(200),
];
