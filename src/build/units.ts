// Asks a file's build system how the file is compiled: dune, make, or else the project file alone.

import { basename, delimiter, dirname, join, resolve } from 'node:path';
import type { Snapshot } from '../files/snapshot.js';
import type { Flags, Mapping } from '../messages/environment.js';
import { Fault, isFault } from '../messages/fault.js';
import { remember } from '../messages/remember.js';
import { isWithin } from '../process/paths.js';
import { hasModule, inBuildFolder, isCompiledInPlace, type Theory } from '../project/dune-theory.js';
import { logicalName, mappingOf, readFlags, withNativeMode } from '../project/flags.js';
import { type Root, type RootConfig, rootOf } from '../project/root.js';
import type { Toolchain, Toolchains } from '../project/toolchain.js';
import { isWalked } from '../project/walk.js';
import type { Import } from '../syntax/imports.js';
import type { Dune } from '../build-systems/dune.js';
import { isInstalled } from './load-path.js';
import type { Invocation } from '../build-systems/make/commands.js';
import type { MakePlan } from '../build-systems/make/learning.js';
import { type MakefileQuery, type Make, obstacleOf } from '../build-systems/make/make.js';
import { fileGivingOptions } from '../build-systems/make/unread.js';
import type { Unit } from './unit.js';

export interface UnitServices {
  config: RootConfig;
  toolchains: Toolchains;
  dune: Dune;
  make: Make;
  /** Whether a Makefile may be run. */
  mayRun(snapshot: Snapshot, makefile: string): boolean;
}

type Build = Pick<Unit, 'flags' | 'home' | 'listed' | 'theory' | 'plan' | 'obstacle'> &
  Partial<Pick<Unit, 'toolchain'>>;

const NO_FLAGS: Flags = { loadPath: [], includes: [], options: [] };

export class Units {
  /** make has run, and may have written what the snapshot has read. */
  ranMake = false;
  readonly #toolchains = new Map<string, Promise<Toolchain>>();
  readonly #givers = new Map<string, string>();
  readonly #flags = new Map<string, Flags>();
  readonly #outside = new Map<string, string[]>();

  constructor(
    private readonly services: UnitServices,
    private readonly snapshot: Snapshot,
    private readonly signal: AbortSignal,
    /** For a source that a project builds from outside its own folder: a unit of that project. */
    private readonly listers = new Map<string, Unit>(),
    /** For a snapshot with an overlay: what describes the disk. */
    private readonly saved?: Units,
  ) {}

  over(snapshot: Snapshot): Units {
    const { config, toolchains, dune, make } = this.services;
    return new Units(
      { config, toolchains, dune, make, mayRun: () => false },
      snapshot,
      this.signal,
      this.listers,
      this.saved ?? this,
    );
  }

  /** The sources outside its folder, or in a hidden one, that the unit's project builds. Those in no project get its flags from here on. */
  listedOutside(unit: Unit): string[] {
    const { root, plan, theory } = unit;
    return remember(this.#outside, root.folder, () => {
      const listed = new Set([...((!theory && root.projectFile?.listed) || []), ...(plan?.sources ?? [])]);
      const home = plan && isWithin(dirname(plan.makefile), root.folder) ? dirname(plan.makefile) : root.folder;
      const outside = [...listed].filter(
        (path) =>
          !(isWithin(home, path) && isWalked(home, dirname(path))) && path.endsWith('.v') && this.snapshot.kind(path),
      );
      for (const file of outside) this.listers.set(file, { ...unit, listed: true });
      return outside;
    });
  }

  /** A file in no project is compiled by the one that lists it, or else as its `importer` sees it. */
  async describe(file: string, imports: () => readonly Import[], importer = this.listers.get(file)): Promise<Unit> {
    const saved = await this.saved?.describe(file, imports, importer);
    if (saved?.plan ?? saved?.theory) return saved;
    const found = rootOf(this.snapshot, dirname(file), this.services.config);
    const usual = await this.#toolchainOf(found);
    const build = await this.#buildOf(file, found, usual);
    const { toolchain = usual, theory, plan, home, obstacle } = build;
    const output = `${theory ? inBuildFolder(theory.workspace, file) : file}o`;
    let flags = withNativeMode(build.flags, toolchain.native);
    if (!mappingOf(flags.loadPath, output)) {
      if (importer && !plan?.commands.has(file))
        return {
          ...importer,
          file,
          output,
          theory,
          module: logicalName(importer.flags.loadPath, output),
          alsoWith: [],
        };
      flags = this.#withCurrentFolder(flags, home, imports());
    }
    const root = plan ? { ...found, watched: [...found.watched, ...plan.inputs] } : found;
    const native = !theory && (plan?.native ?? (flags.native ?? toolchain.native) === 'yes');
    const listed = build.listed && (found.marked || !isInstalled(this.snapshot, toolchain, dirname(file)));
    const module = logicalName(flags.loadPath, output);
    const alsoWith = (plan?.repeated.get(file) ?? []).flatMap((each) => (plan ? this.#flagsOf(each, plan) : []));
    return { file, root, toolchain, flags, alsoWith, module, output, home, listed, native, plan, obstacle, theory };
  }

  /** Those that may build a file, outermost first, as far as the first that does. */
  async plansFor(file: string): Promise<MakePlan[]> {
    const root = rootOf(this.snapshot, dirname(file), this.services.config);
    const plans: MakePlan[] = [];
    for (const makefile of root.makefiles.filter((each) => this.services.mayRun(this.snapshot, each))) {
      const query = await this.#queryFor(file, root, makefile);
      const known = await this.services.make.recall(this.snapshot, query);
      this.ranMake ||= !known;
      plans.push(known ?? (await this.services.make.learn(this.snapshot, query, this.signal)));
      if (plans.at(-1)?.commands.has(file) || plans.at(-1)?.tests.has(file)) break;
    }
    return plans;
  }

  async forgetPlan({ file, root, plan }: Unit): Promise<void> {
    if (plan) this.services.make.forget(this.snapshot, await this.#queryFor(file, root, plan.makefile));
  }

  async #queryFor(file: string, root: Root, makefile: string): Promise<MakefileQuery> {
    const lastResort = !root.projectFile && !root.theory && makefile === root.makefiles.at(-1);
    return { file, makefile, lastResort, toolchain: await this.#toolchainOf(root) };
  }

  #toolchainOf(root: Root): Promise<Toolchain> {
    return remember(this.#toolchains, `${root.folder} ${root.settings.bin}`, () =>
      this.services.toolchains.of(this.snapshot, root),
    );
  }

  async #buildOf(file: string, root: Root, toolchain: Toolchain): Promise<Build> {
    const { projectFile, theory, folder } = root;
    const inPlace = theory && this.#isBuiltInPlace(root, toolchain, file);
    const byDune = theory && !inPlace && !this.#needsMake(root, theory, toolchain);
    if (byDune && (await this.#isBeyondDune(file, root, theory, toolchain)))
      return this.#buildOf(file, root, toolchain);
    const plans = byDune || !root.makefiles[0] ? [] : await this.plansFor(file);
    const plan =
      plans.find((each) => each.commands.has(file) || each.tests.has(file)) ??
      plans.findLast((each) => this.#nearest(each, file, root));
    const command = plan && (plan.commands.get(file) ?? this.#nearest(plan, file, root));
    const named = projectFile?.listed.some((entry) => isWithin(entry, file)) ?? false;
    // A file that the project file names, and make's commands do not, keeps the project file's flags.
    const names = (flags?: Flags): boolean => mappingOf(flags?.loadPath ?? [], file) !== undefined;
    if (
      plan &&
      command &&
      (plan.commands.has(file) || names(this.#flagsOf(command, plan)) || !names(projectFile?.flags))
    ) {
      const listed = named || (isWithin(dirname(plan.makefile), folder) && (plan.sources?.has(file) ?? true));
      const own = await this.#toolchainNamedBy(command, root);
      return { flags: this.#flagsOf(command, plan), home: command.folder, listed, plan, toolchain: own };
    }
    if (theory && !inPlace && (byDune || !names(projectFile?.flags))) return this.#byDune(file, theory, toolchain);
    const unread = this.saved ? [] : root.makefiles.filter((each) => !this.services.mayRun(this.snapshot, each));
    const giver =
      unread[0] &&
      remember(this.#givers, unread.join(), () => fileGivingOptions(this.snapshot, unread, projectFile) ?? '');
    if (giver) throw new Fault('bad_project_file', { kind: 'optionsNeedMake', path: giver });
    const last = plans.at(-1);
    const obstacle = last && obstacleOf(this.snapshot, last);
    const compilesOthers = plans.some(({ commands, makefile }) => commands.size > 0 && dirname(makefile) === folder);
    const listed =
      named || (projectFile ? !projectFile.listed[0] && !compilesOthers : !root.marked && !obstacle && !compilesOthers);
    return { flags: projectFile?.flags ?? NO_FLAGS, home: folder, listed, obstacle, plan: obstacle ? last : undefined };
  }

  async #byDune(file: string, theory: Theory, toolchain: Toolchain): Promise<Build> {
    const { flags, home } = await this.services.dune.rule(this.snapshot, theory, file, toolchain);
    return { flags, home, theory, listed: hasModule(theory, file) && !theory.isVendored };
  }

  /** A `_CoqProject` or a Makefile beside the dune files counts where there is no dune, or where people run `make`. */
  #isBuiltInPlace({ folder, projectFile, makefiles }: Root, { dune }: Toolchain, file: string): boolean {
    const named = makefiles.length > 0 || mappingOf(projectFile?.flags.loadPath ?? [], file) !== undefined;
    return dune ? named && isCompiledInPlace(this.snapshot, folder) : named || projectFile !== undefined;
  }

  /** Where both could build a fresh clone, dune does, unless the root is part of something that only make knows. */
  #needsMake(
    { folder, projectFile, makefiles: [outermost] }: Root,
    { workspace }: Theory,
    toolchain: Toolchain,
  ): boolean {
    if (!outermost || this.snapshot.unrecorded().kind(join(workspace, '_build'))) return false;
    const isOutside = (path: string): boolean =>
      !isWithin(workspace, path) && !isInstalled(this.snapshot, toolchain, path);
    const mapped = projectFile?.flags.loadPath.map((mapping) => mapping.folder) ?? [];
    return this.services.make.claimed.has(folder) || [outermost, ...mapped].some(isOutside);
  }

  /** dune files that this dune cannot use, in a clone that it has never built, leave the root to its Makefile. */
  async #isBeyondDune(file: string, root: Root, theory: Theory, toolchain: Toolchain): Promise<boolean> {
    if (!this.#isFreeForMake(root, theory)) return false;
    try {
      await this.#byDune(file, theory, toolchain);
      return false;
    } catch (error) {
      if (!isFault(error, 'bad_project_file')) throw error;
      this.services.make.claimed.add(root.folder);
      return true;
    }
  }

  #isFreeForMake({ makefiles }: Root, { workspace }: Theory): boolean {
    return makefiles.length > 0 && !this.snapshot.unrecorded().kind(join(workspace, '_build'));
  }

  /** Where it imports a file that make builds, or one imports it: has make take its root from dune. Says whether that is news. */
  claimForMake({ root, theory }: Unit): boolean {
    const { claimed } = this.services.make;
    return !!theory && this.#isFreeForMake(root, theory) && !claimed.has(root.folder) && !!claimed.add(root.folder);
  }

  /**
   * For a file that make does not compile: the command of the closest one that it does in its root. Failing that, one
   * from outside whose load path covers the file, unless the root has a name of its own for it.
   */
  #nearest(plan: MakePlan, file: string, { folder: root, projectFile, theory }: Root): Invocation | undefined {
    const isNamed = theory ?? mappingOf(projectFile?.flags.loadPath ?? [], file);
    const closeness = (other: string): number => {
      let folder = dirname(other);
      while (!isWithin(folder, file)) folder = dirname(folder);
      return folder.length;
    };
    const naming = [...plan.commands].filter(
      ([other, command]) =>
        isWithin(root, other) || (!isNamed && mappingOf(this.#flagsOf(command, plan).loadPath, file)),
    );
    const most = Math.max(...naming.map(([other]) => closeness(other)));
    // Flags for one file are the exception, and make its command longer.
    const closest = naming.filter(([other]) => closeness(other) === most).map(([, command]) => command);
    return closest.sort((a, b) => a.argv.length - b.argv.length)[0];
  }

  #flagsOf({ folder, argv, env }: Invocation, { makefile }: MakePlan): Flags {
    const added = (name: string): string[] =>
      (env[name]?.split(delimiter) ?? []).filter((each) => each && !process.env[name]?.split(delimiter).includes(each));
    const words = [
      ...[...added('COQPATH'), ...added('ROCQPATH')].flatMap((path) => ['-Q', path, '']),
      ...added('OCAMLPATH').flatMap((path) => ['-I', path]),
      // The server's compilers read no start-up file, so one that is named is loaded as a source.
      ...argv.slice(1).map((word) => (word === '-init-file' && !argv.includes('-q') ? '-l' : word)),
    ];
    return remember(this.#flags, [folder, ...words].join('\0'), () =>
      readFlags(this.snapshot, words, folder, makefile),
    );
  }

  /** A Makefile that names its compiler by a path, as through `COQBIN`, chooses the toolchain unless `--config` does. */
  async #toolchainNamedBy({ folder, argv: [program = ''] }: Invocation, root: Root): Promise<Toolchain | undefined> {
    const { bin, exec } = root.settings;
    if (bin || exec || basename(program) === program) return undefined;
    const named = dirname(resolve(folder, program));
    if (!this.snapshot.kind(named)) throw new Fault('no_toolchain', { kind: 'makeNamesNoCompiler', program });
    return this.#toolchainOf({ ...root, settings: { ...root.settings, bin: named } });
  }

  /** coqc also finds libraries in the folder that it runs in. Our provers run elsewhere, and need to be told. */
  #withCurrentFolder(flags: Flags, folder: string, imports: readonly Import[]): Flags {
    const here: Mapping = { flag: '-Q', folder, name: '' };
    const isHere = (name: string): boolean =>
      ['v', 'vo'].some((type) => this.snapshot.kind(join(folder, `${name}.${type}`)));
    const used = imports.some(({ kind, from, name }) => kind === 'Require' && !from && isHere(name));
    return used && !mappingOf(flags.loadPath, folder) ? { ...flags, loadPath: [here, ...flags.loadPath] } : flags;
  }
}
