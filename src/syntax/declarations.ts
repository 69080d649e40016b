// What a command declares, and whether it opens a proof or a block.

import { AXIOMS, DEFINITIONS, THEOREMS, TYPES, UNDERSTOOD, VARIABLES } from './keywords.js';
import { identifiers, isName, NAME, type Sentence } from './sentence.js';
import { masked, type Token, tokenTree } from './tokens.js';

const LEADING_NAME = new RegExp(`^${NAME}`, 'u');
const NAMED = /^(?:Ltac|Ltac2|Notation|Abbreviation|Scheme|Function|Equations|Coercion|Canonical|Primitive)$/;

/** Whether a `:=` gives the command a body, and does not belong to one of `binders` in its type. */
function hasBody(code: string, binders: RegExp): boolean {
  const head = code.slice(0, code.indexOf(':=') + ':='.length);
  if (!head.endsWith(':=')) return false;
  // A body is often long, and seldom has to be read.
  if (!/"|\b(?:let|fix|cofix|with)\b/.test(head) && tokenTree(head).at(-1)?.text === ':=') return true;
  let [owed, previous] = [0, ''];
  for (const { text: token } of tokenTree(code)) {
    if (token === ':=' && owed-- === 0) return true;
    if (binders.test(token) && previous !== 'let') owed++;
    previous = token;
  }
  return false;
}

export function isProgram({ head }: Sentence): boolean {
  return head.attributes !== '' && /\b[Pp]rogram\b/.test(head.attributes);
}

export function isObligation({ keyword, head }: Sentence): boolean {
  return keyword === 'Obligation' ? /^\d/.test(head.rest) : keyword === 'Next' || keyword === 'Final';
}

export function opensProof(sentence: Sentence, following?: Sentence): boolean {
  const { keyword, head } = sentence;
  if (THEOREMS.has(keyword) || isObligation(sentence)) return true;
  if (DEFINITIONS.has(keyword)) {
    if (following?.isHeader || /\brefine\b/.test(head.attributes)) return true;
    return !hasBody(head.rest, /^(?:let|fix|cofix)$/) && !(keyword === 'Instance' && isProgram(sentence));
  }
  if (keyword === 'Add') return /^(?:Parametric )?Morphism /.test(head.rest);
  if (keyword === 'Derive') return / (?:SuchThat|in) .* [Aa]s /.test(head.rest);
  if (keyword === 'Equations' && head.rest.startsWith('?')) return true;
  if (keyword === 'Function') return /\{ ?(?:measure|wf) /.test(head.rest);
  return /^(?:Equations|HB|Elpi|Canonical|Coercion)$/.test(keyword) && following?.isHeader === true;
}

/** A command of any plugin has opened a proof if what follows it can only be part of one. */
export function isFollowedByScript(sentence: Sentence, following?: Sentence): boolean {
  if (!following || UNDERSTOOD.has(sentence.keyword) || !isCommand(sentence)) return false;
  return following.isHeader || following.isTerminator || !(following.undone || isCommand(following));
}

/** Outside a proof, where a capital can only begin a command. */
function isCommand({ keyword, undone, head, source, start }: Sentence): boolean {
  return keyword !== '' || (!undone && /^[A-Z]/.test(head.controls[0] ? head.rest : source.bytes.charAt(start)));
}

/** Whether it may leave obligations to `Next Obligation`. */
export function mayOweObligations(sentence: Sentence): boolean {
  return isProgram(sentence) || sentence.keyword === 'Equations';
}

export function opensBlock({ keyword, head }: Sentence): { kind: 'Section' | 'Module'; name: string } | undefined {
  if (keyword !== 'Section' && keyword !== 'Module') return undefined;
  if (hasBody(head.rest, /^with$/)) return undefined;
  return { kind: keyword, name: blockName(head.rest) };
}

/** Of the sentence that opens a functor, each with its module type. */
export function parametersOf({ code }: Sentence): { name: string; type: string }[] {
  const end = masked(code).indexOf(':');
  const binders = tokenTree(end < 0 ? code : code.slice(0, end)).filter(({ text }) => text === '(');
  return binders.flatMap((binder) => {
    const [, names = '', type = ''] =
      /^\( ?(?:(?:Import|Export) )?([^:]+): ?(.*)\)$/.exec(code.slice(binder.start, binder.end)) ?? [];
    return identifiers(names).map((name) => ({ name, type }));
  });
}

function blockName(rest: string): string {
  return identifiers(rest.replace(/^(?:Type |(?:Import|Export)\b ?-?(?:\([^)]*\))?)/, ''))[0] ?? '';
}

/** The names that a command brings into scope, its main one first. */
export function declaredNames(sentence: Sentence): string[] {
  const { keyword, head } = sentence;
  if (keyword === 'Goal') return [];
  if (keyword === 'Section' || keyword === 'Module') return [blockName(head.rest)];
  if (keyword === 'Add' || keyword === 'Derive') return / [Aa]s ([^ .]+) ?\.$/.exec(head.rest)?.slice(1) ?? [];
  if (AXIOMS.has(keyword) || VARIABLES.has(keyword)) return assumedNames(head.rest);
  if (keyword === 'Declare' && head.rest.startsWith('Instance ')) return identifiers(head.rest).slice(1, 2);
  if (!THEOREMS.has(keyword) && !DEFINITIONS.has(keyword) && !TYPES.has(keyword) && !NAMED.test(keyword)) return [];

  const rest = head.rest.replace(
    keyword === 'Equations' ? /^\?? ?(?:\([^)]*\) ?)?/ : /^(?:Fixpoint|CoFixpoint|Structure) /,
    '',
  );
  const first = LEADING_NAME.exec(rest)?.[0];
  if (!first) return [];
  if (TYPES.has(keyword)) return [first, ...memberNames(rest)];
  const mutual = (THEOREMS.has(keyword) || keyword.endsWith('Fixpoint')) && rest.includes(' with ');
  const words = mutual ? tokenTree(rest).map(({ text }) => text) : [];
  return [first, ...words.filter((word, index) => words[index - 1] === 'with' && isName(word))];
}

/** `a b : T`, or `(a b : T) {c : U}`. */
function assumedNames(rest: string): string[] {
  const tokens = tokenTree(rest.replace(/^Inline\b(?:\(\d+\))?/, ''));
  const beforeColon = (binder: readonly Token[]): Token[] | undefined => {
    const colon = binder.findIndex(({ text }) => text.startsWith(':'));
    return colon < 0 ? undefined : binder.slice(0, colon);
  };
  const named = beforeColon(tokens) ?? tokens.flatMap((token) => beforeColon(token.inner ?? []) ?? token);
  return named.flatMap(({ text, inner }) => (!inner && isName(text) ? text : []));
}

/** Constructors, fields and mutual types. */
function memberNames(rest: string): string[] {
  const all = tokenTree(rest);
  const start = all.findIndex(({ text }) => text === ':=');
  const body = start < 0 ? [] : all.slice(start);
  const isRecord = body[1]?.text === '{' || (body[2]?.text === '{' && body.at(-2)?.text === '{');
  const nameAfter = (tokens: readonly Token[], index: number, marks: RegExp): string[] => {
    const { text = '' } = tokens[index] ?? {};
    return isName(text) && marks.test(tokens[index - 1]?.text ?? ';') ? [text] : [];
  };
  return body.flatMap(({ text, inner = [] }, index) =>
    isRecord && text === '{'
      ? inner.flatMap((_, at) => nameAfter(inner, at, /^;$/))
      : nameAfter(body, index, /^(?::=|\||with)$/),
  );
}

/** A module type or a functor. */
export const ABSTRACT_MODULE = /^Module (?:Type |(?:Import |Export )?[^\s(:]+ ?\()/;
