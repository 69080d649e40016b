// Ranks lemmas for a goal: by how like it their statements are, and by what the proofs of like statements used.

import { remember } from '../build/remember.js';
import type { SearchHit } from '../messages/findings.js';
import { featuresOf, nameFeatures } from '../syntax/features.js';
import { lastPart } from '../syntax/sentence.js';
import type { Theorem } from './theorems.js';

export interface Candidate {
  /** As a script would spell it. */
  name: string;
  /** Missing for one that only Rocq's own search has found. */
  theorem?: Theorem;
  score: number;
}

const NEIGHBOURS = 24;
/** How much a neighbour's use of a lemma counts, beside the lemma's own likeness. */
const USE = 0.6;
/** What stands just above a proof is likelier to serve it. This is the bonus of the nearest, and the count after which it has halved. */
const [NEARNESS, HALF_AT] = [0.25, 8];

export class Ranking {
  readonly #counts = new Map<string, number>();
  readonly #goal: Set<string>;
  readonly #norm: number;

  constructor(
    private readonly theorems: readonly Theorem[],
    features: readonly string[],
  ) {
    for (const theorem of theorems)
      for (const feature of theorem.features) this.#counts.set(feature, (this.#counts.get(feature) ?? 0) + 1);
    this.#goal = new Set(features);
    this.#norm = Math.sqrt(this.#weightOf(features));
  }

  /** The cosine with the goal, rare features weighing more. */
  likeness(features: readonly string[]): number {
    const shared = this.#weightOf(features.filter((feature) => this.#goal.has(feature)));
    return shared && shared / (this.#norm * Math.sqrt(this.#weightOf(features)));
  }

  /** The proved ones, likest first. */
  neighbours(among: readonly Theorem[], count: number): Theorem[] {
    return best(
      among.filter(({ script }) => script),
      count,
      ({ features }) => this.likeness(features),
    );
  }

  /** `above` are those before the proof in its own file, and `hits` what Rocq has found in scope. */
  candidates(above: readonly Theorem[], hits: readonly SearchHit[], count: number): Candidate[] {
    const nearness = new Map(
      above.map((theorem, index) => [theorem, NEARNESS / (1 + (above.length - 1 - index) / HALF_AT)]),
    );
    const own = (theorem: Theorem): number => this.likeness(theorem.features) + (nearness.get(theorem) ?? 0);
    const lemmas = this.theorems.filter(({ kind }) => kind === 'lemma');
    const byName = new Map<string, Candidate>();
    const offer = (candidate: Candidate): void => {
      const key = lastPart(candidate.name);
      if (candidate.score >= (byName.get(key)?.score ?? 0)) byName.set(key, candidate);
    };
    for (const theorem of lemmas)
      offer({ name: theorem.name, theorem, score: theorem.hidden && !nearness.has(theorem) ? 0 : own(theorem) });
    for (const { name, type } of hits)
      offer({ name, score: this.likeness([...featuresOf(type), ...nameFeatures(name)]) });
    const used = new Map<string, { name: string; score: number }>();
    for (const neighbour of best(
      lemmas.filter(({ script }) => script),
      NEIGHBOURS,
      own,
    )) {
      const names = neighbour.used.filter((name) => byName.has(lastPart(name)) && name.length > 2);
      for (const name of names)
        remember(used, lastPart(name), () => ({ name, score: 0 })).score +=
          (USE * own(neighbour) ** 2) / names.length ** 0.25;
    }
    for (const [key, { name, score }] of used) {
      const known = byName.get(key);
      if (known)
        byName.set(key, {
          ...known,
          name: name.includes('.') && known.theorem?.hidden ? name : known.name,
          score: known.score + score,
        });
    }
    return best([...byName.values()], count, ({ score }) => score);
  }

  #weightOf(features: readonly string[]): number {
    return features.reduce(
      (sum, feature) => sum + Math.log((this.theorems.length + 2) / ((this.#counts.get(feature) ?? 0) + 1)),
      0,
    );
  }
}

function best<T>(items: readonly T[], count: number, scoreOf: (item: T) => number): T[] {
  return items
    .map((item) => ({ item, score: scoreOf(item) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, count)
    .map(({ item }) => item);
}
