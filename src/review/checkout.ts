// A revision as git checks it out, with its links, filters and submodules, in a scratch folder.
//
// The copy of `/a/b/repo` is `SCRATCH/a/b/repo`, and everything else in `/a` and `/a/b` is linked beside it, so a load
// path that leaves the repository leads where it does today.

import { existsSync, lstatSync } from 'node:fs';
import { cp, mkdir, readdir, readFile, readlink, rm, symlink, utimes, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { ancestors, isWithin, realPath } from '../process/paths.js';
import type { Git } from './git.js';
import type { WorkingTree } from './working-tree.js';

const ENTRY = /^(\d+) \w+ (\w+)\t([^]+)$/;
const [LINK, SUBMODULE] = ['120000', '160000'];

/** What a copy needs of today's tree besides the commit. */
export interface Loan {
  files: string[];
  /** Makefiles that make is to take for out of date. */
  stale: string[];
  /** Project files and makefiles, which may name the tree by an absolute path. */
  settings: string[];
  /** Only their presence counts. */
  folders: string[];
}

export class Checkout {
  /** Those of the loan's files that the commit lacks. */
  readonly borrowed: string[] = [];

  private constructor(
    readonly scratch: string,
    /** Of today's tree. */
    readonly top: string,
  ) {}

  static async of({ git, top, commit }: WorkingTree, loan: Loan, scratch: string): Promise<Checkout> {
    const checkout = new Checkout(scratch, top);
    await checkout.linkSurroundings();
    await checkout.#checkOut(git, top, commit);
    for (const path of loan.settings) await checkout.#relocate(path);
    for (const path of loan.files) if (await checkout.#borrow(path)) checkout.borrowed.push(path);
    for (const path of loan.stale) if (await checkout.#borrow(path)) await utimes(checkout.copyOf(path), 1, 1);
    for (const copy of loan.folders.map(checkout.copyOf))
      if (checkout.#isInside(copy)) await mkdir(copy, { recursive: true });
    return checkout;
  }

  readonly copyOf = (path: string): string => (isWithin(this.top, path) ? join(this.scratch, path) : path);

  readonly original = (path: string): string => (isWithin(this.scratch, path) ? path.slice(this.scratch.length) : path);

  /** Copies a file from today's tree unless the revision has one, and says so. */
  async #borrow(path: string): Promise<boolean> {
    const copy = this.copyOf(path);
    if (!existsSync(path) || !this.#isInside(copy) || lstatSync(copy, { throwIfNoEntry: false })) return false;
    await mkdir(dirname(copy), { recursive: true });
    if (lstatSync(path).isDirectory()) await symlink(path, copy);
    else await cp(path, copy, { dereference: true });
    await this.#relocate(path);
    return true;
  }

  /** Points the absolute paths in the copy of a project file or a makefile at the copy. */
  async #relocate(path: string): Promise<void> {
    const copy = this.copyOf(path);
    if (!this.#isInside(copy) || /\.vo?$/.test(path) || !lstatSync(copy, { throwIfNoEntry: false })?.isFile()) return;
    const [top, moved] = [this.top, this.copyOf(this.top)].map((each) => Buffer.from(each).toString('latin1'));
    const text = await readFile(copy, 'latin1');
    const pieces = text.split(top ?? '');
    const isPath = (index: number): boolean =>
      /^(?:[\s/"')]|$)/.test(pieces[index] ?? '') && /(?:^|[\s"'=:])$/.test(pieces[index - 1] ?? '');
    const relocated = pieces.map((piece, index) => (index === 0 ? '' : isPath(index) ? moved : top) + piece).join('');
    if (relocated !== text) await writeFile(copy, relocated, 'latin1');
  }

  /** A link may lead out of the scratch folder, and nothing is written there. */
  #isInside(path: string): boolean {
    return isWithin(this.scratch, realPath(path));
  }

  /** Whatever is not yet linked. */
  async linkSurroundings(): Promise<void> {
    await mkdir(this.copyOf(this.top), { recursive: true });
    for (const folder of [...ancestors(this.top)].slice(1)) {
      // A folder that may not be listed has nothing in it that a build could find.
      const [names, linked] = [
        await readdir(folder).catch(() => []),
        new Set(await readdir(join(this.scratch, folder))),
      ];
      const paths = names.flatMap((name) => (linked.has(name) ? [] : join(folder, name)));
      await Promise.all(paths.map((path) => symlink(path, join(this.scratch, path))));
    }
  }

  /** The copy is a repository too, since a Makefile may ask git for its files. */
  async #checkOut(git: Git, tree: string, commit: string): Promise<void> {
    const copy = this.copyOf(tree);
    const facts = await git.line(
      tree,
      'rev-parse',
      '--absolute-git-dir',
      '--git-path',
      'objects',
      '--show-object-format',
    );
    const [repository = '', objects = '', format] = facts.split('\n');
    await mkdir(copy, { recursive: true });
    await git.line(copy, 'init', '--quiet', '--template=', `--object-format=${format}`);
    await writeFile(join(copy, '.git/objects/info/alternates'), resolve(tree, objects));
    await writeFile(join(copy, '.git/HEAD'), commit);
    const variables = { GIT_DIR: repository, GIT_WORK_TREE: copy, GIT_INDEX_FILE: join(copy, '.git/index') };
    await git.bytes(copy, ['read-tree', '--reset', '-u', '--no-recurse-submodules', commit], variables);
    for (const entry of await git.list(tree, 'ls-tree', '-r', '-z', commit)) {
      const [, mode, object = '', name = ''] = ENTRY.exec(entry) ?? [];
      const path = join(tree, name);
      if (mode === SUBMODULE && existsSync(join(path, '.git'))) await this.#checkOut(git, path, object);
      const target = mode === LINK && (await readlink(this.copyOf(path)).catch(() => undefined));
      if (!target || !target.startsWith('/') || !isWithin(this.top, target)) continue;
      await rm(this.copyOf(path));
      await symlink(this.copyOf(target), this.copyOf(path));
    }
  }
}
