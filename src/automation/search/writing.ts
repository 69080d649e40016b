// Lays out a proof that a search has found, or the best part of one, as the file around it would.

import type { Runner } from '../../engine/runner.js';
import type { State } from '../../engine/state-tree.js';
import type { Goal, PartialProof } from '../../messages/findings.js';
import { publicGoal } from '../../prover/prover.js';
import { type Focus, freeBullet } from '../../syntax/focus.js';
import { ONLY_IN_SSREFLECT, splitOutside } from '../../syntax/tactics.js';
import { speaksLtac2, throughLtac1 } from '../ltac2.js';
import type { Edge, Node } from './graph.js';

export interface Style {
  ssreflect: boolean;
  /** Makes a sentence of an Ltac tactic. */
  say: (tactic: string) => string;
}

/** A tactic, and the proofs of the goals that it leaves. */
export interface Tree {
  tactic: string;
  cases: Tree[];
}

const WIDTH = 76;
/** Tactics that turn a true goal into true ones. */
const HARMLESS =
  /^(?:intros?|revert|move|induction|elim|destruct|case|inversion|split|simpl|unfold|red|subst|clear H\w*)\b/;

export async function styleAt(runner: Runner, state: State): Promise<Style> {
  const say = (await speaksLtac2(runner, state)) ? throughLtac1 : (tactic: string): string => `${tactic}.`;
  return { say, ssreflect: Array.isArray(await runner.query(state, say(ONLY_IN_SSREFLECT))) };
}

export function treeOf({ tactic, to }: Edge): Tree {
  return { tactic, cases: to.flatMap(({ proof }) => (proof ? treeOf(proof) : [])) };
}

export function scriptOf(tree: Tree, say: Style['say'], focus: Focus = []): string {
  const margin = focus.map(({ mark }) => ' '.repeat(mark.length + 1)).join('');
  const lines = [say(tree.tactic)];
  let { cases } = tree;
  for (let only; !cases[1] && (only = cases[0]); { cases } = only) {
    const [line = '', sentence] = [lines.pop(), say(only.tactic)];
    lines.push(...(margin.length + line.length + sentence.length < WIDTH ? [`${line} ${sentence}`] : [line, sentence]));
  }
  const mark = freeBullet(focus);
  const bullets = cases.map((each) => `${mark} ${scriptOf(each, say, [...focus, { mark, margin }])}`);
  return [...lines, ...bullets].join(`\n${margin}`);
}

/** Of the beginnings that lose nothing, the one that proves the largest share of its cases. */
export function partialProof(root: Node, say: Style['say']): PartialProof | undefined {
  const best = new Map<Node, { share: number; edge?: Edge }>();
  const shareOf = (node: Node): number => {
    if (node.proof) return 1;
    if (best.has(node)) return best.get(node)?.share ?? 0;
    best.set(node, { share: 0 });
    const shares = node.edges.filter(isHarmless).map((edge) => ({
      edge,
      share:
        (edge.to.reduce((sum, each) => sum + shareOf(each), 0) / edge.to.length) * Math.exp(-edge.cost / 2) +
        (edge.tactic === 'intros' ? 0.01 : 0),
    }));

    const [choice] = shares
      .filter(({ share, edge }) => share > 0 && (!edge.to[1] || edge.to.some(({ proof }) => proof)))
      .sort((a, b) => b.share - a.share);
    if (choice) best.set(node, choice);
    return choice?.share ?? 0;
  };
  if (shareOf(root) === 0) return undefined;
  const goals: Goal[] = [];
  const grow = (node: Node, hasBranched: boolean): Tree => {
    if (node.proof) return treeOf(node.proof);
    const edge = hasBranched ? undefined : best.get(node)?.edge;
    if (edge) return { tactic: edge.tactic, cases: edge.to.map((each) => grow(each, edge.to.length > 1)) };
    goals.push(publicGoal(node.goal));
    return { tactic: 'admit', cases: [] };
  };
  return { script: scriptOf(grow(root, false), say), goals };
}

function isHarmless({ tactic, to }: Edge): boolean {
  return splitOutside(tactic, /;/g).every((step) => HARMLESS.test(step) || (!to[1] && step.startsWith('rewrite')));
}
