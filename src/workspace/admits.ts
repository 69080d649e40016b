// Lists and closes the unfinished proofs of every root below a folder.

import { setImmediate as breathe } from 'node:timers/promises';
import { errorAt } from '../build/compiler-output.js';
import { Fault } from '../messages/fault.js';
import type { Operations } from '../messages/request.js';
import {
  closedSummary,
  counted,
  type Diagnostic,
  type Location,
  type ProofEntry,
  type Result,
  verdict,
} from '../messages/result.js';
import { Reading } from '../project/evidence.js';
import { unprovedIn } from '../syntax/outline.js';
import { fromBuffer } from '../syntax/source.js';
import { inspect } from './ask.js';
import type { Call } from './call.js';
import { editProof } from './editing.js';
import { filesUnder, unitsUnder } from './survey.js';

const BUSY_MS = 20;

const unproved = new Reading((content, path) => unprovedIn(fromBuffer(content), path));

/** One file's fault becomes a diagnostic, so that the other files are still served. */
async function forFile(call: Call, file: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Fault) || call.caller.signal.aborted) throw error;
    return { status: 'rejected', summary: error.message, diagnostics: [errorAt(file, 1, error.message)] };
  }
}

export async function listAdmits(call: Call, project: string | undefined, withGoals: boolean): Promise<Result> {
  const files = filesUnder(call, await call.folder(project));
  const [proofs, axioms, diagnostics]: [ProofEntry[], Location[], Diagnostic[]] = [[], [], []];
  let breathed = performance.now();
  for (const file of files) {
    const found = unproved.get(file, call.evidence) ?? { proofs: [], axioms: [] };
    const examined =
      withGoals && found.proofs.length > 0
        ? await forFile(call, file, () => inspect(call, file, { kind: 'admits' }))
        : undefined;
    for (const proof of found.proofs)
      proofs.push({ ...proof, ...examined?.proofs?.find(({ line }) => line === proof.line) });
    axioms.push(...found.axioms);
    diagnostics.push(...(examined?.diagnostics ?? []));
    if (performance.now() - breathed > BUSY_MS) breathed = await breathe().then(() => performance.now());
  }
  const summary = `${counted(proofs.length, 'unfinished proof')} and ${counted(axioms.length, 'axiom')} in ${counted(files.length, 'file')}.`;
  return { status: verdict(diagnostics), summary, proofs, axioms, diagnostics };
}

/** Dependents come before their dependencies, so that no edit makes a library stale that is still to be loaded. */
export async function closeProjectAdmits(
  call: Call,
  project: string | undefined,
  request: Operations['close'],
  dryRun: boolean,
): Promise<Result> {
  const graph = call.graph();
  const { units, diagnostics } = await unitsUnder(call, graph, await call.folder(project));
  const wanted = new Set(units.filter(({ file }) => unproved.get(file)?.proofs.length));
  const order = (await graph.closure([...wanted])).order.filter((unit) => wanted.has(unit)).reverse();
  const results: Result[] = [];
  for (const [done, { file }] of order.entries()) {
    call.caller.progress({ message: `Closing admits in ${file}`, done, total: order.length });
    results.push(await forFile(call, file, () => editProof(call, file, { kind: 'close', ...request }, dryRun)));
  }
  const all = <K extends 'solved' | 'suggestions' | 'admits' | 'diagnostics' | 'notices'>(
    key: K,
  ): NonNullable<Result[K]> => results.flatMap((result): unknown[] => result[key] ?? []) as NonNullable<Result[K]>;
  diagnostics.push(...all('diagnostics'));
  const [solved, admits] = [all('solved'), all('admits')];
  const seen = [...solved, ...admits].map(({ hash }) => hash);
  const unmatched = request.hashes?.filter((address) => !seen.some((hash) => address.toLowerCase().includes(hash)));
  const closed = `${counted(solved.length, 'admit')} in ${counted(order.length, 'file')}`;
  return {
    status: verdict(diagnostics),
    summary: closedSummary(closed, admits.length, unmatched ?? []),
    solved,
    admits,
    suggestions: all('suggestions'),
    diagnostics,
    notices: all('notices'),
  };
}
