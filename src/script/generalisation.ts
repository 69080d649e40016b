// States an open goal as a lemma, with no more spelt out than Rocq needs to read the same goal back.

import type { Runner } from '../engine/runner.js';
import type { SentenceFailure, State } from '../engine/state-tree.js';
import { Fault } from '../messages/fault.js';
import { lemmaOver } from '../syntax/binders.js';
import type { Proof } from '../syntax/document.js';
import type { Hypothesis } from '../syntax/hypotheses.js';
import { DEFAULT_USING_QUERY } from '../syntax/interface.js';
import { identifiers, withoutStrings } from '../syntax/sentence.js';
import { freeNamesIn, normalise } from '../questions/terms.js';
import { EXPLICIT, sectionContext, type Sequent, sequentAt } from './sequent.js';

const PRINTINGS = [
  '',
  'Set Printing Coercions.',
  'Set Printing Implicit.',
  'Set Printing Implicit. Set Printing Coercions. Unset Printing Notations.',
  EXPLICIT,
];

export const ANY_HYPOTHESIS = 'ltac:(assumption)';

export interface Generalised {
  statement: string;
  /** The hypotheses to which the lemma is applied. */
  args: string[];
  /** Sentences that lead from the statement to the very goal. */
  lead: string;
  /** The variables of open sections that the goal still has, if it has lost any. */
  variables?: string[];
}

/** `goal` is the state in which it alone is in focus, and `outside` the one before its proof. */
export async function generalise(
  runner: Runner,
  { goal, outside }: { goal: State; outside: State },
  name: string,
  keep?: readonly string[],
): Promise<Generalised | SentenceFailure> {
  const exact = await sequentAt(runner, goal, EXPLICIT);
  const variables = await sectionContext(runner, outside);
  const own = exact.context.filter((each) => !variables.some((other) => isSame(each, other)));
  const kept = keep ? needed(exact, keep).filter((each) => own.includes(each)) : own;
  const evar = /\?[\p{L}_][\p{L}\p{N}_']*/u.exec(
    withoutStrings([exact.conclusion, ...kept.map(({ rest }) => rest)].join(' ')),
  );
  if (evar) throw new Fault('no_target', { kind: 'hasExistential', name: evar[0] });
  const isKept = (each: Hypothesis): boolean => kept.some((other) => other.name === each.name);
  const textOf = ({ context, conclusion }: Sequent): string =>
    JSON.stringify([context.filter(isKept).map(({ name, rest }) => [name, canonical(rest)]), canonical(conclusion)]);
  const mentioned = new Set([exact.conclusion, ...kept.map(({ rest }) => rest)].flatMap(identifiers));
  const argumentFor = (each: string): string =>
    !each.endsWith('__') ? each : mentioned.has(each) ? '_' : ANY_HYPOTHESIS;
  const args = kept.flatMap((each) => (each.rest.startsWith(':=') ? [] : [argumentFor(each.name)]));
  const lost = variables.filter((each) => !exact.context.some((other) => isSame(each, other))).map((each) => each.name);
  // A lemma's own binder cannot have the name of a section's variable.
  const quantified = kept.some((each) => lost.includes(each.name));
  const lead = [
    lost[0] && `clear ${lost.join(' ')}.`,
    quantified && `intros ${kept.map((each) => each.name).join(' ')}.`,
  ]
    .filter(Boolean)
    .join(' ');
  const left = lost[0] ? variables.flatMap((each) => (lost.includes(each.name) ? [] : [each.name])) : undefined;
  let [accepted, refusal]: [Generalised?, SentenceFailure?] = [];
  for (const printing of PRINTINGS) {
    const { context, conclusion } = await sequentAt(runner, goal, printing);
    const statement = lemmaOver(name, context.filter(isKept), conclusion, quantified);
    const { state, failure } = await runner.attempt(outside, `${statement} ${lead}`);
    refusal = failure;
    if (failure) continue;
    accepted = { statement, args, lead, variables: left };
    if (textOf(await sequentAt(runner, state, EXPLICIT)) === textOf(exact)) break;
  }
  const result = accepted ?? refusal;
  if (!result) throw new Error('There is a way to print.');
  return result;
}

/** Rocq renames a bound variable that would shadow a hypothesis. */
function isSame(one: Hypothesis, other: Hypothesis): boolean {
  return one.name === other.name && canonical(one.rest) === canonical(other.rest);
}

function canonical(term: string): string {
  return JSON.stringify(normalise(term));
}

/** Those that are asked for, and those that they or the conclusion mention. */
function needed({ context, conclusion }: Sequent, keep: readonly string[]): Hypothesis[] {
  const unknown = keep.find((name) => !context.some((each) => each.name === name));
  if (unknown)
    throw new Fault('unknown_name', {
      kind: 'unknownHypothesis',
      name: unknown,
      known: context.map(({ name }) => name),
    });
  const wanted = new Set([...keep, ...freeNamesIn(conclusion)]);
  for (const { name, rest } of context.toReversed())
    if (wanted.has(name)) for (const used of freeNamesIn(rest)) wanted.add(used);
  return context.filter(({ name }) => wanted.has(name));
}

/** `Proof using Type` means other variables under another statement, so those of the first are named. */
export async function headerFor(
  runner: Runner,
  outside: State,
  { header, statement }: Proof,
  variables?: readonly string[],
): Promise<string> {
  const byDefault = /Default Proof Using is "([^"]+)"/.exec(await runner.printed(outside, DEFAULT_USING_QUERY))?.[1];
  const [, declared, tactic = ''] = /^Proof(?: ?using(.*?))?( with\b.*)? ?\.$/.exec(header?.code ?? '') ?? [];
  const using = declared ?? /\busing ?= ?"([^"]*)"/.exec(statement.head.attributes)?.[1] ?? (header && byDefault);
  const all = (await sectionContext(runner, outside)).map(({ name }) => name);
  // An admitted lemma takes every variable, and could not be used where one is missing.
  if (variables) return `Proof using ${['Type', ...variables].join(' + ')}${tactic}.`;
  if (using === undefined || !all[0]) return `Proof${tactic}.`;
  const stated = await sequentAt(runner, (await runner.run(outside, [statement])).state, EXPLICIT);
  const binders = stated.context.map(({ name }) => name).filter((name) => !all.includes(name));
  const named = needed(stated, binders)
    .map(({ name }) => name)
    .filter((name) => all.includes(name));
  const own = ['Type', ...named].join(' + ');
  const parts = using.split(/[\s+]+/).filter(Boolean);
  if (parts.every((part) => part === 'Type' || all.includes(part)))
    return `Proof using ${[...new Set(['Type', ...named, ...parts])].join(' + ')}${tactic}.`;
  return `Proof using ${using.trim() === 'Type*' ? `(${own})*` : `${own} + (${using.trim()})`}${tactic}.`;
}
