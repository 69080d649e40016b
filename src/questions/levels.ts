// Writes universe levels and their constraints in a form that does not depend on the names that Rocq makes up.

import { remember } from '../messages/remember.js';
import { lastPart } from '../syntax/sentence.js';
import type { Constraints } from './constraints.js';

const LEVEL = /[\p{L}_][\p{L}\p{N}\p{M}_'.]*/gu;

/** The levels of one declaration. A global one that no source names is `_`, since any proof may merge or renumber those. */
export class Levels {
  readonly #numbers = new Map<string, string>();
  /** The global levels without a name that its sorts have. */
  readonly #unnamed = new Set<string>();

  constructor(
    /** Those over which it is polymorphic. */
    private readonly bound: readonly string[],
    /** The short names that sources give to universes. */
    private readonly named: ReadonlySet<string>,
  ) {}

  /** Of the `@{...}` after a sort. It is empty where nothing depends on the level. */
  ofSort(annotation: string): string {
    const levels = this.ofInstance(annotation).match(/[^\s,(){}@]+/g) ?? [];
    for (const level of annotation.match(LEVEL) ?? []) if (!this.#nameOf(level, false)) this.#unnamed.add(level);
    const told = levels.filter((level) => !/^(?:max|(?:_|Set)(?:\+\d+)?)$/.test(level));
    return [...new Set(told)].sort().join();
  }

  /** Of the `@{...}` after a global. */
  ofInstance(annotation: string): string {
    return annotation.replace(LEVEL, (level) => (level === 'max' ? level : (this.#nameOf(level, true) ?? '_')));
  }

  /** What its `own` constraints say of the levels met so far, and which named universes the `global` ones put above those. */
  constraints(own: Constraints, global: Constraints): string[] {
    const nameOf = (level: string): string | undefined => this.#nameOf(level, false);
    const isDefined = (level: string): boolean => this.named.has(level.split('.').slice(-2).join('.'));
    const ceilingOf = (level: string): string | undefined => nameOf(level) ?? (isDefined(level) ? 'Type' : undefined);
    const ceilings = [...this.#unnamed].flatMap((level) =>
      isDefined(level) ? [] : global.boundsOn(level, ceilingOf).map((bound) => `_ ${bound}`),
    );
    return [...own.implied(nameOf), ...new Set(ceilings.sort())];
  }

  #nameOf(level: string, meets: boolean): string | undefined {
    if (!this.bound.includes(level))
      return level === 'Set' || this.named.has(lastPart(level)) ? lastPart(level) : undefined;
    return meets ? remember(this.#numbers, level, () => `?${this.#numbers.size}`) : this.#numbers.get(level);
  }
}

/** The level of each `Type` in a term that is printed with its universes. */
export function levelsIn(text: string): string[] {
  return text.match(/(?<=Type@\{)[^}]+/g) ?? [];
}
