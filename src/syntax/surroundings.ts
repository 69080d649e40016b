// Whether a piece that one author has written is read in a merged text as it was in that author's own.

import { opening } from './document.js';
import { isSectionVariable, shortNamesOf, speltIn } from './effects.js';
import type { Piece } from './pieces.js';
import type { Sentence } from './sentence.js';

/** These give any statement below them another reading, without an error to show it. */
const REINTERPRETS =
  /^(?:(?:Open|Close|Bind) Scope|Coercion|Canonical|Implicit Types?|(?:Set|Unset) (?:Implicit|Universe|Primitive))\b/;

/** `own` and `merged` are the pieces of the two texts, in order. With `isStated`, that author has written its statement. */
export function isReadAlike(piece: Piece, isStated: boolean, own: readonly Piece[], merged: readonly Piece[]): boolean {
  const { item, id } = piece;
  const [was = [], is = []] = [own, merged].map((all) =>
    all.slice(
      0,
      all.findIndex((each) => each.id === id),
    ),
  );
  if (!item) return true;
  const encloses = (scope = ''): boolean => !scope || `${piece.scope}.`.startsWith(`${scope}.`);
  const declaring = (sentences: readonly Sentence[]) => {
    const spelt = speltIn(sentences);
    for (const name of shortNamesOf(item)) spelt.delete(name);
    return ({ item: other, scope }: Piece): boolean =>
      !!other && (encloses(scope) || !isSectionVariable(other)) && shortNamesOf(other).some((name) => spelt.has(name));
  };
  const below = new Set(merged.slice(is.length).map((each) => each.id));
  if (was.filter(declaring(item.sentences)).some((each) => below.has(each.id))) return false;
  if (!isStated) return true;

  const known = new Set(was.map((each) => each.id));
  const declaresSpelt = declaring(item.kind === 'proof' ? opening(item) : item.sentences);
  if (is.some((each) => !known.has(each.id) && declaresSpelt(each))) return false;
  const readingsIn = (above: readonly Piece[]): string =>
    above
      .flatMap((each) =>
        each.item && encloses(each.scope) && mayReinterpret(each.item.statement, item.statement)
          ? each.item.statement.code
          : [],
      )
      .join();
  return readingsIn(was) === readingsIn(is);
}

function mayReinterpret({ keyword, head }: Sentence, { code }: Sentence): boolean {
  if (!/^(?:Notation|Infix)$/.test(keyword)) return REINTERPRETS.test(`${keyword} ${head.rest}`);
  const [, pattern = ''] = /^"([^"]*)"/.exec(head.rest) ?? [];
  const symbols = pattern.split(' ').filter((word) => keyword === 'Infix' || !/^\p{L}/u.test(word));
  return !!symbols[0] && symbols.every((symbol) => code.includes(symbol.replaceAll("'", '')));
}
