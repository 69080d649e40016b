// Which of coqc's options rocq-lsp reads, and which it can be made to follow by a sentence.

import type { Flags } from './environment.js';

export const UNDERSTOOD = /^-(?:impredicative-set|indices-matter|type-in-type|allow-rewrite-rules|noinit|boot|w)$/;
/** rocq-lsp evaluates `native_compute` in the virtual machine, to the same value. */
const WITHOUT_EFFECT = /^-native-compiler$/;

/** The sentence that does what an option does. */
export function asSentence([flag, first = '', second = '']: string[]): string | undefined {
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

/** The options that rocq-lsp cannot be made to follow. */
export function ignoredOptions(flags: Flags): string[] {
  return flags.options.flatMap((option) =>
    UNDERSTOOD.test(option[0] ?? '') || WITHOUT_EFFECT.test(option[0] ?? '') || asSentence(option)
      ? []
      : [option.join(' ')],
  );
}
