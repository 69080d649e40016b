// How an item can affect the text below it, and the importers of its file.

import { type Item, isOpaque, opening } from './document.js';
import { AXIOMS, COMMANDS, NAVIGATION, QUERIES, THEOREMS, VARIABLES } from './keywords.js';
import { givesNameToAbstract } from './made-up-names.js';
import { gluedNamesOf } from './mentions.js';
import { qualifiedNames } from './names.js';
import { identifiers, lastPart, namesOf, type Sentence, withoutStrings } from './sentence.js';

/** `named` reaches only text that spells one of its names, `local` all of its block, and `global` all that follows. */
export type Effect = 'named' | 'local' | 'global';

const PLAIN_ATTRIBUTE = /^(?:[Ll]ocal|[Gg]lobal|(?:Mono|Poly)morphic|using|deprecated|since|note|warn(?:ings?)?)$/;
const DEFINES = /^(?:Definition|Example|(?:Co)?Fixpoint)$/;
const DEFINES_TYPE = /^(?:(?:Co)?Inductive|Variant|Record|Structure)$/;
/** In a section these end with it, unless an attribute says otherwise. */
const ENDS_WITH_SECTION = /^(?:Let|Implicit|Collection|Notation|Infix|Hint|Open|Close)$/;
/** Tactics look a scheme up by the name of its type. */
const SCHEME = /_(?:s?ind|rect?)$/;
const MADE_UP = /^(.+)_(?:s?ind|rect?)$|^Build_(.+)|^(.+?)_sub(?:proof|term)|^(Unnamed_thm)/;

export function effectOf(item: Item): Effect {
  const { keyword, head, undone } = item.statement;
  const hasCommands = item.kind === 'proof' && item.body.some((each) => each.keyword && !QUERIES.has(each.keyword));
  // The name that `abstract` is given outlasts a transparent proof.
  if (hasCommands || outsideOf(item).some(({ code }) => givesNameToAbstract(code))) return 'global';
  if (undone || QUERIES.has(keyword) || onlyDeclares(item.statement)) return 'named';
  const isInSection = item.blocks.at(-1)?.kind === 'Section';
  const endsWithSection = VARIABLES.has(keyword) || (ENDS_WITH_SECTION.test(keyword) && !head.attributes);
  return (isInSection && endsWithSection) || /\b[Ll]ocal\b/.test(head.attributes) ? 'local' : 'global';
}

function onlyDeclares({ keyword, head }: Sentence): boolean {
  const rest = withoutStrings(head.rest);
  if (!identifiers(head.attributes).every((word) => PLAIN_ATTRIBUTE.test(word)) || / where ""/.test(rest)) return false;
  if (DEFINES_TYPE.test(keyword)) return !/^>|:>|::|#\[/.test(rest);
  if (keyword === 'Ltac') return !/::=| with [\w' ]+:=/.test(rest);
  if (keyword === 'Notation' || keyword === 'Abbreviation') return !rest.startsWith('"');
  return THEOREMS.has(keyword) || AXIOMS.has(keyword) || DEFINES.test(keyword);
}

export function isSectionVariable({ statement: { keyword }, blocks }: Item): boolean {
  return blocks.at(-1)?.kind === 'Section' && (keyword === 'Let' || VARIABLES.has(keyword));
}

export function shortNamesOf(item: Item): string[] {
  return qualifiedNames(item).map(lastPart);
}

/** The type for which a tactic would take this name to be a scheme. */
export function typeOfScheme(name: string): string | undefined {
  return SCHEME.test(name) ? name.replace(SCHEME, '') : undefined;
}

/** The short names that the sentences spell, and those from which Rocq has made up any of them. */
export function speltIn(sentences: readonly Pick<Sentence, 'code'>[]): Set<string> {
  const names = sentences.flatMap(({ code }) => namesOf(code)).map(lastPart);
  return new Set([...names, ...names.flatMap((name) => MADE_UP.exec(name)?.slice(1).find(Boolean) ?? [])]);
}

/** With the stem of the name that an anonymous proof gets. */
export function declaredBy(item: Item): string[] {
  return item.statement.keyword === 'Goal' ? ['Unnamed_thm', ...shortNamesOf(item)] : shortNamesOf(item);
}

/** Whether all that a module holds matters to the sentence, if it names one. */
export function takesModules({ keyword }: Sentence): boolean {
  return /^(?:Module|Include|Declare|Extraction|Separate|Recursive)$/.test(keyword);
}

/** Those, and the ones that a notation's token may hide, for a caller that must miss none. */
export function possiblySpeltIn(sentences: readonly Pick<Sentence, 'code'>[]): Set<string> {
  return speltIn([...sentences, ...sentences.map(({ code }) => ({ code: gluedNamesOf(code).join(' ') }))]);
}

/** All of it but an opaque script. */
export function outsideOf(item: Item): Sentence[] {
  return item.kind === 'proof' && isOpaque(item) ? opening(item) : item.sentences;
}

/** Later text may need what a command such as `Ltac` or `Open Scope` does in a proof, so nothing takes one out. */
export function outlastsProof({ keyword }: Sentence): boolean {
  return COMMANDS.has(keyword) && !QUERIES.has(keyword) && !NAVIGATION.has(keyword);
}

/**
 * What text may lack because those items have failed: their names, or anything at all if one is a hint or the like.
 * `user` is that text, if it is in their own file.
 */
export function lackedWithout(failed: readonly Item[], user?: Item): string[] | 'anything' {
  const reaches = (item: Item): boolean =>
    effectOf(item) === 'local'
      ? !!user && item.blocks.every((block) => user.blocks.includes(block))
      : effectOf(item) === 'global';
  return failed.some(reaches) ? 'anything' : failed.flatMap(shortNamesOf);
}
