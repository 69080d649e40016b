// What every count of the work that is left also says.

import type { Leftovers } from '../../messages/outcome.js';
import type { Fields } from '../fields.js';
import { counted, joined } from '../wording/phrases.js';

const some = <T>(list?: T[]): T[] | undefined => (list?.length ? list : undefined);

export function withLeftovers(summary: string, { broken, obligations, checksOff, uncompiled }: Leftovers): Fields {
  const parts = [
    broken?.length && `${broken.length} broken`,
    obligations?.length && `${counted(obligations.length, 'obligation')} not started`,
    checksOff?.length && `a kernel check is off in ${counted(checksOff.length, 'place')}`,
    uncompiled?.length && `${counted(uncompiled.length, 'file')} not known to compile`,
  ];
  return {
    summary: joined([summary, parts.some(Boolean) && `Also: ${joined(parts, '; ')}.`]),
    broken: some(broken),
    obligations: some(obligations),
    checks_off: some(checksOff),
    not_compiled: some(uncompiled),
  };
}
