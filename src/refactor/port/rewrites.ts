// Today's forms of the sentences that a version of Rocq has dropped or deprecated. Each is only a proposal.

import type { Item } from '../../syntax/document.js';
import { shortNamesOf, speltIn } from '../../syntax/effects.js';
import { isKind, nameIn } from '../../syntax/errors.js';
import { TYPES } from '../../syntax/keywords.js';
import { commentsIn } from '../../syntax/layout.js';
import type { Reason } from '../../messages/remarks.js';
import { withEveryHint } from '../../syntax/tactics.js';
import { identifiers, lastPart, QUALIFIED_NAME, type Sentence } from '../../syntax/sentence.js';
import { masked, tokenTree } from '../../syntax/tokens.js';
import { withoutClones } from './factories.js';

const MOST_SKIPPED = 4;
const REGISTERS = /^(?:Hint|Instance|Existing|Typeclasses|Obligation|Remove)$/;

/** By the text that each replaces. They keep what the sentence does, and so may stand in any script or tactic. */
const TACTICS: readonly [RegExp, string][] = [
  [/\bappcontext\b/g, 'context'],
  [/\b(?:elimtype|casetype) False\b/g, 'exfalso'],
  [/\binstantiate *; *|; *instantiate\b(?! *\()/g, ''],
  [/\binstantiate\b(?=\s*(?:[.|\])]|end\b))/g, 'idtac'],
  [/\bcutrewrite ?(?=\()/g, 'cutrewrite -> '],
  [/\bcutrewrite (<-|->) ?\((.*)\)(?= *[.;])/gs, 'enough ($2) as $1'],
  [/\bdfs (?=eauto\b)|\bg(?=intuition\b)/g, ''],
  [/^Save(?= *\.$)/g, 'Qed'],
  [/^Search(?:About|Head)\b/g, 'Search'],
  [/^Grab Existential Variables\b/g, 'Unshelve'],
  [/\bNumeral(?= Notation\b)/g, 'Number'],
  [/\bfun_scope\b/g, 'function_scope'],
  [/^(Derive\s+\S+\s+)SuchThat(\s[^]*\s)As(?=\s)/g, '$1in$2as'],
];

/** What each has always meant outside a section. */
const OUTSIDE_SECTION: Record<string, string> = {
  Variable: 'Parameter',
  Variables: 'Parameters',
  Hypothesis: 'Axiom',
  Hypotheses: 'Axioms',
  Let: 'Definition',
};

/** The plugins that the prelude loaded before Coq 8.7, each with its commands. */
const PLUGINS: readonly [string, RegExp][] = [
  ['Require Extraction.', /^(?:(?:Recursive|Separate) )?Extract(?:ion)?\b/],
  ['Require Import FunInd.', /^Function(?:al Scheme)?\b/],
];

const SUBCLASS_FIELD =
  /(?<=(?::=\s*(?:[\p{L}\w']+\s*)?\{|;|:=)(?:\s|\(\*[^]*?\*\))*)([\p{L}_](?:[\p{L}\w'\s]|\([^()]*\)|\{[^{}]*\})*):>/gu;
const APPLIED_FUNCTOR = /(?<=(?::=?|<\+|\bInclude)\s*)\(\s*([^():]*[^():\s])\s*\)/g;
const STRING_OR_COMMENT = /("[^"]*"|\(\*[^]*?\*\))/;

/** Before Coq 8.18 these were global unless they said otherwise. */
export function wasGlobal({ keyword, head }: Sentence): boolean {
  return REGISTERS.test(keyword) && !/\b(?:[Ll]ocal|[Gg]lobal|[Ee]xport)\b/.test(head.attributes);
}

function modernised(code: string): string {
  return TACTICS.reduce((now, [old, successor]) => now.replace(old, successor), code);
}

/** For a sentence that Rocq refuses, or warns of, with that message. The likeliest comes first. */
export function rewritesOf(sentence: Sentence, message: Reason, item: Item, next?: Sentence): string[] {
  const { text, keyword } = sentence;
  const [name] = shortNamesOf(item);
  const scope = isKind(message, 'undeclaredScope') && /Declare Scope\s+([\w']+)/.exec(message as string)?.[1];
  const ending = nameIn(message, 'oldEllipsis');
  const all = [
    text
      .split(STRING_OR_COMMENT)
      .map((part, index) => (index % 2 ? part : modernised(part)))
      .join(''),
    ...[
      ...asArguments(sentence.code).flatMap((each) => [each, withTrailingMaximal(each)]),
      ...asScopes(sentence.code),
    ].map((each) => [each, ...commentsIn(sentence.source, sentence)].join(' ')),
    isKind(message, 'noLocality') && wasGlobal(sentence) && `#[global] ${text}`,
    isKind(message, 'globalInSection') && text.replace(/^(?:Global\s+|#\[\s*(?:global|export)\s*\]\s*)/, ''),
    keyword === 'Instance' && text.includes(':=') && (next?.isHeader ?? next?.keyword === '') && `#[refine] ${text}`,
    keyword === 'Hint' && isKind(message, 'noHintDatabase') && text.replace(/\s*\.$/, ' : core.'),
    keyword === 'Arguments' && isKind(message, 'oldScopeDelimiter') && text.replace(/%(?=\p{L})/gu, '%_'),
    isKind(message, 'intuitionWithEveryHint') && withEveryHint(text),
    ...withEliminator(text, message),
    ...withDatabases(text, message, item),
    scope && `Declare Scope ${scope}. ${text}`,
    // They took the name of the theorem.
    name && isKind(message, 'syntax') && text.replace(/\b(?:cofix(?= *[.;])|fix(?= +\d))/g, `$& ${name}`),
    ...PLUGINS.map(
      ([require, commands]) => isKind(message, 'syntax') && commands.test(sentence.code) && `${require} ${text}`,
    ),
    keyword !== 'Canonical' && isKind(message, 'syntax') && withoutClones(text),
    /^(?:Module|Include|Declare)$/.test(keyword) && isKind(message, 'syntax') && text.replace(APPLIED_FUNCTOR, '$1'),
    atReservedLevel(sentence, message),
    withHintAsTerm(text, message),
    isKind(message, 'outsideSection') &&
      keyword in OUTSIDE_SECTION &&
      text.replace(keyword, `Local ${OUTSIDE_SECTION[keyword]}`),
    isKind(message, 'contextOutsideSection') && `#[warnings="-context-outside-section"] ${text}`,
    ...(isKind(message, 'termAsHint') ? withNamedHints(sentence) : []),
    ending && text.replace(/\.\.\.$/, () => ending),
    withoutSuffix(sentence, message, item),
    isKind(message, 'trailingImplicit') && withTrailingMaximal(text),
    isKind(message, 'oldSubclassField') && withGlobalSubclasses(text),
    // An inductive type would get other eliminators, whereas a record has none.
    isKind(message, 'loweredToProp') &&
      /^(?:Class|Record|Structure)$/.test(keyword) &&
      text.replace(/(?<=:\s*)(?:Type|Set)(?=\s*:=)/, 'Prop'),
    // Before Rocq 9, a type of propositions went into `Prop` in spite of that.
    isKind(message, 'unboundUniverse') && TYPES.has(keyword) && text.replace(/\s*:\s*Type(?=\s*:=)/, ''),
    isKind(message, 'oldInclude') && text.replace(/\bInclude\s+Type\b/, 'Include'),
    isKind(message, 'oldExportSet') && text.replace(/^Export\b/, '#[export]'),
    isKind(message, 'noExtractionFolder') && `Set Extraction Output Directory ".". ${text}`,
    isKind(message, 'notationForAbbreviation') && text.replace(/\bNotation\b/, 'Abbreviation'),
    isKind(message, 'oldStandardLibrary') && text.replace(/\bCoq(?=[.\s])/g, 'Stdlib'),
    isKind(message, 'oldStandardLibrary') && keyword === 'Require' && `From Stdlib ${text}`,
  ];
  return [...new Set(all)].filter((each): each is string => !!each && each !== text);
}

/** A library has come to reserve a postfix notation at level 1. A longer way down could pass another notation. */
function atReservedLevel({ text }: Sentence, message: Reason): string | false {
  return nameIn(message, 'reservedLevel') === '1' && text.replace(/(?<=\(\s*at level )2\b/, '1');
}

/** The library's `∀`, `∃` and `λ` have moved to level 10, and a notation that begins like one is only read at the same level. */
export function atLevelOfBinders({ keyword, text }: Sentence): string | false {
  const [, body] = /"\s*'?[∀∃λ]'?\s[^"]*,\s*([\p{L}\w']+)\s*"/u.exec(text) ?? [];
  if (!/^(?:Notation|Reserved)$/.test(keyword) || !body || !/\(\s*at level 200\b/.test(text)) return false;
  const level = text.includes(`${body} at `) ? '10' : `10, ${body} at level 200`;
  return text
    .replace(/(?<=\(\s*at level )200/, level)
    .replace(/,(\s*)right associativity/, (_, gap: string) => gap.replace(/[^\r\n]/g, ''));
}

/** Since Coq 8.20 a bare name after `using` no longer gets its instances filled in, whereas a term does. */
function withHintAsTerm(text: string, message: Reason): string {
  const hint = nameIn(message, 'unfitHint');
  const listed = new RegExp(
    `(?<=\\busing\\s+(?:[^;]*,\\s*)?)${QUALIFIED_NAME}(?=\\s*(?:[,;|\\])]|\\.$|with\\b))`,
    'gu',
  );
  return hint ? text.replace(listed, (name) => (lastPart(name) === lastPart(hint) ? `(${name} : _)` : name)) : text;
}

/** The warning does not say which of the sentence's inductions it means. */
function withEliminator(text: string, message: Reason): string[] {
  const name = nameIn(message, 'unregisteredEliminator');
  const inductions = name
    ? [...masked(text, '_').matchAll(/\b(?:induction|elim)\b(?:(?!\busing\b)[^;])*?(?=\s*(?:;|\.$))/g)]
    : [];
  return inductions.map(
    ({ index, 0: { length } }) => `${text.slice(0, index + length)} using ${name}${text.slice(index + length)}`,
  );
}

/** A database that a hint has created unfolds nothing, whereas `Create HintDb` lets it unfold all. */
function withDatabases(text: string, message: Reason, { blocks }: Item): string[] {
  const [hints, rules] = [nameIn(message, 'uncreatedDatabase'), nameIn(message, 'uncreatedRewriteDatabase')];
  const locality = blocks.at(-1)?.kind === 'Section' ? '' : '#[global] ';
  const opaque = ['Constants', 'Projections', 'Variables'].map((part) => `${locality}Hint ${part} Opaque : ${hints}.`);
  if (hints) return [[`Create HintDb ${hints}.`, ...opaque, text].join(' ')];
  return rules ? [`Create Rewrite HintDb ${rules}. ${text}`] : [];
}

/** Each term gets a definition. One with holes that nothing fills can have none, and gives way to its lemma. */
function withNamedHints({ text, start, source }: Sentence): string[] {
  const terms = tokenTree(text).flatMap(({ text: opener, inner = [], ...span }) => {
    const head = opener === '(' && new RegExp(`^\\(\\s*@?(${QUALIFIED_NAME})`, 'u').exec(text.slice(span.start))?.[1];
    if (!head || !inner[0]) return [];
    const stem = `${lastPart(head)}_hint`;
    const above = source.text(0, start) + text.slice(0, span.start);
    const earlier = above.match(
      new RegExp(`Definition ${stem}|(?<=\\bHint\\s(?:[^.]|\\.\\S)*)\\(\\s*@?${head}(?![\\w'])`, 'g'),
    );
    return { ...span, head, name: stem + (earlier ? earlier.length + 1 : '') };
  });
  const using = (part: 'name' | 'head'): string =>
    terms.reduceRight((now, term) => now.slice(0, term.start) + term[part] + now.slice(term.end), text);
  const definitions = terms.map(
    (term) => `Local Definition ${term.name} := ${text.slice(term.start + 1, term.end - 1).trim()}.`,
  );
  return [[...definitions, using('name')].join(' '), using('head')];
}

/** Before Coq 8.15, a lemma's binder `P` had to be given as `P0` where the goal had a `P` too. */
function withoutSuffix({ text }: Sentence, message: Reason, { sentences, blocks }: Item): string | false {
  const gone = nameIn(message, 'unknownBinder') ?? '';
  const plain = gone.replace(/\d+$/, '');
  const given = (name: string): RegExp => new RegExp(`(?<=\\(\\s*)${name}(?=\\s*:=)`, 'g');
  const mayClash = blocks.some(({ hasVariables }) => hasVariables) || speltIn(sentences).has(plain);
  const isOffered = identifiers(nameIn(message, 'binderNames') ?? '').includes(plain);
  return plain !== gone && mayClash && isOffered && !given(plain).test(text) && text.replace(given(gone), plain);
}

/** Rocq has always inserted the implicit arguments at the end as soon as the others were given. */
function withTrailingMaximal(text: string): string {
  return text.replace(/(?:\[[^[\]]*\]\S*?\s*)+(?=(?::[^[\]]*)?\.$)/, (last) =>
    last.replaceAll('[', '{').replaceAll(']', '}'),
  );
}

/** A field with `:>` was a global instance, and no coercion. An equation's `:>` follows no first name of a field. */
export function withGlobalSubclasses(text: string): string {
  return text.replace(SUBCLASS_FIELD, '#[global] $1::');
}

function asScopes(code: string): string[] {
  const [, locality, name, scopes = ''] = /^(.*)\bArguments Scope (\S+?) ?\[(.*)\] ?\.$/.exec(code) ?? [];
  const marks = words(scopes).map((scope) => (scope === '_' ? scope : `_%${scope}`));
  return name ? [`${locality}Arguments ${[name, ...marks].join(' ')}.`] : [];
}

/** The old command named only the implicit arguments. Rocq refuses a name that is in another's place. */
function asArguments(code: string): string[] {
  const [, name, list] = /^Implicit Arguments (\S+?) ?(?:\[(.*)\] ?)?\.$/.exec(code) ?? [];
  if (!name) return [];
  if (list === undefined) return [`Arguments ${name} : default implicits.`];
  const names = words(list).map((each) => (each.startsWith('[') ? `{${each.slice(1, -1)}}` : `[${each}]`));
  if (!names[0]) return [`Arguments ${name} : clear implicits.`];
  const spaced = (gap: number, at: number): string[] => names.toSpliced(at, 0, ...Array<string>(gap).fill('_'));
  const gaps = Array.from({ length: MOST_SKIPPED }, (_, index) => index + 1);
  return [names, ...gaps.flatMap((gap) => names.map((_, at) => spaced(gap, at)))].map(
    (each) => `Arguments ${name} ${each.join(' ').replaceAll('] [', ' ')}.`,
  );
}

function words(text: string): string[] {
  return text.match(/\[[^\]]*\]|\S+/g) ?? [];
}
