// What a source's text says of what it needs, and of what it leaves unproved.

import { memoized, type Snapshot } from '../files/snapshot.js';
import { type Diagnostic, errorAt } from '../messages/findings.js';
import { namingAbstract } from '../syntax/compiler-only.js';
import type { Notice } from '../messages/remarks.js';
import { anyConflictMarkerIn, conflictMarkerIn } from '../syntax/conflict-markers.js';
import { type Import, importsOf, pathsIn } from '../syntax/imports.js';
import { COMMANDS } from '../syntax/keywords.js';
import { split } from '../syntax/lexer.js';
import { MADE_IN_PROOF } from '../syntax/made-up-names.js';
import { misleadsCoqdep } from '../syntax/mark.js';
import { mayAssume, unprovedIn } from '../syntax/outline.js';
import { type Bytes, decode, encode, Source } from '../syntax/source.js';

/** A string with a folder or an extension. */
const FILE_NAME = /(?<=")[\w./+-]*(?:\w\/[\w.+-]+|\w\.[A-Za-z]\w*)(?=")/g;

export const sourceOf = memoized((snapshot, file) => {
  const content = snapshot.content(file);
  if (!content) return undefined;
  const { digest, bytes } = content;
  return {
    digest,
    ...requirementsOf(bytes),
    mayAdmit: bytes.includes('Admit'),
    mayAssume: mayAssume(bytes),
    conflictMarker: conflictMarkerIn(bytes),
    misleadsCoqdep: misleadsCoqdep(bytes),
  };
});

/** The error for a source that git has left half merged. */
export function unmergedIn(snapshot: Snapshot, file: string): Diagnostic[] {
  const line = sourceOf(snapshot, file)?.conflictMarker;
  return line ? [errorAt(file, line, { kind: 'conflictMarkers' })] : [];
}

/** For markers that harm nothing, since Rocq does not read them. */
export function markersInComments(snapshot: Snapshot, files: readonly string[]): Notice[] {
  return files.flatMap((path) => {
    const bytes = snapshot.content(path)?.bytes;
    const line = bytes && anyConflictMarkerIn(bytes);
    return line && !unmergedIn(snapshot, path)[0] ? { kind: 'markersInComment', path, line } : [];
  });
}

export interface Requirements {
  imports: Import[];
  /** The strings in the file that may be relative paths. */
  paths: readonly string[];
  /** Whether it gives or spells the name of what `abstract` proves. */
  namesAbstract: boolean;
}

export function requirementsOf(bytes: Bytes): Requirements {
  const mayName = (bytes.includes('abstract') && bytes.includes('using')) || MADE_IN_PROOF.test(bytes);
  const namesAbstract = mayName && !!namingAbstract(split(new Source(bytes)));
  return { imports: needsOf(bytes), paths: pathsIn(bytes), namesAbstract };
}

/** Its imports, and as optional extra dependencies the strings of commands that may be a plugin's, and may read a file. */
function needsOf(bytes: Bytes): Import[] {
  const source = new Source(bytes);
  const last = Math.max(bytes.lastIndexOf('Elpi'), ...[...bytes.matchAll(FILE_NAME)].map(({ index }) => index));
  const named = (last < 0 ? [] : split(source, undefined, last)).flatMap(({ head: { keyword }, code, line }) => {
    const isKnown = COMMANDS.has(keyword) && keyword !== 'Ltac';
    const names = keyword === 'Elpi' ? filesNamedByElpi(decode(code)) : isKnown ? [] : (code.match(FILE_NAME) ?? []);
    return names.map((name): Import => ({ kind: 'Extra', name, line, optional: true }));
  });
  return [...importsOf(source), ...named];
}

/** Elpi adds the extension to what it accumulates. */
export function filesNamedByElpi(code: string): string[] {
  const accumulated = (code.match(/(?<=(?<![\w.-])accumulate\s)(?:[^.]|\.\S)*/g) ?? []).flatMap(
    (list) => list.match(/[\w./:+-]+/g)?.map((name) => `${name}.elpi`) ?? [],
  );
  return [...(code.match(/(?<=")[\w./:+-]+(?=")/g) ?? []), ...accumulated];
}

/** Elpi code can read a file without naming it. */
export function holdsElpiCode(bytes: string): boolean {
  return /lp:\{\{|\bElpi\s+Accumulate\b/.test(bytes);
}

export const unprovedOf = memoized((snapshot, file) => unprovedIn(snapshot.content(file)?.bytes ?? encode(''), file));
