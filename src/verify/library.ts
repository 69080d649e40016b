// Keeps the compiled copy of a file on a load path of its own, and has coqchk check it.

import { copyFile, mkdir, symlink } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Compiled, Compiler } from '../build/compiler.js';
import type { Unit } from '../build/unit.js';
import { loadPathArguments, type Mapping, type WorkingFolder } from '../messages/environment.js';
import { Fault } from '../messages/fault.js';
import type { Verification } from '../messages/verification.js';
import { lastLines } from '../process/child.js';
import { isWithin } from '../process/paths.js';
import { mappingOf } from '../project/flags.js';
import { withArguments } from '../project/programs.js';
import type { Document } from '../syntax/document.js';
import { isUnder } from '../syntax/sentence.js';

export interface Claimed {
  document: Document;
  unit: Unit;
  /** The project files that it imports, at any remove. */
  needs: readonly Unit[];
  workingFolder: WorkingFolder;
  /** The paths of the lemmas that their texts admit. */
  admitted: readonly string[];
}

export interface VerificationJob extends Claimed {
  compiler: Compiler;
  signal: AbortSignal;
  scratch: string;
  /** The file's logical name. */
  library: string;
  /** That, and those of `needs`. */
  ownLibraries: string[];
}

/** What coqchk saw of the file and of the project files that it imports, by full path. */
export interface Checked {
  kind: 'checked';
  modules: string[];
  constants: string[];
  /** Axioms, and whatever was declared with a check switched off. */
  flagged: string[];
}

export function isOwn({ ownLibraries }: VerificationJob, path: string): boolean {
  return ownLibraries.some((library) => isUnder(library, path));
}

/**
 * Returns the unit under a load path on which only the copy answers to its name, and not an old `.vo` in the project.
 * The folders that could hold one give way to links to the libraries that the file needs from them.
 */
export async function keepLibrary({ unit, needs, scratch }: VerificationJob, compiled: Compiled): Promise<Unit> {
  const folder = join(scratch, 'libraries');
  const place = async (module: string[]): Promise<string> => {
    const path = `${join(folder, ...module)}.vo`;
    await mkdir(dirname(path), { recursive: true });
    return path;
  };
  const output = await place(unit.module);
  await copyFile(join(compiled.folder, `${unit.module.at(-1)}.vo`), output);
  const dropped = unit.flags.loadPath.filter((mapping) => isWithin(mapping.folder, unit.output));
  for (const needed of needs)
    if (mappingOf(dropped, needed.output)) await symlink(needed.output, await place(needed.module));
  const kept = unit.flags.loadPath.filter((mapping) => !dropped.includes(mapping));
  const loadPath: Mapping[] = [...kept, { flag: '-Q', folder, name: '' }];
  return { ...unit, output, flags: { ...unit.flags, loadPath } };
}

/** `Print Assumptions` misses some ways of turning a kernel check off; the checker does not. */
export async function recheck(
  job: VerificationJob,
  { toolchain, flags, output, root, file }: Unit,
): Promise<Checked | Verification> {
  if (!toolchain.checker) throw new Fault('no_toolchain', { kind: 'noChecker', origin: toolchain.origin });
  const theory = flags.options.flat().filter((flag) => /^-(?:impredicative-set|indices-matter)$/.test(flag));
  const libraries = [...job.needs.map(({ module }) => module.join('.')), basename(output)].flatMap((name) => [
    '-norec',
    name,
  ]);
  const command = withArguments(toolchain.checker, '-o', ...theory, ...loadPathArguments(flags), ...libraries);
  const { jobs } = job.compiler;
  const run = await jobs.onCore(root.folder, job.signal, () =>
    jobs.run(command, dirname(output), { action: 'recheck', path: file }, job.signal),
  );
  if (run.code !== 0) return { kind: 'checkerRefused', output: lastLines(run.stderr || run.stdout, 4) };
  const all = (pattern: RegExp): string[] => `${run.stdout}\n${run.stderr}`.match(pattern) ?? [];
  return {
    kind: 'checked',
    modules: all(/(?<=checking module:\s+)\S+/g),
    constants: all(/(?<=checking cst:\s*)\S+/g),
    flagged: all(/(?<=^ {4})\S+$/gm),
  };
}
