// A file's bytes, with the conversions between offsets, lines and editor positions.

import { Fault } from '../messages/fault.js';
import type { Diagnostic } from '../messages/findings.js';
import { countWhile } from './ordered.js';

/** One character per byte, so that offsets are exact and no encoding is ever guessed. */
export type Bytes = string & { readonly bytes: unique symbol };

export interface Position {
  line: number;
  character: number;
}

export interface Span {
  start: number;
  end: number;
}

export interface Splice extends Span {
  text: string;
}

const LONGEST_EXCERPT = 300;
const BYTE_ORDER_MARK = '\xef\xbb\xbf';
const CHARACTER = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[^]/y;

export function fromBuffer(buffer: Buffer): Bytes {
  return buffer.toString('latin1') as Bytes;
}

export function toBuffer(bytes: string): Buffer {
  return Buffer.from(bytes, 'latin1');
}

export function encode(text: string): Bytes {
  return fromBuffer(Buffer.from(text));
}

export function decode(bytes: string): string {
  return toBuffer(bytes).toString();
}

const REPLACEMENT = encode('\ufffd');
const WORD = /[\w\x80-\xff]+/g;

export class Source {
  /** Where the text begins, after any byte-order mark. */
  readonly start: number;
  #lineStarts?: number[];

  constructor(
    readonly bytes: Bytes,
    readonly file = '',
  ) {
    this.start = bytes.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0;
  }

  get lineCount(): number {
    return this.#starts.length;
  }

  /** One level of indentation, in the file's own manner. */
  get indent(): string {
    return /\n([ \t])[ \t]*[a-z{+*-]/.exec(this.bytes)?.[1] === '\t' ? '\t' : '  ';
  }

  get #starts(): number[] {
    if (!this.#lineStarts) {
      this.#lineStarts = [this.start];
      for (let at = this.bytes.indexOf('\n'); at >= 0; at = this.bytes.indexOf('\n', at + 1)) {
        this.#lineStarts.push(at + 1);
      }
    }
    return this.#lineStarts;
  }

  text(start: number, end: number): string {
    return decode(this.bytes.slice(start, end)).replaceAll('\r\n', '\n');
  }

  lineOf(offset: number): number {
    return Math.max(
      1,
      countWhile(this.#starts, (start) => start <= offset),
    );
  }

  lineStart(line: number): number {
    return this.#starts[line - 1] ?? this.bytes.length;
  }

  /** The offset of the line's terminator. */
  lineEnd(line: number): number {
    const next = this.#starts[line];
    if (next === undefined) return this.bytes.length;
    return next - (this.bytes[next - 2] === '\r' ? 2 : 1);
  }

  lineText(line: number): string {
    return this.text(this.lineStart(line), this.lineEnd(line));
  }

  /** The text between the start of the offset's line and the offset. */
  before(offset: number): string {
    return this.text(this.lineStart(this.lineOf(offset)), offset);
  }

  locate(offset: number): { file: string; line: number; column: number } {
    return { file: this.file, line: this.lineOf(offset), column: this.before(offset).length + 1 };
  }

  /** The text is cut where it would fill a reply. */
  excerpt({ start, end }: Span): Pick<Diagnostic, 'span' | 'excerpt'> {
    const [{ line, column }, last] = [this.locate(start), this.locate(end)];
    return {
      span: { line, column, endLine: last.line, endColumn: last.column },
      excerpt: this.text(start, end).slice(0, LONGEST_EXCERPT),
    };
  }

  /** As in LSP, a character past the end of its line means the end of the line. */
  offsetOf({ line, character }: Position): number {
    if (line > this.lineCount)
      throw new Fault('invalid_argument', { kind: 'positionPastEnd', line, last: this.lineCount - 1 });
    const end = this.lineEnd(line + 1);
    let offset = this.lineStart(line + 1);
    for (let units = 0; units < character && offset < end;) {
      CHARACTER.lastIndex = offset;
      const width = CHARACTER.exec(this.bytes)?.[0].length ?? 1;
      offset += width;
      units += width === 4 ? 2 : 1;
    }
    return offset;
  }

  /** Caller's text as it would stand in this file, with the file's line ends. */
  adopt(text: string): Bytes {
    const crlf = this.bytes[this.bytes.indexOf('\n') - 1] === '\r';
    return encode(text.replace(/\r?\n/g, crlf ? '\r\n' : '\n'));
  }

  /** New content in the manner of this file: its byte-order mark and its line ends. */
  withContent(text: string): Bytes {
    return this.splice([{ start: text.startsWith('\ufeff') ? 0 : this.start, end: this.bytes.length, text }]);
  }

  splice(splices: readonly Splice[]): Bytes {
    let [result, from] = ['', 0];
    for (const { start, end, text } of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
      if (start < from || end < start)
        throw new Fault('invalid_argument', { kind: 'overlappingEdits', line: this.lineOf(start) });
      result += this.bytes.slice(from, start) + this.#withOwnBytes(this.adopt(text), start, end);
      from = end;
    }
    return (result + this.bytes.slice(from)) as Bytes;
  }

  /** A word that is not UTF-8 is read with replacement characters. Where it is written back, it gets its bytes again. */
  #withOwnBytes(bytes: Bytes, start: number, end: number): string {
    if (!bytes.includes(REPLACEMENT)) return bytes;
    const own = new Map<string, string>(
      this.bytes
        .slice(start, end)
        .match(WORD)
        ?.map((word) => [encode(decode(word)), word]),
    );
    return bytes.replace(WORD, (word) => own.get(word) ?? word);
  }
}
