// Hands coqc's flags to rocq-lsp, which reads only some of them, and only from a project file.

import type { Flags } from '../messages/environment.js';
import { asSentence, UNDERSTOOD } from '../messages/lsp-options.js';
import { backtrackingOptions } from './prover.js';

/** A project file under which a document in its own folder gets the logical name `prefix` plus its own. */
export function projectFile(flags: Flags, prefix: string, spell: (folder: string) => string): string {
  const understood = [...flags.options.filter(([flag = '']) => UNDERSTOOD.test(flag)), ...backtrackingOptions(flags)];
  // coqc reads its load path before any warning becomes an error.
  if (backtrackingOptions(flags)[0]) understood.push(['-w', '-cannot-open-path']);
  return [
    ...flags.includes.map((folder) => `-I "${spell(folder)}"`),
    ...flags.loadPath.map(({ flag, folder, name }) => `${flag} "${spell(folder)}" "${name}"`),
    ...(prefix ? [`-Q . "${prefix}"`] : []),
    ...understood.flat().map((word) => `-arg "${word.replaceAll(' ', ',')}"`),
  ].join('\n');
}

export function preamble(flags: Flags): string[] {
  // Line wrapping would add spaces to goals, and from Rocq 9.1 on a deep term is cut short.
  return [
    'Set Printing Width 100000.',
    'Set Printing Depth 1000000.',
    ...flags.options.flatMap((option) => asSentence(option) ?? []),
  ];
}
