// Finds, for each declaration of one revision, the declaration that it has become in another.

import type { Term } from '../messages/meaning.js';
import { lastPart } from '../syntax/sentence.js';
import type { Elaborated } from './elaborated.js';

/** Rocq numbers these, so a name says little of which one it is. */
const NUMBERED = /(?:Unnamed_thm\d*|_instance_\d+|unnamed_\w+_\d+|_subproof\d*|_subterm\d*|_obligation_\d+)$/;
const SCHEME = /_(?:ind|rec|rect|sind)$/;

/** It comes and goes with a proof or a type, and matters only through what mentions it. */
export function isIncidental({ item, name, kind, mentionedOnly }: Elaborated): boolean {
  return (
    !item &&
    (!!mentionedOnly ||
      kind === 'constructor' ||
      SCHEME.test(name) ||
      (NUMBERED.test(name) && !name.includes('Unnamed_thm')))
  );
}

export function isAnonymous({ item, name }: Elaborated): boolean {
  return !item && NUMBERED.test(name);
}

export class Matching {
  /** By the old path. */
  readonly successors = new Map<string, Elaborated>();
  readonly #gone: Set<string>;
  readonly #fresh: Map<string, Elaborated>;

  constructor(before: readonly Elaborated[], after: readonly Elaborated[]) {
    this.#gone = new Set(before.map(({ path }) => path));
    this.#fresh = new Map(after.map((each) => [each.path, each]));
    const samePath = (old: Elaborated): Elaborated | undefined => this.#fresh.get(old.path);
    const alike = (test: (old: Elaborated, now: Elaborated) => boolean) => (old: Elaborated) =>
      [...this.#fresh.values()].find((now) => test(old, now) && this.#mayBecome(old, now));
    const rules = [
      (old: Elaborated) => (isAnonymous(old) ? undefined : samePath(old)),
      alike((old, now) => lastPart(old.path) === lastPart(now.path)),
      alike((old, now) => old.file === now.file && old.assumed === now.assumed),
      samePath,
      alike((old, now) => old.assumed === now.assumed),
    ];
    for (const rule of rules) {
      for (const old of before) {
        const now = this.#gone.has(old.path) && rule(old);
        if (!now) continue;
        this.successors.set(old.path, now);
        this.#gone.delete(old.path);
        this.#fresh.delete(now.path);
      }
    }
  }

  get added(): Elaborated[] {
    return [...this.#fresh.values()];
  }

  pathNow(old: string): string {
    return this.successors.get(old)?.path ?? old;
  }

  isSame(old: Term | undefined, now: Term | undefined): boolean {
    return agree(old, now, (path, other) => this.pathNow(path) === other);
  }

  /** Names that have no match yet may turn out to be one. Whether they have is seen when the two are compared. */
  #mayBecome(old: Elaborated, now: Elaborated): boolean {
    const may = (path: string, other: string): boolean =>
      this.pathNow(path) === other || (this.#gone.has(path) && this.#fresh.has(other));
    return (
      old.kind === now.kind &&
      isIncidental(old) === isIncidental(now) &&
      agree(old.type, now.type, may) &&
      agree(old.body, now.body, may)
    );
  }
}

function agree(old: Term | undefined, now: Term | undefined, same: (path: string, other: string) => boolean): boolean {
  return (
    old?.shape === now?.shape && (old?.globals ?? []).every((path, index) => same(path, now?.globals[index] ?? ''))
  );
}
