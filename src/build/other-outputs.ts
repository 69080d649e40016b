// Finds out whether compiling a file writes more than its compiled files, as `Extraction` does.

import { readdir, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { Snapshot } from '../files/snapshot.js';
import { Fault } from '../messages/fault.js';
import { isWithin } from '../process/paths.js';
import { namesOutputFolder } from '../project/flags.js';
import { Document, type Item } from '../syntax/document.js';
import { COMMANDS, EXTERNAL } from '../syntax/keywords.js';
import type { Sentence } from '../syntax/sentence.js';
import type { Bytes } from '../syntax/source.js';
import type { Links } from './graph.js';
import type { Unit } from './unit.js';

/** What builds and other programs write all the time. */
const UNRELATED = /^\.|^(?:_build|_opam|node_modules)$|\.(?:vo[sk]?|glob)(?:\.\d+)?$/;
const SETTING =
  /^Set (?:Warnings|Default|\w+ (?:Hint )?Behavior) |^Extraction (?:(?:No)?Inline|Blacklist|Implicit|Language) /;
const MOST_ENTRIES = 20_000;
const COARSE_GRAIN_MS = 2000;

/** The sentences of a file, and of those that it loads, that are not known to write nothing. */
export function possibleWriters(snapshot: Snapshot, text: Bytes, { inputs }: Links): Sentence[] {
  const loaded = Object.keys(inputs).flatMap((path) => (path.endsWith('.v') && snapshot.content(path)?.bytes) || []);
  return [text, ...loaded].flatMap(writersIn);
}

/**
 * A prover runs in a mirror of the file's `folder`, which keeps relative paths away from the tree. Text that is only
 * tried must not name a path beyond that, unless the `saved` file does so too.
 */
export function refuseOutsideWrites(text: Bytes, saved: Bytes | undefined, folder: string): void {
  const escapes = (path: string): boolean =>
    /^[/~]|\$/.test(path) || !isWithin('/mirror', join('/mirror', folder, path));
  const all = writersIn(text).filter(({ keyword }) => keyword !== 'Load');
  const leadsOut = all.find(({ keyword, code }) => /^(?:Set|Cd)$/.test(keyword) && stringsIn(code).some(escapes));
  const writers = all.filter(
    ({ code, start }) => start > (leadsOut?.start ?? Infinity) || stringsIn(code).some(escapes),
  );
  const known = writers[0] && saved ? writersIn(saved).map(({ code }) => code) : [];
  const { code } = writers.find((each) => !known.includes(each.code)) ?? {};
  if (code) throw new Fault('command_refused', { kind: 'externalCommand', code });
}

function stringsIn(code: string): string[] {
  return [...code.matchAll(/"([^"\0]+)"/g)].map(([, text = '']) => text);
}

function writersIn(text: Bytes): Sentence[] {
  // In a script, a capital letter begins a tactic such as `Nat.order`, and a command that writes would say where.
  const isTactic = (item: Item, sentence: Sentence): boolean =>
    item.kind === 'proof' &&
    sentence !== item.statement &&
    !COMMANDS.has(sentence.keyword) &&
    !sentence.code.includes('"');
  return new Document(text).items.flatMap((item) =>
    item.sentences.filter((sentence) => mayWrite(sentence) && !isTactic(item, sentence)),
  );
}

/** A file that changed meanwhile may be someone else's work, which costs one more compilation later. */
export async function wroteOtherFiles(
  { home, flags }: Unit,
  suspects: readonly Sentence[],
  since: number,
): Promise<boolean> {
  if (suspects.length === 0) return false;
  const named = suspects.flatMap(({ code }) => stringsIn(code).map((path) => resolve(home, path)));
  const chosen = flags.options.filter(namesOutputFolder).map(([, path = '']) => resolve(home, path));
  // A string may name a folder, or the stem of files in one.
  const shallow = new Set([...named, ...named.map((path) => dirname(path))]);
  const folders = new Set([home, ...chosen, ...shallow]);
  const deep = new Set([home, ...chosen]);
  let entries = 0;
  for (const folder of folders) {
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      if (UNRELATED.test(entry.name)) continue;
      if (++entries > MOST_ENTRIES) return true;
      const path = join(folder, entry.name);
      if (entry.isDirectory() && deep.has(folder)) for (const set of [folders, deep]) set.add(path);
      const stats = await stat(path).catch(() => undefined);
      if (stats?.isFile() && stats.mtimeMs >= since - (stats.mtimeMs % 1000 === 0 ? COARSE_GRAIN_MS : 0)) return true;
    }
  }
  return false;
}

/** Any command that is not known may be a plugin's. Those that print or set something take a string to say where. */
function mayWrite(sentence: Sentence): boolean {
  const { keyword, controls, rest } = sentence.head;
  if (controls.some((control) => /^(?:Redirect|Profile)$/.test(control))) return true;
  if (SETTING.test(`${keyword} ${rest}`)) return false;
  if (!COMMANDS.has(keyword)) return keyword !== '' || /^[A-Z]/.test(rest);
  return EXTERNAL.has(keyword) || keyword === 'Recursive' || (/^(?:Print|Set|HB)$/.test(keyword) && rest.includes('"'));
}
