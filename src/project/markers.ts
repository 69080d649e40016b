// The files that make a folder the root of a project.

import { join } from 'node:path';
import type { Snapshot } from '../files/snapshot.js';
import { ancestors } from '../process/paths.js';
import { isInSameCheckout } from './checkouts.js';

export const PROJECT_FILES = ['_RocqProject', '_CoqProject'];
export const MARKERS = [...PROJECT_FILES, 'dune-project'];

export function isMarked(snapshot: Snapshot, folder: string): boolean {
  return MARKERS.filter((name) => snapshot.content(join(folder, name))).length > 0;
}

export function nearestMarked(snapshot: Snapshot, folder: string): string | undefined {
  const marked = [...ancestors(folder)].find((each) => isMarked(snapshot, each));
  return marked && isInSameCheckout(snapshot, marked, folder) ? marked : undefined;
}
