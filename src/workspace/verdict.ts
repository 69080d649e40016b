// The one place that says whether an outcome is a success.

import { isError } from '../messages/findings.js';
import { weakens } from '../messages/review.js';
import type { Outcome } from '../messages/outcome.js';
import type { Verification } from '../messages/verification.js';

export function succeeded(outcome: Outcome): boolean {
  switch (outcome.kind) {
    case 'blocked':
    case 'insertionRefused':
    case 'statementRefused':
    case 'queryRefused':
    case 'refactoringRefused':
    case 'notClaimed':
    case 'notMerged':
      return false;
    // A broken proof can be claimed.
    case 'claimed':
      return true;
    // Cases that were broken before do not make an edit a failure.
    case 'edited':
      return outcome.stated && outcome.refused === undefined;
    case 'inserted':
      return outcome.refused === 0 && !outcome.brokenSince;
    // What has not been built may fail.
    case 'built':
    case 'repaired':
      return !outcome.stopped && !outcome.diagnostics?.some(isError);
    case 'tried':
      return outcome.attempts.some((attempt) => attempt.outcome !== 'fails');
    case 'reviewed':
      return !outcome.findings.some(weakens);
    case 'verification':
      return isVerified(outcome.verification);
    default:
      return !outcome.diagnostics?.some(isError);
  }
}

function isVerified(verification: Verification): boolean {
  if (verification.kind !== 'examined') return false;
  const { verdicts, others } = verification;
  return verdicts.length + others > 0 && verdicts.every(({ reason }) => !reason);
}
