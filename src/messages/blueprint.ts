// What a report shows of a project: its declarations, what each mentions, and how far each is proved.

import type { Diagnostic } from './findings.js';

/** From the worst to the best. `unchecked` is in a file that Rocq has not got through. */
export const STATUSES = ['broken', 'unchecked', 'admitted', 'relying', 'axiom', 'proved'] as const;

export type ProofStatus = (typeof STATUSES)[number];

export interface BlueprintNode {
  name: string;
  /** All that Rocq and the text call it and its parts. */
  names: string[];
  file: string;
  line: number;
  statement: string;
  /** Whether it has a script, or is a theorem. */
  isProof: boolean;
  status: ProofStatus;
  /** The places of the nodes that it mentions. */
  uses: number[];
}

export interface Blueprint {
  folder: string;
  nodes: BlueprintNode[];
  /** What fails outside any proof. */
  errors: Diagnostic[];
  /** With the axioms, admitted lemmas and disabled checks beneath each, if Rocq has listed them. */
  theorems: { node: number; assumptions?: string[] }[];
  roots: { folder: string; files: string[] }[];
  /** Of the files whose compilation has been timed, slowest first. */
  times: { file: string; ms: number }[];
  untimed: number;
  /** The chain of imports that takes longest, from its first file. */
  longestPath: { file: string; ms: number }[];
}
