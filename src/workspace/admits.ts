// Lists and closes the unfinished proofs of every root below a folder.

import { setImmediate as breathe } from 'node:timers/promises';
import { memoized } from '../files/snapshot.js';
import { Fault } from '../messages/fault.js';
import { errorAt } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import type { Operations } from '../messages/request.js';
import { unprovedIn } from '../syntax/outline.js';
import { encode } from '../syntax/source.js';
import { inspect } from './ask.js';
import type { Call } from './call.js';
import { editProof } from './editing.js';
import { filesUnder, unitsUnder } from './survey.js';

const BUSY_MS = 20;

const unprovedOf = memoized((snapshot, file) => unprovedIn(snapshot.content(file)?.bytes ?? encode(''), file));

/** One file's fault becomes a diagnostic, so that the other files are still served. */
function orDiagnostic<T>(call: Call, file: string, work: Promise<T>): Promise<T | Outcome<'blocked'>> {
  return work.catch((error) => {
    if (!(error instanceof Fault) || call.caller.signal.aborted) throw error;
    return { kind: 'blocked', diagnostics: [errorAt(file, 1, error.reason)] };
  });
}

export async function listAdmits(call: Call, project: string | undefined, withGoals: boolean): Promise<Outcome> {
  const files = filesUnder(call, await call.folder(project));
  const all: Outcome<'unproved'> = { kind: 'unproved', files: files.length, proofs: [], axioms: [], diagnostics: [] };
  let breathed = performance.now();
  for (const file of files) {
    const { proofs, axioms } = unprovedOf(call.snapshot, file);
    const examined =
      withGoals && proofs.length > 0
        ? await orDiagnostic(call, file, inspect(call, file, { kind: 'admits' }))
        : undefined;
    const entries = examined?.kind === 'admits' ? examined.proofs : [];
    for (const proof of proofs) all.proofs.push({ ...proof, ...entries.find(({ line }) => line === proof.line) });
    all.axioms.push(...axioms);
    all.diagnostics?.push(...(examined?.diagnostics ?? []));
    if (performance.now() - breathed > BUSY_MS) breathed = await breathe().then(() => performance.now());
  }
  return all;
}

/** Dependents come before their dependencies, so that no edit makes a library stale that is still to be loaded. */
export async function closeProjectAdmits(
  call: Call,
  project: string | undefined,
  request: Operations['closeAdmits'],
  dryRun: boolean,
): Promise<Outcome> {
  const graph = call.graph();
  const { units, diagnostics } = await unitsUnder(call, graph, await call.folder(project));
  const wanted = new Set(units.filter(({ file }) => unprovedOf(call.snapshot, file).proofs.length > 0));
  const order = (await graph.closure([...wanted])).order.filter((unit) => wanted.has(unit)).reverse();
  const outcomes = [];
  for (const [done, { file }] of order.entries()) {
    call.caller.progress({ kind: 'closingAdmits', path: file, done, total: order.length });
    outcomes.push(await orDiagnostic(call, file, editProof(call, file, { kind: 'closeAdmits', ...request }, dryRun)));
  }
  const served = outcomes.filter((outcome) => outcome.kind === 'closedAdmits');
  const [solved, admits] = [served.flatMap((each) => each.solved), served.flatMap((each) => each.admits)];
  const seen = [...solved, ...admits].map(({ hash }) => hash);
  return {
    kind: 'closedAdmits',
    files: order.length,
    solved,
    admits,
    suggestions: served.flatMap((each) => each.suggestions),
    unknownHashes:
      request.hashes?.filter((address) => !seen.some((hash) => address.toLowerCase().includes(hash))) ?? [],
    diagnostics: [...diagnostics, ...outcomes.flatMap((each) => each.diagnostics ?? [])],
    notices: served.flatMap((each) => each.notices ?? []),
  };
}
