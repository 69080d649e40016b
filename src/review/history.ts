// The sources that differ from a commit, as they were there.

import { join } from 'node:path';
import { unlessLasting } from '../messages/fault.js';
import type { Bytes } from '../syntax/source.js';
import type { Git } from './git.js';

export interface Revision {
  /** Undefined for one that was not there. */
  files: Map<string, Bytes | undefined>;
}

/** Of the whole repository that holds the folder. */
export async function changedSince(git: Git, folder: string, commit = 'HEAD'): Promise<Revision> {
  const top = await git.line(folder, 'rev-parse', '--show-toplevel');
  const names = [
    ...(await git.list(top, 'diff-index', '-z', '--name-only', commit, '--', '*.v')),
    ...(await git.list(top, 'ls-files', '-z', '--others', '--exclude-standard', '--', '*.v')),
  ];
  const files: Revision['files'] = new Map();
  for (const name of names) files.set(join(top, name), await unlessLasting(git.file(top, commit, name)));
  return { files };
}
