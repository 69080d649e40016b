// Runs coqc on a copy of a file in a scratch folder, so that nothing half written ever reaches the project.

import { existsSync, rmSync, type Stats, statSync, utimesSync } from 'node:fs';
import { mkdir, readdir, readFile, symlink, writeFile } from 'node:fs/promises';
import { basename, join, relative, sep } from 'node:path';
import type { Locks } from '../files/locks.js';
import { type Command, flagArguments, type Mapping, type WorkingFolder } from '../messages/environment.js';
import { Fault } from '../messages/fault.js';
import { type Diagnostic, errorAt, isError } from '../messages/findings.js';
import { lastLines } from '../process/child.js';
import { stage } from '../process/file-lock.js';
import { mirror } from '../process/working-folder.js';
import { mappingOf, withOutputInPlace } from '../project/flags.js';
import { withArguments } from '../project/programs.js';
import { isKind } from '../syntax/errors.js';
import { extractingInPlace } from '../syntax/extraction-paths.js';
import { type Bytes, Source, toBuffer } from '../syntax/source.js';
import { readDiagnostics } from '../build-systems/compiler-output.js';
import type { Executor } from '../machine/executor.js';
import type { Jobs } from '../machine/jobs.js';
import { auxBeside } from './aux-file.js';
import { INSTALL_MARK_MS } from './freshness.js';
import { compiledName, type Unit } from './unit.js';

/** In this order, because the `.vo` is what says that the rest is there. */
const PRODUCTS = ['glob', 'vos', 'vok', 'vo'];

/** By extension. */
export type Products = Record<string, Buffer>;

export interface CompileOptions {
  /** coqc runs in a mirror of this, or else where its build runs it. */
  mirrored?: WorkingFolder;
  interfaceOnly?: boolean;
  background?: boolean;
  executor?: Executor;
}

export interface Compiled {
  accepted: boolean;
  stdout: string;
  diagnostics: Diagnostic[];
  products: Products;
}

export class Compiler {
  constructor(
    readonly jobs: Jobs,
    private readonly locks: Locks,
    private readonly sentenceTimeoutMs: number,
  ) {}

  compile(unit: Unit, text: Bytes, how: CompileOptions, signal: AbortSignal): Promise<Compiled> {
    return this.jobs.onCore(unit.root.folder, signal, () => this.compileHere(unit, text, how, signal));
  }

  /** The same, for a caller that has a core already. */
  compileHere(unit: Unit, text: Bytes, how: CompileOptions, signal: AbortSignal): Promise<Compiled> {
    return (how.executor ?? this.jobs).withFolder(async (scratch) => {
      const cwd = how.mirrored ? mirror(how.mirrored, scratch) : unit.home;
      const attempt = async (folder: string, loadPath: Mapping[]): Promise<Compiled> => {
        const copy = join(folder, basename(unit.file));
        await mkdir(folder, { recursive: true });
        await writeFile(copy, toBuffer(how.mirrored ? extractingInPlace(text, existsSync) : text));
        const { accepted, output, stdout } = await this.run(
          { ...unit, flags: { ...(how.mirrored ? withOutputInPlace(unit.flags) : unit.flags), loadPath } },
          [...(how.interfaceOnly ? ['-vos'] : []), copy],
          cwd,
          signal,
          { ...how, product: `${copy}o${how.interfaceOnly ? 's' : ''}` },
        );
        const diagnostics = readDiagnostics(output.replaceAll(copy, unit.file), unit.file, () => new Source(text));
        if (!accepted && !diagnostics.some(isError)) diagnostics.push(errorAt(unit.file, 1, lastLines(output)));
        return { accepted, stdout, diagnostics, products: await productsOf(copy) };
      };
      const { loadPath } = unit.flags;
      const folder = join(scratch, 'copy');
      // Under this the copy, and not the original, answers to the file's logical name.
      const compiled = await attempt(folder, [
        ...loadPath,
        { flag: '-Q', folder, name: compiledName(unit).slice(0, -1).join('.') },
      ]);
      const own = mappingOf(loadPath, unit.output);
      if (!own || !compiled.diagnostics.some(({ message }) => isKind(message, 'twoFoldersOneName'))) return compiled;
      // Elpi wants one folder for each name, so a folder of links takes the place of the project's.
      const top = join(scratch, 'links');
      const replaced = loadPath.map((mapping) => (mapping === own ? { ...own, folder: top } : mapping));
      return attempt(await linkAllBut(unit.output, own.folder, top), replaced);
    });
  }

  /** Puts the products where `make` would. `lastCheck` runs once no other server can write them, and may throw. */
  async install(unit: Unit, products: Products, signal: AbortSignal, lastCheck: () => void): Promise<Stats> {
    const { file, toolchain, flags, home, output, native } = unit;
    const targetOf = (extension: string): string => file.replace(/v$/, extension);
    const installed = await this.locks.exclusively(PRODUCTS.map(targetOf), signal, async () => {
      const steps: (() => void)[] = [];
      for (const extension of PRODUCTS)
        if (products[extension]) steps.push(await stage(targetOf(extension), products[extension]));
      lastCheck();
      for (const step of steps) step();
      const stats = statSync(output);
      if (products.glob) utimesSync(targetOf('glob'), new Date(), (stats.mtimeMs + INSTALL_MARK_MS) / 1000);
      return stats;
    });
    if (!native || !toolchain.nativeCompiler) return installed;
    const command = withArguments(toolchain.nativeCompiler, ...flagArguments({ ...flags, options: [] }), output);
    const { code, stderr } = await this.jobs
      .run(command, home, { action: 'compile', path: file }, signal)
      .catch((error) => {
        rmSync(output);
        throw error;
      });
    if (code === 0) return installed;
    // make would take the `.vo` to mean that the native code is there.
    rmSync(output);
    throw new Fault('no_toolchain', {
      kind: 'probeFailed',
      argv: command.argv,
      cause: 'failed',
      stderr: lastLines(stderr),
    });
  }

  /** For a source that has gone, whose importers would otherwise go on loading them. */
  uninstall(file: string): void {
    for (const extension of PRODUCTS.toReversed()) rmSync(file.replace(/v$/, extension), { force: true });
  }

  /** coqc with the unit's flags. */
  async run(
    { toolchain, flags, file }: Unit,
    words: string[],
    cwd: string,
    signal: AbortSignal,
    { background, product, executor = this.jobs }: CompileOptions & Pick<Command, 'product'> = {},
  ): Promise<{ accepted: boolean; output: string; stdout: string }> {
    const timeout = ['-set', `Default Timeout=${Math.ceil(this.sentenceTimeoutMs / 1000)}`];
    const command = withArguments(toolchain.compiler, '-q', ...flagArguments(flags), ...timeout, ...words);
    const { code, stdout, stderr } = await executor.run(
      { ...command, background, product },
      cwd,
      { action: 'compile', path: file },
      signal,
    );
    if (code !== 0 && stderr.includes('No space left on device'))
      throw new Fault('disk_full', { kind: 'noRoomToCompile', path: file });
    return { accepted: code === 0, output: stderr, stdout };
  }
}

async function productsOf(source: string): Promise<Products> {
  const products: Products = {};
  for (const extension of [...PRODUCTS, 'aux']) {
    const path = extension === 'aux' ? auxBeside(source) : source.replace(/v$/, extension);
    if (existsSync(path)) products[extension] = await readFile(path);
  }
  return products;
}

/** Shows in `to` all that is below `from`, but for one library. Returns the folder that lacks it. */
async function linkAllBut(output: string, from: string, to: string): Promise<string> {
  const [next = '', below] = relative(from, output).split(sep);
  const stem = basename(output, '.vo');
  await mkdir(to);
  for (const name of await readdir(from))
    if (below ? name !== next : !new RegExp(`^\\.?${stem}\\.(?:v|vo[sk]?|glob|aux)$`).test(name))
      await symlink(join(from, name), join(to, name));
  return below ? linkAllBut(output, join(from, next), join(to, next)) : to;
}
