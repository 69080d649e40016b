// Finds the Rocq installation that serves a root. The compiler and the prover always come from the same one.

import { delimiter, dirname, join } from 'node:path';
import which from 'which';
import { memoized, type Snapshot } from '../files/snapshot.js';
import type { Backend, Command } from '../messages/environment.js';
import { Fault } from '../messages/fault.js';
import { type Completed, deadlineFor, lastLines, type ChildListener, runToEnd } from '../process/child.js';
import { ancestors } from '../process/paths.js';
import type { Root } from './root.js';

export interface Toolchain {
  /** Where it was found, for people. */
  origin: string;
  version: string;
  /** The folder of the installed libraries. */
  library: string;
  compiler: Command;
  checker?: Command;
  dune?: Command;
  provers: Partial<Record<Backend, Command>>;
}

export interface ProverOptions {
  backend: Backend | 'auto';
  coqLspPath?: string;
  coqLspArgs: string[];
}

/** Either a folder of programs, or a prefix that finds them by name. */
type Origin = { bin: string; onPath?: boolean } | { exec: string[] };

const PROBE_TIMEOUT_MS = 30_000;

export class Toolchains {
  readonly #at = memoized((snapshot, _key, origin: Origin) => {
    // Installing or upgrading a program changes its folder.
    if ('bin' in origin) snapshot.stat(origin.bin);
    return this.#inspect(snapshot.unrecorded(), origin);
  });

  constructor(
    private readonly options: ProverOptions,
    private readonly registry: ChildListener,
  ) {}

  of(snapshot: Snapshot, root: Root): Promise<Toolchain> {
    const origin = this.#originOf(snapshot, root);
    return this.#at(snapshot, JSON.stringify(origin), origin);
  }

  proverOf({ settings }: Root, { provers, origin }: Toolchain): { backend: Backend; command: Command } {
    const wanted = settings.backend ?? this.options.backend;
    const backend = wanted === 'auto' ? (provers['rocq-lsp'] ? 'rocq-lsp' : 'coqidetop') : wanted;
    const command = provers[backend];
    if (command) return { backend, command };
    throw new Fault('no_toolchain', { kind: 'noProver', origin, wanted });
  }

  #originOf(snapshot: Snapshot, { folder, settings: { bin, exec } }: Root): Origin {
    if (exec) return { exec };
    if (bin) return { bin };
    const { coqLspPath } = this.options;
    const switches = [...ancestors(folder)]
      .map((each) => join(each, '_opam', 'bin'))
      .filter((each) => snapshot.stat(each));
    const compiles = (each: string): boolean => hasCompiler(snapshot.unrecorded(), each);
    const chosen = [...switches, ...(coqLspPath?.includes('/') ? [dirname(coqLspPath)] : [])].find(compiles);
    if (chosen) return { bin: chosen };
    const onPath = pathFolders().find(compiles);
    if (onPath) return { bin: onPath, onPath: true };
    const opam = which.sync('opam', { nothrow: true });
    if (opam) return { exec: [opam, 'exec', '--'] };
    throw new Fault('no_toolchain', { kind: 'noRocq', path: folder });
  }

  async #inspect(snapshot: Snapshot, origin: Origin): Promise<Toolchain> {
    const name = 'bin' in origin ? origin.bin : `\`${origin.exec.join(' ')}\``;
    const behind = 'exec' in origin ? await this.#pathBehind(origin.exec) : [];
    const first = async (...candidates: string[][]): Promise<Command | undefined> => {
      for (const words of candidates) {
        if (isOfAnotherToolchain(snapshot, words[0] ?? '', behind)) continue;
        const command = await this.#command(snapshot, origin, words);
        if (command) return command;
      }
      return undefined;
    };
    const [compiler, checker, dune, lsp, coqidetop] = await Promise.all([
      first(['coqc'], ['rocq', 'compile']),
      first(['coqchk'], ['rocqchk']),
      first(['dune']),
      first(['coq-lsp']),
      first(['coqidetop.opt'], ['coqidetop']),
    ]);
    if (!compiler) throw new Fault('no_toolchain', { kind: 'noCompiler', origin: name });
    const [library = '', version = ''] = (await this.#output(compiler, '-where', '--print-version')).split('\n');

    const { coqLspPath, coqLspArgs } = this.options;
    const chosenLsp = coqLspPath ? { argv: [coqLspPath], env: compiler.env } : lsp;
    if (coqLspPath && !which.sync(coqLspPath, { nothrow: true }))
      throw new Fault('no_toolchain', { kind: 'badLspPath', path: coqLspPath });
    const provers = { 'rocq-lsp': chosenLsp && withArguments(chosenLsp, ...coqLspArgs), coqidetop };
    return {
      origin: name,
      version: version.split(' ')[0] ?? '',
      library: snapshot.realPath(library),
      compiler,
      checker,
      dune,
      provers,
    };
  }

  /** The PATH that a prefix sets up. It usually ends in the system's, which may have another Rocq. */
  async #pathBehind(exec: string[]): Promise<string[]> {
    const { stdout } = await this.#probe({ argv: [...exec, '/usr/bin/env'], env: {} });
    return pathFolders(/^PATH=(.*)$/m.exec(stdout)?.[1] ?? '');
  }

  async #command(snapshot: Snapshot, origin: Origin, [program = '', ...words]: string[]): Promise<Command | undefined> {
    if ('exec' in origin) {
      const { code } = await this.#probe({ argv: [...origin.exec, program, '--version'], env: {} });
      return code === 0 ? { argv: [...origin.exec, program, ...words], env: {} } : undefined;
    }
    // Nix gives each program a folder of its own. One that stands beside another compiler belongs to that compiler.
    const others =
      program === 'dune'
        ? pathFolders()
        : origin.onPath
          ? pathFolders().filter((folder) => !hasCompiler(snapshot, folder))
          : [];
    const path = which.sync(program, { path: [origin.bin, ...others].join(delimiter), nothrow: true });
    return path ? { argv: [path, ...words], env: { PATH: [origin.bin, ...pathFolders()].join(delimiter) } } : undefined;
  }

  async #output(command: Command, ...flags: string[]): Promise<string> {
    const probe = withArguments(command, ...flags);
    const { code, cause, stdout, stderr } = await this.#probe(probe);
    if (code === 0) return stdout.trim();
    throw new Fault('no_toolchain', { kind: 'probeFailed', argv: probe.argv, cause, stderr: lastLines(stderr) });
  }

  #probe(command: Command): Promise<Completed> {
    return runToEnd(command, '/', this.registry, deadlineFor(command, PROBE_TIMEOUT_MS));
  }
}

export function withArguments(command: Command, ...words: string[]): Command {
  return { ...command, argv: [...command.argv, ...words] };
}

/** Whether the program that these folders offer stands beside another compiler than their first. Any dune will do. */
function isOfAnotherToolchain(snapshot: Snapshot, program: string, folders: string[]): boolean {
  const home = folders.find((folder) => snapshot.kind(join(folder, program)));
  const compiling = folders.filter((folder) => hasCompiler(snapshot, folder));
  return program !== 'dune' && home !== undefined && compiling.indexOf(home) > 0;
}

function pathFolders(path = process.env.PATH ?? ''): string[] {
  return path.split(delimiter).filter((folder) => folder.startsWith('/'));
}

function hasCompiler(snapshot: Snapshot, folder: string): boolean {
  return ['coqc', 'rocq'].some((name) => snapshot.kind(join(folder, name)) === 'file');
}
