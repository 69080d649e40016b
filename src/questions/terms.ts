// Brings a term, as Rocq prints it under `Set Printing All`, into a form in which the names of variables do not matter.

import { QUALIFIED_NAME } from '../syntax/sentence.js';

const TOKEN = new RegExp(`${QUALIFIED_NAME}|@\\{[^}]*\\}|"[^"]*"|\\d[\\w.+-]*|%\\w+|:=|=>|<?<:|[^\\s@]`, 'gu');
const WORDS = /^(?:_|Prop|SProp|Set|Type|struct)$/;
const GLOBAL = new RegExp(`^${QUALIFIED_NAME}$`, 'u');
const CLOSERS: Record<string, string> = { '(': ')', '{': '}', '[': ']' };
const ATOM = /^(?:[#$@"%\d]|(?:_|Prop|SProp|Set|Type|proof)$)/;

/**
 * Each global is `#` and its name as printed, each variable is `$` and its depth, and universes stay as `@{...}`. Text
 * that is no term is taken token by token.
 */
export function normalise(text: string): string[] {
  const reader = new Reader(text.match(TOKEN) ?? []);
  reader.term([]);
  return reader.parts;
}

/** The names in a term that none of its binders binds. */
export function freeNamesIn(text: string): string[] {
  return [...new Set(normalise(text))].flatMap((part) => (part.startsWith('#') ? [part.slice(1)] : []));
}

/** Writes `proof` for each global that is one, together with its arguments. No value depends on which proof it holds. */
export function withoutProofs(parts: readonly string[], isProof: (part: string) => boolean): string[] {
  const [kept, open]: [string[], number[]] = [[], []];
  for (let at = 0, part; (part = parts[at++]) !== undefined;) {
    if (part === '(') open.push(kept.length);
    const start = part === ')' ? open.pop() : undefined;
    if (start !== undefined && endsInProof(kept, start + 1)) kept.length = start;
    else if (!isProof(part)) {
      kept.push(part);
      continue;
    }
    const previous = kept.at(-1) ?? '';
    const isArgument = ATOM.test(previous) || previous === ')' || previous === 'end';
    if (parts[at]?.startsWith('@')) at++;
    for (let depth = 0, next; !isArgument && (next = parts[at]) && (depth > 0 || next === '(' || ATOM.test(next)); at++)
      depth += Number(next === '(') - Number(next === ')');
    kept.push('proof');
  }
  return kept;
}

/** Whether the parts from `start` on are a proof, or a `fun` or a `let` around one. */
function endsInProof(parts: readonly string[], start: number): boolean {
  const isBody = /^(?:fun|let)$/.test(parts[start] ?? '') && /^(?:,|in)$/.test(parts.at(-2) ?? '');
  return parts[start] === 'proof' || (isBody && parts.at(-1) === 'proof');
}

class Reader {
  readonly parts: string[] = [];
  /** The variables in scope, outermost first. */
  readonly #scope: string[] = [];
  #at = 0;

  constructor(private readonly tokens: readonly string[]) {}

  /** Up to one of `stops`, which is left to be read. Brackets take no recursion, since a numeral may nest thousands. */
  term(stops: readonly string[], bound: readonly string[] = []): void {
    const [{ parts }, scope] = [this, this.#scope];
    const outer = scope.length;
    const open: { closer: string; scope: number; part: number }[] = [];
    scope.push(...bound);
    for (let token; (token = this.#next) !== undefined && (open[0] || !stops.includes(token));) {
      this.#at++;
      const bracket = open.at(-1);
      if (Object.hasOwn(CLOSERS, token))
        open.push({ closer: CLOSERS[token] ?? '', scope: scope.length, part: parts.push('(') - 1 });
      else if (token === bracket?.closer) {
        scope.length = bracket.scope;
        open.pop();
        // `(@f)` is `f`, whether or not it has implicit arguments.
        const length = parts.length - bracket.part - 1 - Number(parts.at(-1)?.startsWith('@'));
        if (length === 1) parts.splice(bracket.part, 1);
        else parts.push(')');
      } else if (token === 'forall' || token === 'fun') {
        this.#binders(token, [',', '=>']);
        this.#at++;
      } else if (token === 'let') {
        const name = /^(?:co)?fix$/.test(this.#next ?? '') ? (this.tokens[this.#at + 1] ?? '') : this.#take();
        parts.push('let');
        this.term(['in']);
        parts.push(this.#take());
        scope.push(name);
      } else if (token === 'fix' || token === 'cofix') this.#fixpoints(token, bracket ? [bracket.closer] : stops);
      else if (token === 'match') this.#match();
      else {
        const depth = token === '_' ? -1 : scope.lastIndexOf(token);
        parts.push(depth >= 0 ? `$${depth}` : GLOBAL.test(token) && !WORDS.test(token) ? `#${token}` : token);
      }
    }
    scope.length = outer;
  }

  get #next(): string | undefined {
    return this.tokens[this.#at];
  }

  #take(): string {
    return this.tokens[this.#at++] ?? '';
  }

  #skip(token: string): boolean {
    return this.#next === token && !!this.#take();
  }

  /** Writes each variable by itself, since Rocq groups them by how they are named. They stay in scope. */
  #binders(binder: string, stops: readonly string[]): void {
    for (let token; (token = this.#next) !== undefined && !stops.includes(token);) {
      const closer = Object.hasOwn(CLOSERS, token) ? CLOSERS[this.#take()] : undefined;
      const ends = closer ? [closer] : stops;
      const names: string[] = [];
      while (this.#next && ![':', ':=', 'struct', ...ends].includes(this.#next)) names.push(this.#take());
      const start = this.#at;
      for (const name of names[0] ? names : [undefined]) {
        this.#at = start;
        this.parts.push(binder);
        this.term(ends);
        this.parts.push(',');
        if (name) this.#scope.push(name);
      }
      if (closer) this.#at++;
    }
  }

  /** Each body may call those after it, whose names are known once they have been read. */
  #fixpoints(keyword: string, stops: readonly string[], known?: readonly string[]): void {
    const [start, written, outer] = [this.#at, this.parts.length, this.#scope.length];
    const functions = known ?? [this.#next ?? ''];
    const names: string[] = [];
    do {
      names.push(this.#take());
      this.parts.push(keyword);
      this.#scope.push(...functions);
      this.#binders('fun', [':', ':=']);
      this.term(['with', 'for', ...stops]);
      this.#scope.length = outer;
    } while (this.#continuesFixpoint());
    if (names[1] && !known) {
      [this.#at, this.parts.length] = [start, written];
      this.#fixpoints(keyword, stops, names);
    } else if (this.#skip('for')) this.parts.push('for', `${names.indexOf(this.#take())}`);
  }

  /** A `with` may also be that of a `match`, which a bar or `end` follows. */
  #continuesFixpoint(): boolean {
    return !/^(?:\||end)$/.test(this.tokens[this.#at + 1] ?? 'end') && this.#skip('with');
  }

  #match(): void {
    const { parts } = this;
    const [first = '_', start] = [this.#next, parts.push('match')];
    this.term(['as', 'in', 'return', 'with']);
    const isVariable = parts.length === start + 1 && this.#scope.includes(first);
    const alias = this.#skip('as') ? this.#take() : isVariable ? first : '_';
    const indices = this.#skip('in') ? this.#pattern(['return', 'with']).variables : [];
    if (this.#skip('return')) {
      parts.push('return');
      this.term(['with'], [...indices, alias]);
    }
    this.#at++;
    while (this.#next !== undefined && !this.#skip('end')) {
      this.#skip('|');
      const { head, variables } = this.#pattern(['=>']);
      parts.push('|', `#${head}`, this.#take());
      this.term(['|', 'end'], variables);
    }
    parts.push('end');
  }

  #pattern(stops: readonly string[]): { head: string; variables: string[] } {
    const words: string[] = [];
    while (this.#next !== undefined && !stops.includes(this.#next)) words.push(this.#take());
    const [head = '', ...variables] = words.filter((word) => GLOBAL.test(word));
    return { head, variables };
  }
}
