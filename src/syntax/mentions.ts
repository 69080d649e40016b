// The places where a file spells a name, in its code and in its documentation.

import type { Document, Item } from './document.js';
import { spanAt } from './ordered.js';
import { lastPart, NAME, QUALIFIED_NAME, type Sentence } from './sentence.js';
import { decode, encode, type Span } from './source.js';

/** The span of a name with its qualifier. */
export interface Mention extends Span {
  name: string;
  sentence: Sentence;
  item: Item;
}

/** To look for more than these, one by one, takes longer than to read a sentence. */
const FEW_NAMES = 16;
const NAMES = new RegExp(QUALIFIED_NAME, 'gu');
/** Other names are matched too, so that their primes and dots are passed over. */
const AFTER_SYMBOL = new RegExp(`(?:${QUALIFIED_NAME})|([^\\s(@\\p{L}\\p{N}_])(${NAME})`, 'gu');
/** Before Coq 8.20 a token could end at any letter. */
const [AFTER_UNDERSCORE, AFTER_ANY_LETTER] = [/(?<=_)[\p{L}_]/gu, /(?<=.)[\p{L}_]/gu];

/** Those whose last part is one of `names`, outside comments and strings. */
export function mentionsOf({ items, source }: Document, names: ReadonlySet<string>): Mention[] {
  const spellings = [...names].map(encode);
  return items.flatMap((item) =>
    item.sentences.flatMap((sentence) => {
      const bytes = source.bytes.slice(sentence.start, sentence.end);
      const mayHaveOne = names.size > FEW_NAMES || spellings.some((spelling) => bytes.includes(spelling));
      const found = mayHaveOne ? namesIn(sentence) : [];
      return found.filter(({ name }) => names.has(lastPart(name))).map((each) => ({ ...each, sentence, item }));
    }),
  );
}

/** Those, and the ones that a notation's token may hide, for a caller that must miss none. */
export function possibleMentionsOf(document: Document, names: ReadonlySet<string>): Mention[] {
  const glued = document.items.flatMap((item) =>
    item.sentences.flatMap((sentence) =>
      gluedNamesOf(sentence.code)
        .filter((name) => names.has(name))
        .map((name) => ({ name, start: sentence.start, end: sentence.end, sentence, item })),
    ),
  );
  return [...mentionsOf(document, names), ...glued];
}

/** Each is what may be left of a word once a token has taken its start, as `'I_` leaves `k` of `'I_k`. */
export function gluedNamesOf(code: string): string[] {
  return [...code.matchAll(AFTER_SYMBOL)].flatMap(([, symbol = '', word = '']) =>
    [...word.matchAll(/['\\]/.test(symbol) ? AFTER_ANY_LETTER : AFTER_UNDERSCORE)].map(({ index }) =>
      word.slice(index),
    ),
  );
}

export function namesIn({ source, start, end, enclosures }: Sentence): (Span & { name: string })[] {
  const starts = [start, ...enclosures.map((each) => each.end)];
  return starts.flatMap((from, index) => {
    const text = decode(source.bytes.slice(from, enclosures[index]?.start ?? end));
    let [offset, passed] = [from, 0];
    return [...text.matchAll(NAMES)].map(({ 0: name, index: at }) => {
      offset += Buffer.byteLength(text.slice(passed, at));
      passed = at;
      return { name, start: offset, end: offset + Buffer.byteLength(name) };
    });
  });
}

/** Where a comment has `[name]`, as coqdoc quotes code, with or without a qualifier. */
export function quotationsOf({ source, sentences }: Document, short: string): (Span & { name: string })[] {
  const isInComment = (at: number): boolean => {
    const sentence = spanAt(sentences, at);
    return !sentence || sentence.enclosures.some(({ start, end, comment }) => comment && start <= at && at < end);
  };
  return [...source.bytes.matchAll(/(?<=\[)[\w.'\x80-\xff]+(?=\])/g)].flatMap(({ 0: bytes, index: start }) => {
    const name = decode(bytes);
    return lastPart(name) === short && isInComment(start) ? [{ name, start, end: start + bytes.length }] : [];
  });
}

/** What stands before a binder, and around one that has a type. */
const BEFORE_BINDER = /(?:\b(?:fun|forall|let|fix|cofix|intros?|as)\b|[λ∀])[\p{L}\w\s'([|]*$/u;
const [IN_BRACKET, BEFORE_TYPE] = [/[({][\p{L}\w\s']*$/u, /^[\p{L}\w\s']*:(?![:=>])/u];

/** The text cannot tell the uses of such a binder from those of the name that has gone. */
export function mayBind({ sentences }: Pick<Item, 'sentences'>, name: string): boolean {
  return sentences.some((sentence) =>
    namesIn(sentence).some((each) => {
      if (each.name !== name || name.includes('.')) return false;
      const { source, start, end } = sentence;
      const [before, after] = [source.text(start, each.start), source.text(each.end, end)];
      return (
        BEFORE_BINDER.test(before.split(/\bin\b/).at(-1) ?? '') || (IN_BRACKET.test(before) && BEFORE_TYPE.test(after))
      );
    }),
  );
}
