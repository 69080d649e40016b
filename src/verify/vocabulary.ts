// Tells the words and notations that a statement has from installed libraries from those that it has from the project.

import type { Item } from '../syntax/document.js';
import { importsIn, isRequire } from '../syntax/imports.js';
import type { Located } from '../questions/located.js';
import { abbreviates, qualifiedNames } from '../syntax/names.js';
import { identifiers, isUnder, QUALIFIED_NAME, withoutStrings } from '../syntax/sentence.js';
import { decode, encode } from '../syntax/source.js';
import { isOwn, type VerificationJob } from './job.js';
import { isAbbreviation, mayBeLocalAbbreviation, meaningOf } from './meanings.js';
import type { Probe } from './probe.js';

export interface Notation {
  /** As `Locate` takes it: `x '+' x`. */
  key: string;
  symbols: string[];
  /** Of a grammar of the project's own, in which no library has a say. */
  custom: boolean;
}

export interface References {
  names: { name: string; path: string }[];
  notations: Notation[];
}

export function namesIn(statement: string): string[] {
  return [...new Set(withoutStrings(statement).match(new RegExp(QUALIFIED_NAME, 'gu')))].filter((word) => word !== '_');
}

/** The file's imports of installed libraries, and the modules and scopes of theirs that it opens. */
export function trustedImports({ document: { items }, ownLibraries }: VerificationJob): string[] {
  const declared = new Set(items.flatMap(qualifiedNames).flatMap((name) => name.split('.')));
  const isOwnLibrary = (name: string, from = ''): boolean =>
    ownLibraries.some((library) => abbreviates(name, library) && library.startsWith(from));
  const trusted = ({ statement, blocks }: Item): boolean => {
    if (blocks.length > 0 || statement.head.controls.length > 0) return false;
    if (isRequire(statement)) return importsIn(statement).every(({ name, from }) => !isOwnLibrary(name, from));
    if (statement.keyword === 'Open')
      return /^Scope (?:nat|Z|N|R|Q|list|string|bool|positive|stdpp|ring)_scope ?\.$/.test(statement.head.rest);
    return (
      statement.keyword === 'Import' &&
      identifiers(statement.head.rest).every(
        (name) => /Notations$/.test(name) && !declared.has(name) && !isOwnLibrary(name),
      )
    );
  };
  return items.filter(trusted).map(({ statement }) => statement.code);
}

/** For a name that the trusted imports do not give: its meaning at the end of the file, or else the nearest of that name. */
export async function fallbackPath(probe: Probe, name: string, found: readonly Located[]): Promise<string | undefined> {
  const [{ job }, [only, second]] = [probe, found];
  if (only && !second && isOwn(job, only.path) && !mayBeLocalAbbreviation(job, name)) return only.path;
  const atEnd = await meaningOf(probe, name);
  if (typeof atEnd === 'object') return atEnd.path;
  const [nearest] = job.ownLibraries.flatMap((library) =>
    found.filter(({ path }) => isUnder(library, path)).sort((a, b) => a.path.length - b.path.length),
  );
  return (nearest ?? (only && !second && !isAbbreviation(only) && name.length > 2 ? only : undefined))?.path;
}

/**
 * What the project defines, of all that a definition refers to according to the `.glob` file. `text` is the
 * definition from its name on; `aliases` are abbreviations of our own making.
 */
export function ownReferences(
  job: VerificationJob,
  glob: string,
  text: string,
  aliases: ReadonlyMap<string, string> = new Map(),
): References | undefined {
  const start = new RegExp(`^def (\\d+):\\d+ \\S+ ${identifiers(text)[0]}$`, 'm').exec(glob);
  if (!start) return undefined;
  const [bytes, base] = [encode(text), Number(start[1])];
  const names = new Map<string, string>();
  const notations = new Map<string, Notation>();
  for (const [, from, to, library = '', module, id = ''] of glob.matchAll(/^R(\d+):(\d+) (\S+) (\S+) (\S+) \S+$/gm)) {
    if (Number(from) < base || Number(to) >= base + bytes.length) continue;
    const name = decode(bytes.slice(Number(from) - base, Number(to) + 1 - base));
    const path = aliases.get(id) ?? [library, module, id].filter((part) => part !== '<>').join('.');
    const [, entry, spelling] = /^:([^:]*):[^:]*:(.+)$/.exec(id) ?? [];
    if (!isOwn(job, path)) continue;
    if (spelling) {
      const parts = spelling.match(/'.+?'(?=_|$)|[^_]+/g) ?? [];
      const symbols = parts.flatMap((part) => /^'(.+)'$/.exec(part)?.[1] ?? []);
      notations.set(id, { key: parts.join(' '), symbols, custom: Boolean(entry) });
      // A bound variable has a number after its name.
    } else if (!id.includes(':')) names.set(name, path);
  }
  return { names: [...names].map(([name, path]) => ({ name, path })), notations: [...notations.values()] };
}

/** As Rocq users write it: `_ + _`. */
export function spell({ key }: Notation): string {
  return key.replace(/\S+/g, (part) => (part === 'x' ? '_' : part.replace(/^'(.+)'$/, '$1')));
}
