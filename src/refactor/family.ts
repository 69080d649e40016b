// The names that Rocq derives from that of a declaration.

import type { Target } from '../index/uses.js';
import { mayOweObligations } from '../syntax/declarations.js';
import type { Item } from '../syntax/document.js';
import { TYPES } from '../syntax/keywords.js';
import { qualifiedNames } from '../syntax/names.js';
import { lastPart } from '../syntax/sentence.js';

/** The name and those derived from it, each as it would be with another `name`. */
export function familyOf(item: Item, old: string, name: string): Map<string, string> {
  const { keyword, source } = item.statement;
  const patterns = ['$'];
  const isType = TYPES.has(keyword) && new RegExp(`(?:^|\\bwith )${old}(?![\\w'])`).test(item.statement.head.rest);
  if (isType || /^(?:Function|Equations)$/.test(keyword)) patterns.push('$_ind', '$_rec', '$_rect', '$_sind');
  if (isType && !qualifiedNames(item).some((each) => lastPart(each) === `Build_${old}`)) patterns.push('Build_$');
  if (keyword === 'Function') patterns.push('$_equation');
  if (keyword === 'Equations') patterns.push('$_elim', '$_graph');
  const numbered = mayOweObligations(item.statement) ? source.bytes.match(/_(?:obligation|equation)_\d+/g) : undefined;
  patterns.push(...(numbered ?? []).map((suffix) => `$${suffix}`));
  return new Map(patterns.map((pattern) => [pattern.replace('$', old), pattern.replace('$', name)]));
}

export function sibling(path: Target, name: string): Target {
  return path.slice(0, path.lastIndexOf('.') + 1) + name;
}
