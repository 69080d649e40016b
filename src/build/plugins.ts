// Has the project's own build bring the OCaml plugins that a file loads up to date.

import { join } from 'node:path';
import type { Snapshot } from '../files/snapshot.js';
import { type Diagnostic, errorAt } from '../messages/findings.js';
import { inSourceFolder, pluginFiles, workspaceOf } from '../project/dune-theory.js';
import type { Dune } from './dune.js';
import { isOutOfDate, type Make } from './make/make.js';
import type { Unit } from './unit.js';

/** The compiled plugins, or why they are not to be had. */
export type Plugins = { paths: string[] } | { errors: Diagnostic[] } | { stale: true };

/** A file that loads any plugin is taken to need all of its project's. With no `signal`, nothing is built. */
export function buildPlugins(
  services: { dune: Dune; make: Make },
  snapshot: Snapshot,
  unit: Unit,
  line: number,
  signal?: AbortSignal,
): Promise<Plugins> {
  return unit.theory
    ? byDune(services.dune, snapshot, unit, signal)
    : byMake(services.make, snapshot, unit, line, signal);
}

async function byMake(
  make: Make,
  snapshot: Snapshot,
  { file, plan }: Unit,
  line: number,
  signal?: AbortSignal,
): Promise<Plugins> {
  for (const plugin of plan?.plugins ?? []) {
    if (!isOutOfDate(snapshot, plugin)) continue;
    if (!signal) return { stale: true };
    const problem = await make.make(snapshot, plugin, signal);
    if (problem) return { errors: [errorAt(file, line, problem)] };
  }
  return { paths: plan?.plugins.map(({ path }) => path) ?? [] };
}

async function byDune(dune: Dune, snapshot: Snapshot, unit: Unit, signal?: AbortSignal): Promise<Plugins> {
  const { theory, toolchain, flags } = unit;
  const folders = flags.includes.filter(workspaceOf).map(inSourceFolder);
  const sources = folders.flatMap((folder) => snapshot.ocamlSources(folder).map((name) => join(folder, name)));
  const targets = theory ? folders.flatMap((folder) => pluginFiles(snapshot, folder, theory.workspace)) : [];
  if (!theory || targets.length === 0) return { paths: [] };
  const changedAt = Math.max(...sources.map((path) => snapshot.stat(path)?.mtimeMs ?? 0));
  const paths = targets.filter((path) => path.endsWith('.cmxs'));
  if (!signal)
    return paths.every((path) => (snapshot.stat(path)?.mtimeMs ?? 0) >= changedAt) ? { paths } : { stale: true };
  const { succeeded, errors } = await dune.build(theory.workspace, toolchain, targets, { alone: true }, signal);
  return succeeded ? { paths } : { errors };
}
