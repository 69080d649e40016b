// A source file, with how it is compiled.

import type { Flags } from '../messages/environment.js';
import type { Theory } from '../project/dune-theory.js';
import type { Root } from '../project/root.js';
import type { Toolchain } from '../project/toolchain.js';

export interface Unit {
  file: string;
  root: Root;
  toolchain: Toolchain;
  flags: Flags;
  module: string[];
  output: string;
  /** Present if dune builds it. */
  theory?: Theory;
}
