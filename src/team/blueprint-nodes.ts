// Gives each item of a source the declarations that Rocq has made from it, and its own status.

import type { Declaration, FileDeclarations } from '../declarations/tables.js';
import { lineOf } from '../declarations/written.js';
import type { BlueprintNode, ProofStatus } from '../messages/blueprint.js';
import type { Location } from '../messages/findings.js';
import { remember } from '../messages/remember.js';
import { type Document, isAborted, isModuleOrSection, isUnfinished, type Item } from '../syntax/document.js';
import { isSectionVariable, shortNamesOf } from '../syntax/effects.js';
import { coversLine, isInModuleType, qualifiedNames, titleOf } from '../syntax/names.js';
import { lastPart } from '../syntax/sentence.js';

const LONGEST_STATEMENT = 1200;

export type Failure = Pick<Location, 'line' | 'name'>;

/** What Rocq has made from one item, such as a type with its constructors, is one node. */
export interface Node extends Omit<BlueprintNode, 'uses' | 'names'> {
  item: Item;
  declarations: Declaration[];
  uses: Set<Node>;
}

/** `failures` name the proof that fails, if it is one. Without a table, nothing is checked. */
export function nodesOf(
  file: string,
  document: Document,
  table: FileDeclarations | undefined,
  failures: readonly Failure[],
): Node[] {
  const items = document.items.flatMap((item): Item[] => (item.kind === 'proof' ? [...item.nested, item] : [item]));
  const failing = new Set(failures.flatMap((failure) => culpritsOf(failure, items, table)));
  const fails = (item: Item): boolean => failing.has(item);
  const isOpen = (item: Item): boolean =>
    item.kind === 'proof' ? isUnfinished(item) : item.statement.keyword === 'Admit';
  const byItem = new Map<Item | undefined, Declaration[]>();
  for (const each of table?.declarations.filter(({ kind }) => kind !== 'module' && kind !== 'signature') ?? [])
    for (const item of each.item ? [each.item] : makersOf(each, document, (other) => isOpen(other) || fails(other)))
      remember(byItem, item, () => []).push(each);
  return items.flatMap((item): Node[] => {
    const { statement } = item;
    const declarations = (byItem.get(item) ?? []).toSorted((a, b) => Number(!a.item) - Number(!b.item));
    const isProof = item.kind === 'proof' || isOpen(item);
    const isTerm = !!qualifiedNames(item)[0] && !isModuleOrSection(item) && !isSectionVariable(item);
    if (isAborted(item) || !(declarations[0] ?? (fails(item) || isProof || (!table && isTerm)))) return [];
    const isAssumed = declarations.some(
      (each) => each.status === 'assumed' && (!!each.item || statement.keyword === 'Declare'),
    );
    let status: ProofStatus = table ? 'proved' : 'unchecked';
    if (isAssumed && !isProof && !isInModuleType(item)) status = 'axiom';
    if (isOpen(item)) status = 'admitted';
    if (fails(item)) status = 'broken';
    const name =
      item.kind === 'proof'
        ? titleOf(item)
        : (qualifiedNames(item)[0] ?? statement.code.slice(0, 40).replace(/\.$/, ''));
    const text =
      statement.text.length > LONGEST_STATEMENT ? `${statement.text.slice(0, LONGEST_STATEMENT)} …` : statement.text;
    const node = { name, file, line: statement.line, statement: text, isProof, status, item, declarations };
    if (!copiesModule(item) || fails(item) || !declarations[0]) return [{ ...node, uses: new Set() }];
    // Most users of a module need only a part of it.
    return declarations.map((each) => ({
      ...node,
      name: each.name,
      status: each.status === 'assumed' && !isInModuleType(item) ? 'axiom' : 'proved',
      declarations: [each],
      uses: new Set(),
    }));
  });
}

/** Of several items on a line, a command that fails is one that has declared nothing. */
function culpritsOf({ line, name }: Failure, items: readonly Item[], table?: FileDeclarations): Item[] {
  const there = items.filter((item) => coversLine(item, line));
  const named = there.filter((item) => item.kind === 'proof' && titleOf(item) === name);
  const isLost = (item: Item): boolean =>
    !isModuleOrSection(item) && !table?.declarations.some((each) => qualifiedNames(item).includes(each.name));
  const lost = there.filter(isLost);
  return [named, lost.filter((item) => qualifiedNames(item)[0]), lost].find((some) => some[0]) ?? there;
}

export function copiesModule({ statement: { keyword, head } }: Item): boolean {
  return /^(?:Module|Include)$/.test(keyword) || (keyword === 'Declare' && head.rest.startsWith('Module'));
}

/** For one that Rocq has named. The text does not say which obligation a script proves, so each gets all that it may. */
function makersOf(declaration: Declaration, document: Document, isOpen: (item: Item) => boolean): Item[] {
  const [short, { items }] = [lastPart(declaration.name), document];
  const [, program] = /^(.*)_obligation_\d+$/.exec(short) ?? [];
  const isAssumed = declaration.status === 'assumed';
  const obligations = program ? obligationsOf(program, items).filter((item) => isOpen(item) === isAssumed) : [];
  if (obligations[0]) return obligations;
  const module = declaration.name.slice(0, -short.length);
  const isStem = (item: Item): boolean =>
    !isModuleOrSection(item) &&
    shortNamesOf(item).some((name) => short.startsWith(`${name}_`) && qualifiedNames(item).includes(module + name));
  const line = lineOf(document, declaration);
  const own = items.findLast((item) => coversLine(item, line) && shortNamesOf(item).includes(short));
  return [own ?? items.findLast(isStem) ?? items.find((item) => coversLine(item, line)) ?? []].flat();
}

function obligationsOf(program: string, items: readonly Item[]): Item[] {
  const start = items.findIndex((item) => shortNamesOf(item).includes(program));
  return items
    .slice(Math.max(start, 0))
    .filter((item) => (item.kind === 'proof' ? item.program === program : item.statement.keyword === 'Admit'));
}
