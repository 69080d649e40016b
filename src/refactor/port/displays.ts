// Gives the displays of MathComp's orders their own type, which was `unit` before MathComp 2.3.

import type { Location } from '../../messages/findings.js';
import type { Item } from '../../syntax/document.js';
import { isSectionVariable } from '../../syntax/effects.js';
import { nameIn } from '../../syntax/errors.js';
import { namesIn } from '../../syntax/mentions.js';
import type { Draft, Edit } from './draft.js';

const BOUND = /(?<=[({;]|\b(?:Variables?|forall|fun)\s)([\p{L}\w'\s]+):\s*$/u;

export function mendDisplays(draft: Draft, failures: readonly (Location & { item: Item })[]): boolean {
  const edits = failures.flatMap(({ item, text = '' }) => {
    const term = nameIn(text, 'unitForDisplay');
    if (term === 'tt') return asArgument(item);
    const variables = draft.document.items.slice(0, item.index).filter(isSectionVariable).reverse();
    return (term && [item, ...variables].map((each) => asBinderOf(term, each)).find((some) => some[0])) || [];
  });
  draft.apply([...new Map(edits.map((edit) => [edit.start, edit])).values()]);
  return edits.length > 0;
}

function asBinderOf(variable: string, { statement }: Item): Edit[] {
  return namesIn(statement).flatMap(({ name: from, start, end }) => {
    const bound = from === 'unit' && BOUND.exec(statement.source.text(statement.start, start))?.[1];
    return bound && bound.split(/\s+/).includes(variable) ? { start, end, text: 'Order.disp_t', from } : [];
  });
}

/** Only directly after a name of the theory of orders, since any other `tt` may be meant. */
function asArgument({ sentences }: Item): Edit[] {
  return sentences.flatMap((sentence) =>
    namesIn(sentence).flatMap(({ name: from, start, end }) => {
      const head = from === 'tt' && /(\S+)\s+$/.exec(sentence.source.text(sentence.start, start))?.[1];
      const isDisplay = head && /order|lattice/i.test(head) && !head.endsWith('Disp');
      return isDisplay ? { start, end, text: '(Order.Disp tt tt)', from } : [];
    }),
  );
}
