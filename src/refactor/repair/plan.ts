// The attempts of a repair: as the project stands, with former defaults spelt out, and with a long search.

import type { Gate } from '../../compare/gate.js';
import { isKind } from '../../syntax/errors.js';
import type { Refactoring } from '../planning.js';
import { type Restoration, restorationsFor } from '../port/former-defaults.js';
import { type Left, type PortRequest, Repairs, type Request, type Watch } from './repairs.js';

const MOST_LONG_SEARCHES = 12;

/** Repairs the wanted files, and puts all of it through the gate. */
export async function planRepairs(
  gate: Gate,
  wanted: ReadonlySet<string>,
  request: Request,
  watch: Watch,
  port: PortRequest,
): Promise<Refactoring> {
  const { isStopped } = watch;
  const attempt = async (restorations: readonly Restoration[], keepsVariables?: boolean): Promise<Attempt> => {
    const repairs = new Repairs(gate, wanted, { ...request, keepsVariables }, watch, port, restorations);
    return { repairs, restorations, keepsVariables, left: await repairs.repairAll() };
  };
  const conclude = async ({ repairs, restorations, keepsVariables, left }: Attempt): Promise<Refactoring> => {
    // A few proofs are often all that keeps a port from building.
    const areFew = !!left.proofs[0] && left.proofs.length <= MOST_LONG_SEARCHES;
    const searchMs = areFew && !port.also && !isStopped() && port.longSearchMs;
    const plan = await repairs.conclude(searchMs ? await repairs.searchLonger(searchMs) : left);
    const mayLackVariables = !plan.changes[0] && !keepsVariables && repairs.losesVariables;
    return mayLackVariables ? conclude(await attempt(restorations, true)) : plan;
  };

  const first = await attempt([]);
  const { diagnostics: errors } = first.left;
  if (!errors[0] || isStopped()) return conclude(first);
  const seemsOld =
    !!port.from || first.repairs.hasPorted || errors.some(({ message }) => isKind(message, 'noInstance'));
  const restorations = await restorationsFor(first.repairs.build, wanted, errors, { seemsOld, isStopped });
  const second = restorations[0] && (await attempt(restorations));
  const plan = second && second.left.diagnostics.length < errors.length && !isStopped() && (await conclude(second));
  if (plan && plan.changes[0]) return plan;
  const [obstacle] = (plan && plan.outcome.diagnostics) || [];
  const paths = [...new Set(restorations.flatMap(({ files }) => files))];
  if (obstacle) first.repairs.notices.push({ kind: 'defaultsWithheld', paths, at: obstacle });
  return conclude(first);
}

interface Attempt {
  repairs: Repairs;
  restorations: readonly Restoration[];
  keepsVariables?: boolean;
  left: Left;
}
