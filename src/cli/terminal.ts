// Calls tools on behalf of a person, and turns results into output and exit codes.

import { relative, resolve } from 'node:path';
import type { Progress } from '../messages/remarks.js';
import { isWithin } from '../process/paths.js';
import type { Result } from '../tools/fields.js';
import type { Caller, Toolbox } from '../tools/toolbox.js';
import { type Annotation, annotation } from './annotations.js';

export interface CommandOptions {
  json?: boolean;
  clear?: boolean;
  since?: string;
  rename?: string[];
  warnings?: boolean;
  dryRun?: boolean;
  generateKey?: string;
  install?: boolean;
  output?: string;
  theorem?: string[];
  format?: 'mermaid' | 'dot' | 'text' | 'github' | 'html' | 'markdown';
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

/** Under `--format github` every line is an annotation, so that none of the user's text can be read as a command. */
export function print(
  result: Result,
  { json, format }: CommandOptions,
  lines: () => string[],
  annotations: () => Annotation[] = (): Annotation[] => [],
): number {
  const verdict: Annotation = { level: result.error ? 'error' : 'notice', message: result.summary };
  let shown: string[] = [];
  if (json) process.stdout.write(`${JSON.stringify(result, undefined, 2)}\n`);
  else if (format === 'github') process.stdout.write(`${[...annotations(), verdict].map(annotation).join('\n')}\n`);
  else if (result.error) process.stderr.write(`rocq-quarry: ${result.error.message}\n`);
  else process.stdout.write(`${(shown = lines()).join('\n')}\n`);
  // A notice is given only once, so none may be dropped.
  for (const notice of json ? [] : (result.notices ?? []))
    if (!shown.some((line) => line.includes(notice))) process.stderr.write(`notice: ${notice}\n`);
  return EXIT_CODES[result.status];
}
