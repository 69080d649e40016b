// Reads and writes a release's recordings: one whole base, and for each set-up only what differs from that.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual } from 'node:util';

const FOLDER = fileURLToPath(new URL('recordings', import.meta.url));
const BASE = 'base';

const pathOf = (release, name) => join(FOLDER, release, `${name}.jsonl`);
const read = (path) => readFileSync(path, 'utf8').split('\n').filter(Boolean).map(JSON.parse);
const write = (path, lines) => writeFileSync(path, lines.map((line) => `${JSON.stringify(line)}\n`).join(''));

export const releases = () => readdirSync(FOLDER);

export const isRecorded = (release, setup) => existsSync(pathOf(release, setup));

/** The lines `{id, step, outcome}` of a set-up, or of the base for one that has no recording. An id is `scenario/n`. */
export function readRecording(release, setup) {
  const own = new Map((isRecorded(release, setup) ? read(pathOf(release, setup)) : []).map((line) => [line.id, line]));
  return read(pathOf(release, BASE)).map((line) => ({ ...line, ...own.get(line.id) }));
}

/** The first set-up that is recorded for a release becomes its base. */
export function writeRecording(release, setup, lines) {
  mkdirSync(join(FOLDER, release), { recursive: true });
  if (!isRecorded(release, BASE)) write(pathOf(release, BASE), lines);
  const base = read(pathOf(release, BASE));
  if (base.map(({ id }) => id).join() !== lines.map(({ id }) => id).join())
    throw new Error(`The scenarios have changed. Delete ${join(FOLDER, release)} and record every set-up again.`);
  const own = lines.flatMap(({ id, ...parts }, index) => {
    const differing = Object.entries(parts).filter(([part, value]) => !isDeepStrictEqual(value, base[index][part]));
    return differing.length > 0 ? [{ id, ...Object.fromEntries(differing) }] : [];
  });
  write(pathOf(release, setup), own);
  return own.length;
}
