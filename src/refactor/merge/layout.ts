// Writes the pieces of a merged file out, with the spaces that their sides have given them.

import type { Side } from '../../messages/merging.js';
import { remember } from '../../messages/remember.js';
import { isConflictMarker } from '../../syntax/conflict-markers.js';
import { isRequire } from '../../syntax/imports.js';
import { type Bytes, Source } from '../../syntax/source.js';
import { leadOf, Version } from '../../syntax/version.js';
import { type Histories, newlineOf, SIDES, type Versions } from './histories.js';

/** `texts` are by id, in their order. `lines` says where each starts. */
export function layOut(
  versions: Versions,
  histories: Histories,
  texts: readonly (readonly [string, Bytes])[],
): { bytes: Bytes; lines: Map<string, number> } {
  const rowOf = (version: 'base' | Side): Version => new Version(histories[version].files.get(versions.path) ?? []);
  const rows = { old: rowOf('base'), ours: rowOf('ours'), theirs: rowOf('theirs') };
  const [was, our, their] = [versions.base, versions.ours, versions.theirs].map((each) =>
    each?.bytes.slice(0, new Source(each.bytes).start),
  );
  const [newline, lines, imports] = [newlineOf(versions), new Map<string, number>(), new Map<string, Side>()];
  let [bytes, previous, line, followsMarker] = [(our === was ? their : our) ?? '', '', 1, false];
  for (const [id, text] of texts) {
    if (repeatsImport(histories, id, imports)) continue;
    const isHere = rows.ours.get(id) ?? rows.theirs.get(id);
    let lead = isHere ? leadOf(id, previous, rows, newline) : previous && newline + newline;
    // A marker must have its line to itself.
    const isMarked = isConflictMarker(text);
    if (previous && !lead.includes('\n') && (isMarked || followsMarker)) lead = newline;
    if (isMarked) lead = lead.replace(/[ \t]+$/, '');
    lines.set(id, (line += lead.split('\n').length - 1));
    line += text.split('\n').length - 1;
    [bytes, previous, followsMarker] = [bytes + lead + text, id, isMarked];
  }
  return { bytes: bytes as Bytes, lines };
}

/** Whether the other side has added the same import further up. */
function repeatsImport(histories: Histories, id: string, seen: Map<string, Side>): boolean {
  const side = SIDES.find((each) => histories[each].byId.has(id)) ?? 'ours';
  const { item, scope } = histories[side].byId.get(id) ?? {};
  if (!item || !isRequire(item.statement) || histories.base.byId.has(id)) return false;
  return remember(seen, `${scope} ${item.statement.code}`, () => side) !== side;
}
