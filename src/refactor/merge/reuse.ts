// Finds a name that one side has given to something else, while the other side has written more about the old thing.

import { shortNamesOf, speltIn } from '../../syntax/effects.js';
import { THEOREMS } from '../../syntax/keywords.js';
import { type Histories, OTHER, type Placed, SIDES } from './histories.js';
import { isRenamingOf } from './renames.js';

/** The text does not say whether that side has renamed the definition or changed it, so a person has to. */
export function isNameReused(histories: Histories, was: Placed): boolean {
  const names = was.item && !THEOREMS.has(was.item.statement.keyword) ? shortNamesOf(was.item) : [];
  return SIDES.some((side) => {
    const now = histories[side].byId.get(was.id);
    if (!names[0] || !now || now.name !== was.name || now.item?.statement.code === was.item?.statement.code)
      return false;
    const changedBy = (own: typeof side): Placed[] =>
      [...histories[own].byId.values()].filter(
        ({ id, text }) => id !== was.id && text !== histories.base.byId.get(id)?.text,
      );
    const isNewUser = ({ id, item, text }: Placed): boolean =>
      !!item && text !== histories[side].byId.get(id)?.text && names.some((name) => speltIn(item.sentences).has(name));
    return (
      histories[OTHER[side]].byId.get(was.id)?.text !== now.text &&
      changedBy(side).some((each) => isRenamingOf(was, each, histories.renames[side])) &&
      changedBy(OTHER[side]).some(isNewUser)
    );
  });
}
