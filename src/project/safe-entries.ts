// What an agent may write into a project file. `coq_makefile` pastes its words into a Makefile, and many Makefiles hand
// the whole text to a shell, so anything but a load path, a known flag or the name of a source may come to be run.

import { Fault, isFault } from '../messages/fault.js';
import type { Problems } from '../messages/remarks.js';
import { arityOf } from './flags.js';
import { shellWords } from './make-variables.js';
import { entriesOf, type Entry } from './project-file.js';

const SAFE_LINE = /^[\p{L}\p{N}\p{M}_./+,=@:!'"# \t-]*$/u;
/** Brackets are common in prose, and harmless without the characters that start or end a command. */
const SAFE_COMMENT = /^\s*#[^$`;|&<>\\]*$/;
const SAFE_PATH = /^[\p{L}\p{N}\p{M}_./+,@' -]*$/u;
const SAFE_OPTIONS = /^-(?:Q|R|I|arg|docroot|native-compiler|package)$/;
/** None of these names a program or a file to write. */
const SAFE_FLAGS =
  /^-(?:w|W|set|unset|noinit|nois|no-?glob|quiet|boot|q|time|color|diffs|bt|verbose|profile-ltac|async-proofs(?:-j|-tac-j)?|compat|mangle-names|r[ie]|r[ie]?from|require[a-z-]*|indices-matter|impredicative-set|type-in-type|(?:dis)?allow-sprop|allow-rewrite-rules|(?:native|bytecode)-compiler)$/;

/** Gives the entries that are new. What a person has already written may stay, whatever it is. */
export function refuseUnsafeEntries(path: string, before: string, after: string): Entry[] {
  const refuse = (line: number, text: string, is: Problems['unsafeEntry']['is']): never => {
    throw new Fault('command_refused', { kind: 'unsafeEntry', path, line, text, is });
  };
  const oldLines = new Set(before.split(/\r?\n/));
  for (const [index, text] of after.split(/\r?\n/).entries())
    if (!oldLines.has(text) && !SAFE_LINE.test(text) && !SAFE_COMMENT.test(text)) refuse(index + 1, text, 'character');

  const [old, all] = [readableEntries(before, path), entriesOf(after, path)];
  const added = without(all, old);
  for (const { words, line } of added) {
    const [[first, second], text] = [words, words.join(' ')];
    if (second === '=') refuse(line, text, 'variable');
    if (first.startsWith('-') && !SAFE_OPTIONS.test(first)) refuse(line, text, 'option');
    if (!words.every((word) => (first === '-arg' ? SAFE_LINE : SAFE_PATH).test(word))) refuse(line, text, 'character');
    // A shell would read on to the next apostrophe.
    if (text.split("'").length % 2 === 0) refuse(line, text, 'character');
    if (!first.startsWith('-') && /[^./]\.(?!v$)[^./]+$/.test(first)) refuse(line, text, 'file');
  }
  for (const { words, line } of without(flagsIn(all), flagsIn(old)))
    if (!SAFE_FLAGS.test(words[0])) refuse(line, words.join(' '), words[0].startsWith('-') ? 'option' : 'word');
  return added;
}

/** A file that cannot be read vouches for nothing. */
function readableEntries(text: string, path: string): Entry[] {
  try {
    return entriesOf(text, path);
  } catch (error) {
    if (isFault(error, 'bad_project_file')) return [];
    throw error;
  }
}

/** The compiler's flags with their values, which may be spread over several `-arg`. */
function flagsIn(entries: readonly Entry[]): Entry[] {
  const all = entries.flatMap(({ words: [option, value = ''], line }) =>
    option === '-arg' ? shellWords(value).map((text) => ({ text, line })) : [],
  );
  const flags: Entry[] = [];
  for (let at = 0, flag; (flag = all[at++]);) {
    const values = all.slice(at, (at += arityOf(flag.text))).map(({ text }) => text);
    flags.push({ words: [flag.text, ...values], line: flag.line });
  }
  return flags;
}

function without(entries: readonly Entry[], others: readonly Entry[]): Entry[] {
  const known = new Set(others.map(({ words }) => JSON.stringify(words)));
  return entries.filter(({ words }) => !known.has(JSON.stringify(words)));
}
