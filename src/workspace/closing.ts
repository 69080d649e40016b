// The job that closes the admits of a file, or of every root below a folder.

import { basename } from 'node:path';
import { unprovedOf } from '../build/source.js';
import { requireWritable } from '../files/change-set.js';
import { Fault } from '../messages/fault.js';
import { type AdmitReport, type Diagnostic, errorAt, type Location, type Solved } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import { abbreviates } from '../syntax/names.js';
import { checksOffBy, filesToRun, glanceAt } from './admits.js';
import type { Call } from './call.js';
import { type CloseOptions, FileClosing, nothingClosed } from './file-closing.js';
import { Job } from './job.js';
import { filesUnder } from './survey.js';

type Request = CloseOptions & { budgetMs?: number };

export async function closeFileAdmits(
  call: Call,
  spelling: string,
  { budgetMs, ...options }: Request,
): Promise<Outcome> {
  const file = await call.file(spelling);
  if (!options.dryRun) requireWritable(call.snapshot.realPath(file));
  return Job.run(call, { tool: 'close_admits', path: file, budgetMs }, async (job) => {
    const closing = new FileClosing(file, options);
    job.soFar = () => closing.outcome ?? nothingClosed();
    const diagnostics = await closeAll(call, job, [closing], () => call.changes.length > 0);
    const outcome = job.soFar();
    return {
      ...outcome,
      ...ending(call, job, [closing], outcome),
      diagnostics: [...(outcome.diagnostics ?? []), ...diagnostics],
    };
  });
}

/** Dependents come before their dependencies, so that no edit makes a library stale that is still to be loaded. */
export async function closeProjectAdmits(
  call: Call,
  project: string | undefined,
  { budgetMs, ...options }: Request,
): Promise<Outcome> {
  const folder = await call.folder(project);
  return Job.run(call, { tool: 'close_admits', path: folder, budgetMs }, async (job) => {
    const found = await job.step((step) => filesToRun(step, folder));
    const files = found?.toRun.toReversed() ?? filesUnder(call, folder);
    const closings = files.map((file) => new FileClosing(file, options));
    job.soFar = () => together(closings);
    const diagnostics = await closeAll(call, job, closings, () => true);
    const outcome = together(closings);
    const end = ending(call, job, closings, outcome);
    const checksOff: Location[] = [];
    const { roots } = await glanceAt(call.graph(), filesUnder(call, folder), (file) =>
      checksOff.push(...unprovedOf(call.snapshot, file).checksOff),
    );
    const seen = [...outcome.solved, ...outcome.admits].map(({ hash }) => hash);
    const isUnknown = (address: string): boolean =>
      !job.stopped && !seen.some((hash) => address.toLowerCase().includes(hash));
    return {
      ...outcome,
      ...end,
      files: found?.toRun.length ?? 0,
      checksOff: [...checksOff, ...checksOffBy(roots)],
      uncompiled: found?.uncompiled,
      unknownHashes: options.hashes?.filter(isUnknown) ?? [],
      diagnostics: [...(found?.diagnostics ?? []), ...(outcome.diagnostics ?? []), ...diagnostics],
    };
  });
}

/** Each file is one step of undo. A fault ends the call, or if it `goesOn` only that file, and becomes a diagnostic. */
async function closeAll(
  call: Call,
  job: Job,
  closings: readonly FileClosing[],
  goesOn: () => boolean,
): Promise<Diagnostic[]> {
  const diagnostics: Diagnostic[] = [];
  const waiting = new Map(closings.map((each) => [each, each.notReached(call.snapshot.unrecorded()).length]));
  for (const closing of closings) {
    call.together = [];
    while (!closing.isDone && !job.stopped) {
      waiting.set(closing, closing.notReached(call.snapshot.renewed()).length);
      const done = closings.reduce((sum, { visited }) => sum + visited.size, 0);
      const total = [...waiting.values()].reduce((sum, count) => sum + count, done);
      job.advance({ kind: 'closingAdmits', path: closing.file, done, total });
      try {
        await job.step((step) => closing.slice(step, job.leftMs / 3));
      } catch (error) {
        if (!(error instanceof Fault) || call.caller.signal.aborted || !goesOn()) throw error;
        diagnostics.push(errorAt(closing.file, 1, error.reason));
        closing.isDone = true;
      }
    }
    waiting.delete(closing);
  }
  return diagnostics;
}

/** From here on the call depends on its files as the job has left them. */
function ending(
  call: Call,
  { stopped }: Job,
  closings: readonly FileClosing[],
  outcome: Outcome,
): Pick<Outcome, 'stopped' | 'notReached'> & { admits?: AdmitReport[] } {
  call.snapshot = call.snapshot.renewed();
  for (const { file } of closings) call.snapshot.content(file);
  if (closings.every(({ isDone }) => isDone)) return {};
  const notReached = closings.flatMap((each) => each.notReached(call.snapshot));
  const isReached = ({ file, proof }: AdmitReport): boolean =>
    !notReached.some((each) => each.file === file && each.name === proof);
  return { stopped, notReached, ...(outcome.kind === 'closedAdmits' && { admits: outcome.admits.filter(isReached) }) };
}

function together(closings: readonly FileClosing[]): Outcome<'closedAdmits'> {
  const outcomes = closings.flatMap(({ outcome }) => outcome ?? []);
  const served = outcomes.filter((outcome) => outcome.kind === 'closedAdmits');
  const [solved, admits] = [served.flatMap((each) => each.solved), served.flatMap((each) => each.admits)];
  const broken = served.flatMap((each) => each.broken ?? []);
  return {
    ...nothingClosed(),
    solved: withoutClosedSince(solved, [...admits.map(({ file, proof }) => ({ file, name: proof })), ...broken]),
    admits,
    suggestions: served.flatMap((each) => each.suggestions),
    removed: served.flatMap((each) => each.removed),
    broken,
    obligations: served.flatMap((each) => each.obligations ?? []),
    diagnostics: outcomes.flatMap((each) => each.diagnostics ?? []),
    notices: served.flatMap((each) => each.notices ?? []),
  };
}

/** A lemma that the same call went on to prove, in a dependency, counts only for what it rests on itself. */
function withoutClosedSince(solved: readonly Solved[], open: readonly Partial<Location>[]): Solved[] {
  const closed = solved.filter(({ file, proof }) => !open.some((each) => each.file === file && each.name === proof));
  const beneath = (path: string, user: Solved): string[] => {
    const [lemma, ...others] = closed.filter(({ file, proof }) =>
      abbreviates(`${basename(file, '.v')}.${proof}`, path),
    );
    const isLater =
      lemma && solved.indexOf(lemma) > solved.indexOf(user) && others.every(({ file }) => file === lemma.file);
    return isLater && !lemma.unexamined ? (lemma.admitted ?? []).flatMap((each) => beneath(each, lemma)) : [path];
  };
  return solved.map((each) => {
    const admitted = [...new Set(each.admitted?.flatMap((path) => beneath(path, each)))];
    return { ...each, admitted: admitted[0] ? admitted : undefined };
  });
}
