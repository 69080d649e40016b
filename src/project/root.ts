// Which root a file belongs to, and what that root says about it.

import { basename, dirname, join, relative, sep } from 'node:path';
import picomatch from 'picomatch';
import { memoized, type Snapshot } from '../files/snapshot.js';
import { isLasting } from '../messages/fault.js';
import type { RootSettings, Settings } from '../messages/settings.js';
import { isInSameCheckout } from './checkouts.js';
import { type Theory, theoryOf } from './dune-theory.js';
import { logicalName, nameParts } from './flags.js';
import { makefilesAbove } from './makefile.js';
import { isMarked, MARKERS, nearestMarked, PROJECT_FILES } from './markers.js';
import { ancestors, isWithin } from '../process/paths.js';
import { type ProjectFile, readProjectFile } from './project-file.js';

export type RootConfig = Settings['roots'];

export interface Root {
  folder: string;
  /** Whether it has a project file, or dune's. */
  marked: boolean;
  settings: RootSettings;
  projectFile?: ProjectFile;
  /** The dune theory of the folder that was asked about. */
  theory?: Theory;
  /** Those that may build the files of that folder, outermost first. */
  makefiles: string[];
  /** Files, present or not, whose change restarts the root. */
  watched: string[];
}

/** Parses no project file, so a broken one does not stop it. */
export function rootFolderOf(
  snapshot: Snapshot,
  home: string,
  config: RootConfig,
): Pick<Root, 'folder' | 'marked' | 'makefiles' | 'watched'> {
  const folders = [...ancestors(home)];
  const absorbing = folders.findLast(
    (folder) =>
      settingsOf(folder, config).absorb && isMarked(snapshot, folder) && isInSameCheckout(snapshot, folder, home),
  );
  const marked = absorbing ?? nearestMarked(snapshot, home);
  const makefiles = makefilesAbove(snapshot, home).filter((path) => !absorbing || isWithin(dirname(path), absorbing));
  const folder = marked ?? dirname(makefiles.at(-1) ?? join(home, 'Makefile'));
  const between = absorbing ? [absorbing] : folders.slice(0, folders.indexOf(folder) + 1);
  const watched = between.flatMap((each) => MARKERS.map((name) => join(each, name)));
  return { folder, marked: marked !== undefined, makefiles, watched };
}

const projectFileAt = memoized(readProjectFile);

/** The root of the files in a folder. */
export const rootOf = memoized((snapshot, home, config: RootConfig): Root => {
  const { folder, marked, makefiles, watched } = rootFolderOf(snapshot, home, config);
  const theory = theoryOf(snapshot, home);
  const path = PROJECT_FILES.map((name) => join(folder, name)).find((each) => snapshot.content(each));
  return {
    folder,
    marked,
    makefiles,
    settings: settingsOf(folder, config),
    projectFile: path ? projectFileAt(snapshot, path) : undefined,
    theory,
    watched: [...watched, ...(theory?.files ?? [])],
  };
});

/** For a look across roots, in which one root's trouble stays in that root. Whoever needs it reports what is wrong. */
export function readableRootOf(snapshot: Snapshot, home: string, config: RootConfig): Root | undefined {
  try {
    return rootOf(snapshot, home, config);
  } catch (error) {
    if (isLasting(error)) return undefined;
    throw error;
  }
}

/** An entry also covers the roots below what it names, and the nearest entry wins. `absorb` is not inherited. */
function settingsOf(folder: string, config: RootConfig): RootSettings {
  const entries = Object.entries(config);
  for (const each of entries.length > 0 ? ancestors(folder) : []) {
    const settings = config[each] ?? entries.find(([pattern]) => picomatch.isMatch(each, pattern, { dot: true }))?.[1];
    if (settings) return each === folder ? settings : { ...settings, absorb: false };
  }
  return {};
}

/** A file's logical name, as far as the project's own files tell it. */
export function moduleOf(file: string, { theory, projectFile }: Root): string[] {
  if (!theory) return logicalName(projectFile?.flags.loadPath ?? [], `${file}o`);
  return [
    ...nameParts(theory.name),
    ...relative(theory.folder, dirname(file)).split(sep).filter(Boolean),
    basename(file, '.v'),
  ];
}
