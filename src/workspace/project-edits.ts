// What is particular to an edit of `_CoqProject` or `_RocqProject`.

import { basename, dirname, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Change } from '../files/change.js';
import type { Snapshot } from '../files/snapshot.js';
import { unlessLasting } from '../messages/fault.js';
import type { Outcome } from '../messages/outcome.js';
import { PROJECT_FILES } from '../project/markers.js';
import { readProjectFile } from '../project/project-file.js';
import { refuseUnsafeEntries } from '../project/safe-entries.js';
import type { Call } from './call.js';
import { noteExposed } from './dependents.js';
import { filesUnder } from './survey.js';

/** A source or a project file. */
export function editableFile(call: Call, spelling: string): Promise<string> {
  if (!PROJECT_FILES.includes(basename(spelling))) return call.file(spelling);
  return call.services.access.file(call.snapshot, spelling, call.caller.client.roots, PROJECT_FILES);
}

/** Throws unless the new text can be read, runs nothing, and leads only to folders that the server may serve. */
export function vetProjectFile({ snapshot, services: { access } }: Call, { path, after }: Change): void {
  const edited = snapshot.with(new Map([[path, after]]));
  for (const { words } of refuseUnsafeEntries(path, snapshot.text(path) ?? '', edited.text(path) ?? '')) {
    const [first, folder = ''] = words;
    const named = /^-[QRI]$/.test(first) ? folder : first.startsWith('-') ? undefined : first;
    if (named !== undefined) access.requireAllowed(snapshot, resolve(dirname(path), named));
  }
  readProjectFile(edited, path);
}

export async function describeProjectFile(call: Call, { path, before }: Change): Promise<Outcome> {
  const { snapshot } = call;
  const { flags, listed } = readProjectFile(snapshot, path);
  const earlier = snapshot.unrecorded().with(new Map([[path, before]]));
  const inForce = (disk: Snapshot): string | undefined =>
    PROJECT_FILES.map((name) => resolve(dirname(path), name)).find((each) => disk.content(each));
  const [rival, former] = [inForce(snapshot), inForce(earlier)];
  const old = former && (await unlessLasting(Promise.resolve().then(() => readProjectFile(earlier, former))));
  if (old && rival === path && !isDeepStrictEqual(old.flags, flags))
    noteExposed(call, filesUnder(call, dirname(path), snapshot.unrecorded()));
  return {
    kind: 'projectFile',
    path,
    loadPath: flags.loadPath,
    listed: listed.length,
    hiddenBy: rival === path ? undefined : rival,
    hides: former === rival ? undefined : former,
  };
}
