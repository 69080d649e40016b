// A record of a write to several files, so that someone else can finish it if its server is killed half way.

import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { lockFile, replaceFile, tryLockAt } from './file-lock.js';
import { makePrivate } from './private-folder.js';

/** The suffix is the version of the format. */
const RECORD = /^intent-[\da-f-]{36}\.v1$/;

/** Contents have one character per byte. A missing one stands for no file. */
interface Intended {
  path: string;
  before?: string;
  after?: string;
}

/** A record is locked for as long as its writer lives. */
export class Intents {
  constructor(private readonly folder: string) {}

  async during(changes: readonly Intended[], write: () => void): Promise<void> {
    makePrivate(this.folder);
    const lock = await tryLockAt(join(this.folder, `intent-${randomUUID()}.v1`));
    // Another server has taken the empty record for an abandoned one.
    if (!lock) return this.during(changes, write);
    try {
      writeFileSync(lock.descriptor, `${JSON.stringify(changes)}\n`);
      write();
    } finally {
      lock.release();
    }
  }

  /** Finishes what dead servers began. */
  async finishAbandoned(): Promise<void> {
    for (const path of this.#records()) {
      const lock = await tryLockAt(path);
      if (!lock) continue;
      const text = readFileSync(path, 'utf8');
      // No file is touched before the record is whole.
      await finish(text.endsWith('\n') ? (JSON.parse(text) as Intended[]) : []).finally(lock.release);
    }
  }

  #records(): string[] {
    try {
      const names = existsSync(this.folder) ? readdirSync(this.folder).filter((name) => RECORD.test(name)) : [];
      if (names[0]) makePrivate(this.folder);
      return names.map((name) => join(this.folder, name));
    } catch {
      // The folder has just gone, or is not this user's alone, and then no record in it is ours.
      return [];
    }
  }
}

/** A file that someone has changed since is theirs. If no file shows the write, it never began or has been undone. */
async function finish(changes: readonly Intended[]): Promise<void> {
  if (!changes.some(({ path, after }) => contentAt(path) === after)) return;
  for (const { path, before, after } of changes) {
    const release = await lockFile(path);
    try {
      if (contentAt(path) !== before) continue;
      if (after === undefined) rmSync(path);
      else replaceFile(path, Buffer.from(after, 'latin1'));
    } finally {
      release();
    }
  }
}

function contentAt(path: string): string | undefined {
  return existsSync(path) ? readFileSync(path, 'latin1') : undefined;
}
