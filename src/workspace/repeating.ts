// What a repeated call may make of the work that the first one did.

import { isUndone } from '../files/journal.js';
import { unlessLasting } from '../messages/fault.js';
import { isError } from '../messages/findings.js';
import { insertedIn, mergeInserted, nothingInserted } from '../messages/inserted.js';
import type { Outcome } from '../messages/outcome.js';
import { ABOUT_AN_EDIT } from '../messages/remarks.js';
import { totalled } from '../refactor/port/draft.js';
import { inspect } from './ask.js';
import type { Call } from './call.js';
import { checkFile } from './checking.js';
import { succeeded } from './verdict.js';

/**
 * `current`: its result holds. `void`: the disk has changed and has nothing of its edit, so it is done again.
 * `outdated`: its edit is in the file and must not be made twice, but its result may no longer be true.
 */
export type Validity = 'current' | 'void' | 'outdated';

export function validityOf(call: Call): Validity {
  // A claim that is made twice would be two.
  if (call.holds() || call.outcome?.kind === 'claimed') return 'current';
  const now = call.snapshot.renewed();
  const undone = call.changes.filter((change) => isUndone(change, now.content(change.path)?.bytes));
  if (undone.length === call.changes.length) return 'void';
  const isWhole = !undone[0] && call.changes.every(({ path, after }) => after === undefined || now.content(path));
  return call.isReport && isWhole ? 'current' : 'outdated';
}

/** How things stand now with what an earlier call has edited. `again` makes the same call once more. */
export async function recheck(call: Call, earlier: Call, again: () => Promise<Outcome>): Promise<Outcome> {
  const [{ file = '' } = {}, told] = [earlier.changes[0], earlier.outcome];
  call.changes.push(...earlier.changes);
  const files = [...new Set(earlier.changes.map((change) => change.file))];
  // A job whose files keep changing would otherwise run again for ever. The third run stands, and says so.
  call.isReport = !!earlier.job && earlier.notices.some(({ kind }) => kind === 'changedSince');
  call.notices.push(...earlier.notices.filter(({ kind }) => ABOUT_AN_EDIT.has(kind)), {
    kind: call.isReport ? 'editedMeanwhile' : 'changedSince',
    files,
  });
  if (earlier.job) return withEarlierWork(await again(), told);
  if (told?.kind === 'inserted') return withTodaysProofs(call, told);
  const name = told && 'name' in told ? told.name : undefined;
  return (
    (name === undefined ? undefined : await focus(call, file, name)) ??
    checkAll(
      call,
      earlier.changes.map((change) => change.file),
    )
  );
}

/** Gives the first that fails. */
async function checkAll(call: Call, files: readonly string[]): Promise<Outcome> {
  let outcome: Outcome = { kind: 'removed', file: files[0] ?? '' };
  for (const file of files.filter((each) => each.endsWith('.v') && call.snapshot.content(each)))
    if (succeeded(outcome)) outcome = await checkFile(call, file);
  return outcome;
}

/** A job does only what is left to do, so it can run twice. */
function withEarlierWork(now: Outcome, earlier?: Outcome): Outcome {
  const both = <T extends { file: string; proof: string }>(old: readonly T[], recent: readonly T[]): T[] => [
    ...old.filter(({ file, proof }) => !recent.some((each) => each.file === file && each.proof === proof)),
    ...recent,
  ];
  if (now.kind === 'closedAdmits' && earlier?.kind === 'closedAdmits')
    return { ...now, solved: both(earlier.solved, now.solved), removed: [...earlier.removed, ...now.removed] };
  if (now.kind !== 'repaired' || earlier?.kind !== 'repaired') return now;
  const changed = [...new Set([earlier, now].flatMap((each) => each.changed ?? []))];
  const substituted = totalled([earlier, now].flatMap((each) => each.substituted ?? []));
  return { ...now, changed, substituted, repaired: both(earlier.repaired, now.repaired) };
}

export async function withTodaysProofs(call: Call, told: Outcome<'inserted'>): Promise<Outcome> {
  const { refused, removed, changed } = told;
  // The error of a step that was refused has no span in the file.
  const diagnostics = told.diagnostics?.filter(({ span }) => refused > 0 && !span);
  const parts: Outcome<'inserted'>[] = [{ ...nothingInserted(), refused, removed, diagnostics }];
  let brokenSince = false;
  for (const { file = '', name, status } of told.proofs) {
    const now = await focus(call, file, name);
    brokenSince ||= status === 'proved' && !!now?.diagnostics?.some(isError);
    if (now?.kind === 'focused') parts.push(insertedIn(now, file, now.line));
    else if (now) parts.push({ ...nothingInserted(), diagnostics: now.diagnostics });
  }
  return { ...mergeInserted(parts), changed, brokenSince };
}

/** Undefined if the proof has gone, or never had a name. */
function focus(call: Call, file: string, name: string): Promise<Outcome | undefined> {
  return unlessLasting(inspect(call, file, { kind: 'focus', place: { name } }));
}
