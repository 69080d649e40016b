// Says in which file each piece of a merge ends up, and in which order.

import { diffArrays } from 'diff';
import type { Side } from '../../messages/merging.js';
import { remember } from '../../messages/remember.js';
import { shortNamesOf, speltIn } from '../../syntax/effects.js';
import { Version } from '../../syntax/version.js';
import { Document } from '../../syntax/document.js';
import { type Bytes, encode } from '../../syntax/source.js';
import { commentAbove, type Histories, OTHER, type Placed, SIDES } from './histories.js';

/** By file, the ids of all pieces that either side has. Whoever has moved a piece decides where it stands. */
export function orderOf(histories: Histories): Map<string, string[]> {
  const moved = { ours: movedBy(histories, 'ours'), theirs: movedBy(histories, 'theirs') };
  const rowOf = (side: Side, home: string): Version =>
    new Version(
      (histories[side].files.get(home) ?? []).filter(
        ({ id }) => !moved[OTHER[side]].has(id) || (side === 'ours' && moved.ours.has(id)),
      ),
    );
  const homes = [...histories.base.files.keys()];
  const order = new Map(
    homes.map((home) => {
      const [ours, theirs] = [rowOf('ours', home), rowOf('theirs', home)];
      // What they have added at the same place comes after ours, as in a merge by lines.
      const ids = theirs.orderWith(ours);
      const last = `${home} end`;
      return [home, [...ids.filter((id) => id !== last), ...ids.filter((id) => id === last)]];
    }),
  );
  // A comment that one side has put above a declaration goes where the other has moved that.
  for (const side of SIDES)
    for (const id of moved[OTHER[side]]) {
      const piece = histories[side].byId.get(id);
      const comment = piece?.item && !moved[side].has(id) ? commentAbove(histories[side], piece)?.id : undefined;
      const [from, to] =
        comment && !histories.base.byId.has(comment) ? [homeOf(order, comment), homeOf(order, id)] : [];
      if (!comment || !from || !to) continue;
      from.splice(from.indexOf(comment), 1);
      to.splice(to.indexOf(id), 0, comment);
    }
  return order;
}

function homeOf(files: ReadonlyMap<string, string[]>, id: string): string[] | undefined {
  return [...files.values()].find((ids) => ids.includes(id));
}

function movedBy(histories: Histories, side: Side): Set<string> {
  const { base, [side]: own } = histories;
  const moved = [...own.files].flatMap(([home, pieces]) => {
    const [was, now] = [base.files.get(home) ?? [], pieces.filter(({ id }) => base.byId.has(id))];
    const idsOf = (some: readonly Placed[]): string[] => some.map(({ id }) => id);
    return diffArrays(idsOf(was), idsOf(now)).flatMap(({ added, value }) => (added ? value : []));
  });
  return new Set(moved);
}

/**
 * Puts each new declaration above its first user, which the other side may have moved, or may have sent to it in place
 * of a twin. `files` are in no order, so a declaration leaves its file only with a user that has left it.
 */
export function hoist(
  histories: Histories,
  files: Map<string, string[]>,
  texts: ReadonlyMap<string, Bytes>,
  twins: ReadonlySet<string>,
): void {
  const spelt = new Map<string, Set<string>>();
  const spells = (id: string, names: readonly string[]): boolean => {
    const text = texts.get(id);
    if (!text || !names.some((name) => text.includes(encode(name)))) return false;
    return names.some((name) => remember(spelt, id, () => speltIn(new Document(text).sentences)).has(name));
  };
  for (const side of SIDES)
    for (const pieces of histories[side].files.values())
      for (const [at, piece] of [...pieces.entries()].reverse()) {
        const names = piece.item && piece.name && !histories.base.byId.has(piece.id) ? shortNamesOf(piece.item) : [];
        const own = names[0] && texts.has(piece.id) && homeOf(files, piece.id);
        if (!own) continue;
        const below = pieces.slice(at + 1).map(({ id }) => id);
        const isShared = twins.has(piece.id) || histories[OTHER[side]].byId.has(piece.id);
        const users = [...new Set([...below, ...(isShared ? own : [])])].filter(
          (id) => id !== piece.id && spells(id, names),
        );
        const target = users.map((id) => homeOf(files, id)).find((ids) => ids && ids !== own) ?? own;
        const first = target.find((id) => users.includes(id));
        if (!first || (target === own && own.indexOf(first) > own.indexOf(piece.id))) continue;
        const comment = commentAbove(histories[side], piece)?.id;
        const moving =
          comment && !histories.base.byId.has(comment) && own.includes(comment) ? [comment, piece.id] : [piece.id];
        for (const id of moving) own.splice(own.indexOf(id), 1);
        target.splice(startOf(histories, target, first), 0, ...moving);
      }
}

/** Above the comment that belongs to the piece. */
function startOf({ ours, theirs }: Histories, ids: readonly string[], id: string): number {
  const pieceOf = (each = ''): Placed | undefined => ours.byId.get(each) ?? theirs.byId.get(each);
  const [at, above] = [ids.indexOf(id), pieceOf(ids[ids.indexOf(id) - 1])];
  return above && !above.item && !/\n\s*\n/.test(pieceOf(id)?.lead ?? '') ? at - 1 : at;
}
