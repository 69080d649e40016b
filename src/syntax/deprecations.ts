// Reads the notes with which libraries deprecate their names.

import { QUALIFIED_NAME } from './sentence.js';

const ADVICE = /\b(?:[Uu]se|[Rr]enamed(?: to| as)?|[Rr]eplaced? (?:by|with))\b(.*)/s;
const PROSE =
  /^(?:the|a|an|of|or|and|with|instead|bidirectional|version|lemma|definition|notation|tactic|from|in|for|to|its|together|if|is|it|new|more|general|at|on|one|directly|also|which|that|by|generic|file|module)$/i;
const MOST_NAMES = 3;

/** The names that a note recommends, as in "Use the bidirectional version Nat.le_succ_l instead." */
export function successorsNoted(note: string): string[] {
  const [advice = ''] = ADVICE.exec(note)?.[1]?.split(/\binstead\b|\.(?:\s|$)|\(/) ?? [];
  const names = advice.match(new RegExp(QUALIFIED_NAME, 'gu')) ?? [];
  return names.filter((name) => !PROSE.test(name)).slice(0, MOST_NAMES);
}
