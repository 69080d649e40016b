// Reads the table of segments with which a `.vo` ends. An importer's summary holds the digest of each import's library.

import { memoized, type Snapshot } from '../files/snapshot.js';

const LONGEST_TABLE = 1024;
const DIGEST_LENGTH = 16;

/** The digests of all its segments. Undefined unless it is a whole compiled file. */
export const fingerprintOf = memoized(
  (snapshot, path): string | undefined =>
    segmentOf(snapshot, path, 'library') && tableOf(snapshot, path)?.toString('base64'),
);

/** Whether the compiled file is whole, and was built against exactly these compiled imports. */
export function wasBuiltAgainst(snapshot: Snapshot, output: string, imports: readonly string[]): boolean {
  const place = segmentOf(snapshot, output, 'summary');
  const summary = place && snapshot.slice(output, place.start, place.length);
  return (
    summary !== undefined &&
    imports.every((path) => {
      const library = segmentOf(snapshot, path, 'library');
      return library !== undefined && summary.includes(library.digest);
    })
  );
}

/** The header gives its offset. */
function tableOf(snapshot: Snapshot, path: string): Buffer | undefined {
  const header = snapshot.slice(path, 8, 8);
  const offset = header?.length === 8 ? Number(header.readBigUInt64BE()) : Infinity;
  return offset < (snapshot.stat(path)?.size ?? 0) ? snapshot.slice(path, offset, LONGEST_TABLE) : undefined;
}

/** Each entry has a name, an offset, a length and a digest. */
function segmentOf(
  snapshot: Snapshot,
  path: string,
  name: string,
): { start: number; length: number; digest: Buffer } | undefined {
  const size = snapshot.stat(path)?.size ?? 0;
  const table = tableOf(snapshot, path);
  const key = `\0\0\0${String.fromCharCode(name.length)}${name}`;
  const at = table?.indexOf(key) ?? -1;
  const entry = at < 0 ? undefined : table?.subarray(at + key.length);
  if (!entry || entry.length < 16 + DIGEST_LENGTH) return undefined;
  const [start, length] = [Number(entry.readBigUInt64BE(0)), Number(entry.readBigUInt64BE(8))];
  return start + length <= size ? { start, length, digest: entry.subarray(16, 16 + DIGEST_LENGTH) } : undefined;
}
