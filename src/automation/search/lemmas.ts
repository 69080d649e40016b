// Chooses lemmas for a goal, from all that is in scope, and the moves that use them.

import { quantified, readBinder } from '../goal-parts.js';
import type { Goal, SearchHit } from '../../messages/findings.js';
import type { Scored } from '../../retrieval/feature-index.js';
import type { Ranking } from '../../retrieval/ranking.js';
import { spellingOf } from '../scope.js';
import { namesOf } from '../../syntax/sentence.js';
import type { ProofStep, Move } from './graph.js';
import type { TacticRunner } from './tactic-runner.js';
import { backwards, hypothesesOf, isRewritable } from './structural.js';

export class Lemmas {
  /** By the name in its source: how it is spelt at the proof, or nothing if it is out of scope. */
  readonly #spellings = new Map<string, SearchHit | undefined>();

  constructor(
    readonly ranking: Ranking,
    private readonly ssreflect: boolean,
  ) {}

  /** The names of the likeliest, which `inScope` must still confirm. */
  candidates(features: readonly string[], similarSteps: readonly Scored<ProofStep>[], count: number): string[] {
    const uses = similarSteps.map(({ item, score }) => ({ item: namesOf(item.tactic), score }));
    return this.ranking.candidates(features, count, uses).map(({ name }) => name);
  }

  async inScope({ runner, start }: TacticRunner, names: readonly string[]): Promise<SearchHit[]> {
    for (const name of names)
      if (!this.#spellings.has(name)) this.#spellings.set(name, await spellingOf(runner, start, name));
    return names.flatMap((name) => this.#spellings.get(name) ?? []);
  }

  /** `first` is the rank of the first. */
  backwardMoves(lemmas: readonly SearchHit[], first: number): Move[] {
    return lemmas.flatMap(({ name, type }, index) => {
      const cost = costAt(first + index);
      return [
        { tactic: `apply${this.ssreflect ? ':' : ''} ${name}`, cost },
        ...(hasPremise(type) ? [{ tactic: `eapply ${name}; eauto`, cost: cost + 0.2 }] : []),
        ...(this.ssreflect && type.includes('reflect') ? [{ tactic: `apply/${name}`, cost }] : []),
        ...(isRewritable(type) || this.ssreflect
          ? [
              { tactic: `rewrite ${name}`, cost },
              { tactic: backwards(name, this.ssreflect), cost: cost + 0.3 },
            ]
          : []),
      ];
    });
  }

  /** They work on the hypotheses, or add one. */
  forwardMoves(goal: Goal, lemmas: readonly SearchHit[]): Move[] {
    const hypotheses = hypothesesOf(goal).slice(0, MOST_HYPOTHESES);
    return lemmas.flatMap(({ name, type }, rank) =>
      [
        ...hypotheses.flatMap((each) => [
          ...(hasPremise(type) ? [`apply ${name} in ${each.name}`] : []),
          ...(isRewritable(type) ? [`rewrite ${name} in ${each.name}`] : []),
        ]),
        ...(this.ssreflect ? [`case: ${name}`] : []),
        ...instancesOf(goal, { name, type }),
      ].map((tactic) => ({ tactic, cost: costAt(rank) + 0.4 })),
    );
  }
}

const MOST_HYPOTHESES = 3;
const MOST_INSTANCES = 3;

function costAt(rank: number): number {
  return 0.5 + 0.25 * Math.log(1 + rank);
}

function hasPremise(type: string): boolean {
  return /->|→|↔/.test(type);
}

/** The lemma said of the goal's own variables, where it is about variables of just their types. */
function instancesOf(goal: Goal, { name, type }: SearchHit): string[] {
  const context = goal.hyps.flatMap(readBinder);
  const choices = quantified(type).reduce<string[][]>(
    (chosen, binder) =>
      chosen
        .flatMap((some) =>
          context.flatMap((each) =>
            each.type === binder.type && !some.includes(each.name) ? [[...some, each.name]] : [],
          ),
        )
        .slice(0, MOST_INSTANCES),
    [[]],
  );
  const verb = /\\\/|∨|\} \+ \{|exists|∃|[sS]pec|reflect/.test(type) ? 'destruct' : 'pose proof';
  return choices.flatMap((names) => (names[0] ? [`${verb} (${[name, ...names].join(' ')})`] : []));
}
