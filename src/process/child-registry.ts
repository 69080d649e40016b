// Answers for every child process, scratch folder and temporary file of the server, however the server ends.

import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import type { Writable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { ownScratch, SCRATCH_PREFIX } from './abandoned-scratch.js';
import { type ChildListener, signalGroup } from './child.js';
import type { Lock } from './file-lock.js';
import { makePrivate } from './private-folder.js';

/** What the reaper is told. */
export type Report = ['spawned' | 'spawnedTidy' | 'exited', number] | ['writing' | 'scratch' | 'record', string];

export class ChildRegistry implements ChildListener {
  readonly #pids = new Set<number>();
  readonly #excessive = new Set<number>();
  readonly #written = new Set<string>();
  #reaper?: { process: ChildProcessByStdio<Writable, null, null>; scratch: string; exit: Promise<unknown> };
  #ownership?: Promise<Lock | undefined>;

  get pids(): ReadonlySet<number> {
    return this.#pids;
  }

  /** A folder that is removed when the server ends. */
  get scratch(): string {
    return this.#started().scratch;
  }

  spawned(pid: number, cleansUp = false): void {
    this.#pids.add(pid);
    this.#report([cleansUp ? 'spawnedTidy' : 'spawned', pid]);
  }

  exited(pid: number): void {
    if (this.#pids.delete(pid)) this.#report(['exited', pid]);
  }

  /** Says that a file is about to be written, so that nothing is left beside it if the server is killed meanwhile. */
  writing(path: string): void {
    if (!this.#written.has(path)) this.#report(['writing', path]);
    this.#written.add(path);
  }

  /** Names the record of a write to several files, which is to be finished if the server is killed meanwhile. */
  recording(record: string): void {
    this.#report(['record', record]);
  }

  /** Kills a child for the memory that it holds; `excessive` if that alone is over the budget. */
  evict(pid: number, excessive: boolean): void {
    if (excessive) this.#excessive.add(pid);
    if (this.#pids.has(pid)) signalGroup(pid, 'SIGKILL');
  }

  /** Answers once. */
  wasExcessive(pid: number): boolean {
    return this.#excessive.delete(pid);
  }

  /** For jobs that cannot see the usual scratch folder. */
  withFolderIn<T>(parent: string, use: (folder: string) => Promise<T>): Promise<T> {
    const scratch = join(parent, basename(this.scratch));
    makePrivate(scratch);
    this.#report(['scratch', scratch]);
    return this.withFolder(use, scratch);
  }

  async withFolder<T>(use: (folder: string) => Promise<T>, scratch = this.scratch): Promise<T> {
    const folder = await mkdtemp(join(scratch, 'job-'));
    try {
      return await use(folder);
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  async close(): Promise<void> {
    for (const pid of this.#pids) signalGroup(pid, 'SIGKILL');
    if (!this.#reaper) return;
    this.#reaper.process.stdin.end();
    await this.#reaper.exit;
    (await this.#ownership)?.abandon();
    await rm(this.#reaper.scratch, { recursive: true, force: true });
  }

  #report(report: Report): void {
    this.#started().process.stdin.write(`${JSON.stringify(report)}\n`);
  }

  #started(): { process: ChildProcessByStdio<Writable, null, null>; scratch: string } {
    if (!this.#reaper) {
      const scratch = realpathSync(mkdtempSync(join(tmpdir(), SCRATCH_PREFIX)));
      const program = fileURLToPath(new URL('../machine/reaper.js', import.meta.url));
      const reaper = spawn(process.execPath, [program, scratch], {
        stdio: ['pipe', 'ignore', 'ignore'],
        detached: true,
      });
      // Without this lock or its reaper, the server still cleans up after any orderly end.
      this.#ownership = ownScratch(scratch).catch(() => undefined);
      reaper.stdin.on('error', () => reaper.stdin.destroy());
      this.#reaper = { process: reaper, scratch, exit: once(reaper, 'exit') };
    }
    return this.#reaper;
  }
}
