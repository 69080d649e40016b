// Says how the declarations of one revision differ from those of another.

import type { Finding } from '../messages/meaning.js';
import { remember } from '../messages/remember.js';
import { sectionsWithVariables } from '../syntax/document.js';
import { isInModuleType } from '../syntax/names.js';
import { lastPart } from '../syntax/sentence.js';
import type { Elaborated } from './elaborated.js';
import { isAnonymous, isIncidental, type Matching } from './matching.js';

export function compare(before: readonly Elaborated[], matching: Matching): Finding[] {
  const findings: Finding[] = [];
  const changes = new Map<string, Finding>();
  for (const old of before) {
    const now = matching.successors.get(old.path);
    const change = now && ownChange(old, now, matching);
    if (change) changes.set(now.path, change);
    if (isIncidental(old)) continue;
    if (!now) findings.push({ ...findingAt(old, 'removed'), before: statementOf(old) });
    else findings.push(...(change ? [change] : []), ...otherChanges(old, now));
  }
  for (const each of matching.added.filter((added) => !isIncidental(added))) {
    // Whatever a module type asks for is a premise of the functors over it.
    const isPremise =
      !!each.item && (each.assumed || each.item.statement.keyword === 'Include') && isInModuleType(each.item);
    const extendsOld =
      isPremise &&
      before.some(({ file, item }) => file === each.file && item?.blocks[0]?.name === each.item?.blocks[0]?.name);
    findings.push({ ...findingAt(each, extendsOld ? 'new_assumption' : 'added'), after: statementOf(each) });
  }
  return [...findings, ...consequences([...matching.successors.values()], changes)];
}

export function findingAt({ file, line, name }: Elaborated, kind: Finding['kind']): Finding {
  return { kind, file, line, name };
}

function moduleOfPath(path: string): string {
  return path.slice(0, path.lastIndexOf('.'));
}

function statementOf({ item, type }: Elaborated): string {
  return item?.statement.code ?? type.text;
}

function ownChange(old: Elaborated, now: Elaborated, matching: Matching): Finding | undefined {
  const sameType = matching.isSame(old.type, now.type);
  // A definition that was admitted had no body to differ from.
  if (sameType && (matching.isSame(old.body, now.body) || (old.assumed && old.item?.kind === 'proof')))
    return undefined;
  const sameText = !!old.item && statementOf(old) === statementOf(now);
  const premises = ({ type }: Elaborated): number => type.shape.split('forall').length;
  const restated =
    !sameType &&
    (!sameText ||
      (premises(old) !== premises(now) && [old, now].some(({ item }) => item && sectionsWithVariables(item)[0])));
  const shown = (each: Elaborated): string =>
    !sameText && each.item ? statementOf(each) : ((sameType ? each.body : each.type)?.text ?? statementOf(each));
  const [was, is] = sameType ? [old.body, now.body] : [old.type, now.type];
  const other = is?.globals.find((path) => !was?.globals.some((each) => matching.pathNow(each) === path));
  return {
    ...findingAt(now, restated ? 'statement_changed' : 'meaning_changed'),
    before: shown(old),
    after: shown(now),
    through: sameText && other && !restated ? [now.path, other] : [now.path],
  };
}

function otherChanges(old: Elaborated, now: Elaborated): Finding[] {
  const findings: Finding[] = [];
  const paths = { before: old.path, after: now.path };
  const [renamed, moved] = [
    lastPart(old.path) !== lastPart(now.path),
    moduleOfPath(old.path) !== moduleOfPath(now.path),
  ];
  if (renamed && !isAnonymous(old)) findings.push({ ...findingAt(now, 'renamed'), ...paths });
  if (moved) findings.push({ ...findingAt(now, 'moved'), ...paths });
  if (old.assumed !== now.assumed) findings.push(findingAt(now, now.assumed ? 'now_admitted' : 'proved'));
  return findings;
}

/** The claims that mention something changed, at any remove, each with its shortest way there. */
function consequences(kept: readonly Elaborated[], changes: ReadonlyMap<string, Finding>): Finding[] {
  const mentioners = new Map<string, Elaborated[]>();
  for (const each of kept)
    for (const path of new Set([...each.type.globals, ...(each.body?.globals ?? [])]))
      remember(mentioners, path, () => []).push(each);
  const chains = new Map([...changes].map(([path, cause]) => [path, { cause, through: [path] }]));
  const findings: Finding[] = [];
  for (const [path, { cause, through: rest }] of chains) {
    for (const each of mentioners.get(path) ?? []) {
      if (chains.has(each.path)) continue;
      const through = [each.path, ...rest];
      chains.set(each.path, { cause, through });
      if (each.kind === 'constant' && !each.body && !isIncidental(each))
        findings.push({ ...findingAt(each, 'meaning_changed'), before: cause.before, after: cause.after, through });
    }
  }
  return findings;
}
