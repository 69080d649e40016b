// The smallest values of a type, which Rocq finds by backtracking over its constructors.

import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';

export const GENERATOR = `Ltac quarry_value fuel :=
  lazymatch fuel with Datatypes.S ?less =>
    lazymatch goal with
    | |- Prop => (exact Logic.True) + (exact Logic.False)
    | |- _ -> _ => (exact (fun x => x)) + (exact Datatypes.S) + (exact Nat.even) + (exact Nat.add) + (intro; quarry_value less)
    | |- _ => constructor; quarry_value less
    end
  end.`;

const ENOUGH = 12;
const DEEPEST = 7;
const BATCH = 24;

/** A type's values, a depth at a time. Each list holds the one before it, and may be many times as long. */
export type Supply = AsyncIterator<readonly string[], void> | Iterator<readonly string[], void>;

/** Smaller ones first, as Rocq prints them. `state` is in a proof, after `GENERATOR`. */
export async function* smallValues(runner: Runner, state: State, type: string, timeoutMs: () => number): Supply {
  const values = new Set<string>();
  for (let depth = 1, fuel = 'Datatypes.O'; depth <= DEEPEST && values.size < ENOUGH; depth++) {
    fuel = `(Datatypes.S ${fuel})`;
    const each = `unshelve (let t := eval cbv zeta in (${type}) in refine (let v : t := _ in _)); [quarry_value ${fuel} | ]`;
    const shown = 'lazymatch goal with v := ?value |- _ => idtac value end';
    const answer = await runner.query(state, `try (${each}; ${shown}; fail).`, timeoutMs());
    if (!Array.isArray(answer)) return;
    for (const value of answer.toSorted((a, b) => a.length - b.length)) values.add(value.replace(/\s+/g, ' '));
    yield [...values];
  }
}

/**
 * Every choice of one value from each supply, in batches, those with the smallest sum of places first.
 * A depth can take all the time there is, so it is asked for only once the choices before it have been tried.
 */
export async function* smallestFirst(supplies: readonly Supply[]): AsyncGenerator<string[][]> {
  const lists = supplies.map((): readonly string[] => []);
  const unfinished = new Map(supplies.entries());
  const batch: string[][] = [];
  for (let sum = 0; sum <= lists.reduce((most, { length }) => most + length - 1, 0) || unfinished.size > 0; sum++) {
    for (const [index, supply] of unfinished)
      while (unfinished.has(index) && lists[index]?.[sum] === undefined) {
        if (batch[0]) yield batch.splice(0);
        const { done, value } = await supply.next();
        if (!done) lists[index] = value;
        else if (sum === 0) return;
        else unfinished.delete(index);
      }
    for (const choice of summingTo(sum, lists)) if (batch.push(choice) === BATCH) yield batch.splice(0);
  }
  if (batch[0]) yield batch;
}

function* summingTo(sum: number, [first, ...rest]: readonly (readonly string[])[]): Generator<string[]> {
  if (!first) yield* sum === 0 ? [[]] : [];
  for (const [place, value] of first?.slice(0, sum + 1).entries() ?? [])
    if (rest[0] || place === sum) for (const others of summingTo(sum - place, rest)) yield [value, ...others];
}
