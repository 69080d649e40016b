// Edits to many files: planned and tried in an overlay, and then written as one.

import { dirname } from 'node:path';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { admittingBroken } from '../build/stand-ins.js';
import type { Change } from '../files/change-set.js';
import { unlessLasting } from '../messages/fault.js';
import type { Outcome } from '../messages/outcome.js';
import type { Operation } from '../messages/request.js';
import { cluesFrom } from '../refactor/clues.js';
import { type MoveRequest, planMove } from '../refactor/move.js';
import { planRename, type RenameRequest } from '../refactor/rename.js';
import { Repairs } from '../refactor/repairs.js';
import type { Refactoring, Repository } from '../refactor/trial.js';
import { decode } from '../syntax/source.js';
import { ask } from './ask.js';
import type { Call } from './call.js';
import { dependentUnits } from './dependents.js';
import { inTurn } from './editing.js';
import { withOverlay } from './overlays.js';
import { historyOf } from './reviewing.js';
import { builtAmong, unitsUnder } from './survey.js';
import { withListings, write } from './writing.js';

export async function renameSymbol(call: Call, request: RenameRequest, dryRun: boolean): Promise<Outcome> {
  const file = await call.file(request.file);
  return refactor(call, dryRun, (repository) => planRename(repository, { ...request, file }));
}

export async function moveDeclaration(call: Call, request: MoveRequest, dryRun: boolean): Promise<Outcome> {
  const [file, to] = [await call.file(request.file), await call.file(request.to)];
  return refactor(call, dryRun, (repository) => planMove(repository, { ...request, file, to }));
}

/** `file` limits the repairs to itself, and `project` to what is below it. */
export async function repairProofs(
  call: Call,
  { project, file: spelling, searchMs }: { project?: string; file?: string; searchMs: number },
  dryRun: boolean,
): Promise<Outcome> {
  const file = spelling === undefined ? undefined : await call.file(spelling);
  const folder = file === undefined ? await call.folder(project) : dirname(file);
  if (file) call.read(file);
  call.idempotent = true;
  return call.retryOnChange(async () => {
    const graph = call.graph();
    const { units, diagnostics } = file
      ? { units: [await graph.unit(file)], diagnostics: [] }
      : await unitsUnder(call, graph, folder);
    const files = (file ? units : await builtAmong(graph, units)).map((unit) => unit.file);
    const revision = await unlessLasting(historyOf(call).revision(folder, 'HEAD'));
    const repairs = new Repairs(
      new Set(files),
      { searchMs, ...cluesFrom(call.snapshot, revision) },
      call.caller.progress,
    );
    const { outcome, changes } = await withOverlay(call, repairs.standIn, async (build) =>
      repairs.conclusion(await build.run(files)),
    );
    return conclude(
      call,
      { outcome: { ...outcome, diagnostics: [...diagnostics, ...(outcome.diagnostics ?? [])] }, changes },
      dryRun,
    );
  });
}

export async function extractLemma(
  call: Call,
  spelling: string,
  operation: Operation<'extract'>,
  dryRun: boolean,
): Promise<Outcome> {
  const file = await call.file(spelling);
  return inTurn(call, file, dryRun, async () => {
    const before = call.read(file);
    const { outcome, bytes: after } = await ask(call, { file, edits: true }, operation);
    const changes = after === undefined ? [] : [{ path: file, before, after }];
    if (!dryRun) await write(call, changes);
    return shown(outcome, changes, dryRun);
  });
}

function refactor(
  call: Call,
  dryRun: boolean,
  plan: (repository: Repository) => Promise<Refactoring>,
): Promise<Outcome> {
  return call.retryOnChange(async () => {
    const refactoring = await withOverlay(call, admittingBroken(), (build) => {
      const dependents = async (files: readonly string[]): Promise<string[]> =>
        (await dependentUnits(call, build.graph, files)).map(({ file }) => file);
      return plan({ build, dependents });
    });
    return conclude(call, refactoring, dryRun);
  });
}

/** Writes the changes, or on a dry run shows them. */
async function conclude(call: Call, { outcome, changes: planned }: Refactoring, dryRun: boolean): Promise<Outcome> {
  const changes = withListings(call, planned);
  const changed = changes.map(({ path }) => path);
  for (const path of changed.filter((each) => each.endsWith('.v'))) await call.file(path);
  const paths = changed.map((path) => call.snapshot.realPath(path));
  if (!dryRun) await call.services.locks.inTurn(paths, () => write(call, changes));
  return shown(outcome, changes, dryRun);
}

function shown(outcome: Outcome, changes: readonly Change[], dryRun: boolean): Outcome {
  const changed = changes.map(({ path }) => path);
  return dryRun ? { ...outcome, changed, dryRun, diff: changes.map(diffOf).join('') } : { ...outcome, changed };
}

function diffOf({ path, before, after }: Change): string {
  const [old, text] = [decode(before ?? ''), decode(after ?? '')];
  return createTwoFilesPatch(before === undefined ? '/dev/null' : path, path, old, text, undefined, undefined, {
    context: 1,
    headerOptions: FILE_HEADERS_ONLY,
  });
}
