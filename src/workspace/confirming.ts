// Checks again, once the exact build is done, each proof that was served on trust.

import { Fault, isFault } from '../messages/fault.js';
import { isError } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import type { Reason } from '../messages/remarks.js';
import { isKind } from '../syntax/errors.js';
import { Call, NO_CLIENT } from './call.js';
import type { Services } from './services.js';

type Focus = (call: Call, file: string, name: string) => Promise<Outcome>;

interface Claim {
  path: string;
  name: string;
  isClosed: boolean;
}

/** A proof that was only looked at is no reason to build. Going to it loads the new libraries before a call needs them. */
export function confirmLater(services: Services, file: string, outcome: Outcome, focus: Focus): void {
  const closed = closedIn(outcome);
  const claimed = new Set([...closed, ...editedIn(outcome)]);
  const seen = 'stated' in outcome || outcome.kind === 'tried' ? [outcome.name] : [];
  for (const name of new Set([...claimed, ...seen])) {
    const isClosed = closed.includes(name);
    const claim = `${file} ${name} ${isClosed} ${claimed.has(name)}`;
    if (services.clients.unconfirmed.has(claim)) continue;
    services.clients.unconfirmed.add(claim);
    void services.background.whenIdle(file).then(async (isBuilt) => {
      services.clients.unconfirmed.delete(claim);
      if (isBuilt || claimed.has(name)) await confirm(services, { path: file, name, isClosed }, focus);
    });
  }
}

function closedIn(outcome: Outcome): string[] {
  if ('stated' in outcome) return outcome.closedBy ? [outcome.name] : [];
  if (outcome.kind === 'inserted')
    return outcome.proofs.flatMap(({ name, status }) => (status === 'proved' ? [name] : []));
  if (outcome.kind !== 'closedAdmits') return [];
  return outcome.solved.flatMap(({ proof }) => (outcome.admits.some((admit) => admit.proof === proof) ? [] : [proof]));
}

function editedIn(outcome: Outcome): string[] {
  if (outcome.kind === 'inserted') return outcome.proofs.map(({ name }) => name);
  if (outcome.kind === 'closedAdmits') return outcome.solved.map(({ proof }) => proof);
  return outcome.kind === 'edited' ? [outcome.name] : [];
}

/** An open proof claims only that its steps run, and only a universe constraint can come between. */
async function confirm(services: Services, { path, name, isClosed }: Claim, focus: Focus): Promise<void> {
  const { background, clients, locks } = services;
  const unconfirmed = (cause: Reason): void => {
    if (isClosed) clients.announce({ kind: 'unconfirmed', path, name, cause });
  };
  try {
    const call = new Call(
      services,
      { client: NO_CLIENT, signal: background.signal, progress: () => undefined },
      { background: true },
    );
    // The edit that closed it may not be written yet.
    await locks.inTurn(call.snapshot.realPath(path), () => undefined);
    call.snapshot = call.snapshot.renewed();
    const outcome = await focus(call, path, name);
    const error = outcome.diagnostics?.find((each) => isError(each) && (isClosed || isKind(each.message, 'universes')));
    if (outcome.kind === 'blocked') unconfirmed({ kind: 'doesNotBuild', path: outcome.culprit ?? path });
    else if (error) clients.announce({ kind: 'refusedAfterAll', path, name, error });
    else if ('stated' in outcome && outcome.reliance.failed[0])
      unconfirmed({ kind: 'restsOnFailed', names: outcome.reliance.failed });
  } catch (error) {
    // A proof that has gone claims nothing.
    if (!isFault(error, 'unknown_name') && !isFault(error, 'file_not_found')) unconfirmed(Fault.from(error).reason);
  }
}
