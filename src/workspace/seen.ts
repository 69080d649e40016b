// What each client knows of each file, so that writing a whole file does not undo what others have done meanwhile.

import type { Change } from '../files/change.js';
import { digestOf } from '../files/disk.js';
import type { Overlap } from '../files/line-merge.js';
import { mergeAround, takenBack } from '../files/merge.js';
import { Fault } from '../messages/fault.js';
import type { Outcome } from '../messages/outcome.js';
import { aligned } from '../syntax/alignment.js';
import { sharedEnds } from '../syntax/changes.js';
import { Document } from '../syntax/document.js';
import { type Bytes, decode, encode, Source } from '../syntax/source.js';
import type { Call } from './call.js';
import type { Seen } from './client-state.js';

const MOST_SHOWN = 2000;
/** More would push out what clients have really worked on. */
const MOST_NAMED = 256;

function keyOf({ caller, snapshot }: Call, file: string): string {
  return `${caller.client.id} ${snapshot.realPath(file)}`;
}

function recall(call: Call, file: string): Seen | undefined {
  return call.services.clients.seen.get(keyOf(call, file));
}

function keep(call: Call, file: string, seen: Seen): void {
  if (!call.caller.client.isShared) call.services.clients.seen.set(keyOf(call, file), seen);
}

/** A missing file counts as empty. */
function textOf(call: Call, file: string): Bytes {
  return call.snapshot.content(file)?.bytes ?? encode('');
}

/** After a write of the whole file. */
export function see(call: Call, file: string, bytes: Bytes): void {
  keep(call, file, { told: bytes, shown: bytes, isWritten: true });
}

/** After a reply that covers the whole file, but does not have its text. */
export function tell(call: Call, file: string): void {
  const told = textOf(call, file);
  keep(call, file, { shown: told, ...recall(call, file), told, isOnlyNamed: false });
}

/** A reply about one proof tells a client nothing of the rest. It has read that at the latest before its first call. */
export function glimpse(call: Call, file: string): void {
  if (!recall(call, file)) tell(call, file);
}

/** A reply about a project sends its client to the files that it names, which that may or may not have read before. */
export function noteNamed(call: Call, outcome: Outcome): void {
  const named = [
    outcome.diagnostics,
    'proofs' in outcome ? outcome.proofs : [],
    'admits' in outcome ? outcome.admits : [],
  ];
  const files = new Set(named.flatMap((list) => list?.flatMap(({ file }) => (file?.endsWith('.v') ? file : [])) ?? []));
  for (const file of [...files].filter((each) => !recall(call, each)).slice(0, MOST_NAMED)) {
    const told = call.snapshot.unrecorded().content(file)?.bytes;
    if (told) keep(call, file, { told, shown: told, isOnlyNamed: true });
  }
}

export function hasSeen(call: Call, file: string): boolean {
  const seen = recall(call, file);
  return !!seen && !seen.isOnlyNamed;
}

export function hasWrittenWhole(call: Call, file: string): boolean {
  return !!recall(call, file)?.isWritten;
}

export function hasSeenText(call: Call, file: string): boolean {
  return !!recall(call, file)?.told;
}

/** Once a reply has told the client of text that the server has composed. Until then that is like anyone else's. */
export function noteAnswered(call: Call): void {
  for (const change of call.unanswered.splice(0)) {
    seeChange(call, change, false);
    call.services.journal.raise(call.caller.client.id, change);
  }
}

/** After a change that the client has made or has been shown, or else one of which it has only been told. */
export function seeChange(call: Call, { path, before, after }: Change, isShown = true): void {
  const seen = recall(call, path);
  if (!seen) return;
  const changed = (text: Bytes): Bytes =>
    before && after ? mergeAround(path, text, before, after).merged : (after ?? encode(''));
  const told = changed(seen.told);
  const follow = (text: Bytes): Bytes => (!isShown ? text : text === seen.told ? told : changed(text));
  keep(call, path, {
    isWritten: seen.isWritten,
    told,
    shown: follow(seen.shown),
    reread: seen.reread && follow(seen.reread),
  });
}

/** Positions mean nothing in a text that their sender has not seen, so they are refused, once, if it differs above `end`. */
export function requireSeen(call: Call, file: string, current: Bytes, end: number): void {
  const { shown = current, reread = shown } = recall(call, file) ?? {};
  const { prefix } = sharedEnds(reread, current);
  if (reread === current || prefix >= end) return;
  keep(call, file, { told: current, shown, reread: current });
  throw new Fault('edit_conflict', { kind: 'unseenAbove', path: file, line: new Source(current).lineOf(prefix) });
}

/**
 * The content that a client gives for a file, with the changes that it has not seen. An overlap is refused, once. So is
 * content that lacks a change of which the client has only been told, since it may not have read the file again.
 */
export function withUnseen(call: Call, path: string, current: Bytes, given: Bytes): Bytes {
  const { told = current, shown = current } = recall(call, path) ?? {};
  const { merged, overlaps: conflicts } = mergeAround(path, current, told, given);
  const isSure = conflicts[0] || shown === told || !path.endsWith('.v');
  const [base, overlaps] = isSure ? [told, conflicts] : [shown, takenBack(current, shown, merged)];
  if (!overlaps[0]) return merged;

  let room = MOST_SHOWN;
  const first = overlaps.filter((each, index) => (room -= each.current.length) >= 0 || index === 0);
  if (isSure) seeChange(call, { path, before: told, after: withOverlaps(told, first) });
  else keep(call, path, { ...recall(call, path), told, shown: withOverlaps(shown, first) });
  const source = new Source(current);
  const places = first.map((each) => ({
    line: source.lineOf(each.at),
    text: decode(each.current).trim().slice(0, MOST_SHOWN),
    was: decode(base.slice(each.start, each.end)).trim().split('\n')[0] ?? '',
  }));
  throw new Fault('edit_conflict', { kind: 'unseenOverlap', path, places, more: overlaps.length - first.length });
}

/** Nothing says what a client with no name has seen, and it cannot undo. So it sends twice whatever removes any code. */
export function refuseLossOnce(call: Call, change: Change): void {
  if (!call.caller.client.isShared) return;
  const [old = [], now = []] = [change.before, change.after].map((bytes = encode('')) => new Document(bytes).sentences);
  const lost = aligned(old, now, ({ code }) => code)?.flatMap((pair) =>
    pair.old && !pair.now && !/^(?:admit|Admitted)\.$/.test(pair.old.code) ? pair.old : [],
  );
  if (!lost?.[0]) return;
  const [{ refused }, key] = [call.services.clients, digestOf(JSON.stringify(change))];
  if (refused.has(key)) return;
  refused.set(key, true);
  throw new Fault('edit_conflict', {
    kind: 'wouldLose',
    path: change.path,
    lines: [...new Set(lost.map(({ line }) => line))],
  });
}

function withOverlaps(base: Bytes, overlaps: readonly Overlap[]): Bytes {
  return overlaps.reduceRight(
    (text, each) => (text.slice(0, each.start) + each.current + text.slice(each.end)) as Bytes,
    base,
  );
}
