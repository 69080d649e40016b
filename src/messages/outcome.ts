// What an operation comes to: facts alone, with no verdict and no sentence.

import type { Splice } from '../syntax/source.js';
import type { Restated } from './amendments.js';
import type { Binding, Repair, Substitution, Timing } from './changing.js';
import type { Mapping } from './environment.js';
import type * as found from './findings.js';
import type { Conflict, Decision } from './merging.js';
import type { Notice, Problem, Tagged } from './remarks.js';
import type { Finding } from './review.js';
import type { Verification } from './verification.js';

/** What any outcome may carry. */
export interface Common {
  diagnostics?: found.Diagnostic[];
  notices?: Notice[];
  /** How much ran: this proof with earlier ones skipped, everything up to it, the whole file, or what changes can reach. */
  checked?: 'proof' | 'prefix' | 'file' | 'affected';
  /** The dependencies whose proofs were taken on trust. */
  unchecked?: string[];
  /** The edit that came before: a lemma added, or a number of edits taken back. */
  added?: { name: string; line: number; counterexample?: found.Counterexample };
  undone?: number;
  /** The proofs that were finished before the edit, and no longer are. */
  reopened?: string[];
  dryRun?: boolean;
  /** The files of an edit that may span several, and on a dry run its unified diff. */
  changed?: string[];
  diff?: string;
  stateId?: number;
  /** Why a job has ended early, and the proofs that it had not come to. */
  stopped?: Stop;
  notReached?: found.Location[];
}

export type Stop = 'cancel' | 'budget';

export interface ProofReport extends Common {
  name: string;
  /** Whether Rocq accepted the statement. */
  stated: boolean;
  /** The terminator, if Rocq accepted it. */
  closedBy?: string;
  status: NonNullable<found.ProofEntry['status']>;
  admits: found.AdmitReport[];
  goals: found.Goal[];
  reliance: Reliance;
}

/** The lemmas that a proof rests on although they are not proved. `incomplete` means that time ran out. */
export interface Reliance {
  admitted: string[];
  failed: string[];
  /** The project's own axioms, and the checks that were off. */
  axioms?: string[];
  incomplete?: boolean;
}

/** What stands between a file and a finished development, beside its admits. */
export interface Leftovers {
  /** Each proof or command that fails, with its first error. */
  broken?: found.Location[];
  /** Those that are not started. */
  obligations?: found.Location[];
  checksOff?: found.Location[];
  /** Files that Rocq has not been through, which may hold more that is broken. */
  uncompiled?: string[];
}

export interface Admissions {
  /** By the line of its statement: what a broken proof must be admitted with, such as the variables that it is likely to take. */
  scripts: Record<number, string>;
}

/** The edits that admit each proof that fails, and take out each command or statement that does. */
export interface Failing {
  proofs: Splice[];
  commands: (Splice & { code: string })[];
}

export interface Focus {
  depth: number;
  siblings: number;
  shelved: number;
  givenUp: number;
}

/** `open` is missing outside a proof. */
export type GoalsAt = { name?: string; goals: found.Goal[]; open?: { waiting: number; givenUp: number } };

export interface Outcomes {
  proof: ProofReport & { removed?: found.Location[] };
  focused: ProofReport & { line: number; statement: string; script: string; focus: Focus };
  /** `refused` is a terminator that Rocq refused although no goal is left. `solvers` closed one new goal each. */
  edited: ProofReport & {
    refused?: string;
    filled?: number;
    unfilled?: number;
    solvers?: string[];
    instantiated?: found.Instantiation;
    removed?: found.Location[];
  };
  /** `ran` is the part of the tactic that did. */
  insertionRefused: ProofReport & { culprit: 'tactic' | 'header' | 'terminator'; ran?: string };
  /** Steps for several proofs, of which `refused` have not been written. */
  /** `brokenSince` if a later change has broken a proof that it had closed. */
  inserted: {
    proofs: found.ProofEntry[];
    refused: number;
    reliance: Reliance;
    removed: found.Location[];
    brokenSince?: boolean;
  };
  statementRefused: object;
  tried: { name: string; goals: found.Goal[]; attempts: found.Attempt[] };
  closedAdmits: Leftovers & {
    solved: found.Solved[];
    suggestions: found.Solved[];
    admits: found.AdmitReport[];
    removed: found.Location[];
    unknownHashes: string[];
    /** The file's examples, if a search has added to them. */
    examples?: string;
    /** For one proof. */
    closed?: boolean;
    reliance?: Reliance;
    /** For a project. */
    files?: number;
  };
  goals: GoalsAt & { statement?: string };
  /** `failing` is missing if an import fails, since nothing below that has its meaning. */
  admits: Leftovers & Admissions & { proofs: found.ProofEntry[]; failing?: Failing };
  /** Where the declaration that a name means starts. */
  resolved: { start: number };
  examined: object;
  restated: { declarations: Restated[] };
  /** `suppressed` errors only follow from others. `byCompiler` says why the diagnostics are the compiler's. */
  checked: Leftovers & { proofs?: found.ProofEntry[]; admitted: number; suppressed: number; byCompiler?: Problem };
  verification: { verification: Verification };
  /** An import that cannot be served: `culprit` is a dependency that does not build, or missing for the file itself. */
  blocked: { culprit?: string };
  removed: { file: string };
  /** `hiddenBy` is the project file beside it that counts in its place. */
  projectFile: { path: string; loadPath: Mapping[]; listed: number; hiddenBy?: string; hides?: string };
  answered: { name?: string; output: string };
  imported: { libraries: string[] };
  found: { results: found.SearchHit[]; similar?: found.SimilarProof[] };
  surveyed: { name: string; line: number; goal: found.Goal; hits: found.SearchHit[] };
  /** `qed` is Rocq's answer to `Qed`, where no goal is left. */
  explored: GoalsAt & { finished: boolean; qed?: { refusal?: string }; output?: string };
  queryRefused: object;
  outline: { module: string; imports: string[]; declarations: found.Declaration[] };
  definition: { symbol: string; path: string; library: string; locations: found.Location[] };
  tacticNotations: { symbol: string; locations: found.Location[] };
  references: { path: string; locations: found.Location[]; usedUnnamed?: boolean };
  bindings: { bindings: Binding[] };
  sectionArguments: { variables: string[][] };
  /** `compared` counts the declarations that were there before. */
  reviewed: { since: string; files: number; compared: number; findings: Finding[] };
  /** `approximate` are the uses in files that did not compile before. */
  renamed: { path: string; name: string; uses: number; approximate: found.Location[] };
  moved: { names: string[]; to: string; approximate: found.Location[] };
  refactoringRefused: object;
  /** The numbers of the optional commands that are needed. */
  pruned: { kept: number[] };
  repairedFile: Admissions &
    Leftovers & { repaired: Repair[]; proofs: found.ProofEntry[]; renamed: [string, string[]][] };
  /** `proofs` are those that are still broken. */
  repaired: {
    repaired: Repair[];
    substituted?: Substitution[];
    deprecations?: number;
    proofs: found.ProofEntry[];
    blocked: number;
  };
  profiled: { totalMs: number; slowest: Timing[]; unused: string[] };
  /** Unless proofs `ran`, all of it is read from the text. */
  unproved: Leftovers & {
    files: number;
    ran: boolean;

    proofs: found.ProofEntry[];
    axioms: found.Location[];
  };
  /** Files are `blocked` by an import that fails, and `leftOut` by their own project. */
  built: {
    files: number;
    built: string[];
    restored: string[];
    blocked: number;
    leftOut: number;
    /** Numbers of proofs. */
    affected?: { run: number; skipped: number; knownToFail: number };
    proofs?: found.ProofEntry[];
  };
  graph: {
    roots: { root: string; version: string; files: number }[];
    edges: { from: string; to: string }[];
    order: string[];
    cycles: string[][];
    stale: string[];
    needs?: string[];
    neededBy?: string[];
  };
  status: { roots: found.RootStatus[]; jobs: found.JobStatus[] };
  /** `users` counts the declarations that mention it, at any remove. `elsewhere` are finished in other worktrees. */
  claimed: Omit<Outcomes['focused'], 'focus'> & { file: string; users: number; elsewhere: found.Location[] };
  /** With a `name`, that proof was asked for. */
  notClaimed: { name?: string; held: found.ProofEntry[]; elsewhere: found.Location[] };
  released: { names: string[] };
  /** Without `findings`, the branch had nothing new. */
  merged: { branch: string; decisions: Decision[]; findings?: Finding[] };
  notMerged: { branch: string; conflicts: Conflict[] };
  restarted: { folder: string; roots: string[]; stop: boolean };
}

export type Outcome<K extends keyof Outcomes = keyof Outcomes> = Tagged<Outcomes, K> & Common;
