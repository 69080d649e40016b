// Compares the files on the disk with a revision, by what Rocq makes of both.

import type { BrokenProofs } from '../build/broken-proofs.js';
import { type Affected, buildAffected, type Builds, compareBuilds, type Comparison } from '../compare/builds.js';
import { EXTRACTION } from '../compare/extraction.js';
import { findingsOf } from '../compare/findings.js';
import type { Outcome } from '../messages/outcome.js';
import { remember } from '../messages/remember.js';
import { affecting, type Finding, weakens } from '../messages/review.js';
import { boundsAdded } from './bounds.js';
import { flagsChanged, sentencesChanged } from './settings.js';

export interface Scope {
  /** The files to be reviewed, of either side. */
  files: readonly string[];
  /** Those that their projects built, and those that they build. */
  built: { old: ReadonlySet<string>; now: ReadonlySet<string> };
  /** Told what today's build has found broken. */
  broken: BrokenProofs;
}

export type Reviewed = Omit<Outcome<'reviewed'>, 'since'>;

export async function review(
  builds: Builds,
  { files, built, broken }: Scope,
): Promise<{ outcome: Reviewed; comparison: Comparison }> {
  const affected = await buildAffected(builds, files);
  const comparison = await compareBuilds(builds, affected);
  const { before, after, matching, differences, others } = comparison;
  const failures = breakage(affected, builds, broken);
  const bounds = await boundsAdded(builds, comparison);
  const findings = findingsOf(differences, matching).filter(({ kind, file, line, affects }) => {
    if (kind === 'proof_changed' && !affects) return !bounds.some((each) => each.file === file && each.line === line);
    // A broken proof is admitted so that the build can go on.
    const failure = kind === 'now_admitted' && failures.find((each) => each.file === file && each.line === line);
    return !failure || !Object.assign(failure, { affects });
  });
  const homes = [
    ...files.flatMap((file) => (builds.now.build.graph.snapshot.content(file) ? [[file, file]] : [])),
    ...[...matching.pairs].map((pair) => pair.map(({ origin }) => origin.file)),
  ];
  const reviewed = new Set(files);
  const unbuilt = new Set(
    homes.flatMap(([old = '', now = '']) =>
      built.old.has(old) && reviewed.has(now) && !built.now.has(now) ? [now] : [],
    ),
  );
  const sentences = sentencesChanged(before, after, matching);
  const all = [
    ...failures,
    ...findings,
    ...others.filter(({ name }) => name !== EXTRACTION || !sentences.some(({ kind }) => kind === 'meaning_changed')),
    ...sentences,
    ...bounds,
    ...(await flagsChanged(builds, affected)),
    ...[...unbuilt].map((file): Finding => ({ kind: 'removed', file, line: 1, after: { kind: 'leftOutOfBuild' } })),
  ];
  const outcome: Reviewed = {
    kind: 'reviewed',
    files: affected.length,
    compared: before.reduce((sum, { declarations }) => sum + declarations.length, 0),
    findings: [...all.filter(weakens), ...all.filter((each) => !weakens(each))],
  };
  return { outcome, comparison };
}

/** One finding for each broken proof, and one for each file that stops others, with those folded under it. */
function breakage(affected: readonly Affected[], { old }: Builds, broken: BrokenProofs): Finding[] {
  const stopped = new Map<string, { finding: Finding; files: Set<string> }>();
  for (const { file, was, is } of affected) {
    const blocked = is && 'culprit' in is ? is : was && 'culprit' in was && was;
    if (!blocked) continue;
    const [culprit, [error]] = [old.original(blocked.culprit), blocked.diagnostics];
    const cause =
      blocked === is
        ? { line: error?.line ?? 1, after: error?.message }
        : { line: 1, after: { kind: 'didNotBuild' as const } };
    const { files } = remember(stopped, culprit, () => ({
      finding: { kind: 'broken' as const, file: culprit, ...cause },
      files: new Set<string>(),
    }));
    if (file !== culprit) files.add(file);
  }
  const proofs = affected.flatMap(({ file, is }) =>
    is && !('culprit' in is) && is.errors ? broken.in(file).map((proof) => ({ ...proof, file })) : [],
  );
  return [
    ...[...stopped.values()].map(({ finding, files }) => ({ ...finding, affects: affecting([...files]) })),
    ...proofs.map(({ file, name, line, admits }): Finding => ({
      kind: 'broken',
      file,
      line,
      name,
      after: admits?.find((admit) => admit.broken)?.broken,
    })),
  ];
}
