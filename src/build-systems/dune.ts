// Asks dune for a theory's flags and to build its files. Nothing else ever builds in a dune workspace.

import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { memoized, type Snapshot } from '../files/snapshot.js';
import type { Command, Flags } from '../messages/environment.js';
import { Fault } from '../messages/fault.js';
import { type Diagnostic, errorAt, isError } from '../messages/findings.js';
import { type Completed, deadlineFor, lastLines } from '../process/child.js';
import {
  hasModule,
  inBuildFolder,
  inInstallFolder,
  inSourceFolder,
  type Theory,
  theoryOf,
  workspaceOf,
} from '../project/dune-theory.js';
import { readFlags } from '../project/flags.js';
import { withArguments } from '../project/programs.js';
import { field, nested, parseSexps } from '../project/sexp.js';
import type { Toolchain } from '../project/toolchain.js';
import { sourceFiles } from '../project/walk.js';
import { CORES } from '../machine/cores.js';
import { fromBuffer, Source } from '../syntax/source.js';
import { readDiagnostics } from './compiler-output.js';
import type { Jobs } from '../machine/jobs.js';

const LOCKED =
  /has locked the build directory|Another Dune instance|forwarded to a running Dune|Unexpected contents of build directory global lock/i;
const RULES_TIMEOUT_MS = 120_000;
/** One core stays free for other roots. */
const DUNE_JOBS = Math.max(1, CORES - 1);

export interface DuneRun {
  succeeded: boolean;
  errors: Diagnostic[];
  warnings: Diagnostic[];
}

export interface DuneRule {
  flags: Flags;
  /** The folder among the sources that mirrors the one in which it runs. */
  home: string;
}

interface Batch {
  id: number;
  targets: Set<string>;
  tracked: boolean;
  background: boolean;
}

export interface DuneRequest {
  /** Not in one run with other targets. */
  alone: boolean;
  /** Whether dune knows of all that the targets rest on. Its cache would otherwise bring back an outdated file. */
  tracked?: boolean;
  background?: boolean;
  /** Those in which to build all that a plain `dune build` would. */
  folders?: readonly string[];
}

export class Dune {
  readonly #rules = memoized(
    (snapshot, _key, theory: Theory, file: string, toolchain: Toolchain) =>
      this.#askRule(snapshot, theory, file, toolchain),
    1024,
  );
  /** By workspace: the batch that still takes targets, and the end of the last run. */
  readonly #open = new Map<string, Batch>();
  readonly #idle = new Map<string, Promise<unknown>>();
  readonly #running = new Set<string>();
  #batches = 0;

  constructor(private readonly jobs: Jobs) {}

  rule(snapshot: Snapshot, theory: Theory, file: string, toolchain: Toolchain): Promise<DuneRule> {
    const key = `${toolchain.origin} ${toolchain.version} ${theory.flagsPerFile ? file : theory.folder}`;
    return this.#rules(snapshot, key, theory, file, toolchain);
  }

  /** Targets that are asked for together, or while dune is running, are built in one run unless `alone`. */
  build(
    workspace: string,
    toolchain: Toolchain,
    outputs: readonly string[],
    { alone, tracked = false, background = false, folders = [] }: DuneRequest,
    signal: AbortSignal,
  ): Promise<DuneRun> {
    const key = `${toolchain.origin} ${workspace}`;
    const batch = (alone ? undefined : this.#open.get(key)) ?? {
      id: this.#batches++,
      targets: new Set(),
      tracked,
      background,
    };
    batch.tracked &&= tracked;
    batch.background &&= background;
    if (!alone) this.#open.set(key, batch);
    for (const output of outputs) batch.targets.add(relative(workspace, output));
    for (const folder of folders) batch.targets.add(`@@${relative(workspace, join(folder, 'default'))}`);
    return this.jobs.share(`dune ${batch.id}`, signal, (shared) => {
      const run = Promise.all([this.#idle.get(workspace), nextTurn()]).then(() => {
        if (this.#open.get(key) === batch) this.#open.delete(key);
        return this.jobs.machine.holding(`dune ${workspace}`, shared, () =>
          this.jobs.onCores(DUNE_JOBS, shared, () => this.#run(workspace, toolchain, batch, shared)),
        );
      });
      this.#idle.set(workspace, Promise.allSettled([run]));
      return run;
    });
  }

  /** The sources that a plain `dune build` compiles, from the workspace's folder, and dune's words if it cannot tell. */
  async compiledByDefault(
    workspace: string,
    toolchain: Toolchain,
  ): Promise<{ sources: Set<string>; failure?: string }> {
    const { code, stdout, stderr } = await this.#runRules(workspace, toolchain, workspace, [
      '--recursive',
      '@@default',
    ]);
    const sources = new Set(stdout.match(/(?<=_build\/default\/)\S+\.v(?=o\b)/g));
    return { sources, failure: code === 0 ? undefined : lastLines(stderr) };
  }

  isHeldByOthers(workspace: string): boolean {
    return !this.#running.has(workspace) && isWatched(workspace);
  }

  async #run(
    workspace: string,
    toolchain: Toolchain,
    batch: Batch,
    signal: AbortSignal,
    again = false,
  ): Promise<DuneRun> {
    const targets = [...batch.targets];
    if (isWatched(workspace)) throw locked(workspace);
    const folder = join(workspace, '_build');
    if (!existsSync(folder)) {
      mkdirSync(folder);
      writeFileSync(join(folder, '.gitignore'), '*\n');
    }
    const command = withArguments(
      duneOf(toolchain),
      'build',
      '--root',
      '.',
      ...(batch.tracked ? [] : ['--cache=disabled']),
      '-j',
      String(DUNE_JOBS),
      ...targets,
    );
    this.#running.add(workspace);
    const { code, stderr } = await this.jobs
      .run({ ...command, background: batch.background }, workspace, { action: 'duneBuild', path: workspace }, signal)
      .finally(() => this.#running.delete(workspace));
    if (LOCKED.test(stderr)) throw locked(workspace);
    // dune 3.24 believes its records even when a product is gone. Without them it builds again.
    const records = join(folder, '.db');
    const isGone = (target: string): boolean => !target.startsWith('@') && !existsSync(join(workspace, target));
    if (code === 0 && !again && existsSync(records) && targets.some(isGone)) {
      rmSync(records);
      return this.#run(workspace, toolchain, batch, signal, true);
    }
    const project = join(workspace, 'dune-project');
    const all = readDiagnostics(stderr, project, sourceAt, (printed) => inSourceFolder(resolve(workspace, printed)));
    const errors = all.filter(isError);
    if (code !== 0 && errors.length === 0) errors.push(errorAt(project, 1, lastLines(stderr)));
    return { succeeded: code === 0, errors, warnings: all.filter((each) => !isError(each)) };
  }

  /** In a build folder of our own, which needs no lock and leaves nothing behind. `path` is for messages. */
  #runRules(workspace: string, toolchain: Toolchain, path: string, words: readonly string[]): Promise<Completed> {
    return this.jobs.children.withFolder((folder) => {
      const own = ['--root', '.', '--build-dir', join(folder, '_build')];
      const command = withArguments(duneOf(toolchain), 'rules', ...own, ...words);
      return this.jobs.run(command, workspace, { action: 'duneRules', path }, deadlineFor(command, RULES_TIMEOUT_MS));
    });
  }

  async #askRule(snapshot: Snapshot, theory: Theory, file: string, toolchain: Toolchain): Promise<DuneRule> {
    const { workspace } = theory;
    for (const path of theory.files) snapshot.content(path);
    if (theory.checksNoProofs)
      throw new Fault('bad_project_file', { kind: 'interfacesOnly', path: join(theory.folder, 'dune') });
    // dune has no rule for a file that is unsaved or left out, so another of the theory stands in for it.
    const tree = snapshot.unrecorded();
    const isKnown = (each: string): boolean =>
      tree.kind(each) === 'file' && hasModule(theory, each) && theoryOf(tree, dirname(each))?.folder === theory.folder;
    const target = relative(workspace, isKnown(file) ? file : (sourceFiles(tree, theory.folder).find(isKnown) ?? file));
    const { code, stdout, stderr } = await this.#runRules(workspace, toolchain, file, [`./${target}o`]);
    const [rule] = code === 0 ? parseSexps(stdout, 'the output of dune rules') : [];
    const action = field(Array.isArray(rule) ? rule : [], 'action');
    const [run, [folder] = []] = [nested(action, 'run'), nested(action, 'chdir')];
    if (!run) throw new Fault('bad_project_file', { kind: 'noDuneRule', path: file, stderr: lastLines(stderr, 15) });
    // The paths are those of our own build folder.
    const real = (path: string): string => resolve(workspace, path.replace(/^.*?\b_build\b/, '_build'));
    const base = typeof folder === 'string' ? real(folder) : inBuildFolder(workspace);
    const words = run.filter((word) => typeof word === 'string').slice(run[1] === 'compile' ? 2 : 1, -1);
    const flags = readFlags(snapshot, words, base, join(theory.folder, 'dune'));
    for (const { folder } of flags.loadPath) snapshot.content(join(inSourceFolder(folder), 'dune'));
    // dune makes a theory's folder in `_build` only when it builds there.
    flags.options.push(['-w', '-cannot-open-path']);
    if (flags.includes.some(workspaceOf)) flags.includes.push(inInstallFolder(workspace));
    return { flags, home: inSourceFolder(base) };
  }
}

/** Newer dunes would hand our request to the watcher, which may not have seen the last edit, or never answer. */
function isWatched(workspace: string): boolean {
  const [lock, socket] = [join(workspace, '_build', '.lock'), join(workspace, '_build', '.rpc', 'dune')];
  const pid = existsSync(lock) && existsSync(socket) ? Number(readFileSync(lock, 'utf8')) : 0;
  return pid > 0 && isRunning(pid);
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

function locked(workspace: string): Fault {
  return new Fault('build_locked', { kind: 'duneLocked', path: join(workspace, '_build') });
}

function duneOf({ dune, origin }: Toolchain): Command {
  if (dune) return dune;
  throw new Fault('no_toolchain', { kind: 'noDune', origin });
}

/** dune has just read it from the disk, and not from any snapshot. */
function sourceAt(file: string): Source | undefined {
  return existsSync(file) ? new Source(fromBuffer(readFileSync(file))) : undefined;
}
