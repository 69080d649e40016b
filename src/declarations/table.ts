// The table of one compiled file: all that it declares, whoever wrote it, as Rocq describes it.

import { type Customisation, customisedAmong } from '../questions/extraction.js';
import { type Described, INSPECTION_SETTINGS } from '../questions/inspector.js';
import { isUnder, lastPart } from '../syntax/sentence.js';
import { type Contents, type Entry, hidesMembers, type Library, PARAMETER } from './contents.js';

/** Part of the key in the store, so a table is never read by code that would have made another. */
export const TABLE_FORMAT = 3;

export interface Row extends Described, Pick<Entry, 'kind' | 'path' | 'within'> {
  /** The globals in its type and body, proofs included. They are listed only in a file that rests on something. */
  mentions?: string[];
  /** Whether it is a module whose signature hides members of its own. */
  hides?: boolean;
}

/** An axiom, an admitted lemma, or with `check` something that was declared while a check of the kernel was off. */
export interface Assumption {
  path: string;
  /** In Rocq's words. */
  check?: string;
}

export interface Table {
  rows: Row[];
  /** What any of the rows rests on. */
  assumptions: Assumption[];
  /** The loaded libraries of `Extract` commands and, if the file extracts a program, what has code of the user's own. */
  customised: Customisation[];
  /** By the sentence that defines it: what Rocq prints of a tactic or a notation. */
  macros: [code: string, printed: string][];
  /** The universes that have a name in a source, and all that relates them once the file is loaded. */
  universes: { names: string[]; constraints: string[] };
}

/** Undefined unless Rocq describes every entry. */
export async function readTable(contents: Contents, library: Library): Promise<Table | undefined> {
  const [{ inspector }, { universes, extracted }] = [contents, library];
  const entries = [...contents.entries.values()];
  const terms = entries.filter(({ kind }) => kind === 'constant' || kind === 'inductive');
  const all = await inspector.assumptionsOf(terms.map(({ reference }) => reference));
  if (!all) return undefined;
  const assumptions = withoutPremises(contents, all);
  const sealed = new Set<string>();
  const rowOf = async (entry: Entry): Promise<Row | undefined> => {
    const { kind, path, within, reference } = entry;
    if (entry.heading !== undefined) return moduleRow(contents, entry);
    const described = await inspector.describe(reference);
    const mentions = assumptions[0] && kind === 'constant' ? await inspector.mentionsOf(reference) : undefined;
    if (!described || (assumptions[0] && kind === 'constant' && !mentions)) return undefined;
    // A field of a sealed module looks like an axiom, until Rocq is asked what is behind it.
    const hasNamesake = (some: readonly Assumption[] = [{ path }]): boolean =>
      some.some((each) => lastPart(each.path) === lastPart(path));
    const isSealed =
      described.status === 'assumed' &&
      !all.some((each) => each.path === path) &&
      (!hasNamesake(within[0] ? all : assumptions) || !hasNamesake(await inspector.assumptionsOf([reference])));
    if (isSealed) sealed.add(path);
    return { kind, path, within, ...described, status: isSealed ? 'opaque' : described.status, mentions };
  };
  const rows = await Promise.all(entries.map(rowOf));
  const graph = await inspector.constraints();
  const nameOf = (level: string): string | undefined => (universes.has(lastPart(level)) ? level : undefined);
  const names = [...new Set(graph.printed.match(/\S+/g))].filter(nameOf);
  if (!rows.every((row) => row !== undefined)) return undefined;
  await traceApplications(contents, rows, sealed);
  const customised = await customisedAmong(inspector, extracted);
  const macros = await readMacros(contents, library);
  return { rows, assumptions, customised, macros, universes: { names, constraints: graph.implied(nameOf) } };
}

/**
 * Rocq shows no body for a member that a functor's own signature seals. The functor and its arguments stand for that
 * body: a value is the same only if they are, and a proof mentions them.
 */
async function traceApplications(
  { inspector, entries }: Contents,
  rows: readonly Row[],
  sealed: ReadonlySet<string>,
): Promise<void> {
  for (const module of sealed.size > 0 ? rows : []) {
    const { application } = entries.get(module.path) ?? {};
    const members = application ? rows.filter(({ path }) => sealed.has(path) && isUnder(module.path, path)) : [];
    if (!application || !members[0]) continue;
    const term = await inspector.term(application, { ofModules: true });
    if (members.some(({ proof }) => !proof)) module.body = term;
    for (const { mentions } of members) mentions?.push(...term.globals);
  }
}

/** A notation with symbols is known only once its library is imported, so nothing else may be asked after this. */
async function readMacros({ inspector }: Contents, { unit, macros }: Library): Promise<Table['macros']> {
  const ask = async ([code, question]: [string, string]): Promise<[string, string]> => [
    code,
    (await inspector.ask(question)).replace(/\s+/g, ' '),
  ];
  const symbolic = macros.filter(([, question]) => question.startsWith('Locate'));
  const named = macros.filter((each) => !symbolic.includes(each)).map(ask);
  if (symbolic[0]) void inspector.ask(`Import ${unit.module.join('.')}. ${INSPECTION_SETTINGS}`);
  return Promise.all([...named, ...symbolic.map(ask)]);
}

/** By path, those that `count`. A group that rests on none costs one question. Undefined if Rocq does not say. */
export async function assumptionsOfEach(
  contents: Contents,
  paths: readonly string[],
  counts: (assumption: Assumption) => boolean = () => true,
): Promise<Map<string, Assumption[]> | undefined> {
  const ask = async (some: readonly string[]): Promise<Assumption[] | undefined> => {
    const all = await contents.inspector.assumptionsOf(
      some.map((path) => contents.entries.get(path)?.reference ?? path),
    );
    return all && withoutPremises(contents, all).filter(counts);
  };
  const each = await inGroups(paths, ask, (found) => !found?.[0]);
  return [...each.values()].includes(undefined) ? undefined : (each as Map<string, Assumption[]>);
}

/** Asks about all at once, and splits a group until its answer `holdsForEach`. One of up to `small` is split fully. */
export async function inGroups<Member, Answer>(
  members: readonly Member[],
  ask: (group: readonly Member[]) => Promise<Answer>,
  holdsForEach: (answer: Answer) => boolean,
  small = 8,
): Promise<Map<Member, Answer>> {
  const answer = await ask(members);
  if (members.length <= 1 || holdsForEach(answer)) return new Map(members.map((member) => [member, answer]));
  const size = members.length <= small ? 1 : Math.ceil(members.length / 4);
  const each: [Member, Answer][] = [];
  for (let at = 0; at < members.length; at += size)
    each.push(...(await inGroups(members.slice(at, at + size), ask, holdsForEach, small)));
  return new Map(each);
}

async function moduleRow({ inspector }: Contents, entry: Entry): Promise<Row> {
  const { kind, path, within, heading, implementation } = entry;
  const hides = hidesMembers(entry);
  const termOf = (text = ''): Promise<Row['type']> => inspector.term(text, { ofModules: true });
  const body = implementation && !hides ? await termOf(implementation) : undefined;
  return { kind, path, within, status: 'transparent', proof: false, type: await termOf(heading), body, hides };
}

/** What a module type or a functor's parameter asks for is a premise. A whole theory is a matter of flags. */
function withoutPremises(
  { entries }: Contents,
  found: readonly { kind: string; name: string; path: string }[],
): Assumption[] {
  const signatures = [...entries.values()].filter(({ kind }) => kind === 'signature');
  const isCollapsed = found.some(({ name }) => name.startsWith('Type hierarchy is collapsed'));
  return found.flatMap(({ kind, name, path }): Assumption[] => {
    if (kind === 'axiom')
      return path.startsWith(PARAMETER) || signatures.some((each) => isUnder(each.path, path)) ? [] : [{ path }];
    const isOfTheory = kind === 'theory' || (isCollapsed && name.includes(' hierarchy'));
    return isOfTheory ? [] : [{ path, check: name.slice(name.indexOf(' ') + 1) }];
  });
}
