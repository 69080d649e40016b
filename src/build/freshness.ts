// Decides, from facts alone, what a build must do about one file.

import type { Stats } from 'node:fs';
import type { Diagnostic } from '../messages/findings.js';
import { isKind } from '../syntax/errors.js';

/** coqc closes the `.glob` right after the `.vo`. A later one is from a run that failed, and an earlier one from another. */
const SAME_RUN_MS = 100;

export interface Blocked {
  /** The file whose own fault it is. */
  culprit: string;
  diagnostics: Diagnostic[];
}

/** Whether the same sources might build another time. */
export function mayPass({ diagnostics }: Blocked): boolean {
  return diagnostics.some(({ message }) => isKind(message, 'circumstantial'));
}

export type Built = { compiled: Stats } | Blocked;

/** What the server last made of a file: the stamp of its `.vo`, and why those inputs do not build, if they do not. */
export interface BuildRecord {
  signature: string;
  stamp?: string;
  failure?: Blocked;
}

/** No program can set a file's change time back, but a copy of it has a new one. */
export interface Times {
  modifiedAt: number;
  changedAt: number;
}

/** What speaks for a `.vo` that someone else built. Times are in milliseconds. */
export interface Provenance {
  builtAt: number;
  /** Its change time, which is much later if it was copied here. */
  placedAt: number;
  ofThisVersion: boolean;
  source: Times & { digest: string; module: string };
  /** When the newest of its other inputs changed. */
  inputsChangedAt: number;
  /** When its options may last have changed. It does not record them. */
  options: Times;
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
  const { builtAt, placedAt, ofThisVersion, againstTheseImports, source, options, inputsChangedAt, glob } = provenance;
  if (!ofThisVersion || !againstTheseImports || builtAt < Math.max(inputsChangedAt, source.modifiedAt)) return false;
  if (builtAt < (placedAt > builtAt + SAME_RUN_MS ? options.modifiedAt : options.changedAt)) return false;
  if (!glob) return source.changedAt <= builtAt;
  const sameRun = builtAt <= glob.writtenAt && glob.writtenAt < builtAt + SAME_RUN_MS;
  return sameRun && glob.digest === source.digest && glob.module === source.module;
}
