// Reads what a compiled file and its `.glob` and `.aux` say of where they came from.

import type { Stats } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Snapshot } from '../files/snapshot.js';
import type { Provenance } from './freshness.js';
import { wasBuiltAgainst } from './object-file.js';
import { globBeside, type Unit } from './unit.js';

/** Whether the file begins as the toolchain's own compiled files do. */
export function isOfVersion(snapshot: Snapshot, { output, toolchain }: Unit): boolean {
  const prelude = snapshot.slice(join(toolchain.library, 'theories', 'Init', 'Prelude.vo'), 0, 8);
  return !prelude || snapshot.slice(output, 0, 8)?.equals(prelude) === true;
}

export function provenanceOf(
  snapshot: Snapshot,
  unit: Unit,
  built: Stats,
  times: Pick<Provenance, 'inputsChangedAt' | 'importsChangedAt' | 'options'>,
  imports: readonly string[],
): Provenance | undefined {
  const [stats, content] = [snapshot.stat(unit.file), snapshot.content(unit.file)];
  if (!stats || !content) return undefined;
  // dune puts a rule's products into place in any order.
  const writtenAt = (path: string): number =>
    Math.max(snapshot.restat(path)?.mtimeMs ?? 0, unit.theory ? built.mtimeMs : 0);
  const globFile = globBeside(unit);
  const auxFile = join(dirname(unit.output), `.${basename(unit.output, '.vo')}.aux`);
  const [globAt, auxAt] = [writtenAt(globFile), writtenAt(auxFile)];
  const textOf = (path: string, start: number): string => snapshot.slice(path, start, 1024)?.toString() ?? '';
  const [, digest, module = ''] = /^DIGEST (\w{32})\nF(.*)/.exec(textOf(globFile, 0)) ?? [];
  const [, compiled] = /^COQAUX1 (\w{32})/.exec(textOf(auxFile, 0)) ?? [];
  const end = textOf(auxFile, Math.max(0, (snapshot.stat(auxFile)?.size ?? 0) - 1024));
  const [, seconds] = /vo_compile_time "([\d.]+)"/.exec(end) ?? [];
  return {
    ...times,
    builtAt: built.mtimeMs,
    placedAt: built.ctimeMs,
    ofThisVersion: isOfVersion(snapshot, unit),
    source: { digest: content.digest, module: unit.module.join('.'), modifiedAt: stats.mtimeMs },
    againstTheseImports: wasBuiltAgainst(snapshot, unit.output, imports),
    glob: digest ? { digest, module, writtenAt: globAt } : undefined,
    run: compiled
      ? { digest: compiled, writtenAt: auxAt, tookMs: seconds ? Number(seconds) * 1000 : undefined }
      : undefined,
  };
}
