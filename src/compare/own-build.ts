// Finds where the project's own build would not keep up with an edit, although the files themselves compile.

import { basename } from 'node:path';
import type { Graph } from '../build/graph.js';
import { rulesByHand, unlistedImports } from '../build/unlisted.js';
import type { Change } from '../files/change.js';
import { type Diagnostic, errorAt } from '../messages/findings.js';
import { paced } from '../process/turns.js';
import { comesToMisleadCoqdep } from '../syntax/mark.js';

/** `generated` are the sources that dune's rules write. */
export async function obstaclesTo(
  changes: readonly Change[],
  old: Graph,
  now: Graph,
  generated: ReadonlySet<string>,
): Promise<Diagnostic[]> {
  const obstacles: Diagnostic[] = [];
  const edited = new Set(changes.map(({ path }) => path));
  for await (const { path, before, after } of paced(changes)) {
    const unit = await (after === undefined ? old : now).unit(path);
    const { plan } = unit;
    if (generated.has(path) || plan?.generated.some((each) => each.path === path))
      obstacles.push(errorAt(path, 1, { kind: 'editsGenerated' }));
    if (after === undefined) continue;
    if (comesToMisleadCoqdep(before, after)) obstacles.push(errorAt(path, 1, { kind: 'hiddenFromCoqdep' }));
    const had = before === undefined ? [] : (await old.links(await old.unit(path))).units.map((link) => link.unit.file);
    // The target of a move is listed as it is written.
    const isNewImport = (file: string): boolean => !had.includes(file) && !edited.has(file);
    if (unit.listed) obstacles.push(...(await unlistedImports(now, [unit], isNewImport)));
    const texts = rulesByHand(old.snapshot, unit);
    if (!plan || !texts) continue;
    const rules = texts
      .join('\n')
      .replaceAll('\\\n', ' ')
      .split('\n')
      .map((line) => line.split(':'));
    for (const { unit: needed, line } of (await now.links(unit)).units) {
      const [target, source] = [basename(unit.output), basename(needed.output)];
      const isKnown = rules.some(([left, right]) => left?.includes(target) && right?.includes(source));
      if (!had.includes(needed.file) && needed.plan?.makefile === plan.makefile && !isKnown)
        obstacles.push(errorAt(path, line, { kind: 'unknownToMake', path: plan.makefile, target, source }));
    }
  }
  return [...new Map(obstacles.map((each) => [JSON.stringify(each), each])).values()];
}
