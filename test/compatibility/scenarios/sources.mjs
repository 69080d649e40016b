// The Rocq text and the positions that several scenarios use. It needs only the prelude, which loads fastest.

export const lines = (...all) => `${all.join('\n')}\n`;

export const at = (line, character) => ({ line, character });

export const range = (line, from, to, lastLine = line) => ({ start: at(line, from), end: at(lastLine, to) });

/** `app` imports `lib`. Each file imports the one before it, so the build has one order. */
export const TWO_ROOTS = {
  'lib/_CoqProject': lines('-Q . Lib'),
  'lib/C.v': lines('Definition c := 1.', 'Lemma c_one : c = 1.', 'Proof. reflexivity. Qed.'),
  'lib/B.v': lines('From Lib Require Export C.', 'Definition b := c.', 'Axiom oracle : nat.'),
  'app/_CoqProject': lines('-Q ../lib Lib', '-Q . App'),
  'app/A.v': lines(
    'From Lib Require Import B.',
    'Lemma a : b = 1.',
    'Proof. reflexivity. Qed.',
    'Lemma todo : c = b.',
    'Proof.',
    'Admitted.',
  ),
};
