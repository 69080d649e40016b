// What sentences are put together from.

import type { Counterexample } from '../../messages/findings.js';
import type { Holder, Tagged } from '../../messages/remarks.js';

const MOST_NAMED = 8;

/** A function for each entry of a table. */
export type Cases<Table, Result = string> = { [K in keyof Table]: (data: Tagged<Table, K>) => Result };

export function apply<Table, Result>(cases: Cases<Table, Result>, data: Tagged<Table>): Result {
  return cases[data.kind](data);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function listed(names: readonly string[]): string {
  const rest = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join(', ') + (rest > 0 ? ` and ${counted(rest, 'other')}` : '');
}

/** Leaves out the parts that are missing. */
export function joined(parts: readonly (string | false | 0 | undefined)[], separator = ' '): string {
  return parts.filter(Boolean).join(separator);
}

/** Nothing, for a goal that has no variable. */
export function forValues(values: Counterexample): string {
  const pairs = Object.entries(values).map(([name, value]) => `${name} := ${value}`);
  return pairs[0] ? ` for ${pairs.join(', ')}` : '';
}

export function assignments(values: Record<string, string>): string {
  return Object.entries(values)
    .map(([name, value]) => `${name} := ${value}`)
    .join(', ');
}

export function holderName({ pid, client, folder, isCaller }: Holder): string {
  return isCaller ? 'you' : `${client > 1 ? `client ${client} of ` : ''}server ${pid} in ${folder}`;
}

/** The findings that are folded under another. */
export function andMore({ count, names }: { count: number; names: readonly string[] }): string {
  return `${count} more: ${names.join(', ')}${count > names.length ? ', …' : ''}`;
}
