// Finds the library that a `Require` means, as Rocq does, among sources as well as compiled files.

import { delimiter, join } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Mapping } from '../messages/environment.js';
import { inSourceFolder, sourcesInRules } from '../project/dune-theory.js';
import { Evidence } from '../project/evidence.js';
import { nameParts } from '../project/flags.js';
import type { Toolchain } from '../project/toolchain.js';
import { type Found, walk } from '../project/walk.js';
import type { Import } from '../syntax/imports.js';
import { isName } from '../syntax/sentence.js';

export interface Provided {
  module: string[];
  /** Where the importer will look for the compiled file. */
  output: string;
  source?: string;
  /** Part of the toolchain, and not of any project. */
  installed?: boolean;
}

interface Index {
  evidence: Evidence;
  byStem: Map<string, Found[]>;
}

const indices = new LRUCache<string, Index>({ max: 1024 });

/** A view of load paths that looks at each folder once. */
export class LoadPaths {
  readonly #seen = new Map<string, Index>();

  /** `sourcesOf` gives the folder to list for one that is mapped. */
  constructor(private readonly sourcesOf = inSourceFolder) {}

  /** Every library that may be meant: one, unless the name is ambiguous. */
  resolve(wanted: Pick<Import, 'from' | 'name'>, loadPath: readonly Mapping[], evidence?: Evidence): Provided[] {
    const [from, name] = [nameParts(wanted.from ?? ''), nameParts(wanted.name)];
    const startsWith = (module: string[], parts: string[]): boolean =>
      parts.every((part, index) => module[index] === part);
    let partial: Provided[] = [];
    for (const mapping of loadPath.toReversed()) {
      const prefix = nameParts(mapping.name);
      const strict = wanted.from === undefined && mapping.flag === '-Q';
      const rooted = strict ? name : from;
      if (!startsWith(prefix, rooted.slice(0, prefix.length))) continue;
      const matches = this.#provided(mapping, name.at(-1) ?? '', evidence).filter(
        ({ module }) =>
          module.length >= from.length + name.length &&
          startsWith(module, from) &&
          startsWith(module.slice(-name.length), name),
      );
      const exact = matches.find(({ module }) => module.length === from.length + name.length);
      if (exact) return [exact];
      if (partial.length === 0 && !strict) partial = matches;
    }
    return partial;
  }

  all(mapping: Mapping): Provided[] {
    return [...this.#index(mapping).byStem.keys()].flatMap((stem) => this.#provided(mapping, stem));
  }

  #provided(mapping: Mapping, stem: string, evidence?: Evidence): Provided[] {
    const index = this.#index(mapping);
    evidence?.include(index.evidence);
    return (index.byStem.get(stem) ?? []).map(({ folders, name }) => ({
      module: [...nameParts(mapping.name), ...folders, stem],
      output: join(mapping.folder, ...folders, `${stem}.vo`),
      source: name.endsWith('.v') ? join(this.sourcesOf(mapping.folder), ...folders, name) : undefined,
    }));
  }

  #index(mapping: Mapping): Index {
    let index = this.#seen.get(mapping.folder);
    if (index) return index;
    const folder = this.sourcesOf(mapping.folder);
    const key = `${mapping.folder} ${folder}`;
    index = indices.get(key);
    if (!index?.evidence.holds()) indices.set(key, (index = indexOf(folder, folder !== mapping.folder)));
    this.#seen.set(mapping.folder, index);
    return index;
  }
}

/** With `byDune`, a file that a rule generates counts as a compiled file without a source. */
function indexOf(folder: string, byDune: boolean): Index {
  const index: Index = { evidence: new Evidence(), byStem: new Map() };
  const add = (found: Found): void => {
    const stem = found.name.replace(/\.vo?$/, '');
    const namesakes = index.byStem.get(stem) ?? [];
    if (!namesakes.some(({ folders }) => folders.join() === found.folders.join()))
      index.byStem.set(stem, [...namesakes, found]);
  };
  const all = [...walk(folder, isName, index.evidence)];
  all.forEach(add);
  for (const folders of byDune ? new Set([[], ...all.map((found) => found.folders)]) : [])
    for (const name of sourcesInRules(join(folder, ...folders), index.evidence)) add({ folders, name: `${name}o` });
  return index;
}

/** The load path that every file has. Rocq 9 also finds its standard library by short names, and under `Coq`. */
export function installedLoadPath({ library, version }: Toolchain): Mapping[] {
  const extra = (process.env.ROCQPATH ?? process.env.COQPATH ?? '').split(delimiter).filter(Boolean);
  const contributed = [join(library, 'user-contrib'), ...extra].map((folder): Mapping => ({
    flag: '-Q',
    folder,
    name: '',
  }));
  const [theories, stdlib] = [join(library, 'theories'), join(library, 'user-contrib', 'Stdlib')];
  const mapping = (folder: string, name: string): Mapping => ({ flag: '-R', folder, name });
  if (version.startsWith('8.')) return [mapping(theories, 'Coq'), ...contributed];
  return [mapping(stdlib, 'Coq'), mapping(theories, 'Corelib'), mapping(stdlib, 'Stdlib'), ...contributed];
}
