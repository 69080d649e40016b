// Finds what a name that a file has lost is called today, once for the whole file.

import { providersOf } from '../../index/providers.js';
import { readLocated } from '../../questions/located.js';
import { successorsNoted } from '../../syntax/deprecations.js';
import type { Item } from '../../syntax/document.js';
import { isKind } from '../../syntax/errors.js';
import { lastPart, QUALIFIED_NAME } from '../../syntax/sentence.js';
import type { Draft } from './draft.js';
import type { FormerBuild } from './former-build.js';
import { isOfKnownLibrary, type Removed, removedAs, TACTICS } from './removed.js';

export interface Successors {
  /** It is the same thing, so it may stand anywhere. */
  exact?: string;
  /** What that means, if Rocq has said so. */
  path?: string;
  /** Lemmas that may serve in a proof. */
  likely: string[];
  /** The same lemma, under a name that its library keeps only for old proofs. */
  lastResort?: string;
  /** Several declarations have the name that was given for it. */
  isAmbiguous?: boolean;
}

/** What the caller and the last commit say. */
export interface Known {
  renames: ReadonlyMap<string, string>;
  certain: ReadonlyMap<string, string>;
  /** The short names that the last commit had, and the project has no more. */
  gone: ReadonlySet<string>;
  /** The short names of the imported declarations that fail, and so need no successor. */
  missing?: ReadonlySet<string>;
  /** The short names of the project's declarations that are known to have gone to another file. */
  moved?: ReadonlySet<string>;
  former?: FormerBuild;
  /** Whether the project spells the name anywhere but in its declaration. */
  isUsed: (name: string) => boolean;
}

const ABBREVIATION = new RegExp(
  `^(?:Notation|Abbreviation) \\S+ := @?(${QUALIFIED_NAME}) (?:Expands|Syntactic|Declared)`,
  'u',
);
const KEPT_FOR_OLD_PROOFS = /_(?:stt|depr|deprecated)$|^mc_\d|\bPrivate_/;

/** In `item` Rocq does not know the name, or says that it is deprecated, in that message. */
export async function successorsOf(
  draft: Draft,
  name: string,
  { item, message }: { item: Item; message: string },
  known: Known,
): Promise<Successors> {
  const short = lastPart(name);
  if (known.missing?.has(short)) return { likely: [] };
  const inPlace = (successor?: string): string | undefined =>
    successor && (successor.includes('.') ? successor : name.slice(0, -short.length) + successor);
  const given = known.renames.get(name) ?? inPlace(known.renames.get(short));
  const renamed = given ?? inPlace(known.certain.get(short));
  if (renamed) return asGiven(draft, renamed, item, !given);
  if (known.gone.has(short)) return { likely: [] };
  if (TACTICS.has(name)) return { exact: TACTICS.get(name), likely: [] };

  const isDeprecated = isKind(message, 'deprecatedName');
  const asFormerly = known.former && !isDeprecated && (await asIn(known.former, draft, name, item));
  if (asFormerly) return asFormerly;
  const removed = isDeprecated
    ? [await deprecatedAs(draft, name, item, message)]
    : await inSight(draft, await removedAs(name));
  if (!removed[0] || (!isDeprecated && (await draft.isOffered(name)))) return { likely: [] };
  const paths = new Map<string, string>();
  const usable = async (successor: string, { family }: Removed, depth = 0): Promise<string[]> => {
    const providers = async (): Promise<string[]> =>
      (await providersOf(draft.build.graph, draft.unit, successor)).flatMap((each) =>
        each.name === successor && family.test(each.library) ? each.library : [],
      );
    const kept = KEPT_FOR_OLD_PROOFS.test(successor) ? [lastPart(successor), `Arith_base.${lastPart(successor)}`] : [];
    // A note may be relative to the module of the old name.
    const beside = name.includes('.') ? [name.slice(0, -short.length) + successor] : [];
    const spellings = [successor, ...kept, ...beside];
    let isTaken = false;
    for (const spelling of spellings) {
      const meaning = await draft.meaningOf(spelling, item);
      if (meaning && family.test(meaning.path)) return (paths.set(spelling, meaning.path), [spelling]);
      // A nearer declaration hides it.
      if (!meaning || spelling !== successor) continue;
      isTaken = true;
      spellings.push(...(await providers()).map((library) => `${lastPart(library)}.${successor}`));
    }
    if (isTaken) return [];
    // It may have been renamed in its turn.
    for (const later of depth < 2 ? await removedAs(successor) : []) {
      const found = later.same && later.same !== successor ? await usable(later.same, later, depth + 1) : [];
      if (found[0]) return found;
    }
    return (await providers())[0] ? [successor] : [];
  };
  const [same, noted] = [new Set<string>(), new Set<string>()];
  for (const entry of removed) {
    for (const each of entry.same ? await usable(entry.same, entry) : []) same.add(each);
    for (const wanted of entry.noted)
      for (const each of await usable(wanted, entry))
        noted.add((!paths.has(each) && (await withoutImport(draft, each, item, entry))) || each);
  }
  const [only, other] = same;
  if (only && !other && !KEPT_FOR_OLD_PROOFS.test(only)) return { exact: only, path: paths.get(only), likely: [] };
  const isCurrent = (each: string): boolean => !KEPT_FOR_OLD_PROOFS.test(each);
  return { likely: [...same, ...noted].filter(isCurrent), lastResort: other ? undefined : only };
}

/**
 * Its path is noted, since a declaration further down may hide it. Unless it `isOwn` to the project, a name that a
 * library's declaration hides here could mean either.
 */
async function asGiven(draft: Draft, given: string, item: Item, isOwn: boolean): Promise<Successors> {
  const located = readLocated(await draft.query('Locate', given, item));
  const visible = located.find((each) => each.visible);
  const [own, other] = located.filter(({ path }) => !isOfKnownLibrary(path));
  if (other ?? (own && visible && own !== visible && !isOwn)) return { likely: [], isAmbiguous: true };
  return { exact: given, path: (own ?? visible)?.path, likely: [] };
}

/** A longer spelling of a name whose library is loaded, but not imported. */
async function withoutImport(draft: Draft, name: string, item: Item, { family }: Removed): Promise<string | undefined> {
  const [only, other] = readLocated(await draft.query('Locate', name, item)).filter(({ path }) => family.test(path));
  return only && !other ? draft.spellingIn(item, name, only.path) : undefined;
}

/** No other library exported `NPeano`, so its names count beside their namesakes only if some file asks for it. */
async function inSight({ build: { graph }, unit }: Draft, all: Removed[]): Promise<Removed[]> {
  const { order } = all[1] ? await graph.closure([unit]) : { order: [] };
  const asked = new Set(order.flatMap(({ file }) => graph.source(file).imports.map(({ name }) => lastPart(name))));
  const possible = all.filter(({ library }) => library !== 'NPeano' || asked.has(library));
  return possible[0] ? possible : all;
}

/** What it abbreviated under the former toolchain, or else a lemma that has the very statement which it had. */
async function asIn(former: FormerBuild, draft: Draft, name: string, item: Item): Promise<Successors | undefined> {
  const { file } = draft.unit;
  if (await draft.isOffered(name)) return undefined;
  const [, abbreviated] = ABBREVIATION.exec(await former.query(file, 'About', name)) ?? [];
  const meaning = abbreviated && !KEPT_FOR_OLD_PROOFS.test(abbreviated) && (await draft.meaningOf(abbreviated, item));
  if (meaning) return { exact: abbreviated, path: meaning.path, likely: [] };
  const [, statement] = /^\S+ : (.*)/.exec(await former.query(file, 'Check', `@${name}`)) ?? [];
  const isProposition = statement && /: Prop$/.test((await draft.query('Check', `(${statement})`, item)).trim());
  for (const candidate of isProposition ? await draft.search(`(${statement})`, item) : []) {
    const hasIt = `ltac:(let T := type of @${candidate} in let U := constr:(${statement}) in constr_eq T U; exact Prop)`;
    if (!KEPT_FOR_OLD_PROOFS.test(candidate) && (await draft.query('Check', hasIt, item)))
      return { exact: candidate, likely: [] };
  }
  return undefined;
}

async function deprecatedAs(draft: Draft, name: string, item: Item, message: string): Promise<Removed> {
  const about = (await draft.query('About', name, item)).replace(/\s+/g, ' ');
  const [, same] = ABBREVIATION.exec(about) ?? [];
  return { family: /^/, same, noted: successorsNoted(message.replace(/\[[\w,.-]+\]\s*$/, '')) };
}
