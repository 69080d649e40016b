// Which of one side's renames may be made in a piece by its text alone. A name may mean something else in another place,
// so wherever that is possible the text stays, and Rocq will say whether the name is unknown there.

import type { Side } from '../../messages/merging.js';
import { remember } from '../../messages/remember.js';
import { isModuleOrSection } from '../../syntax/document.js';
import { shortNamesOf, speltIn } from '../../syntax/effects.js';
import { isRequire } from '../../syntax/imports.js';
import { mayBind } from '../../syntax/mentions.js';
import { isUnder } from '../../syntax/sentence.js';
import { type Histories, OTHER, type Placed } from './histories.js';
import type { Rename } from './renames.js';

export class RenameReach {
  readonly #spelt = new Map<Placed, Set<string>>();

  constructor(private readonly histories: Histories) {}

  /** `piece` is the base's or the other side's. */
  of(side: Side, piece: Placed): Rename[] {
    return this.histories.renames[side].filter((rename) =>
      rename.isModule
        ? piece.home === rename.home || !(piece.item && shortNamesOf(piece.item).includes(rename.from))
        : this.#reaches(side, rename, piece),
    );
  }

  /** Whether the new name could be captured, or the old one be a binder's. */
  isSafeIn(piece: Placed, { from, to }: Rename): boolean {
    return !piece.item || (!this.#spells(piece, to) && (declares(piece, from) || !mayBind(piece.item, from)));
  }

  #reaches(side: Side, rename: Rename, piece: Placed): boolean {
    const { from, to, home, scope } = rename;
    const [base, renamer, other] = [this.histories.base, this.histories[side], this.histories[OTHER[side]]];
    if (scope !== undefined && (piece.home !== home || !isUnder(scope, `${piece.scope}.`))) return false;
    const counterpart = renamer.byId.get(piece.id);
    if (counterpart && this.#spells(counterpart, from) && !this.#spells(counterpart, to)) return false;
    if (!this.isSafeIn(piece, rename)) return false;
    const pieces = (base.byId.get(piece.id) === piece ? base : other).files.get(piece.home) ?? [];
    const [declaring, namesake] = pieces.filter((each) => declares(each, from));
    const isIn = (some: readonly Placed[] = [], name: string): boolean => some.some((each) => this.#spells(each, name));
    if (piece.home !== home)
      return !declaring && isIn(base.files.get(piece.home), from) && isIn(renamer.files.get(piece.home), to);
    if (!declaring || (namesake && scope === undefined) || piece.start < declaring.start) return false;
    // An import below the declaration may have hidden it, unless the side that has renamed it shows otherwise.
    const between = pieces.filter(({ start }) => declaring.start < start && start < piece.start);
    const after = between.slice(between.findLastIndex(opensModule) + 1);
    return (
      after.length === between.length ||
      isIn(
        [...after, piece].flatMap(({ id }) => renamer.byId.get(id) ?? []),
        to,
      )
    );
  }

  #spells(piece: Placed, name: string): boolean {
    return remember(this.#spelt, piece, () => speltIn(piece.item?.sentences ?? [])).has(name);
  }
}

/** A section or a module may have the name of a term that it holds. */
function declares({ item }: Placed, name: string): boolean {
  return !!item && !isModuleOrSection(item) && shortNamesOf(item).includes(name);
}

function opensModule({ item }: Placed): boolean {
  return !!item && (isRequire(item.statement) || /^(?:Import|Export|Include|Load)$/.test(item.statement.keyword));
}
