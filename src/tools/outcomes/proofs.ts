// The reply to each outcome of proving.

import type { Attempt } from '../../messages/findings.js';
import type { ProofReport, Reliance } from '../../messages/outcome.js';
import type { Fields, Presenters } from '../fields.js';
import { assignments, counted, joined } from '../wording/phrases.js';
import { explain } from '../wording/problems.js';
import { adviceOf } from '../wording/remarks.js';
import { withLeftovers } from './leftovers.js';

function summaryOf({ name, closedBy, admits, stated }: ProofReport): string {
  if (closedBy) return `${name} is closed: Rocq accepted \`${closedBy}\``;
  if (!stated) return `The statement of ${name} is rejected.`;
  if (admits.length === 0) return `${name} has no goal left, but is not closed.`;
  const broken = admits.filter((admit) => admit.broken).length;
  return `${name} has ${counted(admits.length, 'admit')} left${broken > 0 ? `, ${broken} of them broken` : ''}.`;
}

function withReliance(
  summary: string,
  { admitted, failed, axioms, incomplete }: Reliance = { admitted: [], failed: [] },
): Fields {
  return {
    summary: joined([
      summary,
      failed.length && `It rests on ${failed.join(', ')}, whose ${failed[1] ? 'proofs fail' : 'proof fails'}.`,
      incomplete && 'Not all that it rests on was examined; verify_proof does that.',
    ]),
    uses_admitted: admitted[0] ? admitted : undefined,
    uses_axioms: axioms?.[0] ? axioms : undefined,
    uses_failed: failed[0] ? failed : undefined,
  };
}

function proof(report: ProofReport, summary = summaryOf(report)): Fields {
  const { name, closedBy, admits, goals, reliance } = report;
  return { ...withReliance(summary, reliance), name, closed: !!closedBy, admits, goals };
}

export const PROOFS: Presenters<
  | 'proof'
  | 'focused'
  | 'edited'
  | 'inserted'
  | 'insertionRefused'
  | 'statementRefused'
  | 'tried'
  | 'closedAdmits'
  | 'goals'
> = {
  proof: ({ removed, ...report }) => ({ ...proof(report), removed: removed?.[0] && removed }),
  focused({ line, statement, script, focus: { givenUp, ...focus }, ...report }) {
    return { ...proof(report), line, statement, script, focus: { ...focus, given_up: givenUp } };
  },
  edited({ refused, filled, unfilled, solvers = [], removed, instantiated, ...report }) {
    const summary = joined([
      filled && `Filled ${counted(filled, 'site')}${unfilled ? `; ${unfilled} failed and stayed as they were` : ''}.`,
      refused
        ? `${report.name} has no goal left, but Rocq refuses \`${refused}\`, so it ends in \`Admitted.\``
        : summaryOf(report),
      instantiated && `It sets ${assignments(instantiated)}.`,
      solvers.length && `close_with closed ${counted(solvers.length, 'goal')}, by: ${[...new Set(solvers)].join(' ')}`,
    ]);
    return { ...proof(report, summary), removed: removed?.[0] && removed, instantiated };
  },
  inserted({ proofs, refused, reliance, removed }) {
    const closed = proofs.filter(({ status }) => status === 'proved').length;
    const failures = refused > 0 ? ` ${counted(refused, 'step')} failed and changed nothing.` : '';
    return {
      ...withReliance(`${closed} of ${counted(proofs.length, 'proof')} closed.${failures}`, reliance),
      proofs,
      removed: removed[0] && removed,
    };
  },
  insertionRefused({ culprit, ran, ...report }) {
    const effect = report.added ? 'the stub stays' : 'nothing was written';
    if (culprit === 'header')
      return proof(report, `Under that \`Proof\` sentence the script no longer runs, and ${effect}.`);
    if (culprit === 'terminator') return proof(report, `No goal is left, but Rocq refuses the proof, and ${effect}.`);
    return { ...proof(report, `Rocq rejected the tactic, and ${effect}. ${summaryOf(report)}`), prefix: ran };
  },
  statementRefused: () => ({ summary: 'Rocq rejected the statement, and nothing was written.', admits: [] }),
  tried({ name, goals, attempts }) {
    const count = (outcome: Attempt['outcome']): number => attempts.filter((each) => each.outcome === outcome).length;
    return {
      summary: `Nothing was written. Closing the goal: ${count('closes')}; changing it: ${count('changes')}; doing nothing: ${count('no_progress')}; failing: ${count('fails')}.`,
      name,
      goals,
      attempts: attempts.map(({ sameAs, error, hints, ...attempt }) => ({
        ...attempt,
        same_as: sameAs,
        error: error && explain(error),
        hint: adviceOf(hints),
      })),
    };
  },
  closedAdmits({ solved, suggestions, admits, unknownHashes, closed, files, dryRun, reliance, removed, ...left }) {
    const refuted = admits.filter(({ counterexample }) => counterexample).length;
    const skipped = admits.filter((admit) => admit.skipped).length;
    const admitted = [...new Set([reliance, ...solved].flatMap((each) => each?.admitted ?? []))].filter(
      (name) => !reliance?.failed.includes(name),
    );
    const summary = joined([
      `Closed ${counted(solved.length, 'admit')}${files === undefined ? '' : ` in ${counted(new Set(solved.map(({ file }) => file)).size, 'file')}`}; ${admits.length} left${left.stopped ? ' in the proofs that it reached' : ''}.`,
      refuted && `Rocq proves ${refuted} of those false.`,
      skipped && `Nothing was tried on ${skipped} of them.`,
      // No error, since over a project it may be another file's.
      unknownHashes.length && `No admit has the hash ${unknownHashes.join(', ')}.`,
    ]);
    const counts = withLeftovers(summary, left);
    return {
      ...counts,
      ...withReliance(counts.summary, { failed: [], ...reliance, admitted }),
      solved,
      suggestions,
      admits,
      removed: removed[0] && removed,
      closed: dryRun ? undefined : closed,
    };
  },
  goals({ name, statement, goals, open, diagnostics }) {
    const count =
      open && `${counted(goals.length, 'goal')} in focus, ${open.waiting} waiting, ${open.givenUp} given up.`;
    const summary = joined([diagnostics?.length && 'The script stops at an error.', count ?? 'No proof is open here.']);
    return { summary, name, statement, goals };
  },
};
