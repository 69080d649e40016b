// What Rocq has made of a declaration, in a form that layout, notations and the names of variables do not affect.

import type { Reason } from './remarks.js';

export interface Term {
  /** With `#` for each global name, and a number for each variable. */
  shape: string;
  /** The full path for each `#`. */
  globals: string[];
  /** As Rocq prints it with nothing left implicit. */
  text: string;
}

export interface Meaning {
  path: string;
  kind: 'constant' | 'inductive' | 'constructor' | 'module';
  type: Term;
  /** Missing for what is opaque, and for any proof. That of an inductive type lists its constructors. */
  body?: Term;
  /** It is included or local, and would not be here if nothing mentioned it. */
  mentionedOnly?: boolean;
}

export interface Reliances {
  /** What any of the declarations rests on: the full paths of axioms, and Rocq's words for a check that is off. */
  all: string[];
  each: Record<string, string[]>;
}

export interface Finding {
  kind:
    | 'statement_changed'
    | 'meaning_changed'
    | 'removed'
    | 'now_admitted'
    | 'new_assumption'
    | 'check_disabled'
    | 'broken'
    | 'proved'
    | 'added'
    | 'renamed'
    | 'moved';
  file: string;
  line: number;
  name?: string;
  before?: string;
  after?: Reason;
  /** Full paths, from the declaration to what has changed. */
  through?: string[];
}

export function weakens({ kind }: Pick<Finding, 'kind'>): boolean {
  return !/^(?:proved|added|renamed|moved)$/.test(kind);
}
