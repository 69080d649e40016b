// Merges a git branch into the working tree, and leaves the commit to the caller.

import type { Graph } from '../build/graph.js';
import type { Gate } from '../compare/gate.js';
import { Fault, keepsChanging } from '../messages/fault.js';
import type { Outcome } from '../messages/outcome.js';
import type { Notice } from '../messages/remarks.js';
import { BranchMerge } from '../refactor/merge/merge.js';
import type { Refactoring } from '../refactor/planning.js';
import { Branches } from '../team/branches.js';
import { lastCommitted, readIncoming } from '../team/incoming.js';
import type { Call } from './call.js';
import { withGate } from './overlays.js';
import { contesting, shown } from './refactoring.js';
import { gitOf } from './reviewing.js';
import { builtAmong, filesUnder } from './survey.js';
import { write } from './writing.js';

export async function mergeBranch(
  call: Call,
  project: string | undefined,
  branch: string,
  dryRun: boolean,
): Promise<Outcome> {
  const folder = await call.folder(project);
  call.isReport = true;
  call.caller.progress({ kind: 'merging', name: branch });
  return contesting(call, dryRun, async (reached) => {
    const { snapshot, services } = call;
    const branches = await Branches.of(gitOf(call), folder, branch);
    if (!branches) return { kind: 'merged', branch, decisions: [], dryRun };
    const { tracked, edited, staged, untracked, unwatched } = await branches.status();
    if (staged.size > 0) throw new Fault('edit_conflict', { kind: 'uncommitted', files: [...staged], areStaged: true });
    const requireCommitted = (paths: readonly string[]): void => {
      const hidden = paths.find((path) => unwatched.has(path));
      if (hidden) throw new Fault('invalid_argument', { kind: 'onlyGitMerges', path: hidden, is: 'unwatched' });
      const files = [...new Set(paths)].filter(
        (path) => edited.has(path) || tracked.has(path) !== !!snapshot.kind(path),
      );
      if (files[0]) throw new Fault('edit_conflict', { kind: 'uncommitted', files });
      for (const path of paths) services.access.requireAllowed(snapshot, path);
    };
    const hasSources = (each: string): boolean => !!filesUnder(call, each, snapshot.unrecorded())[0];
    const { executable, ...read } = await readIncoming(branches, { snapshot, edited, hasSources });
    const theirs = read.sources.filter(({ base, ours, theirs }) =>
      [base, ours].every((each) => each?.path !== theirs?.path || each?.bytes !== theirs?.bytes),
    );
    requireCommitted([...theirs.map(({ path }) => path), ...read.others.merged.keys(), ...executable.keys()]);

    const incoming = { ...read, branch, builtAmong: builtIn.bind(undefined, call), progress: call.caller.progress };
    const committed = await lastCommitted(branches, { snapshot, edited, untracked, hasSources });
    const plan = (gate: Gate): Promise<Refactoring> => new BranchMerge(gate.over(committed), incoming).plan();
    const present = read.sources.flatMap(({ ours }) => (ours && snapshot.kind(ours.path) ? ours.path : []));
    const { outcome, changes } = await withGate(call, present, plan, reached);
    const paths = changes.map(({ path }) => path);
    requireCommitted(paths);
    if (dryRun || outcome.kind !== 'merged') return shown(outcome, changes, dryRun);

    if (!(await branches.isCurrent())) throw keepsChanging(branches.top);
    // Once the files are written, even a call that is cancelled must tell git.
    const git = gitOf(call, new AbortController().signal);
    const onUndone = async (): Promise<Notice[]> =>
      (await branches.abandon(git, paths, executable)) ? [{ kind: 'mergeAbandoned' }] : [];
    await write(call, changes, { isComposed: true, onUndone });
    await branches.begin(git, paths, executable);
    return shown(outcome, changes, false);
  });
}

/** make cannot say whether it would build a file that is not saved yet, so that counts unless a list leaves it out. */
async function builtIn(call: Call, graph: Graph, files: readonly string[]): Promise<string[]> {
  const units = await Promise.all(files.map((file) => graph.unit(file)));
  const built = await builtAmong(graph, units);
  const isNamed = (file: string): boolean | undefined => {
    const listed = graph.root(file).projectFile?.listed;
    return listed?.[0] ? listed.includes(file) : undefined;
  };
  return units
    .filter((unit) => built.includes(unit) || (isNamed(unit.file) ?? (unit.plan && !call.snapshot.kind(unit.file))))
    .map(({ file }) => file);
}
