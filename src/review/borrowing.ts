// Finds what a checkout's build needs and git does not hold, such as the output of `./configure`.

import { basename, dirname, join } from 'node:path';
import type { Graph } from '../build/graph.js';
import type { Unit } from '../build/unit.js';
import type { Product } from '../build-systems/make/learning.js';
import type { Snapshot } from '../files/snapshot.js';
import { affecting, type Finding } from '../messages/review.js';
import { ancestors } from '../process/paths.js';
import type { Loan } from './checkout.js';
import type { WorkingTree } from './working-tree.js';

export interface Borrowing {
  loan: Loan;
  /** For the sources that git ignores, and for what was borrowed or generated and cannot stand for the revision's. */
  findings: (borrowed: readonly string[]) => Promise<Finding[]>;
}

/** `units` are today's. */
export async function borrowingFor(tree: WorkingTree, graph: Graph, units: readonly Unit[]): Promise<Borrowing> {
  const { snapshot } = graph;
  // What only the graph has, dune has generated.
  const isIgnored = (path: string): boolean => !!snapshot.stat(path) && tree.isIgnored(snapshot.realPath(path));
  // An ignored file that no list names and nothing imports is somebody's experiment.
  const { order } = await graph.closure(units.filter((unit) => !isIgnored(unit.file) || isNamed(unit)));
  const plans = [...new Set(order.flatMap(({ plan }) => plan ?? []))];
  const generated = new Set(plans.flatMap((plan) => plan.generated.map(({ path }) => path)));
  const made = new Set(plans.flatMap(({ inputs, written }) => inputs.filter((path) => !written.includes(path))));
  const links = await Promise.all(order.map((unit) => graph.links(unit)));
  const sources = [...order.map(({ file }) => file), ...links.flatMap(({ inputs }) => Object.keys(inputs))];
  const untracked = [...new Set(sources)].filter((path) => isIgnored(path) && !generated.has(path));
  const settings = new Set(order.flatMap(({ root }) => root.watched));
  const others = [
    ...[...settings].filter((path) => !made.has(path)),
    ...plans.flatMap((plan) => [...plan.generated, ...plan.plugins].flatMap(({ inputs }) => inputs)),
    ...links.flatMap(({ prebuilt, generated }) =>
      prebuilt.filter((path) => !generated.some(({ output }) => output === path)),
    ),
  ];
  const switches = new Set(order.flatMap(({ root }) => [...ancestors(root.folder)].map((each) => join(each, '_opam'))));
  const builds = new Set(order.flatMap(({ theory }) => (theory ? join(theory.workspace, '_build') : [])));
  const loan: Loan = {
    files: [...new Set([...untracked, ...[...others, ...switches].filter(isIgnored)])],
    // A makefile that `coq_makefile` wrote makes itself again, from the revision's own project file.
    stale: [...made].filter((path) => isIgnored(path) && isSelfMade(path, plans, made)),
    settings: [...settings],
    // Where both make and dune could build, this decides for dune.
    folders: [...builds].filter((folder) => snapshot.unrecorded().kind(folder)),
  };
  const ignored = untracked.slice(0, 1).map((file): Finding => ({
    kind: 'untracked',
    file,
    line: 1,
    after: { kind: 'ignoredSource' },
    affects: affecting(untracked.slice(1)),
  }));
  const products = plans.flatMap((plan) => plan.generated);
  return { loan, findings: async (borrowed) => [...ignored, ...(await outdated(tree, snapshot, borrowed, products))] };
}

/** The changes to what a borrowed or a generated file was made from. */
async function outdated(
  tree: WorkingTree,
  snapshot: Snapshot,
  borrowed: readonly string[],
  products: readonly Product[],
): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const file of (borrowed[0] ?? products[0]) ? await tree.changed() : []) {
    const isNamedIn = (script: string): boolean =>
      !file.endsWith('.v') && !!snapshot.text(script)?.includes(basename(file));
    const configures = (path: string): boolean =>
      file.startsWith(`${path}.`) ||
      [...ancestors(dirname(path))]
        .map((folder) => join(folder, 'configure'))
        .some((script) => script === file || isNamedIn(script));
    const isOlder = (path: string): boolean =>
      (snapshot.stat(path)?.mtimeMs ?? 0) < (snapshot.stat(file)?.mtimeMs ?? 0);
    const configured = borrowed.find((path) => snapshot.kind(path) === 'file' && configures(path));
    const stale = products.find(
      ({ path, inputs }) => !inputs.includes(file) && inputs.some(isNamedIn) && isOlder(path),
    )?.path;
    const path = configured ?? stale;
    if (path)
      findings.push({
        kind: 'broken',
        file,
        line: 1,
        after: { kind: configured ? 'configuredFrom' : 'generatedBefore', path },
      });
  }
  return findings;
}

function isNamed({ file, root, plan }: Unit): boolean {
  return !!root.projectFile?.listed.includes(file) || !!plan?.sources?.has(file);
}

/** Any other is written by the Makefile above it, which the revision has. */
function isSelfMade(path: string, plans: readonly { makefile: string }[], made: ReadonlySet<string>): boolean {
  return plans.some(({ makefile }) => made.has(makefile) && dirname(makefile) === dirname(path));
}
