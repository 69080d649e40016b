// Turns an outcome or a fault into a result.

import { Fault } from '../../messages/fault.js';
import type { Outcome } from '../../messages/outcome.js';
import type { Progress } from '../../messages/remarks.js';
import { succeeded } from '../../workspace/verdict.js';
import type { Fields, Presenters, Result } from '../fields.js';
import { counted, forValues, joined } from '../wording/phrases.js';
import { explain } from '../wording/problems.js';
import { activityOf, adviceOf } from '../wording/remarks.js';
import { CHANGES } from './changes.js';
import { CHECKS } from './checks.js';
import { PROOFS } from './proofs.js';
import { QUERIES } from './queries.js';
import { TEAM } from './team.js';
import { VERIFICATION } from './verification.js';

/** These are steps of other outcomes, and no tool ends in one. */
const step = (): Fields => ({ summary: '' });

const PRESENTERS: Presenters = {
  admits: step,
  resolved: step,
  examined: step,
  restated: step,
  bindings: step,
  surveyed: step,
  sectionArguments: step,
  pruned: step,
  repairedFile: step,
  ...PROOFS,
  ...QUERIES,
  ...CHECKS,
  ...VERIFICATION,
  ...CHANGES,
  ...TEAM,
};

const STOPPED = { cancel: 'The job was cancelled.', budget: 'The budget ran out.' };

function fieldsOf<K extends Outcome['kind']>(outcome: Outcome<K>): ReturnType<Presenters[K]> {
  return PRESENTERS[outcome.kind](outcome) as ReturnType<Presenters[K]>;
}

export function present(outcome: Outcome): Result {
  const { diagnostics, checked, unchecked, added, undone, dryRun, stateId, changed, diff, reopened } = outcome;
  const [fields, { notReached }] = [fieldsOf(outcome), outcome];
  const proofs = notReached?.filter(({ name }) => name).length ?? 0;
  const files = (notReached?.length ?? 0) - proofs;
  const summary = joined([
    dryRun && 'Dry run, so nothing was written.',
    added && `Added ${added.name} at line ${added.line}.`,
    added?.counterexample && `Rocq proves it false${forValues(added.counterexample)}.`,
    undone && `Took back ${counted(undone, 'edit')}.`,
    outcome.stopped && STOPPED[outcome.stopped],
    fields.summary,
    notReached?.[0] &&
      `${joined([proofs && counted(proofs, 'proof'), files && counted(files, 'file')], ' and ')} not reached.`,
  ]);
  return {
    status: succeeded(outcome) ? 'ok' : 'rejected',
    line: added?.line,
    ...fields,
    summary,
    checked,
    unchecked,
    changed,
    reopened,
    diff,
    state_id: stateId,
    not_reached: notReached,
    diagnostics: diagnostics?.map(({ hints, span, ...each }) => ({
      ...each,
      span: span && { line: span.line, column: span.column, end_line: span.endLine, end_column: span.endColumn },
      message: explain(each.message),
      hint: adviceOf(hints),
    })),
  };
}

export function failure(error: unknown, isWritten = false): Result {
  const { code, category, reason } = Fault.from(error);
  const message = joined([
    explain(reason),
    isWritten &&
      (typeof reason === 'string' || reason.kind !== 'halfWritten') &&
      'The edit itself is written, so call check_file, and do not repeat the edit.',
  ]);
  return { status: 'error', summary: message, error: { code, category, retryable: category === 'transient', message } };
}

/** `soFar` is what a job has done. */
export function pending(progress: Progress, written: boolean | undefined, soFar?: Outcome, isStopping = false): Result {
  const { line, done, total, counts } = progress;
  const message = activityOf(progress);
  const detail = line ? ` at line ${line}` : counts ? `: ${done} of ${total} ${counts}` : '';
  const stop = isStopping ? 'It is stopping, and first writes what it has found.' : 'Add cancel: true to stop it.';
  const summary = `${message}${detail}. Repeat this same call to wait for its result; nothing is done twice. ${stop}`;
  const solved = written && soFar?.kind === 'closedAdmits' ? soFar.solved : undefined;
  const diagnostics = soFar?.kind === 'built' && soFar.diagnostics?.[0] ? present(soFar).diagnostics : undefined;
  return { status: 'pending', summary, progress: { message, line, done, total }, line, written, solved, diagnostics };
}
