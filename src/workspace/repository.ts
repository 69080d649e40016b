// The structure of a file or of every root below a folder, building it, and the state of its workers.

import { dirname } from 'node:path';
import { Build } from '../build/build.js';
import { admittingBroken, BrokenProofs } from '../build/broken-proofs.js';
import type { Unit } from '../build/unit.js';
import { unlistedImports } from '../build/unlisted.js';
import { stampOf } from '../files/disk.js';
import { Fault } from '../messages/fault.js';
import type { JobStatus } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import { clearLitter } from '../process/file-lock.js';
import { isInSameRepository } from '../project/checkouts.js';
import { moduleOf } from '../project/root.js';
import { Document } from '../syntax/document.js';
import { fullName, importsIn } from '../syntax/imports.js';
import { declarationsOf } from '../syntax/outline.js';
import { advise } from './advice.js';
import type { Call } from './call.js';
import { checkRestOfBuild } from './rest-of-build.js';
import { glimpse } from './seen.js';
import { dependentUnits } from './dependents.js';
import { withOverlay } from './overlays.js';
import { builtAmong, goneUnder, unitsUnder } from './survey.js';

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
  return { kind: 'outline', module: moduleOf(file, call.graph().root(file)).join('.'), imports, declarations };
}

export async function checkProject(call: Call, project: string | undefined): Promise<Outcome> {
  const folder = await call.folder(project);
  const [built, restored] = [new Set<string>(), new Set<string>()];
  return call.retryOnChange(async () => {
    const graph = call.graph();
    const found = await unitsUnder(call, graph, folder);
    const units = await builtAmong(graph, found.units);
    const homes = new Set(found.units.flatMap(({ file, root }) => [dirname(file), root.folder]));
    if (call.services.settings.build) await Promise.allSettled([...homes].map(clearLitter));
    found.diagnostics.push(...goneUnder(call, folder, found.units), ...(await unlistedImports(graph, units)));
    const build = new Build(call.services, graph, call.buildOptions);
    const statuses = await build.run(units).finally(() => {
      for (const file of build.built) built.add(file);
      for (const file of build.restored) restored.add(file);
    });
    const isBuilt = [...statuses.values()].every((each) => 'compiled' in each);
    if (isBuilt) found.diagnostics.push(...(await checkRestOfBuild(call, folder, units)));
    call.confirm(call.snapshot, folder);
    const stale = [...statuses].flatMap(([{ file }, each]) => ('stale' in each ? [file] : []));
    if (stale.length > 0) throw new Fault('stale_dependency', { kind: 'notBuilding', stale });

    const failures = [...statuses.values()].flatMap((each) => ('culprit' in each ? [each] : []));
    const causes = new Map(failures.map(({ culprit, diagnostics }) => [culprit, diagnostics]));
    const warnings = await Promise.all(
      [...statuses].flatMap(([unit, each]) =>
        'compiled' in each ? call.services.ledger.warningsOf(unit, stampOf(each.compiled)) : [],
      ),
    );
    const diagnostics = [...found.diagnostics, ...[...causes.values()].flat(), ...build.warnings, ...warnings.flat()];
    const counts = {
      files: statuses.size,
      blocked: failures.length - causes.size,
      leftOut: found.units.length - units.length,
    };
    const broken = new BrokenProofs();
    const past =
      call.options.pastBroken &&
      failures[0] &&
      (await withOverlay(call, { fallback: admittingBroken(broken.add) }, async (overlay) =>
        broken.among(await overlay.run(units.map(({ file }) => file))),
      ));
    return advise(call, {
      kind: 'built',
      ...counts,
      built: [...built],
      restored: [...restored],
      diagnostics,
      notices: build.notices,
      ...(past && { ...past, diagnostics: [...found.diagnostics, ...past.diagnostics, ...build.warnings] }),
    });
  });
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
      diagnostics,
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
