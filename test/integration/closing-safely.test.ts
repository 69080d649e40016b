// Proving a lemma can change its type or let it unfold. close_admits does that only where nothing suffers.
import { expect, test } from 'vitest';
import { lines, project } from '../support/project';

const LEMMA = lines('Section S. Variable n : nat. Hypothesis H : n = 0.', 'Lemma l : n = n. Admitted.', 'End S.');

async function closed(files, args = { file: 'A.v' }) {
  const repo = await project({ _CoqProject: '-Q . P', ...files });
  const result = await repo.call('close_admits', { ...args, timeout_ms: 5000 });
  expect(result.status, result.text).toBe('ok');
  for (const file of Object.keys(files)) repo.expectCompiles(file, '-Q', '.', 'P');
  return repo.read('A.v');
}

test('a lemma that nothing uses takes only the variables that it needs', async () => {
  expect(await closed({ 'A.v': LEMMA })).toMatch(/^(?![^]*using)[^]*Qed/);
});

test.for([{ project: '.' }, { file: 'A.v', name: 'l' }])(
  'it keeps its type for an importer, given %j',
  async (args) => {
    const files = { 'A.v': LEMMA, 'B.v': 'Require Import P.A. Definition u := l 0 eq_refl.' };
    expect(await closed(files, args)).toMatch(/Proof using All\.[^]*Qed/);
  },
);

test('a finished proof that uses it stays as it is', async () => {
  const user = lines(
    'Lemma u : 0 = 0 /\\ True.',
    'Proof. pose proof (l 0 eq_refl) as E. (* mine *)',
    'split; auto. Qed.',
  );
  expect(await closed({ 'A.v': LEMMA + user })).toContain(user);
});

test('a value that takes its variables through it keeps them', async () => {
  const text = LEMMA.replace('End S.', 'Definition k : nat := let _ := l in 5. End S.');
  const pick = 'Definition pick : nat. first [exact (k 0 eq_refl) | exact 7]. Defined.';
  expect(await closed({ 'A.v': text + pick })).toContain('Proof using All.');
});

test('a decision computes, unless a script relies on its not doing so', async () => {
  const decision = 'Definition d : {true = true} + {true <> true}. Admitted.\n';
  const user = (script) => `Require Import P.A. Goal (if d then 1 else 1) = 1. ${script} Qed.`;
  expect(await closed({ 'A.v': decision, 'B.v': user('destruct d; auto.') })).toContain('Defined.');
  expect(await closed({ 'A.v': decision, 'B.v': user('Fail reflexivity. destruct d; auto.') })).toContain('Qed.');
});

test('a comment inside an admit or its terminator stays', async () => {
  const text = await closed({ 'A.v': 'Lemma l : 0 = 0.\nProof.\n  admit (* see the paper *).\nAdmitted (* ask *).\n' });
  expect(text).toMatch(/\(\* see the paper \*\)[^]*Qed\. \(\* ask \*\)/);
});
