// Runs candidate tactics at a place and says what each does.

import { Fault } from '../../messages/fault.js';
import type { Place } from '../../messages/request.js';
import { type Attempt, type Diagnostic, type Goal } from '../../messages/result.js';
import type { Document } from '../../syntax/document.js';
import { readScript } from '../../syntax/script.js';
import { openGoals, type Setback, stoppingPoint } from '../analysis.js';
import { entrances } from '../appending.js';
import { Filling } from '../filling.js';
import { startOverIfHarmed } from '../reach.js';
import { checkedBy, describeProof, Diagnoser, noticesOf, publicGoal } from '../report.js';
import { NO_GOALS, outputOf, type Runner } from '../runner.js';
import type { Point } from '../sealing.js';
import { without } from '../sites.js';
import { holesFor, listHoles, spotAt, type Subject, subjectAt } from '../target.js';
import { focusAfter } from '../../syntax/focus.js';
import type { Handler } from './context.js';

export const tryTactics: Handler<'try'> = async ({ runner, document }, { place, tactics }) => {
  const scripts = tactics.map((tactic) => ({ tactic, text: readScript(tactic, runner.session.joins).text }));
  const { subject, sites } = await sitesAt(runner, document, place);
  if (!subject.start) return { result: await describeProof(runner, subject) };

  const diagnoser = new Diagnoser(runner);
  const attempts: Attempt[] = [];
  const diagnostics: Diagnostic[] = [];
  let goals: Goal[] | undefined;
  for (const { enter, line } of sites) {
    const point = await enter();
    const firstWith = new Map<string, string>();
    for (const { tactic, text } of scripts) {
      const attempt = await tryOne(runner, point, text);
      const label = { tactic, line: sites.length > 1 ? line : undefined };
      if ('stop' in attempt) {
        startOverIfHarmed(runner, subject.reached, attempt.stop);
        const diagnostic = await diagnoser.describe(attempt, subject.name, line);
        attempts.push({ ...label, outcome: 'fails', error: diagnostic.message, hint: diagnostic.hint });
        if (scripts.length === 1) diagnostics.push(diagnostic);
        continue;
      }
      goals ??= attempt.goals;
      const key = JSON.stringify(attempt.goals);
      const same = attempt.outcome === 'changes' ? firstWith.get(key) : undefined;
      if (!same) firstWith.set(key, tactic);
      attempts.push({
        ...label,
        ...attempt,
        goals: same || attempt.outcome === 'no_progress' ? undefined : attempt.goals,
        same_as: same,
      });
    }
  }

  const count = (outcome: Attempt['outcome']): number =>
    attempts.filter((attempt) => attempt.outcome === outcome).length;
  return {
    result: {
      status: goals ? 'ok' : 'rejected',
      summary: `Nothing was written. Closing the goal: ${count('closes')}; changing it: ${count('changes')}; doing nothing: ${count('no_progress')}; failing: ${count('fails')}.`,
      name: subject.name,
      goals: goals ?? (sites[0] ? (await runner.focused((await sites[0].enter()).state)).map(publicGoal) : []),
      attempts,
      diagnostics,
      checked: checkedBy(subject.reached),
      notices: noticesOf(subject.reached),
    },
  };
};

interface TrialSite {
  enter: () => Promise<Point>;
  line: number;
}

/** The same places that `insert_tactic` would choose. */
async function sitesAt(
  runner: Runner,
  document: Document,
  place: Place,
): Promise<{ subject: Subject; sites: TrialSite[] }> {
  if (place.hash === undefined && (place.line ?? place.position)) {
    const spot = await spotAt(runner, document, place);
    const line = place.line ?? (place.position?.line ?? 0) + 1;
    if (spot.subject) return { subject: spot.subject, sites: [{ enter: () => Promise.resolve(spot), line }] };
  }
  const subject = await subjectAt(runner, document, place);
  const { setbacks, holes, proof } = subject;
  if (place.hash === undefined && (setbacks.length > 0 || holes.length === 0 || openGoals(subject.goals).length > 0)) {
    const line = (setbacks[0]?.stop.sentence ?? proof.terminator ?? proof.statement).line;
    return { subject, sites: [{ enter: () => Promise.resolve(stoppingPoint(subject)), line }] };
  }
  if (place.hash === undefined && holes.length > 1)
    throw new Fault(
      'no_target',
      `No goal is open where ${subject.name} stops. Give \`admit_hash\`. ${listHoles(holes)}`,
    );
  const chosen = place.hash === undefined ? holes : holesFor(subject, place.hash, place.line);
  const filling = new Filling(runner, subject, chosen);
  return { subject, sites: chosen.map((hole) => ({ enter: () => filling.pointAt(hole), line: hole.site.line })) };
}

async function tryOne(
  runner: Runner,
  point: Point,
  script: string,
): Promise<(Omit<Attempt, 'tactic'> & { goals: Goal[] }) | Setback> {
  const [preferred, plain] = await entrances(runner, point, script);
  const sentences = runner.split(script);
  let start = plain ?? preferred;
  let before = (await runner.goals(start.state)) ?? NO_GOALS;
  let run = await runner.attempt(start.state, sentences);
  if (plain && /single focused goal/.test(run.failure?.message ?? '')) {
    start = preferred;
    before = (await runner.goals(start.state)) ?? NO_GOALS;
    run = await runner.attempt(start.state, sentences);
  }
  if (run.failure) {
    const focus = sentences.slice(0, run.states.length).reduce(focusAfter, start.focus);
    return { stop: run.failure, before: { ...start, focus, state: run.state } };
  }

  const after = (await runner.goals(run.state)) ?? NO_GOALS;
  const [earlier, later] = [openGoals(before), openGoals(after)];
  const created = without([...later, ...after.shelved], [...earlier, ...before.shelved]);
  const setAside = after.givenUp.length > before.givenUp.length || after.shelved.length > before.shelved.length;
  const unchanged = JSON.stringify(earlier.map(publicGoal)) === JSON.stringify(later.map(publicGoal));
  const closes = later.length < earlier.length && created.length === 0 && !setAside;
  const shown = later.filter((goal) => after.focused.includes(goal) || created.includes(goal));
  const output = run.states.flatMap(({ messages }) => outputOf(messages)).join('\n') || undefined;
  return { outcome: closes ? 'closes' : unchanged ? 'no_progress' : 'changes', goals: shown.map(publicGoal), output };
}
