// What the main thread asks of a worker, and what comes back.

import type { Bytes, Position, Span } from '../syntax/source.js';
import type { Amendments } from './amendments.js';
import type { UnresolvedName } from './changing.js';
import type { Environment, Library } from './environment.js';
import type { FaultCode } from './fault.js';
import type { Counterexample, PartialProof } from './findings.js';
import type { Outcome } from './outcome.js';
import type { Problem, Progress, Reason, Tagged } from './remarks.js';

export const PRINTINGS = ['implicit', 'coercions', 'no_notations', 'universes', 'all'] as const;
export type Printing = (typeof PRINTINGS)[number];

export type Query = 'Check' | 'About' | 'Print' | 'Locate';

/** How a caller points into a file. */
export interface Place {
  name?: string;
  line?: number;
  position?: Position;
  hash?: string;
  /** The proofs in which the caller has last seen that hash. */
  shownIn?: string[];
}

export interface Insertion extends Pick<Place, 'hash' | 'line' | 'shownIn'> {
  tactic: string;
}

/** One of several that may each be for another proof. With no name it is for the call's, or the one that has its hash. */
export interface Step extends Insertion {
  name?: string;
  body?: boolean;
}

export interface Lemma {
  name: string;
  statement: string;
  binders?: string;
  proof?: string;
  before?: string;
  after?: string;
  /** The proof on which the caller last worked, which is likely the one that needs it. */
  neededBy?: string;
}

/** A source that the file loads, with the examples that have been learnt from it. */
export interface LoadedSource {
  file: string;
  digest: string;
  bytes: Bytes;
  examples: string;
}

export interface SearchOptions {
  /** For each goal. */
  budgetMs: number;
  idleCores: number;
  sources: LoadedSource[];
  /** Those of the file itself. */
  examples: string;
}

/** What has come of one goal, or of one broken proof. */
export interface Tried {
  tactic?: string;
  partial?: PartialProof;
  counterexample?: Counterexample;
  suggestion?: { tactic: string; require: string };
}

/**
 * A job asks again and again, and hands back what has been `tried`, so that only a goal which has changed is worked on
 * twice. A request takes on no new goal after `sliceMs`.
 */
export interface Slicing {
  tried: [key: string, Tried][];
  sliceMs: number;
}

/** `visited` are the proofs that it is done with. */
export interface Slice extends Pick<Slicing, 'tried'> {
  visited: string[];
  hasPaused: boolean;
}

export interface Operations {
  focus: { place: Place };
  goals: { place: Place; after?: boolean };
  admits: object;
  resolve: { name: string };
  exposure: { previous: Bytes };
  /** Describes those of the `names` that it can at the end of `text`, which is a version of the file. */
  restate: { text: Bytes; names: string[] };
  try: { place: Place; tactics: string[] };
  insert: { place: Place; steps: Insertion[]; body?: boolean; seal?: boolean; closeWith?: string[] };
  /** Unless it `listsProofs`, it is an `insert` if all of its steps turn out to be for one proof. */
  insertSteps: { place?: Place; steps: Step[]; seal?: boolean; closeWith?: string[]; listsProofs: boolean };
  closeAdmits: Slicing & { name?: string; hashes?: string[]; tactics?: string[]; search?: SearchOptions; keep?: Kept };
  /** Removes the last `lines` of a script, or all of it. */
  truncate: { place: Place; lines?: number };
  addLemma: Lemma;
  /** With `previous`, the text before an edit, only the proof that the edit stayed inside. It `suggests` fillings. */
  check: { lines?: { first: number; last: number }; previous?: Bytes; idleCores?: number; suggests?: boolean };
  query: { place: Place; commands: Query[]; argument: string; imports: string[] };
  search: { place: Place; pattern: string; imports: string[]; from: string[]; projectModules: string[] };
  bindings: { unresolved: UnresolvedName[] };
  survey: { place: Place };
  /** The first `count` that exist. */
  premises: { place: Place; candidates: { name: string; library?: string }[]; count: number };
  /** Each by the index of its item. */
  sectionArguments: { declarations: { index: number; name: string }[] };
  extract: { place: Place; hash: string; name: string; keep?: string[] };
  /** Runs the text `from` an offset on, with as few of the `optional` spans as leave the `names` what they are. */
  prune: { from: number; optional: Span[]; names: string[] };
  /** With the short names that may have changed, and what those that have gone may be called now, or `certain`ly are. */
  repair: Slicing & {
    searchMs: number;
    /** The time at which the job's budget runs out. */
    endsAt?: number;
    changed: string[];
    renamed: [string, string[]][];
    certain: [string, string][];
    /** The names that its imports lack while they are broken. A proof that may need one is left alone. */
    missing: string[] | 'anything';
    /** The proofs that may have come to take more of their sections' variables, with a tactic's successor. */
    withOtherSolver: string[];
    /** Whether a proof that needs fewer of its section's variables is made to take the old ones. */
    keepsVariables?: boolean;
    sources: LoadedSource[];
    /** The names that stay in a proof that is still broken, since their old lemmas can be had. */
    withLastResort: string[];
  };
  explore: { position: Position; history: string[]; tactic?: string };
}

export type Operation<K extends keyof Operations = keyof Operations> = Tagged<Operations, K>;

/** What each operation can come to. */
interface Endings {
  focus: 'focused';
  goals: 'goals';
  admits: 'admits';
  resolve: 'resolved';
  exposure: 'examined';
  restate: 'restated';
  try: 'tried' | 'proof';
  insert: 'edited' | 'insertionRefused' | 'proof';
  insertSteps: Endings['insert'] | 'inserted';
  closeAdmits: 'closedAdmits';
  truncate: 'edited';
  addLemma: Endings['insert'] | 'statementRefused';
  check: 'checked' | 'proof';
  query: 'answered' | 'queryRefused';
  search: 'found' | 'queryRefused';
  bindings: 'bindings';
  survey: 'surveyed';
  premises: 'found';
  sectionArguments: 'sectionArguments';
  extract: 'proof' | 'refactoringRefused';
  prune: 'pruned';
  repair: 'repairedFile';
  explore: 'explored' | 'queryRefused';
}

export type OutcomeOf<K extends keyof Operations> = Extract<Outcome, { kind: Endings[K] }>;

export interface Request {
  id: number;
  file: string;
  bytes: Bytes;
  operation: Operation;
  /** It has states and a prover of its own, so that the file's other requests need not wait for it. */
  isApart?: boolean;
  /** Left out when it is the one that this worker was last sent for the file. */
  environment?: Environment;
  /** Libraries that the operation loads beyond the file's own. */
  extraLibraries: Record<string, Library>;
  /** Present if dependencies are taken on trust. With `onlyWarm`, only a prover that has them loaded can serve. */
  trust?: { onlyWarm: boolean; admitted: string[]; amendments?: Amendments };
  /** The terminators that proofs had before they were reopened, by name. */
  terminators: Record<string, string>;
  callerTimeoutMs?: number;
  printing?: Printing[];
  fileTimeoutMs: number;
  /** The requests of one scratch build wait only once for a sentence that overruns. */
  build?: string;
  refuteWithinMs: number;
}

/** The requests of one session run one at a time, and share their states. */
export function sessionOf({ file, isApart }: Pick<Request, 'file' | 'isApart'>): string {
  return isApart ? `${file} apart` : file;
}

/** Lemmas that are to have the type that they had while they were admitted and, if `opaque`, no body to unfold. */
export interface Kept {
  names: string[];
  opaque: boolean;
  /** Those that are to stay admitted. */
  left?: string[];
}

/** A proof that was admitted, and of which others may notice that it no longer is. */
export interface Exposed {
  name: string;
  /** Whether only what uses it can notice. */
  toUsers: boolean;
  ordersUniverses?: boolean;
}

export interface Response<O = Outcome> {
  outcome: O;
  /** The proposed content of the file. */
  bytes?: Bytes;
  /** By statement, the terminators of the proofs that are no longer finished, and a mark for each that still lacks its header. */
  reopened?: Record<string, string>;
  exposed?: Exposed[];
  slice?: Slice;
  /** Why only the compiler can give the verdict on this file. */
  needsCompiler?: Problem;
}

export type Task =
  | { kind: 'serve'; request: Request }
  | { kind: 'cancel'; id: number }
  | { kind: 'evict'; pid: number; excessive: boolean }
  | { kind: 'stop' };

export type Reply = Response | { code: FaultCode; reason: Reason } | { needsEnvironment: true };

export type WorkerEvent =
  | { kind: 'spawned' | 'exited'; pid: number }
  | { kind: 'crashed'; cause: string }
  | { kind: 'heartbeat'; running: { id: number; progress: Progress }[] };
