// The constraints between universes that Rocq prints, as a graph.

import { remember } from '../messages/remember.js';

/** `Print Universes` leaves out a left side that is the same as on the line above. */
const CONSTRAINT = /(?:([^\s,<=|]+)\s+)?(?<!\|)(<=|<|=)\s+([^\s,]+)/g;

export interface Constraint {
  lower: string;
  upper: string;
  strict: boolean;
}

type Naming = (level: string) => string | undefined;

/** As `About`, `Show Universes` or `Print Universes` prints them. An equation is one in each direction. */
export class Constraints {
  readonly #byLower = new Map<string, Constraint[]>();

  constructor(readonly printed: string) {
    const add = (constraint: Constraint): number =>
      remember(this.#byLower, constraint.lower, () => []).push(constraint);
    let lower = '';
    for (const [, given = lower, relation, upper = ''] of printed.matchAll(CONSTRAINT)) {
      add({ lower: (lower = given), upper, strict: relation === '<' });
      if (relation === '=') add({ lower: upper, upper: lower, strict: false });
    }
  }

  get listed(): Constraint[] {
    return [...this.#byLower.values()].flat();
  }

  /** The levels that are below another. */
  get lowers(): string[] {
    return [...this.#byLower.keys()];
  }

  /** What they imply between `lower` and each other level above it, by way of `inner` ones. The nearest come first. */
  above(lower: string, inner: (level: string) => boolean = () => true): Constraint[] {
    const reached = new Map([[lower, false]]);
    // A map's iterator also visits what is added, so a level that turns out to be strictly above is visited again.
    for (const [level, strict] of reached)
      for (const next of ((level === lower || inner(level)) && this.#byLower.get(level)) || []) {
        const known = reached.get(next.upper);
        if (known === true || known === (strict || next.strict)) continue;
        reached.delete(next.upper);
        reached.set(next.upper, strict || next.strict);
      }
    return [...reached].flatMap(([upper, strict]) => (upper === lower ? [] : { lower, upper, strict }));
  }

  /** All that they imply between the levels that have a name, such as `i < j`. */
  implied(nameOf: Naming): string[] {
    const named = this.lowers.filter((level) => level !== 'Set' && nameOf(level));
    return named.flatMap((level) => this.boundsOn(level, nameOf).map((bound) => `${nameOf(level)} ${bound}`)).sort();
  }

  /** Each named level that is at least this one, as `< j` or `<= j`. */
  boundsOn(lower: string, nameOf: Naming): string[] {
    return this.above(lower).flatMap((each) => (nameOf(each.upper) ? `${relationOf(each)} ${nameOf(each.upper)}` : []));
  }

  entails({ lower, upper, strict }: Constraint): boolean {
    return this.above(lower).some((each) => each.upper === upper && (each.strict || !strict));
  }
}

export function relationOf({ strict }: Pick<Constraint, 'strict'>): string {
  return strict ? '<' : '<=';
}
