// Reads `_CoqProject` and `_RocqProject` as `coq_makefile` does.

import { dirname, resolve } from 'node:path';
import type { Snapshot } from '../files/snapshot.js';
import type { Flags } from '../messages/environment.js';
import { isFault } from '../messages/fault.js';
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

interface Entries {
  paths: string[];
  extra: string[];
  listed: string[];
  variables: Map<string, string>;
  lastArgumentLine: number;
}

function readEntries(snapshot: Snapshot, path: string, entries: Entries, depth: number): void {
  const words = wordsOf(snapshot.text(path) ?? '', path);
  const inFolder = (name: string): string => resolve(dirname(path), name);
  for (let at = 0, word; (word = words[at++]);) {
    const { text: flag, line } = word;
    if (words[at]?.text === '=') {
      entries.variables.set(flag, words[at + 1]?.text ?? '');
      entries.lastArgumentLine = line;
      at += 2;
    } else if (!flag.startsWith('-')) entries.listed.push(inFolder(flag));
    else {
      const arity = ARITY[flag];
      if (arity === undefined) throw badProjectFile(path, line, { kind: 'unknownOption', flag });
      const values = words.slice(at, (at += arity)).map((each) => each.text);
      const [first = '', name = ''] = values;
      if (values.length < arity)
        throw badProjectFile(
          path,
          line,
          arity === 2 ? { kind: 'badMapping', flag } : { kind: 'valuesMissing', flag, count: 1 },
        );
      if (arity === 2 && (!nameParts(name).every(isName) || name.endsWith('.v') || name.endsWith('.')))
        throw badProjectFile(path, line, { kind: 'badMapping', flag, name });
      if (flag === '-Q' || flag === '-R' || flag === '-I')
        entries.paths.push(flag, inFolder(first), ...values.slice(1));
      if (flag === '-package' || flag === '-native-compiler') entries.paths.push(flag, first);
      if (flag === '-arg') {
        for (const part of shellWords(first)) entries.extra.push(part);
        entries.lastArgumentLine = line;
      }
      if (flag === '-f') {
        if (depth === DEEPEST_INCLUDE || !snapshot.content(inFolder(first)))
          throw badProjectFile(path, line, { kind: 'badInclude', name: first });
        readEntries(snapshot, inFolder(first), entries, depth + 1);
      }
    }
  }
}

export function readProjectFile(snapshot: Snapshot, path: string): ProjectFile {
  const folder = dirname(path);
  const entries: Entries = { paths: [], extra: [], listed: [], variables: new Map(), lastArgumentLine: 1 };
  readEntries(snapshot, path, entries, 0);
  const args = compilerArguments(entries.variables, entries.extra);
  if ('unknown' in args)
    throw badProjectFile(path, entries.lastArgumentLine, { kind: 'needsMake', name: args.unknown });
  const flags = readFlags(snapshot, [...entries.paths, ...args], folder, path, entries.lastArgumentLine);
  // `make` passes every -Q before every -R, and calls a top folder that has sources but no name `Top`.
  flags.loadPath.sort((a, b) => a.flag.localeCompare(b.flag));
  const unnamed = !mappingOf(flags.loadPath, folder) && !flags.includes.includes(folder);
  if (unnamed && entries.listed.some((file) => file.endsWith('.v') && dirname(file) === folder)) {
    flags.loadPath.unshift({ flag: '-R', folder, name: 'Top' });
  }
  return { path, flags, listed: entries.listed };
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
