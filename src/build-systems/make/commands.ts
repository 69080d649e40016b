// Reads command lines: the calls of the compiler in a line of shell, and the arguments of make.

import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { parse } from 'shell-quote';
import { isWithin } from '../../process/paths.js';

/** One run of a program. */
export interface Invocation {
  folder: string;
  argv: string[];
  env: Record<string, string | undefined>;
}

export const COMPILER = /\bcoqc\b|\brocq"? +c(?:ompile)?\b/;

/** What stands before the compiler, and may keep it from running. */
const CONDITIONAL = new RegExp(
  `(?:\\|\\||(?:^|[;&(])\\s*(?:if|case|while|test|false|exit|\\[)\\s).*(?:${COMPILER.source})`,
);

/** None if only the shell can tell what the line does. */
export function compilerCallsIn(line: string, { folder, env }: Omit<Invocation, 'argv'>): Invocation[] {
  const tokens = COMPILER.test(line) && !/[$`]|\w+PATH=/.test(line) ? parse(line) : [];
  const commands: string[][] = [[]];
  if (CONDITIONAL.test(line)) return [];
  for (const [index, token] of tokens.entries()) {
    const previous = tokens[index - 1];
    if (typeof token === 'string') {
      if (!isRedirection(previous) && !(/^\d$/.test(token) && isRedirection(tokens[index + 1])))
        commands.at(-1)?.push(token);
    } else if ('pattern' in token) return [];
    else if (!isRedirection(token)) commands.push([]);
  }
  return commands.flatMap((words) => {
    if (words[0] === 'cd') folder = resolve(folder, words[1] ?? '');
    // Whatever stands before it, like `time` or `timeout 60`, only runs it.
    const start = /^(?:echo|printf)$/.test(words[0] ?? '')
      ? -1
      : words.findIndex((_, at) => argumentsOf(words.slice(at)));
    return start < 0 ? [] : [{ folder, argv: words.slice(start), env }];
  });
}

/** Undefined unless the command is the compiler. */
export function argumentsOf([program = '', ...words]: readonly string[]): string[] | undefined {
  if (/^coqc(?:\.opt|\.byte)?$/.test(basename(program))) return words;
  return basename(program) === 'rocq' && /^c(?:ompile)?$/.test(words[0] ?? '') ? words.slice(1) : undefined;
}

/** The flags of a command that compiles into the folder `target`, with the load path that the source's own needs. */
export function writingInPlace(words: readonly string[], folder: string, source: string, target: string): string[] {
  return words.map((word, at) => {
    const mapped = resolve(folder, word);
    const moves = target !== dirname(source) && /^-[QR]$/.test(words[at - 1] ?? '') && isWithin(mapped, target);
    return moves ? resolve(dirname(source), relative(target, mapped)) : word;
  });
}

function isRedirection(token: ReturnType<typeof parse>[number] | undefined): boolean {
  return typeof token === 'object' && 'op' in token && /^[<>]/.test(token.op);
}

const OPTIONS = {
  directory: { type: 'string', short: 'C', multiple: true },
  file: { type: 'string', short: 'f', multiple: true },
  'include-dir': { type: 'string', short: 'I' },
} as const;

/** `goals` are their places in `argv`. */
function readArguments({ argv }: Invocation): { directory?: string[]; file?: string[]; goals: number[] } {
  const { values, tokens } = parseArgs({ args: argv.slice(1), options: OPTIONS, strict: false, tokens: true });
  const goals = tokens.flatMap((token) =>
    token.kind === 'positional' && !/=|^\d+$/.test(token.value) ? [token.index + 1] : [],
  );
  return { directory: values.directory?.map(String), file: values.file?.map(String), goals };
}

export function makefileOf(invocation: Invocation): string {
  const { directory = [], file = [] } = readArguments(invocation);
  const folder = resolve(invocation.folder, ...directory);
  return resolve(
    folder,
    file[0] ?? ['GNUmakefile', 'makefile'].find((name) => existsSync(join(folder, name))) ?? 'Makefile',
  );
}

export function withGoals(invocation: Invocation, goals: readonly string[]): Invocation {
  const old = readArguments(invocation).goals;
  return { ...invocation, argv: [...invocation.argv.filter((_, index) => !old.includes(index)), ...goals] };
}

/** One run of make for the goals of all those. */
export function withAllGoals(invocation: Invocation, others: readonly Invocation[]): Invocation {
  return withGoals(
    invocation,
    others.flatMap((other) => readArguments(other).goals.map((at) => other.argv[at] ?? '')),
  );
}
