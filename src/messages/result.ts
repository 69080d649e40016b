// What a call answers. Field names are the public contract, hence the snake case.

import type { Backend } from './environment.js';
import { Fault, type FaultData } from './fault.js';

export interface Goal {
  hyps: string[];
  conclusion: string;
}

export interface AdmitReport extends Goal {
  hash: string;
  index: number;
  line: number;
  addressable: boolean;
  broken?: string;
}

export interface Diagnostic {
  file: string;
  line: number;
  column: number;
  severity: 'error' | 'warning';
  message: string;
  proof?: string;
  sentence?: string;
  goal?: Goal;
  hint?: string;
}

export interface Attempt {
  tactic: string;
  outcome: 'closes' | 'changes' | 'no_progress' | 'fails';
  /** The site, when a hash matched several. */
  line?: number;
  goals?: Goal[];
  /** An earlier candidate that led to the same goals. */
  same_as?: string;
  error?: string;
  hint?: string;
  output?: string;
}

export interface ProofEntry {
  name: string;
  line: number;
  file?: string;
  status?: 'proved' | 'admitted' | 'failed';
  admits?: AdmitReport[];
  verified?: boolean;
  type?: string;
  reason?: string;
}

export interface Solved {
  file: string;
  proof: string;
  hash: string;
  line: number;
  tactic: string;
  /** The import without which the tactic is not available. */
  require?: string;
}

export interface Location {
  file: string;
  line: number;
  name?: string;
  text?: string;
  /** Matched by spelling, because the file does not compile. */
  approximate?: boolean;
}

export interface Declaration {
  name: string;
  kind: string;
  line: number;
  end_line: number;
  statement: string;
}

export interface SearchHit {
  name: string;
  type: string;
  require?: string;
}

export interface Assumption {
  name: string;
  kind: 'axiom' | 'admitted' | 'unchecked' | 'primitive' | 'theory';
  allowed: boolean;
}

export interface RootEntry {
  root: string;
  state?: 'idle' | 'busy' | 'stopped' | 'failed';
  backend?: Backend;
  version?: string;
  toolchain?: string;
  load_path?: string[];
  pids?: number[];
  memory_mb?: number;
  queue?: number;
  restarts?: number;
  last_restart?: string;
  files?: number;
}

export interface Result {
  status: 'ok' | 'rejected' | 'pending' | 'error';
  summary: string;
  error?: FaultData;
  notices?: string[];
  omitted?: Record<string, number>;
  next_offset?: number;
  progress?: Progress;
  written?: boolean;
  closed?: boolean;
  /** How much ran: this proof with earlier ones skipped, everything up to it, or the whole file. */
  checked?: 'proof' | 'prefix' | 'file';
  blocked_by?: string;
  diagnostics?: Diagnostic[];
  name?: string;
  line?: number;
  statement?: string;
  script?: string;
  focus?: { depth: number; siblings: number; shelved: number; given_up: number };
  goals?: Goal[];
  admits?: (AdmitReport & { file?: string; proof?: string })[];
  uses_admitted?: string[];
  /** The part of a failing tactic that ran. */
  prefix?: string;
  attempts?: Attempt[];
  solved?: Solved[];
  suggestions?: Solved[];
  proofs?: ProofEntry[];
  output?: string;
  results?: SearchHit[];
  state_id?: number;
  proof_finished?: boolean;
  verified?: boolean;
  assumptions?: Assumption[];
  module?: string;
  imports?: string[];
  declarations?: Declaration[];
  locations?: Location[];
  axioms?: Location[];
  roots?: RootEntry[];
  edges?: { from: string; to: string }[];
  order?: string[];
  cycles?: string[][];
  stale?: string[];
  needs?: string[];
  needed_by?: string[];
  built?: string[];
}

export interface Progress {
  message: string;
  line?: number;
  done?: number;
  total?: number;
}

export function isError(diagnostic: Diagnostic): boolean {
  return diagnostic.severity === 'error';
}

export function verdict(diagnostics: readonly Diagnostic[]): 'ok' | 'rejected' {
  return diagnostics.some(isError) ? 'rejected' : 'ok';
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** The summary of `close_admits`. An unknown hash is no error, since over a project it may be another file's. */
export function closedSummary(closed: string, left: number, unknownHashes: readonly string[]): string {
  const unknown = unknownHashes.length > 0 ? ` No admit has the hash ${unknownHashes.join(', ')}.` : '';
  return `Closed ${closed}; ${left} left.${unknown}`;
}

export function failure(error: unknown): Result {
  const { data } = Fault.from(error);
  return { status: 'error', summary: data.message, error: data };
}
