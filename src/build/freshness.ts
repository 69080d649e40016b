// Decides, from facts alone, what a build must do about one file.

import type { Stats } from 'node:fs';
import type { Diagnostic } from '../messages/findings.js';
import { isKind } from '../syntax/errors.js';

/** coqc closes the `.aux` and the `.glob` right after the `.vo`. A later or an earlier one is from another run. */
const SAME_RUN_MS = 100;
/** No coqc starts faster, so inputs that are younger than this were copied or touched together with the `.vo`. */
const START_UP_MS = 10;
/** By this much the server dates a `.glob` after its `.vo`, which no copy or `touch` would. */
export const INSTALL_MARK_MS = 0.01;

export interface Blocked {
  /** The file whose own fault it is. */
  culprit: string;
  diagnostics: Diagnostic[];
}

/** Whether the same sources might build another time. */
export function mayPass({ diagnostics }: Blocked): boolean {
  return diagnostics.some(({ message }) => isKind(message, 'circumstantial'));
}

/** What a dry run says of a file that would have to be built. */
export interface Stale {
  stale: true;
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
  source: { digest: string; module: string; modifiedAt: number };
  /** When the newest of the other files that it reads changed, and the newest compiled file that it loads. */
  inputsChangedAt: number;
  importsChangedAt: number;
  /** When its options may last have changed. It does not record them. */
  options: Times;
  /** Whether it names the digest of each import as that is today. */
  againstTheseImports: boolean;
  glob?: { digest: string; module: string; writtenAt: number };
  /** What coqc's `.aux` file says of the last run. One that failed has no `tookMs`. */
  run?: { digest: string; writtenAt: number; tookMs?: number };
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

/** A `.vo` does not name its source, so its age shows nothing. The files that the same run wrote beside it do. */
export function isAdoptable(provenance: Provenance): boolean {
  const { builtAt, placedAt, source, options, inputsChangedAt, importsChangedAt, glob, run } = provenance;
  const isOfThisRun = ({ digest, writtenAt }: { digest: string; writtenAt: number }): boolean =>
    digest === source.digest && builtAt <= writtenAt && writtenAt < builtAt + SAME_RUN_MS;
  if (!provenance.ofThisVersion || !provenance.againstTheseImports || builtAt < importsChangedAt) return false;
  if (!glob || !isOfThisRun(glob) || glob.module !== source.module) return false;
  const optionsSetAt = placedAt > builtAt + SAME_RUN_MS ? options.modifiedAt : options.changedAt;
  const changedAt = Math.max(source.modifiedAt, inputsChangedAt, optionsSetAt);
  if (Math.abs(glob.writtenAt - builtAt - INSTALL_MARK_MS) < INSTALL_MARK_MS / 2) return changedAt <= builtAt;
  return run?.tookMs !== undefined && isOfThisRun(run) && changedAt <= builtAt - run.tookMs - START_UP_MS;
}
