// Goals that read alike share a hash, also across proofs. A hash alone means the proofs in which its client last saw it.

import type { AdmitReport } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import { remember } from '../messages/remember.js';
import type { Operation, Place } from '../messages/request.js';
import type { Call } from './call.js';

const keyOf = ({ caller }: Call, file: string, address: string): string =>
  `${caller.client.id} ${file} ${address.trim().toLowerCase().split('#')[0]}`;

export function noteShown(call: Call, outcome: Outcome): void {
  const shown = new Map<string, string[]>();
  const note = (admits: readonly AdmitReport[] = [], name = '', file = call.asked ?? ''): void => {
    for (const each of admits)
      remember(shown, keyOf(call, each.file ?? file, each.hash), () => []).push(each.proof ?? name);
  };
  if ('admits' in outcome) note(outcome.admits, 'name' in outcome ? outcome.name : undefined);
  if ('proofs' in outcome) for (const each of outcome.proofs ?? []) note(each.admits, each.name, each.file);
  for (const [key, proofs] of shown) call.services.clients.shownAdmits.set(key, proofs);
}

export function withShown<T extends object>(call: Call, file: string, operation: T): T {
  const told = <Part extends Place>(part: Part): Part =>
    part.hash === undefined
      ? part
      : { ...part, shownIn: call.services.clients.shownAdmits.get(keyOf(call, file, part.hash)) };
  const asked = operation as Operation;
  if (asked.kind === 'insertSteps') return { ...operation, steps: asked.steps.map(told) };
  return 'place' in asked ? { ...operation, place: told(asked.place) } : operation;
}
