// Reads what a compiled file and its `.glob` say of where they came from.

import type { Stats } from 'node:fs';
import { join } from 'node:path';
import type { Snapshot } from '../files/snapshot.js';
import type { Provenance } from './freshness.js';
import { wasBuiltAgainst } from './object-file.js';
import type { Unit } from './unit.js';

/** Whether the file begins as the toolchain's own compiled files do. */
export function isOfVersion(snapshot: Snapshot, { output, toolchain }: Unit): boolean {
  const prelude = snapshot.slice(join(toolchain.library, 'theories', 'Init', 'Prelude.vo'), 0, 8);
  return !prelude || snapshot.slice(output, 0, 8)?.equals(prelude) === true;
}

export function provenanceOf(
  snapshot: Snapshot,
  unit: Unit,
  built: Stats,
  { inputsChangedAt, options }: Pick<Provenance, 'inputsChangedAt' | 'options'>,
  imports: readonly string[],
): Provenance | undefined {
  const [stats, content] = [snapshot.stat(unit.file), snapshot.content(unit.file)];
  if (!stats || !content) return undefined;
  const path = unit.output.replace(/vo$/, 'glob');
  // dune puts a rule's products into place in any order.
  const writtenAt = Math.max(snapshot.restat(path)?.mtimeMs ?? 0, unit.theory ? built.mtimeMs : 0);
  const [, digest, module = ''] = /^DIGEST (\w{32})\nF(.*)/.exec(snapshot.slice(path, 0, 1024)?.toString() ?? '') ?? [];
  return {
    builtAt: built.mtimeMs,
    placedAt: built.ctimeMs,
    options,
    ofThisVersion: isOfVersion(snapshot, unit),
    source: {
      digest: content.digest,
      module: unit.module.join('.'),
      modifiedAt: stats.mtimeMs,
      changedAt: stats.ctimeMs,
    },
    inputsChangedAt,
    againstTheseImports: wasBuiltAgainst(snapshot, unit.output, imports),
    glob: digest ? { digest, module, writtenAt } : undefined,
  };
}
