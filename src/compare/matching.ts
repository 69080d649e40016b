// Finds, for each declaration of one build, the declaration that it has become in another. A wrong match hides nothing,
// since every pair is compared afterwards.

import { PARAMETER } from '../declarations/contents.js';
import type { Declaration, Id } from '../declarations/tables.js';
import { remember } from '../messages/remember.js';
import type { Term } from '../questions/shapes.js';
import { UNNAMED_GOAL, UNNAMED_PROOF } from '../syntax/made-up-names.js';
import { lastPart, renamed } from '../syntax/sentence.js';

type Rule = (old: Declaration) => Declaration | undefined;
type Test = (now: Declaration) => boolean;

export class Matching {
  readonly pairs = new Map<Declaration, Declaration>();
  readonly #successors = new Map<Id, Id>();
  readonly #gone: Map<Id, Declaration>;
  readonly #fresh: Map<Id, Declaration>;
  readonly #freshByShape = new Map<string, Set<Declaration>>();
  /** Each old and new name of a member of a module type, which a functor's parameter follows. */
  readonly #fields = new Set<string>();

  /** `expected` gives the short name that an edit means a declaration to have. */
  constructor(
    before: readonly Declaration[],
    after: readonly Declaration[],
    expected: (old: Declaration) => string | undefined = () => undefined,
  ) {
    [this.#gone, this.#fresh] = [
      new Map(before.map((each) => [each.id, each])),
      new Map(after.map((each) => [each.id, each])),
    ];
    const byName = new Map<string, Declaration[]>();
    const byStatement = new Map<string | undefined, Declaration[]>();
    for (const each of after) {
      if (each.item?.kind === 'proof') remember(byStatement, statementOf(each), () => []).push(each);
      remember(this.#freshByShape, shapeOf(each), () => new Set()).add(each);
      remember(byName, lastPart(each.path), () => []).push(each);
    }
    const fresh = (some: readonly Declaration[] = []): Declaration[] => some.filter(({ id }) => this.#fresh.has(id));
    const sameId: Rule = ({ id }) => this.#fresh.get(id);
    const namesake = (old: Declaration, test: Test): Declaration | undefined =>
      fresh(byName.get(lastPart(old.path))).find(
        (now) => test(now) && shapeOf(now) === shapeOf(old) && this.#mayBecome(old, now),
      );
    const alike = (old: Declaration, test: Test): Declaration | undefined => {
      for (const now of this.#freshByShape.get(shapeOf(old)) ?? [])
        if (test(now) && isOfSameSort(old, now) && this.#mayBecome(old, now)) return now;
      return undefined;
    };
    const rules: Rule[] = [
      // The name that Rocq makes up for a declaration says little of which one it is.
      (old) => old.item && sameId(old),
      (old) => this.#fresh.get(old.id.replace(/[^. ]+(?= |$)/, (name) => expected(old) ?? `${name}.`)),
      (old) =>
        namesake(old, (now) => now.id === old.id) ??
        namesake(old, (now) => now.path === old.path) ??
        (old.item && namesake(old, () => true)) ??
        alike(old, (now) => now.origin.file === old.origin.file && moduleOf(now) === moduleOf(old)) ??
        namesake(old, (now) => now.name === old.name) ??
        namesake(old, () => true),
      // A `Goal` gets another number when one is added above it, and may have been proved meanwhile.
      (old) =>
        fresh([...(UNNAMED_GOAL.test(old.name) ? (this.#freshByShape.get(shapeOf(old)) ?? []) : [])]).find(
          (now) =>
            UNNAMED_GOAL.test(now.name) && now.origin.file === old.origin.file && this.isSame(old.type, now.type),
        ),
      sameId,
      (old) => alike(old, (now) => now.origin.file === old.origin.file) ?? alike(old, () => true),
      (old) => old.item && fresh(byName.get(lastPart(old.path))).find((now) => now.item && now.name === old.name),
      // Another name and another script for the same statement.
      (old) => fresh(byStatement.get(statementOf(old))).find((now) => this.isSame(old.type, now.type)),
    ];
    for (const [index, rule] of rules.entries()) {
      for (const old of this.#gone.values()) this.#pair(old, rule(old));
      if (index === 1) this.#pairByUsers();
    }
  }

  get removed(): Declaration[] {
    return [...this.#gone.values()];
  }

  get added(): Declaration[] {
    return [...this.#fresh.values()];
  }

  isRemoved(old: Id): boolean {
    return this.#gone.has(old);
  }

  idNow(old: Id): Id {
    return this.#successors.get(old) ?? old;
  }

  /** Universes are left to the caller. */
  isSame(old: Term | undefined, now: Term | undefined): boolean {
    return old?.digest === now?.digest && this.areSame(old?.globals, now?.globals);
  }

  areSame(old: readonly Id[] = [], now: readonly Id[] = []): boolean {
    return old.length === now.length && old.every((id, index) => this.#hasBecome(id, now[index] ?? ''));
  }

  /** Of two renamed declarations that are alike, their users tell which is which. */
  #pairByUsers(): void {
    for (const [user, successor] of this.pairs)
      for (const part of ['type', 'body'] as const)
        for (const [index, id] of user[part]?.digest === successor[part]?.digest
          ? (user[part]?.globals ?? []).entries()
          : []) {
          const [old, now] = [this.#gone.get(id), this.#fresh.get(successor[part]?.globals[index] ?? '')];
          if (old && now && shapeOf(old) === shapeOf(now) && this.#mayBecome(old, now)) this.#pair(old, now);
        }
  }

  #hasBecome(old: Id, now: Id): boolean {
    if (this.idNow(old) === now) return true;
    const [from, to] = [old.split('.'), now.split('.')];
    return old.startsWith(PARAMETER) && this.#fields.has(`${from.pop()} ${to.pop()}`) && from.join() === to.join();
  }

  #pair(old: Declaration, now: Declaration | undefined): void {
    if (!now) return;
    this.pairs.set(old, now);
    this.#successors.set(old.id, now.id);
    this.#gone.delete(old.id);
    this.#fresh.delete(now.id);
    this.#freshByShape.get(shapeOf(now))?.delete(now);
    if (old.within[0]) this.#fields.add(`${lastPart(old.path)} ${lastPart(now.path)}`);
  }

  /** Globals that have no match yet may turn out to be one, as a type and its constructors do. */
  #mayBecome(old: Declaration, now: Declaration): boolean {
    const may = (one: readonly Id[] = [], other: readonly Id[] = []): boolean =>
      one.every((id, index) => {
        const next = other[index] ?? '';
        return this.#hasBecome(id, next) || (this.#gone.has(id) && this.#fresh.has(next));
      });
    return may(old.type.globals, now.type.globals) && (old.proof || may(old.body?.globals, now.body?.globals));
  }
}

function shapeOf({ kind, type, body, proof, within }: Declaration): string {
  return [kind, within.length, type.digest, proof || body?.digest].join();
}

/** With its file and its module, and without its name. Two values may have one type, so theirs goes by the text. */
function statementOf(declaration: Declaration): string | undefined {
  const { item, origin, path, proof, type } = declaration;
  const unnamed = item && renamed(item.statement.code, (name) => (name === lastPart(path) ? '_' : undefined));
  const text = proof && item?.kind === 'proof' ? type.digest : unnamed;
  return text && `${origin.file} ${moduleOf(declaration)} ${text}`;
}

function moduleOf({ name }: Declaration): string {
  return name.slice(0, name.lastIndexOf('.') + 1);
}

/** A declaration that takes another name keeps the rest. */
function isOfSameSort(old: Declaration, now: Declaration): boolean {
  const isNowNamed = UNNAMED_PROOF.test(old.name) && now.item?.statement.keyword === 'Instance';
  return (old.status === 'assumed') === (now.status === 'assumed') && (!old.item === !now.item || isNowNamed);
}
