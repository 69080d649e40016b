// Gets dune's verdict on one file, out of runs that build many.

import type { Dune, DuneRequest } from '../build-systems/dune.js';
import type { Diagnostic } from '../messages/findings.js';
import type { Built } from './freshness.js';
import type { Graph } from './graph.js';
import type { Unit } from './unit.js';

const ATTEMPTS = 3;

/** Only a run that succeeds as a whole vouches for a file, so those not to blame for a failure are asked for again. */
export async function askDune(
  dune: Dune,
  graph: Graph,
  { unit, workspace, ...request }: { unit: Unit; workspace: string } & Omit<DuneRequest, 'alone'>,
  signal: AbortSignal,
): Promise<{ built: Built; warnings: Diagnostic[] }> {
  const warnings: Diagnostic[] = [];
  for (let attempt = 1; ; attempt++) {
    const alone = attempt === ATTEMPTS;
    const { succeeded, errors, ...run } = await dune.build(
      workspace,
      unit.toolchain,
      [unit.output],
      { ...request, alone },
      signal,
    );
    const compiled = graph.snapshot.restat(unit.output);
    if (!warnings[0]) warnings.push(...run.warnings.filter(({ file }) => file === unit.file));
    if (succeeded && compiled) return { built: { compiled }, warnings };
    const involved = new Set((await graph.closure([unit])).order.map(({ file }) => file));
    const own = errors.filter(({ file }) => involved.has(file) || !file.endsWith('.v'));
    const diagnostics = own[0] ? own : errors;
    if (own[0] || alone) return { built: { culprit: diagnostics[0]?.file ?? unit.file, diagnostics }, warnings };
  }
}
