// The parts of which outcomes are made: goals, admits, diagnostics and places.

import type { Backend } from './environment.js';
import type { Hint, Holder, Reason } from './remarks.js';

export interface Goal {
  hyps: string[];
  conclusion: string;
}

/** Values, by variable, for which Rocq has proved a goal false. */
export type Counterexample = Record<string, string>;

/** The beginning of a proof, with an `admit` for each of the goals. */
export interface PartialProof {
  script: string;
  goals: Goal[];
}

export interface AdmitReport extends Goal {
  hash: string;
  index: number;
  line: number;
  addressable: boolean;
  broken?: string;
  /** A filling that closes a broken case. */
  suggestion?: string;
  counterexample?: Counterexample;
  partial?: PartialProof;
  /** Why `close_admits` tried nothing on it. */
  skipped?: 'value' | 'not_addressable' | 'no_goal' | 'changes_others' | 'follows_another';
  /** Given where a list spans several proofs. */
  file?: string;
  proof?: string;
}

/** From 1, in characters. The end is just past the last. */
export interface Extent {
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

/** The piece of a compound tactic that failed, and the goal that it met. */
export interface FailedPart {
  tactic: string;
  goal: Goal;
}

/** The values that a step gives to existential variables, by their names. */
export type Instantiation = Record<string, string>;

export interface Diagnostic {
  file: string;
  line: number;
  column: number;
  severity: 'error' | 'warning';
  message: Reason;
  proof?: string;
  sentence?: string;
  /** Where the compiler would place it, and the text there. */
  span?: Extent;
  excerpt?: string;
  goal?: Goal;
  part?: FailedPart;
  hints?: Hint[];
}

export interface Attempt {
  tactic: string;
  outcome: 'closes' | 'changes' | 'no_progress' | 'fails';
  /** The admit's line, when a hash matched several. */
  line?: number;
  goals?: Goal[];
  /** An earlier candidate that led to the same goals. */
  sameAs?: string;
  instantiated?: Instantiation;
  error?: Reason;
  part?: FailedPart;
  hints?: Hint[];
  output?: string;
}

export interface ProofEntry {
  name: string;
  line: number;
  file?: string;
  status?: 'proved' | 'admitted' | 'failed' | 'aborted';
  admits?: AdmitReport[];
  /** After an insertion: the admitted or failing lemmas that it rests on. */
  admitted?: string[];
  /** A broken lemma of a section, from which its error may only follow. */
  follows?: string;
  claimedBy?: Holder;
}

export interface Solved {
  file: string;
  proof: string;
  hash: string;
  line: number;
  tactic: string;
  /** The import without which the tactic is not available. */
  require?: string;
  /** The goal was no proposition, so the tactic has chosen a value. */
  value?: boolean;
  /** The unproved lemmas on which the whole proof rests, and the project's axioms, or after a search all. */
  admitted?: string[];
  axioms?: string[];
  /** There may be more of those. */
  unexamined?: boolean;
}

export interface Location {
  file: string;
  line: number;
  column?: number;
  name?: string;
  text?: string;
  /** The whole declaration, with its proof. */
  source?: string;
  /** Matched by spelling, because the file does not compile. */
  approximate?: boolean;
}

export interface Declaration {
  name: string;
  kind: string;
  line: number;
  endLine: number;
  statement: string;
  source?: string;
}

export interface SearchHit {
  name: string;
  type: string;
  require?: string;
  /** A tactic with it that runs on the goal. */
  runs?: string;
  /** Its `type` is then its definition. */
  tactic?: boolean;
}

export interface SimilarProof {
  file: string;
  line: number;
  name: string;
  statement: string;
  script: string;
}

export interface RootStatus {
  root: string;
  state: 'idle' | 'busy' | 'stopped' | 'failed';
  backend?: Backend;
  version?: string;
  toolchain?: string;
  loadPath?: string[];
  pids: number[];
  queue: number;
  restarts: number;
  lastRestart?: Reason;
  memoryMb?: number;
}

/** `path` is the file or folder that it works on, and `done` of `total` counts proofs. */
export interface JobStatus {
  tool: 'close_admits' | 'repair_proofs' | 'check_project';
  path: string;
  done: number;
  total: number;
  pid: number;
  startedAt: number;
}

export function errorAt(file: string, line: number, message: Reason): Diagnostic {
  return { file, line, column: 1, severity: 'error', message };
}

export function isError(diagnostic: Pick<Diagnostic, 'severity'>): boolean {
  return diagnostic.severity === 'error';
}
