import { expect, test } from 'vitest';
import { planSkips } from '../../src/engine/skip-plan';
import { Document } from '../../src/syntax/document';

/** How the one proof of the text is passed on the way to its end. */
function treatment(text, defaultUsing = false) {
  const { items, proofs } = new Document(`${text} Check 0.`);
  const plan = planSkips(items, { bodiesShow: false, defaultUsing });
  return plan.has(proofs[0]) ? (plan.get(proofs[0])?.name ?? 'skipped') : 'run';
}

test.for([
  ['Lemma a : True. Proof. auto. Qed.', 'skipped'],
  ['Lemma a : True. Proof. Check 0. auto. Qed.', 'skipped'],
  ['Lemma a : True. Proof. auto. Defined.', 'run'],
  ['Lemma a : True. Proof. Opaque plus. auto. Qed.', 'run'],
  ['Section S. Let a : True. Proof. auto. Qed.', 'run'],
  ['Derive p SuchThat (p = 1) As a. Proof. reflexivity. Qed.', 'run'],
  ['Program Definition p : {n | n > 0} := 1. Next Obligation. auto. Qed.', 'run'],
  ['Section S. Variable n : nat. Lemma a : True. Proof. auto. Qed.', 'skipped'],
  ['Section S. Lemma a : True. Proof. auto. Qed. End S.', 'skipped'],
  ['Section S. Variable n : nat. Lemma a : True. Proof using. auto. Qed. End S.', 'skipped'],
])('%s is %s', ([text, expected]) => {
  expect(treatment(text)).toBe(expected);
});

test('a lemma of an ended section is skipped only if it needs all its variables, or a default says which', () => {
  const text = 'Section S. Variable n : nat. Section T. Lemma a : True. Proof. auto. Qed. End T. End S.';
  expect(treatment(text)).toBe('S');
  expect(treatment(text, true)).toBe('skipped');
  expect(treatment(text.replace('Proof. ', ''), true)).toBe('S');
});
