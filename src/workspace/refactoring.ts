// Edits to many files: planned and tried in an overlay, and then written as one.

import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { admittingBroken } from '../build/stand-ins.js';
import type { Change } from '../files/change-set.js';
import type { Outcome } from '../messages/outcome.js';
import { planRename, type RenameRequest } from '../refactor/rename.js';
import type { Refactoring, Repository } from '../refactor/trial.js';
import { decode } from '../syntax/source.js';
import type { Call } from './call.js';
import { dependentUnits } from './dependents.js';
import { withOverlay } from './overlays.js';
import { withListings, write } from './writing.js';

export async function renameSymbol(call: Call, request: RenameRequest, dryRun: boolean): Promise<Outcome> {
  const file = await call.file(request.file);
  return refactor(call, dryRun, (repository) => planRename(repository, { ...request, file }));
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
export async function conclude(
  call: Call,
  { outcome, changes: planned }: Refactoring,
  dryRun: boolean,
): Promise<Outcome> {
  const changes = withListings(call, planned);
  const changed = changes.map(({ path }) => path);
  for (const path of changed.filter((each) => each.endsWith('.v'))) await call.file(path);
  if (dryRun) return { ...outcome, changed, dryRun, diff: changes.map(diffOf).join('') };
  await call.services.locks.inTurn(
    changed.map((path) => call.snapshot.realPath(path)),
    () => write(call, changes),
  );
  return { ...outcome, changed };
}

function diffOf({ path, before, after }: Change): string {
  const [old, text] = [decode(before ?? ''), decode(after ?? '')];
  return createTwoFilesPatch(before === undefined ? '/dev/null' : path, path, old, text, undefined, undefined, {
    context: 1,
    headerOptions: FILE_HEADERS_ONLY,
  });
}
