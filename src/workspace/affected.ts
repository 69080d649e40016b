// Checks what a change can affect, and has the exact build follow. Clients are told if that comes to another verdict.

import type { AffectedCheck } from '../build/affected.js';
import type { ExactBuild } from '../build/background.js';
import { Build } from '../build/build.js';
import { Graph } from '../build/graph.js';
import type { Unit } from '../build/unit.js';
import type { Snapshot } from '../files/snapshot.js';
import type { Call } from './call.js';
import type { Services } from './services.js';

/** `sources` has read no compiled file of the projects', so the verdict holds while the exact build replaces those. */
export async function checkAffected(
  call: Call,
  check: AffectedCheck,
  { folder, units, sources }: { folder: string; units: readonly Unit[]; sources: Snapshot },
): Promise<{ hasPassed: boolean; run: number; skipped: number; knownToFail: number }> {
  const { services } = call;
  const isStale = await check.run(units.map(({ file }) => file));
  call.confirm(sources, folder);
  const verdicts = [...check.settled.values()];
  const culprits = new Set(verdicts.flatMap(({ failure }) => failure?.culprit ?? []));
  if (isStale) services.background.follow(sources, exactBuildOf(services, folder, units, culprits));
  const sum = (part: 'run' | 'skipped'): number => verdicts.reduce((total, each) => total + each[part], 0);
  const knownToFail = new Set(verdicts.flatMap(({ failure, isKnown }) => (isKnown && failure?.culprit) || [])).size;
  return { hasPassed: culprits.size === 0, run: sum('run'), skipped: sum('skipped'), knownToFail };
}

/** `culprits` are the files in which a check of what is affected has found errors. */
function exactBuildOf(
  services: Services,
  folder: string,
  units: readonly Unit[],
  culprits: ReadonlySet<string>,
): ExactBuild {
  const cleared: string[] = [];
  return {
    key: `check ${folder}`,
    path: folder,
    run: async (snapshot, options) => {
      const graph = new Graph(services, snapshot, options.signal);
      const own = await Promise.all(units.map(({ file }) => graph.unit(file)));
      const statuses = [...(await new Build(services, graph, options).run(own))];
      cleared.push(
        ...statuses.flatMap(([{ file }, status]) => ('compiled' in status && culprits.has(file) ? file : [])),
      );
      const missed = statuses.flatMap(([unit, status]) =>
        'culprit' in status && !culprits.has(status.culprit) ? { unit, status } : [],
      );
      for (const { unit, status } of missed) if (status.culprit === unit.file) services.passed.noteContradiction(unit);
      return missed[0]?.status;
    },
    ifDropped: { kind: 'affectedUnconfirmed' },
    news: (failure) =>
      (failure ?? cleared[0]) ? { kind: 'exactBuildDiffers', error: failure?.diagnostics[0], cleared } : undefined,
  };
}
