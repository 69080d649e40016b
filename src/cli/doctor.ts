// `rocq-quarry doctor`: for each root, what would serve it, and whether a real proof goes through.

import { dirname, join } from 'node:path';
import type { Graph } from '../build/graph.js';
import { ChangeSet } from '../files/change-set.js';
import { isFault } from '../messages/fault.js';
import { inSourceFolder } from '../project/dune-theory.js';
import { rootFolderOf } from '../project/root.js';
import { fullName } from '../syntax/imports.js';
import { encode } from '../syntax/source.js';
import { failure } from '../tools/outcomes/index.js';
import { counted } from '../tools/wording/phrases.js';
import { explain } from '../tools/wording/problems.js';
import { adviceOf } from '../tools/wording/remarks.js';
import { missingLibrary } from '../workspace/advice.js';
import { ask } from '../workspace/ask.js';
import type { Call } from '../workspace/call.js';
import { filesUnder } from '../workspace/survey.js';
import { person, print, projectOf, shortPath, type Subcommand } from './terminal.js';

/** It needs no library, so it also suits a project that loads no prelude. */
const TEST_PROOF = 'Lemma doctor_test : forall (P : Prop) (p : P), P.\nProof (fun P p => p).\n';

interface Finding {
  root: string;
  files: number;
  version?: string;
  toolchain?: string;
  backend?: 'rocq-lsp' | 'coqidetop';
  load_path?: string[];
  test_proof: boolean;
  problems: string[];
  advice: string[];
}

export const doctor: Subcommand = async (toolbox, args, options) => {
  const { workspace, services } = await toolbox.core();
  const call = new workspace.Call(services, person());
  const folder = await call.folder(projectOf(args).project);
  const byRoot = new Map<string, string[]>();
  for (const file of filesUnder(call, folder)) {
    const root = rootFolderOf(call.snapshot, dirname(file), services.config).folder;
    byRoot.set(root, [...(byRoot.get(root) ?? []), file]);
  }
  const roots: Finding[] = [];
  for (const [root, files] of byRoot.size > 0 ? byRoot : [[folder, [] as string[]] as const]) {
    roots.push(await call.retryOnChange(() => examine(call, call.graph(), root, files)));
    await services.supervisor.restart(root, true);
  }
  const problems = roots.flatMap((root) => root.problems).length;
  const summary = `${counted(roots.length, 'root')}, ${counted(problems, 'problem')}.`;
  return print({ status: problems > 0 ? 'rejected' : 'ok', summary, roots }, options, () => [
    ...roots.flatMap(describe),
    summary,
  ]);
};

async function examine(call: Call, graph: Graph, root: string, files: readonly string[]): Promise<Finding> {
  const finding: Finding = { root, files: files.length, test_proof: false, problems: [], advice: [] };
  const [file = join(root, 'Doctor.v')] = files;
  try {
    const unit = await graph.unit(file, []);
    const { toolchain, flags } = unit;
    const own = flags.loadPath.filter(({ folder }) => !folder.startsWith(toolchain.library));
    finding.version = toolchain.version;
    finding.toolchain = toolchain.origin;
    finding.load_path = own.map(({ flag, folder, name }) => `${flag} ${shortPath(folder)} ${name || '""'}`);
    finding.backend = call.services.toolchains.proverOf(unit.root, toolchain).backend;
    const { outcome } = await ask(call, { file, unsaved: encode(TEST_PROOF) }, { kind: 'check' });
    finding.test_proof = outcome.kind === 'checked' && outcome.proofs?.[0]?.status === 'proved';
    if (!finding.test_proof)
      finding.problems.push(
        `The test proof fails: ${explain(outcome.diagnostics?.[0]?.message ?? '')} Check the project's flags.`,
      );

    for (const { folder } of own.filter((mapping) => !call.snapshot.kind(inSourceFolder(mapping.folder)))) {
      finding.problems.push(
        `The load path names ${folder}, which does not exist. Create it, or correct the project file.`,
      );
    }
    for (const each of files) finding.problems.push(...(await importProblems(call, graph, each)));
    if (!call.services.settings.readOnly)
      await tryWriting(call, files[0] ? files.map(dirname) : [root]).catch((error) =>
        finding.problems.push(`A test edit fails: ${failure(error).summary}`),
      );
    if (!toolchain.checker)
      finding.problems.push('The toolchain has no coqchk, so verify_proof cannot run. Install Rocq in full.');
    if (unit.obstacle) finding.problems.push(explain(unit.obstacle));
    if (toolchain.oldLsp)
      finding.advice.push(`rocq-lsp ${toolchain.oldLsp} is too old, so coqidetop serves this root.`);
    else if (!toolchain.provers['rocq-lsp'])
      finding.advice.push('rocq-lsp is not installed, so coqidetop serves this root. To get it: opam install coq-lsp');
    if (!unit.root.marked && !unit.plan && files.length > 0)
      finding.advice.push(
        'There is no project file. To name the library, add a _CoqProject with the line: -Q . MyLibrary',
      );
  } catch (error) {
    if (isFault(error, 'interrupted')) throw error;
    finding.problems.push(failure(error).summary);
  }
  return finding;
}

/** Creates two hidden files in each folder as one edit, and removes them again. */
async function tryWriting({ services, caller }: Call, folders: readonly string[]): Promise<void> {
  const names = [1, 2].map((number) => `.rocq-quarry-doctor-${process.pid}-${number}`);
  const paths = [...new Set(folders)].flatMap((folder) => names.map((name) => join(folder, name)));
  const [none, some] = [undefined, encode('test')];
  for (const [before, after] of [
    [none, some],
    [some, none],
  ])
    await new ChangeSet(paths.map((path) => ({ path, before, after }))).commit(services, caller.signal);
}

async function importProblems(call: Call, graph: Graph, file: string): Promise<string[]> {
  const unit = await graph.unit(file);
  const { problems, missing } = await graph.links(unit);
  const found = problems.map(({ line, message }) => `${shortPath(file)}:${line}: ${explain(message)}`);
  for (const wanted of missing) {
    const advice = adviceOf([await missingLibrary(call, graph, unit, [wanted])]);
    found.push(`${shortPath(file)}:${wanted.line}: ${fullName(wanted)} is not found. ${advice}`);
  }
  return found;
}

function describe({
  root,
  files,
  version,
  toolchain,
  backend,
  load_path = [],
  test_proof,
  problems,
  advice,
}: Finding): string[] {
  return [
    `${shortPath(root)} (${counted(files, 'file')})`,
    `  toolchain   ${version ? `Rocq ${version} from ${toolchain}` : 'unknown'}`,
    `  prover      ${backend ?? 'none'}`,
    `  load path   ${load_path.join('\n              ') || 'installed libraries only'}`,
    `  test proof  ${test_proof ? 'accepted' : 'not accepted'}`,
    ...problems.map((problem) => `  problem     ${problem}`),
    ...advice.map((each) => `  note        ${each}`),
    '',
  ];
}
