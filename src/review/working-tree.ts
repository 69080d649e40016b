// Today's tree as git sees it, and the commit with which a review compares it.

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Fault, unlessLasting } from '../messages/fault.js';
import { ancestors, isWithin } from '../process/paths.js';
import type { Git } from './git.js';

export class WorkingTree {
  /** The files that git does not ignore, and the folders of repositories that it does not look into. */
  readonly #known = new Set<string>();
  /** Of the tree and of each submodule that is checked out: all that makes git write a commit's files differently. */
  readonly settings = { values: [] as string[], files: [] as string[] };

  private constructor(
    readonly git: Git,
    readonly top: string,
    readonly commit: string,
  ) {}

  /** Of the repository that holds `folder`. The commit is the one where `since` and `HEAD` parted. */
  static async of(git: Git, folder: string, since: string): Promise<WorkingTree> {
    const top = await git.line(folder, 'rev-parse', '--show-toplevel');
    const commitOf = (name?: string): Promise<string> => git.commitNamed(top, name || 'HEAD');
    const [start, end] = since.split(/\.{2,3}/);
    const [named, head] = [await commitOf(start), await commitOf()];
    if ((await commitOf(end)) !== head) throw new Fault('invalid_argument', { kind: 'rangeEndsElsewhere', since });
    const tree = new WorkingTree(git, top, (await unlessLasting(git.line(top, 'merge-base', named, head))) ?? named);
    await tree.#survey(top);
    return tree;
  }

  /** The files that git holds and that differ from the commit's. */
  async changed(): Promise<string[]> {
    const words = ['diff', '-z', '--name-only', '--no-renames', '--no-ext-diff', this.commit, '--'];
    return (await this.git.list(this.top, ...words)).map((name) => join(this.top, name));
  }

  /** Of a path without links. */
  isIgnored(path: string): boolean {
    return isWithin(this.top, path) && ![...ancestors(path)].some((each) => this.#known.has(each));
  }

  async #survey(tree: string): Promise<void> {
    const [names, config, files] = await Promise.all([
      this.git.list(tree, 'ls-files', '-z', '--cached', '--others', '--exclude-standard'),
      this.git.line(tree, 'config', '--list'),
      this.git.line(tree, 'rev-parse', '--git-path', 'info/attributes', '--git-path', 'info/sparse-checkout'),
    ]);
    this.settings.values.push(tree, config);
    this.settings.files.push(...files.split('\n').map((file) => resolve(tree, file)));
    for (const name of names) {
      const path = resolve(tree, name);
      if (!name.endsWith('/') && !name.endsWith('.v') && existsSync(join(path, '.git'))) await this.#survey(path);
      else this.#known.add(path);
    }
  }
}
