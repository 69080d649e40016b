// The structure of a file or of every root below a folder, and the state of its workers.

import { Build } from '../build/build.js';
import { unmergedIn } from '../build/source.js';
import type { Unit } from '../build/unit.js';
import type { JobStatus } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import { isInSameRepository } from '../project/checkouts.js';
import { moduleOf } from '../project/root.js';
import { Document } from '../syntax/document.js';
import { fullName, importsIn } from '../syntax/imports.js';
import { declarationsOf } from '../syntax/outline.js';
import type { Call } from './call.js';
import { glimpse } from './seen.js';
import { dependentUnits } from './dependents.js';
import { unitsUnder } from './survey.js';

export async function outline(
  call: Call,
  spelling: string,
  { kind, match, source }: { kind?: string; match?: string; source?: boolean },
): Promise<Outcome> {
  const file = await call.file(spelling);
  const document = new Document(call.read(file), file);
  glimpse(call, file);
  const declarations = declarationsOf(document, source).filter(
    (each) =>
      (!kind || each.kind.toLowerCase() === kind.toLowerCase()) &&
      (!match || each.name.toLowerCase().includes(match.toLowerCase())),
  );
  const imports = document.sentences
    .flatMap(importsIn)
    .filter(({ kind }) => kind !== 'Plugin')
    .map(fullName);
  const [module, unmerged] = [moduleOf(file, call.graph().root(file)).join('.'), unmergedIn(call.snapshot, file)];
  return { kind: 'outline', module, imports, declarations, diagnostics: unmerged[0] && unmerged };
}

export async function projectGraph(
  call: Call,
  project: string | undefined,
  spelling: string | undefined,
): Promise<Outcome> {
  const folder = await call.folder(project);
  const file = spelling === undefined ? undefined : await call.file(spelling);
  if (file) call.read(file);
  return call.retryOnChange(async () => {
    const graph = call.graph();
    const { units, diagnostics } = await unitsUnder(call, graph, folder);
    const focus = file === undefined ? undefined : await graph.unit(file);
    const neededBy =
      focus &&
      (await dependentUnits(
        call,
        graph,
        [focus.file],
        units.map((unit) => unit.file),
      ));
    const all = focus ? [focus, ...(neededBy ?? [])] : units;
    const whole = await graph.closure(all);
    const needs = focus && (await graph.closure([focus])).order.slice(0, -1);
    const shown = new Set(needs ? [...needs, ...all] : whole.order);
    const order = whole.order.filter((unit) => shown.has(unit));
    const statuses = await new Build(call.services, graph, { ...call.buildOptions, dryRun: true }).run(all);
    const edges: { from: string; to: string }[] = [];
    const roots = new Map<string, Outcome<'graph'>['roots'][number]>();
    for (const unit of order) {
      for (const link of (await graph.links(unit)).units)
        if (shown.has(link.unit)) edges.push({ from: unit.file, to: link.unit.file });
      const root = unit.root.folder;
      roots.set(root, { root, version: unit.toolchain.version, files: (roots.get(root)?.files ?? 0) + 1 });
    }
    const paths = (some: readonly Unit[]): string[] => some.map((unit) => unit.file);
    return {
      kind: 'graph',
      diagnostics: [...diagnostics, ...order.flatMap((unit) => unmergedIn(call.snapshot, unit.file))],
      needs: needs && paths(needs),
      neededBy: neededBy && paths(neededBy),
      roots: [...roots.values()],
      edges,
      order: paths(order),
      cycles: whole.cycles.filter((cycle) => cycle.some((unit) => shown.has(unit))).map(paths),
      stale: paths(order.filter((unit) => !('compiled' in (statuses.get(unit) ?? {})))),
    };
  });
}

export async function serverStatus(call: Call): Promise<Outcome> {
  const { supervisor, jobs, compiler, access } = call.services;
  const others = (await compiler.jobs.machine.posts('job')).map((line) => JSON.parse(line) as JobStatus);
  const near = others.filter(({ path }) => isInSameRepository(call.snapshot.unrecorded(), access.workspaceRoot, path));
  return {
    kind: 'status',
    roots: await supervisor.status(),
    jobs: [...[...jobs].map(({ status }) => status), ...near],
  };
}

export async function restartProject(call: Call, project: string | undefined, stop: boolean): Promise<Outcome> {
  const folder = await call.folder(project);
  // A toolchain or a Makefile may now answer differently.
  if (!stop) call.services.memo.clear();
  return { kind: 'restarted', folder, stop, roots: await call.services.supervisor.restart(folder, stop) };
}
