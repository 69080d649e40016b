// What the text of a goal shows of its variables, hypotheses and constants.

import type { Goal } from '../messages/findings.js';
import { identifiers, namesOf } from '../syntax/sentence.js';

export interface Binder {
  name: string;
  type: string;
}

/** Reads `a, b : T` as a hypothesis is printed, or `a b : T` as a quantifier is. */
export function readBinder(text: string): Binder[] {
  const [, names = '', type = ''] = /^([^:]*):=?\s*([^]*)$/.exec(text) ?? [];
  return identifiers(names).map((name) => ({ name, type }));
}

/** The variables of the conclusion's leading quantifier. */
export function quantified(conclusion: string): Binder[] {
  const binders = /^(?:forall|∀)\s+([^,]*),/.exec(conclusion)?.[1] ?? '';
  const groups = binders.startsWith('(') ? binders.slice(1, -1).split(/\)\s+\((?=[^():]*:)/) : [binders];
  return groups.flatMap(readBinder);
}

export function isFunction(type: string): boolean {
  return /->|→|forall|∀/.test(type);
}

/** Whether a value of the type may have constructors. Sorts, functions and type variables such as `A` have none. */
export function hasCases(type: string, context: readonly Binder[]): boolean {
  const abstract =
    /^(?:Type|Set|S?Prop|relation .*|[A-MO-PS-Y]\d?)$/.test(type) || context.some(({ name }) => name === type);
  return !abstract && !isFunction(type);
}

/** Those of the context, and those that the conclusion begins by quantifying. */
export function localsOf({ hyps, conclusion }: Goal): Binder[] {
  return [...hyps.flatMap(readBinder), ...quantified(conclusion)];
}

const KEYWORD = /^(?:forall|exists|fun|fix|match|with|end|if|then|else|let|in|as|return|is|Type|Prop|Set|.)$/;

/** The global names in `text`, in order. */
export function constantsOf(goal: Goal, text = goal.conclusion): string[] {
  const locals = new Set(localsOf(goal).map(({ name }) => name));
  return namesOf(text.replace(/%\w+/g, '')).filter((name) => !locals.has(name) && !KEYWORD.test(name));
}

/** Without the hypotheses that its sections give it. */
export function withoutAmbient({ hyps, conclusion }: Goal, ambient: ReadonlySet<string>): Goal {
  return { hyps: hyps.filter((each) => readBinder(each).some(({ name }) => !ambient.has(name))), conclusion };
}
