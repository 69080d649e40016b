// Runs candidate tactics at a place and says what each does.

import { startOverIfHarmed } from '../engine/reach.js';
import { NO_GOALS, outputOf, type Runner } from '../engine/runner.js';
import { Fault } from '../messages/fault.js';
import type { Attempt, Diagnostic, Goal } from '../messages/findings.js';
import type { Place } from '../messages/request.js';
import { publicGoal } from '../prover/prover.js';
import { type Admit, without, type ScriptError } from '../script/admits.js';
import { openGoals, stoppingPoint } from '../script/analysis.js';
import { entrances } from '../script/appending.js';
import type { ExaminedProof } from '../script/examination.js';
import { Filling } from '../script/filling.js';
import { instantiatedBy } from '../script/instantiation.js';
import type { Point } from '../script/slots.js';
import { runChecked } from '../script/snippet.js';
import { admitsAt, cursorAt, examineAt, noOpenGoal } from '../script/target.js';
import type { Document } from '../syntax/document.js';
import { isKind } from '../syntax/errors.js';
import { readScript } from '../syntax/script.js';
import type { Handler } from './context.js';
import { ordersImportedUniverses } from './exposure.js';
import { describeProof, Diagnoser, wayTo } from './report.js';

export const tryTactics: Handler<'try'> = async ({ runner, document }, { place, tactics }) => {
  const scripts = tactics.map((tactic) => ({ tactic, text: readScript(tactic, runner.session.joins).text }));
  const { examined, places } = await placesAt(runner, document, place);
  if (!examined.start) return { outcome: { kind: 'proof', ...(await describeProof(runner, examined)) } };

  const diagnoser = new Diagnoser(runner);
  const attempts: Attempt[] = [];
  const diagnostics: Diagnostic[] = [];
  let goals: Goal[] | undefined;
  for (const { enter, objection, line } of places) {
    const point = await enter();
    const firstWith = new Map<string, string>();
    for (const { tactic, text } of scripts) {
      const trial = await tryOne(runner, examined, point, text);
      const instantiated = 'stop' in trial ? undefined : await instantiatedBy(runner, point, text);
      // The value reaches the rest of the script, which `insert_tactic` would not let it break.
      const attempt = (instantiated && (await objection?.(text))) ?? trial;
      const label = { tactic, line: places.length > 1 ? line : undefined, instantiated };
      if ('stop' in attempt) {
        startOverIfHarmed(runner, examined.reached, attempt.stop);
        const diagnostic = await diagnoser.describe(attempt, examined.name, line);
        const { message: error, part, hints } = diagnostic;
        attempts.push({ ...label, outcome: 'fails', error, part, hints });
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
        sameAs: same,
      });
    }
  }

  goals ??= places[0] ? (await runner.focused((await places[0].enter()).state)).map(publicGoal) : [];
  return { outcome: { kind: 'tried', ...wayTo(examined.reached), name: examined.name, goals, attempts, diagnostics } };
};

interface TrialPlace {
  enter: () => Promise<Point>;
  objection?: (script: string) => Promise<ScriptError | undefined>;
  line: number;
}

/** The same places that `insert_tactic` would choose. */
async function placesAt(
  runner: Runner,
  document: Document,
  place: Place,
): Promise<{ examined: ExaminedProof; places: TrialPlace[] }> {
  if (place.hash === undefined && (place.line ?? place.position)) {
    const cursor = await cursorAt(runner, document, place);
    const line = place.line ?? (place.position?.line ?? 0) + 1;
    if (cursor.examined) return { examined: cursor.examined, places: [{ enter: () => Promise.resolve(cursor), line }] };
  }
  const examined = await examineAt(runner, document, place);
  const { errors, admits, proof } = examined;
  if (place.hash === undefined && (errors.length > 0 || admits.length === 0 || openGoals(examined.goals).length > 0)) {
    const line = (errors[0]?.stop.sentence ?? proof.terminator ?? proof.statement).line;
    return { examined, places: [{ enter: () => Promise.resolve(stoppingPoint(examined)), line }] };
  }
  if (place.hash === undefined && admits.length > 1) throw noOpenGoal(examined);
  const chosen = place.hash === undefined ? admits : admitsAt(examined, place.hash, place.line);
  const filling = new Filling(runner, examined, chosen);
  const placeOf = (admit: Admit): TrialPlace => ({
    enter: () => filling.pointAt(admit),
    objection: (script) => new Filling(runner, examined, chosen).fill(admit, script, { seal: true, closeWith: [] }),
    line: admit.gap.line,
  });
  return { examined, places: chosen.map(placeOf) };
}

async function tryOne(
  runner: Runner,
  examined: ExaminedProof,
  point: Point,
  script: string,
): Promise<(Omit<Attempt, 'tactic'> & { goals: Goal[] }) | ScriptError> {
  const [preferred, plain] = await entrances(runner, point, script);
  const sentences = runner.split(script);
  let start = plain ?? preferred;
  let before = (await runner.goals(start.state)) ?? NO_GOALS;
  let run = await runChecked(runner, start, sentences);
  if (plain && isKind(run.failure?.message ?? '', 'severalGoals')) {
    start = preferred;
    before = (await runner.goals(start.state)) ?? NO_GOALS;
    run = await runChecked(runner, start, sentences);
  }
  if (run.failure) return { stop: run.failure, before: run.end };
  // The libraries that are taken on trust may lack a constraint that contradicts it.
  if (runner.trust && (await ordersImportedUniverses(runner, examined, run.end.state)))
    throw new Fault('interrupted', { kind: 'needsExactBuild' });

  const after = (await runner.goals(run.end.state)) ?? NO_GOALS;
  const [earlier, later] = [openGoals(before), openGoals(after)];
  const created = without([...later, ...after.shelved], [...earlier, ...before.shelved]);
  const setAside = after.givenUp.length > before.givenUp.length || after.shelved.length > before.shelved.length;
  const unchanged = JSON.stringify(earlier.map(publicGoal)) === JSON.stringify(later.map(publicGoal));
  const closes = later.length < earlier.length && created.length === 0 && !setAside;
  const shown = later.filter((goal) => after.focused.includes(goal) || created.includes(goal));
  const output = run.states.flatMap(({ messages }) => outputOf(messages)).join('\n') || undefined;
  return { outcome: closes ? 'closes' : unchanged ? 'no_progress' : 'changes', goals: shown.map(publicGoal), output };
}
