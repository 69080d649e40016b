// Tactics that come from Lean, or from an older Coq.

import type { Reason } from '../messages/remarks.js';
import { isKind, nameIn } from './errors.js';

/** Each habit's words, and the standard library's module that its counterpart needs. */
const HABITS = {
  simp: [/^(?:simp|simp_all|dsimp|simpa)$/],
  rfl: [/^rfl$/],
  omega: [/^(?:omega|norm_num|decide|positivity)$/, 'Lia'],
  linarith: [/^(?:linarith|nlinarith)$/, 'Lia'],
  rw: [/^(?:rw|rwa|erw)$/],
  cases: [/^(?:cases|rcases|obtain|rintro)$/],
  use: [/^use$/],
  sorry: [/^sorry$/],
  aesop: [/^aesop$/],
  ring_nf: [/^ring_nf$/, 'Arith'],
  by_cases: [/^(?:by_cases|split_ifs)$/],
} satisfies Record<string, [RegExp, string?]>;

/** These two are terms in Lean as well. */
const TERM = /^(?:rfl|sorry)$/;
const TACTIC_HEAD = /(?<=(?:^|[-+*{.;|]|;\s*\[|\d:|\ball:|\b(?:try|repeat|now|by)\s)\s*)[a-z]\w*/g;

/** The habit that is to blame for an error in the caller's text, if there is one. */
export function leanHabit(message: Reason, text: string): { habit: string; library?: string } | undefined {
  const unknown = nameIn(message, 'unknownName');
  const heads: string[] = text.match(TACTIC_HEAD) ?? [];
  let suspects = isKind(message, 'syntax') ? heads : [];
  if (unknown && (heads.includes(unknown) || TERM.test(unknown) || text === '')) suspects = [unknown];
  const found = Object.entries(HABITS).find(([, [pattern]]) => suspects.some((word) => pattern.test(word)));
  return found && { habit: found[0], library: found[1][1] };
}
