// Code as a tree of tokens, in which a bracket or a `match` holds all that stands inside it.

import { NAME } from './sentence.js';
import type { Span } from './source.js';

/** Its offsets count characters. */
export interface Token extends Span {
  /** Of a group, only the token that opens it. */
  text: string;
  /** Present in a group, which ends with its closer, or else with the code. */
  inner?: Token[];
}

const TOKEN = new RegExp(`${NAME}|"[^"]*"|:=|=>|::?>?|\\S`, 'gu');
const OPENER = /^(?:[([{]|(?:lazy|multi|lazy_|multi_)?match)$/;
const CLOSER = /^(?:[)\]}]|end)$/;

/** The outermost tokens. A closer that closes nothing is one of them. */
export function tokenTree(code: string): Token[] {
  const [outermost, open]: [Token[], Token[]] = [[], []];
  for (const { 0: text, index: start } of code.matchAll(TOKEN)) {
    const [group, end] = [open.at(-1), start + text.length];
    if (group && CLOSER.test(text)) {
      group.end = end;
      open.pop();
      continue;
    }
    const token = OPENER.test(text) ? { text, start, end: code.length, inner: [] } : { text, start, end };
    (group?.inner ?? outermost).push(token);
    if (token.inner) open.push(token);
  }
  return outermost;
}

/** The code with its groups and strings blanked. */
export function masked(code: string, blank = ' '): string {
  let result = '';
  for (const { text, start, end, inner } of tokenTree(code))
    if (inner ?? text.startsWith('"')) result += code.slice(result.length, start) + blank.repeat(end - start);
  return result + code.slice(result.length);
}

/** The function and then the arguments of an application, each as it is written. */
export function argumentsIn(term: string): string[] {
  return [...masked(term, '_').matchAll(/\S+/g)].map(({ index, 0: { length } }) => term.slice(index, index + length));
}
