// What a report needs beyond the tools' own results: the graph of declarations, the build's times, and old sources.

import { auxOf } from '../build/aux-file.js';
import { BrokenProofs, leavingOutBroken } from '../build/broken-proofs.js';
import { timeKeyOf, withPaths } from '../build/estimates.js';
import type { Graph } from '../build/graph.js';
import type { Unit } from '../build/unit.js';
import { Tables } from '../declarations/tables.js';
import type { Blueprint } from '../messages/blueprint.js';
import { isError } from '../messages/findings.js';
import { remember } from '../messages/remember.js';
import { changedSince } from '../review/history.js';
import { WorkingTree } from '../review/working-tree.js';
import type { Bytes } from '../syntax/source.js';
import type { Failure } from '../team/blueprint-nodes.js';
import { graphOf } from '../team/blueprint.js';
import type { Call } from './call.js';
import { generateSources } from './generated.js';
import { tableServices, withOverlay } from './overlays.js';
import { gitOf } from './reviewing.js';
import { builtAmong, unitsUnder } from './survey.js';

export async function blueprintOf(
  call: Call,
  project: string | undefined,
  theorems: readonly string[],
): Promise<Blueprint> {
  const folder = await call.folder(project);
  return call.retryOnChange(async () => {
    const [broken, found] = [new BrokenProofs(), new Map<string, readonly Failure[]>()];
    const fallback = leavingOutBroken((file, outcome) => {
      // Later it is asked about parts of the file, for the tables of sealed modules.
      if (found.has(file)) return;
      broken.add(file, outcome);
      found.set(file, outcome.broken ?? []);
    });
    return withOverlay(call, { fallback, describes: true }, async (disk) => {
      const units = await builtAmong(disk.graph, (await unitsUnder(call, disk.graph, folder)).units);
      const files = units.map(({ file }) => file);
      const generated = await generateSources(call, disk.graph, files);
      const build = generated.size > 0 ? disk.with(generated) : disk;
      const statuses = await build.run(files);
      const { diagnostics } = broken.among(statuses);
      // What stops a file even without its broken parts, such as a section that it leaves open.
      const stops = [...statuses.values()].flatMap((status) => ('culprit' in status ? status.diagnostics : []));
      const errors = [...diagnostics, ...stops].filter((each) => isError(each) && !each.proof);
      // An error at the end of a file has no place, and is no item's.
      const failures = (file: string): Failure[] => [
        ...(found.get(file) ?? []),
        ...(found.get(file)?.[0] ? [] : diagnostics.filter((each) => each.file === file && each.span)),
      ];
      const graph = await graphOf(new Tables(tableServices(call), build), files, failures, theorems);
      const { order } = await build.graph.closure(await Promise.all(files.map((file) => build.graph.unit(file))));
      const roots = new Map<string, string[]>();
      for (const { root, file } of order) remember(roots, root.folder, () => []).push(file);
      const listed = [...roots].map(([each, own]) => ({ folder: each, files: own }));
      return { folder, errors, ...graph, roots: listed, ...(await timesOf(call, build.graph, order)) };
    });
  });
}

/** The compiler notes its time beside a file that it compiles, and the store has that of one which it has kept. */
async function timesOf(
  { services }: Call,
  graph: Graph,
  order: readonly Unit[],
): Promise<Pick<Blueprint, 'times' | 'untimed' | 'longestPath'>> {
  const jobs = new Map<Unit, { ms: number; needs: Unit[] }>();
  for (const unit of order) {
    const [, seconds] =
      /^0 0 vo_compile_time "([\d.]+)"/m.exec(auxOf(graph.snapshot.renewed(), unit.output) ?? '') ?? [];
    const ms = seconds ? Number(seconds) * 1000 : (await services.store?.get('time', timeKeyOf(unit)))?.ms;
    jobs.set(unit, { ms: ms ?? 0, needs: (await graph.links(unit)).units.map((link) => link.unit) });
  }
  const paths = withPaths(jobs);
  const longestOf = (some: readonly Unit[]): Unit | undefined =>
    some.toSorted((a, b) => (paths.get(b)?.pathMs ?? 0) - (paths.get(a)?.pathMs ?? 0))[0];
  const timed = (unit: Unit): Blueprint['times'][number] => ({ file: unit.file, ms: jobs.get(unit)?.ms ?? 0 });
  const longestPath: Blueprint['longestPath'] = [];
  for (let unit = longestOf(order); unit;) {
    const last = unit;
    longestPath.push(timed(last));
    unit = longestOf(order.slice(order.indexOf(last) + 1).filter((each) => jobs.get(each)?.needs.includes(last)));
  }
  const times = order.map(timed).filter(({ ms }) => ms > 0);
  return {
    times: times.sort((a, b) => b.ms - a.ms),
    untimed: order.length - times.length,
    longestPath: times[0] ? longestPath : [],
  };
}

/** The sources that differ from those where `since` and `HEAD` parted, as they were and as they are. */
export async function sourcesSince(
  call: Call,
  folder: string,
  since: string,
): Promise<Map<string, { before?: Bytes; after?: Bytes }>> {
  const git = gitOf(call);
  const { files } = await changedSince(git, folder, (await WorkingTree.of(git, folder, since)).commit);
  return new Map([...files].map(([file, before]) => [file, { before, after: call.snapshot.content(file)?.bytes }]));
}
