// Rewrites a tactic from another proof for the goal at hand: its variables, its analogous names, and its parts.

import { type Binder, constantsOf, localsOf } from '../goal-parts.js';
import type { Goal } from '../../messages/findings.js';
import { featuresOf } from '../../retrieval/features.js';
import { readHypothesis } from '../../syntax/hypotheses.js';
import { lastPart, namesOf, renamed } from '../../syntax/sentence.js';
import { splitOutside } from '../../syntax/tactics.js';

/** Likeliest first. `theirs` is the goal that it was written for, if that is known. */
export function adapted(tactic: string, theirs: Goal | undefined, ours: Goal, analogy: Analogy): string[] {
  const mapped = theirs ? localMappings(tactic, theirs, ours) : [];
  const plain = [...mapped.map((mapping) => renamed(tactic, (name) => mapping.get(name))), tactic];
  const [best = tactic] = plain;
  const constants = theirs ? constantMapping(theirs, ours) : undefined;
  const analogous = renamed(best, (name) => constants?.get(name) ?? analogy(name));
  return [...new Set([best, analogous, renamed(best, (name) => constants?.get(name)), ...plain])];
}

/** What a compound tactic does first, and each thing that it does. */
export function partsOf(tactic: string): string[] {
  const bare = tactic.replace(/^(?:by|now) /, '');
  const steps = splitOutside(bare, /;/g);
  const beginnings = steps.map((_, index) => steps.slice(0, steps.length - index).join('; '));
  const alone = steps
    .filter((step) => !step.startsWith('['))
    .map((step) => step.replace(/^(?:(?:try|first|last|by|now) )+/, ''));
  return [...new Set([...beginnings, ...alone, ...alone.flatMap(rulesOf)])].filter((part) => part !== tactic);
}

function rulesOf(step: string): string[] {
  const [, verb, rules = '', place = ''] = /^(e?rewrite|unfold) (.*?)( in .*)?(?: by .*)?$/.exec(step) ?? [];
  const commas = splitOutside(rules, /,/g);
  // Only ssreflect puts several rules side by side. In plain Ltac the pieces are arguments, and fail at once.
  const each = commas[1] || /^(?:<-|->)/.test(rules) ? commas : splitOutside(rules, / /g);
  return verb ? each.map((rule) => `${verb} ${rule}${place}`) : [];
}

export type Analogy = (name: string) => string | undefined;

/** If `min_comm` used `min_l`, then `max_comm` may want `max_l`. */
export function analogyOf(theirs: string, ours: string): Analogy {
  const [from, to] = [wordsOf(lastPart(theirs)), wordsOf(lastPart(ours))];
  const [lost, gained] = [from.filter((word) => !to.includes(word)), to.filter((word) => !from.includes(word))];
  const swaps = new Map(lost.length === gained.length ? lost.map((word, index) => [word, gained[index]]) : []);
  return (name) =>
    swaps.size > 0 && name.length > 2 ? name.replace(WORD, (word) => swaps.get(word) ?? word) : undefined;
}

const WORD = /\p{Ll}+|\p{Lu}|\d+/gu;

function wordsOf(name: string): string[] {
  return name.match(WORD) ?? [];
}

/** The names that only one of the two conclusions has, paired in order. */
function constantMapping(theirs: Goal, ours: Goal): Map<string, string | undefined> {
  const [from, to] = [constantsOf(theirs), constantsOf(ours)];
  const gained = to.filter((name) => !from.includes(name));
  return new Map(from.filter((name) => !to.includes(name)).map((name, index) => [name, gained[index]]));
}

/** The best way to read their variables and hypotheses as ours, then others that differ in the first. */
function localMappings(tactic: string, theirs: Goal, ours: Goal): Map<string, string>[] {
  const used = namesOf(tactic);
  const [from, to] = [localsOf(theirs), localsOf(ours)];
  const offered = from.some(({ name }) => used.includes(name)) ? to.map(({ type }) => featuresOf(type)) : [];
  const ranked = from.flatMap((local, place) => {
    if (!used.includes(local.name)) return [];
    const features = featuresOf(local.type);
    const fit = (other: Binder, index: number): number =>
      likeness(features, offered[index] ?? []) +
      (other.name === local.name ? 0.3 : 0) -
      0.03 * Math.abs(from.length - place - (to.length - index));
    const choices = to.map((other, index) => ({ name: other.name, fit: fit(other, index) }));
    return [{ name: local.name, choices: choices.sort((a, b) => b.fit - a.fit).map(({ name }) => name) }];
  });
  // A name that the tactic brings in must be free here too.
  const taken = new Set(ours.hyps.flatMap(readHypothesis).map(({ name }) => name));
  const fresh = used.filter((name) => taken.has(name) && !from.some((each) => each.name === name));
  return [0, 1].map((skipped) => {
    const mapping = new Map(fresh.map((name) => [name, `${name}'`]));
    for (const [index, { name, choices }] of ranked.entries()) {
      const free = choices.filter((choice) => ![...mapping.values()].includes(choice));
      mapping.set(name, free[index === ranked.length - 1 ? skipped : 0] ?? name);
    }
    return mapping;
  });
}

function likeness(a: readonly string[], b: readonly string[]): number {
  const shared = a.filter((feature) => b.includes(feature)).length;
  return (shared + 0.5) / (a.length + b.length - shared + 0.5);
}
