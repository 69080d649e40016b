// Small changes to one sentence, of the kinds that a change to a lemma or a type calls for.

import { QUALIFIED_NAME, renamed, type Sentence } from './sentence.js';
import type { Span } from './source.js';
import { withEveryHint } from './tactics.js';
import { masked, tokenTree } from './tokens.js';

/** A stretch of a sentence's text. */
interface Atom extends Span {
  text: string;
}

const WORD = new RegExp(`@?${QUALIFIED_NAME}|\\d+|"[^"]*"`, 'uy');
/** The words that end a term in a tactic. */
const STOPS = /^(?:in|at|by|with|as|using|eqn|into|then|else|end)$/;
const TAKES_TERM =
  /^(?:e?apply|e?exact|e?rewrite|setoid_rewrite|refine|e?destruct|e?elim|case|generalize|specialize|proof|pose|induction|inversion|using|by|now)$/;
const SIDE_SOLVERS = ['auto', 'easy', 'lia'];
const MOST_ARGUMENTS = 8;

/** Tactics that later versions have dropped or weakened. */
const SUCCESSORS: readonly [RegExp, string][] = [
  [/\bomega\b/g, 'lia'],
  [/\b(?:elimtype|casetype) False\b/g, 'exfalso'],
  [/\belimtype ([^;|]*?)(?= *(?:;|\.$))/g, '(cut ($1); [let h := fresh in intro h; elim h; clear h |])'],

  [/\b(e?auto)(?= *[.;|\])])/g, '$1 with * '],
  [/\bfirstorder(?= *[.;|\])])/g, '(firstorder auto with * )'],
  [/\bauto\b/g, 'eauto'],
  [/\b(e?auto using )(?=\p{L})/gu, '$1@'],
  [/\b(apply|rewrite|constructor)\b/g, 'e$1'],
  [/\b(?:reflexivity|assumption|trivial)\b/g, 'easy'],
];

/** A name with the arguments that follow it. */
interface Application extends Span {
  head: Atom;
  args: Atom[];
  /** The word before it, past any bracket, arrow or comma. */
  tactic: string;
}

/** `isSuspect` says which names may have changed; the others are left as they are applied. */
export function* variantsOf(text: string, isSuspect: (name: string) => boolean): Generator<string> {
  const put = putIn(text);
  const applications = applicationsIn(text).filter(({ head }) => isSuspect(head.text.replace('@', '')));
  for (const application of applications) yield* flipped(text, application, put);
  for (const application of applications) yield* rearranged(application, put);
  for (const application of applications) yield* withPremise(text, application, put);
}

/** With the successor of a name that has gone, and other arguments, in either direction. */
export function* refitted(text: string, gone: string, successor: string): Generator<string> {
  const named = renamed(text, (name) => (name === gone ? successor : undefined));
  const within = (own: string): [Application, Put][] =>
    applicationsIn(own)
      .filter(({ head }) => head.text === successor)
      .map((each) => [each, putIn(own)]);
  const turned = within(named).flatMap(([application, put]) => [...flipped(named, application, put)]);
  yield* turned;
  for (const own of [named, ...turned])
    for (const [application, put] of within(own)) yield* rearranged(application, put);
}

type Put = (span: Span, replacement: string) => string;

function putIn(text: string): Put {
  return ({ start, end }, replacement) => text.slice(0, start) + replacement + text.slice(end);
}

function* flipped(text: string, application: Application, put: Put): Generator<string> {
  const { start, end, tactic } = application;
  const [lead = ''] =
    /(?:<-\s*|->\s*|-)?(?:\d*\s*[!?]\s*)?(?:\{[^{}]*\}|\[[^[\]]*\])*\(*$/.exec(text.slice(0, start)) ?? [];
  const sign = {
    start: start - lead.length,
    end: start - lead.length + (/^(?:<-\s*|->\s*|-)/.exec(lead)?.[0].length ?? 0),
  };
  if (/rewrite/.test(text.slice(0, start)))
    yield* /^(?:<-|-(?!>))/.test(lead) ? [put(sign, '')] : [put(sign, '<- '), put(sign, '-')];
  const verb = /\b(?:e?apply|e?exact):?\s*\(*$/.exec(text.slice(0, start));
  if (verb) {
    const rest = text.slice(verb.index).replace(/\.$/, '');
    const stop = verb.index + (/[;|\]]/.exec(masked(rest))?.index ?? rest.length);
    const call = text.slice(verb.index, stop).trimEnd();
    const [span, hypothesis] = [{ start: verb.index, end: verb.index + call.length }, / in (\w+)$/.exec(call)?.[1]];
    const pair = hypothesis ? `${call}; symmetry in ${hypothesis}` : `symmetry; ${call}`;
    yield put(span, verb.index === 0 ? pair : `(${pair})`);
  }
  if (!/rewrite/.test(tactic)) yield put(application, `(eq_sym (${text.slice(start, end)}))`);
  if (/\b(?:e?auto|trivial|easy|done)\b/.test(text)) yield `symmetry; ${text}`;
}

function* rearranged({ head, args, start, end }: Application, put: Put): Generator<string> {
  const texts = args.map((each) => each.text);
  const applied = (some: readonly string[]): string => put({ start, end }, [head.text, ...some].join(' '));
  for (let second = 1; second < texts.length; second++)
    for (let first = second - 1; first >= 0; first--)
      if (texts[first] !== texts[second])
        yield applied(texts.with(first, texts[second] ?? '').with(second, texts[first] ?? ''));
  if (!texts[0]) return;
  for (let at = 0; at <= texts.length; at++) yield applied(texts.toSpliced(at, 0, '_'));
  for (const at of texts.keys()) yield applied(texts.toSpliced(at, 1));
  yield applied([]);
}

function* withPremise(text: string, { head, args, start, end }: Application, put: Put): Generator<string> {
  const texts = args.map((each) => each.text);
  for (const solver of SIDE_SOLVERS) {
    for (let at = texts.length; at >= 0; at--)
      yield put({ start, end }, `(${[head.text, ...texts.toSpliced(at, 0, `ltac:(${solver})`)].join(' ')})`);
    const stop =
      end +
      (/[;|\]]|\.$/.exec(masked(text.slice(end).replace(/^\)+/, (closers) => ' '.repeat(closers.length))))?.index ?? 0);
    const here = { start: stop, end: stop };
    if (/\bexact\b/.test(text)) yield put(here, `; ${solver}`).replace(/\bexact\b/, 'apply');
    if (/rewrite/.test(text)) yield put(here, ` by ${solver}`);
    yield* [put(here, `; [${solver}|..]`), put(here, `; [..|${solver}]`), put(here, `; try solve [${solver}]`)];
  }
}

/**
 * For a lemma whose successor is an equivalence: each use becomes one direction of that, taken after the first `arity`
 * arguments. A use with none `binds` them, as `apply ... with` needs, or else leaves holes.
 */
export function halved(
  text: string,
  how: { gone: string; successor: string; half: string; arity: number; binds: boolean },
): string {
  const { gone, successor, half, arity, binds } = how;
  const uses = applicationsIn(text).filter(({ head }) => head.text === gone);
  // From the last, so that one which is an argument of another is done first.
  const last = uses.at(-1);
  if (!last) return text;
  const given = last.args.slice(0, arity);
  const bound = binds && !given[0] ? ['n', 'm', 'p', 'q'].slice(0, arity) : [];
  const args = Array.from({ length: arity }, (_, at) => given[at]?.text ?? bound[at] ?? '_');
  const [before, after] = [text.slice(0, last.start), text.slice(given.at(-1)?.end ?? last.head.end)];
  const term = `${bound[0] ? `fun ${bound.join(' ')} => ` : ''}${half} (${[successor, ...args].join(' ')})`;
  const whole = /\(\s*$/.test(before) ? before + term + after : `${before}(${term})${after}`;
  return uses[1] ? halved(whole, how) : whole;
}

/** For a type that has gained or lost a constructor: one branch more or fewer, in a pattern or among tactics. */
export function* rebranched(text: string): Generator<string> {
  for (const { index: open } of text.matchAll(/\[/g)) {
    const close = open + atomAt(text, open, true).length - 1;
    const inside = text.slice(open + 1, close);
    const bars = [...masked(inside).matchAll(/(?<!\|)\|(?!-)|(?<=\|)\|/g)].map(({ index }) => index);
    const branches = [-1, ...bars].map((bar, at) => inside.slice(bar + 1, bars[at]));
    const put = (some: readonly string[]): string => `${text.slice(0, open + 1)}${some.join('|')}${text.slice(close)}`;
    const fillers = /;\s*$/.test(text.slice(0, open)) ? [...new Set([' ', ...branches, ' easy ', ' auto '])] : [' '];
    for (let at = branches.length; at >= 0; at--)
      for (const filler of fillers) yield put(branches.toSpliced(at, 0, filler));
    for (const at of bars[0] === undefined ? [] : branches.keys()) yield put(branches.toSpliced(at, 1));
  }
}

export function modernised(text: string): string[] {
  return [withEveryHint(text), ...SUCCESSORS.map(([old, successor]) => text.replace(old, successor))].filter(
    (each) => each !== text,
  );
}

/** A `simpl` may have come to unfold the very function on which the script goes on to split cases. */
export function sparing(text: string, script: readonly Sentence[]): string[] {
  const splitting = new RegExp(`(?<=\\b(?:case|case_eq|destruct|elim) \\(?)${QUALIFIED_NAME}`, 'gu');
  const heads = new Set(script.flatMap(({ code }) => code.match(splitting) ?? []));
  return [...heads]
    .map((head) => text.replace(/\bsimpl(?= *[.;]| in\b)/, `cbn -[${head}]`))
    .filter((each) => each !== text);
}

function atomAt(text: string, start: number, bracket = text[start] === '('): string {
  WORD.lastIndex = start;
  if (!bracket) return WORD.exec(text)?.[0] ?? '';
  const end = start + (tokenTree(text.slice(start))[0]?.end ?? 0);
  return text.slice(start, end) + (/^%\w+/.exec(text.slice(end))?.[0] ?? '');
}

function applicationsIn(text: string): Application[] {
  return [...text.matchAll(new RegExp(`@?${QUALIFIED_NAME}`, 'gu'))].flatMap(({ 0: name, index: start }) => {
    if (STOPS.test(name) || TAKES_TERM.test(name)) return [];
    const head = { text: name, start, end: start + name.length };
    const args: Atom[] = [];
    for (let at = head.end; args.length < MOST_ARGUMENTS;) {
      at += /^\s*/.exec(text.slice(at))?.[0].length ?? 0;
      const atom = atomAt(text, at);
      if (!atom || STOPS.test(atom)) break;
      args.push({ text: atom, start: at, end: (at += atom.length) });
    }
    const tactic = /(\w+)[\s(,:<>!?-]*$/.exec(text.slice(0, start))?.[1] ?? '';
    return [{ head, args, tactic, start, end: args.at(-1)?.end ?? head.end }];
  });
}
