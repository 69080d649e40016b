// The structure of a file or of every root below a folder, and building it.

import { Build } from '../build/build.js';
import { errorAt } from '../build/compiler-output.js';
import { remember, type Unit } from '../build/graph.js';
import { Fault } from '../messages/fault.js';
import { counted, type Diagnostic, isError, type Result, type RootEntry, verdict } from '../messages/result.js';
import { isWithin } from '../process/paths.js';
import { moduleOf } from '../project/root.js';
import { Document } from '../syntax/document.js';
import { fullName, importsIn } from '../syntax/imports.js';
import { declarationsOf } from '../syntax/outline.js';
import { advise } from './advice.js';
import type { Call } from './call.js';
import { isBuiltByProject, unitsUnder } from './survey.js';

/** The sources below `folder` that a project file lists although they are not there, which stops `make`. */
function goneUnder(call: Call, folder: string, units: readonly Unit[]): Diagnostic[] {
  const lists = new Map<string, string[]>();
  for (const { root, theory } of units)
    if (root.projectFile && !theory) lists.set(root.projectFile.path, root.projectFile.listed);
  return [...lists].flatMap(([path, listed]) =>
    listed
      .filter((file) => file.endsWith('.v') && isWithin(folder, file) && !call.evidence.stat(file))
      .map((file) => errorAt(path, 1, `It lists ${file}, which does not exist. Restore the file or remove the entry.`)),
  );
}

export async function outline(call: Call, spelling: string, kind?: string, match?: string): Promise<Result> {
  const file = await call.file(spelling);
  const document = new Document(call.read(file), file);
  const declarations = declarationsOf(document).filter(
    (each) =>
      (!kind || each.kind.toLowerCase() === kind.toLowerCase()) &&
      (!match || each.name.toLowerCase().includes(match.toLowerCase())),
  );
  const imports = document.sentences.flatMap(importsIn).map(fullName);
  return {
    status: 'ok',
    summary: `${counted(declarations.length, 'declaration')}.`,
    module: moduleOf(file, call.graph().root(file)).join('.'),
    imports,
    declarations,
  };
}

export async function checkProject(call: Call, project: string | undefined): Promise<Result> {
  const folder = await call.folder(project);
  const built = new Set<string>();
  return call.retryOnChange(async () => {
    const graph = call.graph();
    const found = await unitsUnder(call, graph, folder);
    const units = found.units.filter(isBuiltByProject);
    found.diagnostics.push(...goneUnder(call, folder, found.units));
    const build = new Build(call.services, graph, call.buildOptions);
    const verdicts = await build.run(units).finally(() => {
      for (const file of build.built) built.add(file);
    });
    if (!call.evidence.holds()) throw new Fault('interrupted', `The files under ${folder} keep changing. Call again.`);
    const stale = [...verdicts].flatMap(([{ file }, each]) => ('stale' in each ? [file] : []));
    if (stale.length > 0)
      throw new Fault(
        'stale_dependency',
        `With --no-build nothing is compiled, and ${counted(stale.length, 'file')} would need it, such as ${stale[0]}.`,
      );

    const failures = [...verdicts.values()].flatMap((each) => ('culprit' in each ? [each] : []));
    const causes = new Map(failures.map(({ culprit, diagnostics }) => [culprit, diagnostics]));
    const diagnostics = [...found.diagnostics, ...[...causes.values()].flat(), ...build.warnings];
    const parts = [
      `${counted(verdicts.size, 'file')}: ${built.size} built`,
      counted(diagnostics.filter(isError).length, 'error'),
      ...(failures.length > causes.size
        ? [`${failures.length - causes.size} not checked because an import fails`]
        : []),
      ...(units.length < found.units.length
        ? [`${found.units.length - units.length} left out because their project does not build them`]
        : []),
    ];
    return advise(call, {
      status: verdict(diagnostics),
      summary: `${parts.join(', ')}.`,
      diagnostics,
      built: [...built],
      notices: build.notices,
    });
  });
}

export async function projectGraph(
  call: Call,
  project: string | undefined,
  spelling: string | undefined,
): Promise<Result> {
  const folder = await call.folder(project);
  const file = spelling === undefined ? undefined : await call.file(spelling);
  if (file) call.read(file);
  return call.retryOnChange(async () => {
    const graph = call.graph();
    const { units, diagnostics } = await unitsUnder(call, graph, folder);
    const focus = file === undefined ? undefined : await graph.unit(file);
    const all = focus ? [...units, focus] : units;
    const { order, cycles } = await graph.closure(all);
    const verdicts = await new Build(call.services, graph, { ...call.buildOptions, dryRun: true }).run(all);
    const edges: { from: string; to: string }[] = [];
    const roots = new Map<string, RootEntry>();
    const importersOf = new Map<string, string[]>();
    for (const unit of order) {
      const needed = (await graph.links(unit)).units.map((link) => link.unit.file);
      edges.push(...needed.map((to) => ({ from: unit.file, to })));
      for (const each of needed) remember(importersOf, each, () => []).push(unit.file);
      const root = unit.root.folder;
      roots.set(root, { root, version: unit.toolchain.version, files: (roots.get(root)?.files ?? 0) + 1 });
    }
    const importers = new Set(file ? [file] : []);
    for (const each of importers) for (const importer of importersOf.get(each) ?? []) importers.add(importer);
    const paths = (some: readonly Unit[]): string[] => some.map((unit) => unit.file);
    const stale = paths(order.filter((unit) => !('compiled' in (verdicts.get(unit) ?? {}))));
    const around = focus && {
      needs: paths((await graph.closure([focus])).order.slice(0, -1)),
      needed_by: [...importers].slice(1),
    };
    const summary = `${counted(order.length, 'file')} in ${counted(roots.size, 'root')}; ${stale.length} stale, ${counted(cycles.length, 'cycle')}. Each edge goes from a file to one that it imports.`;
    return {
      status: verdict(diagnostics),
      summary,
      diagnostics,
      ...around,
      roots: [...roots.values()],
      edges,
      order: paths(order),
      cycles: cycles.map(paths),
      stale,
    };
  });
}
