// Calls tools on behalf of a person, and turns results into output and exit codes.

import { relative, resolve } from 'node:path';
import type { Progress } from '../messages/remarks.js';
import { isWithin } from '../process/paths.js';
import type { Result } from '../tools/fields.js';
import type { Caller, Toolbox } from '../tools/toolbox.js';

export interface CommandOptions {
  json?: boolean;
  clear?: boolean;
  since?: string;
  format?: 'mermaid' | 'dot';
}

/** Resolves with the exit code. */
export type Subcommand = (toolbox: Toolbox, args: string[], options: CommandOptions) => Promise<number>;

const EXIT_CODES = { ok: 0, rejected: 1, pending: 2, error: 2 };

export function person(progress: (progress: Progress) => void = () => undefined): Caller {
  return {
    client: { id: 'terminal', roots: () => Promise.resolve([]) },
    signal: new AbortController().signal,
    progress,
  };
}

export function callTool(
  toolbox: Toolbox,
  name: string,
  args: Record<string, unknown>,
  caller = person(),
): Promise<Result> {
  return toolbox.start(toolbox.request(name, args), caller).result;
}

/** A folder on the command line is taken from the current folder, as in any other program. */
export function projectOf([folder]: string[]): { project?: string } {
  return { project: folder && resolve(folder) };
}

export function shortPath(path: string): string {
  return isWithin(process.cwd(), path) ? relative(process.cwd(), path) || '.' : path;
}

export function print(result: Result, { json }: CommandOptions, lines: () => string[]): number {
  if (json) process.stdout.write(`${JSON.stringify(result, undefined, 2)}\n`);
  else if (result.error) process.stderr.write(`rocq-quarry: ${result.error.message}\n`);
  else process.stdout.write(`${lines().join('\n')}\n`);
  return EXIT_CODES[result.status];
}
