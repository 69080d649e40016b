// Finds a declaration by its name, and says which names come near an unknown one.

import { distance } from 'fastest-levenshtein';
import { Fault } from '../messages/fault.js';
import { declaredNames } from './declarations.js';
import type { Document, Item, Proof } from './document.js';
import { lastPart } from './sentence.js';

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
  const { keyword } = proof.statement;
  return qualifiedNames(proof)[0] ?? (proof.program ? `obligation of ${proof.program}` : `(${keyword})`);
}

/** Whether `name` is `qualified`, or what is left of it without some leading modules. */
export function abbreviates(name: string, qualified: string): boolean {
  return qualified === name || qualified.endsWith(`.${name}`);
}

export function proofsNamed(document: Document, name: string): Proof[] {
  const short = lastPart(name);
  const mentioning = document.proofs.filter(
    (proof) => proof.statement.code.includes(short) || proof.terminator?.code.includes(short),
  );
  const matching = (test: (qualified: string) => boolean): Proof[] =>
    mentioning.filter((proof) => qualifiedNames(proof).some(test));
  const inFile = matching((qualified) => abbreviates(name, qualified));
  // A name may also begin with the file's own logical name.
  const stem = /([^/]*)\.v$/.exec(document.source.file)?.[1] ?? '';
  const found = inFile.length > 0 ? inFile : matching((qualified) => abbreviates(`${stem}.${qualified}`, name));
  const kept = found.filter((proof) => proof.terminator?.keyword !== 'Abort');
  return kept.length > 0 ? kept : found;
}

/** `line` decides between proofs of one name. */
export function findProof(document: Document, name: string, line?: number): Proof {
  const found = proofsNamed(document, name);
  const [only] = found.length > 1 && line ? found.filter((proof) => coversLine(proof, line)) : found;
  if (only && (found.length === 1 || line)) return only;
  if (found.length > 0) {
    const candidates = found.map((proof) => ({ name: titleOf(proof), line: proof.statement.line }));
    throw new Fault('ambiguous_name', { kind: 'ambiguousName', name, candidates });
  }
  const other = document.items.find((item) => qualifiedNames(item).some((known) => abbreviates(name, known)));
  if (other) throw new Fault('unknown_name', { kind: 'noScript', name, line: other.statement.line });
  const near = nearest(name, document.proofs.flatMap(qualifiedNames), 5);
  throw new Fault('unknown_name', { kind: 'unknownProof', path: document.source.file, name, nearest: near });
}

/** Any declaration of that name, with a proof or without. */
export function findItem(document: Document, name: string): Item {
  const declares = (item: Item): boolean => qualifiedNames(item).some((known) => abbreviates(name, known));
  return (proofsNamed(document, name).length === 0 && document.items.find(declares)) || findProof(document, name);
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
