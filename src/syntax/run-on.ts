// Finds where a sentence of a script has lost its period, and so has taken in the next case or declaration. An edit that
// replaced such a sentence would take that text away too.

import { Fault } from '../messages/fault.js';
import type { Item } from './document.js';
import { AXIOMS, DEFINITIONS, THEOREMS, TYPES, VARIABLES } from './keywords.js';
import type { Sentence } from './sentence.js';

const DECLARING = [THEOREMS, DEFINITIONS, TYPES, AXIOMS, VARIABLES].flatMap((words) => [...words]).join('|');
const OTHERS =
  'Section|Module|End|Require|From|Import|Export|Notation|Infix|Ltac|Hint|Arguments|Open|Local|Global|Program';
const SURE_COMMAND = /\s(?:Lemma|Theorem|Corollary|Definition|Fixpoint|Inductive)\s/;
/** A constructor may have one of these names, and a line of a term may start with a sign. So they count only outside brackets. */
const COMMAND = new RegExp(`[()[\\]]|\\n[ \\t]*(?:#(?=\\[)|(?:${DECLARING}|${OTHERS})\\s)`, 'g');
const BULLET = /[()[\]]|\n[ \t]*(?:[-+*]+[ \t]|[{}]\s)/g;

/** The line of a script that should end in a period, because a command follows it within the sentence. */
export function periodMissingIn({ sentences }: Item): number | undefined {
  return sentences.slice(1).map(runsIntoCommand).find(Boolean);
}

/** Likewise for one sentence that fails, and also before a bullet or a brace. */
export function runsOn(sentence: Sentence): number | undefined {
  return runsIntoCommand(sentence) ?? lineBefore(sentence, (text) => outsideBrackets(text, BULLET));
}

export function requirePeriods(item: Item): void {
  const line = periodMissingIn(item);
  if (line) throw new Fault('no_target', { kind: 'runsOn', line });
}

function runsIntoCommand(sentence: Sentence): number | undefined {
  if (sentence.keyword && !sentence.isTerminator && !sentence.isHeader) return undefined;
  return lineBefore(sentence, (text) => outsideBrackets(text, COMMAND) ?? SURE_COMMAND.exec(text)?.index);
}

/** `marks` matches each bracket too. */
function outsideBrackets(text: string, marks: RegExp): number | undefined {
  let depth = 0;
  for (const { 0: mark, index } of text.matchAll(marks))
    if (mark.length === 1) depth += '(['.includes(mark) ? 1 : -1;
    else if (depth === 0) return index;
  return undefined;
}

/** `find` is given the sentence with blanks for its comments and strings, except for one that never ends. */
function lineBefore(
  { source, start, end, enclosures, lacks }: Sentence,
  find: (text: string) => number | undefined,
): number | undefined {
  let text = source.bytes.slice(start, end);
  for (const each of enclosures.filter((one) => !lacks || one.end < end)) {
    const [from, to] = [each.start - start, each.end - start];
    text = text.slice(0, from) + text.slice(from, to).replace(/[^\n]/g, ' ') + text.slice(to);
  }
  const index = find(text);
  return index === undefined ? undefined : source.lineOf(start + text.slice(0, index).trimEnd().length);
}
