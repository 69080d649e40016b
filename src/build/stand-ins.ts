// The text that lets a build go on past a file in which only opaque proofs are broken.

import type { Outcome } from '../messages/outcome.js';
import { Document, endOf, isOpaque, opening } from '../syntax/document.js';
import type { Bytes } from '../syntax/source.js';
import type { StandIn } from './overlay.js';

/** Admits the proofs whose statements are on those lines. No line moves. */
export function withAdmitted(bytes: Bytes, lines: readonly number[]): Bytes {
  const { proofs, source } = new Document(bytes);
  const broken = proofs.filter(
    (proof) => lines.includes(proof.statement.line) && (!proof.terminator || isOpaque(proof)) && !proof.nestedAfter,
  );
  return source.splice(
    broken.map((proof) => {
      const [start, end] = [opening(proof).at(-1)?.end ?? 0, endOf(proof)];
      return { start, end, text: `${'\n'.repeat(source.lineOf(end) - source.lineOf(start))} Admitted.` };
    }),
  );
}

/** `onFound` is told what a prover finds in each file that fails. */
export function admittingBroken(onFound?: (file: string, found: Outcome<'admits'>) => void): StandIn {
  return async (build, { file }, bytes) => {
    const answer = await build.ask(file, { kind: 'admits' });
    if ('culprit' in answer) return undefined;
    onFound?.(file, answer.outcome);
    return withAdmitted(
      bytes,
      answer.outcome.proofs.flatMap(({ status, line }) => (status === 'failed' ? [line] : [])),
    );
  };
}
