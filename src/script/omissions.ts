// Finds the places in a broken script at which it has no case for a goal.

import type { Runner } from '../engine/runner.js';
import { isFinished, type Proof } from '../syntax/document.js';
import { BRACE, caseEnd, type Focus, focusAfter } from '../syntax/focus.js';
import { runsOn } from '../syntax/run-on.js';
import type { Sentence } from '../syntax/sentence.js';
import type { ScriptError, Step } from './admits.js';
import { type Aside, casesFrom, goalsWithoutScript, misplacedAmong, missingAmong } from './missing-cases.js';
import { bulletsFocus } from './slots.js';

/** The script that fails may have split the new goal before it does. */
const MOST_SPLITS = 2;

interface Walk {
  proof: Proof;
  steps: readonly Step[];
  errors: readonly ScriptError[];
}

export class Omissions {
  /** By the sentence before which they belong: a number of cases that it should follow, or any goals in focus. */
  readonly before = new Map<Sentence, number | Aside>();
  /** The first sentences of the cases whose script is for another goal, so that none of it is a start on their own. */
  readonly misplaced = new Set<Sentence>();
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
      const failing = errors.map(({ stop }) => stop.sentence).filter(({ start }) => first.start < start && start < end);
      // A missing period takes the next case in, and no case is missing.
      if (!failing[0] || failing.some((sentence) => runsOn(sentence))) continue;
      for (const { opener } of cases) this.#tried.add(opener);
      const found = await missingAmong(this.runner, before.state, cases, isFinished(proof));
      for (const [opener, count] of found) this.before.set(opener, opener.structure ? count : [...Array(count).keys()]);
      const strays = isFinished(proof) && cases[1] ? await misplacedAmong(this.runner, before.state, cases, found) : [];
      for (const { script } of strays) if (script[0]) this.misplaced.add(script[0]);
      if (found.size + strays.length > 0) return true;
    }
    return false;
  }

  /** Where cases have numbers, or nothing that focuses them, new goals are looked for at the split that made them. */
  async #findsAfterSplit({ proof: { body }, steps }: Walk): Promise<boolean> {
    const goalsAt = async ({ before }: Step): Promise<number> => (await this.runner.focused(before.state)).length;
    for (const [index, broken] of steps.entries()) {
      const failing = broken.gap?.broken?.sentence;
      if (!failing || !broken.sentences[0] || this.#tried.has(failing)) continue;
      this.#tried.add(failing);
      const hasBullets = await bulletsFocus(this.runner, broken.before.state);
      const focusAt = ({ before }: Step): Focus => before.focus.filter(({ mark }) => hasBullets || mark === BRACE);
      const depth = focusAt(broken).length;
      const opener = steps.slice(0, index).findLast((each) => focusAt(each).length < depth)?.sentences[0];
      const isNumbered = opener?.structure === 'open' && opener.code !== BRACE;
      if (!isNumbered && (await goalsAt(broken)) < 2) continue;
      const level = depth - Number(isNumbered);
      const opensLevel = ({ sentences: [first], before }: Step): boolean =>
        hasBullets && first?.structure === 'bullet' && focusAfter(before.focus, first).length === level;
      const start = steps.slice(0, index).findLastIndex((each) => focusAt(each).length < level || opensLevel(each)) + 1;
      const own = steps.slice(start, index + 1).filter((each) => focusAt(each).length === level);
      const counts: number[] = [];
      for (const step of own) counts.push(await goalsAt(step));
      const afterSplits = own.filter((_, at) => (counts[at] ?? 0) > (counts[at - 1] ?? 1));
      for (const step of afterSplits.slice(-MOST_SPLITS)) {
        const first = step.sentences[0] ? body.indexOf(step.sentences[0]) : body.length;
        const script = body.slice(first, caseEnd(body, first, focusAt(step)));
        if (!script[0] || this.before.has(script[0])) continue;
        const found = await goalsWithoutScript(this.runner, step.before.state, script);
        if (!found) continue;
        // All of it runs now, so what was found in it was found among the wrong goals.
        for (const sentence of script) for (const each of [this.before, this.misplaced]) each.delete(sentence);
        this.before.set(script[0], found);
        return true;
      }
    }
    return false;
  }
}
