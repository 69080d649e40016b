// Has dune build the modules that have no source in their theory's folder: those that a rule writes or copies there.

import { join } from 'node:path';
import type { Unit } from '../build/unit.js';
import { type Diagnostic, errorAt } from '../messages/findings.js';
import { isWithin } from '../process/paths.js';
import { inBuildFolder } from '../project/dune-theory.js';
import { walk } from '../project/walk.js';
import type { Call } from './call.js';

/** Without one of these, each module of a theory is a file that is there. */
const MAY_ADD_MODULES = /\((?:rule|copy_files|modules|include|dynamic_include)\b/;

/** Gives the errors of those below `folder`, in the workspaces of the units. */
export async function buildOtherModules(call: Call, folder: string, units: readonly Unit[]): Promise<Diagnostic[]> {
  const { snapshot, services, caller } = call;
  const workspaces = units.flatMap(({ theory, toolchain }) => (theory ? [[theory.workspace, toolchain] as const] : []));
  const errors: Diagnostic[] = [];
  for (const [workspace, toolchain] of services.settings.build ? new Map(workspaces) : []) {
    const duneFileIn = (each: string): string[] => snapshot.ocamlSources(each).filter((name) => name === 'dune');
    const duneFiles = [...walk(snapshot, workspace, (name) => !/^[._]/.test(name), duneFileIn)];
    if (
      !duneFiles.some(({ folders }) => MAY_ADD_MODULES.test(snapshot.text(join(workspace, ...folders, 'dune')) ?? ''))
    )
      continue;
    const { sources, failure } = await services.dune.compiledByDefault(workspace, toolchain);
    if (failure && /No rule found for \S+\.v\b/.test(failure))
      errors.push(errorAt(join(workspace, 'dune-project'), 1, failure));
    const outputs = [...sources]
      .map((name) => join(workspace, name))
      .flatMap((path) => (isWithin(folder, path) && !snapshot.kind(path) ? inBuildFolder(workspace, `${path}o`) : []));
    if (outputs[0])
      errors.push(...(await services.dune.build(workspace, toolchain, outputs, { alone: true }, caller.signal)).errors);
  }
  return errors;
}
