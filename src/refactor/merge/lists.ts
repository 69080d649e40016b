// Unites two changes to a list: the libraries of an import, the lemmas of a hint, or the sources of a project file.

import { diff3Merge } from 'node-diff3';
import type { Piece } from '../../syntax/pieces.js';
import type { Bytes } from '../../syntax/source.js';

const LISTING = /^(?:Require|From|Import|Export|Hint|Opaque|Transparent)$/;
/** Each with the space before it. */
const WORDS = /\s*(?:\(\*[^]*?\*\)|\.$|(?:[^\s.]|\.(?=\S))+)/g;
const NAME = /^\s*[a-zA-Z_\x80-\xff][\w.'\x80-\xff]*$/;
const SOURCE = /^\s*\S+\.v\s*$/;

export function isList({ item }: Piece): boolean {
  return item?.kind === 'command' && LISTING.test(item.statement.keyword);
}

/** Undefined if the two have changed what the command does, or the prefix of its libraries, differently. */
export function uniteCommands(base: Bytes, ours: Bytes, theirs: Bytes): Bytes | undefined {
  const versions = [base, ours, theirs];
  const headOf = (text: string): string | undefined =>
    /^(?:#\[[^\]]*\]\s*)?(?:From\s+\S+\s+)?(?:(?:Local|Global|Require|Import|Export|Hint\s+\w+)\s+)*/
      .exec(text)?.[0]
      .replace(/\s+/g, ' ');
  if (new Set(versions.map(headOf)).size > 1 || /\bExtern\b/.test(base)) return undefined;
  return unite(
    versions.map((text) => text.match(WORDS) ?? []),
    NAME,
  );
}

export function uniteSources(base: Bytes, ours: Bytes, theirs: Bytes): Bytes | undefined {
  const newline = /\r?\n/.exec(ours)?.[0] ?? '\n';
  return unite(
    [base, ours, theirs].map((text) => text.replace(/(?<=[^\n])$/, newline).match(/[^\n]*\n/g) ?? []),
    SOURCE,
  );
}

/** Where both have changed one stretch, and it holds only entries, what either has added comes and what either has removed goes. */
function unite([base = [], ours = [], theirs = []]: readonly string[][], entry: RegExp): Bytes | undefined {
  const merged: string[] = [];
  for (const { ok = [], conflict } of diff3Merge(ours, base, theirs)) {
    const { a = [], o = [], b = [] } = conflict ?? {};
    if (![...a, ...o, ...b].every((each) => entry.test(each))) return undefined;
    const has = (list: readonly string[], one: string): boolean => list.some((each) => each.trim() === one.trim());
    const kept = a.filter((each) => has(b, each) || !has(o, each));
    merged.push(...ok, ...kept, ...b.filter((each) => !has(o, each) && !has(ours, each)));
  }
  return merged.join('') as Bytes;
}
