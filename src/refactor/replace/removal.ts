// What leaves a file with a declaration that is deleted: its comment, its obligations, and the commands about it.

import type { Document, Item } from '../../syntax/document.js';
import { shortNamesOf } from '../../syntax/effects.js';
import { type Mention, mentionsOf } from '../../syntax/mentions.js';
import { abbreviates, qualifiedNames } from '../../syntax/names.js';
import type { Splice } from '../../syntax/source.js';
import { movedDeclarations } from '../move/moved-text.js';

/** `mentions` are those of its names whose commands are to go too. */
export function removalOf(document: Document, items: readonly Item[], mentions: readonly Mention[]): Splice[] {
  return movedDeclarations(document, items, mentions, { aliases: new Map() }).splices;
}

/** By the text alone: those below each item and in its own block, if no other declaration of the file has the name. */
export function mentionsBeside(document: Document, items: readonly Item[]): Mention[] {
  const others = new Set(document.items.filter((item) => !items.includes(item)).flatMap(shortNamesOf));
  const names = new Set(items.flatMap(shortNamesOf).filter((name) => !others.has(name)));
  const isOf = ({ name, item: user }: Mention, item: Item): boolean =>
    user.index > item.index && qualifiedNames(item).some((each) => abbreviates(name, each));
  return mentionsOf(document, names).filter((mention) => items.some((item) => isOf(mention, item)));
}
