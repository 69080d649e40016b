// Names what compiling a file gives, by the content of all that goes into it and by no path.

import { createHash } from 'node:crypto';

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

export function sha256(content: Buffer | string): string {
  return createHash('sha256').update(content).digest('hex');
}
