// Reviews what has changed below a folder since a git revision, which is checked out and opened like any workspace.

import { Graph } from '../build/graph.js';
import { admittingBroken, BrokenProofs } from '../build/broken-proofs.js';
import type { Unit } from '../build/unit.js';
import { unlistedImports } from '../build/unlisted.js';
import { Tables } from '../declarations/tables.js';
import type { Snapshot } from '../files/snapshot.js';
import type { Diagnostic } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import type { Finding } from '../messages/review.js';
import { isWithin } from '../process/paths.js';
import { ownSources } from '../project/links.js';
import { borrowingFor } from '../review/borrowing.js';
import type { Checkout } from '../review/checkout.js';
import { Git } from '../review/git.js';
import { review, type Reviewed } from '../review/review.js';
import { WorkingTree } from '../review/working-tree.js';
import type { Bytes } from '../syntax/source.js';
import { Call } from './call.js';
import { generateSources } from './generated.js';
import { noLongerChecked } from './left-out.js';
import { tableServices, withOverlay } from './overlays.js';
import { builtAmong, filesUnder, goneUnder, unitsAmong } from './survey.js';

interface Opened {
  /** It has the sources that dune has `generated`. */
  graph: Graph;
  generated: Map<string, Bytes>;
  units: Unit[];
  built: Unit[];
  diagnostics: Diagnostic[];
}

export async function reviewChanges(call: Call, project: string | undefined, since: string): Promise<Outcome> {
  const folder = await call.folder(project);
  const { checkouts, supervisor } = call.services;
  call.followsEdits = true;
  return call.retryOnChange(async () => {
    // make may write, and start the call over, before the revision is checked out.
    const now = await open(call, call.graph(), folder, filesUnder(call, folder));
    const tree = await WorkingTree.of(gitOf(call), folder, since);
    const { loan, findings } = await borrowingFor(tree, now.graph, now.built);
    return checkouts.with(call.snapshot, tree, loan, async (checkout) => {
      const { borrowed, scratch } = checkout;
      if (borrowed[0]) call.notices.push({ kind: 'borrowed', files: borrowed });
      const outcome = await compareWith(call, tree, checkout, folder, now).finally(() => supervisor.forget(scratch));
      return { ...outcome, since: tree.commit, findings: [...(await findings(borrowed)), ...outcome.findings] };
    });
  });
}

export function gitOf({ services, caller }: Call, signal = caller.signal): Git {
  return new Git(services.children, signal);
}

async function open(call: Call, disk: Graph, folder: string, files: readonly string[]): Promise<Opened> {
  const generated = await generateSources(call, disk, files);
  const { units, diagnostics } = await unitsAmong(disk, folder, files);
  await disk.closure(units);
  const graph = generated.size > 0 ? disk.with(generated) : disk;
  const all = await Promise.all(
    [...units.map(({ file }) => file), ...generated.keys()].map((file) => graph.unit(file)),
  );
  return { graph, generated, units: all, built: await builtAmong(graph, all), diagnostics };
}

/** The settings and permissions of today's folders hold for their copies. */
function openCopy(
  { services, caller }: Call,
  { copyOf, original, scratch }: Checkout,
  folder: string,
): Promise<Opened> {
  const { toolchains, dune, make, access } = services;
  const config = Object.fromEntries(
    Object.entries(services.config).flatMap(([path, each]) => [[path, each] as const, [scratch + path, each] as const]),
  );
  const mayRun = (snapshot: Snapshot, makefile: string): boolean => services.mayRun(snapshot, original(makefile));
  const copying = new Call(services, caller);
  return copying.retryOnChange(() => {
    const { snapshot } = copying;
    const files = ownSources(snapshot, copyOf(folder), config).filter((file) =>
      access.allows(snapshot, original(file)),
    );
    return open(
      copying,
      new Graph({ config, toolchains, dune, make, mayRun }, snapshot, caller.signal),
      copyOf(folder),
      files,
    );
  });
}

async function compareWith(
  call: Call,
  tree: WorkingTree,
  checkout: Checkout,
  folder: string,
  now: Opened,
): Promise<Reviewed> {
  const { copyOf, original } = checkout;
  // Where both make and dune could build, the copy takes the one that today's tree has, or else every file would differ.
  for (const { root, plan } of now.units) if (root.theory && plan) call.services.make.claimed.add(copyOf(root.folder));
  const old = await openCopy(call, checkout, folder);
  const pathsOf = (units: readonly Unit[]): string[] => units.map(({ file }) => original(file));
  const built = { old: new Set(pathsOf(old.built)), now: new Set(pathsOf(now.built)) };
  const isEdited = (file: string): boolean =>
    old.graph.snapshot.content(copyOf(file))?.digest !== now.graph.snapshot.content(file)?.digest;
  for (const file of await noLongerChecked(call, { old, now }, checkout, isEdited)) built.now.delete(file);
  const links = await Promise.all([old, now].flatMap(({ graph, units }) => units.map((unit) => graph.links(unit))));
  const loaded = new Set(links.flatMap(({ inputs }) => Object.keys(inputs).map(original)));
  // Of the files that no project builds, only those count whose text has changed, and that are not part of another.
  const files = [...new Set(pathsOf([...now.units, ...old.units]))].filter(
    (file) =>
      built.old.has(file) ||
      ((built.now.has(file) || (isEdited(file) && !loaded.has(file))) &&
        !(call.snapshot.kind(file) && tree.isIgnored(file))),
  );
  const strays = (await old.graph.closure(old.built)).order.filter(({ file }) => isWithin(checkout.top, file));
  const broken = new BrokenProofs();
  const { outcome } = await withOverlay(call, { fallback: admittingBroken(broken.add), describes: true }, (disk) => {
    const build = now.generated.size > 0 ? disk.with(now.generated) : disk;
    const builds = {
      old: new Tables(tableServices(call), build.ofCopy(old.graph, original, admittingBroken()), original),
      now: new Tables(tableServices(call), build),
      inOld: copyOf,
      progress: call.caller.progress,
    };
    return review(builds, { files, built, broken });
  });
  const unread = [
    ...now.diagnostics,
    ...goneUnder(call, folder, now.units),
    ...(await unlistedImports(now.graph, now.built)),
    ...old.diagnostics.map(({ file }) => ({
      file: original(file),
      line: 1,
      message: { kind: 'didNotBuild' as const },
    })),
    ...strays.slice(0, 1).map(({ file }) => ({ file, line: 1, message: { kind: 'readsToday' as const } })),
  ].map(({ file, line, message }): Finding => ({ kind: 'broken', file, line, after: message }));
  return { ...outcome, findings: [...unread, ...outcome.findings] };
}
