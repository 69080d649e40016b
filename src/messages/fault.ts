// The reasons for which a call cannot be served. A refusal by Rocq is a result, never a fault.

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
  no_toolchain: 'environment',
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

export interface FaultData {
  code: FaultCode;
  category: Category;
  retryable: boolean;
  message: string;
}

export class Fault extends Error {
  constructor(
    readonly code: FaultCode,
    message: string,
  ) {
    super(message);
  }

  /** The plain form that crosses threads and reaches the client. */
  get data(): FaultData {
    const category = CATEGORIES[this.code];
    return { code: this.code, category, retryable: category === 'transient', message: this.message };
  }

  static from(error: unknown): Fault {
    if (error instanceof Fault) return error;
    if (!(error instanceof Error)) return new Fault('internal', `Unexpected failure: ${String(error)}`);
    if (error.name === 'AbortError') return new Fault('cancelled', 'The call was cancelled.');
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (code === 'ENOSPC' || code === 'EDQUOT' || code === 'EFBIG') {
      return new Fault('disk_full', `The disk is full (${error.message}). Free some space and call again.`);
    }
    if (code === 'EACCES' || code === 'EPERM' || code === 'EROFS') {
      return new Fault('permission_denied', `${error.message}. Check the permissions of the file and its folder.`);
    }
    if (syscall) return new Fault('io_error', error.message);
    return new Fault('internal', `This is a bug in rocq-quarry; please report it. ${error.stack ?? error.message}`);
  }
}

export function isFault(error: unknown, code: FaultCode): error is Fault {
  return error instanceof Fault && error.code === code;
}

export const MOST_WAITING_CALLS = 256;

export function tooManyCalls(path: string): Fault {
  return new Fault(
    'queue_full',
    `${path} has reached the limit of ${MOST_WAITING_CALLS} waiting calls. Call again when some have been answered.`,
  );
}
