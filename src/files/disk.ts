// What the disk holds at this instant. A file or folder is read again only if its metadata has changed.

import { createHash } from 'node:crypto';
import { closeSync, openSync, readdirSync, readFileSync, readSync, type Stats, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { realPath } from '../process/paths.js';
import { type Bytes, fromBuffer, toBuffer } from '../syntax/source.js';

/** A file that changed this recently could change again without its timestamps showing it. */
const TIMESTAMP_GRAIN_MS = 50;
const COARSE_GRAIN_MS = 2000;
const MOST_BYTES = 128 * 1024 * 1024;
const NO_SUCH_FILE = /^(?:ENOENT|ENOTDIR|ENAMETOOLONG|ELOOP|ERR_INVALID_ARG_VALUE)$/;
const QUIET = { throwIfNoEntry: false };
/** In the order in which make looks for them, and then what people call the one that `coq_makefile` writes. */
const MAKEFILES = [
  'GNUmakefile',
  'makefile',
  'Makefile',
  'CoqMakefile',
  'RocqMakefile',
  'Makefile.coq',
  'Makefile.rocq',
];
const OCAML_SOURCE = /\.(?:ml[igly]?|mlpack|mllib|[ch])$|^dune$/;
const PROGRAM_SOURCE = /\.(?:ml[ily]?|l?hs|scm|rkt)$/;
const EXPECTED_OUTPUT = /\.(?:ref|out|expected)$/;
export const LEFT_OUT = new Set(['_build', '_opam', '.git', 'node_modules']);

export class Content {
  readonly print = new Fingerprint(this);

  constructor(
    readonly bytes: Bytes,
    /** Not part of what is read: a `touch` changes no answer. */
    readonly modifiedAt = Date.now(),
  ) {}

  get digest(): string {
    return this.print.digest;
  }
}

/** What a kept value remembers of a content. It lets go of the bytes once it has their digest. */
export class Fingerprint {
  constructor(private source: Content | string) {}

  get digest(): string {
    if (typeof this.source !== 'string') this.source = digestOf(toBuffer(this.source.bytes));
    return this.source;
  }
}

export interface Listing {
  digest: string;
  /** The same for every path that leads to the folder. */
  inode: string;
  /** Subfolders end in a slash. A compiled file is listed only where it has no source, so building changes no listing. */
  names: string[];
  /** Those of them that are symbolic links. */
  links: string[];
}

/** Each method is one kind of read, and gives undefined where there is no such thing. */
export class Disk {
  readonly #seen = new LRUCache<string, { stats: Stats; settled: boolean; value: Content | Listing }>({
    maxSize: MOST_BYTES,
    sizeCalculation: ({ stats }) => stats.size + 512,
    // Otherwise the values that were derived from it would hold on to its bytes.
    dispose: ({ value }) => void value.digest,
  });

  stat(path: string): Stats | undefined {
    return unlessGone(() => statSync(path, QUIET));
  }

  kind(path: string): 'file' | 'folder' | 'special' | undefined {
    const stats = this.stat(path);
    return stats && (stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : 'special');
  }

  realPath(path: string): string {
    return realPath(path);
  }

  content(path: string): Content | undefined {
    const stats = this.stat(path);
    return stats?.isFile()
      ? this.#unlessSeen(path, stats, () => new Content(fromBuffer(readFileSync(path)), stats.mtimeMs))
      : undefined;
  }

  listing(folder: string): Listing | undefined {
    const stats = this.stat(folder);
    if (!stats?.isDirectory()) return undefined;
    return this.#unlessSeen(folder, stats, () => {
      const entries = readdirSync(folder, { withFileTypes: true });
      const all = new Set(entries.map(({ name }) => name));
      const names = entries.flatMap((entry) => {
        const { name } = entry;
        const target = entry.isSymbolicLink() ? this.stat(join(folder, name)) : entry;
        if (target?.isDirectory()) return LEFT_OUT.has(name) ? [] : [`${name}/`];
        return target && (name.endsWith('.v') || (name.endsWith('.vo') && !all.has(name.slice(0, -1)))) ? [name] : [];
      });
      const links = new Set(entries.flatMap((entry) => (entry.isSymbolicLink() ? entry.name : [])));
      return listingOf(
        `${stats.dev}:${stats.ino}`,
        names,
        names.filter((name) => links.has(basename(name))),
      );
    });
  }

  /** The one that counts, if there is any. */
  makefile(folder: string): Listing | undefined {
    const isFile = (name: string): boolean => this.kind(join(folder, name)) === 'file';
    return this.#names('makefile', folder, () => MAKEFILES.filter(isFile).slice(0, 1));
  }

  ocamlSources(folder: string): Listing | undefined {
    return this.#names('ocaml', folder, () => readdirSync(folder).filter((name) => OCAML_SOURCE.test(name)));
  }

  /** In the languages that Rocq extracts to. */
  programSources(folder: string): Listing | undefined {
    return this.#names('programs', folder, () => readdirSync(folder).filter((name) => PROGRAM_SOURCE.test(name)));
  }

  expectedOutputs(folder: string): Listing | undefined {
    return this.#names('expected', folder, () => readdirSync(folder).filter((name) => EXPECTED_OUTPUT.test(name)));
  }

  compiledFiles(folder: string): Listing | undefined {
    return this.#names('compiled', folder, () => readdirSync(folder).filter((name) => name.endsWith('.vo')));
  }

  #names(kind: string, folder: string, read: () => string[]): Listing | undefined {
    const stats = this.stat(folder);
    return stats?.isDirectory() ? this.#unlessSeen(`${kind} ${folder}`, stats, () => listingOf('', read())) : undefined;
  }

  /** A part of a file that is too large to be worth keeping. */
  slice(path: string, start: number, length: number): Buffer | undefined {
    const buffer = Buffer.alloc(length);
    const descriptor = unlessGone(() => openSync(path, 'r'));
    if (descriptor === undefined) return undefined;
    try {
      return buffer.subarray(0, readSync(descriptor, buffer, 0, length, start));
    } finally {
      closeSync(descriptor);
    }
  }

  #unlessSeen<T extends Content | Listing>(path: string, stats: Stats, read: () => T): T | undefined {
    const known = this.#seen.get(path);
    if (known?.settled && sameStats(known.stats, stats)) return known.value as T;
    const settled = Date.now() - stats.ctimeMs > (stats.ctimeMs % 1000 === 0 ? COARSE_GRAIN_MS : TIMESTAMP_GRAIN_MS);
    const value = unlessGone(read);
    if (value) this.#seen.set(path, { stats, settled, value });
    return value;
  }
}

/** A file can also go between its `stat` and its reading, as under `git checkout`. */
function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (NO_SUCH_FILE.test((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

export function listingOf(inode: string, names: string[], links: string[] = []): Listing {
  return { digest: [...names.sort(), ...links.sort()].join('\0'), inode, names, links };
}

export function sameStats(a: Stats, b: Stats): boolean {
  return a.ctimeMs === b.ctimeMs && a.mtimeMs === b.mtimeMs && a.size === b.size && a.ino === b.ino;
}

export function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  return `${ino}:${size}:${mtimeMs}:${ctimeMs}`;
}

/** The digest that Rocq's own `.glob` files use. */
export function digestOf(content: Buffer | string): string {
  return createHash('md5').update(content).digest('hex');
}
