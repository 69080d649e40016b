// A repository whose branch `theirs` and whose checked-out branch have each changed a common base.
import { rmSync } from 'node:fs';
import { commit, git } from './builds';
import { project } from './project';

const BASE = { _CoqProject: '-Q . P\n', '.gitignore': '*.vo*\n*.glob\n.*.aux\n.*.cache\n' };

/** Each of the three maps paths to texts, and to undefined for a file that goes. */
export async function branches(base, ours, theirs, options) {
  const repo = await project({ ...BASE, ...base }, options);
  const save = (files) => {
    for (const [name, text] of Object.entries(files))
      if (text === undefined) rmSync(repo.path(name));
      else repo.write(name, text);
    if (Object.keys(files)[0]) commit(repo.root);
  };
  commit(repo.root);
  git(repo.root, 'checkout', '-qb', 'theirs');
  save(theirs);
  git(repo.root, 'checkout', '-q', '-');
  save(ours);
  return {
    ...repo,
    git: (...words) => git(repo.root, ...words),
    merge: (more) => repo.call('merge_branch', { branch: 'theirs', ...more }),
  };
}
