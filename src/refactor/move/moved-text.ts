// What goes along when declarations leave a file, and the commands above them that they may need elsewhere.

import { basename } from 'node:path';
import type { Use } from '../../declarations/uses.js';
import { declaredNames } from '../../syntax/declarations.js';
import {
  type Document,
  endOf,
  isInBlockOf,
  isLocal,
  isModuleOrSection,
  isSymbolicNotation,
  type Item,
} from '../../syntax/document.js';
import { isSectionVariable, shortNamesOf } from '../../syntax/effects.js';
import { AXIOMS, DEFINITIONS, QUERIES, TYPES, VARIABLES } from '../../syntax/keywords.js';
import {
  afterRemarks,
  commentSpans,
  indentationAt,
  removalWithGap,
  startsLine,
  startWithComment,
} from '../../syntax/layout.js';
import { sparingCoqdep } from '../../syntax/mark.js';
import { mentionsOf, namesIn } from '../../syntax/mentions.js';
import { qualifiedNames } from '../../syntax/names.js';
import { lastPart } from '../../syntax/sentence.js';
import { type Bytes, encode, type Source, type Span, type Splice } from '../../syntax/source.js';
import { tokenTree } from '../../syntax/tokens.js';
import { type Aliases, needsReference, pastAlias } from './section-aliases.js';

/** One command or proof of the text that arrives. */
export interface Piece {
  /** A comment need not be UTF-8. Lines end in a bare line feed. */
  text: Bytes;
  role: 'import' | 'context' | 'opener' | 'closer' | 'moved';
  /** In a range of lines or a whole module: what parted it from the piece before. */
  separator?: string;
}

export interface MovedDeclarations {
  /** What leaves the source. */
  splices: Splice[];
  /** In order, with the sections around them. Imports are not among them. */
  pieces: Piece[];
  /** The short names of what is declared. */
  names: string[];
}

/** Commands that say how a declaration is used. */
const ATTACHED = /^(?:Hint|Arguments|Existing|Opaque|Transparent|Typeclasses|Prenex|Strategy|Bind|Coercion|Canonical)$/;
const NAME_LIST =
  /^((?:Resolve|Immediate|Unfold|Constructors|Opaque|Transparent|Implicits|Instances|Rewrite) )?[^():]*(?::[^():]*)?\.$/;
const SEALING = /^(?:Opaque|Typeclasses|Strategy)$/;
const SETTINGS = /^(?:Open|Close|Set|Unset)$/;

/** `uses` are those of the moved names. With `keepsLocal`, a command that ends with the file or its section stays too. */
export function movedDeclarations(
  document: Document,
  moved: readonly Item[],
  uses: readonly Use[],
  {
    aliases,
    keepsLocal = false,
    range,
    comments,
  }: { aliases: Aliases; keepsLocal?: boolean; range?: Span; comments?: 'documentation' },
): MovedDeclarations {
  const { items, source } = document;
  const names = moved.flatMap((item) =>
    isModuleOrSection(item) || (isSectionVariable(item) && (range ?? isInBlockOf(item, moved)))
      ? []
      : shortNamesOf(item),
  );
  const owed = items.filter((item) => item.kind === 'proof' && names.includes(item.program ?? ''));
  const staying = new Set(
    items
      .filter((item) => !moved.includes(item))
      .flatMap(qualifiedNames)
      .map(lastPart),
  );
  const texts = new Map<Item, Bytes>();
  const spans = new Map<Item, Span>();
  const splices: Splice[] = [];
  const aliased = new Set(
    [...aliases.keys()]
      .filter((item) => !moved.includes(item))
      .flatMap(qualifiedNames)
      .map(lastPart),
  );
  const modules = new Set(moved.filter(isModuleOrSection).flatMap(shortNamesOf));
  const withinTravelling = (name: string): string => {
    const parts = name.split('.');
    return parts.slice(parts.findIndex((part) => modules.has(part))).join('.');
  };
  const needed = mentionsOf(document, aliased).filter(needsReference);
  const fromList = ({ start, end }: Span): Splice => {
    while (/[\s@]/.test(source.bytes.charAt(start - 1))) start--;
    return { start, end, text: '' };
  };
  for (const item of items) {
    const { statement } = item;
    const own = uses.filter((use) => use.item === item);
    const previous = items[item.index - 1];
    const gap = {
      start: Math.max(range?.start ?? 0, previous ? afterRemarks(source, endOf(previous)) : 0),
      end: statement.start,
    };
    const start =
      (range && moved.includes(item)) || isInBlockOf(item, moved)
        ? commentSpans(source, gap)[0]?.start
        : startWithComment(source, item, previous, comments);
    const span = {
      start: start ?? statement.start,
      end: comments === 'documentation' ? endOf(item) : afterRemarks(source, endOf(item)),
    };
    // What another module says holds only for those who import that.
    const isBeside = item.blocks.every(
      (block) => block.kind !== 'Module' || moved.some(({ blocks }) => blocks.includes(block)),
    );
    const isAbout =
      isBeside &&
      own[0] &&
      item.kind === 'command' &&
      ATTACHED.test(statement.keyword) &&
      !statement.code.includes(':=');
    const all = isAbout
      ? namesIn(statement).filter(({ end }) => !source.bytes.slice(statement.start, end).includes(' :'))
      : [];
    // What stays above it may need to unfold the name.
    const comesLate =
      keepsLocal &&
      SEALING.test(statement.keyword) &&
      uses.some((use) => use.item.index < item.index && !texts.has(use.item));
    const isAttached = !comesLate && all.some(({ start }) => start === own[0]?.start);
    const others =
      statement.keyword === 'Arguments'
        ? []
        : all.filter(({ name, start }) => staying.has(lastPart(name)) && !own.some((use) => use.start === start));
    const unqualified = own.map(({ start, end, name }) => ({ start, end, text: withinTravelling(name) }));
    if (isAttached && keepsLocal && isLocal(item)) continue;
    if (moved.includes(item) || owed.includes(item) || (isAttached && !others[0])) {
      const past = needed
        .filter((mention) => mention.item === item)
        .map((mention) => pastAlias(mention, basename(source.file, '.v')));
      texts.set(item, excerpt(source, span, [...unqualified, ...past]));
      spans.set(item, span);
    } else if (isAttached && NAME_LIST.test(statement.head.rest)) {
      texts.set(item, excerpt(source, statement, [...unqualified, ...others.map(fromList)]));
      splices.push(...own.map(fromList));
    }
  }
  for (const [item, span] of spans) {
    const declares = (use: Use): boolean => qualifiedNames(item).some((name) => lastPart(name) === use.name);
    const isUsed = uses.some(
      (use) => declares(use) && !texts.has(use.item) && use.item.blocks[0] === item.blocks[0] && !needsReference(use),
    );
    splices.push({ ...span, text: (isUsed && aliases.get(item)?.trimStart()) || '' });
  }
  splices.sort((a, b) => a.start - b.start);
  const separatorOf = (item: Item): string => {
    const { start = 0 } = spans.get(item) ?? {};
    if (!startsLine(source, start)) return ' ';
    return source.lineText(source.lineOf(start) - 1).trim() ? '\n' : '\n\n';
  };
  const spacing = new Map(
    moved.slice(1).flatMap((item) => ((range ?? isInBlockOf(item, moved)) ? [[item, separatorOf(item)]] : [])),
  );
  return {
    splices: sparingCoqdep(source, tidied(source, splices)),
    pieces: piecesOf(document, texts, { aliases, spacing, copiesNotations: keepsLocal }),
    names,
  };
}

/** From the margin, with `splices` made. */
function excerpt(source: Source, { start, end }: Span, splices: readonly Splice[] = []): Bytes {
  const bytes = source.splice([
    { start: 0, end: start, text: '' },
    ...splices,
    { start: end, end: source.bytes.length, text: '' },
  ]);
  return (indentationAt(source, start) + bytes.replaceAll('\r\n', '\n')) as Bytes;
}

/** Neighbours go as one, and take their lines and the gap with them. */
function tidied(source: Source, splices: readonly Splice[]): Splice[] {
  const merged: Span[] = [];
  for (const { start, end } of splices.filter(({ text }) => !text)) {
    const last = merged.at(-1);
    if (last && source.bytes.slice(last.end, start).trim() === '') last.end = end;
    else merged.push({ start, end });
  }
  const isPart = ({ start }: Span): boolean => /\s/.test(source.bytes.charAt(start));
  const removals = merged.map((span) => (isPart(span) ? { ...span, text: '' } : removalWithGap(source, span)));
  return [...removals, ...splices.filter(({ text }) => text)];
}

function piecesOf(
  { items, source }: Document,
  texts: ReadonlyMap<Item, Bytes>,
  {
    aliases,
    spacing,
    copiesNotations,
  }: { aliases: Aliases; spacing: ReadonlyMap<Item, string>; copiesNotations: boolean },
): Piece[] {
  const travelling = [...texts.keys()];
  const around = new Set(travelling.flatMap(({ blocks }) => blocks));
  return items.flatMap((item): Piece[] => {
    const { statement, blocks } = item;
    const text = texts.get(item);
    if (text !== undefined) return [{ text, role: 'moved', separator: spacing.get(item) }];
    const own = (): Bytes => excerpt(source, { start: statement.start, end: endOf(item) });
    const section = [...around].find(
      ({ kind, opener, closer }) => kind === 'Section' && (opener === statement || closer === statement),
    );
    if (section) return [{ text: own(), role: section.opener === statement ? 'opener' : 'closer' }];
    const reaches = travelling.some(
      (each) => each.index > item.index && blocks.every((block) => each.blocks.includes(block)),
    );
    const contexts = reaches
      ? [...contextsFrom(item, own, copiesNotations), ...(aliases.get(item)?.split('\n').map(encode) ?? [])]
      : [];
    return contexts.flatMap((context) => (context ? [{ text: context, role: 'context' }] : []));
  });
}

/** Each can be left out by itself. A notation is copied only where the target cannot import the source. */
function contextsFrom(item: Item, own: () => Bytes, copiesNotations: boolean): (Bytes | undefined)[] {
  const { keyword, head, code, source, start } = item.statement;
  const margin = indentationAt(source, start);
  const groups = keyword === 'Implicit' ? tokenTree(head.rest).slice(1, -1) : [];
  if (groups[1] && groups.every(({ inner }) => inner))
    return groups.map((group) => encode(`${margin}Implicit Types ${head.rest.slice(group.start, group.end)}.`));
  const isLasting = isSymbolicNotation(item) && !head.attributes;
  return [contextFrom(item, own) ?? (copiesNotations && isLasting ? encode(`${margin}Local ${code}`) : undefined)];
}

/** What an item does for the text below it and not for an importer, in a form that reaches no importer of the target. */
function contextFrom(item: Item, own: () => Bytes): Bytes | undefined {
  const { keyword, head, source, start } = item.statement;
  const margin = indentationAt(source, start);
  const inSection = item.blocks.at(-1)?.kind === 'Section';
  if (SETTINGS.test(keyword))
    return encode(`${margin}${keyword.endsWith('et') ? '' : 'Local '}${keyword} ${head.rest}`);
  if (keyword === 'Declare' && head.rest.startsWith('Scope ')) return own();
  if (keyword === 'Import' || keyword === 'Export') return encode(`${margin}Import ${head.rest}`);
  if (keyword === 'Instance' && (isLocal(item) || (inSection && !/[Gg]lobal|export/.test(head.attributes))))
    return declaredNames(item.statement).map((name) => encode(`${margin}Local Existing Instance ${name}.`))[0];
  const isVariable = inSection && (keyword === 'Let' || VARIABLES.has(keyword));
  const declares = item.kind === 'proof' || [DEFINITIONS, TYPES, AXIOMS, QUERIES].some((words) => words.has(keyword));
  const ends =
    isLocal(item) ||
    /^(?:Implicit|Generalizable|Reserved)$/.test(keyword) ||
    (inSection && !/^(?:Section|End|Require|From)$/.test(keyword));
  return isVariable || (ends && !declares) ? own() : undefined;
}

/** Without the sections in which nothing but the moved text is left. */
export function layOut(pieces: readonly Piece[]): Bytes {
  const kept: Piece[] = [];
  for (const piece of pieces) {
    const opener = piece.role === 'closer' ? kept.findLastIndex(({ role }) => role === 'opener') : -1;
    const needed = opener < 0 || kept.slice(opener).some(({ role }) => role === 'context');
    const [first] = opener < 0 ? [] : kept.splice(opener, 1);
    if (first && needed) kept.splice(opener, 0, { ...first, role: 'closer' });
    if (needed) kept.push(piece);
  }
  const isBlock = ({ role, text }: Piece): boolean =>
    role === 'moved' && /\n|^\s*(?:Lemma|Theorem|Definition)/.test(text);
  const withSeparator = (piece: Piece): string => {
    const { separator = isBlock(piece) ? '\n\n' : '\n', text } = piece;
    return separator + (separator === ' ' ? text.replace(/^[ \t]+/, '') : text);
  };
  return kept.map((piece, index) => (index === 0 ? piece.text : withSeparator(piece))).join('') as Bytes;
}
