// Has make run the tests of a Makefile, whose recipes mark a `.vo` when they pass. Only make can give that verdict.
// The store keeps what Rocq has printed for a test, which is nearly all of its time.

import { rmSync, type Stats } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { withAllGoals } from '../build-systems/make/commands.js';
import type { Product } from '../build-systems/make/learning.js';
import { isOutOfDate } from '../build-systems/make/make.js';
import { commandOf, type Recording, Replays } from '../build-systems/make/replays.js';
import { read } from '../files/access.js';
import type { Snapshot } from '../files/snapshot.js';
import { keepsChanging } from '../messages/fault.js';
import { errorAt } from '../messages/findings.js';
import type { Problem } from '../messages/remarks.js';
import { isIncidental, loadedSourceOf, readFlags, splitCommand } from '../project/flags.js';
import { encode } from '../syntax/source.js';
import type { BuildOptions, BuildServices } from './builder.js';
import type { Blocked, Stale } from './freshness.js';
import type { Inputs } from './inputs.js';
import { possibleWriters } from './other-outputs.js';
import { HOME } from './producer.js';
import type { Unit } from './unit.js';

/** These change neither what an import means nor what is written. */
const HARMLESS = /^-(?:batch|test-mode|w)$/;

interface Test {
  inputs: Inputs;
  product: Product;
  /** Has read all that its key rests on. */
  used: Snapshot;
  key?: string;
  known?: Recording;
}

/** `how` is missing if it had passed before. */
interface Passed {
  compiled: Stats;
  how?: 'built' | 'restored';
}

type Verdicts = Map<Test, Problem | Required<Passed>['how']>;

export class MakeTests {
  /** Those that become due while make is running go into one run, since make is slow to start. */
  readonly #open = new Map<string, { tests: Test[]; verdicts: Promise<Verdicts> }>();
  #idle: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly services: BuildServices,
    private readonly snapshot: Snapshot,
    private readonly options: BuildOptions,
    private readonly fetch: (unit: Unit) => Promise<void> | undefined,
  ) {}

  async settle(inputs: Inputs, product: Product): Promise<Passed | Blocked | Stale> {
    const [{ snapshot }, { file, output }] = [this, inputs.unit];
    const isDue =
      isOutOfDate(snapshot, product) || (snapshot.unrecorded().stat(output)?.mtimeMs ?? 0) < inputs.changedAt;
    if (isDue && this.options.dryRun) return { stale: true };
    const verdict = isDue ? await this.#runOnce(inputs, product) : undefined;
    if (typeof verdict === 'object') return { culprit: file, diagnostics: [errorAt(file, 1, verdict)] };
    const compiled = snapshot.restat(output) ?? snapshot.stat(file);
    if (!compiled) throw keepsChanging(file);
    return { compiled, how: verdict };
  }

  /** A recipe may write what the call has read, so a test that fails would otherwise have it start over for ever. */
  async #runOnce(inputs: Inputs, product: Product): Promise<Problem | Passed['how']> {
    const [{ failedTests }, { file, plan }] = [this.options, inputs.unit];
    const digests = [...product.inputs, ...(plan?.inputs ?? [])].map((path) => this.snapshot.content(path)?.digest);
    const now = JSON.stringify([digests, inputs.imported.keys()]);
    const earlier = failedTests?.get(file);
    const verdict =
      earlier?.inputs === now ? earlier.problem : await this.#verdictOn(await this.#lookUp(inputs, product));
    if (typeof verdict === 'object') failedTests?.set(file, { inputs: now, problem: verdict });
    return verdict;
  }

  async #lookUp(inputs: Inputs, product: Product): Promise<Test> {
    const [{ unit, links, imported }, used] = [inputs, this.snapshot.nested()];
    for (const path of [unit.file, ...Object.keys(links.inputs)]) used.content(path);
    for (const path of [unit.file, ...imported.foreign.keys()]) used.stat(path);
    const key = inputs.testKey(used);
    const look = async (): Promise<Record<string, Buffer> | undefined> =>
      key ? (await this.services.store?.get('compiled', key))?.files : undefined;
    const { call, out, err } = (await look()) ?? (await this.fetch(unit)?.then(look)) ?? {};
    const placed = (part: Buffer): string => part.toString('latin1').replaceAll(HOME, () => encode(unit.home));
    const known = call && out && err && { call: placed(call), out: placed(out), err: placed(err) };
    return { inputs, product, used, key, known };
  }

  async #verdictOn(test: Test): Promise<Problem | Passed['how']> {
    const { folder, argv } = withAllGoals(test.product.invocation, []);
    const name = JSON.stringify([folder, argv]);
    let batch = this.#open.get(name);
    if (!batch) {
      const tests: Test[] = [];
      const verdicts = Promise.all([this.#idle, nextTurn()]).then(() => {
        this.#open.delete(name);
        return this.#run(test.product, tests);
      });
      this.#idle = Promise.allSettled([verdicts]);
      this.#open.set(name, (batch = { tests, verdicts }));
    }
    batch.tests.push(test);
    return (await batch.verdicts).get(test);
  }

  /** make does not say reliably whose recipe has failed, so after a failure each test gets a run of its own. */
  #run({ invocation }: Product, tests: readonly Test[]): Promise<Verdicts> {
    return this.services.compiler.jobs.withFolder(async (scratch) => {
      const replays = new Replays(scratch, invocation.env);
      for (const { inputs, known } of tests) replays.expect(inputs.unit.file, known);
      const verdicts: Verdicts = new Map();
      try {
        const failure = await this.#make(tests, replays);
        for (const test of tests) {
          const problem = failure && tests[1] ? await this.#make([test], replays) : failure;
          verdicts.set(test, problem ?? (replays.wasOnlyReplayed(test.inputs.unit.file) ? 'restored' : 'built'));
        }
        return verdicts;
      } finally {
        for (const test of tests) await this.#keep(test, replays.recorded(test.inputs.unit.file));
      }
    });
  }

  async #make(tests: readonly Test[], replays: Replays): Promise<Problem | undefined> {
    const [first] = tests;
    if (!first) return undefined;
    const all = tests.map(({ product }) => product.invocation);
    const product = { ...first.product, invocation: replays.shimmed(withAllGoals(first.product.invocation, all)) };
    try {
      const problem = await this.services.make.makeApart(this.snapshot, product, tests.length, this.options.signal);
      if (problem) removeMarks(tests);
      else if (tests.some(({ known, used }) => known && !used.holds())) throw keepsChanging(first.inputs.unit.file);
      return problem;
    } catch (error) {
      removeMarks(tests);
      throw error;
    }
  }

  /** Only a run that the test's key describes wholly, and that has done nothing but print. */
  async #keep({ inputs: { unit, links }, used, key }: Test, recording: Recording | undefined): Promise<void> {
    if (!key || !recording) return;
    const { call, out, err } = recording;
    // Anywhere but in the place of a message, the length of a path may decide how lines are broken.
    const laidOut = out.replaceAll(`File "${encode(unit.home)}`, '');
    const namesPlace = [unit.home, unit.toolchain.library].some((path) => laidOut.includes(encode(path)));
    if (namesPlace || `${call}${out}${err}`.includes(HOME) || !runsAsCompiled(used, unit, recording)) return;
    // The recipe may have removed what was written, so the disk cannot tell.
    if (possibleWriters(used, read(used, unit.file), links)[0]) return;
    const unplaced = (part: string): Buffer => Buffer.from(part.replaceAll(encode(unit.home), HOME), 'latin1');
    const files = { call: unplaced(call), out: unplaced(out), err: unplaced(err) };
    if (used.holds()) await this.services.store?.put('compiled', key, { ms: 0, warnings: [], files });
  }
}

/** Whether the call loads the unit's source and no other, with the unit's own load path. `-q` keeps a user's `.coqrc` out. */
function runsAsCompiled(snapshot: Snapshot, { file, home, flags }: Unit, recording: Recording): boolean {
  const { folder, argv } = commandOf(recording);
  const { words, sources, output } = splitCommand(argv.slice(argv[0] === 'rocq' ? 2 : 1));
  if (folder !== home || (sources[0] ?? output) || [...new Set(words.filter(isIncidental))].join() !== '-q')
    return false;
  const { loadPath, includes, options } = readFlags(snapshot, words, folder, file);
  const others = options.filter(
    (option) => !HARMLESS.test(option[0] ?? '') && !flags.options.some((own) => isDeepStrictEqual(own, option)),
  );
  return isDeepStrictEqual([loadPath, includes, others.map(loadedSourceOf)], [flags.loadPath, flags.includes, [file]]);
}

/** A recipe may have left its mark before it failed. */
function removeMarks(tests: readonly Test[]): void {
  for (const { product } of tests) rmSync(product.path, { force: true });
}
