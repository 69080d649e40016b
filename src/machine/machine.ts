// Claims on names, between all of a user's servers on this machine. A claim is a kernel lock, so it ends with its
// holder. Claims save work and guard no file: where their folder cannot be used, every claim is granted.

import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmdirSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryLockAt } from '../process/file-lock.js';
import { isSuspended } from '../process/inspect.js';
import { makePrivate, namedSharedFolder } from '../process/private-folder.js';

const RETRY_MS = 10;
const TRIES_PER_REPORT = 50;

export interface Claim {
  release: () => void;
  /** Leaves a line for the others to read, for as long as the claim lasts. */
  post: (line: string) => void;
  /** No other server can see it. */
  isUnguarded?: boolean;
}

const UNGUARDED: Claim = { release: () => undefined, post: () => undefined, isUnguarded: true };

export class Machine {
  /** Not below `TMPDIR`, which MCP clients do not pass on. */
  constructor(readonly folder = namedSharedFolder() ?? `/tmp/rocq-quarry.${process.getuid?.()}`) {}

  /** Undefined if someone else has it. The first word of a name says what kind of thing it is. */
  async tryClaim(name: string): Promise<Claim | undefined> {
    const path = this.#pathOf(name);
    try {
      makePrivate(this.folder);
      const lock = await tryLockAt(path);
      if (!lock) return isSuspended(readClaim(path).pid) ? UNGUARDED : undefined;
      const post = (line: string): void =>
        void orNothing(() => writeSync(lock.descriptor, `${process.pid} ${line}\n`, 0));
      post('');
      return { release: lock.release, post };
    } catch (error) {
      // The last server to leave removes the folder, and a holder its file.
      return (error as NodeJS.ErrnoException).code === 'ENOENT' && existsSync(join(this.folder, '..'))
        ? undefined
        : UNGUARDED;
    }
  }

  async claim(name: string, signal?: AbortSignal, onWait?: () => void): Promise<Claim> {
    for (let tries = 0; ; tries++) {
      const claim = await this.tryClaim(name);
      if (claim) return claim;
      if (tries % TRIES_PER_REPORT === 1) onWait?.();
      await sleep(RETRY_MS, undefined, { signal });
    }
  }

  async holding<T>(name: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const { release } = await this.claim(name, signal);
    return work().finally(release);
  }

  /** Does the work if all the names can be claimed at once. */
  async ifFree<T>([name, ...rest]: readonly string[], work: () => Promise<T>): Promise<T | undefined> {
    if (name === undefined) return work();
    const claim = await this.tryClaim(name);
    return claim && this.ifFree(rest, work).finally(claim.release);
  }

  async whenFree(names: readonly string[], signal: AbortSignal, onWait: () => void): Promise<void> {
    for (const name of names) if (existsSync(this.#pathOf(name))) (await this.claim(name, signal, onWait)).release();
  }

  /** What other running servers have posted under names of that kind. The claims of dead ones are removed. */
  async posts(kind: string, { ofSuspended = false } = {}): Promise<string[]> {
    const lines: string[] = [];
    for (const name of orNothing(() => (makePrivate(this.folder), readdirSync(this.folder))) ?? []) {
      if (!name.startsWith(kind) || !/^[a-z]+-[\da-f]{32}$/.test(name)) continue;
      const path = join(this.folder, name);
      (await tryLockAt(path).catch(() => undefined))?.release();
      const { pid, line } = orNothing(() => readClaim(path)) ?? {};
      if (pid && line && pid !== process.pid && (ofSuspended || !isSuspended(pid))) lines.push(line);
    }
    return lines;
  }

  /** Removes what dead servers have left, and the folder if no other needs it and the user has not named it. */
  async tidy(): Promise<void> {
    await this.posts('');
    if (!namedSharedFolder()) orNothing(() => rmdirSync(this.folder));
  }

  #pathOf(name: string): string {
    return join(this.folder, `${name.split(' ', 1)[0]}-${createHash('md5').update(name).digest('hex')}`);
  }
}

function readClaim(path: string): { pid: number; line?: string } {
  const [, pid, line] = /^(\d+) (.*)\n/.exec(readFileSync(path, 'utf8')) ?? [];
  return { pid: Number(pid), line };
}

/** For a file that its holder may remove at any moment, or that finds no room. */
function orNothing<T>(attempt: () => T): T | undefined {
  try {
    return attempt();
  } catch {
    return undefined;
  }
}
