// Commits a call's changes, journals them, and says what they make stale.

import { basename } from 'node:path';
import type { Change } from '../files/change.js';
import { ChangeSet } from '../files/change-set.js';
import type { Edit } from '../files/journal.js';
import { listing } from '../project/file-list.js';
import { isName } from '../syntax/sentence.js';
import type { Call } from './call.js';
import { noteStale } from './dependents.js';
import { seeOwnEdit } from './seen.js';

/** With the changes that make each new source join its project's list of files, and `needed` too. */
export function withListings(call: Call, changes: readonly Change[], needed?: string): Change[] {
  return changes.flatMap((change) => {
    // `coq_makefile` refuses a whole list for one file that cannot be a library.
    if ((change.before !== undefined && change.path !== needed) || !isName(basename(change.path, '.v')))
      return [change];
    const { changes: lists, unlisted } = listing(call.snapshot, call.graph().root(change.path), change.path);
    if (unlisted) call.notices.push({ kind: 'unlisted', ...unlisted });
    for (const { path } of lists) call.notices.push({ kind: 'listed', path, file: change.path });
    return [change, ...lists];
  });
}

/** Each path is the one under which the project has the file. An undo is not `journalled`. */
export async function write(
  call: Call,
  wanted: readonly Change[],
  { insertion, journalled = true }: Pick<Edit, 'insertion'> & { journalled?: boolean } = {},
): Promise<void> {
  const { snapshot, services, caller } = call;
  const changes = wanted
    .filter(({ before, after }) => before !== after)
    .map((change) => ({ ...change, file: change.path, path: snapshot.realPath(change.path) }));
  const together = changes.length > 1 ? changes : undefined;
  for (const { path, before } of changes) if (before === undefined) snapshot.willCreate(path);
  await new ChangeSet(changes, call.basis).commit(services, caller.signal, (folders) => {
    for (const change of changes) {
      const { file, path, before, after } = change;
      if (journalled && !caller.client.isShared)
        services.journal.record(caller.client.id, path, { before, after, insertion, together, folders });
      call.changes.push(change);
      seeOwnEdit(call, change);
      for (const each of new Set([file, path])) snapshot.wrote(each, after);
    }
  });
  call.basis = undefined;
  const sources = changes.filter(({ file, before }) => before !== undefined && file.endsWith('.v'));
  for (const { file, after } of sources) if (after === undefined) services.compiler.uninstall(file);
  await noteStale(call, sources);
}
