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

/** Smaller ones first, as Rocq prints them. `state` is in a proof, after `GENERATOR`. */
export async function smallValues(
  runner: Runner,
  state: State,
  type: string,
  timeoutMs: () => number,
): Promise<string[]> {
  const values = new Set<string>();
  for (let depth = 1, fuel = 'Datatypes.O'; depth <= DEEPEST && values.size < ENOUGH; depth++) {
    fuel = `(Datatypes.S ${fuel})`;
    const each = `unshelve (let t := eval cbv zeta in (${type}) in refine (let v : t := _ in _)); [quarry_value ${fuel} | ]`;
    const shown = 'lazymatch goal with v := ?value |- _ => idtac value end';
    const answer = await runner.query(state, `try (${each}; ${shown}; fail).`, timeoutMs());
    if (!Array.isArray(answer)) break;
    for (const value of answer.toSorted((a, b) => a.length - b.length)) values.add(value.replace(/\s+/g, ' '));
  }
  return [...values];
}

/** Every choice of one from each list, those with the smallest sum of places first. */
export function* smallestFirst<T>(lists: readonly (readonly T[])[]): Generator<T[]> {
  function* summingTo(sum: number, [first, ...rest]: readonly (readonly T[])[]): Generator<T[]> {
    if (!first) yield* sum === 0 ? [[]] : [];
    for (const [place, value] of first?.slice(0, sum + 1).entries() ?? [])
      if (rest[0] || place === sum) for (const others of summingTo(sum - place, rest)) yield [value, ...others];
  }
  const most = lists.reduce((sum, { length }) => sum + length - 1, 0);
  for (let sum = 0; sum <= most; sum++) yield* summingTo(sum, lists);
}
