// One insertion into many proofs: file by file, each after those that it imports, as one step of undo.

import { Fault, isLasting, unlessLasting } from '../messages/fault.js';
import { errorAt } from '../messages/findings.js';
import { mergeInserted, nothingInserted } from '../messages/inserted.js';
import type { Outcome } from '../messages/outcome.js';
import { remember } from '../messages/remember.js';
import type { Operations, Step } from '../messages/request.js';
import type { Call } from './call.js';
import { editProof } from './proof-edits.js';
import { withTodaysProofs } from './repeating.js';

type Request = Omit<Operations['insertSteps'], 'steps'> & { steps: (Step & { file: string })[] };

export async function insertSteps(call: Call, { steps, ...request }: Request): Promise<Outcome> {
  const byFile = new Map<string, Step[]>();
  const byRealPath = new Map<string, string>();
  for (const { file, ...step } of steps) {
    const path = await call.file(file);
    remember(
      byFile,
      remember(byRealPath, call.snapshot.realPath(path), () => path),
      () => [],
    ).push(step);
  }
  const insertIn = (file: string): Promise<Outcome> =>
    editProof(call, file, { kind: 'insertSteps', ...request, steps: byFile.get(file) ?? [] });
  const files = [...byFile.keys()];
  if (!files[1]) return insertIn(files[0] ?? '');

  [call.together, call.followsEdits] = [[], true];
  const partIn = async (file: string): Promise<Outcome<'inserted'>> => {
    const refused = { ...nothingInserted(), refused: byFile.get(file)?.length ?? 0 };
    try {
      const outcome = await insertIn(file);
      if (outcome.kind === 'inserted') return outcome;
      const culprit = outcome.kind === 'blocked' ? outcome.culprit : undefined;
      // A proof that this call has failed to mend must not keep it from mending those of the importers.
      if (culprit && byFile.has(culprit) && !call.options.pastBroken) {
        call.options.pastBroken = true;
        return await partIn(file);
      }
      const cause = culprit ? [errorAt(file, 1, { kind: 'doesNotBuild', path: culprit })] : [];
      return { ...refused, diagnostics: [...cause, ...(outcome.diagnostics ?? [])] };
    } catch (error) {
      // Once one file is written, only a report of each says how things stand, even after a cancellation.
      if (!isLasting(error) && !call.changes[0]) throw error;
      return { ...refused, diagnostics: [errorAt(file, 1, Fault.from(error).reason)] };
    }
  };
  const parts: Outcome<'inserted'>[] = [];
  for (const file of await inBuildOrder(call, files)) parts.push(await partIn(file));
  const outcome = { ...mergeInserted(parts), changed: call.changes.map(({ file }) => file) };
  const disk = call.snapshot.renewed();
  const overtaken = call.changes
    .filter(({ path, after }) => disk.content(path)?.bytes !== after)
    .map(({ file }) => file);
  if (!overtaken[0] || call.caller.signal.aborted) return outcome;
  call.notices.push({ kind: 'changedSince', files: overtaken });
  call.snapshot = disk;
  return withTodaysProofs(call, outcome);
}

function inBuildOrder(call: Call, files: readonly string[]): Promise<string[]> {
  return call.retryOnChange(async () => {
    const graph = call.graph(call.snapshot.unrecorded());
    const units = Promise.all(files.filter((file) => graph.snapshot.content(file)).map((file) => graph.unit(file)));
    // Whatever is wrong with a file is reported when its turn comes.
    const { order = [] } = (await unlessLasting(units.then((some) => graph.closure(some)))) ?? {};
    return [...new Set([...order.map(({ file }) => file).filter((file) => files.includes(file)), ...files])];
  });
}
