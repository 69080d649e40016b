// Goals as the caller has asked to see them. Hashes and automation go by the usual text.

import type { Printing } from '../messages/request.js';
import { type Goals, type OpenGoal, publicGoal } from '../prover/prover.js';

const SETTINGS: Record<Printing, string> = {
  implicit: 'Set Printing Implicit.',
  coercions: 'Set Printing Coercions.',
  no_notations: 'Unset Printing Notations.',
  universes: 'Set Printing Universes.',
  all: 'Set Printing All.',
};

export function settingsFor(printing: readonly Printing[]): string {
  return printing.map((each) => SETTINGS[each]).join(' ');
}

/** `others` are the same goals, printed another way. */
export function shownAs(goals: Goals, others: Goals): Goals {
  const paired = (own: readonly OpenGoal[], theirs: readonly OpenGoal[] = []): OpenGoal[] =>
    own.map((goal, index) => ({ ...goal, shown: publicGoal(theirs[index] ?? goal) }));
  return {
    focused: paired(goals.focused, others.focused),
    background: goals.background.map((level, index) => paired(level, others.background[index])),
    shelved: paired(goals.shelved, others.shelved),
    givenUp: paired(goals.givenUp, others.givenUp),
  };
}
