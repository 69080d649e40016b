// A source as a row of items and comments, and which of them are the same in two versions of it.

import { remember } from '../messages/remember.js';
import { Document, endOf, isFinished, type Item } from './document.js';
import { commentSpans } from './layout.js';
import { qualifiedNames } from './names.js';
import { lastPart, renamed } from './sentence.js';
import type { Bytes, Span } from './source.js';

/** An item, a comment between items, or the empty piece that ends every source. */
export interface Piece extends Span {
  /** The same in each version that has the piece. */
  id: string;
  item?: Item;
  name?: string;
  /** Of an item, the sections and modules that it is in. */
  scope?: string;
  text: Bytes;
  /** The white space before it. */
  lead: string;
  /** Of a proof, what follows its statement. */
  script?: { text: string; isFinished: boolean };
}

interface Cut extends Omit<Piece, 'id'> {
  /** Its scope, and its name or else its statement. For a comment, its text. */
  key: string;
  /** What an edit to it leaves alone: a statement without its name, or the keyword of a command. */
  kind: string;
}

/** `piecesIn` gives those of a version that was made from `base`. */
export function piecesOf(base: Bytes): { pieces: Piece[]; piecesIn: (version: Bytes) => Piece[] } {
  const pieces = cut(base).map((each, index) => ({ ...each, id: String(index) }));
  return { pieces, piecesIn: (version) => identified(cut(version), pieces) };
}

function cut(bytes: Bytes): Cut[] {
  const { source, items } = new Document(bytes);
  const cuts: Cut[] = [];
  const add = ({ start, end }: Span, about: Partial<Cut> = {}): void => {
    const text = bytes.slice(start, end) as Bytes;
    const lead = bytes.slice(cuts.at(-1)?.end ?? 0, start);
    cuts.push({ start, end, text, lead, key: text, kind: text && 'comment', ...about });
  };
  // A byte-order mark, or text that is no sentence, is a piece too.
  const addStray = (end: number): void => {
    const from = cuts.at(-1)?.end ?? 0;
    const found = /[^ \t\r\n](?:[^]*[^ \t\r\n])?/.exec(bytes.slice(from, end));
    if (found) add({ start: from + found.index, end: from + found.index + found[0].length }, { kind: 'stray' });
  };
  const addUpTo = (end: number): void => {
    for (const span of commentSpans(source, { start: cuts.at(-1)?.end ?? 0, end })) {
      addStray(span.start);
      add(span);
    }
    addStray(end);
  };
  for (const item of items) {
    const [{ statement }, [name]] = [item, qualifiedNames(item)];
    const isProof = item.kind === 'proof';
    const code = `${(isProof && item.program) || ''} ${statement.code}`;
    const kind = name ? renamed(code, (each) => (each === lastPart(name) ? '_' : undefined)) : statement.keyword;
    addUpTo(statement.start);
    const end = endOf(item);
    const script = isProof ? { text: bytes.slice(statement.end, end), isFinished: isFinished(item) } : undefined;
    const scope = item.blocks.map((block) => block.name).join('.');
    const key = `${scope} ${name ?? code}`;
    add({ start: statement.start, end }, { item, name, scope, key, kind: isProof && !name ? code : kind, script });
  }
  addUpTo(bytes.length);
  add({ start: bytes.length, end: bytes.length });
  return cuts;
}

/** A key that each version has once gives the piece. The rest are told by their kind, and by the piece above them. */
function identified(cuts: readonly Cut[], old: readonly (Cut & Piece)[]): Piece[] {
  const ids = new Map<Cut, string>();
  const [oldByKey, byKey] = [groupedByKey(old), groupedByKey(cuts)];
  const freshKinds = new Set(cuts.flatMap(({ key, kind }) => (oldByKey.has(key) ? [] : kind)));
  for (const [key, [only, second]] of byKey) {
    const [was, other] = oldByKey.get(key) ?? [];
    // Its name may have gone to a new statement, while the old one stays under another.
    const isReplaced = !!was?.script && only?.kind !== was.kind && freshKinds.has(was.kind);
    if (only && was && !second && !other && !isReplaced) ids.set(only, was.id).set(was, was.id);
  }
  const unmatched = <T extends Cut>(all: readonly T[]): Map<string, T[]> => {
    const groups = new Map<string, T[]>();
    let above = '';
    for (const each of all) {
      above = ids.get(each) ?? above;
      if (!ids.has(each)) remember(groups, `${above} ${each.kind}`, () => []).push(each);
    }
    return groups;
  };
  const gone = unmatched(old);
  for (const [place, added] of unmatched(cuts)) {
    const removed = gone.get(place) ?? [];
    const isOneForOne = removed.length === added.length;
    for (const [index, each] of added.entries()) {
      const at = isOneForOne ? 0 : removed.findIndex(({ text }) => text === each.text);
      const [was] = at < 0 ? [] : removed.splice(at, 1);
      const isUnique = each.name && byKey.get(each.key)?.length === 1;
      ids.set(each, was?.id ?? (isUnique ? `new ${each.key}` : `new ${place} ${index} ${each.key}`));
    }
  }
  return cuts.map((each) => ({ ...each, id: ids.get(each) ?? '' }));
}

function groupedByKey<T extends Cut>(all: readonly T[]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const each of all) remember(groups, each.key, () => []).push(each);
  return groups;
}
