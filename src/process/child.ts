// A child process in a process group of its own, so that stopping it also stops whatever it started.

import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { constants, setPriority } from 'node:os';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from '../messages/environment.js';
import { Fault } from '../messages/fault.js';

/** Told of every child, so that someone can clean up when its owner dies first. */
export interface ChildListener {
  /** One that `cleansUp` is asked to stop before it is killed. */
  spawned(pid: number, cleansUp?: boolean): void;
  exited(pid: number): void;
}

export interface Exit {
  code: number | null;
  /** How it ended, in words. */
  cause: string;
}

export const STOP_PATIENCE_MS = 1000;
const STDERR_KEPT = 256 * 1024;

export class Child {
  readonly exit: Promise<Exit>;
  readonly #process: ChildProcessWithoutNullStreams;
  #stderr = '';
  #running = true;

  constructor(
    { argv: [program = '', ...args], env, stopSignal, background }: Command,
    cwd: string,
    registry: ChildListener,
  ) {
    const child = spawn(program, args, { cwd, env: { ...process.env, ...env }, detached: true });
    this.#process = child;
    if (child.pid !== undefined) registry.spawned(child.pid, stopSignal !== undefined);
    if (child.pid !== undefined && background) void this.#lowerPriority(child.pid);
    child.stderr
      .setEncoding('utf8')
      .on('data', (text: string) => (this.#stderr = (this.#stderr + text).slice(-STDERR_KEPT)));
    // A broken pipe means that the child has gone, which `exit` reports with its cause.
    child.stdin.on('error', () => this.kill());
    // A survivor in the group would hold the pipes open.
    child.on('exit', () => {
      if (!stopSignal) return this.kill();
      this.signal(stopSignal);
      setTimeout(() => this.kill(), STOP_PATIENCE_MS).unref();
    });
    this.exit = new Promise<Exit>((resolve) => {
      child.on('error', (error) => resolve({ code: null, cause: `could not be started (${error.message})` }));
      child.on('close', (code, signal) => {
        resolve({ code, cause: signal ? `was killed by ${signal}` : `exited with code ${code}` });
      });
    }).finally(() => {
      this.#running = false;
      if (child.pid !== undefined) registry.exited(child.pid);
    });
  }

  get pid(): number | undefined {
    return this.#process.pid;
  }

  get running(): boolean {
    return this.#running;
  }

  get stdin(): Writable {
    return this.#process.stdin;
  }

  get stdout(): Readable {
    return this.#process.stdout;
  }

  get stderr(): string {
    return this.#stderr;
  }

  signal(signal: NodeJS.Signals): void {
    if (this.#running && this.pid !== undefined) signalGroup(this.pid, signal);
  }

  kill(): void {
    this.signal('SIGKILL');
  }

  /**
   * With autogroup on, Linux shares the cores between sessions first, and each child has a session of its own. It lets
   * a user change the priority of one only ten times a second.
   */
  async #lowerPriority(pid: number): Promise<void> {
    const { PRIORITY_LOW } = constants.priority;
    setPriority(pid, PRIORITY_LOW);
    while (this.#running) {
      const refusal = await writeFile(`/proc/${pid}/autogroup`, `${PRIORITY_LOW}`).catch(
        (error: NodeJS.ErrnoException) => error,
      );
      if (refusal?.code !== 'EAGAIN') return;
      await sleep(100, undefined, { ref: false });
    }
  }
}

export function signalGroup(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-pid, signal);
  } catch (error) {
    // The group has already gone; macOS says EPERM while only zombies are left in it.
    if (!/^(?:ESRCH|EPERM)$/.test((error as NodeJS.ErrnoException).code ?? '')) throw error;
  }
}

export function lastLines(text: string, count = 8): string {
  return text.trim().split('\n').slice(-count).join('\n');
}

export interface Completed extends Exit {
  pid?: number;
  stdout: string;
  stderr: string;
}

export async function runToEnd(
  command: Command,
  cwd: string,
  registry: ChildListener,
  signal?: AbortSignal,
  encoding: BufferEncoding = 'utf8',
): Promise<Completed> {
  signal?.throwIfAborted();
  const child = new Child(command, cwd, registry);
  const kill = (): void => {
    child.signal(command.stopSignal ?? 'SIGKILL');
    setTimeout(() => child.kill(), STOP_PATIENCE_MS).unref();
  };
  signal?.addEventListener('abort', kill);
  let stdout = '';
  child.stdout.setEncoding(encoding).on('data', (text: string) => (stdout += text));
  child.stdin.end();
  const exit = await child.exit;
  signal?.removeEventListener('abort', kill);
  signal?.throwIfAborted();
  return { ...exit, pid: child.pid, stdout, stderr: child.stderr };
}

/** A signal for a toolchain's program that is only asked a question. It aborts after `ms`, with a fault that names it. */
export function deadlineFor({ argv }: Command, ms: number): AbortSignal {
  const controller = new AbortController();
  setTimeout(() => controller.abort(new Fault('no_toolchain', { kind: 'noAnswer', argv, ms })), ms).unref();
  return controller.signal;
}
