// All that the server has to say beside Rocq's own words, as data. `src/tools/wording` has the sentence for each.

import type { Backend } from './environment.js';

/** The union of a table's entries, each tagged with its key. */
export type Tagged<Table, K extends keyof Table = keyof Table> = { [P in K]: { kind: P } & Table[P] }[K];

type InPath = { path: string };
type Named = { name: string };
type Quoted = { code: string };
type TooOld = { origin: string; version: string; oldest: string };
type Listing = { admits: { hash: string; index: number; line: number; conclusion: string }[] };
export type Job = InPath & { action: 'compile' | 'recheck' | 'inspect' | 'duneBuild' | 'duneRules' | 'make' };
/** The sentence that a prover was running, if any. */
export type Running = { code?: string; line?: number };

/** Who has claimed a proof: one of a server's clients, counted from 1, that works in a checkout. */
export interface Holder {
  pid: number;
  client: number;
  folder: string;
  isCaller?: boolean;
}

/** What is wrong with a project file. */
export interface Flaws {
  unclosed: { mark: 'quote' | 'parenthesis' };
  strayParenthesis: object;
  notText: object;
  conflictMarkers: object;
  unknownOption: { flag: string };
  valuesMissing: { flag: string; count: number };
  badMapping: { flag: string; name?: string };
  badInclude: Named;
  theoryUnnamed: object;
  needsMake: Named;
}

/** Why a call cannot be served, a file is refused, or a worker is restarted. */
export interface Problems {
  // Paths and files.
  badPath: { spelling: string; cause?: string };
  notAllowed: InPath & { allowed: readonly string[] };
  missingFile: InPath;
  missingFolder: InPath;
  belowAFile: InPath;
  notAFolder: InPath;
  notASource: InPath & { is: 'folder' | 'other' | 'special' | 'utf16' };
  tooLarge: InPath;
  readOnly: InPath;
  overwritten: InPath;
  halfWritten: { files: string[]; cause: Reason };
  noRecordFolder: InPath;
  /** With no `text`, what started with `was` has been removed. */
  unseenOverlap: InPath & { places: { line: number; text: string; was: string }[]; more: number };
  twoNames: { path: string };
  unseenAbove: InPath & { line: number };
  noHistory: object;
  keepsChanging: InPath;
  diskFull: { message: string };
  cannotReplace: { message: string };
  denied: { message: string };
  bug: { stack: string };
  // Edits and names.
  linePastEnd: { line: number; last: number };
  positionPastEnd: { line: number; last: number };
  overlappingEdits: { line: number };
  noMatch: InPath & { line: number; nearest: string };
  manyMatches: { count: number; first: { line: number; text: string }[] };
  replacedEarlier: object;
  inReplacement: { number: number; cause: Reason };
  unsafeEntry: InPath & { line: number; text: string; is: 'character' | 'variable' | 'option' | 'word' | 'file' };
  nothingToUndo: InPath & { edits: number; wanted: number };
  nothingToReplace: object;
  undoConflict: object;
  unknownProof: InPath & Named & { nearest: string[] };
  undeclared: Named & { nearest: string[]; inProject?: boolean };
  ambiguousHash: { hash: string; candidates: { name: string; line: number }[] };
  ambiguousName: Named & { candidates: { name: string; line: number }[]; takesNoLine?: boolean };
  noScript: Named & { line: number };
  nameTaken: Named & { line?: number };
  unknownObligation: Named & { unstarted: string[] };
  tacticNotation: Named;
  unknownSymbol: Named;
  unknownState: { id: number; expired: boolean };
  lostState: Quoted;
  // Changes to a repository.
  gitFailed: InPath & { argv: string[]; output: string };
  notCompared: object;
  didNotBuild: object;
  leftOutOfBuild: object;
  ignoredSource: object;
  readsToday: object;
  configuredFrom: InPath;
  generatedBefore: InPath;
  isModule: Named;
  noSectionVariable: Named;
  editsGenerated: object;
  notExtracted: object;
  newBound: { bound: string };
  nowLocal: object;
  capturesInCode: Named & { code: string };
  notInForce: { entry: string; user: string };
  badRevision: object;
  noFileLocks: { cause: string };
  interfacesOnly: InPath;
  usedOutsideRocq: Named;
  unknownToMake: InPath & { target: string; source: string };
  rangeEndsElsewhere: { since: string };
  installedSymbol: Named;
  usedThroughCopy: { name: string };
  noSuchCommit: InPath & Named;
  declaresOthers: { line: number; names: string[] };
  replacesItself: Named;
  unknownReplacement: Named & { paths: string[] };
  destinationExists: InPath;
  namedByHand: Named;
  anchorMoves: Named;
  cutsItem: { line: number };
  nothingInLines: object;
  hiddenFromCoqdep: object;
  isHiddenFromCoqdep: object;
  skippedDestination: InPath & { folder: string };
  inNoProject: InPath;
  wouldLose: InPath & { lines: number[] };
  finishedMeanwhile: { name: string };
  inNoTheory: InPath;
  unmappedDestination: InPath;
  badDestination: InPath;
  boundToModule: Named;
  leftBehind: Named & InPath;
  moveCycle: Named & InPath;
  /** What the gate has found, as a review would put it. */
  unintended: Named & { difference: string; before?: string; after?: string };
  hasExistential: Named;
  unknownHypothesis: Named & { known: string[] };
  notDeclaredInText: Named;
  wouldShadow: Named & InPath;
  unknownNamesake: Named & InPath;
  mayNeedMoved: object;
  wouldCapture: Named & { spelt: string };

  // Claims and merges.
  conflictMarkers: object;
  cannotClaim: InPath;
  claimNeedsSession: object;
  ambiguousTheorem: Named & { paths: string[] };
  gitBusy: { operation: string };
  noCommonHistory: Named;
  uncommitted: { files: string[]; areStaged?: boolean };
  onlyGitMerges: InPath & { is: 'link' | 'submodule' | 'outside' | 'folder' | 'buildFile' | 'unwatched' };
  // The caller's text.
  unclosedText: { lacks: 'quote' | 'comment end' };
  hiddenSentence: Quoted;
  externalCommand: Quoted;
  notATactic: Quoted & { is: 'theorem' | 'definition' | 'import' | 'navigation' | 'delimiter' | 'command' };
  notOneSentence: { argument: string };
  strayBrace: object;
  // Places in a file.
  noPlace: object;
  noGoalToSearch: object;
  noProofAt: { line: number };
  outsideScript: Named;
  unfinishedAbove: object;
  unnamedHypotheses: object;
  emptyScript: object;
  alreadyClosed: Named;
  noOpenGoal: Named & Listing;
  unknownHash: { hash: string };
  unknownAdmit: Named & Listing & { address: string; line?: number };
  unaddressable: { hash: string; line: number };
  runsOn: { line: number };
  // What a prover accepts and the compiler does not, and where only the compiler can say.
  unfinishedProof: Named;
  proofLeftOpen: object;
  blockLeftOpen: Named;
  obligationsLeft: { names: string[] };
  breaksLater: Quoted & { message: string };
  breaksBelow: Named & Quoted & { message: string };
  oddFileName: object;
  flagNeedsCoqidetop: { flag: string };
  oddSentence: Quoted & { line: number };
  // Projects, toolchains and builds.
  badProjectFile: InPath & { line: number; flaw: Tagged<Flaws> };
  noRocq: InPath;
  makeNamesNoCompiler: { program: string };
  noCompiler: { origin: string };
  noChecker: { origin: string };
  noToplevel: { origin: string };
  noDune: { origin: string };
  wrapperAddsFlag: InPath & { flag: string };
  oldRocq: TooOld;
  oldLsp: TooOld;
  noProver: { origin: string; version: string; wanted: Backend | 'auto' };
  badLspPath: InPath;
  noAnswer: { argv: string[]; ms: number };
  probeFailed: { argv: string[]; cause: string; stderr: string };
  noDuneRule: InPath & { stderr: string };
  /** With what may have to come first: a `program`, a `configure` script, or git's `submodules`. */
  makeFailed: InPath & { output: string; program?: string; configure?: string; submodules: string[] };
  makeOverran: InPath & { ms: number };
  makeWrote: InPath;
  duneLocked: InPath;
  listedButMissing: InPath;
  importsUnlisted: InPath & { list: string };
  optionsNeedMake: InPath;
  untracked: Named & { means: string };
  stalePlugin: InPath;
  noSource: { output: string; source: string };
  namedDifferently: InPath & { here: string; there: string };
  builtByDune: InPath & Named & { folder: string };
  otherVersion: InPath & { here: string; there: string };
  importCycle: { modules: string[] };
  notBuilding: { stale: string[]; neededBy?: string };
  doesNotBuild: InPath;
  restsOnFailed: { names: string[] };
  slurmFailed: InPath & { attempts: number; output: string };
  noRoomToCompile: InPath;
  jobKilled: { job: Job; program?: string; cause: string };
  overBudget: Running & { job?: Job };
  // Workers and provers.
  cancelled: object;
  nothingToCancel: object;
  queueFull: InPath & { limit: number };
  stopped: object;
  notWarm: object;
  needsExactBuild: object;
  notAnswered: InPath & Quoted;
  replayFailed: { message?: string };
  proverDiedTwice: Running & { cause: string };
  workerDiedTwice: InPath & { cause: Reason };
  keepsCrashing: InPath & { retryInMs: number; cause: Reason };
  threadDied: { how: 'failed' | 'exited' | 'hung'; error?: string };
  projectFileChanged: InPath & { how: 'created' | 'deleted' | 'changed' };
  restartRequested: object;
}

export type Problem = Tagged<Problems>;

/** Another program's own words, or a problem that the server found. */
export type Reason = string | Problem;

export type Typed = Named & { type?: string };

/** What to do about an error. */
export interface Hints {
  timeout: object;
  nearNames: { names: Typed[] };
  nameInUse: { holder: Typed; free?: string };
  introducedTwice: Named;
  bulletDue: { bullet: string; unfinished: boolean };
  awaitsValue: { line: number };
  caseMissing: { line: number };
  casesByPosition: object;
  mayFollow: { name: string };
  periodMissing: { line: number };
  caseFinished: { due: string[] };
  rewriteRule: { rule: Typed; several: boolean; variant?: string };
  /** `inScope` is false if the tactic also needs an import. */
  ltac1: { variant: string; inScope: boolean };
  badCall: Quoted & { message: string };
  obligations: { names: string[] };
  foreignHabit: { habit: string; library?: string };
  providers: Named & { providers: { library: string; name: string }[] };
  otherVersion: object;
  requireInFull: InPath & { module: string };
  mapLibrary: InPath & { root: string; module: string; text: string; into: 'projectFile' | 'theory' | 'makefile' };
  inTree: InPath;
  emptySubmodules: { submodules: string[] };
  installLibrary: { root: string; version: string };
}

export type Hint = Tagged<Hints>;

export type PlacedError = { file: string; line: number; message: Reason };

/** What the caller should know, whatever the verdict. */
export interface Notices {
  restarted: { root: string; cause: Reason };
  rebuilt: { files: string[] };
  restored: { files: string[] };
  borrowed: { files: string[] };
  otherVersion: InPath & { version: string };
  oldLsp: TooOld;
  withoutMake: { cause: Reason };
  extracts: { files: string[] };
  madeStale: { files: string[] };
  learning: { count: number };
  listed: InPath & { file: string };
  unlisted: InPath & { line: string };
  failedAbove: { count: number; line: number; message: string };
  affectedUnconfirmed: object;
  exactBuildDiffers: { error?: PlacedError; cleared: string[] };
  exactBuildFailed: InPath & { error?: PlacedError };
  refusedAfterAll: InPath & Named & { error: PlacedError };
  unconfirmed: InPath & Named & { cause: Reason };
  abortKept: object;
  /** One for each warning. */
  importsClash: { categories: string[] };
  changedSince: { files: string[] };
  editFinished: { files: string[]; left: string[] };
  unendedAbove: { line: number };
  willBeRegenerated: InPath & { inputs: string[] };
  unlistable: InPath;
  editHalfMade: { files: string[] };
  warningsUnknown: { count: number };
  writeInterrupted: { files: string[] };
  wasRemoved: InPath;
  editUnfinished: { cause: Reason };
  keptOthers: InPath;
  nothingLeftToUndo: object;
  editedMeanwhile: { files: string[] };
  fewerVariables: Named;
  /** `failing` are those of the files that do not build there, with or without the edit. */
  alsoBuilds: { version: string; count: number; failing: string[] };
  wouldUncover: InPath & Named & { library: string };
  defaultsWithheld: { paths: string[]; at: { file: string; line: number } };
  withheld: InPath & { version: string; names: string[] };
  comparedWithFormer: { version: string; same: number; differing: string[]; unknown: string[] };
  tacticUnreadable: { tactic: string; message: string };
  admittedWithoutGoal: Named;
  replacedUnseen: InPath & { names: string[] };
  mayBreak: { files: string[] };
  mergedUnchecked: { files: string[] };
  uploaded: { count: number; left: number };
  claimsLapsed: { names: string[] };
  markersInComment: InPath & { line: number };
  editsClaimed: Named & { holder: Holder };
  remoteTrouble: { address: string; trouble: RemoteTrouble };
  fromRemote: { files: string[]; signers: string[] };
  mergeAbandoned: object;
  breaksBelow: { errors: PlacedError[] };
  alsoGeneralised: { names: string[] };
  typeChanged: Named & { section: string; before: string; after: string };
}

/** Why a remote store is of no use, or one of its entries. */
export type RemoteTrouble = Tagged<{
  unreachable: { cause: string };
  refused: { status: number; isWrite: boolean; code?: string };
  unsigned: { signer: string };
  dune: object;
  damaged: object;
}>;

export type Notice = Tagged<Notices>;

/** These are true if and only if the call's edit is written, whatever has happened to the files since. */
export const ABOUT_AN_EDIT: ReadonlySet<Notice['kind']> = new Set([
  'madeStale',
  'mayBreak',
  'breaksBelow',
  'keptOthers',
  'editsClaimed',
  'replacedUnseen',
  'unlistable',
  'willBeRegenerated',
  'listed',
  'unlisted',
] as const);

/** What a call is busy with. */
export interface Activities {
  queued: object;
  running: Running;
  building: InPath & { stage?: 'waiting' | 'interface' | 'finished' };
  askingCompiler: { reason: Problem };
  verifying: InPath;
  comparing: InPath;
  profiling: InPath;
  repairing: InPath;
  merging: Named;
  closingAdmits: InPath;
}

export type Progress = Tagged<Activities> & {
  line?: number;
  done?: number;
  total?: number;
  counts?: 'proofs' | 'files';
};
