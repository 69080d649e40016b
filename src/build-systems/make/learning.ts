// Learns from a Makefile how it compiles each file. Dry runs tell nearly all; a recipe runs for real only where it
// writes a makefile or a source that a sub-make needs, or where nothing else shows how the compiler is called.

import { existsSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { digestOf, stampOf } from '../../files/disk.js';
import type { Snapshot } from '../../files/snapshot.js';
import type { Reason } from '../../messages/remarks.js';
import { remember } from '../../messages/remember.js';
import { lastLines } from '../../process/child.js';
import { splitCommand } from '../../project/flags.js';
import { mentionsRocq, SAYS_NOTHING_OF_FLAGS } from '../../project/makefile.js';
import {
  argumentsOf,
  COMPILER,
  compilerCallsIn,
  type Invocation,
  makefileOf,
  withGoals,
  writingInPlace,
} from './commands.js';
import { type DryRun, readDryRun, REPORTER, type Rule, withPrerequisites } from './database.js';
import { compilingGoals } from './goals.js';
import { type HiddenInputs, patternsIn, readByCommands, type ShellCommand, substitutionsIn } from './hidden-inputs.js';
import type { Shims } from './shims.js';

/** A file that a rule makes and Rocq reads: a source, or a plugin. */
export interface Product {
  path: string;
  /** The files that it is made from, and that no rule makes. */
  inputs: string[];
  invocation: Invocation;
}

export interface MakePlan {
  makefile: string;
  /** By source: how the compiler is called, without the source's name. */
  commands: Map<string, Invocation>;
  /** By source: the calls that compile it again, with other arguments. */
  repeated: Map<string, Invocation[]>;
  /** For each run of make: the sources in the order in which it would compile them all. */
  orders: string[][];
  /** The sources whose `.vo` the default goal wants, although no rule can make it. */
  unmakeable: string[];
  /** Of the forms of those commands. */
  digest?: string;
  /** The sources that the default goal compiles. Undefined if only some of the compiler's calls were seen. */
  sources?: Set<string>;
  /** By source: a `.vo` whose recipe does something else than compile, as when it marks a test that has passed. */
  tests: Map<string, Product>;
  generated: Product[];
  plugins: Product[];
  /** Whether each compiled file is also compiled to native code. */
  native: boolean;
  /** The makefiles, present or not, what they are made from, and the other files that make reads. */
  inputs: string[];
  /** Those of them that people write. */
  written: string[];
  /** The plan holds only while these give the same answers. */
  questions: ShellCommand[];
  /** make's last lines, if it failed. */
  failure?: string;
  /** Set if it did not answer in time. */
  overran?: Reason;
}

const MOST_SUB_MAKES = 256;

export class Learning {
  readonly #commands = new Map<string, Invocation>();
  readonly #repeated = new Map<string, Invocation[]>();
  readonly #rules = new Map<string, Rule & { invocation: Invocation }>();
  readonly #makefiles = new Set<string>();
  /** The sources whose recipes the shell has had to read, each with the stamp that its `.vo` had before. */
  readonly #obscure = new Map<string, string>();
  /** Those of them whose recipe names the compiler, and passes it by. */
  readonly #passedBy = new Set<string>();
  /** By folder and line, which sub-makes repeat. */
  readonly #calls = new Map<string, Invocation[]>();
  readonly #visited = new Set<string>();
  /** By makefile: the paths that its functions look at. */
  readonly #patterns = new Map<string, string[]>();
  readonly #orders: string[][] = [];
  #native = false;
  #partial = false;
  #failure?: string;

  constructor(
    private readonly snapshot: Snapshot,
    private readonly shims: Shims,
  ) {}

  /** `lastResort` allows running the default goal, for a project that has nothing but this Makefile. */
  async plan(makefile: string, lastResort: boolean): Promise<MakePlan> {
    try {
      return await this.#plan(makefile, lastResort);
    } finally {
      // A test that expects no output passes under the shims, and its mark would stand for a real pass.
      for (const [source, stamp] of this.#obscure) if (markOf(source) !== stamp) rmSync(`${source}o`, { force: true });
    }
  }

  async #plan(makefile: string, lastResort: boolean): Promise<MakePlan> {
    const plain = { folder: dirname(makefile), argv: ['make', '-f', basename(makefile)], env: this.shims.env };
    let top: Invocation = plain;
    await this.#visit(top);
    const isIdle = this.#commands.size === 0 && !this.#failure && !this.#wanted(/\.vo$/)[0] && this.#visited.size === 1;
    for (const goal of isIdle ? compilingGoals(this.#rules) : []) {
      await this.#visit((top = withGoals(plain, [goal])));
      if (this.#commands.size > 0 || this.#failure) break;
    }
    // A step that the dry run passed over may write a source, or tell make where one is.
    const sources = [...this.#wanted(/\.v$/).map(([path]) => path), ...this.#commands.keys()];
    const lacksSource = sources.some((path) => !existsSync(path) && !isMade(this.#rules.get(path)));
    if (lacksSource) {
      await this.#runForReal(top);
      for (const known of [this.#visited, this.#commands, this.#repeated, this.#rules, this.#makefiles]) known.clear();
      [this.#failure, this.#partial] = [undefined, false];
      await this.#visit(top);
    }
    if (lastResort && this.#commands.size === 0 && !this.#failure) await this.#runForReal(top);
    const targets = this.#wanted(/\.vo$/)
      .flatMap(([path, { recipe }]) => (recipe ? [path.slice(0, -1)] : []))
      .filter((source) => !this.#passedBy.has(source));
    const generated = this.#products(/\.v$/);
    const hidden = await this.#hiddenInputs(generated);
    const known = withPrerequisites([makefile, ...this.#makefiles], this.#rules);
    const inputs = [...new Set([...known, ...hidden.files])].filter((path) => !SAYS_NOTHING_OF_FLAGS.test(path));
    const isTest = (source: string): boolean =>
      this.#obscure.has(source) && !this.#commands.has(source) && !this.#passedBy.has(source);
    const tests = this.#products(/\.vo$/, (path) => isTest(path.slice(0, -1)));
    return {
      makefile,
      commands: this.#commands,
      repeated: this.#repeated,
      orders: this.#orders,
      unmakeable: this.#wanted(/\.vo$/).flatMap(([path, rule]) => (isMissing(path, rule) ? path.slice(0, -1) : [])),
      digest: digestOf([...new Set([...this.#commands.values()].map(({ argv }) => argv.join(' ')))].sort().join('\n')),
      sources: this.#partial && targets.length === 0 ? undefined : new Set([...targets, ...this.#commands.keys()]),
      tests: new Map(tests.map((product) => [product.path.slice(0, -1), product])),
      generated,
      plugins: this.#products(/\.cmxs$/),
      native: this.#native,
      inputs,
      written: inputs.filter((path) => this.#isWritten(path)),
      questions: hidden.questions,
      failure: this.#failure,
    };
  }

  /** `coq_makefile` writes a makefile and its `.conf` together, and has a rule for the second alone. */
  #isWritten(path: string): boolean {
    return ![path, `${path}.conf`].some((each) => isMade(this.#rules.get(each)));
  }

  async #hiddenInputs(generated: readonly Product[]): Promise<HiddenInputs> {
    const tree = this.snapshot.renewed();
    const isGlob = (path: string): boolean => /[*?[]/.test(path);
    const paths = [...this.#patterns].flatMap(([makefile, each]) => (this.#isWritten(makefile) ? each : []));
    for (const glob of new Set(paths.filter(isGlob)))
      await this.shims.ask(`ls -d ${glob.replace(/[^\w*?[\]/.-]/g, '\\$&')}`, { folder: '/', env: this.shims.env });
    const { files, questions } = readByCommands(tree, this.shims.commands);
    // What a source is generated from is looked at when that source is needed.
    const unrelated = new Set(generated.flatMap(({ inputs }) => inputs));
    return {
      files: [...paths.filter((path) => !isGlob(path)), ...files.filter((path) => !unrelated.has(path))],
      questions,
    };
  }

  async #visit(invocation: Invocation): Promise<void> {
    const key = JSON.stringify([invocation.folder, invocation.argv, invocation.env.MAKEFLAGS]);
    if (this.#visited.has(key) || this.#visited.size >= MOST_SUB_MAKES) return;
    this.#visited.add(key);
    const { run, subMakes } = await this.#runDry(invocation);
    this.#noteRules(run, invocation);
    await this.#noteCommands(run, invocation);

    // make has no command for a file that is up to date, until it is told that the source is new.
    const compiled = new Set([...run.rules].flatMap(([path, { wanted }]) => (wanted ? [basename(path)] : [])));
    const sources = [...run.rules].filter(
      ([path, { wanted }]) => path.endsWith('.v') && wanted && compiled.has(`${basename(path)}o`),
    );
    let whole = run;
    if (sources.some(([path]) => !this.#commands.has(path))) {
      const fresh = sources.flatMap(([, { name }]) => ['-W', name]);
      const old = run.makefiles.flatMap((path) => ['-o', run.rules.get(path)?.name ?? path]);
      whole = (await this.#runDry({ ...invocation, argv: [...invocation.argv, ...fresh, ...old] })).run;
      await this.#noteCommands(whole, invocation);
    }
    const calls = whole.commands.flatMap((line) => this.#calls.get(`${whole.folder} ${line}`) ?? []);
    this.#orders.push(
      calls.flatMap(({ folder, argv }) =>
        splitCommand(argumentsOf(argv) ?? []).sources.map((name) => resolve(folder, name)),
      ),
    );

    await this.#provideFor(subMakes, run, invocation);
    for (const subMake of subMakes) {
      const makefile = makefileOf(subMake);
      this.#makefiles.add(makefile);
      if (mentionsRocq(this.snapshot.renewed(), makefile)) await this.#visit(subMake);
    }
  }

  /** Makes what the sub-makes would find in place. */
  async #provideFor(subMakes: readonly Invocation[], run: DryRun, invocation: Invocation): Promise<void> {
    const matters = (path: string): boolean => !existsSync(path) || mentionsRocq(this.snapshot.renewed(), path);
    const others = subMakes.map(makefileOf).filter((path) => !run.makefiles.includes(path) && matters(path));
    if (others.length === 0) return;
    const sources = [...run.rules].flatMap(([path, rule]) =>
      path.endsWith('.v') && rule.wanted && isMade(rule) && !this.#commands.has(path) ? [path] : [],
    );
    const goals = [...sources, ...others].flatMap((path) =>
      run.rules.get(path)?.recipe ? [run.rules.get(path)?.name ?? ''] : [],
    );
    if (goals.length > 0) await this.#runForReal(withGoals(invocation, goals));
    const writesOne = run.commands.some((line) => /coq_makefile|rocq"? makefile/.test(line));
    if (others.some((path) => !run.rules.get(path)?.recipe && (writesOne || !existsSync(path))))
      await this.#runForReal(invocation);
  }

  async #runDry(invocation: Invocation): Promise<{ run: DryRun; subMakes: Invocation[] }> {
    const { argv, env, folder } = invocation;
    const dry = { folder, argv: [...argv, '-knp'], env: { ...env, ...REPORTER } };
    const { code, stdout, stderr, calls } = await this.shims.run(dry);
    if (code !== 0) this.#failure ??= lastLines(stderr);
    // Only `-k` takes make past an included file that it cannot make, as before `./configure`.
    const stopped = stderr.includes('Failed to remake makefile');
    const run = readDryRun(stdout, folder);
    if (!stopped) return { run, subMakes: calls.filter((call) => call.argv[0] === 'make') };
    this.#failure = lastLines(stderr.slice(0, stderr.indexOf('\n', stderr.lastIndexOf('Failed to remake makefile'))));
    for (const [path, rule] of run.rules) if (isMissing(path, rule)) this.#makefiles.add(path);
    return { run: { ...run, commands: [], rules: new Map() }, subMakes: [] };
  }

  async #runForReal(invocation: Invocation): Promise<Invocation[]> {
    const argv = invocation.argv[0] === 'make' ? [...invocation.argv, '-k'] : invocation.argv;
    const { code, stderr, calls } = await this.shims.run({
      ...invocation,
      argv,
      env: { ...invocation.env, GPATH: undefined },
    });
    // The shim compiler fails on purpose.
    if (code !== 0 && calls.length === 0) this.#failure ??= lastLines(stderr);
    this.#partial ||= calls.length > 0;
    for (const call of calls) this.#noteCall(call);
    return calls;
  }

  #noteRules(run: DryRun, invocation: Invocation): void {
    for (const path of run.makefiles) {
      this.#makefiles.add(path);
      remember(this.#patterns, path, () => []).push(...patternsIn(this.snapshot.renewed().text(path) ?? '', run));
    }
    for (const [path, rule] of run.rules) {
      const known = this.#rules.get(path);
      if (!known?.wanted || (rule.wanted && !isMade(known) && rule.recipe))
        this.#rules.set(path, { ...rule, invocation });
      if (isMissing(path, rule)) this.#makefiles.add(path);
    }
  }

  async #noteCommands({ commands: all, folder, variables, rules }: DryRun, { env }: Invocation): Promise<void> {
    // After a `!`, the file is meant to be refused.
    const commands = all.filter((line) => !/^\s*!\s/.test(line));
    const context = { folder, env: { ...env, ...variables } };
    const unread = commands.filter((line) => {
      const calls = remember(this.#calls, `${folder} ${line}`, () => compilerCallsIn(line, context));
      for (const call of calls) this.#noteCall({ ...call, env: context.env });
      return calls.length === 0;
    });
    this.#native ||= commands.some((line) => /\bcoqnative\b|\bnative-precompile\b/.test(line));
    // The shell has to say what the other lines do that name the compiler or a source to compile, once for each form.
    const [forms, idle] = [new Map<string, Invocation | undefined>(), new Set<string>()];
    for (const line of unread.filter((each) => !/^\s*(?:echo|printf|true|:)\b[^;&|]*$/.test(each))) {
      const name = line.match(/[^\s'"]+\.v\b/g)?.find((each) => rules.get(`${resolve(folder, each)}o`)?.recipe);
      const source = name && resolve(folder, name);
      if (source ? this.#commands.has(source) || !existsSync(source) : !COMPILER.test(line) || !line.includes('.v'))
        continue;
      if (source) remember(this.#obscure, source, () => markOf(source));
      const form = name ? line.replaceAll(name.slice(0, -2), '%') : line;
      if (!forms.has(form)) {
        const shell = { ...context, argv: ['/bin/sh', '-c', line] };
        if (!(await this.#runForReal(shell))[0] && /(?<![\w/])(?:coqc|rocq c)/.test(line)) idle.add(form);
        if (COMPILER.test(line)) for (const each of substitutionsIn(line)) await this.shims.ask(each, context);
        if (!source || this.#commands.has(source)) this.shims.commands.push(shell);
      }
      const command = forms.get(form) ?? (source ? this.#commands.get(source) : undefined);
      forms.set(form, command);
      if (source && idle.has(form)) this.#passedBy.add(source);
      if (source && command) this.#commands.set(source, command);
    }
  }

  #noteCall({ folder, argv, env }: Invocation): void {
    const { words, sources, output } = splitCommand(argumentsOf(argv) ?? []);
    for (const source of sources.map((name) => resolve(folder, name))) {
      const target = dirname(resolve(folder, output ?? source));
      const call = { folder, argv: [argv[0] ?? '', ...writingInPlace(words, folder, source, target)], env };
      const calls = [remember(this.#commands, source, () => call), ...(this.#repeated.get(source) ?? [])];
      if (calls.every((each) => each.argv.slice(1).join() !== call.argv.slice(1).join()))
        this.#repeated.set(source, [...calls.slice(1), call]);
    }
  }

  #wanted(pattern: RegExp): [string, Rule & { invocation: Invocation }][] {
    return [...this.#rules].filter(([path, { wanted }]) => wanted && pattern.test(path));
  }

  #products(pattern: RegExp, chosen: (path: string) => boolean = () => true): Product[] {
    return this.#wanted(pattern).flatMap(([path, rule]) => {
      if (!isMade(rule) || !chosen(path)) return [];
      const inputs = withPrerequisites(rule.prerequisites, this.#rules).filter(
        (each) => !isMade(this.#rules.get(each)),
      );
      return [{ path, inputs, invocation: this.shims.without(withGoals(rule.invocation, [rule.name])) }];
    });
  }
}

function markOf(source: string): string {
  const stats = statSync(`${source}o`, { throwIfNoEntry: false });
  return stats ? stampOf(stats) : '';
}

/** make looks for a way to make an included file that is missing, so that has an entry. */
function isMissing(path: string, { wanted, recipe, phony, prerequisites }: Rule): boolean {
  return wanted && !recipe && !phony && prerequisites.length === 0 && !existsSync(path);
}

/** A rule that hands every target on to another makefile makes nothing itself. */
function isMade(rule: Rule | undefined): boolean {
  return !!rule?.recipe && !rule.phony && !/\$[({]MAKE[)}].*\$@/.test(rule.recipe);
}
