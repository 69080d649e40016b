// The flags that a program which is a shell script adds to its arguments.

import type { Snapshot } from '../files/snapshot.js';
import type { Command } from '../messages/environment.js';
import { isIncidental, arityOf } from './flags.js';
import { shellWords } from './make-variables.js';

const LARGEST_SCRIPT = 64 * 1024;
/** What follows the last program of Rocq's, on a line that passes the script's arguments on. */
const CALL = /^[^#\n]*(?:coq|rocq)[^\s/]*(?=\s)(?=.*\$\{?[@*])(.*)/gim;

/** Each with its values. Those that cannot change a verdict are left out. */
export function flagsAddedBy(snapshot: Snapshot, { argv: [program = ''] }: Command): string[] {
  const text = (snapshot.stat(program)?.size ?? Infinity) < LARGEST_SCRIPT ? snapshot.text(program) : undefined;
  if (!text?.startsWith('#!')) return [];
  const words = [...text.replaceAll('\\\n', ' ').matchAll(CALL)].flatMap(([, rest = '']) =>
    shellWords(rest.replace(/[;&|>].*/, '').replaceAll('"', "'")),
  );
  const flags: string[] = [];
  for (let at = 0, word; (word = words[at]) !== undefined;) {
    const group = words.slice(at, (at += 1 + arityOf(word)));
    if (/^-\w/.test(word) && !isIncidental(word)) flags.push(group.join(' '));
  }
  return flags;
}
