// What each client knows of each file, so that writing a whole file does not undo what others have done meanwhile.

import type { Change } from '../files/change.js';
import { mergeAround } from '../files/merge.js';
import { Fault } from '../messages/fault.js';
import { sharedEnds } from '../syntax/changes.js';
import { type Bytes, decode, encode, Source } from '../syntax/source.js';
import type { Call } from './call.js';

const MOST_SHOWN = 2000;

function keyOf({ caller, snapshot }: Call, file: string): string {
  return `${caller.client.id} ${snapshot.realPath(file)}`;
}

/** After a reply that covers the whole file, or a write of all of it. A missing file counts as empty. */
export function see(call: Call, file: string, bytes = call.snapshot.content(file)?.bytes ?? encode('')): void {
  if (!call.caller.client.isShared) call.services.clients.seen.set(keyOf(call, file), bytes);
}

/** A reply about one proof tells a client nothing of the rest. It has read that at the latest before its first call. */
export function glimpse(call: Call, file: string): void {
  if (!hasSeen(call, file)) see(call, file);
}

export function hasSeen(call: Call, file: string): boolean {
  return call.services.clients.seen.has(keyOf(call, file));
}

export function seeOwnEdit(call: Call, { path, before, after }: Change): void {
  const seen = call.services.clients.seen.get(keyOf(call, path));
  if (seen !== undefined)
    see(call, path, before && after ? mergeAround(path, seen, before, after).merged : (after ?? encode('')));
}

/** Positions mean nothing in a text that their sender has not seen, so they are refused, once, if it differs above `end`. */
export function requireSeen(call: Call, file: string, current: Bytes, end: number): void {
  const seen = call.services.clients.seen.get(keyOf(call, file)) ?? current;
  const { prefix } = sharedEnds(seen, current);
  if (seen === current || prefix >= end) return;
  see(call, file, current);
  throw new Fault('edit_conflict', { kind: 'unseenAbove', path: file, line: new Source(current).lineOf(prefix) });
}

/** The content that a client gives for a file, with the changes that it has not seen. An overlap is refused, once. */
export function withUnseen(call: Call, file: string, current: Bytes, given: Bytes): Bytes {
  const seen = call.services.clients.seen.get(keyOf(call, file)) ?? current;
  const { merged, overlaps } = mergeAround(file, current, seen, given);
  if (!overlaps[0]) return merged;
  let room = MOST_SHOWN;
  const shown = overlaps.filter((each, index) => (room -= each.current.length) >= 0 || index === 0);
  const known = shown.reduceRight(
    (text, each) => (text.slice(0, each.start) + each.current + text.slice(each.end)) as Bytes,
    seen,
  );
  see(call, file, known);
  const source = new Source(current);
  const places = shown.map((each) => ({
    line: source.lineOf(each.at),
    text: decode(each.current).trim().slice(0, MOST_SHOWN),
    was: decode(seen.slice(each.start, each.end)).trim().split('\n')[0] ?? '',
  }));
  throw new Fault('edit_conflict', { kind: 'unseenOverlap', path: file, places });
}
