// The sentence for each hint, notice and report of progress.

import type {
  Activities,
  Hint,
  Hints,
  Notice,
  Notices,
  PlacedError,
  Progress,
  RemoteTrouble,
  Typed,
} from '../../messages/remarks.js';
import { requireSentence } from '../../syntax/imports.js';
import { apply, type Cases, counted, holderName, joined, listed } from './phrases.js';
import { explain, fetchSubmodules } from './problems.js';

const IN_ROCQ: Record<string, string> = {
  simp: '`simpl`, `cbn` or `simpl in *; auto`, and `rewrite` with each lemma',
  rfl: '`reflexivity`, or `eq_refl` for the term',
  omega: '`lia`, or `reflexivity` for a computation',
  linarith: '`lia` or `nia`; `lra` or `nra` on the reals',
  rw: '`rewrite H1, H2` without brackets; `rewrite <- H` goes backwards and `in H` replaces `at H`',
  cases: '`destruct H as [x [y Hxy]]`',
  use: '`exists t`',
  sorry: '`admit`',
  aesop: '`intuition eauto` or `firstorder`',
  ring_nf: '`ring_simplify`',
  by_cases: '`destruct b eqn:E`',
};

const ADDED_TO = { projectFile: 'line to', theory: 'to the theory in', makefile: "to the compiler's flags in" };

const STAGES = {
  waiting: 'Waiting for another build of',
  interface: 'Building the interface of',
  finished: 'Done with',
};

const placed = ({ file, line, message }: PlacedError): string => `${file}:${line}: ${explain(message).slice(0, 300)}`;
const typed = ({ name, type }: Typed): string => `\`${name}${type ? ` : ${type}` : ''}\``;

function troubleOf(trouble: RemoteTrouble): string {
  if (trouble.kind === 'unreachable') return `does not answer (${trouble.cause}), so files are compiled here.`;
  if (trouble.kind === 'unsigned')
    return `has entries that no key of --store-trust has signed, but ${trouble.signer}. They are not used.`;
  if (trouble.kind === 'dune') return "holds no files of dune's roots, since dune builds those with its own cache.";
  if (trouble.kind === 'damaged') return 'has entries that are altered, or are none of ours. They are not used.';
  const status = joined([`HTTP ${trouble.status}`, trouble.code]);
  return trouble.isWrite
    ? `refuses uploads (${status}), so what is compiled here is not shared.`
    : `refuses a request (${status}). What it does not give is compiled here.`;
}

const HINTS: Cases<Hints> = {
  timeout: () =>
    'Try a cheaper tactic, or raise `timeout_ms` (`--sentence-timeout` for sentences already in the file).',
  nearNames: ({ names }) => `Nearest in scope: ${names.map(typed).join(', ')}.`,
  nameInUse: ({ holder, free }) =>
    `The name is taken by ${typed(holder)}${free ? `; \`${free}\` is free.` : '. Choose another.'}`,
  introducedTwice: ({ name }) =>
    `This tactic introduces \`${name}\` twice, perhaps once by itself. Choose another name.`,
  bulletDue: ({ bullet, unfinished }) =>
    unfinished
      ? `The current case is not finished. To split it further, the free bullet is \`${bullet}\`.`
      : `Focus one goal first: the bullet due is \`${bullet}\`.`,
  mayFollow: ({ name }) =>
    `This may be right as it is. While the proof of ${name} fails, it is not known which of its section's variables that lemma takes, so mend it first.`,
  periodMissing: ({ line }) => `Line ${line} seems to lack its period. Mend that line with edit_file.`,
  awaitsValue: ({ line }) =>
    `This may only follow from the error at line ${line}, which leaves an existential variable of this goal without a value. Mend that first.`,
  caseMissing: ({ line }) =>
    `The script has no case for this goal, so its later cases meet the wrong goals. Filling this admit adds one above line ${line}.`,
  casesByPosition: () =>
    'Cases go by position. If a new constructor is not the last, the cases above now define the wrong values: insert its case with edit_file.',
  caseFinished: ({ due }) =>
    due.length > 0
      ? `This case is finished. Due next: \`${due.join(' ')}\`.`
      : 'No goal is left here, so this text is surplus. In a file, filling its admit with any tactic removes it.',
  rewriteRule({ rule, several, variant }) {
    const statement = `The ${several ? 'first ' : ''}rule is ${typed(rule)}.`;
    return variant
      ? `\`${variant}\` runs here. ${statement}`
      : `${statement} Its side must occur in the goal exactly: unfold or simplify first.`;
  },
  ltac1: ({ variant }) => `This file's proofs are in Ltac2, where an Ltac tactic is written \`${variant}\``,
  badCall: ({ code, message }) => `The first recursive call that Rocq refuses is made by \`${code}\`: ${message}`,
  obligations: ({ names }) => `Each can be proved by its name: ${names.join(', ')}.`,
  foreignHabit: ({ habit, library }) =>
    `In Rocq, write ${IN_ROCQ[habit]}${library ? ` (it needs \`${requireSentence(library)}\`)` : ''}.`,
  providers({ name, providers }) {
    const ways = providers.map(
      (each) => `\`${requireSentence(each.library)}\`${each.name === name ? '' : ` (as \`${each.name}\`)`}`,
    );
    return `${name} comes with ${ways.join(' or ')}`;
  },
  otherVersion: () =>
    'That library was compiled by another version of Rocq. Rebuild it, or choose its toolchain with --config.',
  requireInFull: ({ path, module }) => `${path} is on the load path as ${module}; require it by that full name.`,
  mapLibrary: ({ root, module, path, text, into }) =>
    `${root} provides ${module}. Add this ${ADDED_TO[into]} ${path}: ${text}`,
  inTree: ({ path }) =>
    `${path} may be the one that is meant, but no load path names it so. Map its folder with -Q or -R.`,
  emptySubmodules: ({ submodules }) => fetchSubmodules(submodules),
  installLibrary: ({ root, version }) =>
    `No folder on the load path of ${root}, and no installed library, has it. Check the name, or install the library for Rocq ${version}.`,
};

const NOTICES: Cases<Notices> = {
  restarted: ({ root, cause }) => `The worker for ${root} was restarted: ${explain(cause)}.`,
  rebuilt: ({ files }) => `Rebuilt ${listed(files)}.`,
  restored: ({ files }) => `Restored ${listed(files)} from the store.`,
  borrowed: ({ files }) => `git does not hold ${listed(files)}, so the revision was built with today's.`,
  otherVersion: ({ path, version }) => `${path} was compiled by another version of Rocq than ${version}.`,
  oldLsp: (lsp) => `${explain(lsp)} Where there is a choice, coqidetop serves.`,
  withoutMake: ({ cause }) => `The Makefile's flags are not known, and the verdict is without them. ${explain(cause)}`,
  learning: ({ count }) => `Still learning from ${counted(count, 'imported file')}, so a later search may do better.`,
  extracts: ({ files }) =>
    `The programs that are extracted by ${listed(files)} follow this edit. Code in other languages that uses them was neither changed nor built.`,
  madeStale: ({ files }) =>
    `This edit makes ${listed(files)} stale. Calls there rebuild what they need; check_project checks them all.`,
  listed: ({ path, file }) => `This edit also adds ${file} to the list in ${path}.`,
  unlisted: ({ path, line }) =>
    `${path} leaves ${line} out of the build, and this server cannot edit that. Whatever imports it fails to build until you do.`,
  failedAbove: ({ count, line, message }) =>
    `This is the last good state: ${counted(count, 'earlier command')} failed and had no effect, the first at line ${line}: ${message.slice(0, 300)}`,
  editFinished: ({ files, left }) =>
    `An edit to ${listed(files)} was interrupted. ${whatIsLeft(files, left)} Run check_project.`,
  unendedAbove: ({ line }) =>
    `The proof at line ${line} has no \`Qed.\` or \`Admitted.\`, so coqc does not get this far.`,
  willBeRegenerated: ({ path, inputs }) =>
    `make generates ${path}${inputs[0] ? ` from ${listed(inputs)}` : ''}, and will overwrite this edit. Make it there too.`,
  unlistable: ({ path }) =>
    `${path} is not added to the project's list, since coq_makefile refuses its name. No build will check it.`,
  editHalfMade: ({ files }) =>
    `A server was stopped during its edit to ${listed(files)}. The next one that may write will finish it.`,
  warningsUnknown: ({ count }) =>
    `Any warnings of the ${counted(count, 'file')} built earlier are not listed; check_file has them.`,
  writeInterrupted: ({ files }) =>
    `A server was stopped before it had written its edit to ${listed(files)}. Other files may have their part of it.`,
  wasRemoved: ({ path }) =>
    `${path} had been removed since you last saw it. What it declared may now be in another file too.`,
  editUnfinished: ({ cause }) =>
    `An edit to several files was interrupted, and the rest cannot be written yet: ${explain(cause)}`,
  nothingLeftToUndo: () =>
    'Nothing was left to take back: someone has since removed that text, or moved it to another file.',
  keptOthers: ({ path }) => `Someone else has changed ${path} since you last saw it. Those changes were kept.`,
  editedMeanwhile: ({ files }) => `This does not cover the changes made to ${listed(files)} while it ran.`,
  changedSince: ({ files }) =>
    `The edit was written once, and ${listed(files)} or an import has changed since. This is how things stand now.`,
  affectedUnconfirmed: () =>
    'A source has changed, so no exact build has confirmed the earlier check of what was affected. A plain check_project is exact.',
  exactBuildDiffers: ({ error, cleared }) =>
    joined([
      'The exact build differs from the check of what was affected.',
      error && `It fails at ${placed(error)}`,
      cleared[0] && `It accepts ${listed(cleared)}.`,
    ]),
  exactBuildFailed: ({ path, error }) =>
    `The exact build of what ${path} imports has failed, so the answers given on trust are in doubt.${error ? ` ${placed(error)}` : ''}`,
  refusedAfterAll: ({ path, name, error }) =>
    `${name} in ${path} was accepted on trust, and Rocq refuses it after the exact build. ${placed(error)}`,
  unconfirmed: ({ path, name, cause }) =>
    `${name} in ${path} was reported closed on trust, and that is not confirmed: ${explain(cause)}`,
  importsClash: ({ categories }) =>
    `The imports give ${counted(categories.length, 'warning')} about their own declarations (${[...new Set(categories)].join(', ')}).`,
  abortKept: () => 'The proof ends in `Abort.`, which is kept. End the tactic with `Qed.` to close it.',
  replacedUnseen: ({ path, names }) =>
    `${path} was there already, and no longer declares or proves ${listed(names)} as it did.`,
  mergedUnchecked: ({ files }) =>
    `Not checked, since no project builds them and they do not compile on the branch: ${listed(files)}.`,
  uploaded: ({ count, left }) =>
    `Of this build, the remote store has ${counted(count, 'file')}${left ? `, and lacks ${left}` : ''}.`,
  claimsLapsed: ({ names }) => `You were idle for so long that you no longer hold ${listed(names)}.`,
  markersInComment: ({ path, line }) =>
    `${path}:${line} has git's conflict markers in a comment or a string, so a merge of it may not be finished.`,
  editsClaimed: ({ name, holder }) => `${name} is claimed by ${holderName(holder)}. Your edit to it is made.`,
  remoteTrouble: ({ address, trouble }) => `The remote store ${address} ${troubleOf(trouble)}`,
  fromRemote: ({ files, signers }) =>
    `These were compiled elsewhere, and came from a remote store under the signature of ${signers.join(', ')}: ${listed(files)}.`,
  mergeAbandoned: () => "git's merge is abandoned too.",
  mayBreak: ({ files }) => `This edit may break ${listed(files)}. check_project checks them.`,
  admittedWithoutGoal: ({ name }) =>
    `${name} has no goal left and is still admitted. Send it \`Qed.\` with insert_tactic, which says why if Rocq refuses.`,
  tacticUnreadable: ({ tactic, message }) => `\`${tactic}\` has closed nothing. Rocq says: ${message}`,
  breaksBelow: ({ errors }) =>
    `This edit breaks what follows it in the file; undo_step takes it back. ${errors.slice(0, 3).map(placed).join(' ')}`,
  alsoGeneralised: ({ names }) =>
    `These finished lemmas now take fewer variables of their section too, and so are more general: ${names.join(', ')}.`,
  alsoBuilds: ({ version, count, failing }) =>
    failing[0]
      ? `Nothing more fails on ${version}, but these did not build there before either: ${listed(failing)}.`
      : `On ${version}, ${counted(count, 'file')} still ${count === 1 ? 'builds' : 'build'}.`,
  wouldUncover: ({ path, library, name }) =>
    `${path} keeps its Require of ${library}, which has gone: without it, ${name} may mean another declaration of that name. Give each use the name that it should have, and take the Require out.`,
  defaultsWithheld: ({ paths, at }) =>
    `A former default of Rocq, spelt out in ${listed(paths)}, would mend more. It is left out, since ${at.file}:${at.line} would then fail or mean something else than it does now.`,
  withheld: ({ path, version, names }) =>
    `${names[0] ? `The repair of ${listed(names)} in` : 'The port of'} ${path} is left out, since it fails on ${version}.`,
  comparedWithFormer: ({ version, same, differing, unknown }) =>
    joined(
      [
        `Compared with the build on ${version}, ${counted(same, 'declaration')} ${same === 1 ? 'is' : 'are'} the same.`,
        differing[0] && `These differ or are missing: ${listed(differing)}.`,
        unknown[0] && `These do not build on both, and were not compared: ${listed(unknown)}.`,
      ],
      ' ',
    ),
  fewerVariables: ({ name }) =>
    `The new proof of ${name} needs fewer variables of its section than the old script named, so after the section it is more general. \`Proof using\` pins the type.`,
  typeChanged: ({ name, section, before, after }) =>
    `After \`End ${section}\` the type of ${name} changes from \`${before}\` to \`${after}\`. Its uses there may break, and what uses it in the section may change likewise; \`Proof using\` pins the type.`,
};

const ACTIVITIES: Cases<Activities> = {
  queued: () => 'Waiting for its turn',
  running: ({ code }) => (code ? `Running "${code.slice(0, 80)}"` : 'Waiting for a prover'),
  building: ({ path, stage }) => `${stage ? STAGES[stage] : 'Building'} ${path}`,
  askingCompiler: ({ reason }) => `Asking coqc, because of ${explain(reason)}`,
  verifying: ({ path }) => `Verifying ${path} with coqc and coqchk`,
  comparing: ({ path }) => `Comparing ${path}`,
  merging: ({ name }) => `Merging ${name}`,
  repairing: ({ path }) => `Repairing proofs in ${path}`,
  profiling: ({ path }) => `Timing ${path}, and compiling it without each import`,
  closingAdmits: ({ path }) => `Closing admits in ${path}`,
};

export const adviceOf = (hints?: readonly Hint[]): string | undefined =>
  hints?.map((hint) => apply(HINTS, hint)).join(' ');
export const noticeOf = (notice: Notice): string => apply(NOTICES, notice);
export const activityOf = (progress: Progress): string => apply(ACTIVITIES, progress);

function whatIsLeft(files: readonly string[], left: readonly string[]): string {
  if (!left[0]) return 'The rest has been written.';
  return left.length === files.length
    ? 'Those files, or the git checkout, have changed since, so nothing more was written.'
    : `The rest has been written, but for ${listed(left)}, which had changed or gone since.`;
}
