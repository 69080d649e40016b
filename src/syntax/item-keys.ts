// Names each item of a file by its text and by all that can affect it, so that equal keys mean equal behaviour.

import { hash } from 'node:crypto';
import { opensBlock } from './declarations.js';
import { declaresUsing, type Document, type Item, type Proof, sectionsWithVariables } from './document.js';
import {
  declaredBy,
  effectOf,
  isSectionVariable,
  outsideOf,
  possiblySpeltIn,
  takesModules,
  typeOfScheme,
} from './effects.js';
import { skippableProofs } from './interface.js';
import type { Sentence } from './sentence.js';

/** What a file shows to its importers, or what all of its imports show to it. */
export interface Exported {
  /** Of every item that acts without being named. */
  effects: string;
  /** Of every item. */
  whole: string;
  /** By short name. */
  names: Pick<ReadonlyMap<string, string>, 'get'>;
}

export interface ItemKeys extends Exported {
  items: Map<Item, string>;
  names: Map<string, string>;
}

/** A tactic that was defined elsewhere may count on getting such a name, and so may an anonymous binder. */
export const USUAL_FOR_HYPOTHESIS = /^(?:\p{L}|IH\w*|Heq\w*)\d*$/u;
const ALIAS = /\b(?:Definition|Let) ([^\s:]+) ?(?::[^=]+)?:= ?(?:[\w']+\.)*([\p{L}\w']+)(?:@\{[^}]*\})? ?\.$/u;
/** Ltac2, Elpi and MetaCoq can look up a name that no text spells. */
const COMPUTES_NAMES = /^(?:of_string|elpi|tmLocate1?)$/;
const NO_IMPORTS: Exported = { effects: '', whole: '', names: new Map() };

export function keyFrom(...parts: readonly (string | undefined)[]): string {
  return hash('sha1', parts.join('\0'), 'base64url').slice(0, 20);
}

/**
 * The users of an opaque proof depend on its statement and, in a section, on the variables that it takes. Where
 * `variablesOf` does not know those, they depend on its script.
 */
export function keysOf(
  document: Document,
  imported = NO_IMPORTS,
  variablesOf: (proof: Proof, key: string) => string | undefined = () => undefined,
): ItemKeys {
  const [items, names, shown] = [new Map<Item, string>(), new Map<string, string>(), [] as string[]];
  const declare = (name: string, key: string): void => void names.set(name, keyFrom(names.get(name), key));
  const families = new Map<string, string>();
  const lookUp = (name: string): string =>
    [families, names, imported.names].map((each) => each.get(name) ?? '').join('');
  /** For the file and each open block: its local effects, and where its items begin. */
  const scopes = [{ effects: '', first: 0 }];
  let { effects } = imported;
  const sealed = new Set(skippableProofs(document.items));

  for (const item of document.items) {
    const { statement, blocks } = item;
    const scope = scopes[blocks.length] ?? { effects: '', first: 0 };
    const spelt = [...possiblySpeltIn(item.sentences)];
    const computesNames = spelt.some((name) => COMPUTES_NAMES.test(name) || lookUp(asComputingNames(name)));
    const context = computesNames || statement.keyword === 'Load' ? keyFrom(imported.whole, ...shown) : '';
    const keyOf = (sentences: readonly Sentence[]): string =>
      keyFrom(effects, scope.effects, context, ...sentences.map(({ code }) => code), ...usedBy(sentences).map(lookUp));
    const key = keyOf(item.sentences);
    const variables = item.kind === 'proof' && sealed.has(item) ? variablesIn(item, key, variablesOf) : undefined;
    const outside = variables === undefined ? key : keyFrom(keyOf(outsideOf(item)), variables);
    items.set(item, key);
    shown.push(outside);

    const [opened, block] = [opensBlock(statement), blocks.at(-1)];
    if (opened) {
      scopes[blocks.length + 1] = { effects: keyFrom(scope.effects, outside), first: item.index };
      if (opened.kind === 'Module') declare(asImported(opened.name), outside);
    } else if (block?.closer === statement) {
      if (block.kind === 'Module') declare(asWhole(block.name), keyFrom(...shown.slice(scope.first)));
    } else {
      const own = isSectionVariable(item) ? [] : declaredBy(item);
      const effect = own.some((name) => lookUp(typeOfScheme(name) ?? '')) ? 'global' : effectOf(item);
      for (const name of own) declare(name, outside);
      if (computesNames && item.kind === 'command') for (const name of own) declare(asComputingNames(name), outside);
      // Rocq numbers a hypothesis past the names of this file, and past those in the modules of others.
      const isInModule = blocks.some(({ kind }) => kind === 'Module');
      for (const name of own) {
        const [family, among] = [familyOf(name), isInModule ? names : families];
        among.set(family, keyFrom(among.get(family), name));
        if (USUAL_FOR_HYPOTHESIS.test(name)) for (const each of scopes) each.effects = keyFrom(each.effects, name);
      }
      if (effect === 'local') scope.effects = keyFrom(scope.effects, outside);
      if (effect === 'global') effects = keyFrom(effects, outside);
      const isUniverse = (name = ''): boolean => !!lookUp(asUniverse(name));
      const [, alias, value] = ALIAS.exec(statement.code) ?? [];
      if (alias && (value === 'Type' || isUniverse(value))) declare(asUniverse(alias), outside);
      // Even an opaque script may order such universes, and so contradict text that does not name the item.
      if (item.sentences.some(({ code }) => code.includes('Type@{')) || spelt.some(isUniverse))
        effects = keyFrom(effects, key);
    }
  }
  return { items, names, effects, whole: keyFrom(imported.whole, ...shown) };
}

function variablesIn(
  proof: Proof,
  key: string,
  known: (proof: Proof, key: string) => string | undefined,
): string | undefined {
  return !sectionsWithVariables(proof)[0] || declaresUsing(proof) ? '' : known(proof, key);
}

/** To import a module asks only that it is there. */
function usedBy(sentences: readonly Sentence[]): string[] {
  const [[first], spelt] = [sentences, [...possiblySpeltIn(sentences)]];
  if (first && /^(?:Import|Export|Require|From)$/.test(first.keyword))
    return [...spelt.map(asImported), ...(first.code.includes('(') ? spelt : [])];
  return [...spelt, ...spelt.map(first && takesModules(first) ? asWhole : familyOf)];
}

function familyOf(name: string): string {
  return `${name.replace(/\d+$/, '')}#`;
}

export function asWhole(module: string): string {
  return `All of ${module}`;
}

function asImported(module: string): string {
  return `Module ${module}`;
}

function asUniverse(name: string): string {
  return `Universe ${name}`;
}

function asComputingNames(name: string): string {
  return `Computes ${name}`;
}
