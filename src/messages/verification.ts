// What verifying a file finds out.

import type { Reason } from './remarks.js';

export interface Assumption {
  name: string;
  kind: 'axiom' | 'admitted' | 'unchecked' | 'primitive' | 'theory';
  allowed: boolean;
}

export interface Claim {
  /** Without it, the claim is about all that the file declares. */
  name?: string;
  /** A term, known to be part of one sentence. Only with `name`. */
  statement?: string;
  allowAxioms: string[];
}

/** A section variable, or a parameter of a functor or module type: the declaration holds for any value of it. */
export interface Premise {
  kind: 'variable' | 'parameter';
  name: string;
  type: string;
}

export type Objection =
  | { kind: 'restsOn'; assumptions: Assumption[] }
  | { kind: 'otherStatement'; rocqMessage?: Reason }
  /** The statement mentions none of the premises that the proof needs. */
  | { kind: 'hypothetical'; premises: Premise[] }
  /** The project gives these names and notations of the statement another meaning than a library does. */
  | { kind: 'redefined'; spellings: string[] }
  /** Instances or coercions of the project's that are about the libraries' types alone. */
  | { kind: 'orphans'; paths: string[]; explicit: string }
  /** At the end of the file, the name means a library's declaration or an abbreviation of a term. */
  | { kind: 'shadowed'; path: string }
  | { kind: 'aborted' }
  /** And declares nothing that could be examined. */
  | { kind: 'admitted' }
  /** The text has it and the compiled file does not, as with a section's `Let`. */
  | { kind: 'undeclared' }
  /** A parameter of a module type, which claims nothing. */
  | { kind: 'specification' }
  /** Hidden in a module of a `Load`ed file, where no question can be put. */
  | { kind: 'unreachable' }
  /** Rocq gave no answer, or one that is not recognised. */
  | { kind: 'unanswered' };

export interface Verdict {
  /** Qualified by the modules inside the file. */
  name: string;
  line: number;
  type?: string;
  /** Absent if it is verified. */
  reason?: Objection;
}

/** What a statement was taken to mean. */
export interface Reading {
  /** Its names that the file or the project defines. */
  ownNames: { name: string; path: string }[];
  ownNotations: string[];
  /** The term with nothing left implicit, if it was read inside the file. */
  explicit?: string;
}

export interface Examined {
  kind: 'examined';
  /** The proofs that were asked about, and any other declaration that is not verified. */
  verdicts: Verdict[];
  /** How many more declarations are verified. */
  others: number;
  assumptions: Assumption[];
  premises: Premise[];
  reading?: Reading;
}

export type Verification = Examined | { kind: 'notCompiled' } | { kind: 'checkerRefused'; output: string };
