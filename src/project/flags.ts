// Reads a compiler's command line, and names a file by the load path.

import { basename, dirname, relative, resolve, sep } from 'node:path';
import type { Snapshot } from '../files/snapshot.js';
import type { Flags, Mapping } from '../messages/environment.js';
import { Fault } from '../messages/fault.js';
import type { Flaws, Tagged } from '../messages/remarks.js';
import { isWithin } from '../process/paths.js';
import { nearestMarked } from './markers.js';
import type { Import } from '../syntax/imports.js';

const arities = (count: number, flags: string): [string, number][] => flags.split(/\s+/).map((flag) => [flag, count]);

/** The flags that take values, in any version from Coq 8.16 to Rocq 9.2. */
const ARITY = new Map([
  ...arities(
    2,
    `-Q -R -rfrom -rifrom -refrom -require-from -require-import-from -require-export-from -compat-from
     -check-vio-tasks -schedule-vio-checking -schedule-vio2vo`,
  ),
  ...arities(
    1,
    `-I -include -nI -w -W -d -D -set -unset -compat -coqlib -exclude-dir -l -lv -load-vernac-source -load-vernac-source-verbose
     -require -load-vernac-object -ri -re -require-import -require-export -mangle-names -native-compiler -native-output-dir
     -bytecode-compiler -color -diffs -dump-glob -time-file -profile -profile-ltac-cutoff -output-dir -output-directory
     -package -top -topfile -o -init-file -image -vio2vo -worker-id -main-channel -control-channel
     -async-proofs -async-proofs-j -async-proofs-tac-j -async-proofs-cache -async-proofs-worker-priority
     -async-proofs-private-flags -async-proofs-tactic-error-resilience -async-proofs-command-error-resilience
     -async-proofs-delegation-threshold`,
  ),
]);

/** Flags about what the compiler writes or prints, which never change what it accepts. */
const INCIDENTAL =
  /^-(?:q|quiet|silent|verbose|time|time-file|profile.*|color|diffs|emacs|bt|vos|vok|noglob|no-glob|dump-glob|o|top|topfile|nI|native-output-dir|init-file|async-proofs.*)$/;

const NATIVE_WARNING = '-deprecated-native-compiler-option';
const LOADS = /^-(?:l|lv|load-vernac-source.*)$/;
const REQUIRES = /^-(?:r[ie]|r[ie]?from|require.*|load-vernac-object)$/;

export function badProjectFile(path: string, line: number, flaw: Tagged<Flaws>): Fault {
  return new Fault('bad_project_file', { kind: 'badProjectFile', path, line, flaw });
}

/** Relative folders are taken from `base`. `path` and `line` say where the words stand. */
export function readFlags(snapshot: Snapshot, words: readonly string[], base: string, path: string, line = 1): Flags {
  const flags: Flags = { loadPath: [], includes: [], options: [] };
  for (let at = 0, flag; (flag = words[at]) !== undefined;) {
    const arity = arityOf(flag);
    const values = words.slice(at + 1, (at += 1 + arity));
    if (values.length < arity) throw badProjectFile(path, line, { kind: 'valuesMissing', flag, count: arity });
    const [first = '', name = ''] = values;
    if (flag === '-Q' || flag === '-R')
      flags.loadPath.push({ flag, folder: mappedFolder(snapshot, base, first), name });
    else if (flag === '-I' || flag === '-include') flags.includes.push(resolve(base, first));
    else if (LOADS.test(flag) || flag === '-coqlib') flags.options.push([flag, resolve(base, first)]);
    else if (flag === '-native-compiler') flags.native = first;
    else if (!isIncidental(flag) && !(flag === '-w' && first === NATIVE_WARNING)) flags.options.push([flag, ...values]);
  }
  return flags;
}

export function namesOutputFolder([flag = '']: readonly string[]): boolean {
  return /^-output-dir(?:ectory)?$/.test(flag);
}

/** For a run in a mirror of the working folder, which that flag could lead out of. */
export function withOutputInPlace(flags: Flags): Flags {
  return {
    ...flags,
    options: flags.options.map((option) => (namesOutputFolder(option) ? option.with(1, '.') : option)),
  };
}

export function isIncidental(flag: string): boolean {
  return INCIDENTAL.test(flag);
}

export function arityOf(flag: string): number {
  return ARITY.get(flag) ?? 0;
}

/** Takes the compiler's arguments apart: its flags, the files that it compiles, and the value of `-o`. */
export function splitCommand(all: readonly string[]): { words: string[]; sources: string[]; output?: string } {
  const command: ReturnType<typeof splitCommand> = { words: [], sources: [] };
  for (let at = 0, word; (word = all[at]) !== undefined;) {
    const group = all.slice(at, (at += 1 + arityOf(word)));
    if (word === '-o') command.output = group[1];
    else if (word.startsWith('-')) command.words.push(...group);
    else command.sources.push(word.replace(/(?:\.v)?$/, '.v'));
  }
  return command;
}

/** As under `coq_makefile`, the compiler makes native code only for `native_compute`; `coqnative` makes the rest. */
export function withNativeMode(flags: Flags, usual: string): Flags {
  const mode = (flags.native ?? usual).replace('yes', 'ondemand');
  if (mode === usual) return flags;
  return { ...flags, options: [...flags.options, ['-w', NATIVE_WARNING], ['-native-compiler', mode]] };
}

/** A link in the project that leads to no project of its own stays as it is spelt, so that its files are this one's. */
function mappedFolder(snapshot: Snapshot, base: string, spelling: string): string {
  const spelt = resolve(base, spelling);
  const real = snapshot.realPath(spelt);
  if (real === spelt || !isWithin(base, spelt) || isWithin(base, real)) return real;
  const owner = nearestMarked(snapshot, real);
  return owner && !isWithin(owner, base) ? real : spelt;
}

export function loadedSourceOf([flag = '', path]: readonly string[]): string | undefined {
  return LOADS.test(flag) ? path : undefined;
}

/** What the flags have Rocq load before the first sentence. */
export function preloadedBy({ options }: Flags): Import[] {
  return options.flatMap(([flag = '', ...values]): Import[] => {
    const common = { name: values.at(-1) ?? '', line: 1, optional: false };
    if (LOADS.test(flag)) return [{ kind: 'Load', ...common }];
    return REQUIRES.test(flag) ? [{ kind: 'Require', from: values.at(-2), ...common }] : [];
  });
}

export function nameParts(name: string): string[] {
  return name.split('.').filter(Boolean);
}

/** Of mappings that overlap, the last counts. */
export function mappingOf(loadPath: readonly Mapping[], path: string): Mapping | undefined {
  return loadPath.findLast(({ folder }) => isWithin(folder, path));
}

/** `path` is that of the compiled file. */
export function logicalName(loadPath: readonly Mapping[], path: string): string[] {
  const mapping = mappingOf(loadPath, path);
  const folders = mapping
    ? [...nameParts(mapping.name), ...relative(mapping.folder, dirname(path)).split(sep).filter(Boolean)]
    : [];
  return [...folders, basename(path, '.vo')];
}
