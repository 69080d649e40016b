// What to do about the most common errors, worked out by asking the prover.

import { stepsOfProof } from '../engine/navigation.js';
import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import type { Hint, Typed } from '../messages/remarks.js';
import type { ScriptError } from '../script/admits.js';
import { firstUnguarded } from '../script/guard.js';
import { unsolvedObligations } from '../script/obligations.js';
import { refocus } from '../script/slots.js';
import { SOLVER_TIMEOUT_MS } from '../script/solving.js';
import { isKind, nameIn } from '../syntax/errors.js';
import { freeBullet } from '../syntax/focus.js';
import { nearest } from '../syntax/names.js';
import { lastPart, QUALIFIED_NAME } from '../syntax/sentence.js';
import { readBinder } from './goal-parts.js';
import { throughLtac1 } from './ltac2.js';

const LONGEST_TYPE = 200;
const REWRITE = new RegExp(`^(.*?)\\brewrite\\b ?(<-|->|-)? ?(!?\\(?@?(${QUALIFIED_NAME}).*)$`, 'u');

/** `error` is that of the piece which failed, if `whole` is a compound tactic's. */
export async function hintFor(runner: Runner, whole: ScriptError, error = whole): Promise<Hint | undefined> {
  const { message, timedOut } = error.stop;
  const [unknown, taken] = [nameIn(message, 'unknownName'), nameIn(message, 'nameInUse')];
  if (whole.awaits) return { kind: 'awaitsValue', line: whole.awaits };
  if (timedOut) return { kind: 'timeout' };
  if (whole.runOnAt) return { kind: 'periodMissing', line: whole.runOnAt };
  if (whole.follows) return { kind: 'mayFollow', name: whole.follows };
  if (whole.mayHaveShifted) return { kind: 'casesByPosition' };
  if (unknown) return (await inLtac1(runner, error)) ?? nearNames(runner, error.before.state, unknown);
  if (isKind(message, 'unexplainedGuard')) return badCall(runner, error.before.state);
  if (isKind(message, 'obligationsLeft'))
    return { kind: 'obligations', names: await unsolvedObligations(runner, error.before.state) };
  if (taken) return freeName(runner, error, taken);
  if (isKind(message, 'wrongBullet')) return dueBullet(runner, error);
  if (!isKind(message, 'noSubterm')) return undefined;
  const hint = await otherRewrite(runner, error);
  // A variant of the whole sentence can be sent as it is.
  const wider = error === whole ? undefined : await otherRewrite(runner, whole);
  return wider?.variant && wider.rule.name === hint?.rule.name ? wider : hint;
}

export async function hypotheses(runner: Runner, state: State): Promise<string[]> {
  const [goal] = await runner.focused(state);
  return goal?.hyps.flatMap(readBinder).map(({ name }) => name) ?? [];
}

async function typed(runner: Runner, state: State, name: string): Promise<Typed> {
  const printed = (await runner.printed(state, `Check @${name}.`)).replace(/\s+/g, ' ');
  return { name, type: printed.slice(printed.indexOf(' : ')).slice(' : '.length, LONGEST_TYPE) };
}

/** In Ltac2 an Ltac tactic is an unknown name, whatever is imported. */
async function inLtac1(runner: Runner, { stop, before: { state } }: ScriptError): Promise<Hint | undefined> {
  if (!isKind(stop.message, 'unboundInLtac2')) return undefined;
  const variant = throughLtac1(stop.sentence.code);
  const { failure } = await runner.attempt(state, variant, SOLVER_TIMEOUT_MS);
  if (failure && isKind(failure.message, 'syntax')) return undefined;
  return { kind: 'ltac1', variant, inScope: !failure || !isKind(failure.message, 'unknownName') };
}

async function badCall(runner: Runner, state: State): Promise<Hint | undefined> {
  const steps = stepsOfProof(state);
  const found = await firstUnguarded(runner, steps);
  return found && { kind: 'badCall', code: steps[found.index]?.code ?? '', message: found.message };
}

async function nearNames(runner: Runner, state: State, unknown: string): Promise<Hint | undefined> {
  const short = lastPart(unknown);
  const local = await hypotheses(runner, state);
  // One slip leaves one end of a name intact, even when it swaps the two letters in the middle.
  const half = Math.max(1, Math.floor((short.length - 1) / 2));
  const search = `Search [ "${short.slice(0, half)}" | "${short.slice(-half)}" ].`;
  let global: string[] = [];
  if (short.length > 2) {
    const terse = await runner.run(state, 'Set Search Output Name Only.');
    global = (await runner.printed(terse.state, search)).split('\n').filter((name) => /^\S+$/.test(name));
  }
  const near = nearest(unknown, [...local, ...global], 3, Math.max(1.5, short.length / 3));
  const names: Typed[] = [];
  for (const name of near) names.push(await typed(runner, state, name));
  return near.length > 0 ? { kind: 'nearNames', names } : undefined;
}

async function freeName(runner: Runner, { stop, before: { state } }: ScriptError, taken: string): Promise<Hint> {
  const used = await hypotheses(runner, state);
  if (!used.includes(taken) && !stop.sentence.keyword) return { kind: 'introducedTwice', name: taken };
  const stem = taken.replace(/\d+$/, '');
  let suffix = 0;
  while (used.includes(`${stem}${suffix}`)) suffix++;
  const free = used.includes(taken) ? `${stem}${suffix}` : undefined;
  return { kind: 'nameInUse', holder: await typed(runner, state, taken), free };
}

async function dueBullet(runner: Runner, { stop, before }: ScriptError): Promise<Hint> {
  if ((await runner.focused(before.state)).length > 0)
    return { kind: 'bulletDue', bullet: freeBullet(before.focus), unfinished: !isKind(stop.message, 'severalGoals') };
  const { closingBraces, bullet } = await refocus(runner, before);
  return { kind: 'caseFinished', due: [...closingBraces, ...(bullet ? [bullet] : [])].map(({ mark }) => mark) };
}

async function otherRewrite(
  runner: Runner,
  { stop, before: { state } }: ScriptError,
): Promise<Extract<Hint, { kind: 'rewriteRule' }> | undefined> {
  const [, lead = '', arrow, rest, rule] = REWRITE.exec(stop.sentence.code) ?? [];
  if (!rest || !rule) return undefined;
  const ssreflect = isKind(stop.message, 'noSsreflectSubterm');
  const backwards = arrow === '<-' || arrow === '-';
  const [same, reversed] = ssreflect
    ? [backwards ? '-' : '', backwards ? '' : '-']
    : [backwards ? '<- ' : '', backwards ? '' : '<- '];
  const elsewhere = / in |[;,]/.test(rest) ? [] : [`${lead}rewrite ${same}${rest.slice(0, -1)} in *.`];
  const variants = [
    `simpl. ${lead}rewrite ${same}${rest}`,
    `intros. ${lead}rewrite ${same}${rest}`,
    `${lead}setoid_rewrite ${backwards ? '<- ' : ''}${rest}`,
    `${lead}rewrite ${reversed}${rest}`,
    ...elsewhere,
  ];
  // With several rules, the one that failed need not be the first.
  const hint = {
    kind: 'rewriteRule',
    rule: await typed(runner, state, rule),
    several: /,|rewrite/.test(rest),
  } as const;
  const goal = JSON.stringify(await runner.focused(state));
  for (const variant of variants) {
    const run = await runner.attempt(state, variant, SOLVER_TIMEOUT_MS);
    if (!run.failure && JSON.stringify(await runner.focused(run.state)) !== goal) return { ...hint, variant };
  }
  return hint;
}
