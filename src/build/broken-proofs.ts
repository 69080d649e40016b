// The text that lets a build go on past a file in which only opaque proofs are broken.

import { type Diagnostic, errorAt, type ProofEntry } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import { Document, endOf, isOpaque, opening } from '../syntax/document.js';
import type { Bytes } from '../syntax/source.js';
import type { Blocked } from './freshness.js';
import type { BuiltFile, Fallback } from './overlay.js';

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
export function admittingBroken(onFound?: (file: string, found: Outcome<'admits'>) => void): Fallback {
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

/** Collects what provers find broken while a build goes on past it. */
export class BrokenProofs {
  readonly #found = new Map<string, Pick<Outcome<'admits'>, 'proofs' | 'broken'>>();

  readonly add = (file: string, found: Pick<Outcome<'admits'>, 'proofs' | 'broken'>): void =>
    void this.#found.set(file, found);

  in(file: string): ProofEntry[] {
    return (this.#found.get(file)?.proofs ?? [])
      .filter(({ status }) => status === 'failed')
      .map((proof) => ({ ...proof, file }));
  }

  /** Where a prover finds nothing in a file that fails, the compiler's errors stand. */
  among(statuses: ReadonlyMap<string, BuiltFile | Blocked>): {
    proofs: ProofEntry[];
    diagnostics: Diagnostic[];
    blocked: number;
    unchecked?: string[];
  } {
    const diagnostics = [...statuses].flatMap(([file, status]) => {
      const found = this.#found
        .get(file)
        ?.broken?.map(({ line, name, text = '' }) => ({ ...errorAt(file, line, text), proof: name }));
      if ('culprit' in status)
        return status.culprit === file || !statuses.has(status.culprit)
          ? found?.[0]
            ? found
            : status.diagnostics
          : [];
      return found ?? status.errors ?? [];
    });
    const trusted = [...statuses].flatMap(([file, status]) =>
      !('culprit' in status) && this.in(file)[0] ? [file] : [],
    );
    return {
      proofs: [...statuses.keys()].flatMap((file) => this.in(file)),
      diagnostics: [...new Set(diagnostics)],
      blocked: [...statuses].filter(([file, status]) => 'culprit' in status && status.culprit !== file).length,
      unchecked: trusted[0] ? trusted : undefined,
    };
  }
}
