// Tests that a Makefile runs as the recipe of a `.vo`. Only make can say whether one passes, and it keeps its own record.

import { relative } from 'node:path';
import type { Product } from '../build-systems/make/learning.js';
import { isOutOfDate } from '../build-systems/make/make.js';
import type { Snapshot } from '../files/snapshot.js';
import { keepsChanging, unlessLasting } from '../messages/fault.js';
import { errorAt } from '../messages/findings.js';
import { remember } from '../messages/remember.js';
import { checkoutOf } from '../project/checkouts.js';
import { Git } from '../project/git.js';
import { sha256 } from '../store/key.js';
import type { BuildOptions, BuildServices } from './builder.js';
import type { Built, Stale } from './freshness.js';
import type { Inputs } from './inputs.js';

export class MakeTests {
  /** By source: the key under which a pass is shared. */
  readonly #shared = new Map<string, () => Promise<string | undefined>>();
  readonly #trees = new Map<string, Promise<string | undefined>>();

  constructor(
    private readonly services: BuildServices,
    private readonly snapshot: Snapshot,
    private readonly options: BuildOptions,
    private readonly done: { built: string[]; restored: string[] },
  ) {}

  async settle(inputs: Inputs, test: Product): Promise<Built | Stale> {
    const { file, output } = inputs.unit;
    this.#shared.set(file, () => this.#keyOf(inputs, test));
    const passedAt = this.snapshot.unrecorded().stat(output)?.mtimeMs ?? 0;
    if (isOutOfDate(this.snapshot, test) || passedAt < inputs.changedAt) {
      if (this.options.dryRun) return { stale: true };
      const key = await this.#keyOf(inputs, test);
      if (key && (await this.#restore(inputs, test, key))) this.done.restored.push(file);
      else {
        const startedAt = Date.now();
        const problem = await this.services.make.make(this.snapshot, test, this.options.signal);
        if (problem) return { culprit: file, diagnostics: [errorAt(file, 1, problem)] };
        this.done.built.push(file);
        if (key) await this.#keep(inputs, key, Date.now() - startedAt);
      }
    }
    const compiled = this.snapshot.restat(output) ?? this.snapshot.stat(file);
    if (!compiled) throw keepsChanging(file);
    return { compiled };
  }

  async publish(): Promise<void> {
    const { remote } = this.services;
    if (!remote?.isWritable) return;
    const keys = await Promise.all([...this.#shared.values()].map((keyOf) => keyOf()));
    await Promise.all(keys.flatMap((key) => (key ? remote.publish(key, key) : [])));
  }

  async #restore({ unit }: Inputs, test: Product, key: string): Promise<boolean> {
    const { remote, store, compiler } = this.services;
    await remote?.fetch(key);
    const files = (await store?.get('compiled', key))?.files;
    if (!files) return false;
    const used = this.snapshot.nested();
    for (const path of test.inputs) used.content(path);
    await compiler.install({ ...unit, native: false }, files, this.options.signal, () => {
      if (!used.holds()) throw keepsChanging(unit.file);
    });
    return true;
  }

  /** Only a pass that leaves an empty mark, and the checkout as it was, can stand in for the recipe. */
  async #keep({ unit }: Inputs, key: string, ms: number): Promise<void> {
    const { remote, store } = this.services;
    if (!remote?.isWritable || this.snapshot.restat(unit.output)?.size !== 0) return;
    const { top } = checkoutOf(this.snapshot, unit.file);
    if ((await this.#committedTree(top)) === (await this.#trees.get(top)))
      await store?.put('compiled', key, { ms, warnings: [], files: { vo: Buffer.alloc(0) } });
  }

  /** A recipe may read any file, so a pass holds only for one commit, with nothing changed or added. */
  async #keyOf(inputs: Inputs, test: Product): Promise<string | undefined> {
    if (!this.services.remote) return undefined;
    const { file, plan } = inputs.unit;
    const { top, repository } = checkoutOf(this.snapshot, file);
    const [tree, own] = [
      repository && (await remember(this.#trees, top, () => this.#committedTree(top))),
      inputs.key(),
    ];
    const named = [...test.inputs, ...(plan?.written ?? [])].flatMap(
      (path) => this.snapshot.content(path)?.digest ?? [],
    );
    return tree && own ? sha256(JSON.stringify(['test', tree, relative(top, file), own, named.sort()])) : undefined;
  }

  async #committedTree(top: string): Promise<string | undefined> {
    const git = new Git(this.services.children, this.options.signal);
    const changes = await unlessLasting(
      git.line(top, 'status', '--porcelain', '--untracked-files=normal', '--ignore-submodules=none'),
    );
    return changes === '' ? unlessLasting(git.line(top, 'rev-parse', '--verify', 'HEAD^{tree}')) : undefined;
  }
}
