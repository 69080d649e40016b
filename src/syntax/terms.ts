// Brings a term, as Rocq prints it under `Set Printing All`, into a form in which the names of variables do not matter.

import { QUALIFIED_NAME } from './sentence.js';

const TOKEN = new RegExp(`${QUALIFIED_NAME}|"[^"]*"|\\d[\\w.+-]*|%\\w+|:=|=>|<?<:|\\S`, 'gu');
const WORDS = /^(?:_|Prop|SProp|Set|Type|struct)$/;
const GLOBAL = new RegExp(`^${QUALIFIED_NAME}$`, 'u');
const CLOSERS: Record<string, string> = { '(': ')', '{': '}', '[': ']' };

/** The variables in scope, outermost first. */
type Scope = readonly string[];

/** `names` are the global ones, as they are printed. Text that is no term is taken token by token. */
export function normalise(text: string): { shape: string; names: string[] } {
  const parts = new Reader((text.match(TOKEN) ?? []).filter((token) => token !== '@')).term([], []);
  const isGlobal = (part: string): boolean => part.startsWith('#');
  return {
    shape: parts.map((part) => (isGlobal(part) ? '#' : part)).join(' '),
    names: parts.filter(isGlobal).map((part) => part.slice(1)),
  };
}

class Reader {
  #at = 0;

  constructor(private readonly tokens: readonly string[]) {}

  /** Up to one of `stops`, which is left to be read. */
  term(outer: Scope, stops: readonly string[]): string[] {
    const parts: string[] = [];
    const add = (some: readonly string[]): void => some.forEach((part) => parts.push(part));
    let scope = outer;
    for (let token; (token = this.#next) !== undefined && !stops.includes(token);) {
      this.#at++;
      const closer = Object.hasOwn(CLOSERS, token) && CLOSERS[token];
      if (closer) {
        const inner = this.#upTo(scope, closer);
        // `(@f)` is `f`, whether or not it has implicit arguments.
        add(inner.length === 1 ? inner : ['(', ...inner, ')']);
      } else if (token === 'forall' || token === 'fun') {
        scope = this.#binders(scope, token, parts, [',', '=>']);
        this.#at++;
      } else if (token === 'let') {
        const name = /^(?:co)?fix$/.test(this.#next ?? '') ? (this.tokens[this.#at + 1] ?? '') : this.#take();
        add(['let', ...this.#upTo(scope, 'in'), 'in']);
        scope = [...scope, name];
      } else if (token === 'fix' || token === 'cofix') add([token, ...this.#fixpoints(scope, stops)]);
      else if (token === 'match') add(this.#match(scope));
      else if (scope.includes(token) && token !== '_') parts.push(`$${scope.lastIndexOf(token)}`);
      else parts.push(GLOBAL.test(token) && !WORDS.test(token) ? `#${token}` : token);
    }
    return parts;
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

  #upTo(scope: Scope, stop: string): string[] {
    const parts = this.term(scope, [stop]);
    this.#at++;
    return parts;
  }

  /** Writes each variable by itself, since Rocq groups them by how they are named. */
  #binders(outer: Scope, binder: string, parts: string[], stops: readonly string[]): Scope {
    let scope = outer;
    for (let token; (token = this.#next) !== undefined && !stops.includes(token);) {
      const closer = Object.hasOwn(CLOSERS, token) ? CLOSERS[this.#take()] : undefined;
      const ends = closer ? [closer] : stops;
      const names: string[] = [];
      while (this.#next && ![':', ':=', 'struct', ...ends].includes(this.#next)) names.push(this.#take());
      const start = this.#at;
      for (const name of names[0] ? names : [undefined]) {
        this.#at = start;
        parts.push(binder, ...this.term(scope, ends), ',');
        if (name) scope = [...scope, name];
      }
      if (closer) this.#at++;
    }
    return scope;
  }

  /** Each body may call those after it, whose names are known once they have been read. */
  #fixpoints(outer: Scope, stops: readonly string[], known?: readonly string[]): string[] {
    const start = this.#at;
    const functions = [...outer, ...(known ?? [this.#next ?? ''])];
    const [names, parts]: [string[], string[]] = [[], []];
    do {
      names.push(this.#take());
      const scope = this.#binders(functions, 'fun', parts, [':', ':=']);
      for (const part of this.term(scope, ['with', 'for', ...stops])) parts.push(part);
    } while (this.#continuesFixpoint());
    if (names[1] && !known) {
      this.#at = start;
      return this.#fixpoints(outer, stops, names);
    }
    return this.#skip('for') ? [...parts, 'for', `${names.indexOf(this.#take())}`] : parts;
  }

  /** A `with` may also be that of a `match`, which a bar or `end` follows. */
  #continuesFixpoint(): boolean {
    return !/^(?:\||end)$/.test(this.tokens[this.#at + 1] ?? 'end') && this.#skip('with');
  }

  #match(scope: Scope): string[] {
    const first = this.#next ?? '_';
    const matched = this.term(scope, ['as', 'in', 'return', 'with']);
    const parts = ['match', ...matched];
    const alias = this.#skip('as') ? this.#take() : matched.length === 1 && scope.includes(first) ? first : '_';
    const indices = this.#skip('in') ? this.#pattern(['return', 'with']).variables : [];
    if (this.#skip('return')) parts.push('return', ...this.term([...scope, ...indices, alias], ['with']));
    this.#at++;
    while (this.#next !== undefined && !this.#skip('end')) {
      this.#skip('|');
      const { head, variables } = this.#pattern(['=>']);
      this.#at++;
      for (const part of ['|', `#${head}`, '=>', ...this.term([...scope, ...variables], ['|', 'end'])])
        parts.push(part);
    }
    return [...parts, 'end'];
  }

  #pattern(stops: readonly string[]): { head: string; variables: string[] } {
    const words: string[] = [];
    while (this.#next !== undefined && !stops.includes(this.#next)) words.push(this.#take());
    const [head = '', ...variables] = words.filter((word) => GLOBAL.test(word));
    return { head, variables };
  }
}
