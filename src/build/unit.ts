// A source file, with how it is compiled.

import type { Flags } from '../messages/environment.js';
import type { Reason } from '../messages/remarks.js';
import { isWithin } from '../process/paths.js';
import type { Theory } from '../project/dune-theory.js';
import type { Root } from '../project/root.js';
import type { Toolchain } from '../project/toolchain.js';
import { isName } from '../syntax/sentence.js';
import type { MakePlan } from '../build-systems/make/learning.js';

export interface Unit {
  file: string;
  root: Root;
  toolchain: Toolchain;
  flags: Flags;
  /** The flags with which its Makefile compiles it once more. */
  alsoWith: Flags[];
  module: string[];
  output: string;
  /** The folder in which its build compiles it. */
  home: string;
  /** Whether the project's own build compiles it. */
  listed: boolean;
  /** Whether that build also compiles it to native code. */
  native: boolean;
  /** Present if its flags come from a Makefile, or would if that worked. */
  plan?: MakePlan;
  /** Why that Makefile gives none. */
  obstacle?: Reason;
  /** Present if dune builds it. */
  theory?: Theory;
}

/** Rocq leaves a folder whose name is no identifier off the load path, and names a file in it by its stem alone. */
export function compiledName({ module }: Unit): string[] {
  return module.every(isName) ? module : module.slice(-1);
}

export function globBeside({ output }: Pick<Unit, 'output'>): string {
  return output.replace(/vo$/, 'glob');
}

/** Without the build system, and without the flags by which that leads to its own toolchain's libraries. */
export function withToolchain(unit: Unit, toolchain: Toolchain): Unit {
  const { root, flags } = unit;
  return {
    ...unit,
    toolchain,
    root: { ...root, settings: { ...root.settings, backend: 'auto' } },
    flags: {
      includes: [],
      loadPath: flags.loadPath.filter(({ folder }) => !isWithin(unit.toolchain.library, folder)),
      options: flags.options.filter(([flag]) => flag !== '-boot'),
    },
    native: false,
    plan: undefined,
    theory: undefined,
  };
}
