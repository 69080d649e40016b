// A file's interface: what its importers can observe. That is all but comments, layout and the bodies of opaque proofs.

import {
  declaresUsing,
  type Document,
  endOf,
  isOpaque,
  type Item,
  mayDoAnything,
  opening,
  type Proof,
  sectionsWithVariables,
} from './document.js';
import { NAVIGATION, THEOREMS } from './keywords.js';
import { identifiers, type Sentence } from './sentence.js';
import type { Bytes } from './source.js';

/** The options that decide what a proof's body changes. A flag or an import may set them, so only Rocq knows them. */
export interface ProofOptions {
  /**
   * No proof can be replaced by `Admitted`. The body of a polymorphic one adds to the constraints in its type, and
   * without `Keep Admitted Variables` an admitted one ignores its `Proof using`.
   */
  bodiesShow: boolean;
  /** A bare `Proof.` declares the section variables that a lemma takes. */
  defaultUsing: boolean;
}

/** The options under which most proofs are hidden. */
export const MOST_HIDING: ProofOptions = { bodiesShow: false, defaultUsing: true };
/** One of each effect. */
export const POSSIBLE_OPTIONS: readonly ProofOptions[] = [
  MOST_HIDING,
  { bodiesShow: false, defaultUsing: false },
  { bodiesShow: true, defaultUsing: false },
];

export const DEFAULT_USING_QUERY = 'Test Default Proof Using.';
export const OPTION_QUERIES = ['Test Universe Polymorphism.', 'Test Keep Admitted Variables.', DEFAULT_USING_QUERY];

/** What holds at all of the places where the queries were asked. A missing answer hides nothing. */
export function readOptions(output: string, places = 1): ProofOptions {
  const isEverywhere = (option: string, value: string): boolean => {
    const answers = output.split(`${option} is `).slice(1);
    return answers.length >= places && answers.every((answer) => answer.startsWith(value));
  };
  return {
    bodiesShow: !isEverywhere('Universe Polymorphism', 'off') || !isEverywhere('Keep Admitted Variables', 'on'),
    defaultUsing: isEverywhere('Default Proof Using', '"'),
  };
}

const STATES_LEMMA = /^(?:Example|Instance|Definition)$/;
const PLAIN_ATTRIBUTE = /^(?:[Ll]ocal|[Gg]lobal|export|Monomorphic|refine|using|deprecated|since|note|warn(?:ings?)?)$/;

/** The proofs that, unless Rocq makes them polymorphic, show to what follows only through their section variables. */
export function skippableProofs(items: readonly Item[]): Proof[] {
  // Such an `End` closes a section that the text does not show, as one that `Load` has opened.
  if (items.some(({ statement, blocks }) => statement.keyword === 'End' && blocks.at(-1)?.closer !== statement))
    return [];
  return items.filter((item): item is Proof => {
    if (item.kind !== 'proof' || !isOpaque(item)) return false;
    const { keyword, head } = item.statement;
    const isPlain = identifiers(head.attributes).every((word) => PLAIN_ATTRIBUTE.test(word));
    return isPlain && (THEOREMS.has(keyword) || STATES_LEMMA.test(keyword));
  });
}

/** Whether the section variables that a proof takes are known without running it. */
export function hasKnownVariables(proof: Proof, { defaultUsing }: ProofOptions): boolean {
  return declaresUsing(proof) || (defaultUsing && !!proof.header) || proof.variables?.() !== undefined;
}

/** The proofs whose bodies are no part of it. */
export function hiddenProofs({ items }: Document, options: ProofOptions): ReadonlySet<Item> {
  const isHidden = (proof: Proof): boolean => !sectionsWithVariables(proof)[0] || hasKnownVariables(proof, options);
  return new Set(options.bodiesShow ? [] : skippableProofs(items).filter(isHidden));
}

export function interfaceOf(document: Document, options: ProofOptions): string {
  const hidden = hiddenProofs(document, options);
  const shown = (item: Item): Sentence[] =>
    item.kind === 'proof' && hidden.has(item) ? opening(item) : item.sentences;
  return JSON.stringify(document.items.map((item) => [hidden.has(item), ...shown(item).map(({ code }) => code)]));
}

function maySetOptions({ keyword, head }: Sentence): boolean {
  if (keyword === 'Set' || keyword === 'Unset')
    return /^(?:Universe Polymorphism|Keep Admitted|Default Proof)/.test(head.rest);
  return NAVIGATION.has(keyword) || /^(?:From|Require|Import|Export|Include|Module|Declare)$/.test(keyword);
}

/**
 * The proofs at which to ask for the options: the first of `proofs`, and the first after each command that may set one.
 * Each comes with the item after which the answer is the same, if there is one.
 */
export function placesToAsk(items: readonly Item[], proofs: Pick<Set<Item>, 'has'>): Map<Item, Item | undefined> {
  const places = new Map<Item, Item | undefined>();
  let [isKnown, setter]: [boolean, Item?] = [false];
  for (const item of items) {
    if (!isKnown && proofs.has(item)) places.set(item, setter);
    isKnown ||= proofs.has(item);
    const { statement, blocks } = item;
    const restores =
      statement.keyword === 'End' && (setter?.statement.start ?? -1) >= (blocks.at(-1)?.opener.start ?? 0);
    if (restores || mayDoAnything(item) || item.sentences.some((each) => each.keyword && maySetOptions(each)))
      [isKnown, setter] = [false, item];
  }
  return places;
}

/** Where a text for the compiler can ask for the options under which the proofs run. */
export function offsetsToAsk({ source, items }: Document, proofs: Pick<Set<Item>, 'has'>): number[] {
  return [...placesToAsk(items, proofs).values()].map((setter) => (setter ? endOf(setter) : source.start));
}

/** The text with the queries at those places, and where the last query ends. It moves no line. */
export function withOptionQueries(document: Document): { bytes: Bytes; end: number; places: number } {
  const { source } = document;
  const text = ` ${OPTION_QUERIES.join(' ')} `;
  const offsets = offsetsToAsk(document, hiddenProofs(document, MOST_HIDING));
  const bytes = source.splice(offsets.map((start) => ({ start, end: start, text })));
  return { bytes, end: (offsets.at(-1) ?? 0) + text.length * offsets.length, places: offsets.length };
}
