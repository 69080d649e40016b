// What leaves a file with a declaration that is deleted: its comment, its obligations, and the commands about it.

import { Fault } from '../../messages/fault.js';
import type { Document, Item } from '../../syntax/document.js';
import { shortNamesOf } from '../../syntax/effects.js';
import { TYPES } from '../../syntax/keywords.js';
import { type Mention, mentionsOf } from '../../syntax/mentions.js';
import { abbreviates, qualifiedNames } from '../../syntax/names.js';
import { lastPart } from '../../syntax/sentence.js';
import type { Splice } from '../../syntax/source.js';
import { movedDeclarations } from '../move/moved-text.js';

/** `mentions` are those of its names whose commands are to go too. */
export function removalOf(document: Document, items: readonly Item[], mentions: readonly Mention[]): Splice[] {
  return movedDeclarations(document, items, mentions, { aliases: new Map(), comments: 'documentation' }).splices;
}

/** A type goes with its constructors and fields, and mutual lemmas have one proof. Nothing else goes unasked. */
export function requireWhole(item: Item, asked: readonly string[]): void {
  const [main = '', ...others] = shortNamesOf(item);
  const isAsked = (name: string): boolean => asked.some((each) => lastPart(each) === name);
  const unasked = [main, ...others].filter((name) => !isAsked(name));
  const goesAlong = item.kind === 'proof' || (TYPES.has(item.statement.keyword) && isAsked(main));
  if (unasked[0] && !goesAlong)
    throw new Fault('invalid_argument', { kind: 'declaresOthers', line: item.statement.line, names: unasked });
}

/** By the text alone: those below each item, unless another declaration of that name may be nearer. */
export function mentionsBeside(document: Document, items: readonly Item[]): Mention[] {
  const names = new Set(items.flatMap(shortNamesOf));
  const others = document.items.filter(
    (item) => !items.includes(item) && shortNamesOf(item).some((name) => names.has(name)),
  );
  const isOf = ({ name, item: user }: Mention, item: Item): boolean =>
    user.index > item.index && qualifiedNames(item).some((each) => abbreviates(name, each));
  const isOpenAt = ({ item: user }: Mention, { blocks }: Item): boolean =>
    blocks.every((block) => user.blocks.includes(block));
  const mayHide = (other: Item, item: Item, mention: Mention): boolean =>
    isOf(mention, other) && (other.index > item.index || !isOpenAt(mention, item));
  // Elsewhere in such a command, the same word may be a binder.
  const isSubject = ({ sentence, start }: Mention): boolean =>
    !/\bArguments\s+\S+\s|\bHint\s+Extern\b/.test(sentence.source.text(sentence.start, start));
  return mentionsOf(document, names).filter(
    (mention) =>
      isSubject(mention) &&
      items.some((item) => isOf(mention, item) && !others.some((other) => mayHide(other, item, mention))),
  );
}
