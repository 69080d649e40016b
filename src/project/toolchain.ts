// Chooses the Rocq installation that serves a root. The compiler and the prover always come from the same one.

import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import coerce from 'semver/functions/coerce.js';
import which from 'which';
import { memoized, type Snapshot } from '../files/snapshot.js';
import type { Backend, Command } from '../messages/environment.js';
import { Fault } from '../messages/fault.js';
import type { Notice } from '../messages/remarks.js';
import type { ChildListener } from '../process/child.js';
import { ancestors } from '../process/paths.js';
import { hasCompiler, type Installation, type Origin, pathFolders, Programs, withArguments } from './programs.js';
import type { Root } from './root.js';
import { flagsAddedBy } from './wrappers.js';

export interface Toolchain extends Installation {
  /** Where it was found, for people. */
  origin: string;
  /** What its programs run with, beyond the server's own. */
  env: Command['env'];
  /** The folders of further installed libraries. Where two have the same, the last counts. */
  searchPath: string[];
  compiler: Command;
  checker?: Command;
  /** `coqtop`, which answers questions about compiled files. */
  toplevel?: Command;
  nativeCompiler?: Command;
  dune?: Command;
  provers: Partial<Record<Backend, Command>>;
  /** The version of a rocq-lsp that is left out for its age. */
  oldLsp?: string;
}

export interface ProverOptions {
  backend: Backend | 'auto';
  coqLspPath?: string;
  coqLspArgs: string[];
}

const OLDEST_ROCQ = '8.16.0';
const OLDEST_LSP = '0.2.3';

export class Toolchains {
  readonly #at = memoized((snapshot, _key, origin: Origin) => this.#inspect(snapshot, origin));

  constructor(
    private readonly options: ProverOptions,
    private readonly registry: ChildListener,
    private readonly announce: (notice: Notice) => void,
  ) {}

  of(snapshot: Snapshot, root: Root): Promise<Toolchain> {
    const origin = this.#originOf(snapshot, root);
    return this.#at(snapshot, JSON.stringify(origin), origin);
  }

  proverOf(
    { settings }: Root,
    { provers, origin, version, oldLsp }: Toolchain,
  ): { backend: Backend; command: Command } {
    const wanted = settings.backend ?? this.options.backend;
    const backend = wanted === 'auto' ? (provers['rocq-lsp'] ? 'rocq-lsp' : 'coqidetop') : wanted;
    const command = provers[backend];
    if (command) return { backend, command };
    if (oldLsp && wanted !== 'coqidetop')
      throw new Fault('no_toolchain', { kind: 'oldLsp', origin, version: oldLsp, oldest: OLDEST_LSP });
    throw new Fault('no_toolchain', { kind: 'noProver', origin, version, wanted });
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
    // `opam switch` changes this file.
    if ('exec' in origin) snapshot.content(join(process.env.OPAMROOT ?? join(homedir(), '.opam'), 'config'));
    const programs = await Programs.of(snapshot.unrecorded(), this.registry, origin);
    // Installing or upgrading a program changes its folder.
    for (const folder of programs.folders) snapshot.stat(folder);
    const [compiler, checker, toplevel, nativeCompiler, dune, found, coqidetop] = await Promise.all([
      programs.compiler(),
      programs.find(['coqchk'], ['rocqchk']),
      programs.find(['coqtop'], ['rocq', 'repl']),
      programs.find(['coqnative'], ['rocq', 'native-precompile']),
      programs.find(['dune']),
      programs.find(['coq-lsp']),
      programs.find(['coqidetop.opt'], ['coqidetop']),
    ]);
    if (!compiler) throw new Fault('no_toolchain', { kind: 'noCompiler', origin: name });
    const { coqLspPath, coqLspArgs, backend } = this.options;
    if (coqLspPath && !which.sync(coqLspPath, { nothrow: true }))
      throw new Fault('no_toolchain', { kind: 'badLspPath', path: coqLspPath });
    const lsp = coqLspPath ? { argv: [coqLspPath], env: compiler.env } : found;
    // One that does not say is found out when it is started.
    const lspVersion = lsp && backend !== 'coqidetop' ? programs.output(lsp, '--version').catch(() => '') : '';
    const installation = await programs.describe(compiler);
    if (isOlder(installation.version, OLDEST_ROCQ))
      throw new Fault('no_toolchain', {
        kind: 'oldRocq',
        origin: name,
        version: installation.version,
        oldest: OLDEST_ROCQ,
      });

    const oldLsp = isOlder(await lspVersion, OLDEST_LSP) ? await lspVersion : undefined;
    if (oldLsp) this.announce({ kind: 'oldLsp', origin: name, version: oldLsp, oldest: OLDEST_LSP });
    const { env } = programs;
    const searchPath = searchPathOf({ ...process.env, ...env }, installation, snapshot);
    // Of all the variables that lead coqc to libraries, rocq-lsp reads only this one.
    const COQPATH = searchPath.toReversed().join(':') || undefined;
    const usable = lsp && !oldLsp ? withArguments({ ...lsp, env: { ...lsp.env, COQPATH } }, ...coqLspArgs) : undefined;
    const provers = { 'rocq-lsp': usable, coqidetop };
    const theirs = [usable, coqidetop].flatMap((prover) => (prover ? [flagsAddedBy(snapshot, prover)] : []));
    const flag = flagsAddedBy(snapshot, compiler).find((each) => theirs.some((flags) => !flags.includes(each)));
    if (flag) throw new Fault('no_toolchain', { kind: 'wrapperAddsFlag', path: compiler.argv[0] ?? '', flag });
    return {
      ...installation,
      origin: name,
      env,
      searchPath,
      compiler,
      checker,
      toplevel,
      nativeCompiler,
      dune,
      provers,
      oldLsp,
    };
  }
}

function isOlder(version: string, oldest: string): boolean {
  return coerce(version)?.compare(oldest) === -1;
}

function searchPathOf(env: Command['env'], { version }: Installation, snapshot: Snapshot): string[] {
  const list = (name: string): string[] => env[name]?.split(':').filter(Boolean) ?? [];
  const shared = [env.XDG_DATA_HOME ?? join(homedir(), '.local', 'share'), ...list('XDG_DATA_DIRS')];
  const named = [...(version.startsWith('8.') ? [] : list('ROCQPATH').reverse()), ...list('COQPATH').reverse()];
  return [...shared.map((folder) => join(folder, 'coq')), ...named]
    .filter((folder) => snapshot.kind(folder))
    .map((folder) => snapshot.realPath(folder));
}
