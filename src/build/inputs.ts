// All that goes into compiling one file. Its signature in this checkout and its keys in the store both come from here.

import type { Stats } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import { digestOf, stampOf } from '../files/disk.js';
import { memoized, type Snapshot } from '../files/snapshot.js';
import { isWithin } from '../process/paths.js';
import { inSourceFolder } from '../project/dune-theory.js';
import { type Ingredients, sha256, storeKeyOf } from '../store/key.js';
import { fullName } from '../syntax/imports.js';
import { type Bytes, toBuffer } from '../syntax/source.js';
import type { Graph, Links } from './graph.js';
import { fingerprintOf } from './object-file.js';
import { holdsElpiCode, sourceOf } from './source.js';
import type { Unit } from './unit.js';
import { workingFolderOf } from './working-folder.js';

export interface Imported {
  /** The paths of the compiled files that it loads: the project's, then other libraries, then plugins. */
  compiled: string[];
  /** Those of them that must be there first, and that dune does not track. */
  foreign: Map<string, Stats>;
  /** The inputs of its imports in the same dune workspace, which are not built first. */
  siblings: Inputs[];
  /** The store's keys for the project files that it imports. They are costly, and most calls compile nothing. */
  keys: () => (string | undefined)[];
}

export class Inputs {
  readonly signature: string;
  /** Whether dune would notice a change to any of them, and to those of its imports. */
  readonly tracked: boolean;
  #ingredients?: { value?: Ingredients };

  constructor(
    private readonly graph: Graph,
    readonly unit: Unit,
    readonly links: Links,
    readonly imported: Imported,
  ) {
    const { flags, toolchain, theory, file } = unit;
    const { foreign, siblings } = imported;
    const parts = [
      graph.source(file).digest,
      recipe(unit, links),
      [theory ? flags : flags.includes, toolchain.library],
      [...foreign.values()].map(stampOf),
      siblings.map(({ signature }) => signature),
      links.missing.map(fullName),
    ];
    this.signature = digestOf(JSON.stringify(parts));
    this.tracked =
      !links.pluginLine &&
      siblings.every(({ tracked }) => tracked) &&
      [...foreign.keys()].every((path) => isTrackedByDune(unit, path));
  }

  /** When the newest of the foreign compiled files was written. */
  get changedAt(): number {
    return Math.max(0, ...[...this.imported.foreign.values()].map(({ mtimeMs }) => mtimeMs));
  }

  /** For its own text or another, once its imports are built. Undefined if it rests on something that cannot be named. */
  key(text?: Bytes, reader?: Snapshot): string | undefined {
    const all = this.#read(reader);
    return all && storeKeyOf(text === undefined ? all : { ...all, source: sha256(toBuffer(text)) });
  }

  /** For what Rocq prints when a Makefile's test loads the file. */
  testKey(reader?: Snapshot): string | undefined {
    const key = this.key(undefined, reader);
    return key && sha256(`test ${key}`);
  }

  /** The proofs of its imports do not count, and so neither do their keys; `plugins` are those that any of them loads. */
  interfaceKey(text: string, plugins: readonly string[]): string | undefined {
    const all = this.#read();
    const imports = plugins.map((path) => digestAt(this.graph.snapshot.unrecorded(), path) ?? '');
    return all && storeKeyOf({ ...all, source: sha256(`interface ${text}`), imports });
  }

  #read(reader = this.graph.snapshot.unrecorded()): Ingredients | undefined {
    return (this.#ingredients ??= { value: ingredientsOf(reader, this) }).value;
  }
}

/** What can be said of a file's other inputs before anything is built. `original` renames the paths of a copy. */
export function recipe(unit: Unit, links: Links, original = (path: string): string => path): unknown[] {
  return [
    unit.toolchain.version,
    unit.flags.options.map((words) => words.map(original)),
    unit.module,
    links.units.map((link) => original(link.unit.file)),
    links.prebuilt.map(original),
    Object.entries(links.inputs).map(([path, content]) => [original(path), content]),
  ];
}

/** Sums up what goes into compiling a file, but for the content of its imports. */
export async function recipeOf(
  graph: Graph,
  file: string,
  original?: (path: string) => string,
): Promise<string | undefined> {
  const digest = graph.snapshot.content(file)?.digest;
  if (!digest) return undefined;
  const unit = await graph.unit(file);
  const links = await graph.links(unit);
  return JSON.stringify([digest, ...recipe(unit, links, original), unsourcedInputs(graph.snapshot, unit, links)]);
}

/** The content of what a copy of the tree may have otherwise, although no import names its source. */
export function unsourcedInputs(
  snapshot: Snapshot,
  unit: Unit,
  { prebuilt, generated, pluginLine, inputs }: Links,
): unknown[] {
  const isOwn = (path: string): boolean => !isWithin(unit.toolchain.library, path);
  const folders = pluginLine ? unit.flags.includes.map(inSourceFolder).filter(isOwn) : [];
  const plugins = [
    ...folders.flatMap((folder) => snapshot.ocamlSources(folder).map((name) => join(folder, name))),
    ...((pluginLine && unit.plan?.plugins.flatMap((plugin) => plugin.inputs)) || []),
  ];
  const named = [unit.file, ...Object.keys(inputs)].flatMap((path) => sourceOf(snapshot, path)?.paths ?? []);
  return [
    prebuilt.filter(isOwn).map((path) => fingerprintOf(snapshot, path)),
    // Only running dune's rules shows what they give, so in another folder that counts as a change.
    generated.map(({ output }) => output),
    // What a build generates there, as from a `.mlg`, is in one tree and not yet in the other.
    [...new Set(plugins)]
      .filter((path) => !path.endsWith('.ml') || !snapshot.kind(`${path}g`))
      .map((path) => snapshot.content(path)?.digest),
    Object.values(workingFolderOf(snapshot, unit, named).files),
  ];
}

/**
 * Names a file's entry in a remote store before any of its imports is built, so that all can be asked for at once. The
 * entry then counts only under its own key. `imports` are the lookup keys of the project's files that it imports.
 */
export function lookupKeyOf(
  snapshot: Snapshot,
  unit: Unit,
  links: Links,
  imports: (string | undefined)[],
): string | undefined {
  const all = ingredientsOf(snapshot, { unit, links, imported: { keys: () => imports, compiled: links.prebuilt } });
  return all && storeKeyOf({ ...all, source: sha256(`lookup ${all.source}`) });
}

function ingredientsOf(
  snapshot: Snapshot,
  { unit, links, imported }: { unit: Unit; links: Links; imported: Pick<Imported, 'keys' | 'compiled'> },
): Ingredients | undefined {
  const { file, flags, home, module, toolchain } = unit;
  const source = digestAt(snapshot, file);
  const prelude = fingerprintOf(snapshot, join(toolchain.library, 'theories', 'Init', 'Prelude.vo'));
  const imports = imported.keys();
  const compiled = imported.compiled.map((path) => (path.endsWith('.vo') ? fingerprintOf : digestAt)(snapshot, path));
  const unknownPlugin = links.pluginLine !== undefined && !imported.compiled.some((path) => path.endsWith('.cmxs'));
  const inputs = Object.keys(links.inputs);
  const mayReadMore = (path: string): boolean => {
    const content = snapshot.content(path);
    return !content || holdsElpiCode(content.bytes);
  };
  const unknown = unknownPlugin || links.missing[0] || [file, ...inputs].some(mayReadMore);
  if (unknown || !source || !prelude || !isWhole(imports) || !isWhole(compiled)) return undefined;

  const named = [file, ...inputs].flatMap((path) => sourceOf(snapshot, path)?.paths ?? []);
  const files = [...inputs, ...Object.keys(workingFolderOf(snapshot, unit, named).files)];
  return {
    source,
    files: files.map((path) => [relative(home, path), digestAt(snapshot, path)]),
    module,
    options: flags.options.map((words) => words.map((word) => (isAbsolute(word) ? relative(home, word) : word))),
    loadPath: flags.loadPath.map(({ flag, name }) => [flag, name]),
    toolchain: [toolchain.version, prelude],
    imports,
    compiled,
  };
}

function isWhole(values: (string | undefined)[]): values is string[] {
  return !values.includes(undefined);
}

const digestAt = memoized((snapshot, path) => {
  const content = snapshot.content(path);
  return content && sha256(toBuffer(content.bytes));
});

/** The standard library, and under `-boot` the installed theories, which dune then maps itself. */
function isTrackedByDune({ toolchain: { library }, flags }: Unit, path: string): boolean {
  return isWithin(flags.options.some(([flag]) => flag === '-boot') ? library : join(library, 'theories'), path);
}
