// Names what compiling a file gives, by the content of all that goes into it and by no path.

import { createHash } from 'node:crypto';
import { isAbsolute, join, relative } from 'node:path';
import { memoized, type Snapshot } from '../files/snapshot.js';
import { toBuffer } from '../syntax/source.js';
import type { Links } from './graph.js';
import { fingerprintOf } from './object-file.js';
import { sourceOf } from './source.js';
import type { Unit } from './unit.js';
import { workingFolderOf } from './working-folder.js';

export interface Ingredients {
  source: string;
  /** The other files that it reads, by their path from the working folder. */
  files: [path: string, digest: string | undefined][];
  module: string[];
  options: string[][];
  /** Each mapping's flag and logical name. */
  loadPath: string[][];
  toolchain: [version: string, prelude: string];
  /** The keys of the project files that it imports. */
  imports: string[];
  /** Those files as compiled, then the other libraries and the plugins. Rocq accepts a `.vo` only beside these very ones. */
  compiled: string[];
}

/** Part of the stored format. */
export function storeKeyOf({
  source,
  files,
  module,
  options,
  loadPath,
  toolchain,
  imports,
  compiled,
}: Ingredients): string {
  return sha256(JSON.stringify([source, files, module, options, loadPath, toolchain, imports, compiled]));
}

/** `compiled` are paths. Undefined if the file rests on something that cannot be named. */
export function ingredientsOf(
  snapshot: Snapshot,
  unit: Unit,
  links: Links,
  imports: readonly (string | undefined)[],
  compiled: readonly string[],
): Ingredients | undefined {
  const { file, flags, home, module, toolchain } = unit;
  const source = digestAt(snapshot, file);
  const prelude = fingerprintOf(snapshot, join(toolchain.library, 'theories', 'Init', 'Prelude.vo'));
  const digests = compiled.map((path) => (path.endsWith('.vo') ? fingerprintOf : digestAt)(snapshot, path));
  const unknownPlugin = links.pluginLine !== undefined && !compiled.some((path) => path.endsWith('.cmxs'));
  if (!source || !prelude || !isWhole(imports) || !isWhole(digests) || unknownPlugin || links.missing[0])
    return undefined;

  const inputs = Object.keys(links.inputs);
  const named = [file, ...inputs].flatMap((path) => sourceOf(snapshot, path)?.paths ?? []);
  const files = [...inputs, ...Object.keys(workingFolderOf(snapshot, unit, named).files)];
  return {
    source,
    files: files.map((path) => [relative(home, path), digestAt(snapshot, path)]),
    module,
    options: flags.options.map((words) => words.map((word) => (isAbsolute(word) ? relative(home, word) : word))),
    loadPath: flags.loadPath.map(({ flag, name }) => [flag, name]),
    toolchain: [toolchain.version, prelude],
    imports: [...imports],
    compiled: [...digests],
  };
}

function isWhole(values: readonly (string | undefined)[]): values is string[] {
  return !values.includes(undefined);
}

const digestAt = memoized((snapshot, path) => {
  const content = snapshot.content(path);
  return content && sha256(toBuffer(content.bytes));
});

export function sha256(content: Buffer | string): string {
  return createHash('sha256').update(content).digest('hex');
}
