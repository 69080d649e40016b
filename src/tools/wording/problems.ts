// The sentence for each problem: its cause, and where there is one, the remedy.

import { tmpdir } from 'node:os';
import type { Flaws, Job, Problems, Reason, Running } from '../../messages/remarks.js';
import { apply, type Cases, counted, joined, listed } from './phrases.js';

const INSTALL =
  'Install Rocq and its language server with `opam install coq-lsp`, or Coq alone with `apt install coq`.';

const FLAWS: Cases<Flaws> = {
  unclosed: ({ mark }) => `a ${mark} is never closed`,
  strayParenthesis: () => 'a parenthesis closes nothing',
  conflictMarkers: () => "it has git's conflict markers, so a merge of it is not finished",
  notText: () => 'it is not UTF-8 text (UTF-16, perhaps)',
  unknownOption: ({ flag }) => `unknown option ${flag} (a compiler flag is written "-arg ${flag}")`,
  valuesMissing: ({ flag, count }) => `${flag} needs ${count === 1 ? 'a value' : 'two values'}`,
  badMapping: ({ flag, name }) =>
    `${flag} needs a folder and a logical name${name ? `, and "${name}" is no such name` : ''}`,
  needsMake: ({ name }) => `only make can evaluate ${name}; write its flags out`,
  theoryUnnamed: () => 'the theory has no `name` field',
  badInclude: ({ name }) => `cannot include ${name}`,
};

const NOT_A_SOURCE = {
  folder: 'is a folder, not a .v file.',
  other: 'is not a .v file.',
  special: 'is not a regular file.',
  utf16: 'is saved as UTF-16, which Rocq cannot read. Save it as UTF-8.',
};

const UNSAFE = {
  character:
    "has a character that make or a shell would act on, even in a comment, such as one of $ ` ; | & < > \\ or a lone '",
  variable: 'sets a variable of make, which can name a command',
  option: 'may make a build run a program, or read or write other files',
  word: 'is no flag: `-arg` splits its value at spaces, unless that has single quotes inside its double ones',
  file: 'is neither a .v file nor a folder',
};

const ONLY_GIT_MERGES = {
  link: 'is a symbolic link',
  submodule: 'is a submodule',
  folder: 'needs a file where this tree has a folder, or a folder where it has a file',
  outside: 'is not a path inside the working tree',
  unwatched: 'git is told not to look at, by a sparse checkout, `skip-worktree` or `assume-unchanged`',
  buildFile:
    'decides how the project is built, and make and dune read only the disk, so the result cannot be checked beforehand',
};

const IN_PLACE_OF_TACTIC = {
  command: 'Put it in the file with edit_file, or try it with exec_tactic.',
  theorem: 'Add a lemma with add_lemma.',
  definition: 'Add a definition with edit_file.',
  import: 'Add the import with edit_file, or use require_lib for queries.',
  navigation: 'Go back with undo_step, delete_step or reset_proof.',
  delimiter: 'Only a leading `Proof` and a plain final terminator are understood.',
};

const WOULD: Record<string, string> = {
  removed: 'would be gone',
  added: 'would be declared too',
  renamed: 'would get another name',
  moved: 'would move',
  now_admitted: 'would no longer be proved',
  new_assumption: 'would assume more',
  check_disabled: 'would rest on a check that is off',
  generalised: 'would have another type',
};

const ACTIONS = {
  compile: 'Compiling',
  recheck: 'Checking',
  inspect: 'Reading the declarations of',
  duneBuild: 'Building in',
  duneRules: 'Asking dune about',
  make: 'Running make in',
};

const doing = ({ action, path }: Job): string => `${ACTIONS[action]} ${path}`;
const running = ({ code, line }: Running): string => (code ? `"${code}"${line ? ` at line ${line}` : ''}` : 'starting');

function installProver(version: string): string {
  const ide = /^(?:8\.|9\.[01]\b)/.test(version)
    ? '`opam install coqide-server`'
    : '`opam install rocqide-server` (`coqide-server` where it has not been renamed)';
  return `Install coqidetop with ${ide} or \`apt install coq\`, or rocq-lsp with \`opam install coq-lsp\`.`;
}

export function fetchSubmodules(submodules: readonly string[]): string {
  return `The git submodule ${listed(submodules)} is empty: run \`git submodule update --init --recursive\` first.`;
}

function admitList({ admits }: Problems['noOpenGoal']): string {
  const lines = admits.map(
    ({ hash, index, line, conclusion }) => `\n${hash}#${index} (line ${line}): ${conclusion.slice(0, 160)}`,
  );
  return admits.length > 0 ? `Its admits are:${lines.join('')}` : 'It has no admits.';
}

const PROBLEMS: Cases<Problems> = {
  badPath: ({ spelling, cause }) =>
    cause ? `${spelling} is not the URI of a local file: ${cause}` : 'A path cannot hold a NUL character.',
  notAllowed: ({ path, allowed }) => `${path} is outside the folders given with --allow: ${allowed.join(', ')}.`,
  missingFile: ({ path }) => `${path} does not exist. edit_file with \`content\` creates a file.`,
  missingFolder: ({ path }) => `The folder ${path} does not exist.`,
  belowAFile: ({ path }) => `${path} does not exist: a part of that path is a file, not a folder.`,
  notAFolder: ({ path }) => `\`project\` must be a folder, and ${path} is not one.`,
  notASource: ({ path, is }) => `${path} ${NOT_A_SOURCE[is]}`,
  tooLarge: ({ path }) => `${path} is over the file size limit of 20 MB.`,
  readOnly: ({ path }) => `${path} is read-only. Make it writable (chmod u+w) to edit it.`,
  halfWritten: ({ files, cause }) =>
    `${explain(cause)}\nOnly ${listed(files)} got the edit, which could not be taken back. Call check_file, which writes the rest, and do not repeat the edit.`,
  overwritten: ({ path }) => `Another program keeps changing ${path}. Nothing was written; call again.`,
  noRecordFolder: ({ path }) =>
    `An edit to several files keeps a record in ${path}, which must be yours, and writable by you alone. Create it or run chmod 700 on it, or set ROCQ_QUARRY_SHARED to such a folder.`,
  unseenOverlap: ({ path, places, more }) =>
    [
      `Since you last saw ${path}, someone else or a refactoring has changed what this content changes too, so nothing was written.`,
      ...places.map(({ line, text, was }) => (text ? `Line ${line} now starts:\n${text}` : `This has gone: ${was}`)),
      more > 0
        ? `${counted(more, 'other place')} changed too. Read the file again, and put those changes into your content.`
        : 'Call again with those changes in your content, or without them to overwrite them.',
    ].join('\n'),
  twoNames: ({ path }) => `A link gives ${path} a second name, under which this edit would need another text.`,
  unseenAbove: ({ path, line }) =>
    `Since you last saw ${path}, someone else or a refactoring has changed it from line ${line} on, so these ranges may be wrong and nothing was written. Read it and call again, or use find and replace.`,
  noHistory: () =>
    'This client has no name, so its edits cannot be told from those of others. Give it one in its URL, as in /mcp?client=first.',
  keepsChanging: ({ path }) => `${path}, or what it needs, keeps changing during the call. Call again.`,
  diskFull: ({ message }) =>
    `A disk is full (${message}). Free some space where the project, the store and ${tmpdir()} are, and call again.`,
  cannotReplace: ({ message }) =>
    `${message}. An edit replaces the file, which cannot be done to one that is mounted by itself. Mount its folder.`,
  denied: ({ message }) => `${message}. Check the permissions of the file and its folder.`,
  bug: ({ stack }) => `This is a bug in rocq-quarry; please report it. ${stack}`,

  linePastEnd: ({ line, last }) => `Line ${line} is past the end of the file, which has ${last}.`,
  positionPastEnd: ({ line, last }) => `Position line ${line} is past the file's last, ${last}.`,
  overlappingEdits: ({ line }) => `The edits overlap or run backwards at line ${line}.`,
  noMatch: ({ path, line, nearest }) =>
    `\`find\` does not occur in ${path}. The nearest text is at line ${line}:\n${nearest.slice(0, 2000)}`,
  manyMatches: ({ count, first }) =>
    `\`find\` occurs ${count} times. Pass all: true, or add text around it until it is unique:` +
    first.map(({ line, text }) => `\n${line}: ${text.slice(0, 200)}`).join(''),
  replacedEarlier: () => 'An earlier replacement has changed the text that its `find` looks for.',
  inReplacement: ({ number, cause }) => `Replacement ${number} fails, so none was made. ${explain(cause)}`,
  unsafeEntry: ({ path, line, text, is }) =>
    `${path}:${line}: \`${text.slice(0, 120)}\` ${UNSAFE[is]}, so nothing was written. edit_file writes load paths, flags of the compiler and names of sources.`,
  nothingToUndo: ({ path, edits, wanted }) =>
    `This client has ${counted(edits, 'edit')} to undo in ${path}, not ${wanted}. Nothing was changed.`,
  nothingToReplace: () => 'This client has made no insertion into that proof, so there is none to replace.',
  undoConflict: () =>
    'The lines of that edit have been changed since, so it cannot be taken back. Nothing was changed; use edit_file.',
  gitFailed: ({ path, argv, output }) => `\`git ${argv.join(' ')}\` fails in ${path}: ${output}`,
  noSuchCommit: ({ path, name }) =>
    name === 'HEAD'
      ? `${path} has no commit yet, so there is nothing to compare with.`
      : `git knows no commit ${name} in ${path}.`,
  notAnswered: ({ path, code }) =>
    `A prover gave no answer to \`${code}\` in ${path}, so the two sides could not be compared. check_file may say why.`,
  notCompared: () => 'Rocq gave no answer about this file, so it could not be compared.',
  didNotBuild: () =>
    'This file could not be built at that revision with the flags that its project gives, so it was not compared.',
  leftOutOfBuild: () => 'Its project no longer builds this file.',
  ignoredSource: () =>
    'The build reads this source, but git ignores it and no rule generates it, so it has no past to compare with.',
  editsGenerated: () =>
    'This file would have to change, but the build generates it. Change what it is generated from first.',
  usedOutsideRocq: ({ name }) =>
    `This relies on ${name} as it is now, and only Rocq code is edited. Change it by hand first, and call again.`,
  unknownToMake: ({ path, target, source }) =>
    `${path} does not find imports by itself. Give it a rule by which ${target} depends on ${source}, and call again.`,
  configuredFrom: ({ path }) =>
    `This file has changed, and ${path} is made from it outside the build, so the revision's own is not known.`,
  generatedBefore: ({ path }) =>
    `This file has changed since ${path} was generated from it, and no rule says so. Remove that file, and review again.`,
  isModule: ({ name }) => `${name} is a module or a section, which can be renamed, but not deprecated or replaced.`,
  noSectionVariable: ({ name }) => `${name} is no variable of a section, so it has no namesakes to rename.`,
  readsToday: () =>
    "The revision's own build reads this file from today's tree, by an absolute path, so the two cannot be compared.",
  rangeEndsElsewhere: ({ since }) =>
    `The range ${since} must end at HEAD, since the review is of the files on the disk.`,
  usedThroughCopy: ({ name }) =>
    `${name} would not be found: its module copies the source, and would lose that member. Use the source's own name there first.`,
  hiddenFromCoqdep: () =>
    'An import would come directly after the byte-order mark, where coqdep does not see it. Remove that mark first.',
  isHiddenFromCoqdep: () =>
    'coqdep does not see an import directly after a byte-order mark, so make or dune may build this file too early. Remove the mark.',
  declaresOthers: ({ line, names }) =>
    `The command at line ${line} also declares ${names.join(', ')}, so nothing was deleted. Name those too, or use edit_file.`,
  replacesItself: ({ name }) => `${name} cannot replace itself.`,
  unknownReplacement: ({ name, paths }) =>
    paths[1]
      ? `${name} may be ${paths.join(' or ')}. Give the full path.`
      : `No library that this file could import declares ${name}.`,
  destinationExists: ({ path }) => `${path} exists. To move text into it, give \`name\` or \`lines\`.`,
  namedByHand: ({ name }) =>
    `This file names ${name} in a way that only a person can change. Change it first, or have it find its sources.`,
  anchorMoves: ({ name }) => `\`after\` names ${name}, which is itself among what moves.`,
  cutsItem: ({ line }) =>
    `\`lines\` holds only a part of the declaration, section or module that starts at line ${line}.`,
  nothingInLines: () => '`lines` holds no command.',
  skippedDestination: ({ path, folder }) => `${path} is in ${folder}, where no build looks for a project's sources.`,
  inNoProject: ({ path }) => `${path} is in no project, so it can neither import this file nor be imported by it.`,
  wouldLose: ({ path, lines }) =>
    `This would replace code in ${path}, at line ${listed(lines.map(String))}, which may be someone else's work, so nothing was written. Send it again to overwrite that, or use find and replace. A client with ?client=NAME in its URL gets a merge instead.`,
  finishedMeanwhile: ({ name }) => `Someone has finished ${name} while this call ran, so nothing was written.`,
  inNoTheory: ({ path }) => `No dune theory holds ${path}. A subfolder needs \`(include_subdirs qualified)\`.`,
  unmappedDestination: ({ path }) =>
    `This file's load path has no folder that holds ${path}, so it could not import what is moved there.`,
  badDestination: ({ path }) =>
    `No file can import ${path}: its name, or a folder's, is no identifier or has a prime, which coq_makefile refuses.`,
  boundToModule: ({ name }) =>
    `${name} is part of a functor, a module type or a module with a signature, and cannot leave it.`,
  leftBehind: ({ name, path }) =>
    `What you move needs ${name}, which stays in this file. This file needs ${path}, so ${path} cannot import it. Move ${name} too.`,
  moveCycle: ({ name, path }) => `This needs ${name}, whose file imports ${path}. The move would make an import cycle.`,
  unintended: ({ name, difference, before, after }) =>
    joined(
      [
        `${name} ${WOULD[difference] ?? 'would no longer mean what it does'}.`,
        before && `Before: ${before}`,
        after && `After: ${after}`,
      ],
      '\n',
    ),
  hasExistential: ({ name }) =>
    `The goal holds the existential variable ${name}, which no lemma can state. Instantiate it first.`,
  unknownHypothesis: ({ name, known }) => `The goal has no hypothesis ${name}. It has: ${known.join(', ') || 'none'}.`,
  noGoalToSearch: () => 'No goal is open there. Give an admit_hash, or a pattern.',
  installedSymbol: ({ name }) => `${name} belongs to an installed library, which is never edited.`,
  notDeclaredInText: ({ name }) =>
    `${name} is generated or included, and no sentence declares it. Rename what it comes from.`,
  wouldShadow: ({ name, path }) =>
    `${name} already means ${path} here, which the new name would shadow. Choose another.`,
  unknownNamesake: ({ name, path }) =>
    `${path} also declares ${name}, and until both files compile nobody can say which one this line means.`,
  mayNeedMoved: () =>
    'This file cannot be compiled, so nobody can say whether it relies on a hint, an instance or a coercion that would move.',
  wouldCapture: ({ name, spelt }) =>
    `With the name ${name}, this ${spelt} would mean something else than it does now. Choose another.`,
  unknownProof: ({ path, name, nearest }) =>
    `${path} has no proof named "${name}". ` +
    (nearest.length > 0 ? `The nearest are: ${nearest.join(', ')}.` : 'It has no named proof; use `line`.'),
  undeclared: ({ name, nearest, inProject }) =>
    `The ${inProject ? 'project' : 'file'} declares nothing named "${name}".${nearest[0] ? ` The nearest are: ${nearest.join(', ')}.` : ''}`,
  ambiguousHash: ({ hash, candidates }) =>
    `Several proofs have the hash ${hash}, and the tactic closes it in none. Give \`name\`: ${candidates.map(({ name, line }) => `${name} (line ${line})`).join(', ')}.`,
  ambiguousName: ({ name, candidates, takesNoLine }) =>
    `"${name}" may mean ${candidates.map((each) => `${each.name} (line ${each.line})`).join(', ')}. ` +
    `Qualify the name, or add \`${takesNoLine ? 'file' : 'line'}\`.`,
  noScript: ({ name, line }) => `"${name}" (line ${line}) has no proof script.`,
  nameTaken: ({ name, line }) => `${name} is already declared at line ${line}. Choose another name.`,
  unknownObligation: ({ name, unstarted }) =>
    `${name} is not an open obligation. Unstarted there: ${unstarted.join(', ') || 'none'}.`,
  tacticNotation: ({ name }) =>
    `${name} is a tactic notation or a built-in tactic, whose uses Rocq does not record. find_definition and inspect_about describe it.`,
  unknownSymbol: ({ name }) => `Rocq knows nothing called ${name} there. search_lemmas finds names by a fragment.`,
  unknownState: ({ id, expired }) =>
    `State ${id} ${expired ? 'has expired' : 'was never given out'}. Call snap_state for a new one.`,
  lostState: ({ code }) => `That state no longer exists: "${code}" now fails. Call snap_state again.`,

  unclosedText: ({ lacks }) => `The text lacks a closing ${lacks === 'quote' ? 'quote' : '"*)"'}.`,
  hiddenSentence: ({ code }) => `Write the brace or bullet in "${code}" plainly, as in \`2: {\`.`,
  externalCommand: ({ code }) =>
    `"${code}" reaches outside the prover. If the file needs it, put it there with edit_file.`,
  notATactic: ({ code, is }) => `"${code}" is a command, not a tactic. ${IN_PLACE_OF_TACTIC[is]}`,
  notOneSentence: ({ argument }) =>
    `\`${argument}\` must be part of exactly one sentence: no period that ends one, and no open comment or string.`,
  strayBrace: () => 'The tactic closes a brace that it did not open. A filling works on its own goal alone.',

  noPlace: () => 'Say which proof, with `name`, `line` or `position`.',
  noProofAt: ({ line }) => `There is no proof at line ${line}. outline lists the file's proofs.`,
  outsideScript: ({ name }) => `That place is not inside the script of ${name}.`,
  unnamedHypotheses: () =>
    'This goal is a value, and the script has not named all that the lemma would be given. Name those hypotheses, or leave them out with `keep`.',
  unfinishedAbove: () => 'The text before that place is unfinished. Mend it first; check_file shows where.',
  emptyScript: () => 'That proof has no tactic to delete.',
  alreadyClosed: ({ name }) => `${name} is already closed. To prove it anew, pass \`body: true\` or call reset_proof.`,
  noOpenGoal: (proof) => `No goal is open where ${proof.name} stops. Give \`admit_hash\`. ${admitList(proof)}`,
  unknownHash: ({ hash }) =>
    `No unfinished proof of this file has the admit ${hash}. Add \`name\` to see a proof's admits.`,
  unknownAdmit: ({ address, line, ...proof }) =>
    `${proof.name} has no admit ${address}${line ? ` at line ${line}` : ''}. ${admitList(proof)}`,
  runsOn: ({ line }) =>
    `Line ${line} seems to lack its period, so this edit would also remove what follows it. Mend that line with edit_file.`,
  unaddressable: ({ hash, line }) =>
    `The admit ${hash} at line ${line} is part of a larger tactic. Rewrite that sentence with edit_file.`,

  unfinishedProof: ({ name }) =>
    `The proof of ${name} is not finished: it needs \`Qed.\`, \`Defined.\` or \`Admitted.\``,
  proofLeftOpen: () => 'A proof is still open at the end of the file.',
  blockLeftOpen: ({ name }) => `The section or module ${name} needs to be closed with \`End ${name}.\``,
  obligationsLeft: ({ names }) =>
    `Unsolved obligations at the end of the file: ${names.join(', ')}. Each can be proved by that name.`,
  breaksLater: ({ code, message }) => `The tactic ran, but after it "${code}" fails: ${message}`,
  breaksBelow: ({ name, code, message }) => `With ${name} declared, \`${code}\` fails: ${message}`,
  oddFileName: () => 'a file name that is no identifier',
  flagNeedsCoqidetop: ({ flag }) =>
    `rocq-lsp cannot follow the compiler's flag ${flag}, so this file needs coqidetop. Install it with \`opam install coqide-server\`.`,
  oddSentence: ({ code, line }) => `"${code.slice(0, 60)}" at line ${line}`,

  badProjectFile: ({ path, line, flaw }) =>
    `${path}, line ${line}: ${apply(FLAWS, flaw)}. Mend the file and call again.`,
  noRocq: ({ path }) =>
    `No Rocq was found for ${path}: no coqc or rocq in --config, in a local _opam switch or on PATH, and no opam. ${INSTALL}`,
  makeNamesNoCompiler: ({ program }) =>
    `The Makefile compiles with ${program}, which is not there. Correct that path, as in \`COQBIN\`.`,
  noCompiler: ({ origin }) => `The toolchain ${origin} has no coqc or rocq. ${INSTALL}`,
  noChecker: ({ origin }) => `The toolchain ${origin} has no coqchk, which verify_proof needs.`,
  noToplevel: ({ origin }) => `The toolchain ${origin} has no coqtop, which is asked what a compiled file declares.`,
  noDune: ({ origin }) =>
    `This is a dune project, and the toolchain ${origin} has no dune. Install it with \`opam install dune\` or \`apt install ocaml-dune\`.`,
  wrapperAddsFlag: ({ path, flag }) =>
    `The script ${path} gives the compiler \`${flag}\`, which the prover would not get. Put that flag in the project file, and take it out of the script.`,
  oldRocq: ({ origin, version, oldest }) =>
    `The toolchain ${origin} is Coq ${version}, and the oldest that works is ${oldest}. Install a newer one, or choose one with --config.`,
  oldLsp: ({ origin, version, oldest }) =>
    `The rocq-lsp of the toolchain ${origin} is ${version}, and the oldest that works is ${oldest}. Upgrade it, or use coqidetop.`,
  noProver: ({ origin, version, wanted }) =>
    `The toolchain ${origin} has ${wanted === 'auto' ? 'neither rocq-lsp (coq-lsp) nor coqidetop' : `no ${wanted}`}. ${installProver(version)}`,
  badLspPath: ({ path }) =>
    `--coq-lsp-path names ${path}, which is no program. Install it with \`opam install coq-lsp\`.`,
  noAnswer: ({ argv, ms }) => `\`${argv.join(' ')}\` gave no answer within ${ms / 1000} s.`,
  probeFailed: ({ argv, cause, stderr }) => `\`${argv.join(' ')}\` ${cause}: ${stderr}`,
  interfacesOnly: ({ path }) =>
    `${path} has (mode vos), under which dune checks no proof and builds no .vo. Take that field out to use this server.`,
  badRevision: () => '`since` must name a git revision, and no such name has a NUL character.',
  noFileLocks: ({ cause }) =>
    `The module that locks files cannot be loaded, so no edit would be safe: ${cause}. It needs macOS or a Linux with glibc, which Alpine is not.`,
  newBound: ({ bound }) =>
    `A \`Type\` of its statement must now be ${bound.replace(/#\d+/, 'another of them')}, as a universe.`,
  notInForce: ({ entry, user }) =>
    `\`${user.slice(0, 80)}\` may act otherwise, since \`${entry.slice(0, 200)}\` would come into force, leave it, or change its place.`,
  capturesInCode: ({ name, code }) =>
    `The extracted code \`${code}\` would come to call ${name}. Rename it and that code together by hand if that is meant.`,
  nowLocal: () => 'It is now local, so its importers need its qualified name.',
  notExtracted: () => 'It has left the library that an `Extraction Library` writes, so the program lacks it.',
  noDuneRule: ({ path, stderr }) => `dune cannot say how ${path} is compiled:\n${stderr}`,
  makeFailed({ path, output, program, configure, submodules }) {
    const steps = [
      submodules[0] && fetchSubmodules(submodules),
      program && `The program ${program} is missing: install it first.`,
      configure && `Run ${configure} first.`,
    ];
    return `make fails on ${path}. ${joined(steps) || 'Mend that and call again.'} Its last lines:\n${output}`;
  },
  makeOverran: ({ path, ms }) =>
    `make did not finish with ${path} within ${ms / 1000} s, and was stopped. Run it yourself, or raise --sentence-timeout.`,
  makeWrote: ({ path }) => `make keeps writing files that ${path} needs. Call again.`,
  duneLocked: ({ path }) =>
    `Another dune, such as \`dune build --watch\`, holds ${path}. Stop it, or call again when it has finished.`,
  listedButMissing: ({ path }) => `It lists ${path}, which does not exist. Restore the file or remove the entry.`,
  importsUnlisted: ({ path, list }) => `This imports ${path}, for which make has no rule. Add it to ${list}.`,
  optionsNeedMake: ({ path }) =>
    `${path} may give the compiler options, and only running make can tell which. That is not allowed under --no-build or outside --allow. Allow it, or move the options into _CoqProject.`,
  untracked: ({ name, means }) =>
    `${name} is not on the load path. If ${means} is to find it, the server could not tell when it is out of date: map its folder with -Q or -R.`,
  stalePlugin: ({ path }) =>
    `${path} is older than its OCaml sources, and this project has no Makefile or dune file to build it. Build it, and call again.`,
  noSource: ({ output, source }) =>
    `${output} has no source any more, and an old .vo is never used. Restore ${source} or remove the import.`,
  namedDifferently: ({ path, here, there }) =>
    `This project calls ${path} ${here}, but its own project compiles it as ${there}. Give the folder the same name in both.`,
  builtByDune: ({ path, folder, name }) =>
    `${path} is built by dune, into _build. Map that folder instead: -Q ${folder} ${name}`,
  otherVersion: ({ path, here, there }) =>
    `${path} is compiled by version ${there} of Rocq, and this file by ${here}, which cannot read that .vo. Give both roots one toolchain with --config.`,
  importCycle: ({ modules }) => `Import cycle: ${modules.join(' -> ')}. Remove one of these imports.`,
  notBuilding: ({ stale, neededBy }) =>
    'With --no-build nothing is compiled, and ' +
    (neededBy
      ? `${neededBy} needs what is stale: ${listed(stale)}. Build the project and call again.`
      : `${counted(stale.length, 'file')} would need it, such as ${stale[0]}.`),
  restsOnFailed: ({ names }) => `It rests on proofs that fail: ${names.join(', ')}.`,
  doesNotBuild: ({ path }) => `${path} does not build.`,
  slurmFailed: ({ path, attempts, output }) =>
    `Slurm did not compile ${path}${attempts > 1 ? `, in ${attempts} attempts` : ''}. Its nodes must see the project, the toolchain and your cache folder under the same paths.\n${output}`,
  needsExactBuild: () => 'Only the exact build of its imports can tell whether this proof holds. Call again.',
  notWarm: () => 'The prover that had loaded the dependencies has gone. Call again.',
  noRoomToCompile: ({ path }) => `The disk is full: ${path} could not be compiled.`,
  jobKilled: ({ job, program, cause }) => `${doing(job)}: ${program} ${cause}.`,
  overBudget: ({ job, ...sentence }) =>
    `${job ? doing(job) : running(sentence)} needed more than the whole --memory-budget, and was stopped.`,

  cancelled: () => 'The call was cancelled.',
  nothingToCancel: () =>
    'No call of yours with these arguments is running. Repeat the pending call exactly, with `cancel` added.',
  queueFull: ({ path, limit }) =>
    `${path} has reached the limit of ${limit} waiting calls. Call again when some have been answered.`,
  stopped: () => 'The prover was stopped during the call. Call again.',
  replayFailed: ({ message }) => `A sentence that ran before now fails: ${message}`,
  conflictMarkers: () =>
    "This is one of git's conflict markers, so a merge of the file is not finished. Keep the text that you want and delete the markers, or abort the merge and use merge_branch.",
  cannotClaim: ({ path }) =>
    `Other servers would not see a claim, because ${path} is not a folder that only you can write. Name one in ROCQ_QUARRY_SHARED.`,
  claimNeedsSession: () => 'This connection has no session, so the server cannot tell who would hold a claim.',
  ambiguousTheorem: ({ name, paths }) => `${name} could mean ${listed(paths)}. Give one of those.`,
  gitBusy: ({ operation }) => `git is in the middle of ${operation}. Commit or abort that first.`,
  noCommonHistory: ({ name }) => `${name} and HEAD have no commit in common.`,
  uncommitted: ({ files, areStaged }) =>
    `The merge would ${areStaged ? 'take in the staged changes to' : 'overwrite the uncommitted work in'} ${listed(files)}. Commit that first.`,
  onlyGitMerges: ({ path, is }) =>
    `The branch changes ${path}, which ${ONLY_GIT_MERGES[is]}. Use \`git merge\`, for which \`rocq-quarry merge-driver --install\` merges sources by declaration, and then check_project.`,
  proverDiedTwice: (death) => `The prover died twice, the second time on ${running(death)}. ${death.cause}`,
  workerDiedTwice: ({ path, cause }) => `The worker for ${path} died twice on this call. ${explain(cause)}`,
  keepsCrashing: ({ path, retryInMs, cause }) =>
    `The prover for ${path} keeps crashing. Change its project file, call restart_project, or wait ${Math.ceil(retryInMs / 1000)} s. The last crash: ${explain(cause)}`,
  threadDied: ({ how, error }) => `The worker thread ${how}${error === undefined ? '.' : `: ${error}`}`,
  projectFileChanged: ({ path, how }) =>
    `${path} ${{ created: 'appeared', deleted: 'was deleted', changed: 'changed' }[how]}`,
  restartRequested: () => 'restart_project was called',
};

export function explain(reason: Reason): string {
  return typeof reason === 'string' ? reason : apply(PROBLEMS, reason);
}
