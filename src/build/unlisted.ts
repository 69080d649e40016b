// Finds the imports for which make would have no rule, or one that comes too late, although the compiler could build them.

import { basename } from 'node:path';
import type { Snapshot } from '../files/snapshot.js';
import { type Diagnostic, errorAt } from '../messages/findings.js';
import { buildFilesOf } from '../project/makefile.js';
import type { Graph } from './graph.js';
import { sourceOf } from './source.js';
import type { Unit } from './unit.js';

const FINDS_IMPORTS = /coqdep|rocqdep|coq_?makefile|rocq\s+(?:dep|makefile)|\bdune\b/i;

/** The texts of its makefiles, if they know only the imports that a person has written into them. */
export function rulesByHand(snapshot: Snapshot, { plan, root }: Unit): string[] | undefined {
  const texts = plan ? buildFilesOf(snapshot, root.makefiles).map((each) => snapshot.text(each) ?? '') : [];
  // Those that coq_makefile has written are no build files of the project's own.
  const all = [...texts, ...root.makefiles.map((each) => snapshot.text(each) ?? '')];
  return texts[0] && !all.some((text) => FINDS_IMPORTS.test(text)) ? texts : undefined;
}

/** `units` are those that their projects build. */
export async function unlistedImports(
  graph: Graph,
  units: readonly Unit[],
  counts: (file: string) => boolean = () => true,
): Promise<Diagnostic[]> {
  const errors: Diagnostic[] = [];
  for (const importer of units) {
    const isByHand = !!rulesByHand(graph.snapshot, importer);
    for (const { unit, line } of (await graph.links(importer)).units) {
      const list = !unit.listed && !unit.theory && unit.root.projectFile;
      if (list && list.listed[0] && counts(unit.file))
        errors.push(errorAt(importer.file, line, { kind: 'importsUnlisted', path: unit.file, list: list.path }));
      const { plan } = importer;
      const isLeftOut =
        !unit.listed &&
        unit.root.folder === importer.root.folder &&
        plan?.sources?.has(importer.file) &&
        unit.plan === plan;
      if (plan && isLeftOut && !(list && list.listed[0]) && counts(unit.file))
        errors.push(errorAt(importer.file, line, { kind: 'importsUnlisted', path: unit.file, list: plan.makefile }));
      const isTooLate = (order: readonly string[]): boolean =>
        order.includes(importer.file) && order.indexOf(importer.file) < order.indexOf(unit.file);
      if (plan && counts(unit.file) && isByHand && plan.orders.some(isTooLate)) {
        const [target, source] = [basename(importer.output), basename(unit.output)];
        errors.push(errorAt(importer.file, line, { kind: 'unknownToMake', path: plan.makefile, target, source }));
      }
    }
  }
  return errors;
}

/** Warnings, since the project's own build fails only if it happens to start on such a file too early. */
export async function importsHiddenFromCoqdep(graph: Graph, units: readonly Unit[]): Promise<Diagnostic[]> {
  const warnings: Diagnostic[] = [];
  for (const unit of units.filter(({ file }) => sourceOf(graph.snapshot, file)?.misleadsCoqdep)) {
    const { units: links } = await graph.links(unit);
    const [first] = graph.source(unit.file).imports;
    if (first && links.some(({ line }) => line === first.line))
      warnings.push({ ...errorAt(unit.file, first.line, { kind: 'isHiddenFromCoqdep' }), severity: 'warning' });
  }
  return warnings;
}
