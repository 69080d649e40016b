// Reads what `Print Universes` says, and compares the constraints of two runs through one file.

import { alg, Graph } from '@dagrejs/graphlib';
import { remember } from '../messages/remember.js';

export const UNIVERSES_QUERY = 'Print Universes.';

/** In `Show Universes`: a proof's own universes, and the constraints that it requires. */
const NORMALIZED = /Normalized constraints:\s*(?:\{([^}]*)\}\s*\|=([^]*))?$/;

interface Constraint {
  lower: string;
  upper: string;
  strict: boolean;
}

/** A name is followed by its constraints, each an operator and another name. */
function readConstraints(output: string, rename: (name: string) => string = (name) => name): Constraint[] {
  const constraints: Constraint[] = [];
  let lower = '';
  for (const [, operator, name = ''] of output.matchAll(/(?:(<=?|=)\s+)?([^\s<=]+)/g)) {
    const upper = rename(name);
    if (!operator) lower = upper;
    else constraints.push({ lower, upper, strict: operator === '<' });
    if (operator === '=') constraints.push({ lower: upper, upper: lower, strict: false });
  }
  return constraints;
}

export function haveSameConstraints(one: string, other: string): boolean {
  const sorted = (output: string): string =>
    readConstraints(output)
      .map(({ lower, upper, strict }) => `${lower} ${upper} ${strict}`)
      .sort()
      .join();
  return one.includes('<') && (one === other || sorted(one) === sorted(other));
}

/**
 * Whether the constraints of all the runs can hold at once. Each run numbers the file's unnamed universes in its own
 * way, so those are all taken for one. That can find a contradiction where there is none, but never hides one.
 */
export function areCompatible(outputs: readonly string[], module: string): boolean {
  const rename = (name: string): string => (/^(.*)\.\d+$/.exec(name)?.[1] === module ? module : name);
  const constraints = outputs.flatMap((output) => readConstraints(output, rename));
  const component = componentsOf(constraints);
  const isCircular = ({ lower, upper, strict }: Constraint): boolean =>
    strict && component.get(lower) === component.get(upper);
  return outputs.every((output) => output.includes('<')) && !constraints.some(isCircular);
}

function componentsOf(constraints: readonly Constraint[]): Map<string, number> {
  const graph = new Graph();
  for (const { lower, upper } of constraints) graph.setEdge(lower, upper);
  return new Map(alg.tarjan(graph).flatMap((names, index) => names.map((name) => [name, index] as const)));
}

/** For each universe that the constraints put at or above `lower` by way of `inner` ones, whether strictly above. */
function above(
  byLower: ReadonlyMap<string, Constraint[]>,
  lower: string,
  inner: (name: string) => boolean,
): Map<string, boolean> {
  const found = new Map<string, boolean>();
  const queue: [string, boolean][] = [[lower, false]];
  for (const [name, wasStrict] of queue)
    for (const { upper, strict } of byLower.get(name) ?? []) {
      const isStrict = wasStrict || strict;
      if (found.get(upper) || found.get(upper) === isStrict) continue;
      found.set(upper, isStrict);
      if (inner(upper)) queue.push([upper, isStrict]);
    }
  return found;
}

function byLowerEnd(output: string): Map<string, Constraint[]> {
  const byLower = new Map<string, Constraint[]>();
  for (const constraint of readConstraints(output)) remember(byLower, constraint.lower, () => []).push(constraint);
  return byLower;
}

/** What a proof requires of the universes that were there before it, from `Show Universes`. Undefined if unreadable. */
export function requiredOrder(shown: string): Constraint[] | undefined {
  const [listed, own = '', constraints = ''] = NORMALIZED.exec(shown) ?? [];
  if (!listed) return undefined;
  const [fresh, byLower] = [new Set(own.split(/\s+/)), byLowerEnd(constraints)];
  return [...byLower.keys()]
    .filter((lower) => !fresh.has(lower) && !/^(?:Set|S?Prop)$/.test(lower))
    .flatMap((lower) =>
      [...above(byLower, lower, (name) => fresh.has(name))].map(([upper, strict]) => ({ lower, upper, strict })),
    )
    .filter(({ lower, upper }) => upper !== lower && !fresh.has(upper));
}

/** From `Show Universes` at both ends of a script: the earlier universes that it has put above those of the statement. */
export function boundsGained(atStart: string, atEnd: string): string[] {
  const [[, stated = '', had = ''] = [], [, own = '', has = ''] = []] = [atStart, atEnd].map(
    (each) => NORMALIZED.exec(each) ?? [],
  );
  const [before, after, fresh] = [byLowerEnd(had), byLowerEnd(has), new Set(own.split(/\s+/))];
  return stated.split(/\s+/).flatMap((level) => {
    const known = above(before, level, () => true);
    return [...above(after, level, () => true)].flatMap(([upper, strict]) =>
      fresh.has(upper) || known.get(upper) === strict ? [] : upper,
    );
  });
}

/** Whether the constraints follow from those that `Print Universes` has listed. */
export function entails(output: string, constraints: readonly Constraint[]): boolean {
  const byLower = byLowerEnd(output);
  return constraints.every(({ lower, upper, strict }) => {
    const isStrict = above(byLower, lower, () => true).get(upper);
    return strict ? isStrict : isStrict !== undefined;
  });
}
