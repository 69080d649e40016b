// Finds the places in a broken script at which it has no case for a goal.

import type { Runner } from '../engine/runner.js';
import { isFinished, type Proof } from '../syntax/document.js';
import { BRACE, caseEnd } from '../syntax/focus.js';
import type { Sentence } from '../syntax/sentence.js';
import type { ScriptError, Step } from './admits.js';
import { casesFrom, goalWithoutScript, missingAmong, type PlacedGoal } from './missing-cases.js';

/** The script that fails may have split the new goal before it does. */
const MOST_SPLITS = 2;

interface Walk {
  proof: Proof;
  steps: readonly Step[];
  errors: readonly ScriptError[];
}

export class Omissions {
  /** By the sentence before which they belong: a number of cases that it should follow, or any one goal in focus. */
  readonly before = new Map<Sentence, number | PlacedGoal>();
  /** The openers of the lists, and the failing sentences, that have been looked at. */
  readonly #tried = new Set<Sentence>();

  constructor(private readonly runner: Runner) {}

  /** Adds those of one place only, since they change the goals of all that follows. */
  async findsMore(walk: Walk): Promise<boolean> {
    return (await this.#findsInList(walk)) || (isFinished(walk.proof) && (await this.#findsAfterSplit(walk)));
  }

  async #findsInList({ proof, steps, errors }: Walk): Promise<boolean> {
    for (const { sentences, before, gap } of steps) {
      const [first] = sentences;
      if (!first?.structure || gap || this.#tried.has(first)) continue;
      const cases = casesFrom(proof.body, proof.body.indexOf(first), before.focus);
      const end = cases.at(-1)?.script.at(-1)?.end ?? 0;
      if (!errors.some(({ stop: { sentence } }) => first.start < sentence.start && sentence.start < end)) continue;
      for (const { opener } of cases) this.#tried.add(opener);
      const found = await missingAmong(this.runner, before.state, cases, isFinished(proof));
      for (const [opener, count] of found) this.before.set(opener, count);
      if (found.size > 0) return true;
    }
    return false;
  }

  /** Where cases have numbers, or nothing to set them apart, the new goal is looked for at the split that made it. */
  async #findsAfterSplit({ proof: { body }, steps }: Walk): Promise<boolean> {
    const goalsAt = async ({ before }: Step): Promise<number> => (await this.runner.focused(before.state)).length;
    for (const [index, { gap, sentences, before }] of steps.entries()) {
      const [failing] = sentences;
      if (!gap?.broken || !failing || this.#tried.has(failing)) continue;
      this.#tried.add(failing);
      const depth = before.focus.length;
      const opener = steps.slice(0, index).findLast((each) => each.before.focus.length < depth)?.sentences[0];
      const isNumbered = opener?.structure === 'open' && opener.code !== BRACE;
      if (!isNumbered && (await this.runner.focused(before.state)).length < 2) continue;
      const level = depth - Number(isNumbered);
      const start = steps.slice(0, index).findLastIndex((each) => each.before.focus.length < level) + 1;
      const own = steps.slice(start, index + 1).filter((each) => each.before.focus.length === level);
      const counts: number[] = [];
      for (const step of own) counts.push(await goalsAt(step));
      const afterSplits = own.filter((_, at) => (counts[at] ?? 0) > (counts[at - 1] ?? 1));
      for (const { sentences, before: point } of afterSplits.slice(-MOST_SPLITS)) {
        const first = sentences[0] ? body.indexOf(sentences[0]) : body.length;
        const script = body.slice(first, caseEnd(body, first, point.focus));
        if (!script[0] || this.before.has(script[0])) continue;
        const found = await goalWithoutScript(this.runner, point.state, script);
        if (!found) continue;
        this.before.set(script[0], found);
        return true;
      }
    }
    return false;
  }
}
