// Cuts Rocq text into sentences, in time linear in its length.

import { type Enclosure, Sentence, type Structure } from './sentence.js';
import { encode, Source } from './source.js';

/**
 * The codes of pieces that Rocq has shown to be cut short. A notation can put a period in the middle of a sentence,
 * which no lexical rule can know.
 */
export type Joins = ReadonlySet<string>;

const BLANK = /[ \t\r\n]*/y;
const IN_SENTENCE = /\(\*|"|\.+|lp:\{\{/g;
const IN_COMMENT = /\(\*|\*\)|"/g;
const IN_QUOTATION = /\{\{|\}\}/g;
const MARK = /-+|\++|\*+|[{}]/y;
const MAY_BE_STRUCTURAL = /[-+*{}\d[!]|all\b|Fail\b|Succeed\b|Time/y;
const LEADING_TOKEN = /[\w'\x80-\xff]+|[[\]:!]/y;
const CONTROLS = /^(?:(?:Fail|Succeed|Time|Timeout \d+) )*/;
const SELECTOR = /^(?:\d+|\[ \S+ \]|all|!) : $/;
const MOST_LEADING_TOKENS = 12;

/** The sentences that start from `from` to `until`. `tokens` collects the symbols that only look like comments. */
export function split(
  source: Source,
  joins: Joins = new Set(),
  until = Infinity,
  from = source.start,
  tokens = new Set<string>(),
): Sentence[] {
  return new Lexer(source, joins, tokens).sentences(from, until);
}

export function splitText(text: string, joins?: Joins): Sentence[] {
  return split(new Source(encode(text)), joins);
}

/** The symbols of a notation that hold a comment opener, such as `+(*`. */
export function commentLikeTokens(sentence: Sentence): string[] {
  if (sentence.enclosures.length === 0 || !/^(?:Notation|Infix|Reserved)$/.test(sentence.keyword)) return [];
  const symbols = /"([^"]*)"/.exec(sentence.code)?.[1]?.split(' ') ?? [];
  return symbols.map((symbol) => encode(symbol.replace(/^'|'$/g, ''))).filter((symbol) => symbol.indexOf('(*') > 0);
}

/** The offset after the comment that opens at `start`, or -1 if it never closes. */
export function commentEnd(bytes: string, start: number): number {
  for (let at = start, depth = 0; (at = after(IN_COMMENT, bytes, at)) >= 0;) {
    const last = bytes[at - 1];
    if (last !== '"') depth += last === '*' ? 1 : -1;
    else if ((at = stringEnd(bytes, at - 1)) < 0) break;
    if (depth === 0) return at;
  }
  return -1;
}

function stringEnd(bytes: string, start: number): number {
  return bytes.indexOf('"', start + 1) + 1 || -1;
}

function quotationEnd(bytes: string, start: number): number {
  for (let at = start, depth = 0; (at = after(IN_QUOTATION, bytes, at)) >= 0;) {
    depth += bytes[at - 1] === '{' ? 1 : -1;
    if (depth === 0) return at;
  }
  return -1;
}

/** The offset after the next match, or -1. Unlike `exec` it allocates nothing, which counts over a whole library. */
function after(pattern: RegExp, bytes: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(bytes) ? pattern.lastIndex : -1;
}

function isBlank(character: string | undefined): boolean {
  return character === ' ' || character === '\n' || character === '\t' || character === '\r';
}

class Lexer {
  readonly #bytes: string;

  constructor(
    private readonly source: Source,
    private readonly joins: Joins,
    private readonly tokens: Set<string>,
  ) {
    this.#bytes = source.bytes;
  }

  sentences(from: number, until: number): Sentence[] {
    const sentences: Sentence[] = [];
    for (let at = this.#skipGap(from); at < this.#bytes.length && at <= until;) {
      const sentence = this.#structural(at) ?? this.#ordinary(at);
      sentences.push(sentence);
      if (sentence.enclosures.length > 0) for (const token of commentLikeTokens(sentence)) this.tokens.add(token);
      at = this.#skipGap(sentence.end);
    }
    return sentences;
  }

  /** Passes white space and closed comments. */
  #skipGap(from: number, comments?: Enclosure[]): number {
    for (let at = from; ;) {
      at = after(BLANK, this.#bytes, at);
      const end = this.#bytes[at] === '(' && this.#bytes[at + 1] === '*' ? commentEnd(this.#bytes, at) : -1;
      if (end < 0) return at;
      comments?.push({ start: at, end, comment: true });
      at = end;
    }
  }

  /** A bullet or a brace, which needs no period, with any selector or `Fail` before it. */
  #structural(start: number): Sentence | undefined {
    const bytes = this.#bytes;
    if (after(MAY_BE_STRUCTURAL, bytes, start) < 0) return undefined;
    const comments: Enclosure[] = [];
    for (let count = 0, at = start, lead = ''; count < MOST_LEADING_TOKENS; count++) {
      const markEnd = after(MARK, bytes, at);
      if (markEnd >= 0) {
        const mark = bytes[at];
        const structure: Structure = mark === '{' ? 'open' : mark === '}' ? 'close' : 'bullet';
        const selector = lead && lead.replace(CONTROLS, '');
        if (selector !== '' && !(structure === 'open' && SELECTOR.test(selector))) return undefined;
        return new Sentence(this.source, start, markEnd, comments, structure);
      }
      const tokenEnd = after(LEADING_TOKEN, bytes, at);
      if (tokenEnd < 0) return undefined;
      lead += `${bytes.slice(at, tokenEnd)} `;
      at = this.#skipGap(tokenEnd, comments);
    }
    return undefined;
  }

  #ordinary(start: number): Sentence {
    const bytes = this.#bytes;
    const enclosures: Enclosure[] = [];
    for (let at = start; (at = after(IN_SENTENCE, bytes, at)) >= 0;) {
      const last = bytes[at - 1];
      if (last === '.') {
        if (bytes[at - 2] === '.' && bytes[at - 3] !== '.') continue;
        // `.(` is one token, so no comment opens right after a period.
        if (bytes[at] === '(') at++;
        else if (at === bytes.length || isBlank(bytes[at])) {
          const sentence = new Sentence(this.source, start, at, enclosures);
          if (this.joins.size === 0 || !this.joins.has(sentence.code)) return sentence;
        }
        continue;
      }
      const comment = last === '*';
      const opening = at - (comment ? '(*' : last === '"' ? '"' : 'lp:{{').length;
      if (comment && this.#insideToken(opening)) continue;
      at = (comment ? commentEnd : last === '"' ? stringEnd : quotationEnd)(bytes, opening);
      if (at < 0)
        return new Sentence(this.source, start, bytes.length, enclosures, undefined, comment ? 'comment end' : 'quote');
      enclosures.push({ start: opening, end: at, comment });
    }
    return this.#withoutPeriod(start, enclosures);
  }

  #withoutPeriod(start: number, enclosures: Enclosure[]): Sentence {
    let end = this.#bytes.length;
    for (;;) {
      while (isBlank(this.#bytes[end - 1]) && end > start) end--;
      const last = enclosures.at(-1);
      if (!last?.comment || last.end !== end) break;
      end = last.start;
      enclosures.pop();
    }
    return new Sentence(this.source, start, end, enclosures, undefined, 'period');
  }

  #insideToken(opener: number): boolean {
    for (const token of this.tokens) if (this.#bytes.startsWith(token, opener - token.indexOf('(*'))) return true;
    return false;
  }
}
