// What each status is called, and its sign for those who do not tell the colours apart.

import type { ProofStatus } from '../messages/blueprint.js';

export const LABELS: Record<ProofStatus, string> = {
  proved: 'proved',
  relying: 'rests on an admit',
  admitted: 'admitted',
  broken: 'broken',
  axiom: 'axiom',
  unchecked: 'not checked',
};

export const SIGNS: Record<ProofStatus, string> = {
  proved: '✓',
  relying: '◐',
  admitted: '○',
  broken: '✗',
  axiom: '◆',
  unchecked: '?',
};

/** Of a definition, "proved" would be odd. */
export function labelOf({ status, isProof }: { status: ProofStatus; isProof: boolean }): string {
  return status === 'proved' && !isProof ? 'defined' : LABELS[status];
}
