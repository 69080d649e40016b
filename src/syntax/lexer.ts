// Cuts Rocq text into sentences, in time linear in its length.

import { type Enclosure, Sentence, type Structure } from './sentence.js';
import { encode, Source } from './source.js';

/**
 * The codes of pieces that Rocq has shown to be cut short. A notation can put a period in the middle of a sentence,
 * which no lexical rule can know.
 */
export type Joins = ReadonlySet<string>;

const NO_JOINS: Joins = new Set();
const BLANK = /[ \t\r\n]*/y;
const IN_SENTENCE = /\(\*|"|\.+|lp:\{\{/g;
const IN_COMMENT = /\(\*|\*\)|"/g;
const IN_QUOTATION = /\{\{|\}\}/g;
const MARK = /-+|\++|\*+|[{}]/y;
const MAY_LEAD_TO_MARK = /[\d[!]|all\b|Fail\b|Succeed\b|Time/y;
const LEADING_TOKEN = /[\w'\x80-\xff]+|[[\]:!]/y;
const CONTROLS = /^(?:(?:Fail|Succeed|Time|Timeout \d+) )*/;
const SELECTOR = /^(?:\d+|\[ \S+ \]|all|!) : $/;
const MOST_LEADING_TOKENS = 12;

export function split(source: Source, joins: Joins = NO_JOINS, until = Infinity): Sentence[] {
  return new Lexer(source, joins).sentences(until);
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
  let depth = 0;
  for (let found = next(IN_COMMENT, bytes, start); found;) {
    let at = found.index + found[0].length;
    if (found[0] === '"') at = bytes.indexOf('"', at) + 1;
    else depth += found[0] === '(*' ? 1 : -1;
    if (at === 0) break;
    if (depth === 0) return at;
    found = next(IN_COMMENT, bytes, at);
  }
  return -1;
}

function quotationEnd(bytes: string, start: number): number {
  let depth = 0;
  for (let found = next(IN_QUOTATION, bytes, start); found; found = next(IN_QUOTATION, bytes, found.index + 2)) {
    depth += found[0] === '{{' ? 1 : -1;
    if (depth === 0) return found.index + 2;
  }
  return -1;
}

function next(pattern: RegExp, bytes: string, from: number): RegExpExecArray | null {
  pattern.lastIndex = from;
  return pattern.exec(bytes);
}

class Lexer {
  readonly #bytes: string;
  readonly #tokens = new Set<string>();

  constructor(
    private readonly source: Source,
    private readonly joins: Joins,
  ) {
    this.#bytes = source.bytes;
  }

  sentences(until: number): Sentence[] {
    const sentences: Sentence[] = [];
    for (let at = this.#skipGap(this.source.start); at < this.#bytes.length && at <= until;) {
      const sentence = this.#structural(at) ?? this.#ordinary(at);
      sentences.push(sentence);
      for (const token of commentLikeTokens(sentence)) this.#tokens.add(token);
      at = this.#skipGap(sentence.end);
    }
    return sentences;
  }

  /** Passes white space and closed comments. */
  #skipGap(from: number, comments?: Enclosure[]): number {
    for (let at = from; ;) {
      BLANK.lastIndex = at;
      BLANK.test(this.#bytes);
      at = BLANK.lastIndex;
      const end = this.#bytes.startsWith('(*', at) ? commentEnd(this.#bytes, at) : -1;
      if (end < 0) return at;
      comments?.push({ start: at, end, comment: true });
      at = end;
    }
  }

  /** A bullet or a brace, which needs no period, with any selector or `Fail` before it. */
  #structural(start: number): Sentence | undefined {
    const comments: Enclosure[] = [];
    let [at, lead] = [start, ''];
    for (let count = 0; count < MOST_LEADING_TOKENS; count++) {
      const mark = next(MARK, this.#bytes, at)?.[0];
      if (mark) {
        const structure: Structure = mark === '{' ? 'open' : mark === '}' ? 'close' : 'bullet';
        const selector = lead.replace(CONTROLS, '');
        if (selector !== '' && !(structure === 'open' && SELECTOR.test(selector))) return undefined;
        return new Sentence(this.source, start, at + mark.length, comments, structure);
      }
      if (count === 0 && !next(MAY_LEAD_TO_MARK, this.#bytes, at)) return undefined;
      const token = next(LEADING_TOKEN, this.#bytes, at)?.[0];
      if (!token) return undefined;
      lead += `${token} `;
      at = this.#skipGap(at + token.length, comments);
    }
    return undefined;
  }

  #ordinary(start: number): Sentence {
    const bytes = this.#bytes;
    const enclosures: Enclosure[] = [];
    let at = start;
    for (let found; (found = next(IN_SENTENCE, bytes, at));) {
      const { 0: token, index } = found;
      at = index + token.length;
      if (token.startsWith('.')) {
        if (token === '..') continue;
        // `.(` is one token, so no comment opens right after a period.
        if (bytes[at] === '(') at++;
        else if (at === bytes.length || ' \t\r\n'.includes(bytes.charAt(at))) {
          const sentence = new Sentence(this.source, start, at, enclosures);
          if (this.joins.size === 0 || !this.joins.has(sentence.code)) return sentence;
        }
      } else if (token !== '(*' || !this.#insideToken(index)) {
        const comment = token === '(*';
        const end = comment
          ? commentEnd(bytes, index)
          : token === '"'
            ? bytes.indexOf('"', at) + 1
            : quotationEnd(bytes, index);
        if (end <= 0) {
          return new Sentence(
            this.source,
            start,
            bytes.length,
            enclosures,
            undefined,
            comment ? 'comment end' : 'quote',
          );
        }
        enclosures.push({ start: index, end, comment });
        at = end;
      }
    }
    return this.#withoutPeriod(start, enclosures);
  }

  #withoutPeriod(start: number, enclosures: Enclosure[]): Sentence {
    let end = this.#bytes.length;
    for (;;) {
      while (' \t\r\n'.includes(this.#bytes.charAt(end - 1)) && end > start) end--;
      const last = enclosures.at(-1);
      if (!last?.comment || last.end !== end) break;
      end = last.start;
      enclosures.pop();
    }
    return new Sentence(this.source, start, end, enclosures, undefined, 'period');
  }

  #insideToken(opener: number): boolean {
    for (const token of this.#tokens) if (this.#bytes.startsWith(token, opener - token.indexOf('(*'))) return true;
    return false;
  }
}
