// The differences that a repair intends.

import type { Difference } from '../../compare/differences.js';
import type { Matching } from '../../compare/matching.js';
import type { Declaration } from '../../declarations/tables.js';
import { sectionsWithVariables } from '../../syntax/document.js';
import { shortNamesOf } from '../../syntax/effects.js';
import { lastPart } from '../../syntax/sentence.js';

/**
 * The gate sees a broken proof as admitted, with the variables that it is likely to take. The worker has held each
 * new proof to the variables and assumptions of the old script.
 */
export function isIntended({ kind, old, subject, part, assumption }: Difference, matching: Matching): boolean {
  const { item } = subject;
  // A command that failed may run now that it has its import, or the value that it computes with.
  if (!old) return true;
  // A `Let` that is admitted outlasts its section, as an axiom.
  if (kind === 'removed') return old.status === 'assumed' && isLet(old);
  if ((part === 'type' || part === 'body') && mentionsMended(subject, part, matching)) return true;
  if (assumption ?? part === 'body') return old.status === 'assumed';
  const losesVariables = part === 'type' && item?.kind === 'proof' && sectionsWithVariables(item).length > 0;
  return kind === 'generalised' || (losesVariables && kind === 'statement_changed');
}

/** While a command failed, text that needs it may have passed in another meaning, which the compiler never gave it. */
function mentionsMended(subject: Declaration, part: 'type' | 'body', { added }: Matching): boolean {
  return added.some(({ id, item }) => item && subject[part]?.globals.includes(id));
}

function isLet({ origin, path }: Declaration): boolean {
  return origin.document.proofs.some(
    (proof) => proof.statement.keyword === 'Let' && shortNamesOf(proof).includes(lastPart(path)),
  );
}
