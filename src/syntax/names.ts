// Finds a declaration by its name, and says which names come near an unknown one.

import { distance } from 'fastest-levenshtein';
import { Fault } from '../messages/fault.js';
import { declaredNames } from './declarations.js';
import { type Document, isAborted, type Item, type Proof } from './document.js';
import { VARIABLES } from './keywords.js';
import { lastPart, NAME } from './sentence.js';

/** Every name that an item declares, qualified by the modules around it. */
export function qualifiedNames(item: Item): string[] {
  return (item.names ??= readNames(item));
}

function readNames(item: Item): string[] {
  const saved = item.kind === 'proof' && /^(?:Save|Defined) ([^ .]+)/.exec(item.terminator?.code ?? '')?.[1];
  const modules = item.blocks.filter((block) => block.kind === 'Module').map((block) => block.name);
  return (saved ? [saved] : declaredNames(item.statement)).map((name) => [...modules, name].join('.'));
}

/** What replies call a proof, anonymous ones included. */
export function titleOf(proof: Proof): string {
  const { keyword, code } = proof.statement;
  return (
    qualifiedNames(proof)[0] ??
    (proof.program ? `obligation of ${proof.program}` : `(${keyword || code.split(' ')[0]})`)
  );
}

/** Whether `name` is `qualified`, or what is left of it without some leading modules. */
export function abbreviates(name: string, qualified: string): boolean {
  return qualified === name || qualified.endsWith(`.${name}`);
}

/** What the name could mean. A declaration that is no term outside its block counts only where nothing else does. */
export function declarationsNamed(document: Document, name: string): Item[] {
  const short = lastPart(name);
  const mentions = (item: Item): boolean =>
    item.statement.code.includes(short) || (item.kind === 'proof' && !!item.terminator?.code.includes(short));
  const mentioning = document.items
    .flatMap((item) => (item.kind === 'proof' && item.nested[0] ? [item, ...item.nested] : item))
    .filter(mentions);
  const matching = (test: (qualified: string) => boolean): Item[] =>
    mentioning.filter((item) => qualifiedNames(item).some(test));
  const inFile = matching((qualified) => abbreviates(name, qualified));
  // A name may also begin with the file's own logical name.
  const stem = /([^/]*)\.v$/.exec(document.source.file)?.[1] ?? '';
  const found = inFile.length > 0 ? inFile : matching((qualified) => abbreviates(`${stem}.${qualified}`, name));
  const tiers = [found.filter(isLastingTerm), found.filter(({ kind }) => kind === 'proof'), found];
  return tiers.find((tier) => tier.length > 0) ?? [];
}

function isLastingTerm(item: Item): boolean {
  if (item.kind === 'proof') return item.terminator?.keyword !== 'Abort';
  const { keyword } = item.statement;
  const local = item.blocks.at(-1)?.kind === 'Section' && (keyword === 'Let' || VARIABLES.has(keyword));
  return !local && !isDeclaredElsewhere(item) && !isInModuleType(item) && !/^(?:Section|Module|Ltac2?)$/.test(keyword);
}

/** `Coercion f : A >-> B` and `Canonical f` are about an `f` that is there already. */
function isDeclaredElsewhere({ statement: { keyword, code } }: Item): boolean {
  return /^(?:Coercion|Canonical)$/.test(keyword) && !code.includes(':=');
}

export function isInModuleType({ blocks }: Item): boolean {
  return blocks.some(({ opener }) => opener.head.rest.startsWith('Type '));
}

export function unknownName(document: Document, name: string): Fault {
  const near = nearest(name, document.proofs.flatMap(qualifiedNames), 5);
  return new Fault('unknown_name', { kind: 'unknownProof', path: document.source.file, name, nearest: near });
}

export function ambiguousName(name: string, found: readonly Item[]): Fault {
  const candidates = found.map((item) => ({ name: qualifiedNames(item)[0] ?? name, line: item.statement.line }));
  return new Fault('ambiguous_name', { kind: 'ambiguousName', name, candidates });
}

export function coversLine({ statement, sentences }: Item, line: number): boolean {
  return statement.line <= line && line <= statement.source.lineOf((sentences.at(-1) ?? statement).end - 1);
}

/** The number of slips between two names. Two swapped letters are one slip, and a missing qualifier half of one. */
function slips(wanted: string, candidate: string): number {
  const between = (a: string, b: string): number => {
    const edits = distance(a, b);
    return edits === 2 && isSwap(a, b) ? 1 : edits;
  };
  return Math.min(between(wanted, candidate), between(lastPart(wanted), lastPart(candidate)) + 0.5);
}

function isSwap(a: string, b: string): boolean {
  let at = 0;
  while (a[at] === b[at]) at++;
  return a.slice(0, at) + a.charAt(at + 1) + a.charAt(at) + a.slice(at + 2) === b;
}

/** Many modules share a last part, and among those the qualifier decides. */
export function nearest(wanted: string, candidates: Iterable<string>, count: number, mostSlips = Infinity): string[] {
  return [...new Set(candidates)]
    .map((name) => ({ name, slips: slips(wanted, name) }))
    .filter((entry) => entry.slips <= mostSlips)
    .sort((a, b) => a.slips - b.slips || distance(wanted, a.name) - distance(wanted, b.name))
    .slice(0, count)
    .map((entry) => entry.name);
}

/** Without those whose names end with their section, or are not the names of terms. */
export function itemsByName({ items, proofs }: Document): Map<string, Item> {
  const lasts = ({ statement: { keyword } }: Item): boolean =>
    !VARIABLES.has(keyword) && !/^(?:Let|Section|Module|Ltac2?)$/.test(keyword);
  const declaring = [...items, ...proofs].filter(
    (item) => lasts(item) && !isAborted(item) && !isDeclaredElsewhere(item),
  );
  return new Map(declaring.flatMap((item) => qualifiedNames(item).map((name) => [name, item] as const)));
}

/** A module with any other heading may be a functor, a module type or sealed. */
const PLAIN_MODULE = new RegExp(`^(?:Import |Export )?${NAME} ?\\.$`, 'u');

/** Whether the item is the `End` after which some of a module's declarations may have no name. */
export function endsHidingModule({ statement, blocks }: Item): boolean {
  const block = blocks.at(-1);
  return block?.closer === statement && block.kind === 'Module' && !PLAIN_MODULE.test(block.opener.head.rest);
}
