// Draws up the graph of a build's declarations, from Rocq's tables and from what each proof term mentions.

import { hasErrors } from '../build/overlay.js';
import {
  type Declaration,
  type FileDeclarations,
  type Id,
  ownerIn,
  pathIn,
  type Tables,
} from '../declarations/tables.js';
import { lineOf } from '../declarations/written.js';
import type { Blueprint, BlueprintNode, ProofStatus } from '../messages/blueprint.js';
import { Fault } from '../messages/fault.js';
import { remember } from '../messages/remember.js';
import { Document, isAborted, isModuleOrSection, isUnfinished, type Item } from '../syntax/document.js';
import { isSectionVariable } from '../syntax/effects.js';
import { THEOREMS } from '../syntax/keywords.js';
import { abbreviates, coversLine, isInModuleType, nearest, qualifiedNames, titleOf } from '../syntax/names.js';

const MOST_THEOREMS = 12;
const LONGEST_STATEMENT = 1200;

/** What Rocq has made from one item, such as a type with its constructors, is one node. */
interface Node extends Omit<BlueprintNode, 'uses'> {
  item: Item;
  declarations: Declaration[];
  uses: Set<Node>;
}

/** `failures` are the lines of a file at which a proof or a command fails. */
export async function graphOf(
  tables: Tables,
  files: readonly string[],
  failures: (file: string) => readonly number[],
  wanted: readonly string[],
): Promise<Pick<Blueprint, 'nodes' | 'theorems'>> {
  const statuses = await tables.build.run(files);
  const read = async (file: string): Promise<Node[]> => {
    const table = await tables.of(file);
    const document = table?.document ?? new Document(tables.build.bytesOf(file), file);
    return nodesOf(file, document, table, hasErrors(statuses.get(file)) ? failures(file) : []);
  };
  const nodes = (await Promise.all([...statuses.keys()].map(read))).flat();
  await link(tables, nodes);
  spread(nodes);
  const main = wanted[0] ? wanted.map((name) => named(nodes, name)) : mainAmong(nodes);
  const assumed = await tables.assumptionsOf(main.flatMap(({ declarations: [first] }) => first ?? []));
  const places = new Map(nodes.map((node, index) => [node, index]));
  const placeOf = (node: Node): number => places.get(node) ?? 0;
  return {
    nodes: nodes.map(({ item: _, declarations: _all, uses, ...node }) => ({ ...node, uses: [...uses].map(placeOf) })),
    theorems: [...new Set(main)].map((node) => ({
      node: placeOf(node),
      assumptions:
        node.declarations[0] &&
        assumed.get(node.declarations[0])?.map(({ path, check }) => [pathIn(path), check ?? []].flat().join(' ')),
    })),
  };
}

function nodesOf(
  file: string,
  document: Document,
  table: FileDeclarations | undefined,
  failures: readonly number[],
): Node[] {
  const byItem = new Map<Item | undefined, Declaration[]>();
  for (const each of table?.declarations ?? []) {
    const line = lineOf(document, each);
    remember(byItem, each.item ?? document.items.find((item) => coversLine(item, line)), () => []).push(each);
  }
  return document.items.flatMap((item): Node[] => {
    const { statement } = item;
    const all = byItem.get(item)?.filter(({ kind }) => kind !== 'module' && kind !== 'signature') ?? [];
    const declarations = [...all.filter((each) => each.item), ...all.filter((each) => !each.item)];
    const fails = failures.some((line) => coversLine(item, line));
    const isProof = item.kind === 'proof';
    const isTerm = isProof || (!!qualifiedNames(item)[0] && !isModuleOrSection(item) && !isSectionVariable(item));
    if (isAborted(item) || (!declarations[0] && !fails && !(table ? isProof : isTerm))) return [];
    const isAssumed = declarations.some(({ status, within }) => status === 'assumed' && !within[0]);
    let status: ProofStatus = table ? 'proved' : 'unchecked';
    if (isAssumed && !isInModuleType(item)) status = isProof || statement.keyword === 'Admit' ? 'admitted' : 'axiom';
    if (isProof && isUnfinished(item)) status = 'admitted';
    if (fails) status = 'broken';
    const name = isProof ? titleOf(item) : (qualifiedNames(item)[0] ?? `(${statement.keyword})`);
    const text =
      statement.text.length > LONGEST_STATEMENT ? `${statement.text.slice(0, LONGEST_STATEMENT)} …` : statement.text;
    return [
      { name, file, line: statement.line, statement: text, isProof, status, item, declarations, uses: new Set() },
    ];
  });
}

/** A table lists what an opaque proof mentions only in a file that rests on something, so Rocq is asked about the rest. */
async function link(tables: Tables, nodes: readonly Node[]): Promise<void> {
  const unlisted = nodes
    .flatMap(({ declarations }) => declarations)
    .filter(({ mentions, proof, status, withProofs }) => !mentions && status !== 'assumed' && (proof || !!withProofs));
  const asked = await tables.ask(unlisted, ({ inspector, entries }, some) =>
    Promise.all(
      some.map(async (each) => {
        const paths = await inspector.mentionsOf(entries.get(each.path)?.reference ?? each.path);
        return [each, paths?.map(each.origin.idOf)] as const;
      }),
    ),
  );
  const byId = new Map<Id, Node>(nodes.flatMap((node) => node.declarations.map(({ id }) => [id, node] as const)));
  const byName = new Map(
    nodes.flatMap((node) => qualifiedNames(node.item).map((name) => [`${node.file} ${name}`, node] as const)),
  );
  // A constructor has no row of its own.
  const constructorAt = (id: Id): Node | undefined => {
    const parts = pathIn(id).split('.');
    return parts.map((_, at) => byName.get(`${ownerIn(id)} ${parts.slice(at).join('.')}`)).find(Boolean);
  };
  for (const node of nodes)
    for (const each of node.declarations) {
      const ids = [...(each.mentions ?? asked.get(each) ?? []), ...each.type.globals, ...(each.body?.globals ?? [])];
      for (const id of ids.filter(ownerIn)) {
        const used = byId.get(id) ?? constructorAt(id);
        if (used && used !== node) node.uses.add(used);
      }
    }
}

/** What is finished, and mentions something that is not, at any remove, is only `relying`. */
function spread(nodes: readonly Node[]): void {
  const users = new Map<Node, Node[]>();
  for (const node of nodes) for (const used of node.uses) remember(users, used, () => []).push(node);
  const open = new Set(nodes.filter(({ status }) => status !== 'proved' && status !== 'axiom'));
  for (const node of open) for (const user of users.get(node) ?? []) open.add(user);
  for (const node of open) if (node.status === 'proved') node.status = 'relying';
}

function named(nodes: readonly Node[], name: string): Node {
  const paths = ({ declarations, name: own }: Node): string[] => [own, ...declarations.map(({ path }) => path)];
  const [only, ...others] = nodes.filter((node) => paths(node).some((path) => abbreviates(name, path)));
  if (!only)
    throw new Fault('unknown_name', {
      kind: 'undeclared',
      name,
      nearest: nearest(
        name,
        nodes.map((each) => each.name),
        5,
      ),
    });
  if (!others[0]) return only;
  const candidates = [only, ...others].map((each) => ({
    name: each.declarations[0]?.path ?? each.name,
    line: each.line,
  }));
  throw new Fault('ambiguous_name', { kind: 'ambiguousName', name, candidates });
}

/** Those that no other uses: the ones called `Theorem` first, and then those that rest on most. */
function mainAmong(nodes: readonly Node[]): Node[] {
  const used = new Set(nodes.flatMap(({ uses }) => [...uses]));
  const tops = nodes.filter((node) => THEOREMS.has(node.item.statement.keyword) && !used.has(node));
  const theorems = tops.filter(({ item }) => item.statement.keyword === 'Theorem');
  const sizeOf = (node: Node): number => {
    const cone = new Set([node]);
    for (const { uses } of cone) for (const each of uses) cone.add(each);
    return cone.size;
  };
  return (theorems[0] ? theorems : tops)
    .map((node) => ({ node, size: sizeOf(node) }))
    .sort((a, b) => b.size - a.size)
    .slice(0, MOST_THEOREMS)
    .map(({ node }) => node);
}
