// Reads the files that two branches have changed, and merges those that are no sources.

import { basename, dirname } from 'node:path';
import PQueue from 'p-queue';
import { mergeLines } from '../files/line-merge.js';
import type { Texts } from '../compare/gate.js';
import type { Snapshot } from '../files/snapshot.js';
import { Fault } from '../messages/fault.js';
import type { Conflict, Side } from '../messages/merging.js';
import { ancestors, isWithin } from '../process/paths.js';
import { PROJECT_FILES } from '../project/markers.js';
import { entriesOf } from '../project/project-file.js';
import type { Versions } from '../refactor/merge/histories.js';
import { uniteSources } from '../refactor/merge/lists.js';
import type { Incoming } from '../refactor/merge/merge.js';
import { type Bytes, decode, Source } from '../syntax/source.js';
import { type Branches, type Executable, MODES, type TreeEntries } from './branches.js';

const MOST_READS = 8;
/** What make or dune reads, if there are sources beside or below it. */
const BUILD_FILE = /^(?:(?:GNU)?[Mm]akefile.*|Make|dune.*|configure.*|_(?:Coq|Rocq)Project.+|.*\.(?:mk|make))$/;
const PLUGIN_SOURCE = /\.ml(?:i|g|lib|pack)?$/;

export interface Read extends Pick<Incoming, 'sources' | 'others'> {
  executable: Executable;
}

interface Tree {
  snapshot: Snapshot;
  edited: ReadonlySet<string>;
  hasSources: (folder: string) => boolean;
}

export async function readIncoming(branches: Branches, { snapshot, edited, hasSources }: Tree): Promise<Read> {
  const [merged, theirTexts] = [new Map<string, Bytes | undefined>(), new Map<string, Bytes | undefined>()];
  const read: Read = { sources: [], others: { merged, theirs: theirTexts, conflicts: [] }, executable: new Map() };
  const queue = new PQueue({ concurrency: MOST_READS });
  const versionOf = async (entries: TreeEntries, version: 'base' | Side): Promise<Versions['ours']> => {
    const entry = entries[version];
    if (!entry) return undefined;
    const saved = version === 'ours' && !edited.has(entry.path) ? snapshot.content(entry.path)?.bytes : undefined;
    return { path: entry.path, bytes: saved ?? (await queue.add(() => branches.read(version, entry))) };
  };
  const paths = new Set<string>();
  const take = async (entries: TreeEntries): Promise<void> => {
    const { base, ours, theirs } = entries;
    const [path = '', mode] = (['path', 'mode'] as const).map((part) =>
      ours?.[part] === base?.[part] ? (theirs ?? ours)?.[part] : (ours ?? theirs ?? base)?.[part],
    );
    const isSame = (other: TreeEntries['base']): boolean => JSON.stringify(other) === JSON.stringify(theirs);
    const isNews = !isSame(base) && !isSame(ours);
    const special = [base, ours, theirs].find((each) => each?.mode === MODES.link || each?.mode === MODES.submodule);
    const isSource = !special && [base, ours, theirs].every((each) => !each || each.path.endsWith('.v'));
    const isThere = !base || (!!ours && !!theirs);
    const isApart =
      (isThere && paths.has(path)) ||
      (isThere && new Set([base, ours, theirs].flatMap((each) => each?.path ?? [])).size === 3);
    if (isThere) paths.add(path);
    if (isApart)
      return void read.others.conflicts.push({
        kind: 'moved',
        file: path,
        line: 1,
        ours: ours?.path,
        theirs: theirs?.path,
      });
    if (!isNews && !isSource) return;
    const isOutside = snapshot.realPath(path) !== path || !isWithin(branches.top, path);
    const isInTheWay =
      snapshot.kind(path) === 'folder' || [...ancestors(dirname(path))].some((each) => snapshot.kind(each) === 'file');
    if (isThere && isInTheWay) throw new Fault('invalid_argument', { kind: 'onlyGitMerges', path, is: 'folder' });
    const is = special ? (special.mode === MODES.link ? 'link' : 'submodule') : isOutside && 'outside';
    if (is) throw new Fault('invalid_argument', { kind: 'onlyGitMerges', path, is });
    const isRun = { before: ours?.mode === MODES.executable, after: mode === MODES.executable };
    if (isNews && (isRun.before !== isRun.after || !isThere || ours?.path !== path))
      for (const each of [path, ours?.path ?? path]) read.executable.set(each, isRun);
    const [was, our, their] = await Promise.all(
      (['base', 'ours', 'theirs'] as const).map((each) => versionOf(entries, each)),
    );
    const versions = { path, base: was, ours: our, theirs: their };
    if (isSource) return void read.sources.push(versions);

    const result = mergeOther(versions);
    if ('kind' in result) return void read.others.conflicts.push(result);
    if (decidesBuild(path, our?.bytes, result.bytes) && isNearSources(path, hasSources))
      throw new Fault('invalid_argument', { kind: 'onlyGitMerges', path, is: 'buildFile' });
    for (const texts of our ? [merged, theirTexts] : [])
      if (!texts.has(our?.path ?? '')) texts.set(our?.path ?? '', undefined);
    if (result.bytes !== undefined) merged.set(path, result.bytes);
    if (their) theirTexts.set(their.path, their.bytes);
  };
  await Promise.all((await branches.changes()).map(take));
  read.sources.sort((a, b) => a.path.localeCompare(b.path));
  return read;
}

/** What takes the uncommitted work out of a build, since the merge's commit will not have it. */
export async function lastCommitted(
  branches: Branches,
  { snapshot, edited, untracked, hasSources }: Tree & { untracked: ReadonlySet<string> },
): Promise<Texts> {
  const texts = new Map<string, Bytes | undefined>([...untracked].map((path) => [path, undefined]));
  for (const path of edited) {
    const name = basename(path);
    const isRead = name.endsWith('.v') || PROJECT_FILES.includes(name);
    if (!(isRead || BUILD_FILE.test(name) || PLUGIN_SOURCE.test(name)) || snapshot.realPath(path) !== path) continue;
    const committed = await branches.read('ours', { path });
    if (decidesBuild(path, committed, snapshot.content(path)?.bytes) && isNearSources(path, hasSources))
      throw new Fault('edit_conflict', { kind: 'uncommitted', files: [path] });
    if (isRead) texts.set(path, committed);
  }
  return texts;
}

function isNearSources(path: string, hasSources: Tree['hasSources']): boolean {
  return hasSources(PLUGIN_SOURCE.test(path) ? dirname(dirname(path)) : dirname(path));
}

function mergeOther({ path, base, ours, theirs }: Versions): { bytes?: Bytes } | Conflict {
  const [was, our, their] = [base?.bytes, ours?.bytes, theirs?.bytes];
  if (our === was || our === their) return { bytes: their };
  if (their === was) return { bytes: our };
  const conflict: Conflict = {
    kind: our === undefined || their === undefined ? 'removed' : 'text',
    file: path,
    line: 1,
  };
  if (was === undefined || our === undefined || their === undefined || (our + their).includes('\0')) return conflict;
  const { merged, overlaps } = mergeLines(our, was, their);
  const [first] = overlaps;
  if (!first) return { bytes: merged };
  const united = PROJECT_FILES.includes(basename(path)) && uniteSources(was, our, their);
  if (united) return { bytes: united };
  const other = mergeLines(their, was, our).overlaps[0]?.current ?? '';
  return { ...conflict, line: new Source(our).lineOf(first.at), ours: decode(first.current), theirs: decode(other) };
}

/** A project file's list of sources is laid over the disk like any text. */
function decidesBuild(path: string, before?: Bytes, after?: Bytes): boolean {
  if (before === after) return false;
  if (!PROJECT_FILES.includes(basename(path))) return BUILD_FILE.test(basename(path)) || PLUGIN_SOURCE.test(path);
  const settingsIn = (bytes = ''): string =>
    JSON.stringify(
      entriesOf(decode(bytes), path).flatMap(({ words }) => (!words[1] && words[0].endsWith('.v') ? [] : [words])),
    );
  return settingsIn(before) !== settingsIn(after);
}
