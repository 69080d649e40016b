// The s-expressions in which dune files are written, and in which dune describes its rules.

import type { Flaws, Tagged } from '../messages/remarks.js';
import { badProjectFile } from './flags.js';

export type Sexp = string | Sexp[];

const TOKEN = /\s+|;[^\n]*|[()]|"\\[|>][^\n]*|"|[^\s()";]+/y;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r' };

export function parseSexps(text: string, path: string): Sexp[] {
  const fail = (offset: number, flaw: Tagged<Flaws>): never => {
    throw badProjectFile(path, text.slice(0, offset).split('\n').length, flaw);
  };
  const open: { list: Sexp[]; offset: number }[] = [];
  let list: Sexp[] = [];
  for (let at = 0; at < text.length;) {
    const start = (TOKEN.lastIndex = at);
    const token = TOKEN.exec(text)?.[0] ?? text.charAt(at);
    at += token.length;
    if (token === '(') {
      open.push({ list, offset: start });
      list.push((list = []));
    } else if (token === ')') {
      list = open.pop()?.list ?? fail(start, { kind: 'strayParenthesis' });
    } else if (token === '"') {
      while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
      if (at >= text.length) fail(start, { kind: 'unclosed', mark: 'quote' });
      list.push(unescape(text.slice(start + 1, at++)));
    } else if (!/^[\s;]/.test(token)) {
      list.push(token);
    }
  }
  return open[0] ? fail(open[0].offset, { kind: 'unclosed', mark: 'parenthesis' }) : list;
}

/** dune writes each byte outside ASCII as three decimal digits. */
function unescape(text: string): string {
  return text.replace(/(?:\\\d{3})+|\\\n\s*|\\[^]/g, (escape) => {
    if (/^\\\d{3}/.test(escape)) return Buffer.from(escape.slice(1).split('\\').map(Number)).toString();
    return escape[1] === '\n' ? '' : (ESCAPES[escape.charAt(1)] ?? escape.charAt(1));
  });
}

/** The arguments of the first `(name ...)` among `sexps`. */
export function field(sexps: readonly Sexp[] | undefined, ...names: string[]): Sexp[] | undefined {
  const found = sexps?.find((sexp) => Array.isArray(sexp) && typeof sexp[0] === 'string' && names.includes(sexp[0]));
  return Array.isArray(found) ? found.slice(1) : undefined;
}

/** The same, at any depth. */
export function nested(sexps: readonly Sexp[] | undefined, name: string): Sexp[] | undefined {
  const lists = sexps?.filter((sexp) => Array.isArray(sexp)) ?? [];
  return field(lists, name) ?? lists.map((list) => nested(list, name)).find(Boolean);
}

export function atomsOf(sexp: Sexp): string[] {
  return typeof sexp === 'string' ? [sexp] : sexp.flatMap(atomsOf);
}
