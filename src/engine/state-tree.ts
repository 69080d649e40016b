// The state tree. A state is named by its parent and the sentence that led to it; a prover's handle is only a cache.

import type { Problem } from '../messages/remarks.js';
import { type Failure, type Goals, type Handle, isLive, type Message, type OpenGoal } from '../prover/prover.js';
import type { Sentence } from '../syntax/sentence.js';

export interface SentenceFailure extends Failure {
  sentence: Sentence;
  /** What to report in place of the message, where that alone would mislead. */
  problem?: Problem;
}

/** Roughly the bytes that a state takes before its text. */
const STATE_WEIGHT = 400;
const LEAST_PRUNED_WEIGHT = 4_000_000;

export class State {
  readonly children = new Map<string, State | Failure>();
  handle?: Handle;
  /** Null outside a proof. */
  goals?: Goals | null;
  focused?: OpenGoal[];
  answers?: Map<string, Message[] | Failure>;
  /** The last operation that came here. */
  visit = 0;
  weight = STATE_WEIGHT;

  constructor(
    readonly parent?: State,
    readonly code = '',
    readonly messages: readonly Message[] = [],
  ) {}

  /** The states on the way from the root, which is left out, down to this one. */
  get ancestry(): State[] {
    const states: State[] = this.parent ? [this] : [];
    for (let past = this.parent; past?.parent; past = past.parent) states.push(past);
    return states.reverse();
  }

  /** Whether a prover holds it, or holds the start of the batch that passed through it. */
  get warm(): boolean {
    return this.handle || !this.parent ? isLive(this.handle) : this.parent.warm;
  }
}

export class StateTree {
  readonly root = new State();
  #weight = 0;
  #limit = LEAST_PRUNED_WEIGHT;

  grow(state: State, weight: number): void {
    state.weight += weight;
    this.#weight += weight;
  }

  add(parent: State, code: string, messages: readonly Message[]): State {
    const state = new State(parent, code, messages);
    parent.children.set(code, state);
    this.#weight += STATE_WEIGHT;
    this.grow(state, code.length + messages.reduce((sum, { text }) => sum + text.length, 0));
    return state;
  }

  /**
   * Once the tree has outgrown its limit, forgets the branches that were visited longest ago.
   * `floor` is the weight that the file itself needs. Says whether it has forgotten any.
   */
  prune(floor: number): boolean {
    this.#limit = LEAST_PRUNED_WEIGHT + floor * STATE_WEIGHT * 4;
    if (this.#weight <= this.#limit) return false;
    const states = [this.root];
    for (const state of states)
      for (const child of state.children.values()) if (child instanceof State) states.push(child);
    for (const { parent, visit } of states.toReversed()) if (parent) parent.visit = Math.max(parent.visit, visit);

    this.#weight = 0;
    // The sort is stable, so a parent stays ahead of its children.
    for (const state of states.sort((a, b) => b.visit - a.visit)) {
      if (this.#weight > this.#limit / 2) {
        state.parent?.children.delete(state.code);
        continue;
      }
      for (const [code, child] of state.children) if (!(child instanceof State)) state.children.delete(code);
      state.answers = state.goals = state.focused = undefined;
      this.#weight += state.weight = STATE_WEIGHT + state.code.length;
    }
    return true;
  }
}
