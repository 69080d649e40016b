// What to do about the most common errors, worked out by asking the prover.

import { unknownName } from '../syntax/errors.js';
import { freeBullet } from '../syntax/focus.js';
import { nearest } from '../syntax/names.js';
import { lastPart, QUALIFIED_NAME } from '../syntax/sentence.js';
import type { ScriptError } from '../script/analysis.js';
import { SOLVER_TIMEOUT_MS } from '../script/solving.js';
import { readBinder } from './portfolio.js';
import type { Runner } from '../engine/runner.js';
import { refocus } from '../script/slots.js';
import type { State } from '../engine/state-tree.js';

const LONGEST_TYPE = 200;
const REWRITE = new RegExp(`^(.*?)\\brewrite\\b ?(<-|->|-)? ?(!?\\(?@?(${QUALIFIED_NAME}).*)$`, 'u');

export async function hintFor(runner: Runner, error: ScriptError): Promise<string | undefined> {
  const { message, timedOut } = error.stop;
  const unknown = unknownName(message);
  const taken = /(\S+) (?:is already (?:used|declared)|already exists|is used twice)/.exec(message)?.[1];
  if (timedOut)
    return 'Try a cheaper tactic, or raise `timeout_ms` (`--sentence-timeout` for sentences already in the file).';
  if (unknown) return nearNames(runner, error.before.state, unknown);
  if (taken) return freeName(runner, error, taken);
  if (/Wrong bullet|No such goal|cannot be unfocused|single focused goal/.test(message))
    return dueBullet(runner, error);
  if (/Found no subterm|does not match any subterm/.test(message)) return otherRewrite(runner, error);
  return undefined;
}

export async function hypotheses(runner: Runner, state: State): Promise<string[]> {
  const [goal] = await runner.focused(state);
  return goal?.hyps.flatMap(readBinder).map(({ name }) => name) ?? [];
}

async function typed(runner: Runner, state: State, name: string): Promise<string> {
  const printed = (await runner.printed(state, `Check @${name}.`)).replace(/\s+/g, ' ');
  const type = printed.slice(printed.indexOf(' : ')).slice(0, LONGEST_TYPE);
  return `\`${name}${printed ? type : ''}\``;
}

async function nearNames(runner: Runner, state: State, unknown: string): Promise<string | undefined> {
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
  const described: string[] = [];
  for (const name of near) described.push(await typed(runner, state, name));
  return near.length > 0 ? `Nearest in scope: ${described.join(', ')}.` : undefined;
}

async function freeName(runner: Runner, { stop, before: { state } }: ScriptError, taken: string): Promise<string> {
  const used = await hypotheses(runner, state);
  if (!used.includes(taken)) {
    return stop.sentence.keyword
      ? `The name is taken by ${await typed(runner, state, taken)}. Choose another.`
      : `This tactic introduces \`${taken}\` twice, perhaps once by itself. Choose another name.`;
  }
  const stem = taken.replace(/\d+$/, '');
  let suffix = 0;
  while (used.includes(`${stem}${suffix}`)) suffix++;
  return `The name is taken by ${await typed(runner, state, taken)}; \`${stem}${suffix}\` is free.`;
}

async function dueBullet(runner: Runner, { stop, before }: ScriptError): Promise<string> {
  const { length } = await runner.focused(before.state);
  if (length > 0 && /single focused goal/.test(stop.message))
    return `Focus one goal first: the bullet due is \`${freeBullet(before.focus)}\`.`;
  if (length > 0)
    return `The current case is not finished. To split it further, the free bullet is \`${freeBullet(before.focus)}\`.`;
  const { closingBraces, bullet } = await refocus(runner, before);
  const due = [...closingBraces.map(({ mark }) => mark), ...(bullet ? [bullet.mark] : [])];
  return due.length > 0
    ? `This case is finished. Due next: \`${due.join(' ')}\`.`
    : 'No goal is left here, so this text is surplus. Filling its admit with any tactic removes it.';
}

async function otherRewrite(runner: Runner, { stop, before: { state } }: ScriptError): Promise<string | undefined> {
  const [, lead = '', arrow, rest, rule] = REWRITE.exec(stop.sentence.code) ?? [];
  if (!rest || !rule) return undefined;
  const ssreflect = stop.message.includes('does not match any subterm');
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
  const statement = `The ${/,|rewrite/.test(rest) ? 'first ' : ''}rule is ${await typed(runner, state, rule)}.`;
  const goal = JSON.stringify(await runner.focused(state));
  for (const variant of variants) {
    const run = await runner.attempt(state, variant, SOLVER_TIMEOUT_MS);
    if (!run.failure && JSON.stringify(await runner.focused(run.state)) !== goal)
      return `\`${variant}\` runs here. ${statement}`;
  }
  return `${statement} Its side must occur in the goal exactly: unfold or simplify first.`;
}
