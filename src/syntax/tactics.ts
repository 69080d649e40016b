// The parts of a tactic, as far as its brackets show them.

import type { Sentence } from './sentence.js';
import type { Span, Splice } from './source.js';
import { masked } from './tokens.js';

/** It does nothing, and parses only where ssreflect's `rewrite` is loaded. */
export const ONLY_IN_SSREFLECT = 'try (fail; rewrite //)';

/** Cuts at each match that is outside all brackets. */
export function splitOutside(text: string, separator: RegExp): string[] {
  const outside = masked(text, '_');
  const cuts = [...outside.matchAll(separator)];
  return [0, ...cuts.map(({ index, 0: found }) => index + found.length)]
    .map((start, place) => text.slice(start, cuts[place]?.index).trim())
    .filter(Boolean);
}

/** What runs first, and what runs on the goals that it leaves. Only Rocq can tell whether a cut is right. */
export type Cut = [head: string, rest: string];

export function cutsAtSemicolons(tactic: string): Cut[] {
  const steps = splitOutside(tactic, /;/g);
  return steps.slice(1).map((_, index) => [steps.slice(0, index + 1).join('; '), steps.slice(index + 1).join('; ')]);
}

/** After each rule of a chain. Only ssreflect puts rules side by side; in plain Ltac the pieces are arguments. */
export function cutsOfRewrite(tactic: string, ssreflect: boolean): Cut[] {
  const [own = '', ...patterns] = splitOutside(tactic, /=>/g);
  const [chain = ''] = splitOutside(own, / (?:in|by|at) /g);
  const [, verb, rules = ''] = /^(e?rewrite) (.*)$/.exec(chain) ?? [];
  if (!verb) return [];
  if (patterns[0]) return [[own, `move=> ${patterns.join(' => ')}`]];
  const commas = splitOutside(rules, /,/g);
  const isPlain = !ssreflect || !!commas[1] || /^(?:<-|->)/.test(rules);
  const each = isPlain ? commas : splitOutside(rules, /(?<![-!?]) /g);
  const of = (some: string[]): string => `${verb} ${some.join(isPlain ? ', ' : ' ')}${own.slice(chain.length)}`;
  return each.slice(1).map((_, index) => [of(each.slice(0, index + 1)), of(each.slice(index + 1))]);
}

/** What the rest of a sequence does to one of `count` goals. It may begin with `[a | b]`, `first a` or `last a`. */
export function branchOf(rest: string, index: number, count: number): string | undefined {
  const [step = '', ...later] = splitOutside(rest, /;/g);
  const then = (own = ''): string | undefined => [own, ...later].filter(Boolean).join('; ') || undefined;
  const [, end, own = ''] = /^(first|last) (?!\[|first$|last$)(.*)$/.exec(step) ?? [];
  if (end && index === (end === 'first' ? 0 : count - 1)) return then(own);
  if (end) return own.startsWith('by ') ? undefined : then();
  if (!/^\[.*\]$/.test(step)) return rest;
  const branches = splitOutside(`_${step.slice(1, -1).replace(/\|/g, '|_')}`, /\|/g);
  return branches.length === count ? then(branches[index]?.slice(1).replaceAll('|_', '|').trim()) : undefined;
}

/** A star and a parenthesis would look like the end of a comment. */
export function withEveryHint(text: string): string {
  return text
    .replace(/\bintuition(?= *\.$)/, 'intuition auto with *')
    .replace(/\bintuition(?= *[;|\])])/g, '(intuition auto with * )');
}

/** Before Rocq 9.2, `eq_rec` unfolded to `eq_rect`, of which the library's lemmas speak. */
export function withEqRect(text: string): string {
  return text.replace(
    /\bunfold (?:((?:[\w'.]+, *)*[\w'.]+), *)?eq_rec((?: in [\w'*]+)?)(?= *(?:[;|\]]|\.$))/g,
    (_, others: string | undefined, place: string) => {
      const change = `change (@eq_rec ?A ?x ?P) with (@eq_rect A x P)${place}`;
      return others ? `(unfold ${others}${place}; ${change} )`.replace(/(?<!\*) \)$/, ')') : change;
    },
  );
}

/** Before Coq 8.15 a lemma's binder `y` was `y0` where the goal had a `y` too. Under `try`, that now fails in silence. */
export function withoutBinderNumbers(text: string): string {
  return /\btry\b|\|\||\brepeat\b/.test(text) ? text.replace(/(?<=\(\s*\p{L}[\p{L}_']*)\d(?=\s*:=)/gu, '') : text;
}

/** Whether a name after this start of a sentence is that of a hint database. */
export function namesDatabase(before: string): boolean {
  return /(?:\b(?:simp|autosimp|HintDb)\s|\b(?:e?auto|trivial|auto\w+|firstorder|simp)\b[^;|[\]]*\bwith\s|\bHint\b[^]*:(?!=))[\w\s']*$/.test(
    before,
  );
}

/** What stands between `rewrite` and a rule. */
const BEFORE_RULE = /(?<=\brewrite\b(?:[^;]*,)?)\s*(<-|->)?\s*([!?\d]*\s*\(?)$/;

/** Turns the rule round that begins there, if one does. */
export function flipAbove(sentence: Sentence, { start }: Span): Splice | undefined {
  const [before, arrow, rest = ''] = BEFORE_RULE.exec(sentence.source.bytes.slice(sentence.start, start)) ?? [];
  const text = `${arrow === '<-' ? ' ' : ' <- '}${rest}`;
  return before === undefined ? undefined : { start: start - before.length, end: start, text };
}
