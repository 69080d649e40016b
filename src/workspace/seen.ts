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
  if (!call.services.clients.seen.has(keyOf(call, file))) see(call, file);
}

export function seeOwnEdit(call: Call, { path, before, after }: Change): void {
  const seen = call.services.clients.seen.get(keyOf(call, path));
  if (seen !== undefined)
    see(call, path, before && after ? mergeAround(seen, before, after).merged : (after ?? encode('')));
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
export function withUnseen(call: Call, file: string, current: Bytes, content: Bytes): Bytes {
  const seen = call.services.clients.seen.get(keyOf(call, file)) ?? current;
  const { merged, overlaps } = mergeAround(current, seen, content);
  const [first] = overlaps;
  if (!first) return merged;
  const known = seen.slice(0, first.start) + first.current + seen.slice(first.end);
  see(call, file, known as Bytes);
  const line = new Source(current).lineOf(Math.max(0, current.indexOf(first.current)));
  throw new Fault('edit_conflict', {
    kind: 'unseenOverlap',
    path: file,
    line,
    text: decode(first.current).slice(0, MOST_SHOWN),
  });
}
