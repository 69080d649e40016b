// Decides whether a `.vo` that someone else built can be trusted.

import { closeSync, openSync, readSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../project/evidence.js';
import type { Toolchain } from '../project/toolchain.js';
import type { Unit } from './graph.js';

/** coqc closes the `.glob` right after the `.vo`. A later one is from a run that failed. */
const SAME_RUN_MS = 100;

function head(path: string, length: number): string {
  const buffer = Buffer.alloc(length);
  const descriptor = openSync(path, 'r');
  try {
    return buffer.toString('latin1', 0, readSync(descriptor, buffer));
  } finally {
    closeSync(descriptor);
  }
}

/** Whether the file begins as the toolchain's own compiled files do. */
export function isOfVersion(output: string, { library }: Toolchain): boolean {
  const prelude = join(library, 'theories', 'Init', 'Prelude.vo');
  return !statOf(prelude) || head(output, 8) === head(prelude, 8);
}

/** Stricter than `make`, which older content under an older timestamp gets past. `notBefore` is its newest input. */
export function isAdoptable(unit: Unit, digest: string, compiled: Stats, notBefore: number): boolean {
  const source = statOf(unit.file);
  if (!source || compiled.mtimeMs < Math.max(notBefore, source.mtimeMs) || !isOfVersion(unit.output, unit.toolchain))
    return false;
  const globPath = unit.output.replace(/vo$/, 'glob');
  const glob = statOf(globPath);
  const [, recorded, module] =
    /^DIGEST (\w{32})\nF(.*)/.exec(glob ? Buffer.from(head(globPath, 1024), 'latin1').toString() : '') ?? [];
  if (glob && recorded)
    return recorded === digest && module === unit.module.join('.') && glob.mtimeMs < compiled.mtimeMs + SAME_RUN_MS;
  // No program can set a file's change time back.
  return source.ctimeMs <= compiled.mtimeMs;
}
