// Reviews of one change to a small repository.
import { rmSync } from 'node:fs';
import { expect } from 'vitest';
import { commit } from './builds';
import { project } from './project';

/** Each finding as its kind, its name and the names that are folded under it. */
export const foundIn = ({ findings }) =>
  findings?.map(
    ({ kind, name = '', affects }) => `${kind} ${name}`.trim() + (affects ? `: ${affects.names.join(' ')}` : ''),
  );

/** In a text, `«old¦new»` is what the change replaces. An array is the whole file before and after. */
export async function changed(files, { beforeCommit = () => {} } = {}) {
  const side = (index) =>
    Object.entries(files).map(([name, text]) => [
      name,
      Array.isArray(text) ? text[index] : text.replace(/«([^¦»]*)¦([^»]*)»/g, (_, ...both) => both[index]),
    ]);
  const before = Object.fromEntries(side(0).filter(([, text]) => text !== undefined));
  const repo = await project(before);
  beforeCommit(repo);
  commit(repo.root);
  for (const [name, text] of side(1))
    if (text === undefined) rmSync(repo.path(name));
    else if (text !== before[name]) repo.write(name, text);
  return repo;
}

export async function expectReview(repo, status, findings, args = {}) {
  const result = await repo.call('review_changes', args);
  expect([result.status, foundIn(result)], result.text).toEqual([status, findings]);
  return result;
}
