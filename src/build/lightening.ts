// The text that checks what a change can affect in a file: every proof that is known to pass is admitted.

import { type Diagnostic } from '../messages/findings.js';
import { isFinished, type Proof, sectionsWithVariables, declaresUsing } from '../syntax/document.js';
import { offsetsToAsk, skippableProofs } from '../syntax/interface.js';
import { admitting } from '../syntax/layout.js';
import { coversLine } from '../syntax/names.js';
import type { Bytes } from '../syntax/source.js';
import type { KeyedFile } from './graph-keys.js';
import { variablesIn } from './passed-items.js';

/** It fails where proofs are polymorphic, since their scripts are then part of their types. */
const UNLESS_POLYMORPHIC = ' Fail Cumulative Inductive rocq_quarry_monomorphic := . ';

export interface Lightened {
  bytes: Bytes;
  skipped: number;
  /** Whether the file's own text would give this error too. */
  isOwn: (error: Diagnostic) => boolean;
}

export function lightened(file: KeyedFile): Lightened {
  const { document, keys, passed } = file;
  const [known, taken] = [new Set(passed.items), variablesIn(file)];
  const maySkip = (proof: Proof): boolean => {
    const key = keys.items.get(proof) ?? '';
    return known.has(key) && (key in passed.variables || !sectionsWithVariables(proof)[0] || declaresUsing(proof));
  };
  const skipped = new Set(skippableProofs(document.items).filter((proof) => isFinished(proof) && maySkip(proof)));
  const guards = offsetsToAsk(document, skipped).map((start) => ({ start, end: start, text: UNLESS_POLYMORPHIC }));
  const splices = [
    ...guards,
    ...[...skipped].map((proof) => admitting(proof, taken.has(proof) ? `Proof using ${taken.get(proof)}.` : undefined)),
  ];
  const { source } = document;
  const changedLines = new Set(splices.flatMap(({ start, end }) => [source.lineOf(start), source.lineOf(end)]));
  return {
    bytes: source.splice(splices),
    skipped: skipped.size,
    isOwn: ({ line }) => !changedLines.has(line) && ![...skipped].some((proof) => coversLine(proof, line)),
  };
}
