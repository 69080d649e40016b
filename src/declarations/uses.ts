// What each mention of a name in a file refers to. The `.glob` file says where it can, and a prover where it cannot.

import type { Binding, UnresolvedName } from '../messages/changing.js';
import { remember } from '../messages/remember.js';
import type { Block, Document, Item } from '../syntax/document.js';
import { isSectionVariable } from '../syntax/effects.js';
import { THEOREMS, TYPES } from '../syntax/keywords.js';
import { type Mention, mentionsOf } from '../syntax/mentions.js';
import { abbreviates, qualifiedNames } from '../syntax/names.js';
import { lastPart } from '../syntax/sentence.js';
import { readGlob, type Reference } from './glob.js';

/** The full path of a term, or that of a tactic after this. A section's variable has the number of its item for a module. */
export type Target = string;
export const TACTIC = 'Ltac ';

export interface Use extends Mention {
  /** Missing for a local name. */
  target?: Target;
  declares?: boolean;
  /** The file does not compile. */
  approximate?: boolean;
}

export interface IndexedFile {
  document: Document;
  library: string;
  /** Missing if the file does not compile. */
  glob?: string;
  /** Undefined if no prover can load the file's imports. */
  ask: (unresolved: UnresolvedName[]) => Promise<Binding[] | undefined>;
}

/** What decides the meaning of a file's mentions, found once for all of them. */
interface Surroundings {
  library: string;
  byItem: Map<Item, Mention[]>;
  /** The mentions that declare their name. */
  declaring: Mention[];
  variables: Item[];
  /** Where the first module or `Include` starts. */
  modulesFrom: number;
}

/** Commands in whose body the name that they declare already means itself. */
const RECURSIVE = /^(?:Fixpoint|CoFixpoint|Function|Equations|Ltac2?)$/;
/** The compiler takes a variable of a pattern for the global of that name. */
const MAY_END_PATTERN = /^[\w\s,()':;[\]]*(?:=>|:=|\|)/;
const BINDER = /(?:\b(?:intros?|fun|forall|exists|let|as)|∀|λ|(?<=\b(?:move|case|elim))=>)[\w\s[\]|(){}]*$/;

/** Mentions of the targets' last parts. Where only spelling is left to go by, it is matched against the targets. */
export async function usesIn(file: IndexedFile, targets: readonly Target[]): Promise<Use[]> {
  const { document, glob } = file;
  const mentions = mentionsOf(document, new Set(targets.map(lastPart)));
  const noted = new Map<string, Reference>();
  for (const entry of mentions[0] && glob ? readGlob(glob, document.source).reverse() : [])
    noted.set(`${entry.end} ${lastPart(entry.path)}`, entry);
  const entryOf = ({ end, name }: Mention): Reference | undefined => noted.get(`${end} ${lastPart(name)}`);
  const surroundings = surroundingsOf(file, mentions);
  const known = mentions.map((mention) => withoutProver(surroundings, mention, entryOf(mention)));
  const doubtful = mentions.filter((_, index) => !known[index]);
  const unresolved = doubtful.map((mention): UnresolvedName => {
    const { name, start, end } = mention;
    return { name, start, end, global: entryOf(mention) && !mayBeInPattern(mention, entryOf(mention)) };
  });
  const bindings = unresolved[0] ? await file.ask(unresolved) : [];
  const bindingOf = new Map(doubtful.map((mention, index) => [mention, bindings?.[index]]));
  return mentions.map((mention, index) => {
    const binding = bindingOf.get(mention);
    // A name that means nothing in a broken file may have lost its import.
    const isLost = glob === undefined && binding?.variable === false && !binding.term && !binding.tactic;
    const meaning = known[index] ?? {
      target:
        binding && !isLost
          ? targetOf(surroundings, mention, binding, entryOf(mention))
          : bySpelling(surroundings, mention, targets),
    };
    return { ...mention, ...meaning, approximate: glob === undefined || undefined };
  });
}

/** What an item's declaration of that name is known by. */
export function declaredTarget(library: string, item: Item, short: string): Target | undefined {
  const name = qualifiedNames(item).find((each) => lastPart(each) === short);
  const { keyword } = item.statement;
  if (!name || /^(?:Section|Module)$/.test(keyword)) return undefined;
  if (isSectionVariable(item)) return `${library}.${item.index}.${short}`;
  return `${keyword.startsWith('Ltac') ? TACTIC : ''}${library}.${name}`;
}

function surroundingsOf({ document, library }: IndexedFile, mentions: readonly Mention[]): Surroundings {
  const byItem = new Map<Item, Mention[]>();
  for (const mention of mentions) remember(byItem, mention.item, () => []).push(mention);
  return {
    library,
    byItem,
    declaring: mentions.filter(({ item, name }) => declaredTarget(library, item, name)),
    variables: [...byItem.keys()].filter(isSectionVariable),
    modulesFrom: document.sentences.find(({ keyword }) => /^(?:Module|Include)$/.test(keyword))?.start ?? Infinity,
  };
}

function withoutProver(
  surroundings: Surroundings,
  mention: Mention,
  entry: Reference | undefined,
): Pick<Use, 'target' | 'declares'> | undefined {
  const [{ library, byItem, modulesFrom }, { name, item, sentence }] = [surroundings, mention];
  const own = declaredTarget(library, item, name);
  const first = own && byItem.get(item)?.find((each) => each.name === name);
  if (own && mention === first && !item.statement.code.includes(' ::= ')) return { target: own, declares: true };
  if (own && isSectionVariable(item)) return { target: own };
  if (entry?.bound === 'variable' || /^(?:sec|mod|modtype|lib)$/.test(entry?.kind ?? '')) return {};
  if (own && isRecursive(item) && (!entry?.library || entry.bound)) return { target: own };
  if (entry && (entry.bound ?? !entry.library)) return {};
  if (!entry || mayBeInPattern(mention, entry)) return undefined;
  if (entry.library !== library) return { target: `${entry.library}.${entry.path}` };
  const variable = variableAt(surroundings, mention);
  if (variable ?? entry.kind === 'var') return { target: variable };
  return modulesFrom < sentence.start ? undefined : { target: `${library}.${lastPart(name)}` };
}

function isRecursive(item: Item): boolean {
  const { keyword } = item.statement;
  return RECURSIVE.test(keyword) || TYPES.has(keyword) || (THEOREMS.has(keyword) && qualifiedNames(item).length > 1);
}

function mayBeInPattern({ name, end, sentence }: Mention, entry?: Reference): boolean {
  const following = sentence.source.bytes.slice(end, sentence.end);
  return (
    entry?.kind !== 'constr' &&
    !name.includes('.') &&
    /\b(?:match|let|fun|if)\b/.test(sentence.code) &&
    MAY_END_PATTERN.test(following)
  );
}

/** The variable of that name in a section that is open at the mention. */
function variableAt({ library, variables }: Surroundings, { item, name }: Mention): Target | undefined {
  const short = lastPart(name);
  const declaring = variables.findLast(
    (each) =>
      each.index < item.index &&
      each.blocks.every((block) => item.blocks.includes(block)) &&
      declaredTarget(library, each, short),
  );
  return declaring && declaredTarget(library, declaring, short);
}

function targetOf(
  surroundings: Surroundings,
  mention: Mention,
  binding: Binding,
  entry?: Reference,
): Target | undefined {
  const [{ library }, { term, tactic, variable }] = [surroundings, binding];
  const { keyword } = mention.sentence;
  // The compiler notes the terms in a tactic, and no tactic.
  const inTactic = keyword === '' || /^(?:Ltac|Tactic)/.test(keyword);
  if (tactic && !entry && (!term || inTactic)) return TACTIC + withoutSections(library, mention.item, tactic);
  if (variable) return variableAt(surroundings, mention);
  return term && withoutSections(library, mention.item, term);
}

/** While a section is open, its name is part of the paths in it. */
function withoutSections(library: string, { blocks }: Item, path: string): string {
  const upTo = (some: readonly Block[]): string => [library, ...some.map(({ name }) => name), lastPart(path)].join('.');
  const inOpenSection = blocks.some(
    ({ kind }, index) => kind === 'Section' && path === upTo(blocks.slice(0, index + 1)),
  );
  return inOpenSection ? upTo(blocks.filter(({ kind }) => kind === 'Module')) : path;
}

/** A namesake that the file declares, or that the item seems to bind, comes first. */
function bySpelling(
  { library, byItem, declaring }: Surroundings,
  mention: Mention,
  targets: readonly Target[],
): Target | undefined {
  const isEarlier = ({ start }: Mention): boolean => start <= mention.start;
  const binds = ({ name, sentence, start }: Mention): boolean =>
    name === mention.name && BINDER.test(sentence.source.text(Math.max(sentence.start, start - 80), start));
  if (byItem.get(mention.item)?.some((each) => isEarlier(each) && binds(each))) return undefined;
  const own = declaring.filter(isEarlier).flatMap(({ item, name }) => declaredTarget(library, item, name) ?? []);
  return [...own.reverse(), ...targets].find((target) => abbreviates(mention.name, target));
}
