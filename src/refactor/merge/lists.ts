// Unites two changes to a list: the libraries of an import, the lemmas of a hint, or the sources of a project file.

import { diffArrays } from 'diff';
import { diff3Merge } from 'node-diff3';
import type { Piece } from '../../syntax/pieces.js';
import type { Bytes } from '../../syntax/source.js';

const IMPORTING = /^(?:Require|From|Import|Export)$/;
/** What the command does, which is all that stands before its list. */
const HEAD =
  /^(?:#\[[^\]]*\])?(?:\s*(?:From\s+\S+|Hint\s+\w+|Local|Global|Require|Import|Export|Opaque|Transparent)(?![\w']))*/;
/** Each with the space before it. */
const WORDS = /\s*(?:\(\*[^]*?\*\)|\.$|(?:[^\s.]|\.(?=\S))+)/g;
const NAME_OR_COMMENT = /^\s*(?:[a-zA-Z_\x80-\xff][\w.'\x80-\xff]*|\(\*[^]*\*\))$/;
const SOURCE_OR_COMMENT = /^\s*(?:\S+\.v\s*)?(?:#.*\s*)?$/;

export function isImport({ item }: Piece): boolean {
  return IMPORTING.test(item?.statement.keyword ?? '');
}

export function isList(piece: Piece): boolean {
  return isImport(piece) || /^(?:Hint|Opaque|Transparent)$/.test(piece.item?.statement.keyword ?? '');
}

/** Undefined if either has changed what the list means, beyond turning `Import` into `Export`. */
export function uniteCommands(
  base: Bytes,
  ours: Bytes,
  theirs: Bytes,
  { dropsNothing = false } = {},
): Bytes | undefined {
  const versions = [base, ours, theirs];
  const heads = versions.map((text) => HEAD.exec(text)?.[0] ?? '');
  const kinds = new Set(heads.map((head) => head.replace(/\s+/g, ' ').replace('Export', 'Import')));
  if (kinds.size > 1 || /\bExtern\b/.test(base)) return undefined;
  const [was = [], ...sides] = versions.map((text, at): string[] => text.slice(heads[at]?.length).match(WORDS) ?? []);
  const [our = [], their = []] = dropsNothing ? sides.map((words) => withDropped(was, words)) : sides;
  const list = unite(was, our, their, NAME_OR_COMMENT);
  return list && (((heads[1] === heads[0] ? heads[2] : heads[1]) + list) as Bytes);
}

/** The command with only the libraries that are new in it, if there are any. */
export function addedToImport(base: Bytes, now: Bytes): Bytes | undefined {
  const head = HEAD.exec(base)?.[0] ?? '';
  const added = uniteCommands(base, `${head}.` as Bytes, now);
  return added && !/^\s*\.$/.test(added.replace(HEAD, '').replace(/\(\*[^]*?\*\)/g, '')) ? added : undefined;
}

function withDropped(was: readonly string[], now: readonly string[]): string[] {
  return diffArrays([...was], [...now]).flatMap(({ removed, value }) =>
    removed ? value.filter((word) => !has(now, word)) : value,
  );
}

export function uniteSources(base: Bytes, ours: Bytes, theirs: Bytes): Bytes | undefined {
  const newline = /\r?\n/.exec(ours)?.[0] ?? '\n';
  const linesOf = (text: string): string[] => text.replace(/(?<=[^\n])$/, newline).match(/[^\n]*\n/g) ?? [];
  return unite(linesOf(base), linesOf(ours), linesOf(theirs), SOURCE_OR_COMMENT);
}

/** Where both have changed one stretch, and it holds only entries, what either has added comes and what either has removed goes. */
function unite(base: string[], ours: string[], theirs: string[], entry: RegExp): Bytes | undefined {
  const merged: string[] = [];
  for (const { ok = [], conflict } of diff3Merge(ours, base, theirs)) {
    const { a = [], o = [], b = [] } = conflict ?? {};
    if (![...a, ...o, ...b].every((each) => entry.test(each))) return undefined;
    const kept = a.filter((each) => has(b, each) || !has(o, each));
    merged.push(...ok, ...kept, ...b.filter((each) => !has(o, each) && !has(ours, each)));
  }
  return merged.join('') as Bytes;
}

function has(list: readonly string[], entry: string): boolean {
  return list.some((each) => each.trim() === entry.trim());
}
