// Keeps the script of a broken case that has been replaced, if it proves a goal that has no script. That happens when
// constructors change places.

import type { Runner } from '../engine/runner.js';
import { focusAfter } from '../syntax/focus.js';
import { reindent } from '../syntax/layout.js';
import type { Sentence } from '../syntax/sentence.js';
import type { Splice } from '../syntax/source.js';
import type { Admit } from './admits.js';
import type { Analysis } from './analysis.js';
import { Filling } from './filling.js';
import { isClaim } from './propositions.js';

/** For each admit that is a broken case in a bullet or in braces, its script from the start. */
export function casesAround({ steps }: Analysis, admits: readonly Admit[]): Sentence[][] {
  return [...new Set(admits.map(({ step }) => step))].flatMap((step) => {
    const [end, depth] = [steps.indexOf(step), step.before.focus.length];
    const opener = steps.findLastIndex(
      ({ sentences: [first], before }, index) =>
        index < end &&
        first?.structure &&
        first.structure !== 'close' &&
        focusAfter(before.focus, first).length === depth,
    );
    const isCase = step.gap?.broken && step.sentences[0] && opener >= 0;
    return isCase ? [steps.slice(opener + 1, end + 1).flatMap(({ sentences }) => sentences)] : [];
  });
}

/** `sentences` are those of the scripts that have found a goal. */
export async function rehome(
  runner: Runner,
  analysis: Analysis,
  scripts: readonly Sentence[][],
): Promise<{ splices: Splice[]; sentences: Sentence[] }> {
  const { start, admits } = analysis;
  const bare = scripts[0] ? admits.filter(({ step }) => !step.sentences[0]) : [];
  const homes = new Map<Admit, Sentence[]>();
  // Which value a case has is for its author to say.
  for (const admit of bare[0] && start && (await isClaim(runner, start)) ? bare : [])
    for (const script of scripts.filter((each) => ![...homes.values()].includes(each)))
      if (!homes.has(admit) && (await new Filling(runner, analysis, [admit]).closes(admit, textOf(script))))
        homes.set(admit, script);
  const filling = new Filling(runner, analysis, [...homes.keys()]);
  const sentences: Sentence[] = [];
  for (const [admit, script] of homes)
    if (!(await filling.fill(admit, textOf(script), { seal: true, closeWith: [] }))) sentences.push(...script);
  return { splices: filling.splices(), sentences };
}

function textOf(script: readonly Sentence[]): string {
  const [first, last] = [script[0], script.at(-1)];
  return first && last
    ? reindent(first.source.before(first.start).replace(/\S/g, ' ') + first.source.text(first.start, last.end), '')
    : '';
}
