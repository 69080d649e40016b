// What a repeated call may make of the work that the first one did.

import { isUndone } from '../files/journal.js';
import { isLasting } from '../messages/fault.js';
import type { Outcome } from '../messages/outcome.js';
import { ABOUT_AN_EDIT } from '../messages/remarks.js';
import { inspect } from './ask.js';
import type { Call } from './call.js';
import { checkFile } from './checking.js';

/**
 * `current`: its result holds. `void`: the disk has changed and has nothing of its edit, so it is done again.
 * `outdated`: its edit is in the file and must not be made twice, but its result may no longer be true.
 */
export type Validity = 'current' | 'void' | 'outdated';

export function validityOf(call: Call): Validity {
  if (call.holds()) return 'current';
  const now = call.snapshot.renewed();
  const gone = call.changes.every((change) => isUndone(change, now.content(change.path)?.bytes));
  return gone ? 'void' : call.isReport ? 'current' : 'outdated';
}

/** How the proof that an earlier call edited stands now, or else its file. */
export async function recheck(call: Call, earlier: Call, name: string | undefined): Promise<Outcome> {
  const { file = '' } = earlier.changes[0] ?? {};
  call.changes.push(...earlier.changes);
  call.notices.push(...earlier.notices.filter(({ kind }) => ABOUT_AN_EDIT.has(kind)), {
    kind: 'changedSince',
    path: file,
  });
  try {
    if (name !== undefined) return await inspect(call, file, { kind: 'focus', place: { name } });
  } catch (error) {
    // The proof has gone, or never had a name.
    if (!isLasting(error)) throw error;
  }
  return checkFile(call, file);
}
