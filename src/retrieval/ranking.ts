// Ranks lemmas for a goal: by how like it their statements are, and by what the proofs of like statements used.

import type { SearchHit } from '../messages/findings.js';
import { remember } from '../messages/remember.js';
import { lastPart } from '../syntax/sentence.js';
import { FeatureIndex, type Scored } from './feature-index.js';
import { featuresOf, nameFeatures } from './features.js';
import type { Theorem } from './theorems.js';

export interface Candidate {
  /** As a script would spell it. */
  name: string;
  /** Missing for one that only Rocq's own search has found. */
  theorem?: Theorem;
  score: number;
}

type Lemma = Omit<Candidate, 'score'>;

const NEIGHBOURS = 24;
/** How much a neighbour's use of a lemma counts, beside the lemma's own likeness. */
const USE = 0.6;
/** What stands just above a proof is likelier to serve it. This is the bonus of the nearest, and the count after which it has halved. */
const [NEARNESS, HALF_AT] = [0.25, 8];
/** A lemma that serves a goal is mostly about a part of it. */
const BREVITY = 0.6;

export class Ranking {
  readonly #index = new FeatureIndex<Lemma>(BREVITY);
  readonly #nearness = new Map<Theorem | undefined, number>();
  /** The last of each short name. */
  readonly #byName = new Map<string, Lemma>();
  readonly #found = new Set<string>();

  /** `above` are those before the proof in its own file. */
  constructor(above: readonly Theorem[]) {
    for (const [index, theorem] of above.entries())
      this.#nearness.set(theorem, NEARNESS / (1 + (above.length - 1 - index) / HALF_AT));
    this.add(above);
  }

  add(theorems: readonly Theorem[]): void {
    for (const theorem of theorems) {
      if (theorem.kind !== 'lemma') continue;
      const lemma = { name: theorem.name, theorem };
      this.#index.add(lemma, theorem.features);
      if (!this.#byName.has(lastPart(lemma.name)) || this.#isHidden(this.#byName.get(lastPart(lemma.name))))
        this.#byName.set(lastPart(lemma.name), lemma);
    }
  }

  /** What Rocq has found in scope, and no source shows under that name: a functor may have made it. */
  addFound(hits: readonly SearchHit[]): void {
    for (const { name, type } of hits) {
      const known = this.#byName.get(lastPart(name));
      if (this.#found.has(name) || (known?.theorem && !this.#isHidden(known) && known.name === name)) continue;
      this.#found.add(name);
      this.#index.add({ name }, [...featuresOf(type), ...nameFeatures(name)]);
      if (!known || this.#isHidden(known)) this.#byName.set(lastPart(name), { name });
    }
  }

  /** The proved ones, likest first. */
  neighbours(features: readonly string[], count: number): Scored<Theorem>[] {
    return this.#index
      .nearest(features, count, (score, { theorem }) =>
        theorem?.script ? score + (this.#nearness.get(theorem) ?? 0) : 0,
      )
      .flatMap(({ item: { theorem }, score }) => (theorem ? [{ item: theorem, score }] : []));
  }

  /** `uses` are the names in scripts for like goals, beyond those of like theorems. */
  candidates(features: readonly string[], count: number, uses: readonly Scored<readonly string[]>[] = []): Candidate[] {
    const likeness = (score: number, lemma: Lemma): number =>
      this.#isHidden(lemma) ? 0 : score + (this.#nearness.get(lemma.theorem) ?? 0);
    const candidates = new Map<string, Candidate>();
    for (const { item, score } of this.#index.nearest(features, 3 * count, likeness))
      remember(candidates, item.name, () => ({ ...item, score }));
    const neighbours = this.neighbours(features, NEIGHBOURS).map(({ item, score }) => ({ item: item.used, score }));
    for (const { item: names, score } of [...neighbours, ...uses]) {
      const lemmas = names.flatMap((name) => {
        const known = name.length > 2 && this.#byName.get(lastPart(name));
        return known ? [name.includes('.') ? { ...known, name } : known] : [];
      });
      for (const lemma of lemmas)
        remember(candidates, lemma.name, () => ({ ...lemma, score: 0 })).score +=
          (USE * score ** 2) / lemmas.length ** 0.25;
    }
    return [...candidates.values()].sort((a, b) => b.score - a.score).slice(0, count);
  }

  #isHidden(lemma: Lemma | undefined): boolean {
    return !!lemma?.theorem?.hidden && !this.#nearness.has(lemma.theorem);
  }
}
