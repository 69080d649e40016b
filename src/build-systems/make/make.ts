// Keeps what each Makefile has taught, and has make bring its generated sources and plugins up to date.

import { dirname, join } from 'node:path';
import PQueue from 'p-queue';
import which from 'which';
import type { Table } from '../../files/memo.js';
import type { Snapshot } from '../../files/snapshot.js';
import { Fault, isFault } from '../../messages/fault.js';
import type { Problem, Reason } from '../../messages/remarks.js';
import { type Completed, lastLines } from '../../process/child.js';
import { emptySubmodules } from '../../project/makefile.js';
import type { Root } from '../../project/root.js';
import type { Toolchain } from '../../project/toolchain.js';
import { sourceFiles } from '../../project/walk.js';
import type { Jobs } from '../../machine/jobs.js';
import type { Invocation } from './commands.js';
import type { ShellCommand } from './hidden-inputs.js';
import { Learning, type MakePlan, type Product } from './learning.js';
import { Shims } from './shims.js';

interface Learnt {
  plan: MakePlan;
  /** The sources that were there at the time. A wildcard may take in a new one. */
  seen: ReadonlySet<string>;
  /** Stands for the answers to the plan's questions, in all that is derived from it. */
  answers: Snapshot;
}

const PLANS: Table<Learnt> = { most: 1024 };

/** How much longer than learning a plugin or a generated source may take. */
const BUILD_FACTOR = 10;

export interface MakefileQuery {
  makefile: string;
  toolchain: Toolchain;
  /** The source that is asked about. */
  file: string;
  /** Nothing else says how it is compiled. */
  lastResort: boolean;
}

export class Make {
  /** Roots that dune could build, and whose compiled files an importer expects beside their sources. */
  readonly claimed = new Set<string>();
  /** One at a time, since the Makefiles of a repository write each other's files. */
  readonly #queue = new PQueue({ concurrency: 1 });
  /** Those that have questions, by key. */
  readonly #volatile = new Map<string, Learnt>();
  readonly #closing = new AbortController();

  constructor(
    private readonly jobs: Jobs,
    /** For learning one Makefile. */
    private readonly timeoutMs: number,
    private readonly onLearnt: (makefile: string, ms: number) => void,
  ) {}

  async recall(snapshot: Snapshot, query: MakefileQuery): Promise<MakePlan | undefined> {
    const known = this.#known(snapshot.unrecorded(), query);
    return known && (await this.#isAnsweredAlike(snapshot, known)) ? this.#known(snapshot, query)?.plan : undefined;
  }

  /** It may write files that the snapshot has read. */
  async learn(snapshot: Snapshot, query: MakefileQuery, signal: AbortSignal): Promise<MakePlan> {
    const learnt = await this.jobs.share(`make ${keyOf(query)}`, signal, (shared) =>
      this.#inTurn(
        dirname(query.makefile),
        shared,
        async () => this.#known(snapshot.renewed(), query) ?? this.#learn(snapshot.renewed(), query, shared),
      ),
    );
    restOn(snapshot, learnt);
    await snapshot.once(learnt, () => Promise.resolve(true));
    return learnt.plan;
  }

  /** For what was derived in an earlier call. The call starts over if the shell now tells those roots' Makefiles otherwise. */
  async confirm(snapshot: Snapshot, units: readonly { root: Root }[]): Promise<void> {
    for (const learnt of this.#volatile.values()) {
      const { makefile } = learnt.plan;
      if (
        units.some(({ root }) => root.makefiles.includes(makefile)) &&
        !(await this.#isAnsweredAlike(snapshot, learnt))
      )
        throw new Fault('interrupted', { kind: 'makeWrote', path: makefile });
    }
  }

  #known(snapshot: Snapshot, query: MakefileQuery): Learnt | undefined {
    const known = snapshot.recall(PLANS, keyOf(query))?.value;
    return known && (known.seen.has(query.file) || !snapshot.unrecorded().kind(query.file)) ? known : undefined;
  }

  #isAnsweredAlike(snapshot: Snapshot, learnt: Learnt): Promise<boolean> {
    const { makefile, questions } = learnt.plan;
    const isAlike = (question: ShellCommand): Promise<boolean> =>
      this.#run(question, deadline(makefile, this.timeoutMs)).then(
        ({ stdout }) => stdout === question.answer,
        () => false,
      );
    return snapshot.once(learnt, async () => {
      if ((await Promise.all(questions.map(isAlike))).every(Boolean)) return true;
      snapshot.revoke(learnt.answers);
      for (const [key, each] of this.#volatile) if (each === learnt) this.#volatile.delete(key);
      return false;
    });
  }

  /** What made a Makefile fail, like a missing program, can be mended without a change to any of its inputs. */
  forget(snapshot: Snapshot, query: MakefileQuery): void {
    snapshot.discard(PLANS, keyOf(query));
  }

  /** Returns why not, if make fails. */
  make(snapshot: Snapshot, product: Product, signal: AbortSignal): Promise<Problem | undefined> {
    return this.jobs.share(`make ${product.path}`, signal, (shared) => this.makeApart(snapshot, product, 1, shared));
  }

  /** The same in a run that no other call joins, for that many goals. */
  async makeApart(
    snapshot: Snapshot,
    { path, invocation }: Product,
    goals: number,
    signal: AbortSignal,
  ): Promise<Problem | undefined> {
    const { code, stdout, stderr } = await this.#inTurn(invocation.folder, signal, () =>
      this.#run(invocation, AbortSignal.any([signal, deadline(path, this.timeoutMs * BUILD_FACTOR * goals)])),
    );
    // A recipe's own words, such as a diff, may be in either stream.
    const said = [stdout.replace(/^make\[\d+\]: .*\n/gm, ''), stderr].map((text) => lastLines(text, 12));
    return code === 0 ? undefined : makeFailed(snapshot, path, said.join('\n').trim());
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#queue.onIdle();
  }

  #inTurn<T>(folder: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const either = AbortSignal.any([signal, this.#closing.signal]);
    return this.#queue.add(() => this.jobs.machine.holding(`make ${folder}`, either, work));
  }

  async #learn(before: Snapshot, query: MakefileQuery, signal: AbortSignal): Promise<Learnt> {
    const { makefile, toolchain, lastResort, file } = query;
    const started = performance.now();
    const seen = new Set([file, ...sourceFiles(before.unrecorded(), dirname(makefile))]);
    const text = before.content(makefile)?.digest;
    const limited = AbortSignal.any([signal, deadline(makefile, this.timeoutMs)]);
    const nothing = {
      makefile,
      commands: new Map(),
      repeated: new Map(),
      orders: [],
      unmakeable: [],
      tests: new Map(),
      generated: [],
      plugins: [],
      native: false,
      inputs: [makefile],
      written: [],
      questions: [],
    };
    const plan: MakePlan = !which.sync('make', { path: toolchain.env.PATH, nothrow: true })
      ? { ...nothing, failure: 'make: command not found' }
      : await this.jobs.children
          .withFolder((scratch) => {
            const shims = new Shims(scratch, toolchain.env, (invocation) => this.#run(invocation, limited));
            return new Learning(before, shims).plan(makefile, lastResort);
          })
          .catch((error) =>
            isFault(error, 'bad_project_file') ? { ...nothing, overran: error.reason } : Promise.reject(error as Error),
          );
    this.onLearnt(makefile, Math.round(performance.now() - started));
    const after = before.renewed();
    const learnt = { plan, seen, answers: after.unrecorded() };
    restOn(after, learnt);
    for (const { path } of plan.generated) seen.add(path);
    // What was derived from an earlier plan would no longer have its questions asked.
    const earlier = this.#volatile.get(keyOf(query));
    const asked = (each: MakePlan): string => JSON.stringify(each.questions.map(({ argv, answer }) => [argv, answer]));
    if (earlier && asked(earlier.plan) === asked(plan)) after.include((learnt.answers = earlier.answers));
    else if (earlier) after.revoke(earlier.answers);
    if (plan.questions[0]) this.#volatile.set(keyOf(query), learnt);
    else this.#volatile.delete(keyOf(query));
    // One that was edited meanwhile is learnt again.
    if (after.content(makefile)?.digest === text) after.keep(PLANS, keyOf(query), learnt);
    return learnt;
  }

  #run({ argv, env, folder }: Invocation, signal: AbortSignal): Promise<Completed> {
    // Asked to stop, make removes the target that it was writing.
    return this.jobs.run(
      { argv, env, stopSignal: 'SIGTERM' },
      folder,
      { action: 'make', path: folder },
      AbortSignal.any([signal, this.#closing.signal]),
    );
  }
}

function restOn(snapshot: Snapshot, { plan, answers }: Learnt): void {
  for (const path of plan.inputs) if (!snapshot.content(path)) snapshot.kind(path);
  snapshot.include(answers);
}

/** As make judges it. */
export function isOutOfDate(snapshot: Snapshot, { path, inputs }: Product): boolean {
  const newest = Math.max(...inputs.map((input) => snapshot.stat(input)?.mtimeMs ?? 0));
  const made = snapshot.unrecorded().stat(path);
  return !made || made.mtimeMs < newest;
}

/** Why nothing is known of how the Makefile compiles, if that is its fault. */
export function obstacleOf(snapshot: Snapshot, { makefile, failure, overran }: MakePlan): Reason | undefined {
  return overran ?? (failure === undefined ? undefined : makeFailed(snapshot, makefile, failure));
}

function makeFailed(snapshot: Snapshot, path: string, output: string): Problem {
  const tree = snapshot.unrecorded();
  const [, missing] =
    /([^\s:]+): (?:command )?not found|^make(?:\[\d+\])?: ([^\s:]+): No such file/m.exec(output)?.filter(Boolean) ?? [];
  const script = join(dirname(path), 'configure');
  const configure = tree.kind(script) && /No such file|No rule|configure/.test(output) ? script : undefined;
  return {
    kind: 'makeFailed',
    path,
    output,
    program: missing,
    configure,
    submodules: emptySubmodules(tree, dirname(path)),
  };
}

function deadline(path: string, ms: number): AbortSignal {
  const controller = new AbortController();
  setTimeout(() => controller.abort(new Fault('bad_project_file', { kind: 'makeOverran', path, ms })), ms).unref();
  return controller.signal;
}

function keyOf({ makefile, toolchain }: MakefileQuery): string {
  return `${toolchain.origin} ${toolchain.version} ${makefile}`;
}
