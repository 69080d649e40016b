// Turns the caller's spelling of a path into the one real path, within what the server may serve.

import { existsSync, readFileSync, type Stats, statSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Fault } from '../messages/fault.js';
import { isWithin, realPath } from '../process/paths.js';
import { type Bytes, fromBuffer } from '../syntax/source.js';

const LARGEST_FILE = 20 * 1024 * 1024;

export class Access {
  constructor(
    readonly workspaceRoot: string,
    /** Real paths; empty means anywhere. */
    private readonly allowed: readonly string[],
  ) {}

  allows(path: string): boolean {
    return this.allowed.length === 0 || this.allowed.some((folder) => isWithin(folder, path));
  }

  /** The file need not exist. */
  async file(spelling: string, clientRoots: () => Promise<string[]>): Promise<string> {
    const path = await this.#resolve(spelling, clientRoots);
    if (statOrRefuse(path)?.isDirectory()) throw new Fault('not_a_source_file', `${path} is a folder, not a .v file.`);
    if (!path.endsWith('.v')) throw new Fault('not_a_source_file', `${path} is not a .v file.`);
    return path;
  }

  async folder(spelling: string, clientRoots: () => Promise<string[]>): Promise<string> {
    const path = await this.#resolve(spelling, clientRoots);
    const stats = statOrRefuse(path);
    if (!stats) throw new Fault('file_not_found', `The folder ${path} does not exist.`);
    if (!stats.isDirectory())
      throw new Fault('invalid_argument', `\`project\` must be a folder, and ${path} is not one.`);
    return path;
  }

  async #resolve(spelling: string, clientRoots: () => Promise<string[]>): Promise<string> {
    const written = pathOf(spelling);
    let path = resolve(this.workspaceRoot, written);
    if (!isAbsolute(written) && !existsSync(path)) {
      path = (await clientRoots()).map((root) => resolve(root, written)).find((each) => existsSync(each)) ?? path;
    }
    const real = realPath(path);
    if (!this.allows(real))
      throw new Fault('not_allowed', `${real} is outside the folders given with --allow: ${this.allowed.join(', ')}.`);
    return real;
  }
}

function pathOf(spelling: string): string {
  try {
    const path = spelling.startsWith('file:') ? fileURLToPath(spelling) : spelling;
    if (!path.includes('\0')) return path;
  } catch (error) {
    throw new Fault('invalid_argument', `${spelling} is not the URI of a local file: ${(error as Error).message}`);
  }
  throw new Fault('invalid_argument', 'A path cannot hold a NUL character.');
}

function statOrRefuse(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOTDIR')
      throw new Fault('file_not_found', `${path} does not exist: a part of that path is a file, not a folder.`);
    throw error;
  }
}

export function readIfPresent(path: string): Bytes | undefined {
  const stats = statOrRefuse(path);
  if (!stats) return undefined;
  if (!stats.isFile()) throw new Fault('not_a_source_file', `${path} is not a regular file.`);
  refuseOversize(path, stats.size);
  const bytes = fromBuffer(readFileSync(path));
  if (/^(?:\xff\xfe|\xfe\xff)/.test(bytes))
    throw new Fault('not_a_source_file', `${path} is saved as UTF-16, which Rocq cannot read. Save it as UTF-8.`);
  return bytes;
}

export function read(path: string): Bytes {
  const bytes = readIfPresent(path);
  if (bytes === undefined)
    throw new Fault('file_not_found', `${path} does not exist. edit_file with \`content\` creates a file.`);
  return bytes;
}

export function refuseOversize(path: string, size: number): void {
  if (size > LARGEST_FILE) throw new Fault('limit_exceeded', `${path} is over the file size limit of 20 MB.`);
}
