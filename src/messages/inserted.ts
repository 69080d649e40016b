// Puts together what the steps of one insertion have come to, in one file or in several.

import type { ProofEntry } from './findings.js';
import type { Outcome, ProofReport } from './outcome.js';

type Inserted = Outcome<'inserted'>;

export function nothingInserted(): Inserted {
  return { kind: 'inserted', proofs: [], refused: 0, reliance: { admitted: [], failed: [] }, removed: [] };
}

/** The part for one proof, as it stands. */
export function insertedIn(report: ProofReport, file: string, line: number): Inserted {
  const { name, status, admits, reliance, diagnostics, notices, checked, unchecked, reopened } = report;
  const unproved = [...reliance.admitted, ...reliance.failed];
  const entry = { file, name, line, status, admits: admits[0] && admits, admitted: unproved[0] ? unproved : undefined };
  return { ...nothingInserted(), proofs: [entry], reliance, diagnostics, notices, checked, unchecked, reopened };
}

/** Of two parts about one proof, the later says how it stands. */
export function mergeInserted(parts: readonly Inserted[]): Inserted {
  const all = <T>(of: (part: Inserted) => T[] | undefined): T[] => [
    ...new Set(parts.flatMap((part) => of(part) ?? [])),
  ];
  const some = <T>(of: (part: Inserted) => T[] | undefined): T[] | undefined => (all(of)[0] ? all(of) : undefined);
  const keyOf = ({ file, line, name }: ProofEntry): string => `${file} ${line} ${name}`;
  const proofs = new Map(all(({ proofs }) => proofs).map((each) => [keyOf(each), each]));
  // Only the error of a step, which has no span in the file, outlasts the next edit of its proof.
  const errorsLeftOf = ({ proofs: own, refused, diagnostics }: Inserted): Inserted['diagnostics'] =>
    own.every((each) => proofs.get(keyOf(each)) === each)
      ? diagnostics
      : diagnostics?.filter(({ span }) => refused > 0 && !span);
  const isOpen = (name: string): boolean =>
    [...proofs.values()].some((each) => each.name === name && each.status !== 'proved');
  return {
    kind: 'inserted',
    proofs: [...proofs.values()],
    refused: parts.reduce((sum, { refused }) => sum + refused, 0),
    reliance: {
      admitted: all(({ reliance }) => reliance.admitted),
      failed: all(({ reliance }) => reliance.failed),
      axioms: all(({ reliance }) => reliance.axioms),
      incomplete: parts.some(({ reliance }) => reliance.incomplete),
    },
    removed: all(({ removed }) => removed),
    diagnostics: all(errorsLeftOf),
    notices: all(({ notices }) => notices),
    reopened: some(({ reopened }) => reopened?.filter(isOpen)),
    unchecked: some(({ unchecked }) => unchecked),
    checked: parts.some(({ checked }) => checked === 'proof') ? 'proof' : 'prefix',
  };
}
