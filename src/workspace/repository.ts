// The tools that look at every root below a folder.

import { setImmediate as breathe } from 'node:timers/promises';
import { Build } from '../build/build.js';
import { errorAt } from '../build/compiler-output.js';
import { type Graph, remember, type Unit } from '../build/graph.js';
import { Fault } from '../messages/fault.js';
import type { Operations } from '../messages/request.js';
import {
  counted,
  type Diagnostic,
  isError,
  type Location,
  type ProofEntry,
  type Result,
  type RootEntry,
  verdict,
} from '../messages/result.js';
import { isWithin, realPath } from '../process/paths.js';
import { hasModule } from '../project/dune-theory.js';
import { Reading } from '../project/evidence.js';
import { moduleOf } from '../project/root.js';
import { sourceFiles } from '../project/walk.js';
import { Document } from '../syntax/document.js';
import { fullName, importsIn } from '../syntax/imports.js';
import { declarationsOf, unprovedIn } from '../syntax/outline.js';
import { fromBuffer } from '../syntax/source.js';
import { advise } from './advice.js';
import { inspect } from './ask.js';
import type { Call } from './call.js';
import { editProof } from './editing.js';

const BUSY_MS = 20;

export const unproved = new Reading((content, path) => unprovedIn(fromBuffer(content), path));

export function filesUnder(call: Call, folder: string): string[] {
  const { access, settings } = call.services;
  const files = sourceFiles(folder, call.evidence);
  return settings.allow.length > 0 ? files.filter((file) => access.allows(realPath(file))) : files;
}

/** A project file that lists its sources means those alone, as it does to `make`, and dune builds only theories. */
export function isBuiltByProject({ root: { projectFile, marked }, theory, file }: Unit): boolean {
  if (theory) return hasModule(theory, file);
  if (!projectFile) return !marked;
  return projectFile.listed.length === 0 || projectFile.listed.some((entry) => isWithin(entry, file));
}

/** A root that cannot be read becomes a diagnostic. */
async function unitsUnder(
  call: Call,
  graph: Graph,
  folder: string,
): Promise<{ units: Unit[]; diagnostics: Diagnostic[] }> {
  const units: Unit[] = [];
  const troubles = new Map<string, Diagnostic>();
  for (const file of filesUnder(call, folder)) {
    try {
      const unit = await graph.unit(file);
      await graph.links(unit);
      units.push(unit);
    } catch (error) {
      if (!(error instanceof Fault) || error.data.retryable) throw error;
      if (!troubles.has(error.message)) troubles.set(error.message, errorAt(file, 1, error.message));
    }
  }
  return { units, diagnostics: [...troubles.values()] };
}

/** One file's fault becomes a diagnostic, so that the other files are still served. */
async function forFile(call: Call, file: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Fault) || call.caller.signal.aborted) throw error;
    return { status: 'rejected', summary: error.message, diagnostics: [errorAt(file, 1, error.message)] };
  }
}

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

export async function listAdmits(call: Call, project: string | undefined, withGoals: boolean): Promise<Result> {
  const files = filesUnder(call, await call.folder(project));
  const [proofs, axioms, diagnostics]: [ProofEntry[], Location[], Diagnostic[]] = [[], [], []];
  let breathed = performance.now();
  for (const file of files) {
    const found = unproved.get(file, call.evidence) ?? { proofs: [], axioms: [] };
    const examined =
      withGoals && found.proofs.length > 0
        ? await forFile(call, file, () => inspect(call, file, { kind: 'admits' }))
        : undefined;
    for (const proof of found.proofs)
      proofs.push({ ...proof, ...examined?.proofs?.find(({ line }) => line === proof.line) });
    axioms.push(...found.axioms);
    diagnostics.push(...(examined?.diagnostics ?? []));
    if (performance.now() - breathed > BUSY_MS) breathed = await breathe().then(() => performance.now());
  }
  const summary = `${counted(proofs.length, 'unfinished proof')} and ${counted(axioms.length, 'axiom')} in ${counted(files.length, 'file')}.`;
  return { status: verdict(diagnostics), summary, proofs, axioms, diagnostics };
}

export async function checkProject(call: Call, project: string | undefined): Promise<Result> {
  const folder = await call.folder(project);
  const built = new Set<string>();
  return call.persist(async () => {
    const graph = call.graph();
    const found = await unitsUnder(call, graph, folder);
    const units = found.units.filter(isBuiltByProject);
    found.diagnostics.push(...goneUnder(call, folder, found.units));
    const build = new Build(call.services, graph, call.buildOrder);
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
  return call.persist(async () => {
    const graph = call.graph();
    const { units, diagnostics } = await unitsUnder(call, graph, folder);
    const focus = file === undefined ? undefined : await graph.unit(file);
    const all = focus ? [...units, focus] : units;
    const { order, cycles } = await graph.closure(all);
    const verdicts = await new Build(call.services, graph, { ...call.buildOrder, dryRun: true }).run(all);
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

/** Dependents come before their dependencies, so that no edit makes a library stale that is still to be loaded. */
export async function closeProjectAdmits(
  call: Call,
  project: string | undefined,
  request: Operations['close'],
  dryRun: boolean,
): Promise<Result> {
  const graph = call.graph();
  const { units, diagnostics } = await unitsUnder(call, graph, await call.folder(project));
  const wanted = new Set(units.filter(({ file }) => unproved.get(file)?.proofs.length));
  const order = (await graph.closure([...wanted])).order.filter((unit) => wanted.has(unit)).reverse();
  const results: Result[] = [];
  for (const [done, { file }] of order.entries()) {
    call.caller.progress({ message: `Closing admits in ${file}`, done, total: order.length });
    results.push(await forFile(call, file, () => editProof(call, file, { kind: 'close', ...request }, dryRun)));
  }
  const all = <K extends 'solved' | 'suggestions' | 'admits' | 'diagnostics' | 'notices'>(
    key: K,
  ): NonNullable<Result[K]> => results.flatMap((result): unknown[] => result[key] ?? []) as NonNullable<Result[K]>;
  diagnostics.push(...all('diagnostics'));
  const [solved, admits] = [all('solved'), all('admits')];
  const summary = `Closed ${counted(solved.length, 'admit')} in ${counted(order.length, 'file')}; ${admits.length} left.`;
  return {
    status: verdict(diagnostics),
    summary,
    solved,
    admits,
    suggestions: all('suggestions'),
    diagnostics,
    notices: all('notices'),
  };
}
