// Two branches as git has them, and the state in which git is left between their merge and its commit.

import { existsSync } from 'node:fs';
import { chmod, stat, writeFile } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { Fault, unlessLasting } from '../messages/fault.js';
import type { Side } from '../messages/merging.js';
import { remember } from '../messages/remember.js';
import type { Git } from '../review/git.js';
import { type Bytes, decode } from '../syntax/source.js';

export interface TreeEntry {
  path: string;
  mode: string;
  object: string;
}

/** One file, under whatever name each version has it. */
export type TreeEntries = Partial<Record<'base' | Side, TreeEntry>>;

/** For each file that a merge creates, removes or gives another mode: whether it is executable. */
export type Executable = Map<string, Record<'before' | 'after', boolean>>;

const IN_PROGRESS = {
  MERGE_HEAD: 'a merge',
  CHERRY_PICK_HEAD: 'a cherry-pick',
  REVERT_HEAD: 'a revert',
  'rebase-merge': 'a rebase',
  'rebase-apply': 'a rebase',
  'index.lock': 'another command',
};
const NO_FILE = '000000';
export const MODES = { executable: '100755', link: '120000', submodule: '160000' };

export class Branches {
  private constructor(
    private readonly git: Git,
    readonly top: string,
    readonly name: string,
    /** The base is a tree if the branches have met more than once. */
    private readonly revisions: Record<'base' | Side, string>,
  ) {}

  /** Undefined if `HEAD` has all of the branch. */
  static async of(git: Git, folder: string, name: string): Promise<Branches | undefined> {
    const top = await git.line(folder, 'rev-parse', '--show-toplevel');
    const [ours, theirs] = await Promise.all([git.commitNamed(top, 'HEAD'), git.commitNamed(top, name)]);
    await requireIdle(git, top);
    const [first, ...others] =
      (await unlessLasting(git.line(top, 'merge-base', '--all', ours, theirs)))?.split('\n') ?? [];
    if (!first) throw new Fault('invalid_argument', { kind: 'noCommonHistory', name });
    if (first === theirs) return undefined;
    let base = first;
    // git merges the bases in that case, and keeps their conflicts in the text.
    for (const other of others.slice(0, 1))
      base = decode(await git.bytes(top, ['merge-tree', '--write-tree', first, other], {}, 1))
        .split('\n', 1)
        .join();
    return new Branches(git, top, name, { base, ours, theirs });
  }

  /** The files that either side has changed. */
  async changes(): Promise<TreeEntries[]> {
    const files = new Map<string, TreeEntries>();
    for (const side of ['ours', 'theirs'] as const) {
      const words = await this.git.list(
        this.top,
        'diff-tree',
        '-r',
        '-z',
        '-M',
        this.revisions.base,
        this.revisions[side],
      );
      for (let at = 0; at < words.length;) {
        const [wasMode = '', mode = '', wasObject = '', object = '', status = ''] =
          words[at++]?.slice(1).split(' ') ?? [];
        const from = this.#pathOf(words[at++]);
        const path = status.startsWith('R') ? this.#pathOf(words[at++]) : from;
        const base = wasMode === NO_FILE ? undefined : { path: from, mode: wasMode, object: wasObject };
        const entries = remember(files, `${!!base} ${from}`, (): TreeEntries => ({ base, ours: base, theirs: base }));
        entries[side] = mode === NO_FILE ? undefined : { path, mode, object };
      }
    }
    return [...files.values()];
  }

  read(version: 'base' | Side, { path }: Pick<TreeEntry, 'path'>): Promise<Bytes> {
    return this.git.file(this.top, this.revisions[version], relative(this.top, path));
  }

  /** `edited` files may differ from `HEAD`, and git does not look at the `unwatched` ones. Only sources are `untracked`. */
  async status(): Promise<Record<'tracked' | 'edited' | 'staged' | 'untracked' | 'unwatched', Set<string>>> {
    const list = async (...words: string[]): Promise<Set<string>> =>
      new Set((await this.git.list(this.top, ...words)).map((name) => join(this.top, name)));
    const diff = ['diff', '-z', '--name-only', '--no-renames', '--no-ext-diff'];
    const [entries, edited, staged, untracked] = await Promise.all([
      this.git.list(this.top, 'ls-files', '-z', '-v'),
      list(...diff, 'HEAD', '--'),
      list(...diff, '--cached', '--'),
      list('ls-files', '-z', '--others', '--exclude-standard', '--', '*.v'),
    ]);
    const pathOf = (entry: string): string => join(this.top, entry.slice(2));
    const tracked = new Set(entries.map(pathOf));
    const unwatched = new Set(entries.filter((each) => /^[Sa-z]/.test(each)).map(pathOf));
    for (const path of unwatched) if (existsSync(path)) edited.add(path);
    return { tracked, edited, staged, untracked, unwatched };
  }

  async isCurrent(): Promise<boolean> {
    await requireIdle(this.git, this.top);
    return (await this.git.commitNamed(this.top, 'HEAD')) === this.revisions.ours;
  }

  /** `MERGE_HEAD` comes last, so that no commit can claim the branch without having its changes. */
  async begin(git: Git, paths: readonly string[], executable: Executable): Promise<void> {
    const { top, revisions } = this;
    for (const [path, { after }] of executable) await setExecutable(path, after);
    await git.line(top, 'update-index', '--add', '--remove', '--', ...paths, ...executable.keys());
    await git.line(top, 'update-ref', 'ORIG_HEAD', revisions.ours);
    const state = {
      MERGE_MSG: `Merge branch '${this.name}'\n`,
      MERGE_MODE: 'no-ff',
      MERGE_HEAD: `${revisions.theirs}\n`,
    };
    const places = await gitPaths(git, top, Object.keys(state));
    for (const [index, content] of Object.values(state).entries()) await writeFile(places[index] ?? '', content);
  }

  /** Says whether it has, which it does only while this merge is still uncommitted. */
  async abandon(git: Git, paths: readonly string[], executable: Executable): Promise<boolean> {
    const { top, revisions } = this;
    const [head, merging] = await Promise.all(
      ['HEAD', 'MERGE_HEAD'].map((name) => unlessLasting(git.commitNamed(top, name))),
    );
    if (head !== revisions.ours || merging !== revisions.theirs) return false;
    await git.line(top, 'merge', '--quit');
    for (const [path, { before }] of executable) await setExecutable(path, before);
    const all = [...paths, ...executable.keys()];
    if (all[0]) await git.line(top, '--literal-pathspecs', 'reset', '-q', 'HEAD', '--', ...all);
    return true;
  }

  /** git itself checks out no such name. */
  #pathOf(name = ''): string {
    if (/(?:^|\/)(?:\.\.?|\.git)(?:\/|$)|\ufffd/i.test(name))
      throw new Fault('invalid_argument', { kind: 'onlyGitMerges', path: name, is: 'outside' });
    return join(this.top, name);
  }
}

async function requireIdle(git: Git, top: string): Promise<void> {
  const at = (await gitPaths(git, top, Object.keys(IN_PROGRESS))).findIndex((path) => existsSync(path));
  const operation = Object.values(IN_PROGRESS)[at];
  if (operation) throw new Fault('invalid_argument', { kind: 'gitBusy', operation });
}

export async function gitPaths(git: Git, top: string, names: readonly string[]): Promise<string[]> {
  const listing = await git.line(top, 'rev-parse', ...names.flatMap((name) => ['--git-path', name]));
  return listing.split('\n').map((path) => resolve(top, path));
}

async function setExecutable(path: string, is: boolean): Promise<void> {
  const mode = existsSync(path) && (await stat(path)).mode;
  if (mode) await chmod(path, is ? mode | ((mode & 0o444) >> 2) : mode & ~0o111);
}
