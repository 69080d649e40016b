// Finds the calls of the compiler in a line of shell.

import { basename, resolve } from 'node:path';
import { parse } from 'shell-quote';

/** One run of a program. */
export interface Invocation {
  folder: string;
  argv: string[];
  env: Record<string, string | undefined>;
}

export const COMPILER = /\bcoqc\b|\brocq"? +c(?:ompile)?\b/;

/** None if only the shell can tell what the line does. */
export function compilerCallsIn(line: string, { folder, env }: Omit<Invocation, 'argv'>): Invocation[] {
  const tokens = COMPILER.test(line) && !/[$`]|\w+PATH=/.test(line) ? parse(line) : [];
  const commands: string[][] = [[]];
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

function isRedirection(token: ReturnType<typeof parse>[number] | undefined): boolean {
  return typeof token === 'object' && 'op' in token && /^[<>]/.test(token.op);
}
