// Gets to a place in a file quickly, by admitting the earlier proofs that cannot affect it.

import {
  type Block,
  completeItems,
  declaresUsing,
  type Document,
  isOpaque,
  type Item,
  opening,
  type Proof,
  sectionsWithVariables,
} from '../syntax/document.js';
import { THEOREMS } from '../syntax/keywords.js';
import { splitText } from '../syntax/lexer.js';
import type { Sentence } from '../syntax/sentence.js';
import type { Runner, SentenceFailure } from './runner.js';
import { SectionVariables } from './section-variables.js';
import { StartOver } from './file-session.js';
import { State } from './state-tree.js';

export interface Reached {
  state: State;
  skipped: boolean;
  /** Commands and statements on the way that failed, and so declared nothing. */
  failures: SentenceFailure[];
}

const MOST_DESTINATIONS = 16;
const ADMITTED = splitText('Admitted.');
const ABORT = splitText('Abort.');

/** An admitted lemma depends on every section variable, and has universes of its own. */
const HARMED_BY_SKIPPING = /depends on the variable|used but not declared|Universe instance|[Uu]niverse.* unbound/;

/**
 * The state before the item with that index; the item count means the end of the file.
 * `needed` marks proofs whose terms the caller is going to look at.
 */
export async function reach(
  runner: Runner,
  document: Document,
  index: number,
  needed?: (proof: Proof) => boolean,
): Promise<Reached> {
  const target = needed ? undefined : document.items[index];
  const destinations = runner.session.reached;
  const prefix = document.source.bytes.slice(0, target?.statement.start);
  const known = target && destinations.get(prefix.length);
  if (known?.prefix === prefix && known.reached.state.warm) return known.reached;

  const items = document.items.slice(0, index);
  const skippable = await skippableProofs(runner, document, index);
  for (const proof of needed ? document.proofs.filter(needed) : []) skippable.delete(proof);
  for (const proof of provedOnWarmRoute(runner, items, skippable)) skippable.delete(proof);
  const reached: Reached = { state: runner.root, skipped: false, failures: [] };
  const variables = new SectionVariables(runner);
  for (const item of items) {
    let skip = skippable.has(item);
    const ended = skippable.get(item);
    if (item.kind === 'command' || item.statement.keyword === 'Let') variables.pass(item.statement, reached.state);
    else if (skip && ended) skip = await variables.allNeeded(item, ended, reached.state);
    await runner.lookAhead(reached.state, expectedScripts(items, item, skip, skippable));
    const run = skip ? undefined : await runner.run(reached.state, item.sentences);
    if (run?.failure) startOverIfHarmed(runner, reached, run.failure);
    if (run?.failure?.sentence === item.statement) reached.failures.push(run.failure);
    else if (run && !run.failure && (item.kind === 'command' || item.terminator)) reached.state = run.state;
    else if (item.kind === 'proof') {
      const admitted = await admitProof(runner, reached.state, item);
      if (admitted.failure) startOverIfHarmed(runner, reached, admitted.failure);
      if (admitted.failure) reached.failures.push(admitted.failure);
      reached.state = admitted.state;
      reached.skipped ||= skip;
    }
  }
  if (target && reached.failures.length === 0) {
    if (destinations.size >= MOST_DESTINATIONS) destinations.clear();
    destinations.set(prefix.length, { prefix, reached });
  }
  return reached;
}

/** Takes a proof's statement on trust. */
export async function admitProof(
  runner: Runner,
  from: State,
  proof: Proof,
): Promise<{ state: State; failure?: SentenceFailure }> {
  const run = await runner.run(from, admission(proof));
  if (!run.failure) return run;
  const [stated] = run.states;
  if (!stated) return { state: from, failure: run.failure };
  // The `Proof` sentence is at fault, or the statement opened no proof after all.
  const bare = await runner.run(stated, ADMITTED);
  if (!bare.failure) return bare;
  return { state: (await runner.run(stated, ABORT)).state };
}

export function startOverIfHarmed(runner: Runner, reached: Reached, { message }: SentenceFailure): void {
  if (!reached.skipped || !HARMED_BY_SKIPPING.test(message)) return;
  runner.session.skippingHarms = true;
  runner.session.reached.clear();
  throw new StartOver();
}

function admission(proof: Proof): Sentence[] {
  return [...opening(proof), ...(proof.terminator?.keyword === 'Abort' ? ABORT : ADMITTED)];
}

/** Each proof that may be skipped, with the outermost ended section, if any, whose variables it must need for that. */
type Skippable = Map<Item, Block | undefined>;

/** What the way on from `first` will run if nothing fails, as far as that is known without asking Rocq. */
function* expectedScripts(
  items: readonly Item[],
  first: Item,
  skipFirst: boolean,
  skippable: Skippable,
): Generator<Sentence[]> {
  for (const item of completeItems(items, first.index)) {
    // `SectionVariables` asks at these places, and a state in the middle of a batch would have to be run again.
    if (item !== first && item.statement.keyword === 'Section') return;
    if (item !== first && skippable.get(item)) {
      if (items[item.index - 1]?.kind === 'proof') yield [item.statement];
      return;
    }
    const skip = item === first ? skipFirst : skippable.has(item);
    yield skip && item.kind === 'proof' ? admission(item) : item.sentences;
  }
}

async function skippableProofs(runner: Runner, document: Document, index: number): Promise<Skippable> {
  const skippable: Skippable = new Map();
  if (runner.session.skippingHarms) return skippable;
  const offset = document.items[index]?.statement.start ?? Infinity;
  let defaultUsing: boolean | undefined;
  for (const item of document.items.slice(0, index)) {
    if (item.kind !== 'proof' || item.body.length === 0 || !isOpaque(item)) continue;
    const { keyword, head } = item.statement;
    if (!THEOREMS.has(keyword) && !/^(?:Example|Instance|Definition)$/.test(keyword)) continue;
    if (/[Pp]rogram/.test(head.attributes)) continue;
    // Once its section has ended, the variables that a lemma uses are part of its type.
    const ended = sectionsWithVariables(item).find(({ closer }) => closer && closer.start < offset);
    const pinned =
      !ended || declaresUsing(item) || (item.header && (defaultUsing ??= await hasDefaultUsing(runner, document)));
    skippable.set(item, pinned ? undefined : ended);
  }
  return skippable;
}

/** Whether the file's opening commands, or what they import, set a default `Proof using` for all of it. */
async function hasDefaultUsing(runner: Runner, { items, source }: Document): Promise<boolean> {
  if (/Unset\s+Default\s+Proof\s+Using/.test(source.bytes)) return false;
  let state = runner.root;
  for (const item of items) {
    if (item.kind === 'proof' || /^(?:Section|Module)$/.test(item.statement.keyword)) break;
    ({ state } = await runner.run(state, item.sentences));
  }
  return /is "[^"]/.test(await runner.printed(state, 'Test Default Proof Using.'));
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
function provedOnWarmRoute(runner: Runner, items: readonly Item[], skippable: Skippable): Set<Item> {
  let best: Route = { state: runner.root };
  let routes = [best];
  for (const item of items) {
    routes = routes.flatMap((route) => {
      const full = runner.follow(route.state, item.sentences);
      const ranWhole = { ...route, whole: skippable.has(item) ? { item, earlier: route.whole } : route.whole };
      if (full === 0) return [route];
      const onward: Route[] =
        full instanceof State && (item.kind === 'command' || item.terminator) ? [{ ...ranWhole, state: full }] : [];
      if (
        item.kind === 'proof' &&
        (full !== undefined || skippable.has(item)) &&
        (onward.length === 0 || skippable.has(item))
      ) {
        const admitted = runner.follow(route.state, admission(item));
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
