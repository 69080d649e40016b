// Finds what a Makefile's flags rest on although no rule says so: `$(shell ...)`, `$(wildcard ...)`, `$(file <...)`,
// and the files that recipes name. Where that is not just files, the command is kept, to be asked again on every call.

import { basename, resolve } from 'node:path';
import { parse } from 'shell-quote';
import type { Snapshot } from '../../files/snapshot.js';
import { filesNamedIn, SAYS_NOTHING_OF_FLAGS } from '../../project/makefile.js';
import type { Invocation } from './commands.js';
import type { DryRun } from './database.js';

/** A command line of the shell. One whose output make uses has that as its `answer`. */
export type ShellCommand = Invocation & { answer?: string };

export interface HiddenInputs {
  /** Present or not. */
  files: string[];
  questions: ShellCommand[];
}

/** Programs whose answer follows from the toolchain, or from their arguments and the files among those. */
const STEADY =
  /^(?:coq(?:c|top|_makefile)|rocq|ocaml(?:find|c|opt)|uname|nproc|pwd|date|which|command|true|echo|printf|cat|cut|tr|sed|grep|sort|uniq|head|tail|wc)$/;
/** A new source has the Makefile read again anyway. */
const LISTS_SOURCES = /^(?:find|ls|git ls-files) (?!.*-(?:exec|newer|size)).*\.v\b/;
/** How `coq_makefile` tests for `$(file ...)`. */
const FEATURE_TEST = /^if \[ -e \.hasfile \]/;
const LOOKS_AT_FILES = /\$[({](?:wildcard\s|realpath\s|file\s+<)((?:[^(){}]|[({](?:[^(){}]|[({][^(){}]*[)}])*[)}])*)/g;
const SUBSTITUTION = /`([^`]*)`|\$\(((?:[^()]|\([^()]*\))*)\)/g;
const DEEPEST_VARIABLE = 8;

/** `commands` have run. */
export function readByCommands(snapshot: Snapshot, commands: readonly ShellCommand[]): HiddenInputs {
  const found: HiddenInputs = { files: [], questions: [] };
  for (const command of new Map(commands.map((each) => [`${each.folder} ${each.argv.at(-1)}`, each])).values()) {
    const line = command.argv.at(-1) ?? '';
    found.files.push(...filesNamedIn(snapshot, line, [command.folder]));
    if (command.answer === undefined || FEATURE_TEST.test(line)) continue;
    const operands = operandsIfSteady(snapshot, line, command.folder);
    if (operands) found.files.push(...operands);
    else found.questions.push(command);
  }
  return found;
}

/** What has to be asked of the shell: the substitutions in a line that compiles, as in ``coqc `cat flags` A.v``. */
export function substitutionsIn(line: string): string[] {
  return [...line.matchAll(SUBSTITUTION)].map(([, quoted, bracketed]) => quoted ?? bracketed ?? '');
}

/** The paths that a makefile tests or reads by make's own functions. A part that cannot be worked out becomes `*`. */
export function patternsIn(makefile: string, { folder, valueOf }: DryRun): string[] {
  const expand = (text: string, depth = 0): string =>
    text.replace(/\$[({]([\w.-]+)[)}]/g, (_, name: string) =>
      depth < DEEPEST_VARIABLE ? expand(valueOf(name) ?? '*', depth + 1) : '*',
    );
  return [...makefile.matchAll(LOOKS_AT_FILES)]
    .flatMap(
      ([, text = '']) =>
        expand(text)
          .replace(/\$[({].*[)}]|\$./g, '*')
          .match(/\S+/g) ?? [],
    )
    .filter((word) => basename(word) !== '*' && !SAYS_NOTHING_OF_FLAGS.test(word))
    .map((word) => resolve(folder, word));
}

/** The files that the line may read, unless its answer can change while they do not. */
function operandsIfSteady(snapshot: Snapshot, line: string, folder: string): string[] | undefined {
  if (/`|\$[\w{(]/.test(line.replace(/"[^"]*"|('[^']*')/g, (text, literal) => (literal ? '' : text)))) return undefined;
  const stages: string[][] = [[]];
  for (const token of parse(line)) {
    if (typeof token === 'string') stages.at(-1)?.push(token);
    else if ('pattern' in token) stages.at(-1)?.push(token.pattern);
    else if ('op' in token && !/^[<>]/.test(token.op)) stages.push([]);
  }
  const readers = stages.filter((words) => words[0] && !LISTS_SOURCES.test(words.join(' ')));
  const operands = readers.flatMap((words) => words.slice(1)).filter((word) => /^(?!-)[\w./+*?-]+$/.test(word));
  const paths = operands.map((word) => resolve(folder, word));
  const isBeyondWatching = (path: string): boolean =>
    /[*?]/.test(path) ||
    snapshot.kind(path) === 'folder' ||
    (SAYS_NOTHING_OF_FLAGS.test(path) && !!snapshot.kind(path));
  const isSteady = readers.every(([program = '']) => STEADY.test(basename(program))) && !paths.some(isBeyondWatching);
  return isSteady ? paths.filter((path) => !/^\/dev\/|\/\d+$/.test(path)) : undefined;
}
