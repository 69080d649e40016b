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
import type { Toolchain } from '../../project/toolchain.js';
import { sourceFiles } from '../../project/walk.js';
import type { Jobs } from '../jobs.js';
import type { Invocation } from './commands.js';
import { Learning, type MakePlan, type Product } from './learning.js';
import { StandIns } from './stand-ins.js';

/** `seen` are the sources that were there when it was learnt. A wildcard may take in a new one. */
const PLANS: Table<{ plan: MakePlan; seen: ReadonlySet<string> }> = { most: 1024 };

/** How much longer than learning a plugin or a generated source may take. */
const BUILD_FACTOR = 10;

export interface Lesson {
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
  readonly #closing = new AbortController();

  constructor(
    private readonly jobs: Jobs,
    /** For learning one Makefile. */
    private readonly timeoutMs: number,
    private readonly onLearnt: (makefile: string, ms: number) => void,
  ) {}

  recall(snapshot: Snapshot, lesson: Lesson): MakePlan | undefined {
    const known = snapshot.recall(PLANS, keyOf(lesson))?.value;
    return known && (known.seen.has(lesson.file) || !snapshot.unrecorded().kind(lesson.file)) ? known.plan : undefined;
  }

  /** It may write files that the snapshot has read. */
  async learn(snapshot: Snapshot, lesson: Lesson, signal: AbortSignal): Promise<MakePlan> {
    const plan = await this.jobs.share(`make ${keyOf(lesson)}`, signal, (shared) =>
      this.#inTurn(
        dirname(lesson.makefile),
        shared,
        async () => this.recall(snapshot.renewed(), lesson) ?? this.#learn(snapshot.renewed(), lesson, shared),
      ),
    );
    for (const path of plan.inputs) snapshot.content(path);
    return plan;
  }

  /** What made a Makefile fail, like a missing program, can be mended without a change to any of its inputs. */
  forget(snapshot: Snapshot, lesson: Lesson): void {
    snapshot.discard(PLANS, keyOf(lesson));
  }

  /** Returns why not, if make fails. */
  async make(snapshot: Snapshot, { path, invocation }: Product, signal: AbortSignal): Promise<Problem | undefined> {
    const { code, stdout, stderr } = await this.jobs.share(`make ${path}`, signal, (shared) =>
      this.#inTurn(invocation.folder, shared, () =>
        this.#run(invocation, AbortSignal.any([shared, deadline(path, this.timeoutMs * BUILD_FACTOR)])),
      ),
    );
    return code === 0 ? undefined : makeFailed(snapshot, path, lastLines(stderr || stdout, 12));
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#queue.onIdle();
  }

  #inTurn<T>(folder: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const either = AbortSignal.any([signal, this.#closing.signal]);
    return this.#queue.add(() => this.jobs.machine.holding(`make ${folder}`, either, work));
  }

  async #learn(before: Snapshot, lesson: Lesson, signal: AbortSignal): Promise<MakePlan> {
    const { makefile, toolchain, lastResort, file } = lesson;
    const started = performance.now();
    const seen = new Set([file, ...sourceFiles(before.unrecorded(), dirname(makefile))]);
    const text = before.content(makefile)?.digest;
    const limited = AbortSignal.any([signal, deadline(makefile, this.timeoutMs)]);
    const nothing = {
      makefile,
      commands: new Map(),
      tests: new Map(),
      generated: [],
      plugins: [],
      native: false,
      inputs: [makefile],
      written: [],
    };
    const plan: MakePlan = !which.sync('make', { path: toolchain.env.PATH, nothrow: true })
      ? { ...nothing, failure: 'make: command not found' }
      : await this.jobs.children
          .withFolder((scratch) => {
            const standIns = new StandIns(scratch, toolchain.env, (invocation) => this.#run(invocation, limited));
            return new Learning(before, standIns).plan(makefile, lastResort);
          })
          .catch((error) =>
            isFault(error, 'bad_project_file') ? { ...nothing, overran: error.reason } : Promise.reject(error as Error),
          );
    this.onLearnt(makefile, Math.round(performance.now() - started));
    const after = before.renewed();
    for (const path of plan.inputs) after.content(path);
    for (const { path } of plan.generated) seen.add(path);
    // One that was edited meanwhile is learnt again.
    if (after.content(makefile)?.digest === text) after.keep(PLANS, keyOf(lesson), { plan, seen });
    return plan;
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

function keyOf({ makefile, toolchain }: Lesson): string {
  return `${toolchain.origin} ${toolchain.version} ${makefile}`;
}
