// Turns the caller's spelling of a path into an absolute one, within what the server may serve.

import { basename, dirname, isAbsolute, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Fault } from '../messages/fault.js';
import { ancestors, isWithin } from '../process/paths.js';
import type { Bytes } from '../syntax/source.js';
import type { Snapshot } from './snapshot.js';

const LARGEST_FILE = 20 * 1024 * 1024;

type ClientRoots = () => Promise<string[]>;

export class Access {
  constructor(
    readonly workspaceRoot: string,
    /** Real paths; empty means anywhere. */
    private readonly allowed: readonly string[],
  ) {}

  allows(snapshot: Snapshot, path: string): boolean {
    return this.allowed.length === 0 || this.allowed.some((folder) => isWithin(folder, snapshot.realPath(path)));
  }

  requireAllowed(snapshot: Snapshot, spelt: string): void {
    if (!this.allows(snapshot, spelt))
      throw new Fault('not_allowed', { kind: 'notAllowed', path: snapshot.realPath(spelt), allowed: this.allowed });
  }

  /** A `.v` file, or one whose name begins as one of the `others` does. It need not exist. Its links are not resolved. */
  async file(
    snapshot: Snapshot,
    spelling: string,
    clientRoots: ClientRoots,
    others: readonly string[] = [],
  ): Promise<string> {
    const spelt = await this.#resolve(snapshot, spelling, clientRoots);
    const path = snapshot.realPath(spelt);
    const isWanted = others[0] ? others.some((name) => basename(path).startsWith(name)) : path.endsWith('.v');
    const is = snapshot.kind(path) === 'folder' ? 'folder' : !isWanted && 'other';
    if (is) throw new Fault('not_a_source_file', { kind: 'notASource', path, is });
    return spelt;
  }

  async folder(snapshot: Snapshot, spelling: string, clientRoots: ClientRoots): Promise<string> {
    const path = snapshot.realPath(await this.#resolve(snapshot, spelling, clientRoots));
    if (!snapshot.kind(path)) throw new Fault('file_not_found', { kind: 'missingFolder', path });
    if (snapshot.kind(path) !== 'folder') throw new Fault('invalid_argument', { kind: 'notAFolder', path });
    return path;
  }

  async #resolve(snapshot: Snapshot, spelling: string, clientRoots: ClientRoots): Promise<string> {
    const written = pathOf(spelling);
    let spelt = resolve(this.workspaceRoot, written);
    if (!isAbsolute(written) && !snapshot.kind(spelt))
      spelt = (await clientRoots()).map((root) => resolve(root, written)).find((each) => snapshot.kind(each)) ?? spelt;
    const path = snapshot.realPath(spelt);
    this.requireAllowed(snapshot, path);
    if (!snapshot.kind(path) && [...ancestors(dirname(path))].some((each) => snapshot.kind(each) === 'file'))
      throw new Fault('file_not_found', { kind: 'belowAFile', path });
    return spelt;
  }
}

function pathOf(spelling: string): string {
  let cause: string | undefined;
  try {
    const path = spelling.startsWith('file:') ? fileURLToPath(spelling) : spelling;
    if (!path.includes('\0')) return path;
  } catch (error) {
    cause = (error as Error).message;
  }
  throw new Fault('invalid_argument', { kind: 'badPath', spelling, cause });
}

export function readIfPresent(snapshot: Snapshot, path: string): Bytes | undefined {
  refuseOversize(path, snapshot.unrecorded().stat(path)?.size ?? 0);
  const bytes = snapshot.content(path)?.bytes;
  const is =
    bytes === undefined
      ? snapshot.kind(path) === 'special' && 'special'
      : /^(?:\xff\xfe|\xfe\xff)/.test(bytes) && 'utf16';
  if (is) throw new Fault('not_a_source_file', { kind: 'notASource', path, is });
  return bytes;
}

export function read(snapshot: Snapshot, path: string): Bytes {
  const bytes = readIfPresent(snapshot, path);
  if (bytes === undefined) throw missingFile(path);
  return bytes;
}

export function missingFile(path: string): Fault {
  return new Fault('file_not_found', { kind: 'missingFile', path });
}

export function refuseOversize(path: string, size: number): void {
  if (size > LARGEST_FILE) throw new Fault('limit_exceeded', { kind: 'tooLarge', path });
}
