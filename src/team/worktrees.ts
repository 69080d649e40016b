// Finds the open proofs that another worktree of the repository has finished.

import { join, relative } from 'node:path';
import type { Snapshot } from '../files/snapshot.js';
import { unlessLasting } from '../messages/fault.js';
import { remember } from '../messages/remember.js';
import { checkoutOf } from '../project/checkouts.js';
import type { Git } from '../review/git.js';
import { encode } from '../syntax/source.js';
import { counterpartOf, type ListedProof, proofsIn, proofsOf } from './proofs.js';
import { Statements } from './statements.js';

interface Worktree {
  top: string;
  head: string;
}

export class Worktrees {
  readonly #others = new Map<string, Promise<Worktree[]>>();
  readonly #proofs = new Map<Worktree, ListedProof[]>();
  readonly #statements = new Map<string, Statements>();
  readonly #bases = new Map<Worktree, Promise<string | undefined>>();
  readonly #atBase = new Map<string, Promise<ListedProof[]>>();

  constructor(
    private readonly git: Git,
    private readonly snapshot: Snapshot,
    private readonly sourcesUnder: (folder: string) => readonly string[],
  ) {}

  /** One that was finished before two worktrees parted does not count, since this one has then opened it again. */
  async finished(proof: ListedProof): Promise<ListedProof[]> {
    const { snapshot } = this;
    const { top, repository } = checkoutOf(snapshot, proof.file);
    const [name, ours, found] = [relative(top, proof.file), proofsOf(snapshot, proof.file), [] as ListedProof[]];
    for (const other of repository ? await remember(this.#others, top, () => this.#beside(top)) : []) {
      const isNew = (each: ListedProof): boolean =>
        !proofsOf(snapshot, join(top, relative(other.top, each.file))).some((own) => own.name === each.name);
      const onlyTheirs = (): ListedProof[] =>
        remember(this.#proofs, other, () =>
          this.sourcesUnder(other.top).flatMap((file) => proofsOf(snapshot, file).filter(isNew)),
        );
      const theirs = counterpartOf(proof, ours, proofsOf(snapshot, join(other.top, name)), onlyTheirs);
      if (!theirs?.script || theirs.script === proof.script) continue;
      if (!this.#statementsOf(top).isSameIn(this.#statementsOf(other.top), proof, theirs)) continue;
      const old = counterpartOf(proof, ours, await this.#whenParted(top, other, name));
      if (old?.script !== theirs.script) found.push(theirs);
    }
    return found;
  }

  #statementsOf(top: string): Statements {
    return remember(this.#statements, top, () => new Statements(this.snapshot, () => this.sourcesUnder(top)));
  }

  async #beside(top: string): Promise<Worktree[]> {
    const listing = (await unlessLasting(this.git.line(top, 'worktree', 'list', '--porcelain'))) ?? '';
    return [...listing.matchAll(/^worktree (.*)\nHEAD (\w+)$/gm)]
      .map(([, path = '', head = '']) => ({ top: this.snapshot.realPath(path), head }))
      .filter((each) => each.top !== top && this.snapshot.kind(each.top));
  }

  async #whenParted(top: string, other: Worktree, name: string): Promise<ListedProof[]> {
    const { git } = this;
    const base = await remember(this.#bases, other, () =>
      unlessLasting(git.line(top, 'merge-base', 'HEAD', other.head)),
    );
    return remember(this.#atBase, `${base} ${name}`, async () =>
      proofsIn((base && (await unlessLasting(git.file(top, base, name)))) || encode(''), name),
    );
  }
}
