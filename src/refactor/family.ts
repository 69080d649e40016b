// The names that Rocq or a plugin derives from that of a declaration.

import type { FileDeclarations } from '../declarations/tables.js';
import type { Target } from '../declarations/uses.js';
import { lastPart } from '../syntax/sentence.js';

/**
 * The short name of `path` and those generated from it, each as it would be with another `name`. A generated name
 * belongs to the longest written one that it contains: `tree_list_ind` to `tree_list`, and not to `tree`.
 */
export function familyOf(table: FileDeclarations | undefined, path: Target, name = ''): Map<string, string> {
  const old = lastPart(path);
  const all = table?.declarations ?? [];
  const written = new Set(all.flatMap((each) => (each.item ? [lastPart(each.path)] : [])));
  const holds = (whole: string, part: string): boolean => `_${whole}_`.includes(`_${part}_`);
  const longer = [...written].filter((each) => each !== old && holds(each, old));
  const derived = all
    .map((each) => lastPart(each.path))
    .filter((each, index) => all[index]?.path === sibling(path, each) && !written.has(each))
    .filter((each) => holds(each, old) && !longer.some((other) => holds(each, other)));
  return new Map([old, ...derived].map((each) => [each, `_${each}_`.replace(`_${old}_`, `_${name}_`).slice(1, -1)]));
}

export function sibling(path: Target, name: string): Target {
  return path.slice(0, path.lastIndexOf('.') + 1) + name;
}
