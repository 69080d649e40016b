// One prover's part in a search: runs tactics on the goals of the graph, and records what they leave.

import type { Runner } from '../../engine/runner.js';
import type { State } from '../../engine/state-tree.js';
import type { Failure } from '../../prover/prover.js';
import type { SearchGraph, Move, Node } from './graph.js';

/** What the provers of one search share. */
export interface SharedSearch {
  graph: SearchGraph;
  deadline: number;
  /** Makes a sentence of an Ltac tactic. */
  say: (tactic: string) => string;
  /** Tactics that must not be tried. */
  isBarred: (tactic: string) => boolean;
  /** By tactic, how often it has spoilt a batch. */
  strikes: Map<string, number>;
}

const [STEP_MS, BATCH_MS, SINGLY_MS] = [250, 250, 60];
const MOST_STRIKES = 3;
const MOST_GOALS = 16;
const LONGEST_CONCLUSION = 3000;

export class TacticRunner {
  constructor(
    readonly runner: Runner,
    /** Where the first goal is alone in focus. */
    readonly start: State,
    private readonly shared: SharedSearch,
  ) {}

  async stateOf({ path }: Node): Promise<State | undefined> {
    const { state, failure } = await this.runner.run(this.start, path);
    return failure ? undefined : state;
  }

  /** Each move that runs becomes an edge. */
  async play(node: Node, moves: readonly Move[], timeoutMs = STEP_MS): Promise<void> {
    for (const move of this.#untried(node, moves)) {
      node.seen.add(move.tactic);
      if (!this.#isOver(node)) await this.#run(node, move, timeoutMs);
    }
  }

  /** The same for moves of which most fail: one request finds those that do something. */
  async screen(node: Node, moves: readonly Move[]): Promise<void> {
    const trial = (tactic: string, index: number): string =>
      `try (assert_succeeds (progress (${tactic})); idtac "${index}")`;
    await this.play(node, await this.#sift(node, moves, (tactics) => tactics.map(trial).join('; '), BATCH_MS));
  }

  /** Finds the first of the tactics that proves the goal. Alone, one may take as long as all together. */
  async close(node: Node, tactics: readonly string[], timeoutMs = BATCH_MS): Promise<void> {
    const trial = (tactic: string, index: number): string => `solve [unshelve (${tactic} )]; idtac "${index}" | `;
    const moves = tactics.map((tactic) => ({ tactic, cost: 0 }));
    const closers = await this.#sift(node, moves, (some) => `first [${some.map(trial).join('')}idtac]`, timeoutMs);
    for (const move of closers) if (!node.proof) await this.#run(node, move, 2 * timeoutMs);
  }

  /** What a tactic prints, if it succeeds. */
  async output(node: Node, tactic: string, timeoutMs: number): Promise<string[] | Failure | undefined> {
    const state = this.#isOver(node) ? undefined : await this.stateOf(node);
    return state && this.runner.query(state, this.shared.say(tactic), this.#within(timeoutMs));
  }

  async #sift(
    node: Node,
    all: readonly Move[],
    batch: (tactics: string[]) => string,
    timeoutMs: number,
  ): Promise<Move[]> {
    const { strikes } = this.shared;
    const moves = this.#untried(node, all).filter(({ tactic }) => (strikes.get(tactic) ?? 0) < MOST_STRIKES);
    const answer = moves[0] && (await this.output(node, batch(moves.map(({ tactic }) => tactic)), timeoutMs));
    if (!answer) return [];
    if (Array.isArray(answer)) return moves.filter((_, index) => answer.includes(String(index)));
    const passed: Move[] = [];
    for (const move of moves) {
      const own = moves[1] ? await this.output(node, batch([move.tactic]), SINGLY_MS) : answer;
      if (Array.isArray(own)) passed.push(...(own.includes('0') ? [move] : []));
      else if (own) strikes.set(move.tactic, (strikes.get(move.tactic) ?? 0) + (own.timedOut ? 1 : MOST_STRIKES));
    }
    return passed;
  }

  async #run(node: Node, move: Move, timeoutMs: number): Promise<void> {
    const { runner, shared } = this;
    const from = await this.stateOf(node);
    const sentences = runner.split(shared.say(move.tactic));
    const run =
      from && (await runner.attempt(from, sentences, Math.max(Math.min(timeoutMs, STEP_MS), this.#within(timeoutMs))));
    const after = run && !run.failure && (await runner.goals(run.state));
    const before = after && (await runner.goals(this.start));
    if (!after || !before) return;
    // Goals that share an existential variable could not be proved apart.
    if (after.shelved.length > before.shelved.length || after.givenUp.length > before.givenUp.length) return;
    const { focused } = after;
    if (focused.length > MOST_GOALS || focused.some(({ conclusion }) => conclusion.length > LONGEST_CONCLUSION)) return;
    shared.graph.link(node, move, focused, (index) => [
      ...sentences,
      ...runner.split(isolating(index, focused.length, shared.say)),
    ]);
  }

  #untried({ seen }: Node, moves: readonly Move[]): Move[] {
    return moves.filter(
      ({ tactic }, index) =>
        !seen.has(tactic) &&
        moves.findIndex((each) => each.tactic === tactic) === index &&
        !this.shared.isBarred(tactic),
    );
  }

  #isOver(node: Node): boolean {
    return !!node.proof || !!this.shared.graph.root.proof || performance.now() >= this.shared.deadline;
  }

  #within(timeoutMs: number): number {
    return Math.max(1, Math.round(Math.min(timeoutMs, this.shared.deadline - performance.now())));
  }
}

/** Gets rid of the other goals with a term that is never checked. Behind a brace they would be printed again and again. */
export function isolating(index: number, count: number, say: SharedSearch['say']): string {
  const others = Array.from({ length: count }, (_, place) => place + 1).toSpliced(index, 1);
  return others[0] ? `${others.join(', ')}: ${say('exact_no_check Prop')}` : '';
}
