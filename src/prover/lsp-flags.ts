// Hands coqc's flags to rocq-lsp, which reads only some of them, and only from a project file.

import type { Flags } from '../messages/environment.js';
import { backtrackingOptions } from './prover.js';

const UNDERSTOOD = /^-(?:impredicative-set|indices-matter|type-in-type|allow-rewrite-rules|noinit|boot|w)$/;
/** rocq-lsp evaluates `native_compute` in the virtual machine, to the same value. */
const WITHOUT_EFFECT = /^-native-compiler$/;

/** The sentence that does what an option does. */
function asSentence([flag, first = '', second = '']: string[]): string | undefined {
  const [name, value] = first.split(/=(.*)/);
  switch (flag) {
    case '-set':
      if (value === undefined || /^(?:true|false)$/.test(value))
        return `${value === 'false' ? 'Unset' : 'Set'} ${name}.`;
      return `Set ${name} ${/^\d+$/.test(value) ? value : `"${value.replaceAll('"', '""')}"`}.`;
    case '-unset':
      return `Unset ${first}.`;
    case '-require':
      return `Require ${first}.`;
    case '-ri':
    case '-require-import':
      return `Require Import ${first}.`;
    case '-re':
    case '-require-export':
      return `Require Export ${first}.`;
    case '-rifrom':
    case '-require-import-from':
      return `From ${first} Require Import ${second}.`;
    case '-allow-sprop':
      return 'Set Allow StrictProp.';
    case '-disallow-sprop':
      return 'Unset Allow StrictProp.';
    case '-mangle-names':
      return `Set Mangle Names. Set Mangle Names Prefix "${first}".`;
    default:
      return undefined;
  }
}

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

/** The options that rocq-lsp cannot be made to follow. */
export function ignoredOptions(flags: Flags): string[] {
  return flags.options.flatMap((option) =>
    UNDERSTOOD.test(option[0] ?? '') || WITHOUT_EFFECT.test(option[0] ?? '') || asSentence(option)
      ? []
      : [option.join(' ')],
  );
}
