// What a comparison of two builds finds.

import type { Reason } from './remarks.js';

const HARMLESS = [
  'proved',
  'generalised',
  'proof_changed',
  'same_value',
  'assumption_dropped',
  'added',
  'renamed',
  'moved',
] as const;

export interface Finding {
  kind:
    | 'statement_changed'
    | 'meaning_changed'
    | 'removed'
    | 'now_admitted'
    | 'new_assumption'
    | 'check_disabled'
    | 'untracked'
    | 'broken'
    | (typeof HARMLESS)[number];
  file: string;
  line: number;
  name?: string;
  before?: string;
  after?: Reason;
  /** Full paths, from the declaration to what has changed. */
  through?: string[];
  /** What only follows from it: how many, and the first few. */
  affects?: { count: number; names: string[] };
}

export function weakens({ kind }: Pick<Finding, 'kind'>): boolean {
  return !HARMLESS.some((each) => each === kind);
}

export function affecting(names: readonly string[]): Finding['affects'] {
  return names[0] ? { count: names.length, names: names.slice(0, 5) } : undefined;
}
