// Reads what `make --dry-run --print-data-base` prints: the commands, and the rules behind them.

import { resolve } from 'node:path';
import { remember } from '../../messages/remember.js';

export interface Rule {
  /** As make spells it. */
  name: string;
  /** Absolute, like the keys of `rules`. */
  prerequisites: string[];
  recipe: string;
  phony: boolean;
  /** Whether the goal depends on it. */
  wanted: boolean;
}

export interface DryRun {
  folder: string;
  /** Those that were read, included ones too. */
  makefiles: string[];
  /** The values of `SEARCH_PATHS`. */
  variables: Record<string, string>;
  /** The text of any variable, not expanded. */
  valueOf: (name: string) => string | undefined;
  commands: string[];
  rules: Map<string, Rule>;
}

export const SEARCH_PATHS = ['COQPATH', 'ROCQPATH', 'OCAMLPATH'];

const REPORTED = ['CURDIR', 'MAKEFILE_LIST', ...SEARCH_PATHS];
/** make expands `GPATH` once it has read every makefile, and hardly a project sets it. */
export const REPORTER = { GPATH: REPORTED.map((name) => `$(info #quarry ${name} $(${name}))`).join('') };

const DATABASE = /^# Make data base, printed on[^]*?^# Finished Make data base.*$/gm;

/** make starts again after remaking a makefile, so only its last report counts. `start` is where it was run. */
export function readDryRun(output: string, start: string): DryRun {
  const reports = [...output.matchAll(/^#quarry (\w+) ?(.*)$/gm)].map(([, name = '', value = '']) => [name, value]);
  const {
    CURDIR: folder = start,
    MAKEFILE_LIST = '',
    ...variables
  } = Object.fromEntries(reports) as Record<string, string>;
  const lines = output.replace(DATABASE, '').replace(/\\\n/g, ' ').split('\n');
  const [definitions = '', files = ''] =
    output
      .match(DATABASE)
      ?.at(-1)
      ?.split(/^# (?:Files|files hash-table stats:)$/m) ?? [];
  return {
    folder,
    makefiles: wordsOf(MAKEFILE_LIST).map((word) => resolve(folder, word)),
    variables,
    valueOf: (name) => new RegExp(`^${name} :?= ?(.*)`, 'm').exec(definitions)?.[1],
    commands: lines.filter((line) => line.trim() && !line.startsWith('#')),
    rules: readRules(files, folder),
  };
}

function readRules(text: string, folder: string): Map<string, Rule> {
  const rules = new Map<string, Rule>();
  const paths = new Map<string, string>();
  const pathOf = (word: string): string => remember(paths, word, () => resolve(folder, word));
  for (const entry of text.split('\n\n')) {
    const [, name, prerequisites = ''] = /^([^#\t\n][^:\n]*)::?(.*)\n# {2}/m.exec(entry) ?? [];
    if (!name) continue;
    // A target with two colons has an entry for each of its rules.
    const earlier = rules.get(pathOf(name));
    rules.set(pathOf(name), {
      name,
      prerequisites: [...(earlier?.prerequisites ?? []), ...wordsOf(prerequisites.replace('|', '')).map(pathOf)],
      recipe: `${earlier?.recipe ?? ''}${entry.match(/^\t.*/gm)?.join('\n') ?? ''}`.trim(),
      phony: entry.includes('#  Phony target'),
      wanted: entry.includes('#  File has been updated'),
    });
  }
  return rules;
}

function wordsOf(text: string): string[] {
  return text.match(/\S+/g) ?? [];
}

/** The files and all that they depend on, at any remove. */
export function withPrerequisites(paths: Iterable<string>, rules: ReadonlyMap<string, Rule>): string[] {
  const found = new Set(paths);
  for (const path of found) for (const each of rules.get(path)?.prerequisites ?? []) found.add(each);
  return [...found].filter((path) => !rules.get(path)?.phony);
}
