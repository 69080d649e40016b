// Finds the imports for which make would have no rule, although the compiler could build them.

import { type Diagnostic, errorAt } from '../messages/findings.js';
import type { Graph } from './graph.js';
import type { Unit } from './unit.js';

/** `units` are those that their projects build. */
export async function unlistedImports(
  graph: Graph,
  units: readonly Unit[],
  counts: (file: string) => boolean = () => true,
): Promise<Diagnostic[]> {
  const errors: Diagnostic[] = [];
  for (const importer of units)
    for (const { unit, line } of (await graph.links(importer)).units) {
      const list = !unit.listed && !unit.theory && unit.root.projectFile;
      if (list && list.listed[0] && counts(unit.file))
        errors.push(errorAt(importer.file, line, { kind: 'importsUnlisted', path: unit.file, list: list.path }));
    }
  return errors;
}
