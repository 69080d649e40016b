// Reads the table of segments with which a `.vo` ends. An importer's summary holds the digest of each import's library.

import type { Snapshot } from '../files/snapshot.js';

const LONGEST_TABLE = 1024;
const DIGEST_LENGTH = 16;

/** Whether the compiled file was built against exactly this compiled import. */
export function wasBuiltAgainst(snapshot: Snapshot, output: string, imports: readonly string[]): boolean {
  const place = segmentOf(snapshot, output, 'summary');
  const summary = place && snapshot.slice(output, place.start, place.length);
  return imports.every((path) => {
    const library = segmentOf(snapshot, path, 'library');
    return library !== undefined && summary?.includes(library.digest) === true;
  });
}

/** The header gives the table's offset. Each entry has a name, an offset, a length and a digest. */
function segmentOf(
  snapshot: Snapshot,
  path: string,
  name: string,
): { start: number; length: number; digest: Buffer } | undefined {
  const size = snapshot.stat(path)?.size ?? 0;
  const offset = size >= 16 ? Number(snapshot.slice(path, 8, 8)?.readBigUInt64BE()) : size;
  const table = offset < size ? snapshot.slice(path, offset, LONGEST_TABLE) : undefined;
  const key = `\0\0\0${String.fromCharCode(name.length)}${name}`;
  const at = table?.indexOf(key) ?? -1;
  const entry = at < 0 ? undefined : table?.subarray(at + key.length);
  if (!entry || entry.length < 16 + DIGEST_LENGTH) return undefined;
  const [start, length] = [Number(entry.readBigUInt64BE(0)), Number(entry.readBigUInt64BE(8))];
  return start + length <= size ? { start, length, digest: entry.subarray(16, 16 + DIGEST_LENGTH) } : undefined;
}
