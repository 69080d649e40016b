// Where a git checkout ends. A worktree that lies inside another checkout of its repository is no part of that one.

import { join, resolve } from 'node:path';
import type { Snapshot } from '../files/snapshot.js';
import { ancestors, isWithin } from '../process/paths.js';

/** Whether a project at `top` can take in `folder`, which is below it. */
export function isInSameCheckout(snapshot: Snapshot, top: string, folder: string): boolean {
  return [...ancestors(folder)].every((each) => {
    const repository = !isWithin(each, top) && repositoryOfWorktree(snapshot, each);
    return !repository || ![...ancestors(each)].slice(1).some((outer) => repositoryAt(snapshot, outer) === repository);
  });
}

/** In any of its worktrees. Without git, one path must lie within the other. */
export function isInSameRepository(snapshot: Snapshot, one: string, other: string): boolean {
  const [mine, theirs] = [one, other].map((path) =>
    [...ancestors(path)].map((folder) => repositoryAt(snapshot, folder)).find(Boolean),
  );
  return (!!mine && mine === theirs) || isWithin(one, other) || isWithin(other, one);
}

/** The checkout that holds the path, and git's folder, which all its worktrees share. Without git it is the whole disk. */
export function checkoutOf(snapshot: Snapshot, path: string): { top: string; repository: string } {
  const top = [...ancestors(path)].find((folder) => gitFolderOf(snapshot, folder));
  return { top: top ?? '/', repository: (top && repositoryAt(snapshot, top)) ?? '' };
}

/** A submodule is not one: it belongs to the repository around it. */
export function isTopOfCheckout(snapshot: Snapshot, folder: string): boolean {
  return snapshot.kind(join(folder, '.git')) === 'folder' || repositoryOfWorktree(snapshot, folder) !== undefined;
}

const WORKTREE = /\/worktrees\/[^/]+$/;

/** In a worktree or a submodule, `.git` is a file that names git's folder. */
function gitFolderOf(snapshot: Snapshot, folder: string): string | undefined {
  const path = join(folder, '.git');
  const kind = snapshot.kind(path);
  const named = kind === 'file' ? /^gitdir: (.*)/.exec(snapshot.text(path) ?? '')?.[1] : undefined;
  return kind && snapshot.realPath(resolve(folder, named ?? '.git'));
}

function repositoryAt(snapshot: Snapshot, folder: string): string | undefined {
  return gitFolderOf(snapshot, folder)?.replace(WORKTREE, '');
}

function repositoryOfWorktree(snapshot: Snapshot, folder: string): string | undefined {
  return WORKTREE.test(gitFolderOf(snapshot, folder) ?? '') ? repositoryAt(snapshot, folder) : undefined;
}
