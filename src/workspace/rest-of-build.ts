// Checks what a project's own build compiles besides each source once: a module that a dune rule writes or copies, a
// file on which a rule runs the compiler, and one that a Makefile compiles again with other flags.

import { join } from 'node:path';
import type { Unit } from '../build/unit.js';
import { type Diagnostic, errorAt, isError } from '../messages/findings.js';
import { isWithin } from '../process/paths.js';
import { inBuildFolder } from '../project/dune-theory.js';
import type { Toolchain } from '../project/toolchain.js';
import { walk } from '../project/walk.js';
import type { Call } from './call.js';

/** Without one of these, each module of a theory is a file that is there. */
const MAY_ADD_MODULES = /\((?:rule|copy_files|modules|include|dynamic_include)\b/;
const RUNS_COMPILER = /\((?:run|system|bash)\s[^()]*\b(?:coqc|rocq c(?:ompile)?)\b/;

/** Gives the errors of those below `folder`. The units are built. */
export async function checkRestOfBuild(call: Call, folder: string, units: readonly Unit[]): Promise<Diagnostic[]> {
  const { services, caller } = call;
  if (!services.settings.build) return [];
  const workspaces = units.flatMap(({ theory, toolchain }) => (theory ? [[theory.workspace, toolchain] as const] : []));
  const errors: Diagnostic[] = [];
  for (const [workspace, toolchain] of new Map(workspaces))
    errors.push(...(await byDune(call, folder, workspace, toolchain)));
  const repeats = units.flatMap((unit) =>
    unit.alsoWith.map((flags) =>
      services.compiler.compile({ ...unit, flags }, call.read(unit.file), {}, caller.signal),
    ),
  );
  return [...errors, ...(await Promise.all(repeats)).flatMap(({ diagnostics }) => diagnostics.filter(isError))];
}

async function byDune(call: Call, folder: string, workspace: string, toolchain: Toolchain): Promise<Diagnostic[]> {
  const { snapshot, services, caller } = call;
  const duneFileIn = (each: string): string[] => snapshot.ocamlSources(each).filter((name) => name === 'dune');
  const homes = [...walk(snapshot, workspace, (name) => !/^[._]/.test(name), duneFileIn)].map(({ folders }) =>
    join(workspace, ...folders),
  );
  const whose = (pattern: RegExp): string[] =>
    homes.filter((home) => pattern.test(snapshot.text(join(home, 'dune')) ?? ''));
  if (!whose(MAY_ADD_MODULES)[0]) return [];
  const { sources, failure } = await services.dune.compiledByDefault(workspace, toolchain);
  const missing =
    failure && /No rule found for \S+\.v\b/.test(failure) ? [errorAt(join(workspace, 'dune-project'), 1, failure)] : [];
  const outputs = [...sources]
    .map((name) => join(workspace, name))
    .flatMap((path) => (isWithin(folder, path) && !snapshot.kind(path) ? inBuildFolder(workspace, `${path}o`) : []));
  const request = { alone: true, folders: whose(RUNS_COMPILER).filter((home) => isWithin(folder, home)) };
  if (!outputs[0] && !request.folders[0]) return missing;
  return [...missing, ...(await services.dune.build(workspace, toolchain, outputs, request, caller.signal)).errors];
}
