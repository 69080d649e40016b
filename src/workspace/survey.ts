// The source files below a folder, and which of them their projects build.

import { errorAt } from '../build/compiler-output.js';
import { type Graph, type Unit } from '../build/graph.js';
import { Fault } from '../messages/fault.js';
import { type Diagnostic } from '../messages/result.js';
import { isWithin, realPath } from '../process/paths.js';
import { hasModule } from '../project/dune-theory.js';
import { sourceFiles } from '../project/walk.js';
import type { Call } from './call.js';

export function filesUnder(call: Call, folder: string): string[] {
  const { access, settings } = call.services;
  const files = sourceFiles(folder, call.evidence);
  return settings.allow.length > 0 ? files.filter((file) => access.allows(realPath(file))) : files;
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
      if (!(error instanceof Fault) || error.data.retryable) throw error;
      if (!troubles.has(error.message)) troubles.set(error.message, errorAt(file, 1, error.message));
    }
  }
  return { units, diagnostics: [...troubles.values()] };
}
