// Decides, without a prover, which earlier proofs to admit on the way to a place.

import {
  type Block,
  completeItems,
  Document,
  type Item,
  opening,
  type Proof,
  sectionsWithVariables,
} from '../syntax/document.js';
import { hasKnownVariables, type ProofOptions, skippableProofs } from '../syntax/interface.js';
import { type Joins, splitText } from '../syntax/lexer.js';
import type { Sentence } from '../syntax/sentence.js';
import { encode } from '../syntax/source.js';
import { State } from './state-tree.js';

export const ADMITTED = splitText('Admitted.');
export const ABORT = splitText('Abort.');

/** Each proof that may be skipped, with the outermost ended section, if any, whose variables it must need for that. */
export type SkipPlan = Map<Item, Block | undefined>;

/** `items` are those before the place. The plan holds for the proofs at which Rocq has these options. */
export function planSkips(items: readonly Item[], options: ProofOptions): SkipPlan {
  const plan: SkipPlan = new Map();
  const offset = items.at(-1)?.statement.end ?? 0;
  for (const proof of options.bodiesShow ? [] : skippableProofs(items)) {
    // Once its section has ended, the variables that a lemma uses are part of its type.
    const ended = sectionsWithVariables(proof).find(({ closer }) => closer && closer.start < offset);
    if (proof.body[0]) plan.set(proof, hasKnownVariables(proof, options) ? undefined : ended);
  }
  return plan;
}

export function admission(proof: Proof, variables = proof.variables?.()): Sentence[] {
  if (variables) return [proof.statement, ...splitText(`Proof using ${variables}.`), ...ADMITTED];
  return [...opening(proof), ...(proof.terminator?.keyword === 'Abort' ? ABORT : ADMITTED)];
}

/** What the way on from `first` will run if nothing fails, as far as that is known without asking Rocq. */
export function* expectedScripts(
  items: readonly Item[],
  first: Item,
  skipFirst: boolean,
  plan: SkipPlan,
  asksAt: ReadonlyMap<Item, unknown>,
): Generator<Sentence[]> {
  for (const item of completeItems(items, first.index)) {
    // Rocq is asked at these places, and a state in the middle of a batch would have to be run again.
    if (item !== first && (item.statement.keyword === 'Section' || asksAt.has(item))) return;
    if (item !== first && plan.get(item)) {
      if (items[item.index - 1]?.kind === 'proof') yield [item.statement];
      return;
    }
    const skip = item === first ? skipFirst : plan.has(item);
    yield skip && item.kind === 'proof' ? admission(item) : item.sentences;
  }
}

interface Route {
  state: State;
  /** The skippable proofs that this route ran whole, last first. */
  whole?: { item: Item; earlier: Route['whole'] };
}

/**
 * Of the ways through `items` that have been taken before, finds the one that stays warm furthest, the fullest in a tie.
 * Returns the skippable proofs that it ran whole.
 */
export function provedOnWarmRoute(
  tree: { root: State; follow: (from: State, sentences: readonly Sentence[]) => State | number | undefined },
  items: readonly Item[],
  plan: SkipPlan,
): Set<Item> {
  let best: Route = { state: tree.root };
  let routes = [best];
  for (const item of items) {
    routes = routes.flatMap((route) => {
      const full = tree.follow(route.state, item.sentences);
      const ranWhole = { ...route, whole: plan.has(item) ? { item, earlier: route.whole } : route.whole };
      if (full === 0) return [route];
      const onward: Route[] =
        full instanceof State && (item.kind === 'command' || item.terminator) ? [{ ...ranWhole, state: full }] : [];
      if (item.kind === 'proof' && (full !== undefined || plan.has(item)) && (onward.length === 0 || plan.has(item))) {
        const admitted = tree.follow(route.state, admission(item));
        if (admitted instanceof State)
          onward.push({ ...(typeof full === 'number' ? ranWhole : route), state: admitted });
      }
      return onward;
    });
    if (routes.length === 0) break;
    best = routes.find(({ state }) => state.warm) ?? best;
  }
  const whole = new Set<Item>();
  for (let link = best.whole; link; link = link.earlier) whole.add(link.item);
  return whole;
}

/** The code that leads to a state like this one, with its finished proofs admitted. Undefined if it cannot run twice. */
export function shortestWay(state: State, joins: Joins): string[] | undefined {
  const codes = state.ancestry.map(({ code }) => code);
  const { items } = new Document(encode(codes.join('\n')), '', { joins, openers: new Set() });
  if (items.some(({ statement }) => statement.keyword === 'Cd')) return undefined;
  const plan = planSkips(items, { bodiesShow: false, defaultUsing: false });
  return items
    .flatMap((item) => (item.kind === 'proof' && plan.has(item) && !plan.get(item) ? admission(item) : item.sentences))
    .map(({ code }) => code);
}
