// A record of a write to several files, so that someone else can finish it if its server is killed half way.

import { randomUUID } from 'node:crypto';
import { existsSync, fsync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { Fault } from '../messages/fault.js';
import type { Notice } from '../messages/remarks.js';
import { flushFolder, type Lock, tryLockAt } from '../process/file-lock.js';
import { makePrivate } from '../process/private-folder.js';
import type { Change } from './change.js';
import { finish, flushFoldersOf } from './finishing.js';

/** The suffix is the version of the format. */
const RECORD = /^intent-[\da-f-]{36}\.v1$/;

export interface IntentOptions {
  /** Where records are looked for. New ones go into the first. */
  folders: readonly [string, ...string[]];
  /** Whether this server may write the file. */
  allows?: (path: string) => boolean;
  /** Whether this server's clients work on the file, and so should be told what has become of it. */
  concerns?: (path: string) => boolean;
  /** Tells whoever cleans up after a kill. */
  announce?: (record: string) => void;
}

/** A record is locked for as long as its writer lives. */
export class Intents {
  /** The records that could not be finished, of which a client has been told. */
  readonly #reported = new Set<string>();
  /** The files of those that it has finished for another project's servers. */
  readonly #foreign = new Map<string, string[]>();

  constructor(private readonly options: IntentOptions) {}

  /** The record stays only if `write` fails, and says that it has left some files changed. */
  async during(changes: readonly Change[], write: (leftHalfDone: () => void) => Promise<void>): Promise<void> {
    const lock = await this.#newRecord();
    let isWhole = true;
    try {
      await this.#fill(lock, changes);
      await write(() => (isWhole = false));
      await flushFoldersOf(changes);
    } finally {
      (isWhole ? lock.release : lock.abandon)();
    }
  }

  /** Finishes what dead servers began. No trouble with that fails the caller. `found` says whether a record has gone. */
  async finishAbandoned(): Promise<{ found: boolean; notices: Notice[] }> {
    const [records, notices] = [this.options.folders.flatMap(recordsIn), [] as Notice[]];
    for (const record of records) {
      try {
        const { allows, concerns = (): boolean => true } = this.options;
        if (this.#foreign.get(record)?.some(concerns) === false) continue;
        const notice = await finishRecord(record, allows, concerns);
        if (notice?.files.some(concerns)) notices.push(notice);
        else if (notice) this.#foreign.set(record, notice.files);
      } catch (error) {
        if (!this.#reported.has(record)) notices.push({ kind: 'editUnfinished', cause: Fault.from(error).reason });
        this.#reported.add(record);
      }
    }
    if (records.some((record) => existsSync(record))) notices.push(...(await this.reportAbandoned()));
    return { found: records.some((record) => !existsSync(record)), notices };
  }

  /** Tells once of each that a dead server has left, and this one may not finish. */
  async reportAbandoned(): Promise<Notice[]> {
    const notices: Notice[] = [];
    for (const record of this.options.folders.flatMap(recordsIn).filter((each) => !this.#reported.has(each))) {
      const lock = await tryLockAt(record);
      if (!lock) continue;
      this.#reported.add(record);
      const files = await Promise.resolve(record)
        .then(changesIn)
        .finally(lock.abandon)
        .then(
          (changes) => changes.map(({ path }) => path),
          () => [],
        );
      if (files.some(this.options.concerns ?? Boolean)) notices.push({ kind: 'editHalfMade', files });
    }
    return notices;
  }

  async #fill({ descriptor }: Lock, changes: readonly Change[]): Promise<void> {
    const [folder] = this.options.folders;
    try {
      writeFileSync(descriptor, `${JSON.stringify(changes)}\n`);
      await Promise.all([promisify(fsync)(descriptor), flushFolder(folder)]);
    } catch (error) {
      // It may be on another disk than the project, and the error names no path.
      throw Object.assign(error as Error, { message: `${(error as Error).message} in ${folder}` });
    }
  }

  async #newRecord(): Promise<Lock> {
    const [folder] = this.options.folders;
    try {
      makePrivate(folder);
    } catch (error) {
      if (Fault.from(error).code === 'disk_full') throw error;
      throw new Fault('permission_denied', { kind: 'noRecordFolder', path: folder });
    }
    const record = join(folder, `intent-${randomUUID()}.v1`);
    this.options.announce?.(record);
    // Another server may have taken the empty record for an abandoned one.
    return (await tryLockAt(record)) ?? this.#newRecord();
  }
}

/** If some file cannot be given its change, the record stays until a server that this `concerns` has said so. */
export async function finishRecord(
  record: string,
  allows: (path: string) => boolean = () => true,
  concerns: (path: string) => boolean = () => false,
): Promise<Extract<Notice, { kind: 'editFinished' }> | undefined> {
  const lock = await tryLockAt(record);
  if (!lock) return undefined;
  let isSettled = false;
  try {
    const changes = changesIn(record);
    if (!changes.every(({ path }) => allows(path))) return undefined;
    const left = await finish(changes, statSync(record).mtimeMs);
    const isGone = !changes.some(({ path }) => existsSync(dirname(path)));
    isSettled = !left?.[0] || isGone || changes.some(({ path }) => concerns(path));
    return left && { kind: 'editFinished', files: changes.map(({ path }) => path), left };
  } finally {
    (isSettled ? lock.release : lock.abandon)();
  }
}

/** No file is touched before the record is whole. */
function changesIn(record: string): Change[] {
  const text = readFileSync(record, 'utf8');
  return text.endsWith('\n') ? (JSON.parse(text) as Change[]) : [];
}

function recordsIn(folder: string): string[] {
  try {
    const names = existsSync(folder) ? readdirSync(folder).filter((name) => RECORD.test(name)) : [];
    if (names[0]) makePrivate(folder);
    return names.map((name) => join(folder, name));
  } catch {
    // The folder has just gone, or is not this user's alone, and then no record in it is ours.
    return [];
  }
}
