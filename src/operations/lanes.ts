// Checks a large file on several provers. Each lane runs one stretch in full, and admits the unobserved proofs of the rest.

import { FileSession } from '../engine/file-session.js';
import { hasDefaultUsing } from '../engine/reach.js';
import type { Runner } from '../engine/runner.js';
import { admission } from '../engine/skip-plan.js';
import type { State } from '../engine/state-tree.js';
import { type Document, endOf, type Item } from '../syntax/document.js';
import { hiddenProofs } from '../syntax/interface.js';
import type { Sentence } from '../syntax/sentence.js';
import { areCompatible, UNIVERSES_QUERY } from '../syntax/universes.js';
import { Checker } from './checker.js';

/** Of the text, for the proofs that lanes can divide. Every lane runs all the rest. */
const LEAST_SHARE = 0.3;
const ITEMS_AT_ONCE = 64;

interface Lane {
  checker: Checker;
  /** At the end of the file. */
  universes: string;
}

/**
 * `first` takes the first stretch. Resolves with the checkers of the others, if the file is right and all their
 * universe constraints are compatible. Otherwise `first` has simply come part of the way, to the index `next`.
 */
export async function checkInLanes(
  runner: Runner,
  first: Checker,
  document: Document,
  opaque: ReadonlySet<Item>,
  idleCores: number,
): Promise<{ others: Checker[] } | { next: number }> {
  const { session } = runner;
  const count = session.lanes?.length ?? idleCores;
  if (count === 0 || opaque.size === 0) return { next: 0 };
  // The variables that a proof takes must be known without running it.
  const unobserved = hiddenProofs(document, await hasDefaultUsing(runner, document));
  if (weigh(unobserved) < document.source.bytes.length * LEAST_SHARE) return { next: 0 };
  const sessions = (session.lanes ??= Array.from(
    { length: count },
    () => new FileSession(session.file, session.environment),
  ));
  const [next = 0, ...ends] = (session.laneEnds = cut(document, unobserved, count + 1, session.laneEnds));

  const giveUp = new AbortController();
  const others = Promise.all(
    sessions.map(async (own, index) => {
      own.enter(session.environment, {});
      const fork = runner.fork(own, index + 1, giveUp.signal);
      // Whatever has stopped a lane, the first meets it again and reports it.
      const lane = await runLane(
        fork,
        document,
        { opaque, unobserved },
        ends[index - 1] ?? next,
        ends[index] ?? 0,
      ).catch(() => undefined);
      fork.close();
      own.leave(document.sentences.length);
      if (!lane) giveUp.abort();
      return lane;
    }),
  );
  try {
    await first.takeAll(document, opaque, 0, next);
    const end =
      first.isClean && (await pass(runner, first.state, document.items.slice(next), unobserved, giveUp.signal));
    if (!end) giveUp.abort();
    const universes = end ? await runner.printed(end, UNIVERSES_QUERY) : '';
    // A lane may be waiting for this very prover's place.
    runner.releaseProver();
    const lanes = (await others).flatMap((lane) => lane ?? []);
    const module = session.environment.module.join('.');
    if (lanes.length === count && areCompatible([universes, ...lanes.map((lane) => lane.universes)], module))
      return { others: lanes.map(({ checker }) => checker) };
    // From now on the first prover has the whole file.
    for (const { prover } of sessions) void prover?.stop();
    session.lanes = [];
    return { next };
  } finally {
    giveUp.abort();
    await others;
  }
}

async function runLane(
  runner: Runner,
  document: Document,
  { opaque, unobserved }: Record<'opaque' | 'unobserved', ReadonlySet<Item>>,
  from: number,
  to: number,
): Promise<Lane | undefined> {
  const { items } = document;
  const start = await pass(runner, runner.root, items.slice(0, from), unobserved);
  if (!start) return undefined;
  const checker = new Checker(runner, start);
  await checker.takeAll(document, opaque, from, to);
  if (to === items.length) await checker.finish(items);
  const end = checker.isClean && (await pass(runner, checker.state, items.slice(to), unobserved));
  return end ? { checker, universes: await runner.printed(end, UNIVERSES_QUERY) } : undefined;
}

/** Undefined if anything fails. */
async function pass(
  runner: Runner,
  from: State,
  items: readonly Item[],
  unobserved: ReadonlySet<Item>,
  signal?: AbortSignal,
): Promise<State | undefined> {
  const script = (item: Item): Sentence[] =>
    item.kind === 'proof' && unobserved.has(item) ? admission(item) : item.sentences;
  let state = from;
  for (let at = 0; at < items.length; at += ITEMS_AT_ONCE) {
    const run = await runner.run(state, items.slice(at, at + ITEMS_AT_ONCE).flatMap(script));
    if (run.failure || signal?.aborted) return undefined;
    ({ state } = run);
  }
  return state;
}

/** Where each stretch ends, so that they hold equal shares of the proofs. Earlier cuts stay while they fit. */
function cut({ items }: Document, unobserved: ReadonlySet<Item>, count: number, earlier?: number[]): number[] {
  if (earlier?.at(-1) === items.length) return earlier;
  let total = 0;
  const sizes = items.map((item) => (total += unobserved.has(item) ? weigh([item]) : 0));
  const ends = Array.from(
    { length: count - 1 },
    (_, index) => sizes.findIndex((size) => size >= (total * (index + 1)) / count) + 1,
  );
  return [...ends, items.length];
}

function weigh(proofs: Iterable<Item>): number {
  return [...proofs].reduce((total, proof) => total + endOf(proof) - proof.statement.end, 0);
}
