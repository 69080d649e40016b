// The libraries and files that a text asks for.

import { split } from './lexer.js';
import { QUALIFIED_NAME, type Sentence } from './sentence.js';
import type { Source } from './source.js';

export interface Import {
  /** `Load` reads a source file in place of a compiled library. */
  kind: 'Require' | 'Load';
  from?: string;
  name: string;
  line: number;
  /** Under `Fail`, where a missing library is what the author wants. */
  optional: boolean;
}

const REQUIRE = /^(?:(\S+) Require\b)? ?(?:(?:Import|Export)\b ?-?(?:\([^)]*\))?)?(.*)$/;

export function importsOf(source: Source): Import[] {
  const last = Math.max(source.bytes.lastIndexOf('Require'), source.bytes.lastIndexOf('Load'));
  return split(source, undefined, last).flatMap(importsIn);
}

export function isRequire({ head }: Sentence): boolean {
  return head.keyword === 'Require' || (head.keyword === 'From' && /^\S+ Require\b/.test(head.rest));
}

export function importsIn(sentence: Sentence): Import[] {
  const { keyword, rest } = sentence.head;
  if (keyword !== 'Load' && !isRequire(sentence)) return [];
  const common = { line: sentence.line, optional: sentence.undone };
  if (keyword === 'Load') return [{ kind: 'Load', name: rest.replace(/^Verbose |"| ?\.$/g, ''), ...common }];
  const [, from, list = ''] = REQUIRE.exec(rest) ?? [];
  const names = list.replace(/\((?:[^()]|\(\.\.\))*\)/g, ' ').match(new RegExp(QUALIFIED_NAME, 'gu')) ?? [];
  return names.map((name) => ({ kind: 'Require', from, name, ...common }));
}

export function fullName({ from, name }: Import): string {
  return from ? `${from}.${name}` : name;
}

export function requireSentence(library: string): string {
  const dot = library.indexOf('.');
  return dot < 0
    ? `Require Import ${library}.`
    : `From ${library.slice(0, dot)} Require Import ${library.slice(dot + 1)}.`;
}
