// The source files below a folder, and which of them their projects build.

import { dirname, join, relative } from 'node:path';
import type { Graph } from '../build/graph.js';
import type { Unit } from '../build/unit.js';
import { isLasting } from '../messages/fault.js';
import { type Diagnostic, errorAt } from '../messages/findings.js';
import { remember } from '../messages/remember.js';
import { ancestors, isWithin } from '../process/paths.js';
import { paced } from '../process/turns.js';
import { ownSources } from '../project/links.js';
import type { Call } from './call.js';

export function filesUnder(call: Call, folder: string, snapshot = call.snapshot): string[] {
  const { services } = call;
  return ownSources(snapshot, folder, services.config).filter((file) => services.access.allows(snapshot, file));
}

/**
 * Beside real projects, a file that is in none is a template, a leftover or part of the documentation, which nothing
 * builds. Outside a repository, that is assumed only if its imports lead nowhere.
 */
export async function builtAmong(graph: Graph, units: readonly Unit[]): Promise<Unit[]> {
  const isLoose = ({ root, plan }: Unit): boolean => !root.marked && !plan;
  const isStray = async (unit: Unit): Promise<boolean> =>
    [...ancestors(unit.home)].some((folder) => graph.snapshot.kind(join(folder, '.git'))) ||
    (await graph.links(unit)).missing.length > 0;
  const besideProjects = !units.every(isLoose);
  const built: Unit[] = [];
  for (const unit of units)
    if (unit.listed && !(besideProjects && isLoose(unit) && (await isStray(unit)))) built.push(unit);
  return built;
}

export function unitsUnder(call: Call, graph: Graph, folder: string): ReturnType<typeof unitsAmong> {
  return unitsAmong(graph, folder, filesUnder(call, folder));
}

/** A root that cannot be read becomes a diagnostic. */
export async function unitsAmong(
  graph: Graph,
  folder: string,
  files: readonly string[],
): Promise<{ units: Unit[]; diagnostics: Diagnostic[] }> {
  const units: Unit[] = [];
  const troubles = new Map<string, Diagnostic>();
  // Those in no project come last, since a project may list them. dune is slow to ask, and is not asked about a root
  // that an earlier file has claimed for make.
  const inProjects = files.filter((file) => graph.readableRoot(file)?.marked);
  const all = new Set([...inProjects.filter((file) => !graph.readableRoot(file)?.theory), ...inProjects, ...files]);
  for await (const file of paced(all)) {
    try {
      const unit = await graph.unit(file);
      for (const each of graph.listedOutside(unit)) all.add(each);
      await graph.links(unit);
      units.push(unit);
      if (unit.obstacle) await graph.refuseIfUnbuildable(unit);
    } catch (error) {
      if (!isLasting(error)) throw error;
      const { reason } = error;
      const { path, line } =
        typeof reason !== 'string' && reason.kind === 'badProjectFile' ? reason : { path: file, line: 1 };
      remember(troubles, JSON.stringify(reason), () => errorAt(path, line, reason));
    }
  }
  return { units, diagnostics: [...(await graph.generateAll(units, folder)), ...troubles.values()] };
}

/** The sources below `folder` that a project file or a Makefile lists although they are not there, which stops `make`. */
export function goneUnder(call: Call, folder: string, units: readonly Unit[]): Diagnostic[] {
  const lists = new Map<string, string[]>();
  for (const { root, theory, plan } of units) {
    if (root.projectFile && !theory) lists.set(root.projectFile.path, root.projectFile.listed);
    else if (plan) lists.set(plan.makefile, plan.unmakeable);
  }
  return [...lists].flatMap(([path, listed]) =>
    listed
      .filter((file) => file.endsWith('.v') && isWithin(folder, file) && !call.snapshot.kind(file))
      .map((file) => {
        const lines = call.snapshot.text(path)?.split('\n') ?? [];
        const line = lines.findIndex((each) => each.split(/[\s"]/).includes(relative(dirname(path), file))) + 1;
        return errorAt(path, line || 1, { kind: 'listedButMissing', path: file });
      }),
  );
}
