// The reasons for which a call cannot be served. A refusal by Rocq is an outcome, never a fault.

import type { Reason } from './remarks.js';

export type Category = 'validation' | 'environment' | 'permission' | 'transient';

const CATEGORIES = {
  invalid_argument: 'validation',
  limit_exceeded: 'validation',
  file_not_found: 'validation',
  not_a_source_file: 'validation',
  unknown_name: 'validation',
  ambiguous_name: 'validation',
  unknown_admit: 'validation',
  unknown_state: 'validation',
  command_refused: 'validation',
  no_target: 'validation',
  no_match: 'validation',
  ambiguous_match: 'validation',
  nothing_to_undo: 'validation',
  undo_conflict: 'validation',
  edit_conflict: 'validation',
  no_toolchain: 'environment',
  no_cluster: 'environment',
  bad_project_file: 'environment',
  stale_dependency: 'environment',
  prover_crashed: 'environment',
  crash_budget: 'environment',
  memory_exceeded: 'environment',
  disk_full: 'environment',
  io_error: 'environment',
  internal: 'environment',
  not_allowed: 'permission',
  permission_denied: 'permission',
  read_only: 'permission',
  file_changed: 'transient',
  build_locked: 'transient',
  queue_full: 'transient',
  interrupted: 'transient',
  cancelled: 'transient',
} as const satisfies Record<string, Category>;

export type FaultCode = keyof typeof CATEGORIES;

export class Fault extends Error {
  constructor(
    readonly code: FaultCode,
    readonly reason: Reason,
  ) {
    super(typeof reason === 'string' ? reason : reason.kind);
  }

  get category(): Category {
    return CATEGORIES[this.code];
  }

  static from(error: unknown): Fault {
    if (error instanceof Fault) return error;
    if (!(error instanceof Error)) return new Fault('internal', { kind: 'bug', stack: String(error) });
    if (error.name === 'AbortError') return cancelled();
    const { code = '', syscall, message, stack = message } = error as NodeJS.ErrnoException;
    if (/^(?:ENOSPC|EDQUOT|EFBIG)$/.test(code)) return new Fault('disk_full', { kind: 'diskFull', message });
    if (/^(?:EACCES|EPERM|EROFS)$/.test(code)) return new Fault('permission_denied', { kind: 'denied', message });
    if (code === 'EBUSY' && syscall === 'rename') return new Fault('io_error', { kind: 'cannotReplace', message });
    return syscall ? new Fault('io_error', message) : new Fault('internal', { kind: 'bug', stack });
  }
}

export function isFault<Code extends FaultCode>(error: unknown, code: Code): error is Fault & { code: Code } {
  return error instanceof Fault && error.code === code;
}

/** A fault of one file or root, which a call over many can report and go past. */
export function isLasting(error: unknown): error is Fault {
  return error instanceof Fault && error.category !== 'transient';
}

/** For a look across roots, in which one root's trouble stays in that root. */
export function unlessLasting<T>(work: Promise<T>): Promise<T | undefined> {
  return work.catch((error: unknown) => {
    if (isLasting(error)) return undefined;
    throw error;
  });
}

export function cancelled(): Fault {
  return new Fault('cancelled', { kind: 'cancelled' });
}

/** The call starts again from the disk. */
export function keepsChanging(path: string): Fault {
  return new Fault('interrupted', { kind: 'keepsChanging', path });
}

/** The call starts again, with a prover that loads today's interfaces. */
export function notWarm(): Fault {
  return new Fault('interrupted', { kind: 'notWarm' });
}

export function refuseIfCrowded(path: string, waiting: number, limit = 256): void {
  if (waiting >= limit) throw new Fault('queue_full', { kind: 'queueFull', path, limit });
}
