// Takes out of a found proof what it can do without. Rocq confirms each change.

import type { Runner } from '../../engine/runner.js';
import type { State } from '../../engine/state-tree.js';
import { readHypothesis } from '../../syntax/hypotheses.js';
import { renamed } from '../../syntax/sentence.js';
import { splitOutside } from '../../syntax/tactics.js';
import { isolating } from './tactic-runner.js';
import { scriptOf, type Style, type Tree } from './writing.js';

const BUDGET_MS = 700;
const STEP_MS = 500;

export class Shortener {
  readonly #deadline = performance.now() + BUDGET_MS;

  constructor(
    private readonly runner: Runner,
    private readonly style: Style,
  ) {}

  /** The tree's goal is alone in focus in `state`. */
  async shorten(state: State, whole: Tree): Promise<Tree> {
    const { runner, style } = this;
    const tree = await this.#simplest(state, whole);
    const { state: after, failure } = await runner.attempt(state, style.say(tree.tactic));
    if (failure || performance.now() > this.#deadline) return tree;
    const cases: Tree[] = [];
    for (const [index, each] of tree.cases.entries())
      cases.push(
        await this.shorten((await runner.run(after, isolating(index, tree.cases.length, style.say))).state, each),
      );
    const names = tree.tactic === 'intros' && (await this.#introduced(state, after));
    const tactic = names ? `${style.ssreflect ? 'move=>' : 'intros'} ${names}` : tree.tactic;
    const named = { tactic, cases };
    for (const each of [...merged(named, style), named]) if (await this.#proves(state, each)) return each;
    return { ...tree, cases };
  }

  async #simplest(state: State, tree: Tree): Promise<Tree> {
    for (const variant of simpler(tree)) if (await this.#proves(state, variant)) return this.#simplest(state, variant);
    return tree;
  }

  async #proves(state: State, tree: Tree): Promise<boolean> {
    const { runner } = this;
    if (performance.now() > this.#deadline) return false;
    const run = await runner.attempt(state, `{ ${scriptOf(tree, this.style.say)} }`, STEP_MS);
    const shelved = async (at: State): Promise<number> => (await runner.goals(at))?.shelved.length ?? 0;
    return !run.failure && (await shelved(run.state)) <= (await shelved(state));
  }

  async #introduced(before: State, after: State): Promise<string> {
    const namesAt = async (state: State): Promise<string[]> =>
      (await this.runner.focused(state))[0]?.hyps.flatMap(readHypothesis).map(({ name }) => name) ?? [];
    const old = await namesAt(before);
    return (await namesAt(after)).filter((name) => !old.includes(name)).join(' ');
  }
}

/** Without its first tactic, without a step of that, with fewer lemmas, or with shorter names. */
function simpler({ tactic, cases }: Tree): Tree[] {
  const steps = splitOutside(tactic, /;/g);
  const [, solver, lemmas] = /^(\w+ (?:using|use:)) ([^;]*)$/.exec(tactic) ?? [];
  const names = lemmas?.split(', ') ?? [];
  const tactics = [
    ...(steps[1] ? steps.map((_, index) => steps.toSpliced(index, 1).join('; ')).reverse() : []),
    ...(names[1] ? names.map((_, index) => `${solver} ${names.toSpliced(index, 1).join(', ')}`).reverse() : []),
    tactic.replace('simpl in *', 'simpl'),
    tactic.replace(' eqn:?', ''),
    tactic.replaceAll('only 1: ', ''),
    renamed(tactic, (name) => name.replace(/^[^.]*\./, '')),
  ];
  return [
    ...withoutRenaming({ tactic, cases }),
    ...cases,
    ...tactics.flatMap((each) => (each === tactic ? [] : { tactic: each, cases })),
  ];
}

/** The proof that follows a `rename`, in the names that the goal had before. */
function withoutRenaming({ tactic, cases }: Tree): Tree[] {
  const pairs = tactic.startsWith('rename ') ? [...tactic.matchAll(/(\S+) into ([^\s,]+)/g)] : [];
  const before = new Map(pairs.map(([, from, to]) => [to, from]));
  const respelt = (tree: Tree): Tree => ({
    tactic: renamed(tree.tactic, (name) => before.get(name)),
    cases: tree.cases.map(respelt),
  });
  return pairs[0] ? cases.map(respelt) : [];
}

/** A tactic and the one that ends all its cases, as one. */
function merged({ tactic, cases }: Tree, { ssreflect }: Style): Tree[] {
  const [ending = '', other] = new Set(cases.map((each) => (each.cases[0] ? '' : each.tactic)));
  const tactics = [
    ...(ssreflect && /^(?:done|by \[\]|assumption|reflexivity)$/.test(ending) && other === undefined
      ? [`by ${tactic}`]
      : []),
    ...(ssreflect && !cases[0] && !/^(?:by|exact|done)\b/.test(tactic)
      ? [/^(?:assumption|reflexivity)$/.test(tactic) ? 'by []' : `by ${tactic}`]
      : []),
    ...(cases[1] && ending && other === undefined ? [`${tactic}; ${ending}`] : []),
  ];
  return tactics.map((each) => ({ tactic: each, cases: [] }));
}
