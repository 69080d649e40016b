// The entries of lists that several replies have, with their words.

import type { ProofEntry } from '../../messages/findings.js';
import type { Finding } from '../../messages/review.js';
import type { Result } from '../fields.js';
import { holderName } from '../wording/phrases.js';
import { explain } from '../wording/problems.js';

export function withWords(findings: readonly Finding[]): Result['findings'] {
  return findings.map(({ after, ...finding }) => ({ ...finding, after: after && explain(after) }));
}

export function withHolders(proofs: readonly ProofEntry[]): Result['proofs'] {
  return proofs.map(({ claimedBy, ...proof }) => ({ ...proof, claimed_by: claimedBy && holderName(claimedBy) }));
}
