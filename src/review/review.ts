// Compares the files on the disk with a revision, by what Rocq makes of both.

import type { Blocked } from '../build/freshness.js';
import type { Graph } from '../build/graph.js';
import { hasErrors, type OverlayBuild, type Placed, recipeOf } from '../build/overlay.js';
import { admittingBroken, BrokenProofs } from '../build/stand-ins.js';
import { type Finding, weakens } from '../messages/meaning.js';
import type { Outcome } from '../messages/outcome.js';
import type { Progress } from '../messages/remarks.js';
import { compare } from './comparison.js';
import { elaborate, type Elaborated } from './elaborated.js';
import type { Revision } from './history.js';
import { Matching } from './matching.js';
import { bySite, newAssumptions } from './new-assumptions.js';
import { settingsChanged } from './settings.js';

interface Side {
  build: OverlayBuild;
  broken: BrokenProofs;
}

/** `files` are those to be reviewed, on either side. Only those that a change reaches are built. */
export async function review(
  disk: OverlayBuild,
  revision: Revision,
  files: readonly string[],
  progress: (progress: Progress) => void,
): Promise<Omit<Outcome<'reviewed'>, 'since'>> {
  const [old, now] = [sideOf(disk, revision.files), sideOf(disk, new Map())];
  const affected = await affectedAmong(old.build.graph, now.build.graph, files);
  const isIn = ({ build }: Side, file: string): boolean => !!build.graph.snapshot.content(file);
  const [was, is] = await Promise.all(
    [old, now].map((side) => side.build.run(affected.filter((file) => isIn(side, file)))),
  );
  const [before, after, findings]: [Elaborated[], Elaborated[], Finding[]] = [[], [], []];
  for (const [done, file] of affected.entries()) {
    progress({ kind: 'comparing', path: file, done, total: affected.length });
    const [then, today] = [
      await declarationsOn(old, file, was?.get(file)),
      await declarationsOn(now, file, is?.get(file)),
    ];
    findings.push(...breakage(now, file, is?.get(file)));
    if (then && today)
      for (const [list, found] of [
        [before, then],
        [after, today],
      ] as const)
        for (const each of found) list.push(each);
    else if (!('culprit' in (is?.get(file) ?? {})))
      findings.push({
        kind: 'broken',
        file,
        line: 1,
        after: { kind: 'culprit' in (was?.get(file) ?? {}) ? 'didNotBuild' : 'notCompared' },
      });
  }
  const matching = new Matching(before, after);
  const predecessors = new Map(
    before.flatMap((each) =>
      matching.successors.has(each.path) ? [[matching.pathNow(each.path), each] as const] : [],
    ),
  );
  const isReported = ({ kind, file, line }: Finding): boolean =>
    kind === 'now_admitted' && now.broken.in(file).some((proof) => proof.line === line);
  for (const finding of compare(before, matching)) if (!isReported(finding)) findings.push(finding);
  for (const group of bySite(after)) {
    progress({ kind: 'comparing', path: group[0]?.file ?? '' });
    findings.push(...(await newAssumptions({ old: old.build, now: now.build, matching, predecessors }, group)));
  }
  findings.push(...(await settingsChanged(old.build.graph, now.build.graph, files)));
  return {
    kind: 'reviewed',
    files: affected.length,
    compared: before.length,
    findings: findings.sort((a, b) => rankOf(a) - rankOf(b)),
  };
}

/** Causes come before their consequences, and both before what is harmless. */
function rankOf(finding: Finding): number {
  return weakens(finding) ? Number(finding.kind === 'meaning_changed' && (finding.through?.length ?? 0) > 1) : 2;
}

function sideOf(disk: OverlayBuild, files: Revision['files']): Side {
  const broken = new BrokenProofs();
  return { build: disk.with(files, admittingBroken(broken.add)), broken };
}

/** With the changed files that they import, wherever those are. */
async function affectedAmong(old: Graph, now: Graph, files: readonly string[]): Promise<string[]> {
  const affected = new Set<string>();
  for (const graph of [now, old]) {
    const units = await Promise.all(
      files.filter((file) => graph.snapshot.content(file)).map((file) => graph.unit(file)),
    );
    for (const unit of (await graph.closure(units)).order) {
      const reached = (await graph.links(unit)).units.some((link) => affected.has(link.unit.file));
      if (reached || (await recipeOf(old, unit.file)) !== (await recipeOf(now, unit.file))) affected.add(unit.file);
    }
  }
  return [...affected];
}

/** A file that is not there declares nothing. */
async function declarationsOn(
  { build, broken }: Side,
  file: string,
  status: Placed | Blocked | undefined,
): Promise<Elaborated[] | undefined> {
  if (!status) return [];
  return 'culprit' in status
    ? undefined
    : elaborate(
        build,
        file,
        broken.in(file).map(({ line }) => line),
      );
}

function breakage({ broken }: Side, file: string, status: Placed | Blocked | undefined): Finding[] {
  if (!status || !hasErrors(status)) return [];
  if (!('culprit' in status))
    return broken.in(file).map(({ name, line, admits }) => ({
      kind: 'broken',
      file,
      line,
      name,
      after: admits?.find((admit) => admit.broken)?.broken,
    }));
  const [error] = status.diagnostics;
  if (status.culprit === file) return [{ kind: 'broken', file, line: error?.line ?? 1, after: error?.message }];
  return [{ kind: 'broken', file, line: 1, after: { kind: 'doesNotBuild', path: status.culprit } }];
}
