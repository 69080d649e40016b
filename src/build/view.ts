// A scratch folder that stands in for the tree on the load path. Interfaces and trial builds lie only here, where no
// build can take one for the real thing.

import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Snapshot } from '../files/snapshot.js';
import type { Flags, Mapping } from '../messages/environment.js';
import { isWithin } from '../process/paths.js';
import { inBuildFolder } from '../project/dune-theory.js';
import { toBuffer } from '../syntax/source.js';
import type { Links } from './graph.js';
import { librariesIn } from './load-path.js';
import type { Unit } from './unit.js';

export class View {
  readonly #opened = new Set<string>();

  constructor(
    readonly folder: string,
    /** Whether it replaces the libraries of a mapping. */
    readonly covers: (mapping: Mapping) => boolean,
  ) {}

  pathOf(path: string): string {
    return join(this.folder, path);
  }

  flags(flags: Flags): Flags {
    const moved = (mapping: Mapping): Mapping => ({ ...mapping, folder: this.pathOf(mapping.folder) });
    return { ...flags, loadPath: flags.loadPath.map((mapping) => (this.covers(mapping) ? moved(mapping) : mapping)) };
  }

  /** The unit as it is compiled here. */
  unit(unit: Unit): Unit {
    return { ...unit, flags: this.flags(unit.flags), output: this.pathOf(unit.output) };
  }

  /** Shows all that the unit reads, but for the project files that it imports. */
  open(snapshot: Snapshot, { flags, theory }: Unit, { inputs, generated }: Links): void {
    this.#openLoadPath(snapshot, flags.loadPath);
    for (const path of [...Object.keys(inputs), ...generated.map(({ output }) => output)]) {
      const bytes = snapshot.content(path)?.bytes;
      const places =
        theory && path in inputs && isWithin(theory.workspace, path) ? [inBuildFolder(theory.workspace, path)] : [];
      if (bytes !== undefined) for (const place of [path, ...places]) this.write(place, toBuffer(bytes));
    }
  }

  /** Makes the folders of a load path, which Rocq wants to find when it starts, and shows the libraries that have no source. */
  #openLoadPath(snapshot: Snapshot, loadPath: readonly Mapping[]): void {
    for (const mapping of loadPath) {
      if (!this.covers(mapping) || this.#opened.has(mapping.folder)) continue;
      this.#opened.add(mapping.folder);
      const libraries = librariesIn(snapshot, [mapping]);
      for (const folder of new Set([mapping.folder, ...libraries.map(({ output }) => dirname(output))]))
        mkdirSync(this.pathOf(folder), { recursive: true });
      for (const { source, output } of libraries) if (!source) this.link(output);
    }
  }

  /** Shows a file as it is in the tree, or at `target`. */
  link(path: string, target = path): void {
    if (!existsSync(target) || existsSync(this.pathOf(path))) return;
    mkdirSync(dirname(this.pathOf(path)), { recursive: true });
    symlinkSync(target, this.pathOf(path));
  }

  /** What is there already stays: it may be a link into the tree. */
  write(path: string, content: Buffer): void {
    if (existsSync(this.pathOf(path))) return;
    mkdirSync(dirname(this.pathOf(path)), { recursive: true });
    writeFileSync(this.pathOf(path), content, { flag: 'wx' });
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
