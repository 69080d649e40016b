// A mirror of a project's working folder, in which Rocq can read and write by relative paths and change nothing.

import { copyFileSync, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { WorkingFolder } from '../messages/environment.js';

/** Returns the folder to run in. It lies as deep below `scratch` as the real one does below `/`, so that `..` works. */
export function mirror({ path, folders, files, overlaidBy = '/' }: WorkingFolder, scratch: string): string {
  const top = join(scratch, 'mirror');
  for (const folder of [path, ...folders]) mkdirSync(join(top, folder), { recursive: true });
  for (const file of Object.keys(files)) {
    const source = [join(overlaidBy, file), file].find((each) => existsSync(each));
    if (source) copyFileSync(source, join(top, file));
  }
  return join(top, path);
}
