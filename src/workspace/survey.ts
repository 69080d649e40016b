// The source files below a folder, and which of them their projects build.

import { type Graph, remember } from '../build/graph.js';
import type { Unit } from '../build/unit.js';
import { isLasting } from '../messages/fault.js';
import { type Diagnostic, errorAt } from '../messages/findings.js';
import { isWithin } from '../process/paths.js';
import { hasModule } from '../project/dune-theory.js';
import { ownSources } from '../project/links.js';
import type { Call } from './call.js';

export function filesUnder({ snapshot, services }: Call, folder: string): string[] {
  return ownSources(snapshot, folder, services.config).filter((file) => services.access.allows(snapshot, file));
}

/** A project file that lists its sources means those alone, as it does to `make`, and dune builds only theories. */
export function isBuiltByProject({ root: { projectFile, marked }, theory, file }: Unit): boolean {
  if (theory) return hasModule(theory, file);
  if (!projectFile) return !marked;
  return projectFile.listed.length === 0 || projectFile.listed.some((entry) => isWithin(entry, file));
}

/** A root that cannot be read becomes a diagnostic. */
export async function unitsUnder(
  call: Call,
  graph: Graph,
  folder: string,
): Promise<{ units: Unit[]; diagnostics: Diagnostic[] }> {
  const units: Unit[] = [];
  const troubles = new Map<string, Diagnostic>();
  for (const file of filesUnder(call, folder)) {
    try {
      const unit = await graph.unit(file);
      await graph.links(unit);
      units.push(unit);
    } catch (error) {
      if (!isLasting(error)) throw error;
      remember(troubles, JSON.stringify(error.reason), () => errorAt(file, 1, error.reason));
    }
  }
  return { units, diagnostics: [...troubles.values()] };
}
