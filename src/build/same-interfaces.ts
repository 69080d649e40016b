// Tells whether a prover that has loaded the old libraries can stand in for one that would load today's.

import { Document } from '../syntax/document.js';
import { interfaceOf, MOST_HIDING, type ProofOptions, readOptions, withOptionQueries } from '../syntax/interface.js';
import type { Bytes } from '../syntax/source.js';
import type { Compiler } from './compiler.js';
import type { Prepared } from './plan.js';
import type { Unit } from './unit.js';

export async function hasSameInterfaces(
  compiler: Compiler,
  old: Prepared,
  today: Prepared['basis'],
  units: readonly Unit[],
  signal: AbortSignal,
): Promise<boolean> {
  if (old.basis.rest !== today.rest) return false;
  for (const unit of units) {
    const [before, after] = [old.basis.sources.get(unit.file), today.sources.get(unit.file)];
    if (before === after) continue;
    if (before === undefined || after === undefined) return false;
    const [was, is] = [new Document(before), new Document(after)];
    const agree = (options: ProofOptions): boolean => interfaceOf(was, options) === interfaceOf(is, options);
    if (agree({ bodiesShow: true, defaultUsing: false })) continue;
    const viewed = { ...unit, flags: old.view?.flags(unit.flags) ?? unit.flags };
    if (!agree(MOST_HIDING) || !agree(await optionsIn(compiler, viewed, is, signal))) return false;
  }
  return true;
}

/** Asked against the old libraries, whose interfaces are today's. */
async function optionsIn(
  compiler: Compiler,
  unit: Unit,
  document: Document,
  signal: AbortSignal,
): Promise<ProofOptions> {
  const asking = withOptionQueries(document);
  const preamble = asking.bytes.slice(0, asking.end) as Bytes;
  // Before the first place there is no proof to skip.
  const how = { mirrored: { path: unit.home, folders: [], files: {} }, interfaceOnly: asking.places > 1 };
  return readOptions((await compiler.compile(unit, preamble, how, signal)).stdout, asking.places);
}
