// Decides, from facts alone, what a build must do about one file.

import type { Diagnostic } from '../messages/findings.js';

/** coqc closes the `.glob` right after the `.vo`. A later one is from a run that failed. */
const SAME_RUN_MS = 100;

export interface Blocked {
  /** The file whose own fault it is. */
  culprit: string;
  diagnostics: Diagnostic[];
}

/** What the server last made of a file: the stamp of its `.vo`, and why those inputs do not build, if they do not. */
export interface BuildRecord {
  signature: string;
  stamp?: string;
  failure?: Blocked;
}

/** What speaks for a `.vo` that someone else built. Times are in milliseconds. */
export interface Provenance {
  builtAt: number;
  ofThisVersion: boolean;
  source: { digest: string; module: string; modifiedAt: number; changedAt: number };
  /** When the newest of its other inputs changed. */
  inputsChangedAt: number;
  /** Whether it names the digest of each import as that is today. */
  againstTheseImports: boolean;
  glob?: { digest: string; module: string; writtenAt: number };
}

export interface Facts {
  /** Sums up all of today's inputs. */
  signature: string;
  /** Of the `.vo` that is there. */
  stamp?: string;
  record?: BuildRecord;
  provenance?: Provenance;
}

export type Freshness = 'fresh' | 'adopt' | 'blocked' | 'compile';

export function freshnessOf({ signature, stamp, record, provenance }: Facts): Freshness {
  const recorded = record?.signature === signature;
  const ours = stamp !== undefined && record?.stamp === stamp;
  if (ours && recorded && !record.failure) return 'fresh';
  if (!ours && provenance && isAdoptable(provenance)) return 'adopt';
  return recorded && record.failure ? 'blocked' : 'compile';
}

/** Stricter than `make`, which older content under an older timestamp gets past. */
export function isAdoptable(provenance: Provenance): boolean {
  const { builtAt, ofThisVersion, againstTheseImports, source, inputsChangedAt, glob } = provenance;
  if (!ofThisVersion || !againstTheseImports || builtAt < Math.max(inputsChangedAt, source.modifiedAt)) return false;
  // No program can set a file's change time back.
  if (!glob) return source.changedAt <= builtAt;
  return glob.digest === source.digest && glob.module === source.module && glob.writtenAt < builtAt + SAME_RUN_MS;
}
