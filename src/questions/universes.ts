// What a proof requires of universes, and whether two runs through one file require the same.

import { alg, Graph } from '@dagrejs/graphlib';
import { type Constraint, Constraints } from './constraints.js';

export const UNIVERSES_QUERY = 'Print Universes.';
export const PROOF_UNIVERSES_QUERY = 'Show Universes.';

const NORMALIZED = /Normalized constraints:\s*(?:\{([^}]*)\}\s*\|=([^]*))?$/;

/** An open proof's own universes, and the constraints that it requires. */
export interface ProofUniverses {
  own: ReadonlySet<string>;
  constraints: Constraints;
}

export function readProofUniverses(shown: string): ProofUniverses | undefined {
  const [listed, own = '', constraints = ''] = NORMALIZED.exec(shown) ?? [];
  return listed ? { own: new Set(own.match(/\S+/g)), constraints: new Constraints(constraints) } : undefined;
}

/** What it requires of the universes that were there before it. */
export function requiredOrder({ own, constraints }: ProofUniverses): Constraint[] {
  return constraints.lowers
    .filter((lower) => !own.has(lower) && !/^(?:Set|S?Prop)$/.test(lower))
    .flatMap((lower) => constraints.above(lower, (level) => own.has(level)))
    .filter(({ upper }) => !own.has(upper));
}

/** The earlier universes that a script has put above those of its statement. */
export function boundsGained(atStart: ProofUniverses, atEnd: ProofUniverses): string[] {
  return [...atStart.own]
    .flatMap((level) => atEnd.constraints.above(level))
    .flatMap((each) => (atEnd.own.has(each.upper) || atStart.constraints.entails(each) ? [] : each.upper));
}

export function haveSameConstraints(one: string, other: string): boolean {
  const sorted = (output: string): string =>
    new Constraints(output).listed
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
  const nodeOf = (level: string): string => (/^(.*)\.\d+$/.exec(level)?.[1] === module ? module : level);
  const constraints = outputs.flatMap((output) => new Constraints(output).listed);
  const graph = new Graph();
  for (const { lower, upper } of constraints) graph.setEdge(nodeOf(lower), nodeOf(upper));
  const component = new Map(alg.tarjan(graph).flatMap((nodes, index) => nodes.map((node) => [node, index] as const)));
  const isCircular = ({ lower, upper, strict }: Constraint): boolean =>
    strict && component.get(nodeOf(lower)) === component.get(nodeOf(upper));
  return outputs.every((output) => output.includes('<')) && !constraints.some(isCircular);
}
