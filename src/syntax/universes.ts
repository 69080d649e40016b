// Reads what `Print Universes` says, and compares the constraints of two runs through one file.

import { alg, Graph } from '@dagrejs/graphlib';

export const UNIVERSES_QUERY = 'Print Universes.';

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
