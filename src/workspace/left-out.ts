// Finds the files that a project still lists, and whose proofs its own build no longer checks.

import { join } from 'node:path';
import type { Graph } from '../build/graph.js';
import type { Unit } from '../build/unit.js';
import { ancestors, isWithin } from '../process/paths.js';
import type { Checkout } from '../review/checkout.js';
import type { Call } from './call.js';

interface Side {
  graph: Graph;
  built: Unit[];
}

export async function noLongerChecked(
  call: Call,
  { old, now }: { old: Side; now: Side },
  { copyOf, original }: Checkout,
  isEdited: (file: string) => boolean,
): Promise<string[]> {
  const had = (test: (unit: Unit) => unknown): Set<string> =>
    new Set(old.built.filter(test).map(({ file }) => original(file)));
  const [made, checked] = [had(isCompiledByMake), had((unit) => !skipsProofs(old, unit))];
  const isDropped = (unit: Unit): boolean =>
    (made.has(unit.file) && isCompiledByMake(unit) === false && unit.root.makefiles.some(isEdited)) ||
    (checked.has(unit.file) && skipsProofs(now, unit));
  return [
    ...now.built.filter(isDropped).map(({ file }) => file),
    ...(await droppedByDune(call, now.built, copyOf, isEdited)),
  ];
}

function skipsProofs({ graph }: Side, { root: { projectFile } }: Unit): boolean {
  return !!projectFile && /^[^#\n]*(?<![\w-])-vos\b/m.test(graph.snapshot.text(projectFile.path) ?? '');
}

/** Whether the default goal checks its proofs, whatever the project file lists. Undefined if make has not told. */
function isCompiledByMake({ file, plan, theory, obstacle }: Unit): boolean | undefined {
  if (theory ?? obstacle ?? (plan && !plan.sources)) return undefined;
  return !!plan?.sources?.has(file) && !plan.commands.get(file)?.argv.includes('-vos');
}

/** The sources that a plain `dune build` compiled at the revision, and no longer does. */
async function droppedByDune(
  call: Call,
  units: readonly Unit[],
  copyOf: Checkout['copyOf'],
  isEdited: (file: string) => boolean,
): Promise<string[]> {
  const edited = units.flatMap(({ theory, toolchain }) => {
    const folders = theory ? [...ancestors(theory.folder)].filter((each) => isWithin(theory.workspace, each)) : [];
    const isDue = folders.some((folder) => isEdited(join(folder, 'dune')));
    return theory && isDue ? [[theory.workspace, toolchain] as const] : [];
  });
  const dropped: string[] = [];
  for (const [workspace, toolchain] of new Map(edited)) {
    if (!call.snapshot.unrecorded().kind(copyOf(workspace))) continue;
    const [was, is] = await Promise.all(
      [copyOf(workspace), workspace].map((each) => call.services.dune.compiledByDefault(each, toolchain)),
    );
    dropped.push(...[...(was?.sources ?? [])].flatMap((name) => (is?.sources.has(name) ? [] : join(workspace, name))));
  }
  return dropped;
}
