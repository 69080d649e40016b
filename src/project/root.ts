// Which root a file belongs to, and what that root says about it.

import { basename, dirname, join, relative, sep } from 'node:path';
import picomatch from 'picomatch';
import type { RootSettings, Settings } from '../messages/settings.js';
import { type Theory, theoryOf } from './dune-theory.js';
import { type Evidence, texts } from './evidence.js';
import { logicalName, nameParts } from './flags.js';
import { ancestors } from '../process/paths.js';
import { parseProjectFile, type ProjectFile } from './project-file.js';

const PROJECT_FILES = ['_RocqProject', '_CoqProject'];
const MARKERS = [...PROJECT_FILES, 'dune-project'];

export type RootConfig = Settings['roots'];

export interface Root {
  folder: string;
  /** False for the folder of a file that has no project. */
  marked: boolean;
  settings: RootSettings;
  projectFile?: ProjectFile;
  /** The dune theory of the folder that was asked about. */
  theory?: Theory;
  /** Files, present or not, whose change restarts the root. */
  watched: string[];
}

/** Parses no project file, so a broken one does not stop it. */
export function rootFolderOf(
  file: string,
  config: RootConfig,
  evidence: Evidence,
): Pick<Root, 'folder' | 'marked' | 'watched'> {
  const watched: string[] = [];
  const isMarked = (folder: string): boolean =>
    MARKERS.filter((name) => texts.get(join(folder, name), evidence) !== undefined).length > 0;
  const folders = [...ancestors(dirname(file))];
  const absorbing = folders.findLast((folder) => settingsOf(folder, config).absorb && isMarked(folder));
  const marked = absorbing ?? folders.find(isMarked);
  const folder = marked ?? dirname(file);
  for (const each of absorbing ? [absorbing] : folders.slice(0, folders.indexOf(folder) + 1)) {
    watched.push(...MARKERS.map((name) => join(each, name)));
  }
  return { folder, marked: marked !== undefined, watched };
}

/** The same for every file of a folder. */
export function rootOf(file: string, config: RootConfig, evidence: Evidence): Root {
  const { folder, marked, watched } = rootFolderOf(file, config, evidence);
  const theory = theoryOf(file, evidence);
  const path = PROJECT_FILES.map((name) => join(folder, name)).find((each) => texts.get(each, evidence) !== undefined);
  return {
    folder,
    marked,
    settings: settingsOf(folder, config),
    projectFile: path ? parseProjectFile(texts.get(path) ?? '', path, evidence) : undefined,
    theory,
    watched: [...watched, ...(theory?.files ?? [])],
  };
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
