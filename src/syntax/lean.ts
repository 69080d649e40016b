// Tactics that come from Lean, or from an older Coq, and what they are called here.

import { unknownName } from './errors.js';

export interface Habit {
  instead: string;
  /** The standard library's module that the advice needs. */
  library?: string;
}

const HABITS: [RegExp, Habit][] = [
  [
    /^(?:simp|simp_all|dsimp|simpa)$/,
    { instead: '`simpl`, `cbn` or `simpl in *; auto`, and `rewrite` with each lemma' },
  ],
  [/^rfl$/, { instead: '`reflexivity`, or `eq_refl` for the term' }],
  [/^(?:omega|norm_num|decide|positivity)$/, { instead: '`lia`, or `reflexivity` for a computation', library: 'Lia' }],
  [/^(?:linarith|nlinarith)$/, { instead: '`lia` or `nia`; `lra` or `nra` on the reals', library: 'Lia' }],
  [
    /^(?:rw|rwa|erw)$/,
    { instead: '`rewrite H1, H2` without brackets; `rewrite <- H` goes backwards and `in H` replaces `at H`' },
  ],
  [/^(?:cases|rcases|obtain|rintro)$/, { instead: '`destruct H as [x [y Hxy]]`' }],
  [/^use$/, { instead: '`exists t`' }],
  [/^sorry$/, { instead: '`admit`' }],
  [/^aesop$/, { instead: '`intuition eauto` or `firstorder`' }],
  [/^ring_nf$/, { instead: '`ring_simplify`', library: 'Arith' }],
  [/^(?:by_cases|split_ifs)$/, { instead: '`destruct b eqn:E`' }],
];

/** These two are terms in Lean as well. */
const TERM = /^(?:rfl|sorry)$/;
const TACTIC_HEAD = /(?<=(?:^|[-+*{.;|]|;\s*\[|\d:|\ball:|\b(?:try|repeat|now|by)\s)\s*)[a-z]\w*/g;

/** The habit that is to blame for an error in the caller's text, if there is one. */
export function leanHabit(message: string, text: string): Habit | undefined {
  const unknown = unknownName(message);
  const heads: string[] = text.match(TACTIC_HEAD) ?? [];
  let suspects = /Syntax error|Lexer/i.test(message) ? heads : [];
  if (unknown && (heads.includes(unknown) || TERM.test(unknown) || text === '')) suspects = [unknown];
  return HABITS.find(([pattern]) => suspects.some((word) => pattern.test(word)))?.[1];
}
