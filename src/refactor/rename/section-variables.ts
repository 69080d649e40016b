// A section's variable: its namesakes, and the places where it is named without being referred to.

import type { OverlayBuild } from '../../build/overlay.js';
import { declaredTarget, type Use } from '../../declarations/uses.js';
import { Document, type Item } from '../../syntax/document.js';
import { isSectionVariable, shortNamesOf, speltIn } from '../../syntax/effects.js';
import { lastPart, renamed } from '../../syntax/sentence.js';
import { decode, encode, type Splice } from '../../syntax/source.js';
import type { Declared } from './declared.js';

const USING = /(?<=(?:Default\s+Proof\s+Using|\busing\s*=)\s*")[^"]*/;

/** The other sections' variables of the same name. */
export async function variablesNamedAs(
  build: OverlayBuild,
  declared: Declared,
  files: readonly string[],
): Promise<Declared[]> {
  const [short, found] = [lastPart(declared.target), [] as Declared[]];
  for (const file of files.filter((each) => build.bytesOf(each).includes(encode(short)))) {
    const [document, { module }] = [new Document(build.bytesOf(file), file), await build.graph.unit(file)];
    for (const item of document.items.filter(isSectionVariable)) {
      const target = declaredTarget(module.join('.'), item, short);
      if (target && target !== declared.target) found.push({ ...declared, document, item, target });
    }
  }
  return found;
}

/** As in `Ltac k := apply l with (x := 1)`, for an `l` of that section. No build shows that such a tactic is broken. */
export function namesArgumentInTactic({ sentence, end }: Use, declared: Declared): boolean {
  const isArgument = /^\s*:=/.test(sentence.source.bytes.slice(end, sentence.end));
  if (!isArgument || !/^(?:Ltac|Tactic|Hint)$/.test(sentence.keyword)) return false;
  const spelt = speltIn([sentence]);
  return itemsBelow(declared).some(
    (item) => !isSectionVariable(item) && shortNamesOf(item).some((name) => spelt.has(name)),
  );
}

/** The strings of `Set Default Proof Using` and `#[using]`. */
export function inUsingClauses(declared: Declared, name: string): Splice[] {
  const { document, item, target } = declared;
  const section = isSectionVariable(item) && item.blocks.at(-1);
  const sentences = document.items.flatMap(({ statement, blocks }) =>
    section && blocks.includes(section) ? statement : [],
  );
  return sentences.flatMap(({ source, start, end }) => {
    const found = USING.exec(source.bytes.slice(start, end));
    const text = found && renamed(decode(found[0]), (each) => (each === lastPart(target) ? name : undefined));
    return text ? [{ start: start + found.index, end: start + found.index + found[0].length, text }] : [];
  });
}

function itemsBelow({ document, item }: Declared): Item[] {
  return document.items
    .slice(item.index + 1)
    .filter(({ blocks }) => blocks.some((each) => each === item.blocks.at(-1)));
}
