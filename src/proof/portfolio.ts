// The tactics that `close_admits` tries, cheapest first. One that the file has not loaded fails at once.

export const PORTFOLIO: readonly string[] = [
  'reflexivity.',
  'assumption.',
  'discriminate.',
  'auto.',
  'done.',
  'easy.',
  'congruence.',
  'tauto.',
  'lia.',
  'lra.',
  'intros; ring.',
  'eauto.',
  'intros; simpl in *; subst; eauto.',
  'intros; simpl in *; lia.',
  'intros; simpl in *; congruence.',
  'intros; f_equal; auto.',
  'econstructor; eauto.',
  'auto with *.',
  'intuition (subst; eauto; congruence).',
  'naive_solver.',
  'set_solver.',
  'nia.',
  'firstorder.',
];

/** Closers from the standard library, and the goals on which it is worth loading it to try them. */
export const IMPORTED_CLOSERS: readonly { library: string; tactics: string[]; suits: RegExp }[] = [
  {
    library: 'Lia',
    tactics: ['lia.', 'intros; simpl in *; lia.', 'nia.'],
    suits: /\b(?:nat|Z|N|positive)\b|\d| [<>]=? /,
  },
  { library: 'Lra', tactics: ['lra.', 'intros; lra.', 'intros; nra.'], suits: /[:%] ?[RQ]\b/ },
];
