// Draws up the graph of a build's declarations, from Rocq's tables and from what each proof term mentions.

import { hasErrors } from '../build/overlay.js';
import { type Declaration, type Id, ownerIn, pathIn, type Tables } from '../declarations/tables.js';
import type { Blueprint } from '../messages/blueprint.js';
import { Fault } from '../messages/fault.js';
import { remember } from '../messages/remember.js';
import { Document, type Item } from '../syntax/document.js';
import { shortNamesOf, speltIn } from '../syntax/effects.js';
import { AXIOMS, THEOREMS, VARIABLES } from '../syntax/keywords.js';
import { abbreviates, nearest, qualifiedNames } from '../syntax/names.js';
import { lastPart } from '../syntax/sentence.js';
import { copiesModule, type Failure, type Node, nodesOf } from './blueprint-nodes.js';

const MOST_THEOREMS = 12;

export async function graphOf(
  tables: Tables,
  files: readonly string[],
  failures: (file: string) => readonly Failure[],
  wanted: readonly string[],
): Promise<Pick<Blueprint, 'nodes' | 'theorems'>> {
  const statuses = await tables.build.run(files);
  const read = async (file: string): Promise<Node[]> => {
    const table = await tables.of(file);
    const document = table?.document ?? new Document(tables.build.bytesOf(file), file);
    return nodesOf(file, document, table, hasErrors(statuses.get(file)) ? failures(file) : []);
  };
  const nodes = (await Promise.all([...statuses.keys()].map(read))).flat();
  const mentioned = await link(tables, nodes);
  traceCopies(nodes);
  await linkToFailures(tables, nodes, mentioned);
  spread(nodes);
  await confirm(tables, nodes);
  spread(nodes);
  qualifyNamesakes(nodes);
  const main = wanted[0] ? wanted.map((name) => named(nodes, name)) : mainAmong(nodes);
  const assumed = await tables.assumptionsOf(main.flatMap(statedBy));
  const places = new Map(nodes.map((node, index) => [node, index]));
  const placeOf = (node: Node): number => places.get(node) ?? 0;
  const assumptionsOf = (node: Node): string[] | undefined => {
    const stated = statedBy(node);
    if (!stated[0] || stated.some((each) => !assumed.get(each))) return undefined;
    const found = stated.flatMap((each) => assumed.get(each) ?? []);
    const lost = [...coneOf(node)].filter(isLeftOut);
    return [
      ...new Set(found.map(({ path, check }) => [pathIn(path), check ?? []].flat().join(' '))),
      ...stated[0].within.map((module) => `the parameters of ${pathIn(module)}`),
      ...lost.map(({ name }) => `${name}, which fails`),
    ];
  };
  return {
    nodes: nodes.map(({ item, declarations, uses, ...node }) => ({
      ...node,
      names: [...declarations.map(({ path }) => path), ...(copiesModule(item) ? [] : qualifiedNames(item))],
      uses: [...uses].map(placeOf),
    })),
    theorems: [...new Set(main)].map((node) => ({ node: placeOf(node), assumptions: assumptionsOf(node) })),
  };
}

/**
 * A table lists what an opaque proof mentions only in a file that rests on something, so Rocq is asked about the rest.
 * Returns the globals that each node's terms mention.
 */
async function link(tables: Tables, nodes: readonly Node[]): Promise<Map<Node, Id[]>> {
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
  const globalsOf = (each: Declaration): Id[] => [
    ...(each.mentions ?? asked.get(each) ?? []),
    ...each.type.globals,
    ...(each.body?.globals ?? []),
  ];
  const mentioned = new Map(nodes.map((node) => [node, node.declarations.flatMap(globalsOf)]));
  for (const [node, ids] of mentioned)
    for (const id of ids.filter(ownerIn)) {
      const used = byId.get(id) ?? constructorAt(id);
      if (used && used !== node) node.uses.add(used);
    }
  return mentioned;
}

/**
 * A declaration that fails is left out of the build, where its users may have got an older namesake in its place. A name
 * that a checked term does not mention is only a variable there, unless the failure is a tactic or a notation.
 */
async function linkToFailures(
  { build: { graph } }: Tables,
  nodes: readonly Node[],
  mentioned: ReadonlyMap<Node, readonly Id[]>,
): Promise<void> {
  const lost = nodes.filter(isLeftOut);
  const imports = new Map<string, Promise<string[]>>();
  for (const node of lost[0] ? nodes : []) {
    const spelt = speltIn(node.item.sentences);
    const globals = new Set(mentioned.get(node)?.map((id) => lastPart(pathIn(id))));
    const mayBeMeant = ({ item }: Node): boolean => {
      const leavesNoTrace =
        node.status !== 'proved' || /^(?:Ltac2?|Notation|Abbreviation)$/.test(item.statement.keyword);
      return shortNamesOf(item).some((name) => spelt.has(name) && (leavesNoTrace || globals.has(name)));
    };
    for (const failure of lost.filter(mayBeMeant)) {
      const files = await remember(imports, node.file, async () =>
        (await graph.closure([await graph.unit(node.file)])).order.map(({ file }) => file),
      );
      if (failure.file === node.file ? failure.item.index < node.item.index : files.includes(failure.file))
        node.uses.add(failure);
    }
  }
}

/** A theorem may be stated together with others. */
function statedBy({ declarations, item }: Node): Declaration[] {
  const stated = declarations.filter(({ name }) => qualifiedNames(item).includes(name));
  return stated[0] ? stated : declarations.slice(0, 1);
}

/** What is finished, and mentions something that is not, at any remove, is only `relying`. */
function spread(nodes: readonly Node[]): void {
  const users = new Map<Node, Node[]>();
  for (const node of nodes) for (const used of node.uses) remember(users, used, () => []).push(node);
  const open = new Set(nodes.filter(({ status }) => status !== 'proved' && status !== 'axiom'));
  for (const node of open) for (const user of users.get(node) ?? []) open.add(user);
  for (const node of open) if (node.status === 'proved') node.status = 'relying';
}

/** Mentions do not show all that a sealed module or a functor rests on, so Rocq has the last word on what is proved. */
async function confirm(tables: Tables, nodes: readonly Node[]): Promise<void> {
  const namesOf = (isWanted: (node: Node) => boolean): Set<string> =>
    new Set(nodes.filter(isWanted).flatMap(({ item }) => shortNamesOf(item)));
  const byId = new Map(nodes.flatMap((node) => node.declarations.map(({ id }) => [id, node] as const)));
  const [axioms, proofs] = [namesOf(({ item }) => isAxiom(item)), namesOf(({ isProof }) => isProof)];
  // A copy that a functor or an `Include` has made is known by its short name.
  const isAdmitted = (id: Id): boolean => {
    const name = lastPart(pathIn(id));
    return !!ownerIn(id) && byId.get(id)?.status !== 'axiom' && (!axioms.has(name) || proofs.has(name));
  };
  const suspects = nodes.filter(({ status }) => status === 'proved');
  const isAtRisk = ({ origin }: Declaration): boolean =>
    origin.assumptions.some(({ path, check }) => !check && isAdmitted(path));
  const found = await tables.assumptionsOf(
    [...new Set(suspects.flatMap(({ declarations }) => declarations.filter(isAtRisk)))],
    isAdmitted,
  );
  for (const node of suspects)
    for (const declaration of node.declarations.filter(isAtRisk)) {
      const admitted = found.get(declaration)?.filter(({ check }) => !check);
      if (admitted?.length !== 0) node.status = admitted ? 'relying' : 'unchecked';
      for (const used of admitted?.flatMap(({ path }) => byId.get(path) ?? []) ?? [])
        if (used !== node) node.uses.add(used);
    }
}

/** What a functor or an `Include` has copied from an assumption is admitted if a proof of that short name is. */
function traceCopies(nodes: readonly Node[]): void {
  const open = nodes.filter(({ isProof, status }) => isProof && (status === 'admitted' || status === 'broken'));
  const axioms = new Set(nodes.flatMap(({ item }) => (isAxiom(item) ? shortNamesOf(item) : [])));
  for (const node of nodes.filter(({ item, status }) => status === 'axiom' && copiesModule(item))) {
    const name = lastPart(node.name);
    const [original, other] = open.filter(({ item }) => shortNamesOf(item).includes(name));
    if (node.item.statement.keyword !== 'Declare' && (original ?? !axioms.has(name))) node.status = 'admitted';
    if (node.status === 'admitted' && original && !other) node.uses.add(original);
  }
}

function isLeftOut({ status, declarations }: Node): boolean {
  return status === 'broken' && !declarations[0];
}

function isAxiom({ statement: { keyword } }: Item): boolean {
  return AXIOMS.has(keyword) || VARIABLES.has(keyword);
}

function qualifyNamesakes(nodes: readonly Node[]): void {
  const files = new Map<string, Set<string>>();
  for (const { name, file } of nodes) remember(files, name, () => new Set()).add(file);
  for (const node of nodes) {
    const [own] = node.declarations;
    if (own?.item && files.get(node.name)?.size !== 1) node.name = own.path;
  }
}

function named(nodes: readonly Node[], name: string): Node {
  const paths = ({ declarations, name: own }: Node): string[] => [own, ...declarations.map(({ path }) => path)];
  const [only, ...others] = nodes.filter((node) => paths(node).some((path) => abbreviates(name, path)));
  if (!only)
    throw new Fault('unknown_name', {
      kind: 'undeclared',
      inProject: true,
      name,
      nearest: nearest(
        name,
        nodes.flatMap((each) => (qualifiedNames(each.item)[0] ? each.name : [])),
        5,
      ),
    });
  if (!others[0]) return only;
  throw new Fault('ambiguous_name', {
    kind: 'ambiguousTheorem',
    name,
    paths: [only, ...others].map((each) => each.name),
  });
}

/** Those that no other uses: the ones called `Theorem` first, and then those that rest on most. */
function mainAmong(nodes: readonly Node[]): Node[] {
  const used = new Set(nodes.flatMap(({ uses }) => [...uses]));
  const tops = nodes.filter((node) => THEOREMS.has(node.item.statement.keyword) && !used.has(node));
  const theorems = tops.filter(({ item }) => item.statement.keyword === 'Theorem');
  return (theorems[0] ? theorems : tops)
    .map((node) => ({ node, size: coneOf(node).size }))
    .sort((a, b) => b.size - a.size)
    .slice(0, MOST_THEOREMS)
    .map(({ node }) => node);
}

function coneOf(node: Node): Set<Node> {
  const cone = new Set([node]);
  for (const { uses } of cone) for (const each of uses) cone.add(each);
  return cone;
}
