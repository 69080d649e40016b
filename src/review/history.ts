// Reads a git revision, with commands that change neither the working tree, nor the index, nor any branch.

import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { Snapshot } from '../files/snapshot.js';
import { Fault } from '../messages/fault.js';
import { type ChildListener, lastLines, runToEnd } from '../process/child.js';
import { type Bytes, decode } from '../syntax/source.js';

export interface Revision {
  commit: string;
  /** The files that differ from the disk's, as they were; undefined for one that was not there. */
  files: Map<string, Bytes | undefined>;
}

/** What Rocq or a build may read. */
const RELEVANT = /(?:\.v|\.mk|\/(?:_(?:Coq|Rocq)Project[^/]*|dune[^/]*|[^/]*[Mm]akefile[^/]*))$/;
const ENTRY = /^(\d+) \w+ (\w+)\t([^]+)$/;
const [LINK, SUBMODULE] = ['120000', '160000'];

export class History {
  constructor(
    private readonly snapshot: Snapshot,
    private readonly children: ChildListener,
    private readonly signal: AbortSignal,
  ) {}

  /** Of the whole repository that holds the folder. */
  async revision(folder: string, spelling: string): Promise<Revision> {
    const top = decode(await this.#git(folder, 'rev-parse', '--show-toplevel')).replace(/\n$/, '');
    const commit = (await this.#git(top, 'rev-parse', '--verify', '--end-of-options', `${spelling}^{commit}`)).trim();
    const files: Revision['files'] = new Map();
    await this.#compare(top, commit, files);
    return { commit, files };
  }

  async #compare(top: string, commit: string, files: Revision['files']): Promise<void> {
    const listed = async (...words: string[]): Promise<string[]> =>
      decode(await this.#git(top, ...words))
        .split('\0')
        .slice(0, -1);
    const known = new Set<string>();
    for (const entry of await listed('ls-tree', '-r', '-z', commit)) {
      const [, mode, object = '', name = ''] = ENTRY.exec(entry) ?? [];
      const path = join(top, name);
      known.add(path);
      if (mode === SUBMODULE && this.snapshot.kind(join(path, '.git'))) await this.#compare(path, object, files);
      if (mode === SUBMODULE || mode === LINK || !RELEVANT.test(path)) continue;
      const now = this.snapshot.content(path)?.bytes;
      if (now === undefined || objectNameOf(now, object) !== object)
        files.set(path, await this.#git(top, 'cat-file', 'blob', object));
    }
    for (const name of await listed('ls-files', '-z', '--cached', '--others', '--exclude-standard')) {
      const path = join(top, name);
      if (!known.has(path) && RELEVANT.test(path) && this.snapshot.content(path)) files.set(path, undefined);
    }
  }

  async #git(folder: string, ...words: string[]): Promise<Bytes> {
    const argv = ['git', '-c', 'core.fsmonitor=false', ...words];
    const { code, cause, stdout, stderr } = await runToEnd(
      { argv, env: process.env },
      folder,
      this.children,
      this.signal,
      'latin1',
    );
    if (code === 0) return stdout as Bytes;
    throw new Fault('invalid_argument', {
      kind: 'gitFailed',
      path: folder,
      argv: words,
      output: lastLines(stderr, 2) || cause,
    });
  }
}

/** With the hash function that gave `like`. */
function objectNameOf(bytes: Bytes, like: string): string {
  return createHash(like.length === 40 ? 'sha1' : 'sha256')
    .update(`blob ${bytes.length}\0${bytes}`, 'latin1')
    .digest('hex');
}
