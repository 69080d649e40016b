// A revision as git checks it out, with its links, filters and submodules, in a scratch folder.
//
// The copy of `/a/b/repo` is `SCRATCH/a/b/repo`, and everything else in `/a` and `/a/b` is linked beside it, so a load
// path that leaves the repository leads where it does today.

import { existsSync, lstatSync } from 'node:fs';
import { cp, mkdir, readdir, readFile, readlink, rm, symlink, utimes, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { Fault, unlessLasting } from '../messages/fault.js';
import { ancestors, isWithin, realPath } from '../process/paths.js';
import type { Git } from './git.js';

const ENTRY = /^(\d+) \w+ (\w+)\t([^]+)$/;
const [LINK, SUBMODULE] = ['120000', '160000'];

export class Checkout {
  /** The files of today's tree that git does not ignore, and the folders of repositories that it does not look into. */
  readonly #known = new Set<string>();

  private constructor(
    private readonly git: Git,
    readonly scratch: string,
    /** Of today's tree. */
    readonly top: string,
    readonly commit: string,
  ) {}

  /** Of the repository that holds `folder`, at the commit where `since` and `HEAD` parted. */
  static async of(git: Git, folder: string, since: string, scratch: string): Promise<Checkout> {
    const top = await git.line(folder, 'rev-parse', '--show-toplevel');
    const commitOf = (spelling = ''): Promise<string> =>
      git.line(top, 'rev-parse', '--verify', '--end-of-options', `${spelling || 'HEAD'}^{commit}`);
    const [start, end] = since.split(/\.{2,3}/);
    const [named, head] = [await commitOf(start), await commitOf()];
    if ((await commitOf(end)) !== head) throw new Fault('invalid_argument', { kind: 'rangeEndsElsewhere', since });
    const commit = (await unlessLasting(git.line(top, 'merge-base', named, head))) ?? named;
    const checkout = new Checkout(git, scratch, top, commit);
    await checkout.#linkSurroundings();
    await Promise.all([checkout.#checkOut(top, commit), checkout.#survey(top)]);
    return checkout;
  }

  readonly copyOf = (path: string): string => (isWithin(this.top, path) ? join(this.scratch, path) : path);

  readonly original = (path: string): string => (isWithin(this.scratch, path) ? path.slice(this.scratch.length) : path);

  /** The files of today's tree that git holds and that differ from the revision's. */
  async changed(): Promise<string[]> {
    const names = await this.git.list(
      this.top,
      'diff',
      '-z',
      '--name-only',
      '--no-renames',
      '--no-ext-diff',
      this.commit,
      '--',
    );
    return names.map((name) => join(this.top, name));
  }

  /** Of a path in today's tree, without links. */
  isIgnored(path: string): boolean {
    return isWithin(this.top, path) && ![...ancestors(path)].some((each) => this.#known.has(each));
  }

  /** Copies a file from today's tree unless the revision has one, and says so. make takes a `stale` one for out of date. */
  async borrow(path: string, { stale = false } = {}): Promise<boolean> {
    const copy = this.copyOf(path);
    if (!existsSync(path) || !this.#isInside(copy) || lstatSync(copy, { throwIfNoEntry: false })) return false;
    await mkdir(dirname(copy), { recursive: true });
    if (lstatSync(path).isDirectory()) await symlink(path, copy);
    else await cp(path, copy, { dereference: true });
    await this.relocate(path);
    if (stale) await utimes(copy, 1, 1);
    return true;
  }

  async makeFolder(path: string): Promise<void> {
    if (this.#isInside(this.copyOf(path))) await mkdir(this.copyOf(path), { recursive: true });
  }

  /** Points the absolute paths in the copy of a project file or a makefile at the copy. */
  async relocate(path: string): Promise<void> {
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

  async #linkSurroundings(): Promise<void> {
    await mkdir(this.copyOf(this.top), { recursive: true });
    const way = [...ancestors(this.top)];
    for (const folder of way.slice(1)) {
      // A folder that may not be listed has nothing in it that a build could find.
      const paths = (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
      await Promise.all(
        paths.filter((path) => !way.includes(path)).map((path) => symlink(path, join(this.scratch, path))),
      );
    }
  }

  /** The copy is a repository too, since a Makefile may ask git for its files. */
  async #checkOut(tree: string, commit: string): Promise<void> {
    const { git } = this;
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
      if (mode === SUBMODULE && existsSync(join(path, '.git'))) await this.#checkOut(path, object);
      const target = mode === LINK && (await readlink(this.copyOf(path)).catch(() => undefined));
      if (!target || !target.startsWith('/') || !isWithin(this.top, target)) continue;
      await rm(this.copyOf(path));
      await symlink(this.copyOf(target), this.copyOf(path));
    }
  }

  async #survey(tree: string): Promise<void> {
    for (const name of await this.git.list(tree, 'ls-files', '-z', '--cached', '--others', '--exclude-standard')) {
      const path = resolve(tree, name);
      if (!name.endsWith('/') && !name.endsWith('.v') && existsSync(join(path, '.git'))) await this.#survey(path);
      else this.#known.add(path);
    }
  }
}
