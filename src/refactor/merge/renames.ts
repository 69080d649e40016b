// The names that one side of a merge has changed, and text with the new names.

import { basename } from 'node:path';
import { isModuleOrSection } from '../../syntax/document.js';
import { isSectionVariable, shortNamesOf } from '../../syntax/effects.js';
import { isRequire } from '../../syntax/imports.js';
import { split } from '../../syntax/lexer.js';
import { namesIn } from '../../syntax/mentions.js';
import type { Piece } from '../../syntax/pieces.js';
import { renamed } from '../../syntax/sentence.js';
import { type Bytes, encode, Source } from '../../syntax/source.js';
import { namesDatabase } from '../../syntax/tactics.js';

export interface Rename {
  from: string;
  to: string;
  /** The file that declares it. */
  home: string;
  /** A module or a file, whose name stands in the paths of others. */
  isModule?: boolean;
  /** What may stand directly before it in a qualified name. */
  qualifiers: string[];
  /** Of a section's variable, which has no meaning elsewhere. */
  scope?: string;
}

type InFile = Piece & { home: string; file: string };

/** The names that Rocq makes from that of a type. */
const DERIVED = /^(Build_)?(.+?)(_(?:s?ind|rect?))?$/;

/** Comments, strings, hint databases and the names of arguments stay as they are. */
export function withRenames(text: Bytes, renames: readonly Rename[]): Bytes {
  const present = renames.filter(({ from }) => text.includes(encode(from)));
  if (!present[0]) return text;
  const source = new Source(text);
  const splices = split(source).flatMap((sentence) => {
    const namesModules = isRequire(sentence) || /^(?:Import|Export|Include|Module|End)$/.test(sentence.keyword);
    const namesBlock = /^(?:Section|End)$/.test(sentence.keyword);
    return namesIn(sentence).flatMap(({ name, start, end }) => {
      const [parts, before] = [name.split('.'), source.text(sentence.start, start)];
      const namesArgument = /\(\s*$/.test(before) && /^\s*:=/.test(source.text(end, sentence.end));
      if (namesArgument || namesDatabase(before)) return [];
      const now = parts.map((part, at) => {
        const isLast = at === parts.length - 1;
        const fitting = present.filter(({ isModule, qualifiers }) =>
          isModule
            ? !isLast || namesModules
            : isLast && !namesBlock && (at === 0 || qualifiers.includes(parts[at - 1] ?? '')),
        );
        return successorOf(part, fitting);
      });
      return now.join('.') === name ? [] : { start, end, text: now.join('.') };
    });
  });
  return source.splice(splices);
}

function successorOf(name: string, renames: readonly Rename[]): string {
  const to = (old: string): string | undefined => renames.find(({ from }) => from === old)?.to;
  const [, prefix = '', stem = '', suffix = ''] = DERIVED.exec(name) ?? [];
  const type = to(stem);
  return to(name) ?? (type ? prefix + type + suffix : name);
}

/** The names that the piece declares otherwise than it did, if its statement is the same but for names. */
export function renamesBetween(was: InFile, now: InFile, known: readonly Rename[]): Rename[] {
  const [before = [], after = []] = [was, now].map(({ item }) => item && shortNamesOf(item));
  const { item } = was;
  if (!item || before.length !== after.length || !isRenamingOf(was, now, known)) return [];
  const qualifiers = [was, now].flatMap((each) => [basename(each.file, '.v'), ...(each.scope?.split('.') ?? [])]);
  const common = {
    home: was.home,
    qualifiers,
    isModule: isModuleOrSection(item),
    scope: isSectionVariable(item) ? was.scope : undefined,
  };
  return before.flatMap((from, at) => (after.includes(from) ? [] : { from, to: after[at] ?? from, ...common }));
}

export function isRenamingOf(was: Piece, now: Piece, known: readonly Rename[]): boolean {
  const shapeOf = ({ item }: Piece, renames: readonly Rename[]): string | undefined => {
    const own = item ? shortNamesOf(item) : [];
    const code = renamed(item?.statement.code ?? '', (name) =>
      own.includes(name) ? `#${own.indexOf(name)}` : undefined,
    );
    return own[0] && withRenames(encode(code), renames);
  };
  const shape = shapeOf(was, known);
  return !!shape && shape === shapeOf(now, []);
}
