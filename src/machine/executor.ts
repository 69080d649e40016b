// Where a compile job runs: on this machine, or on a cluster.

import type { Command } from '../messages/environment.js';
import type { Job } from '../messages/remarks.js';
import type { Completed } from '../process/child.js';

export interface Ticket {
  root: string;
  /** Nobody is waiting for it. */
  background: boolean;
  /** Of the waiting jobs of one root, the highest goes first. It may change while they wait. */
  urgency?: () => number;
}

export interface Executor {
  /** Calls `work` once there is room for one more job. */
  schedule<T>(ticket: Ticket, signal: AbortSignal, work: () => Promise<T>): Promise<T>;
  /** A scratch folder that its jobs can see. */
  withFolder<T>(use: (folder: string) => Promise<T>): Promise<T>;
  /** Resolves only if the program itself has ended, with a verdict. */
  run(command: Command, cwd: string, job: Job, signal: AbortSignal): Promise<Completed>;
}
