// A scratch folder that stands in for the tree on the load path. Interfaces lie only here, where no build can take one
// for the real thing.

import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Flags, Mapping } from '../messages/environment.js';
import { isWithin } from '../process/paths.js';

export class View {
  /** `outputs` are the compiled files that it replaces. */
  constructor(
    readonly folder: string,
    private readonly outputs: readonly string[],
  ) {}

  pathOf(path: string): string {
    return join(this.folder, path);
  }

  covers({ folder }: Mapping): boolean {
    return this.outputs.some((output) => isWithin(folder, output));
  }

  flags(flags: Flags): Flags {
    const moved = (mapping: Mapping): Mapping => ({ ...mapping, folder: this.pathOf(mapping.folder) });
    return { ...flags, loadPath: flags.loadPath.map((mapping) => (this.covers(mapping) ? moved(mapping) : mapping)) };
  }

  /** Makes its folders, which Rocq wants to find when it starts. */
  open(): void {
    for (const output of this.outputs) mkdirSync(dirname(this.pathOf(output)), { recursive: true });
  }

  /** Shows a file of the tree as it is. */
  link(path: string): void {
    if (!existsSync(path) || existsSync(this.pathOf(path))) return;
    mkdirSync(dirname(this.pathOf(path)), { recursive: true });
    symlinkSync(path, this.pathOf(path));
  }

  write(path: string, content: Buffer): void {
    writeFileSync(this.pathOf(path), content, { flag: 'wx' });
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
