// Keeps a script that a filling has replaced, if it proves a goal whose own script is missing or broken. That happens
// when constructors change places, or a case has lost its bullet.

import type { Runner } from '../engine/runner.js';
import { outlastsProof } from '../syntax/effects.js';
import { focusAfter } from '../syntax/focus.js';
import { marginAt, reindent, sparingComments } from '../syntax/layout.js';
import type { Sentence } from '../syntax/sentence.js';
import type { Splice } from '../syntax/source.js';
import { type Admit, NO_GOAL, type Step } from './admits.js';
import type { Analysis } from './analysis.js';
import { Filling } from './filling.js';
import { isClaim } from './propositions.js';
import { solves } from './solving.js';

/** The script of each admit that is a case in a bullet or in braces, and broken from its start. */
export function casesAround(analysis: Analysis, admits: readonly Admit[]): Sentence[][] {
  return [...new Set(admits.map(({ step }) => step))].flatMap((step) =>
    step.gap?.goals[0] === NO_GOAL || caseOf(analysis, step).length === 1 ? [step.sentences] : [],
  );
}

/** The steps of a broken case, which ends with this one. */
function caseOf({ steps }: Analysis, step: Step): Step[] {
  const [end, depth] = [steps.indexOf(step), step.before.focus.length];
  const opener = steps.findLastIndex(
    ({ sentences: [first], before }, index) =>
      index < end &&
      first?.structure &&
      first.structure !== 'close' &&
      focusAfter(before.focus, first).length === depth,
  );
  return step.gap?.broken && step.sentences[0] && opener >= 0 ? steps.slice(opener + 1, end + 1) : [];
}

/** `kept` are the sentences that have found a goal, and `dropped` those of the broken cases that they have replaced. */
export async function rehome(
  runner: Runner,
  analysis: Analysis,
  displaced: readonly Sentence[][],
): Promise<{ splices: Splice[]; kept: Sentence[]; dropped: Sentence[] }> {
  const { start, admits } = analysis;
  // Which value a case has is for its author to say.
  if (!displaced[0] || !admits[0] || !start || !(await isClaim(runner, start)))
    return { splices: [], kept: [], dropped: [] };
  const broken = new Set(
    [...new Set(admits.map(({ step }) => step))]
      .map((step) => caseOf(analysis, step))
      .filter((steps) => steps[0] && !steps.some(({ sentences }) => sentences.some(outlastsProof))),
  );
  const bare = admits.filter(({ step }) => !step.sentences[0]);
  const [homes, splices, homeless] = [new Map<Admit, Sentence[]>(), [] as Splice[], new Set(displaced)];

  const findHome = async (script: Sentence[]): Promise<boolean> => {
    for (const admit of bare.filter((each) => !homes.has(each)))
      if (await new Filling(runner, analysis, [admit]).closes(admit, textOf(script))) return !!homes.set(admit, script);
    // A script of one sentence is no more than the caller has asked to replace.
    for (const steps of script[1] ? broken : []) {
      const own = steps.flatMap(({ sentences }) => sentences);
      const [first, last, point] = [own[0], own.at(-1), steps[0]?.before];
      if (!first || !last || !point || !(await solves(runner, point, textOf(script), runner.callerTimeoutMs))) continue;
      const text = reindent(textOf(script), marginAt(first.source, first.start)).trimStart();
      splices.push(...sparingComments(first.source, { start: first.start, end: last.end, text }, []));
      broken.delete(steps);
      return !!homeless.add(own);
    }
    return false;
  };
  // A set's iterator also visits the scripts that are displaced in their turn.
  for (const script of homeless) if (await findHome(script)) homeless.delete(script);

  const filling = new Filling(runner, analysis, [...homes.keys()]);
  for (const [admit, script] of homes)
    if (await filling.fill(admit, textOf(script), { seal: true, closeWith: [] })) homeless.add(script);
  return {
    splices: [...splices, ...filling.splices()],
    kept: displaced.filter((script) => !homeless.has(script)).flat(),
    dropped: [...homeless].filter((script) => !displaced.includes(script)).flat(),
  };
}

function textOf(script: readonly Sentence[]): string {
  const [first, last] = [script[0], script.at(-1)];
  return first && last
    ? reindent(first.source.before(first.start).replace(/\S/g, ' ') + first.source.text(first.start, last.end), '')
    : '';
}
