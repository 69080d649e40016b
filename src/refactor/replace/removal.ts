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

/** By the text alone: those below each item and in its own block, if no other declaration of the file has the name. */
export function mentionsBeside(document: Document, items: readonly Item[]): Mention[] {
  const others = new Set(document.items.filter((item) => !items.includes(item)).flatMap(shortNamesOf));
  const names = new Set(items.flatMap(shortNamesOf).filter((name) => !others.has(name)));
  const isOf = ({ name, item: user }: Mention, item: Item): boolean =>
    user.index > item.index && qualifiedNames(item).some((each) => abbreviates(name, each));
  // Elsewhere in such a command, the same word may be a binder.
  const isSubject = ({ sentence, start }: Mention): boolean =>
    !/\bArguments\s+\S+\s|\bHint\s+Extern\b/.test(sentence.source.text(sentence.start, start));
  return mentionsOf(document, names).filter(
    (mention) => isSubject(mention) && items.some((item) => isOf(mention, item)),
  );
}
