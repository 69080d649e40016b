// The libraries and files that a text asks for.

import { commentsIn, removal } from './layout.js';
import { split } from './lexer.js';
import { namesIn } from './mentions.js';
import { lastPart, QUALIFIED_NAME, type Sentence } from './sentence.js';
import { type Bytes, decode, type Source, type Splice } from './source.js';

export interface Import {
  /** `Load` reads a source in place of a compiled library, `Extra` declares any other input, and `Plugin` is OCaml. */
  kind: 'Require' | 'Load' | 'Extra' | 'Plugin';
  from?: string;
  name: string;
  line: number;
  /** Under `Fail`, where a missing library is what the author wants. */
  optional: boolean;
}

const EXTRA = /^(?:From )?(\S+) Extra Dependency ?"(.*)"/;
/** A string that has the look of a relative path, or that follows a command's word. */
const PATH = /(?<=(\b[A-Z]\w+\s+)?)"(?=([\w.\x80-\xff][\w./ +\x80-\xff-]{0,254})")/y;
const REQUIRE = /^(?:(\S+) Require\b)? ?(?:(?:Import|Export)\b ?-?(?:\([^)]*\))?)?(.*)$/;

export function importsOf(source: Source): Import[] {
  const last = Math.max(...['Require', 'Load', 'Dependency', 'ML'].map((word) => source.bytes.lastIndexOf(word)));
  return split(source, undefined, last).flatMap(importsIn);
}

/** Any command of any plugin may take a path, so this goes by the strings alone. */
export function pathsIn(bytes: Bytes): string[] {
  const paths = new Set<string>();
  for (let at = bytes.indexOf('"'); at >= 0; at = bytes.indexOf('"', at + 1)) {
    PATH.lastIndex = at;
    const [, word, path = ''] = PATH.exec(bytes) ?? [];
    if (path && (word ?? /\w[./]|\/\w/.test(path))) paths.add(decode(path));
  }
  return [...paths];
}

export function isRequire({ head }: Sentence): boolean {
  return head.keyword === 'Require' || (head.keyword === 'From' && /^\S+ Require\b/.test(head.rest));
}

export function importsIn(sentence: Sentence): Import[] {
  const { keyword, rest } = sentence.head;
  if (!/^(?:Require|From|Load|Comments|Declare)$/.test(keyword)) return [];
  const common = { line: sentence.line, optional: sentence.undone };
  if (keyword === 'Declare') return rest.startsWith('ML ') ? [{ kind: 'Plugin', name: rest, ...common }] : [];
  const [, root, file] = EXTRA.exec(rest) ?? [];
  if (file) return [{ kind: 'Extra', from: root, name: file, ...common }];
  if (keyword !== 'Load' && !isRequire(sentence)) return [];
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

/** Whether the text may import only some names of the module, as `Import List(map)` does. */
export function mayFilterImportOf(module: string, text = ''): boolean {
  const places = text.includes(module) ? text.matchAll(/\b(?:Import|Export)\b(?:[^.]|\.\S)*/g) : [];
  return [...places].some(([sentence]) => sentence.replace(/\s+/g, '').includes(`${module}(`));
}

/** The sentence with other libraries in the places of some. None is named twice in it. */
export function withLibraries(sentence: Sentence, successors: ReadonlyMap<string, readonly string[]>): Splice {
  const { source, start, end } = sentence;
  const listed = namesIn(sentence).filter(({ name }) => importsIn(sentence).some((each) => each.name === name));
  const named = new Set(listed.flatMap(({ name }) => (successors.has(name) ? [] : lastPart(name))));
  let [text, at] = ['', start];
  for (const each of listed.filter(({ name }) => successors.has(name))) {
    const fresh = successors.get(each.name)?.filter((name) => !named.has(lastPart(name))) ?? [];
    for (const name of fresh) named.add(lastPart(name));
    text += fresh[0] ? source.text(at, each.start) + fresh.join(' ') : source.text(at, each.start).trimEnd();
    at = each.end;
  }
  if (named.size > 0) return { start, end, text: text + source.text(at, end) };
  const comments = commentsIn(source, sentence).join(' ');
  return comments ? { start, end, text: comments } : removal(source, sentence);
}
