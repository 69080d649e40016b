// The edits that may take one deprecation warning away.

import { remember } from '../../messages/remember.js';
import { isOpaque, type Item } from '../../syntax/document.js';
import { isKind, nameIn } from '../../syntax/errors.js';
import { importsIn, withLibraries } from '../../syntax/imports.js';
import { THEOREMS } from '../../syntax/keywords.js';
import { commentsIn } from '../../syntax/layout.js';
import { namesIn } from '../../syntax/mentions.js';
import { lastPart, type Sentence } from '../../syntax/sentence.js';
import type { Span } from '../../syntax/source.js';
import { flipAbove } from '../../syntax/tactics.js';
import { refitted } from '../../syntax/variants.js';
import type { Draft, Edit } from './draft.js';
import { uncoveredBy } from './libraries.js';
import { librariesInPlaceOf } from './removed.js';
import { rewritesOf } from './rewrites.js';
import { type Known, type Successors, successorsOf } from './successors.js';

/** `key` outlasts other edits to the file. */
export interface Proposal {
  key: string;
  edits: Edit[];
}

/** Each costs a check of the file. */
const [MOST_REFITTED, MOST_FOCUSED] = [3, 60];

export class Proposals {
  readonly #successors = new Map<string, Promise<Successors>>();

  constructor(
    private readonly draft: Draft,
    private readonly known: Known,
  ) {}

  /** For the warning at that place. The best comes first. */
  async at(item: Item, span: Span, message: string): Promise<Proposal[]> {
    const sentence = item.sentences.findLast(({ start }) => start <= span.start) ?? item.statement;
    if (isKind(message, 'levelTolerated')) return inParentheses(item, sentence, span);
    const name = nameIn(message, 'deprecatedName');
    const all = name
      ? await this.#forName(item, sentence, name, message)
      : [...(await this.#forSentence(item, sentence, message)).map((edit) => [edit]), ...inBraces(item, sentence)];
    const place = `${item.statement.code} ${item.sentences.indexOf(sentence)} ${name}`;
    return all.map((edits, index) => ({ key: `${place} ${index} ${edits.map(({ text }) => text).join()}`, edits }));
  }

  async #forName(item: Item, sentence: Sentence, name: string, message: string): Promise<Edit[][]> {
    const mentions = namesIn(sentence).filter((each) => lastPart(each.name) === lastPart(name));
    const [first] = mentions;
    if (!first) return [];
    const { exact, path, likely } = await remember(this.#successors, first.name, () =>
      successorsOf(this.draft, first.name, { item, message }, this.known),
    );
    const replacing = (text: string): Edit[] =>
      mentions.map(({ name: from, start, end }) => ({ start, end, text, from }));
    const safe = exact && (await this.draft.spellingIn(item, exact, path));
    if (exact) return safe ? [replacing(safe)] : [];
    // Only there does it make no difference which lemma is used.
    const isFree =
      item.kind === 'proof' && sentence !== item.statement && isOpaque(item) && THEOREMS.has(item.statement.keyword);
    const flips = mentions
      .flatMap((mention) => flipAbove(sentence, mention) ?? [])
      .map((flip) => ({ ...flip, sentence }));
    return (isFree ? likely : []).flatMap((text) => [
      replacing(text),
      ...(flips[0] ? [[...flips, ...replacing(text)]] : []),
      ...[...refitted(sentence.text, first.name, text)]
        .slice(0, MOST_REFITTED)
        .map((refit) => [{ start: sentence.start, end: sentence.end, text: refit, sentence }]),
    ]);
  }

  async #forSentence(item: Item, sentence: Sentence, message: string): Promise<Edit[]> {
    const library = nameIn(message, 'deprecatedLibrary');
    const { start, end } = sentence;
    if (!library) return rewritesOf(sentence, message, item).map((text) => ({ start, end, text, sentence }));
    const imported = importsIn(sentence).find(({ name }) => lastPart(name) === lastPart(library));
    if (!imported || (await uncoveredBy(this.draft, [], sentence, imported))) return [];
    const successors = librariesInPlaceOf(library)?.imports ?? [];
    return (successors[0] ? [[], successors] : [[]]).map((others) => ({
      ...withLibraries(sentence, new Map([[imported.name, others]])),
      sentence,
    }));
  }
}

function inParentheses({ index }: Item, sentence: Sentence, { start, end }: Span): Proposal[] {
  const text = `(${sentence.source.text(start, end)})`;
  const key = `${index} ${sentence.code} ${start - sentence.start}`;
  return start < end && end < sentence.end ? [{ key, edits: [{ start, end, text, sentence }] }] : [];
}

/** `Focus` lasts until its goal is proved, which may be after any of the steps that follow. */
function inBraces(item: Item, focus: Sentence): Edit[][] {
  const [matches, goal] = /^Focus(?: (\d+))? ?\.$/.exec(focus.code) ?? [];
  const steps = matches && item.kind === 'proof' ? item.body.filter(({ start }) => start > focus.start) : [];
  const opening = [goal ? `${goal}: {` : '{', ...commentsIn(focus.source, focus)].join(' ');
  return steps.slice(0, MOST_FOCUSED).map((last) => [
    { start: focus.start, end: focus.end, text: opening, sentence: focus },
    { start: last.end, end: last.end, text: ' }', sentence: last },
  ]);
}
