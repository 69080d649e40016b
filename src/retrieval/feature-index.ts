// Finds the items that share the most with a query, rare features weighing more.

import { remember } from '../messages/remember.js';

export interface Scored<T> {
  item: T;
  score: number;
}

export class FeatureIndex<T> {
  readonly #items: T[] = [];
  /** By feature, the places of the items that have it. */
  readonly #holders = new Map<string, number[]>();
  #norms = new Float32Array();

  /** `brevity` is how much an item loses by what it does not share. At a half the score is a cosine. */
  constructor(private readonly brevity = 0.5) {}

  add(item: T, features: readonly string[]): void {
    for (const feature of features) remember(this.#holders, feature, () => []).push(this.#items.length);
    this.#items.push(item);
  }

  /** Likest first. `adjust` has the last word on each score. */
  nearest(features: Iterable<string>, count: number, adjust = (score: number, _item: T): number => score): Scored<T>[] {
    if (this.#norms.length !== this.#items.length)
      this.#norms = this.#weigh(this.#holders.keys()).sums.map((sum) => sum ** this.brevity);
    const { sums, total } = this.#weigh(new Set(features));
    const own = total ** (1 - this.brevity);
    const best: Scored<T>[] = [];
    for (const [place, item] of this.#items.entries()) {
      const shared = sums[place] ?? 0;
      const score = adjust(shared && shared / (own * (this.#norms[place] ?? 1)), item);
      if (score <= (best[count - 1]?.score ?? 0)) continue;
      best.splice(best.findLastIndex((each) => each.score >= score) + 1, 0, { item, score });
      best.length = Math.min(best.length, count);
    }
    return best;
  }

  /** The weight of the features: what each item has of it, and all of it. */
  #weigh(features: Iterable<string>): { sums: Float32Array<ArrayBuffer>; total: number } {
    const sums = new Float32Array(this.#items.length);
    let total = 0;
    for (const feature of features) {
      const holders = this.#holders.get(feature) ?? [];
      const weight = Math.log((this.#items.length + 2) / (holders.length + 1));
      for (const place of holders) sums[place] = (sums[place] ?? 0) + weight;
      total += weight;
    }
    return { sums, total };
  }
}
