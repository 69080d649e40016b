// Makes a file ready for a prover, exactly: builds all that it imports, where the project's own build would.

import type { Table } from '../files/memo.js';
import type { Snapshot } from '../files/snapshot.js';
import { Fault, keepsChanging } from '../messages/fault.js';
import type { Notice } from '../messages/remarks.js';
import { Build } from './build.js';
import type { BuildOptions, BuildServices } from './builder.js';
import type { Blocked } from './freshness.js';
import { describe, planFor, type PreparationRequest, type Prepared, requestKeyOf, withVariables } from './plan.js';
import type { UnitServices } from './units.js';

const PREPARED: Table<Prepared> = { most: 256 };

/** The last preparation for this request, if nothing that it rests on has changed. */
export function recallPrepared(snapshot: Snapshot, request: PreparationRequest): Prepared | undefined {
  return snapshot.recall(PREPARED, requestKeyOf(request))?.value;
}

/**
 * `snapshot` must be a view of its own, since the preparation is kept for as long as its reads hold.
 * `onBuild` is called once it is known what to build.
 */
export async function prepare(
  services: UnitServices & BuildServices,
  snapshot: Snapshot,
  request: PreparationRequest,
  options: BuildOptions & { onBuild?: () => void },
  notices: Notice[],
): Promise<Prepared | Blocked> {
  const { file } = request;
  const plan = await planFor(services, snapshot, request, options.signal, notices);
  if ('culprit' in plan) return plan;
  const { graph, unit, own, added, direct } = plan;
  await graph.closure(direct);

  options.onBuild?.();
  const build = new Build(services, graph, options);
  const statuses = await build.run(direct).finally(() => {
    notices.push(...build.notices);
    if (build.built.length > 0) notices.push({ kind: 'rebuilt', files: build.built });
    if (build.restored.length > 0) notices.push({ kind: 'restored', files: build.restored });
  });
  const stale = [...statuses].flatMap(([needed, status]) => ('stale' in status ? [needed.file] : []));
  for (const status of statuses.values()) if ('culprit' in status) return status;
  for (const links of [own, added]) {
    const outcome = await build.delegated.refresh(unit, links);
    if ('culprit' in outcome) return outcome;
    if ('stale' in outcome) stale.push(...(links.generated[0] ? links.generated.map(({ output }) => output) : [file]));
  }
  if (stale.length > 0) throw new Fault('stale_dependency', { kind: 'notBuilding', stale, neededBy: file });

  const prepared = await withVariables(services.passed, plan, await describe(plan, build.delegated.plugins));
  if (!snapshot.holds()) throw keepsChanging(file);
  return build.delegated.usedRules ? prepared : snapshot.keep(PREPARED, requestKeyOf(request), prepared);
}
