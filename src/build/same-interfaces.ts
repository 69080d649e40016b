// Tells whether a prover that has loaded the old libraries can stand in for one that would load today's.

import { Document } from '../syntax/document.js';
import { interfaceOf, saysDefaultUsing, withDefaultUsingQuery } from '../syntax/interface.js';
import { toBuffer } from '../syntax/source.js';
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
    const agree = (defaultUsing: boolean): boolean => interfaceOf(was, defaultUsing) === interfaceOf(is, defaultUsing);
    if (agree(false)) continue;
    const viewed = { ...unit, flags: old.view?.flags(unit.flags) ?? unit.flags };
    if (!agree(true) || !(await hasDefaultUsing(compiler, viewed, is, signal))) return false;
  }
  return true;
}

/** Asked against the old libraries, whose interfaces are today's. */
async function hasDefaultUsing(
  compiler: Compiler,
  unit: Unit,
  document: Document,
  signal: AbortSignal,
): Promise<boolean> {
  const asking = withDefaultUsingQuery(document);
  if (!asking) return false;
  const preamble = toBuffer(asking.bytes.slice(0, asking.end));
  const how = { standIn: { path: unit.home, folders: [], files: {} } };
  return compiler.compile(unit, preamble, how, signal, ({ stdout }) => Promise.resolve(saysDefaultUsing(stdout)));
}
