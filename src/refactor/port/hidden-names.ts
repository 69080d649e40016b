// Qualifies a name of the project's that a library's newer declaration has come to hide.

import type { Location } from '../../messages/findings.js';
import { readLocated } from '../../questions/located.js';
import { isOpaque, type Item } from '../../syntax/document.js';
import { shortNamesOf } from '../../syntax/effects.js';
import { THEOREMS } from '../../syntax/keywords.js';
import { mayBind, namesIn } from '../../syntax/mentions.js';
import { coversLine } from '../../syntax/names.js';
import type { Draft, Edit } from './draft.js';
import { isOfKnownLibrary } from './removed.js';

/** A statement or a value may have meant either, so only a theorem's script is touched, and only if it then passes. */
export async function qualifyHidden(draft: Draft, failures: readonly (Location & { item: Item })[]): Promise<boolean> {
  const proposals = new Map<Item, Edit[]>();
  for (const { item } of failures) {
    const isTheorem = item.kind === 'proof' && isOpaque(item) && THEOREMS.has(item.statement.keyword);
    const uses = isTheorem ? item.body.flatMap(namesIn) : [];
    const edits: Edit[] = [];
    for (const from of new Set(uses.map(({ name }) => name))) {
      const text = !from.includes('.') && !mayBind(item, from) && (await ownSpellingOf(draft, from, item));
      if (text)
        edits.push(...uses.flatMap(({ name, start, end }) => (name === from ? { start, end, text, from } : [])));
    }
    if (edits[0]) proposals.set(item, edits);
  }
  const left = proposals.size > 0 && (await draft.broken(draft.document.source.splice([...proposals.values()].flat())));
  const kept = [...proposals].flatMap(([item, edits]) =>
    left && !left.some(({ line }) => coversLine(item, line)) ? edits : [],
  );
  draft.apply(kept);
  return kept.length > 0;
}

async function ownSpellingOf(draft: Draft, name: string, item: Item): Promise<string | undefined> {
  const isAbove = draft.document.items.slice(0, item.index).some((each) => shortNamesOf(each).includes(name));
  if (shortNamesOf(item).includes(name) || !(isAbove || (await draft.isOffered(name)))) return undefined;
  const located = readLocated(await draft.query('Locate', name, item));
  const [own, other] = located.filter(({ path }) => !isOfKnownLibrary(path));
  const isHidden = own && !other && !own.visible && located.some(({ visible }) => visible);
  return isHidden ? draft.spellingIn(item, name, own.path) : undefined;
}
