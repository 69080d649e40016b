// All that goes into compiling one file in this checkout, summed up in a signature.

import type { Stats } from 'node:fs';
import { digestOf, stampOf } from '../files/disk.js';
import { fullName } from '../syntax/imports.js';
import { isTrackedByDune } from './dune.js';
import type { Links } from './graph.js';
import type { Unit } from './unit.js';

export interface Inputs {
  signature: string;

  /** The compiled files that must be there first, and that dune does not track. */
  foreign: Map<string, Stats>;
  /** Whether dune would notice a change to any of them, and to those of its imports. */
  tracked: boolean;
}

/** `source` is the file's digest, and `siblings` are the inputs of its imports in the same dune workspace. */
export function inputsOf(
  unit: Unit,
  source: string,
  links: Links,
  foreign: Map<string, Stats>,
  siblings: readonly Inputs[],
): Inputs {
  const { flags, module, toolchain, theory } = unit;
  const parts = [
    source,
    [theory ? flags : [flags.options, flags.includes], module, toolchain.library, toolchain.version],
    [...foreign.values()].map(stampOf),
    siblings.map(({ signature }) => signature),
    links.inputs,
    links.missing.map(fullName),
  ];
  return {
    signature: digestOf(JSON.stringify(parts)),

    foreign,
    tracked:
      !links.pluginLine &&
      siblings.every(({ tracked }) => tracked) &&
      [...foreign.keys()].every((path) => isTrackedByDune(unit, path)),
  };
}

export function changedAt({ foreign }: Inputs): number {
  return Math.max(0, ...[...foreign.values()].map(({ mtimeMs }) => mtimeMs));
}
