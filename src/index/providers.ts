// Which library, of those that a file could import, provides a module or declares a name.

import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Graph } from '../build/graph.js';
import { installedLoadPath, librariesIn, resolveLibrary } from '../build/load-path.js';
import type { Unit } from '../build/unit.js';
import { memoized, type Snapshot } from '../files/snapshot.js';
import type { Mapping } from '../messages/environment.js';
import { isWithin } from '../process/paths.js';
import { ABSTRACT_MODULE } from '../syntax/declarations.js';
import { Document, type Item } from '../syntax/document.js';
import { VARIABLES } from '../syntax/keywords.js';
import { abbreviates, qualifiedNames } from '../syntax/names.js';
import { isName, lastPart } from '../syntax/sentence.js';
import { encode } from '../syntax/source.js';

/** The standard library's tactics, which are notations or plugins' and so have no declaration to find. */
const TACTICS: Record<string, string> = {
  lia: 'Lia',
  nia: 'Lia',
  lra: 'Lra',
  nra: 'Lra',
  psatz: 'Psatz',
  ring: 'Arith',
  ring_simplify: 'Arith',
  field: 'Field',
  nsatz: 'Nsatz',
  btauto: 'Btauto',
  dependent: 'Program.Equality',
  extensionality: 'FunctionalExtensionality',
  setoid_rewrite: 'Setoid',
};
const MOST_PROVIDERS = 3;
const SHORTEST_NAME = 3;

/** A library, and what the name that was asked for is called once it is imported. */
export interface Provider {
  library: string;
  name: string;
  /** It is a project's, and not installed. */
  isOwn?: boolean;
  /** Whether the name is known to be a term's, and so no tactic. */
  isTerm?: boolean;
}

const installedProviders = memoized(
  (snapshot, _key, loadPath: Mapping[], name: string) => declaring(snapshot, loadPath, name),
  512,
);

/** The full name of an installed library, if there is one by that short name. */
export function installedLibrary(graph: Graph, { toolchain }: Unit, name: string): string | undefined {
  return resolveLibrary(graph.snapshot, { name }, installedLoadPath(toolchain))[0]?.module.join('.');
}

/** The libraries that declare `name`, the project's first. A very short one that `mayBeLocal` is taken to be so. */
export async function providersOf(
  graph: Graph,
  unit: Unit,
  name: string,
  { mayBeLocal = true, isTactic = false } = {},
): Promise<Provider[]> {
  if (mayBeLocal && name.length < SHORTEST_NAME) return [];
  const tactic = Object.hasOwn(TACTICS, name) && installedLibrary(graph, unit, TACTICS[name] ?? '');
  if (tactic) return [{ library: tactic, name }];
  const { snapshot } = graph;
  const installed = await installedProviders(
    snapshot,
    `${unit.toolchain.library} ${name}`,
    installedLoadPath(unit.toolchain),
    name,
  );
  const project = unit.flags.loadPath.filter(({ folder }) => !isWithin(unit.toolchain.library, folder));
  const makesCycle = async (source: string): Promise<boolean> =>
    (await graph.closure([await graph.unit(source)])).order.some(({ file }) => file === unit.file);
  const own = (await declaring(snapshot, project, name, makesCycle)).map((each) => ({ ...each, isOwn: true }));
  return [...own, ...installed].filter(({ isTerm }) => !isTactic || !isTerm).slice(0, MOST_PROVIDERS);
}

async function declaring(
  snapshot: Snapshot,
  loadPath: readonly Mapping[],
  name: string,
  excluded?: (source: string) => Promise<boolean>,
): Promise<Provider[]> {
  if (!name.split('.').every(isName)) return [];
  // Of two names for one file, the later is the current one.
  const bySource = new Map(
    librariesIn(snapshot, loadPath).flatMap(({ source, module }) => (source ? [[source, module.join('.')]] : [])),
  );
  const words = encode(name).split('.').slice(-2);
  const mayDeclare = declarationOf(words);
  const found: (Provider & { included: boolean })[] = [];
  let inFunctor = false;
  for (const [source, library] of bySource) {
    const bytes = (await yieldToEventLoop(snapshot.content(source)))?.bytes;
    if (!bytes || !words.some((word) => bytes.includes(word)) || !mayDeclare.test(bytes)) continue;
    const offer = offerOf(new Document(bytes), library, name);
    inFunctor ||= offer.inFunctor;
    if (offer.name && !(await excluded?.(source)))
      found.push({ library, name: offer.name, included: offer.included, isTerm: offer.isTerm });
  }
  return found
    .filter(({ included }) => !included || inFunctor)
    .sort((a, b) => a.name.length - b.name.length || a.library.length - b.library.length);
}

/** A quick test that spares parsing most files: they must have the name, or its module, where one is declared. */
function declarationOf(words: readonly string[]): RegExp {
  const [short, module] = words.toReversed();
  const member = `(?:[A-Z][a-z]+2?|with|[|{;]|:=)\\s*"?${short}`;
  return new RegExp(
    `(?:${member}${module ? `|Module\\s+(?:Export\\s+|Import\\s+)?${module}` : ''})(?![\\w'\\x80-\\xff])`,
  );
}

/**
 * What importing a library offers for a name. `Nat.add_comm` is declared in a functor, which offers nothing, and
 * `Nat` includes that functor: so a module that includes others is taken to have what some functor declares.
 */
function offerOf(
  { items }: Document,
  library: string,
  wanted: string,
): { name?: string; included: boolean; inFunctor: boolean; isTerm?: boolean } {
  const short = lastPart(wanted);
  const offer = { name: undefined as string | undefined, included: false, inFunctor: false };
  for (const item of items) {
    const { keyword, code } = item.statement;
    const modules = item.blocks.filter(({ kind }) => kind === 'Module');
    const abstract = modules.some(({ opener }) => ABSTRACT_MODULE.test(opener.code));
    const declared =
      code.includes(short) && !isSectionLocal(item) && namesOf(item).find((name) => lastPart(name) === short);
    const name = declared || (keyword === 'Include' && [...modules.map((module) => module.name), short].join('.'));
    if (declared && abstract) offer.inFunctor = true;
    if (!name || abstract || !abbreviates(wanted, `${library}.${name}`)) continue;
    if (declared) return { ...offer, name, included: false, isTerm: !/^(?:Ltac2?|Tactic|Elpi)$/.test(keyword) };
    if (name === wanted && modules.length > 0) Object.assign(offer, { name, included: true });
  }
  return offer;
}

function namesOf(item: Item): string[] {
  return /^Tactic Notation "(\w+)"/.exec(item.statement.code)?.slice(1) ?? qualifiedNames(item);
}

function isSectionLocal({ statement: { keyword }, blocks }: Item): boolean {
  const local = keyword === 'Let' || keyword === 'Ltac' || keyword === 'Notation' || VARIABLES.has(keyword);
  return keyword === 'Section' || (local && blocks.at(-1)?.kind === 'Section');
}
