// What each client knows of each file, so that writing a whole file does not undo what others have done meanwhile.

import type { Change } from '../files/change.js';
import { mergeAround } from '../files/merge.js';
import { Fault } from '../messages/fault.js';
import { sharedEnds } from '../syntax/changes.js';
import { Document, endOf } from '../syntax/document.js';
import { titleOf } from '../syntax/names.js';
import { type Bytes, decode, encode, Source, type Splice } from '../syntax/source.js';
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
export function withUnseen(call: Call, file: string, current: Bytes, given: Bytes): Bytes {
  const [seen, content] = withTheirProofs(call.services.clients.seen.get(keyOf(call, file)) ?? current, given, current);
  const { merged, overlaps } = mergeAround(current, seen, content);
  const [first] = overlaps;
  if (!first) return merged;
  const shown = overlaps.filter((each) => each === first || each.at + each.current.length - first.at <= MOST_SHOWN);
  const last = shown.at(-1) ?? first;
  const theirs = current.slice(first.at, last.at + last.current.length);
  see(call, file, (seen.slice(0, first.start) + theirs + seen.slice(last.end)) as Bytes);
  const line = new Source(current).lineOf(first.at);
  throw new Fault('edit_conflict', {
    kind: 'unseenOverlap',
    path: file,
    line,
    text: decode(theirs).slice(0, MOST_SHOWN),
  });
}

/**
 * A merge by lines cannot tell one `Admitted.` from another once lemmas have changed places. So each proof that only
 * others have changed is first put in by its name.
 */
function withTheirProofs(seen: Bytes, content: Bytes, current: Bytes): [seen: Bytes, content: Bytes] {
  if (seen === current) return [seen, content];
  const [old, given, theirs] = [proofsIn(seen), proofsIn(content), proofsIn(current)];
  const isUntouched = (name: string): boolean => !!old.get(name) && old.get(name)?.text === given.get(name)?.text;
  const updated = (bytes: Bytes, proofs: ReadonlyMap<string, Splice | undefined>): Bytes =>
    [...proofs].reduceRight((text, [name, own]) => {
      const other = isUntouched(name) && theirs.get(name);
      return own && other && other.text !== own.text
        ? ((text.slice(0, own.start) + other.text + text.slice(own.end)) as Bytes)
        : text;
    }, bytes);
  return [updated(seen, old), updated(content, given)];
}

/** By title, in order. A title that several have gives nothing. */
function proofsIn(bytes: Bytes): Map<string, Splice | undefined> {
  const proofs = new Map<string, Splice | undefined>();
  for (const proof of new Document(bytes).items.filter((item) => item.kind === 'proof')) {
    const [title, start, end] = [titleOf(proof), proof.statement.start, endOf(proof)];
    proofs.set(title, proofs.has(title) ? undefined : { start, end, text: bytes.slice(start, end) });
  }
  return proofs;
}
