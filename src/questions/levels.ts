// Writes universe levels and their constraints in a form that does not depend on the names that Rocq makes up.

import { remember } from '../messages/remember.js';
import { lastPart } from '../syntax/sentence.js';

const LEVEL = /[\p{L}_][\p{L}\p{N}\p{M}_'.]*/gu;
/** `Print Universes` leaves out a left side that is the same as on the line above. */
const CONSTRAINT = /(?:([^\s,<=|]+) +)?(?<!\|)(<=|<|=) ([^\s,]+)/g;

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
      isDefined(level) ? [] : global.above(level, ceilingOf).map((bound) => `_ ${bound}`),
    );
    return [...own.implied(nameOf), ...new Set(ceilings.sort())];
  }

  #nameOf(level: string, meets: boolean): string | undefined {
    if (!this.bound.includes(level))
      return level === 'Set' || this.named.has(lastPart(level)) ? lastPart(level) : undefined;
    return meets ? remember(this.#numbers, level, () => `?${this.#numbers.size}`) : this.#numbers.get(level);
  }
}

type Naming = (level: string) => string | undefined;

/** As `About` or `Print Universes` prints them. */
export class Constraints {
  readonly #above = new Map<string, { level: string; strict: boolean }[]>();

  constructor(readonly printed: string) {
    let left = '';
    for (const [, given = left, relation, right = ''] of printed.matchAll(CONSTRAINT)) {
      remember(this.#above, (left = given), () => []).push({ level: right, strict: relation === '<' });
      if (relation === '=') remember(this.#above, right, () => []).push({ level: left, strict: false });
    }
  }

  /** All that they imply between the levels that have a name, such as `i < j`. */
  implied(nameOf: Naming): string[] {
    const named = [...this.#above.keys()].filter((level) => level !== 'Set' && nameOf(level));
    return named.flatMap((level) => this.above(level, nameOf).map((bound) => `${nameOf(level)} ${bound}`)).sort();
  }

  /** Each named level that is at least this one, as `< j` or `<= j`. */
  above(from: string, nameOf: Naming): string[] {
    const reached = new Map([[from, false]]);
    // A map's iterator also visits what is added, so a level that turns out to be strictly above is visited again.
    for (const [level, strict] of reached)
      for (const next of this.#above.get(level) ?? []) {
        const known = reached.get(next.level);
        if (known === true || known === (strict || next.strict)) continue;
        reached.delete(next.level);
        reached.set(next.level, strict || next.strict);
      }
    return [...reached].flatMap(([level, strict]) =>
      level !== from && nameOf(level) ? [`${strict ? '<' : '<='} ${nameOf(level)}`] : [],
    );
  }
}

/** The level of each `Type` in a term that is printed with its universes. */
export function levelsIn(text: string): string[] {
  return text.match(/(?<=Type@\{)[^}]+/g) ?? [];
}
