// Runs compile jobs on a Slurm cluster that shares this machine's files.

import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import PQueue from 'p-queue';
import type { Command } from '../messages/environment.js';
import { Fault } from '../messages/fault.js';
import type { Job } from '../messages/remarks.js';
import type { SlurmSettings } from '../messages/settings.js';
import { type Completed, lastLines, runToEnd } from '../process/child.js';
import type { ChildRegistry } from '../process/child-registry.js';
import type { Estimate } from './estimates.js';
import type { Executor } from '../machine/executor.js';

/** Starting a job takes about a quarter of a second. */
export const SMALLEST_MS = 2000;
const MOST_SUBMITTED = 256;
const ATTEMPTS = 3;
/** What srun is told to exit with when the failure is its own. */
const REFUSED = 97;

export class Slurm {
  readonly #queue = new PQueue({ concurrency: MOST_SUBMITTED });
  readonly #closing = new AbortController();

  constructor(
    private readonly settings: SlurmSettings,
    private readonly children: ChildRegistry,
  ) {}

  /** Undefined for a job that is too small to send. The longest paths go first, here and in the cluster's queue. */
  executorFor({ ms, pathMs, slackMs }: Estimate): Executor | undefined {
    if (ms < SMALLEST_MS) return undefined;
    return {
      schedule: (_ticket, _signal, work) => this.#queue.add(work, { priority: pathMs }),
      withFolder: (use) => this.withFolder(use),
      run: (command, cwd, job, signal) =>
        this.#run(command, cwd, job, slackMs, AbortSignal.any([signal, this.#closing.signal])),
    };
  }

  /** A scratch folder that the nodes can see. */
  withFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
    return this.children.withFolderIn(this.settings.scratch, use);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#queue.onIdle();
  }

  async #run(command: Command, cwd: string, job: Job, slackMs: number, signal: AbortSignal): Promise<Completed> {
    const options = [
      '--ntasks=1',
      `--job-name=rocq-${basename(job.path)}`,
      `--nice=${Math.round(slackMs / 1000)}`,
      '--input=none',
      ...this.settings.args,
    ];
    for (let attempt = 1; ; attempt++) {
      const { srun, log } = await this.#submit(options, command, cwd, signal);
      // Rocq's refusal is an exit code of 1 from the task itself. Anything else says nothing about the file.
      const refused = srun.code === 1 && /task 0: Exited with exit code 1$/m.test(srun.stderr);
      // srun also exits with 0 when its node is lost.
      const accepted =
        srun.code === 0 &&
        !/^srun: (?:error|Job step aborted)/m.test(srun.stderr) &&
        (command.product === undefined || existsSync(command.product));
      if (log !== undefined && !log.includes("couldn't chdir") && (accepted || refused))
        return { ...srun, stderr: log };
      const output = lastLines(`${log ?? ''}\n${srun.stderr}`.trim() || `srun ${srun.cause}`);
      const neverStarted = srun.pid === undefined || (srun.code === REFUSED && log === undefined);
      if (neverStarted || attempt === ATTEMPTS)
        throw new Fault('no_cluster', { kind: 'slurmFailed', path: job.path, attempts: attempt, output });
    }
  }

  /** `log` is what the program wrote to its standard error, if a node got as far as opening that. */
  #submit(
    options: string[],
    { argv, env }: Command,
    cwd: string,
    signal: AbortSignal,
  ): Promise<{ srun: Completed; log?: string }> {
    return this.withFolder(async (folder) => {
      const path = join(folder, 'stderr');
      const command: Command = {
        argv: ['srun', ...options, `--error=${path.replaceAll('%', '%%')}`, '--', ...argv],
        env: { ...env, SLURM_EXIT_ERROR: String(REFUSED) },
        // On which it cancels its job.
        stopSignal: 'SIGTERM',
      };
      const srun = await runToEnd(command, cwd, this.children, signal);
      return { srun, log: existsSync(path) ? await readFile(path, 'utf8') : undefined };
    });
  }
}
