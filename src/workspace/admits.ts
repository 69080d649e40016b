// Lists the unfinished proofs of every root below a folder.

import { basename, dirname } from 'node:path';
import { Build } from '../build/build.js';
import type { Graph } from '../build/graph.js';
import { unmergedIn, unprovedOf } from '../build/source.js';
import { Fault } from '../messages/fault.js';
import { type Diagnostic, errorAt, type Location } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import { remember } from '../messages/remember.js';
import { paced } from '../process/turns.js';
import { inBuildFolder } from '../project/dune-theory.js';
import type { Root } from '../project/root.js';
import { isCheckOff } from '../syntax/outline.js';
import { inspect } from './ask.js';
import type { Call } from './call.js';
import { holdersOf } from './claims.js';
import { builtAmong, filesUnder, unitsUnder } from './survey.js';

/** One file's fault becomes a diagnostic, so that the other files are still served. */
function orDiagnostic<T>(call: Call, file: string, work: Promise<T>): Promise<T | Outcome<'blocked'>> {
  return work.catch((error) => {
    if (!(error instanceof Fault) || call.caller.signal.aborted) throw error;
    return { kind: 'blocked', diagnostics: [errorAt(file, 1, error.reason)] };
  });
}

/**
 * Only running a proof shows that it is broken. The build does that on every core, and leaves a prover the files that
 * fail and those whose text is unfinished, dependencies first. The files that it cannot reach are `uncompiled`.
 */
export function filesToRun(
  call: Call,
  folder: string,
): Promise<{ toRun: string[]; uncompiled: string[]; diagnostics: Diagnostic[] }> {
  return call.retryOnChange(async () => {
    const graph = call.graph();
    const { units, diagnostics } = await unitsUnder(call, graph, folder);
    const statuses = await new Build(call.services, graph, call.buildOptions).run(await builtAmong(graph, units));
    const [toRun, uncompiled] = [new Set<string>(), [] as string[]];
    for (const unit of units) {
      const { file } = unit;
      const status = statuses.get(unit) ?? { stale: true };
      const blocked = 'culprit' in status && status.culprit !== file && !call.options.pastBroken;
      const suspect = !('compiled' in status) && !blocked && statuses.has(unit);
      if (suspect || unprovedOf(call.snapshot, file).proofs[0]) toRun.add(file);
      else if (!('compiled' in status)) uncompiled.push(file);
    }
    const { order } = await graph.closure(units);
    return { toRun: order.map(({ file }) => file).filter((file) => toRun.has(file)), uncompiled, diagnostics };
  });
}

export async function listAdmits(call: Call, project: string | undefined, withGoals: boolean): Promise<Outcome> {
  const folder = await call.folder(project);
  const run = withGoals ? await filesToRun(call, folder) : undefined;
  const files = filesUnder(call, folder);
  const lists = {
    proofs: [],
    axioms: [],
    broken: [],
    obligations: [],
    checksOff: [],
    diagnostics: run?.diagnostics ?? [],
  };
  const all: Required<Pick<Outcome<'unproved'>, keyof typeof lists>> = lists;
  const { roots, uncompiled } = await glanceAt(call.graph(), files, (file) => {
    const { proofs, axioms, checksOff } = unprovedOf(call.snapshot, file);
    all.proofs.push(...proofs);
    all.axioms.push(...axioms);
    all.checksOff.push(...checksOff);
    if (!run?.toRun.includes(file)) all.diagnostics.push(...unmergedIn(call.snapshot, file));
  });
  all.checksOff.push(...checksOffBy(roots));

  for (const file of run?.toRun ?? []) {
    const examined = await orDiagnostic(call, file, inspect(call, file, { kind: 'admits' }));
    all.diagnostics.push(...(examined.diagnostics ?? []));
    if (examined.kind !== 'admits') continue;
    const found = examined.proofs.map((proof) => ({ file, ...proof }));
    all.proofs = all.proofs
      .filter((proof) => proof.file !== file || !found.some(({ line }) => line === proof.line))
      .concat(found);
    all.broken.push(...(examined.broken ?? []));
    all.obligations.push(...(examined.obligations ?? []));
  }
  if (run) all.proofs.sort((a, b) => files.indexOf(a.file ?? '') - files.indexOf(b.file ?? '') || a.line - b.line);
  const holderOf = await holdersOf(call);
  all.proofs = all.proofs.map((proof) => ({ ...proof, claimedBy: holderOf(proof) }));
  return { kind: 'unproved', ...all, files: files.length, ran: withGoals, uncompiled: run?.uncompiled ?? uncompiled };
}

/** Visits each file, and finds without Rocq those that have not been compiled since they changed. */
export async function glanceAt(
  graph: Graph,
  files: readonly string[],
  visit: (file: string) => void,
): Promise<{ roots: Set<Root>; uncompiled: string[] }> {
  const { snapshot } = graph;
  const [roots, uncompiled] = [new Set<Root>(), [] as string[]];
  const outputFolders = new Map<string, string[]>();
  const outputFoldersOf = (file: string): string[] => {
    const root = graph.readableRoot(file);
    if (root) roots.add(root);
    const places = root?.theory ? [file, inBuildFolder(root.theory.workspace, file)] : [file];
    return places.map(dirname).filter((folder) => snapshot.compiledFiles(folder)[0]);
  };
  for await (const file of paced(files)) {
    visit(file);
    const isCompiledIn = (folder: string): boolean =>
      (snapshot.stat(`${folder}/${basename(file)}o`)?.mtimeMs ?? -1) >= (snapshot.content(file)?.modifiedAt ?? 0);
    if (!remember(outputFolders, dirname(file), () => outputFoldersOf(file)).some(isCompiledIn)) uncompiled.push(file);
  }
  return { roots, uncompiled };
}

export function checksOffBy(roots: Iterable<Root>): Location[] {
  const projectFiles = new Set([...roots].flatMap(({ projectFile }) => projectFile ?? []));
  return [...projectFiles].flatMap(({ path, flags }) =>
    flags.options.filter(isCheckOff).map((option) => ({ file: path, line: 1, text: option.join(' ') })),
  );
}
