// Reads `_CoqProject` and `_RocqProject` as `coq_makefile` does.

import { dirname, resolve } from 'node:path';
import type { Snapshot } from '../files/snapshot.js';
import type { Flags } from '../messages/environment.js';
import { isFault } from '../messages/fault.js';
import { isConflictMarker } from '../syntax/conflict-markers.js';
import { isName } from '../syntax/sentence.js';
import { badProjectFile, mappingOf, nameParts, readFlags } from './flags.js';
import { compilerArguments, shellWords } from './make-variables.js';

export interface ProjectFile {
  path: string;
  flags: Flags;
  /** The source files and folders that it names. */
  listed: string[];
}

interface Word {
  text: string;
  line: number;
}

const TOKEN = /\s+|#[^\n]*|"[^"]*"?|[^\s#]+/g;
const ARITY: Record<string, number> = {
  '-Q': 2,
  '-R': 2,
  '-I': 1,
  '-arg': 1,
  '-f': 1,
  '-o': 1,
  '-docroot': 1,
  '-install': 1,
  '-native-compiler': 1,
  '-generate-meta-for-package': 1,
  '-package': 1,
  '--rocq-package': 1,
  '--package-version': 1,
  '--description': 1,
  '--legacy-support': 0,
  '--no-rocq-package-warning': 0,
};
const DEEPEST_INCLUDE = 8;

function wordsOf(text: string, path: string): Word[] {
  if (text.includes('\0')) throw badProjectFile(path, 1, { kind: 'notText' });
  const marker = text.split('\n').findIndex(isConflictMarker);
  if (marker >= 0) throw badProjectFile(path, marker + 1, { kind: 'conflictMarkers' });
  const words: Word[] = [];
  let line = 1;
  for (const [token] of text.replace(/\r\n?/g, '\n').matchAll(TOKEN)) {
    if (token.startsWith('"')) {
      if (token.length < 2 || !token.endsWith('"'))
        throw badProjectFile(path, line, { kind: 'unclosed', mark: 'quote' });
      words.push({ text: token.slice(1, -1), line });
    } else if (!/^[\s#]/.test(token)) {
      words.push({ text: token, line });
    }
    line += token.split('\n').length - 1;
  }
  return words;
}

/** A file's name, an option with its values, or a variable as the three words `NAME = value`. */
export interface Entry {
  words: [string, ...string[]];
  line: number;
}

export function entriesOf(text: string, path: string): Entry[] {
  const all = wordsOf(text, path);
  const entries: Entry[] = [];
  for (let at = 0, word; (word = all[at++]);) {
    const { text: flag, line } = word;
    const isVariable = all[at]?.text === '=';
    const arity = isVariable ? 2 : flag.startsWith('-') ? ARITY[flag] : 0;
    if (arity === undefined) throw badProjectFile(path, line, { kind: 'unknownOption', flag });
    const values = all.slice(at, (at += arity)).map((each) => each.text);
    if (values.length < arity && !isVariable)
      throw badProjectFile(
        path,
        line,
        arity === 2 ? { kind: 'badMapping', flag } : { kind: 'valuesMissing', flag, count: 1 },
      );
    entries.push({ words: [flag, ...values], line });
  }
  return entries;
}

interface Settings {
  paths: string[];
  extra: string[];
  listed: string[];
  variables: Map<string, string>;
  lastArgumentLine: number;
}

function readSettings(snapshot: Snapshot, path: string, settings: Settings, depth: number): void {
  const inFolder = (name: string): string => resolve(dirname(path), name);
  for (const { words, line } of entriesOf(snapshot.text(path) ?? '', path)) {
    const [flag, first = '', name = ''] = words;
    if (first === '=') {
      settings.variables.set(flag, name);
      settings.lastArgumentLine = line;
    } else if (!flag.startsWith('-')) settings.listed.push(inFolder(flag));
    else if (flag === '-Q' || flag === '-R') {
      if (!nameParts(name).every(isName) || name.endsWith('.v') || name.endsWith('.'))
        throw badProjectFile(path, line, { kind: 'badMapping', flag, name });
      settings.paths.push(flag, inFolder(first), name);
    } else if (flag === '-I') settings.paths.push(flag, inFolder(first));
    else if (flag === '-package' || flag === '-native-compiler') settings.paths.push(flag, first);
    else if (flag === '-arg') {
      for (const part of shellWords(first)) settings.extra.push(part);
      settings.lastArgumentLine = line;
    } else if (flag === '-f') {
      if (depth === DEEPEST_INCLUDE || !snapshot.content(inFolder(first)))
        throw badProjectFile(path, line, { kind: 'badInclude', name: first });
      readSettings(snapshot, inFolder(first), settings, depth + 1);
    }
  }
}

export function readProjectFile(snapshot: Snapshot, path: string): ProjectFile {
  const folder = dirname(path);
  const settings: Settings = { paths: [], extra: [], listed: [], variables: new Map(), lastArgumentLine: 1 };
  readSettings(snapshot, path, settings, 0);
  const args = compilerArguments(settings.variables, settings.extra);
  if ('unknown' in args)
    throw badProjectFile(path, settings.lastArgumentLine, { kind: 'needsMake', name: args.unknown });
  const flags = readFlags(snapshot, [...settings.paths, ...args], folder, path, settings.lastArgumentLine);
  // `make` passes every -Q before every -R, and calls a top folder that has sources but no name `Top`.
  flags.loadPath.sort((a, b) => a.flag.localeCompare(b.flag));
  const unnamed = !mappingOf(flags.loadPath, folder) && !flags.includes.includes(folder);
  if (unnamed && settings.listed.some((file) => file.endsWith('.v') && dirname(file) === folder)) {
    flags.loadPath.unshift({ flag: '-R', folder, name: 'Top' });
  }
  return { path, flags, listed: settings.listed };
}

/** Undefined for a file of another kind. */
export function asProjectFile(snapshot: Snapshot, path: string): ProjectFile | undefined {
  try {
    return readProjectFile(snapshot, path);
  } catch (error) {
    if (isFault(error, 'bad_project_file')) return undefined;
    throw error;
  }
}
