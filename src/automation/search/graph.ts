// The goals that a search has met, the tactics that lead from one to others, and which goal to work on next.

import type { Goal } from '../../messages/findings.js';
import { remember } from '../../messages/remember.js';
import type { OpenGoal } from '../../prover/prover.js';
import type { Example } from '../../retrieval/examples.js';
import type { Theorem } from '../../retrieval/theorems.js';
import { readHypothesis } from '../../syntax/hypotheses.js';
import { renamed, type Sentence } from '../../syntax/sentence.js';

/** One step of a finished proof. */
export interface ProofStep extends Example {
  theorem: Theorem;
  /** Its place in the proof. */
  index: number;
  /** What is added to its likeness to any goal. */
  bonus: number;
}

export interface Move {
  /** Without its period. */
  tactic: string;
  /** How unlikely it is to be part of a proof, as a negative logarithm. */
  cost: number;
  /** The step of another proof that it imitates. */
  step?: ProofStep;
}

export interface Edge extends Move {
  from: Node;
  to: Node[];
}

export class Node {
  readonly edges: Edge[] = [];
  readonly parents: Edge[] = [];
  /** The tactics that have been tried here, and the outcomes that they had. */
  readonly seen = new Set<string>();
  proof?: Edge;
  /** The next of its stages; infinite once all have been begun. */
  stage = 0;
  spentMs = 0;
  busy = false;
  /** An earlier goal is the same but for its names, so only what uses those is worth trying here. */
  isTwin = false;

  constructor(
    readonly goal: OpenGoal,
    /** Its text without the names of its variables. */
    readonly shape: string,
    /** Leads from the first goal to a state in which this one is alone. */
    readonly path: readonly Sentence[],
  ) {}
}

/** A goal at cost c gets e^c times less time than the first. This much is free. */
const FIRST_MS = 15;
const [PER_SIBLING, PER_RIVAL, PER_GROWTH, LEAST_COST] = [0.3, 0.3, 1, 0.1];
/** Below this value a goal has hardly been looked at. */
const FRESH = 1;

export class SearchGraph {
  readonly root: Node;
  readonly #nodes = new Map<string, Node>();
  readonly #byShape = new Map<string, Node>();

  constructor(goal: OpenGoal) {
    this.root = this.#node(goal, () => []);
  }

  /** Records what a move leaves, unless that is nothing new. `pathTo` isolates the goal of that index. */
  link(from: Node, move: Move, goals: readonly OpenGoal[], pathTo: (index: number) => Sentence[]): void {
    const to = goals.map((goal, index) => this.#node(goal, () => [...from.path, ...pathTo(index)]));
    const outcome = to.map(({ shape }) => shape).join('\n\n');
    // Under other names it is a goal of its own only for a script that goes on to use them.
    const key = move.step ? to.map(({ goal }) => textOf(goal)).join('\n\n') : outcome;
    if (from.seen.has(key) || to.some((node) => repeats(node, from))) return;
    from.seen.add(outcome).add(to.map(({ goal }) => textOf(goal)).join('\n\n'));
    const growth = Math.log(Math.max(1, ...goals.map(sizeOf)) / sizeOf(from.goal));
    const cost = move.cost + PER_RIVAL * Math.log(1 + from.edges.length) + PER_GROWTH * Math.max(growth, -0.3);
    add({ ...move, cost: Math.max(cost, LEAST_COST), from, to });
  }

  /** The goal on which more time is likeliest to finish the proof. */
  next(): Node | undefined {
    const best = new Map<Node, { value: number; edge?: Edge }>();
    const valueOf = (node: Node): number => {
      const known = best.get(node);
      if (known) return known.value;
      best.set(node, { value: Infinity });
      const isFree = !node.busy && node.stage < Infinity;
      let choice: { value: number; edge?: Edge } = { value: isFree ? Math.log(1 + node.spentMs / FIRST_MS) : Infinity };
      for (const edge of node.edges) {
        let value = edge.cost - PER_SIBLING;
        let hardest = 0;
        for (const each of value < choice.value ? edge.to : []) {
          if (each.proof) continue;
          value += PER_SIBLING;
          hardest = Math.max(hardest, valueOf(each));
        }
        if (value + hardest < choice.value) choice = { value: value + hardest, edge };
      }
      best.set(node, choice);
      return choice.value;
    };
    let node: Node | undefined = valueOf(this.root) < Infinity ? this.root : undefined;
    for (let edge; node && (edge = best.get(node)?.edge);) {
      const open = edge.to.filter(({ proof }) => !proof).sort((a, b) => valueOf(a) - valueOf(b));
      // Once each has had a look, the hardest decides whether the others matter.
      node = open.find((each) => valueOf(each) < FRESH) ?? open.at(-1);
    }
    return node;
  }

  #node(goal: OpenGoal, path: () => Sentence[]): Node {
    return remember(this.#nodes, textOf(goal), () => {
      const node = new Node(goal, shapeOf(goal), path());
      const first = remember(this.#byShape, node.shape, () => node);
      node.isTwin = first !== node;
      if (node.isTwin) add({ tactic: renaming(goal, first.goal), cost: 0, from: node, to: [first] });
      return node;
    });
  }
}

function add(edge: Edge): void {
  edge.from.edges.push(edge);
  for (const node of edge.to) node.parents.push(edge);
  settle(edge);
}

function renaming(from: Goal, to: Goal): string {
  const [ours = [], theirs = []] = [from, to].map(({ hyps }) => hyps.flatMap(readHypothesis).map(({ name }) => name));
  const pairs = ours.flatMap((name, index) => (name === theirs[index] ? [] : `${name} into ${theirs[index]}`));
  return pairs[0] ? `rename ${pairs.join(', ')}` : 'idtac';
}

function settle(edge: Edge): void {
  if (edge.from.proof || edge.to.some(({ proof }) => !proof)) return;
  edge.from.proof = edge;
  edge.from.parents.forEach(settle);
}

/** Whether the goal has already stood on the way by which `from` was first reached. */
function repeats(node: Node, from: Node | undefined): boolean {
  return !!from && (from.shape === node.shape || (from.path.length > 0 && repeats(node, from.parents[0]?.from)));
}

function textOf({ hyps, conclusion }: Goal): string {
  return [...hyps, conclusion].join('\n');
}

function shapeOf({ hyps, conclusion }: Goal): string {
  const context = hyps.flatMap(readHypothesis);
  const places = new Map(context.map(({ name }, index) => [name, `#${index}`]));
  return renamed([...context.map(({ rest }) => rest), conclusion].join('\n'), (name) => places.get(name));
}

function sizeOf({ hyps, conclusion }: Goal): number {
  return 20 + conclusion.length + hyps.join('').length / 2;
}
