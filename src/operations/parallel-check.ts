// Checks a large file on several provers. Each runs one stretch in full, and admits the unobserved proofs of the rest.

import { FileSession } from '../engine/file-session.js';
import { optionsAt } from '../engine/reach.js';
import type { Runner } from '../engine/runner.js';
import { admission } from '../engine/skip-plan.js';
import type { State } from '../engine/state-tree.js';
import { type Document, endOf, type Item, type Proof } from '../syntax/document.js';
import { hiddenProofs, placesToAsk } from '../syntax/interface.js';
import { areCompatible, UNIVERSES_QUERY } from '../questions/universes.js';
import { qualifiedNames } from '../syntax/names.js';
import { Checker } from './checker.js';

/** Of the text, for the proofs that provers can divide. Every prover runs all the rest. */
const LEAST_SHARE = 0.3;
const ITEMS_AT_ONCE = 64;

interface CheckedStretch {
  checker: Checker;
  /** At the end of the file. */
  universes: string;
  /** Undefined if Rocq would not say. */
  types?: string;
}

/**
 * `first` takes the first stretch. Resolves with the checkers of the others, if the file is right and all their
 * universe constraints are compatible. Otherwise `first` has simply come part of the way, to the index `next`.
 */
export async function checkInParallel(
  runner: Runner,
  first: Checker,
  document: Document,
  opaque: ReadonlySet<Item>,
  idleCores: number,
): Promise<{ others: Checker[] } | { next: number }> {
  const { session } = runner;
  const count = session.checkers?.length ?? idleCores;
  const isWorthDividing = (proofs: Iterable<Item>): boolean =>
    weigh(proofs) >= document.source.bytes.length * LEAST_SHARE;
  if (count === 0 || !isWorthDividing(opaque)) return { next: 0 };
  const sessions = (session.checkers ??= Array.from(
    { length: count },
    () => new FileSession(session.file, session.environment),
  ));
  const giveUp = new AbortController();
  const forks = sessions.map((own, index) => {
    own.enter(session.environment, {});
    return runner.fork(own, index + 1, giveUp.signal);
  });
  // All load the imports at once. The options at the top of the file then tell well enough how to divide it.
  const top = document.items.findIndex(({ kind, blocks }) => kind === 'proof' || blocks[0]);
  const preamble = document.items.slice(0, top).flatMap(({ sentences }) => sentences);
  const division = runner.run(runner.root, preamble).then(async ({ state }) => {
    const unobserved = await unobservedAt(runner, document, state);
    return isWorthDividing(unobserved)
      ? (session.stretchEnds = cut(document, unobserved, count + 1, session.stretchEnds))
      : [];
  });
  const others = Promise.all(
    forks.map(async (fork, index) => {
      // Whatever has stopped another prover, the first meets it again and reports it.
      const stretch = await fork
        .run(fork.root, preamble)
        .then(() => division)
        .then((ends) =>
          ends[0] ? checkStretch(fork, document, opaque, ends[index] ?? 0, ends[index + 1] ?? 0) : undefined,
        )
        .catch(() => undefined);
      fork.close();
      fork.session.leave(document.sentences.length);
      if (!stretch) giveUp.abort();
      return stretch;
    }),
  );
  try {
    const [next = 0] = await division;
    await first.takeAll(document, opaque, 0, next);
    const end =
      next > 0 &&
      first.isClean &&
      (await pass(runner, first.state, document, document.items.slice(next), opaque, giveUp.signal));
    if (!end) giveUp.abort();
    const universes = end ? await runner.printed(end, UNIVERSES_QUERY) : '';
    const types = end ? await rememberedTypes(runner, document, end) : '';
    // Another stretch may be waiting for this very prover's place.
    runner.releaseProver();
    const stretches = (await others).flatMap((stretch) => stretch ?? []);
    const module = session.environment.module.join('.');
    if (
      stretches.length === count &&
      stretches.every((stretch) => types !== undefined && stretch.types === types) &&
      areCompatible([universes, ...stretches.map((stretch) => stretch.universes)], module)
    )
      return { others: stretches.map(({ checker }) => checker) };
    // From now on the first prover has the whole file.
    for (const { prover } of sessions) void prover?.stop();
    session.checkers = [];
    return { next };
  } finally {
    giveUp.abort();
    await others;
  }
}

async function checkStretch(
  runner: Runner,
  document: Document,
  opaque: ReadonlySet<Item>,
  from: number,
  to: number,
): Promise<CheckedStretch | undefined> {
  const { items } = document;
  const start = await pass(runner, runner.root, document, items.slice(0, from), opaque);
  if (!start) return undefined;
  const checker = new Checker(runner, start);
  await checker.takeAll(document, opaque, from, to);
  if (to === items.length) await checker.finish(items);
  const end = checker.isClean && (await pass(runner, checker.state, document, items.slice(to), opaque));
  if (!end) return undefined;
  const universes = await runner.printed(end, UNIVERSES_QUERY);
  return { checker, universes, types: await rememberedTypes(runner, document, end) };
}

/** One prover has run each of these proofs, and the others have admitted it with the variables that it once took. */
async function rememberedTypes(runner: Runner, { proofs }: Document, end: State): Promise<string | undefined> {
  const names = proofs.filter((each) => each.variables?.() && isNamedAtEnd(each)).flatMap(qualifiedNames);
  const checks = names.map((name) => `Check @${[...runner.session.environment.module, name].join('.')}.`);
  return checks[0] ? (await runner.printed(end, checks.join(' '))) || undefined : '';
}

function isNamedAtEnd(proof: Proof): boolean {
  return !!qualifiedNames(proof)[0] && proof.blocks.every(({ kind }) => kind === 'Section');
}

/** A query, or a step under `Succeed`, can fail for a universe constraint and yet leave none, so every prover runs it. */
async function unobservedAt(runner: Runner, document: Document, state: State): Promise<ReadonlySet<Item>> {
  const hidden = [...hiddenProofs(document, await optionsAt(runner, state))];
  return new Set(
    hidden.filter(
      (item) =>
        item.kind === 'proof' &&
        !item.body.some(({ keyword, undone }) => keyword || undone) &&
        (!item.variables?.() || isNamedAtEnd(item)),
    ),
  );
}

/** Undefined if anything fails. */
async function pass(
  runner: Runner,
  from: State,
  document: Document,
  items: readonly Item[],
  opaque: ReadonlySet<Item>,
  signal?: AbortSignal,
): Promise<State | undefined> {
  const asksAt = placesToAsk(items, opaque);
  let [state, unobserved]: [State, ReadonlySet<Item>] = [from, new Set()];
  for (let at = 0, first; (first = items[at]);) {
    if (asksAt.has(first)) unobserved = await unobservedAt(runner, document, state);
    const batch = items.slice(at, at + ITEMS_AT_ONCE);
    const next = batch.findIndex((item, index) => index > 0 && asksAt.has(item));
    if (next > 0) batch.length = next;
    const run = await runner.run(
      state,
      batch.flatMap((item) => (item.kind === 'proof' && unobserved.has(item) ? admission(item) : item.sentences)),
    );
    if (run.failure || signal?.aborted) return undefined;
    [state, at] = [run.state, at + batch.length];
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
