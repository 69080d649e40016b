// The files that make a folder the root of a project.

import { join } from 'node:path';
import type { Snapshot } from '../files/snapshot.js';
import { ancestors } from '../process/paths.js';

export const PROJECT_FILES = ['_RocqProject', '_CoqProject'];
export const MARKERS = [...PROJECT_FILES, 'dune-project'];

export function isMarked(snapshot: Snapshot, folder: string): boolean {
  return MARKERS.filter((name) => snapshot.content(join(folder, name))).length > 0;
}

export function nearestMarked(snapshot: Snapshot, folder: string): string | undefined {
  return [...ancestors(folder)].find((each) => isMarked(snapshot, each));
}
