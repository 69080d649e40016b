// Merges two changes to one file. A source is merged by declaration, since lines such as `auto.` and `Qed.` stand in
// many proofs, and a merge by lines takes one for another.

import { type Piece, piecesOf } from '../syntax/pieces.js';
import { type Bytes, Source } from '../syntax/source.js';
import { isReadAlike } from '../syntax/surroundings.js';
import { leadOf, Version } from '../syntax/version.js';
import { type Merge, mergeLines, type Overlap } from './line-merge.js';

/** `current` with the change from `base` to `target`. Undefined if they overlap. */
export function merge(path: string, current: Bytes, base: Bytes, target: Bytes): Bytes | undefined {
  const { merged, overlaps } = mergeAround(path, current, base, target);
  return overlaps[0] ? undefined : merged;
}

/** Where they overlap, `merged` has the target's text. */
export function mergeAround(path: string, current: Bytes, base: Bytes, target: Bytes): Merge {
  if (current === base || current === target) return { merged: target, overlaps: [] };
  // Two texts that were each written as a new file are not two halves of one.
  if (!path.endsWith('.v') || !base) return mergeLines(current, base, target, !path.endsWith('.v'));
  const [old, theirs, ours] = versionsOf(base, current, target);
  const [leading, other] = ours.reorders(old) ? [ours, theirs] : [theirs, ours];
  const attempt = (order: readonly string[]): Merge =>
    mergeInOrder(order, [old, theirs, ours], new Source(current).adopt('\n'));
  const first = attempt(leading.orderWith(other));
  const second = first.overlaps[0] && attempt(leading.orderWith(other, 'before'));
  return second && !second.overlaps[0] ? second : first;
}

function mergeInOrder(
  order: readonly string[],
  [old, theirs, ours]: [Version, Version, Version],
  newline: string,
): Merge {
  const [overlaps, kept] = [[] as Overlap[], [] as Piece[]];
  let [merged, previous] = ['', ''];
  /** By where a piece starts, the scope in which its author has put it. */
  const scopes = new Map<number, string | undefined>();
  for (const id of order) {
    const [was, their, our] = [old.get(id), theirs.get(id), ours.get(id)];
    const { text, isOverlap } = mergePiece(their, was, our);
    if (isOverlap) overlaps.push(overlapAt(id, old, theirs));
    if (text === undefined) continue;
    merged += leadOf(id, previous, { old, ours, theirs }, newline) + text;
    scopes.set(merged.length - text.length, (our && our.scope !== was?.scope ? our : (their ?? our))?.scope);
    kept.push(...[our?.text === was?.text ? their : our].filter((each) => !!each));
    previous = id;
  }
  // A comment or a proof that one side has left open may swallow what the other has added.
  const found = new Map(
    overlaps[0] ? scopes : piecesOf(merged as Bytes).pieces.map(({ start, scope }) => [start, scope]),
  );
  const isMisread = (author: Version): boolean =>
    author.pieces.some((piece) => {
      const was = old.get(piece.id);
      const isStated = piece.item?.statement.code !== was?.item?.statement.code;
      const isShared = [theirs, ours].every((each) => each.get(piece.id)?.text === piece.text);
      return piece.text !== was?.text && !isShared && !isReadAlike(piece, isStated, author.pieces, kept);
    });
  const isTangled =
    [...scopes].some(([start, scope]) => !found.has(start) || found.get(start) !== scope) ||
    (!overlaps[0] && [theirs, ours].some(isMisread));
  return { merged: merged as Bytes, overlaps: isTangled ? changesOf(old, theirs) : overlaps.sort(byStart) };
}

/** The changes that `current` has made since `base`, and that `target` lacks in whole or in part. */
export function takenBack(current: Bytes, base: Bytes, target: Bytes): Overlap[] {
  const [old, theirs, ours] = versionsOf(base, current, target);
  const lost = theirs.orderWith(old).filter((id) => {
    const [was, their, our] = [old.get(id), theirs.get(id), ours.get(id)];
    if (their?.text === was?.text || their?.text === our?.text) return false;
    if (
      !was ||
      !their ||
      !our ||
      (their.script?.isFinished && their.script.text !== was.script?.text && their.script.text !== our.script?.text)
    )
      return true;
    const { merged, overlaps } = mergeLines(their.text, was.text, our.text);
    return !!overlaps[0] || merged !== our.text;
  });
  return lost.map((id) => overlapAt(id, old, theirs)).sort(byStart);
}

/** All that they have done, for when no one piece is to blame. Pieces that have changed places make it the whole file. */
function changesOf(old: Version, theirs: Version): Overlap[] {
  if (theirs.reorders(old)) {
    const current = theirs.pieces.map(({ lead, text }) => lead + text).join('') as Bytes;
    return [{ start: 0, end: old.pieces.at(-1)?.end ?? 0, current, at: 0 }];
  }
  const changed = theirs.orderWith(old).filter((id) => old.get(id)?.text !== theirs.get(id)?.text);
  return changed.map((id) => overlapAt(id, old, theirs)).sort(byStart);
}

function byStart(a: Overlap, b: Overlap): number {
  return a.start - b.start || a.end - b.end;
}

function versionsOf(base: Bytes, current: Bytes, target: Bytes): [Version, Version, Version] {
  const { pieces, piecesIn } = piecesOf(base);
  return [new Version(pieces), new Version(piecesIn(current)), new Version(piecesIn(target))];
}

/** No text means that the piece goes. */
function mergePiece(their?: Piece, was?: Piece, our?: Piece): { text?: Bytes; isOverlap?: boolean } {
  if (their?.text === was?.text || their?.text === our?.text) return { text: our?.text };
  if (our?.text === was?.text) return { text: their?.text };
  if (!their || !was || !our) return { text: our?.text, isOverlap: true };
  const { merged, overlaps } = mergeLines(their.text, was.text, our.text);
  // A proof that they have finished or mended is theirs. So is one under a new name, which may be another lemma that reads alike.
  const isTheirs = their.script?.isFinished && (their.script.text !== was.script?.text || their.name !== was.name);
  const spoils = isTheirs && our.script?.text !== was.script?.text;
  return { text: merged, isOverlap: !!overlaps[0] || (spoils && merged !== their.text) };
}

function overlapAt(id: string, old: Version, theirs: Version): Overlap {
  const [was, their] = [old.get(id), theirs.get(id)];
  const at = their?.start ?? theirs.get(old.above(id, theirs))?.end ?? 0;
  if (was) return { start: was.start, end: was.end, current: their?.text ?? ('' as Bytes), at };
  const start = old.get(theirs.above(id, old))?.end ?? 0;
  return { start, end: start, current: `\n${their?.text}\n` as Bytes, at };
}
