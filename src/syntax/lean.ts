// Tactics that come from Lean, or from an older Coq, and what they are called here.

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
  [/^rfl$/, { instead: '`reflexivity`' }],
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

export function leanHabit(word: string): Habit | undefined {
  return HABITS.find(([pattern]) => pattern.test(word))?.[1];
}
