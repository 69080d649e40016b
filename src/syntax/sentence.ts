// One sentence of Rocq, and what its first words say about it.

import { COMMANDS, TERMINATORS } from './keywords.js';
import { decode, encode, type Source, type Span } from './source.js';

export type Structure = 'bullet' | 'open' | 'close';

/** A stretch of a sentence in which white space and periods mean nothing. */
export interface Enclosure extends Span {
  comment: boolean;
}

export interface Head {
  /** The command's first word; empty for a tactic. */
  keyword: string;
  /** The code after the keyword. */
  rest: string;
  /** `Time`, `Fail`, `Redirect` and their like. */
  controls: string[];
  /** Both `#[local]` and `Local`. */
  attributes: string;
}

const TACTIC: Head = { keyword: '', rest: '', controls: [], attributes: '' };
const CONTROL = /(Time|Fail|Succeed|Instructions|Timeout|Redirect|Profile|AllocLimit)(?![\w'])/y;
/** A number, a size or a file name. Rocq needs no space between it and the command. */
const CONTROL_ARGUMENT = /(?:0[xX][\da-fA-F_]+|\d[\d_]*)(?: ?[kM]w\b)?|(?:"[^"]*")+/y;
const ATTRIBUTE =
  /# ?\[(?:[^\]"]|"[^"]*")*\]|(?:Local|Global|Polymorphic|Monomorphic|Program|Cumulative|NonCumulative|Private|Export(?= (?:Set|Unset)\b))(?![\w'])/y;
const WORD = /[A-Z][\w']*/y;

const INK = /[^ \t\r\n]/g;
const FIRST_WORD = /[A-Z][\w']*|#/y;

class PlainHead implements Head {
  readonly controls = TACTIC.controls;
  readonly attributes = '';

  constructor(
    readonly keyword: string,
    private readonly sentence: Sentence,
  ) {}

  get rest(): string {
    return this.sentence.code.slice(this.keyword.length).trimStart();
  }
}

export class Sentence implements Span {
  #code?: string;
  #head?: Head;
  #keyword?: string;

  constructor(
    readonly source: Source,
    readonly start: number,
    readonly end: number,
    readonly enclosures: readonly Enclosure[],
    readonly structure?: Structure,
    /** What the text ended without. */
    readonly lacks?: 'period' | 'quote' | 'comment end',
  ) {}

  get text(): string {
    return this.source.text(this.start, this.end);
  }

  get line(): number {
    return this.source.lineOf(this.start);
  }

  /** The sentence without comments or layout: what the prover is sent, and what names a state. */
  get code(): string {
    if (this.#code === undefined) {
      const { bytes } = this.source;
      let [code, plain, from] = ['', '', this.start];
      for (const { start, end, comment } of this.enclosures) {
        plain += bytes.slice(from, start);
        if (comment) plain += ' ';
        else [code, plain] = [code + squeeze(plain) + bytes.slice(start, end), ''];
        from = end;
      }
      this.#code = decode(code + squeeze(plain + bytes.slice(from, this.end)));
    }
    return this.#code;
  }

  /** From bytes of the code to the same bytes of the source. The two differ only in comments and white space. */
  inSource({ start, end }: Span): Span {
    const code = encode(this.code);
    const inkBefore = (offset: number): number => code.slice(0, offset).match(INK)?.length ?? 0;
    const ink = [...this.source.bytes.slice(this.start, this.end).matchAll(INK)]
      .map(({ index }) => this.start + index)
      .filter((at) => !this.enclosures.some((each) => each.comment && each.start <= at && at < each.end));
    const first = ink[inkBefore(start)] ?? this.end;
    return { start: first, end: Math.max(first, (ink[inkBefore(end) - 1] ?? 0) + 1) };
  }

  get head(): Head {
    return (this.#head ??= this.#readHead());
  }

  /** `Fail` and `Succeed` undo whatever their command does. */
  get undone(): boolean {
    const { controls } = this.head;
    return controls.length > 0 && (controls.includes('Fail') || controls.includes('Succeed'));
  }

  /** The keyword of a command that takes effect; otherwise empty. */
  get keyword(): string {
    return (this.#keyword ??= this.undone ? '' : this.head.keyword);
  }

  /** Begins with a brace or a bullet in a dress that the lexer does not know, so Rocq would read more than one. */
  get hidesSentence(): boolean {
    const { controls, keyword, rest } = this.head;
    if (this.structure || keyword) return false;
    return /^(?:[-+*{}]|(?:\d\w*|\[[^\]]*\]) ?: ?\{)/.test(controls.length > 0 ? rest : this.code);
  }

  /** `Proof.`, `Proof using ...` or `Proof with ...`. */
  get isHeader(): boolean {
    if (this.keyword !== 'Proof') return false;
    return this.end - this.start === 'Proof.'.length || /^(?:\.$|(?:using|with)(?![\w']))/.test(this.head.rest);
  }

  /** Ends a proof, as `Qed.` and `Proof term.` do. */
  get isTerminator(): boolean {
    if (this.keyword === 'Proof') return !this.isHeader && !this.head.rest.startsWith('Mode "');
    return TERMINATORS.has(this.keyword);
  }

  /** Most sentences show what they are in their first word, which spares working out their code. */
  #readHead(): Head {
    const { bytes } = this.source;
    FIRST_WORD.lastIndex = this.start;
    if (!FIRST_WORD.test(bytes)) return TACTIC;
    const word = bytes.slice(this.start, FIRST_WORD.lastIndex);
    return COMMANDS.has(word) && word !== 'Export' ? new PlainHead(word, this) : readHead(this.code);
  }
}

function squeeze(text: string): string {
  return text.replace(/[ \t\r\n]{2,}|[\t\r\n]/g, ' ');
}

function readHead(code: string): Head {
  let at = 0;
  const take = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = code[at] === ' ' ? at + 1 : at;
    const found = pattern.exec(code)?.[0];
    if (found !== undefined) at = pattern.lastIndex;
    return found;
  };
  const controls: string[] = [];
  for (let control; (control = take(CONTROL));) {
    controls.push(control);
    if (!/^(?:Time|Fail|Succeed|Instructions)$/.test(control)) take(CONTROL_ARGUMENT);
  }
  let attributes = '';
  for (let attribute; (attribute = take(ATTRIBUTE));) attributes += `${attribute} `;
  const word = take(WORD) ?? '';
  const keyword = COMMANDS.has(word) || attributes ? word : '';
  return { keyword, rest: code.slice(keyword ? at : at - word.length).trimStart(), controls, attributes };
}

/** Rocq takes a superscript digit for a symbol, as in `x²`. */
const IDENTIFIER = /[\p{L}_](?:(?![¹²³⁰⁴-⁹])[\p{L}\p{N}\p{M}_'])*/gu;

/** The source of a regular expression for one identifier; it needs the `u` flag. */
export const NAME = IDENTIFIER.source;
export const QUALIFIED_NAME = `${NAME}(?:\\.${NAME})*`;

const WHOLE_NAME = new RegExp(`^${NAME}$`, 'u');

export function isName(text: string): boolean {
  return WHOLE_NAME.test(text);
}

export function withoutStrings(code: string): string {
  return code.replace(/"[^"]*"/g, '""');
}

export function identifiers(code: string): string[] {
  return withoutStrings(code).match(IDENTIFIER) ?? [];
}

export function lastPart(name: string): string {
  return name.slice(name.lastIndexOf('.') + 1);
}

/** Whether a path leads through a module. */
export function isUnder(module: string, path: string): boolean {
  return path.startsWith(`${module}.`);
}

const ANY_NAME = new RegExp(QUALIFIED_NAME, 'gu');

/** Qualified names are whole. */
export function namesOf(code: string): string[] {
  return [...new Set(code.match(ANY_NAME))];
}

export function renamed(code: string, rename: (name: string) => string | undefined): string {
  return code.replace(ANY_NAME, (name) => rename(name) ?? name);
}
