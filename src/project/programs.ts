// Finds the programs of one installation of Rocq, and asks it what it is.

import { delimiter, join } from 'node:path';
import which from 'which';
import type { Snapshot } from '../files/snapshot.js';
import type { Command } from '../messages/environment.js';
import { Fault } from '../messages/fault.js';
import { type ChildListener, type Completed, deadlineFor, lastLines, runToEnd } from '../process/child.js';

/** Either a folder of programs, or a prefix that finds them by name. */
export type Origin = { bin: string; onPath?: boolean } | { exec: string[] };

export interface Installation {
  version: string;
  /** The folder of the installed libraries. */
  library: string;
  /** The default of `-native-compiler`. */
  native: string;
}

const PROBE_TIMEOUT_MS = 30_000;
const COMPILERS = [['coqc'], ['rocq', 'compile']];

export class Programs {
  private constructor(
    private readonly snapshot: Snapshot,
    private readonly registry: ChildListener,
    private readonly origin: Origin,
    /** What they run with, beyond the server's own. */
    readonly env: Command['env'],
  ) {}

  static async of(snapshot: Snapshot, registry: ChildListener, origin: Origin): Promise<Programs> {
    if ('bin' in origin)
      return new Programs(snapshot, registry, origin, { PATH: [origin.bin, ...pathFolders()].join(delimiter) });
    const { stdout } = await probe({ argv: [...origin.exec, '/usr/bin/env'], env: {} }, registry);
    const entries = [...stdout.matchAll(/^(\w+)=(.*)$/gm)].map(([, name = '', value]) => [name, value] as const);
    return new Programs(snapshot, registry, origin, Object.fromEntries(entries));
  }

  /** The folders in which another installation could appear. */
  get folders(): string[] {
    return 'bin' in this.origin ? [this.origin.bin] : pathFolders(this.env.PATH).slice(0, 1);
  }

  compiler(): Promise<Command | undefined> {
    return this.find(...COMPILERS);
  }

  /** The first of the commands that this installation has. */
  async find(...candidates: string[][]): Promise<Command | undefined> {
    const { origin, env } = this;
    const path = pathFolders(env.PATH ?? '');
    for (const [program = '', ...words] of candidates) {
      const searched = 'bin' in origin && !origin.onPath && program !== 'dune' ? [origin.bin] : path;
      const homes = searched.filter((folder) => which.sync(join(folder, program), { nothrow: true }));
      if ('exec' in origin) {
        if (homes[0] && program !== 'dune' && (await this.#isAnother(homes[0]))) continue;
        const { code } = await probe({ argv: [...origin.exec, program, '--version'], env: {} }, this.registry);
        if (code === 0) return { argv: [...origin.exec, program, ...words], env: {} };
      } else
        for (const home of homes)
          if (program === 'dune' || !(await this.#isAnother(home)))
            return { argv: [join(home, program), ...words], env };
    }
    return undefined;
  }

  async describe(compiler: Command): Promise<Installation> {
    const output = await this.output(compiler, '-where', '--print-version', '-config');
    const [library = '', version = ''] = output.split('\n');
    const native = /^\w+_NATIVE_COMPILER_DEFAULT=(\w+)/m.exec(output)?.[1] ?? 'no';
    return { version: version.split(' ')[0] ?? '', library: this.snapshot.realPath(library), native };
  }

  async output(command: Command, ...flags: string[]): Promise<string> {
    const asked = withArguments(command, ...flags);
    const { code, cause, stdout, stderr } = await probe(asked, this.registry);
    if (code === 0) return stdout.trim();
    throw new Fault('no_toolchain', { kind: 'probeFailed', argv: asked.argv, cause, stderr: lastLines(stderr) });
  }

  /**
   * Nix gives each program a folder of its own, and a prefix's PATH ends in the system's. A program that stands beside
   * another compiler belongs to that one, unless it is Rocq's `coqc` beside our `rocq` and they name the same library.
   */
  async #isAnother(folder: string): Promise<boolean> {
    const [own = folder] = pathFolders(this.env.PATH).filter((each) => hasCompiler(this.snapshot, each));
    if (folder === own || !hasCompiler(this.snapshot, folder)) return false;
    const [ours, theirs] = [own, folder].map(
      (each) => COMPILERS.find(([name = '']) => this.snapshot.kind(join(each, name))) ?? [],
    );
    if (ours === theirs) return true;
    const where = async (home: string, [name = '', ...words]: string[] = []): Promise<string> =>
      (await probe({ argv: [join(home, name), ...words, '-where'], env: this.env }, this.registry)).stdout;
    return (await where(own, ours)) !== (await where(folder, theirs));
  }
}

function probe(command: Command, registry: ChildListener): Promise<Completed> {
  return runToEnd(command, '/', registry, deadlineFor(command, PROBE_TIMEOUT_MS));
}

export function withArguments(command: Command, ...words: string[]): Command {
  return { ...command, argv: [...command.argv, ...words] };
}

export function pathFolders(path = process.env.PATH ?? ''): string[] {
  return path.split(delimiter).filter((folder) => folder.startsWith('/'));
}

export function hasCompiler(snapshot: Snapshot, folder: string): boolean {
  return COMPILERS.some(([name = '']) => snapshot.kind(join(folder, name)) === 'file');
}
