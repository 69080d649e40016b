// Proving a lemma can change its type or let it unfold. close_admits does that only where nothing suffers.
import { expect, test } from 'vitest';
import { lines, project, tree } from '../support/project';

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

const inSection = (text) => `Section S. Variable n : nat. Hypothesis H : n = 0. ${text} End S.`;

test.for([
  [
    'an obligation whose proof would give its definition a premise',
    `Require Import Program Lia. #[local] Obligation Tactic := idtac.
     ${inSection('Program Definition f : {m | m + m = 0} := n. Next Obligation. Admitted.')}`,
    '',
  ],
  [
    'a lemma that took no hypothesis while it was admitted',
    `Require Import Lia. ${inSection('Unset Keep Admitted Variables. Lemma l : n + n = 0. Proof. Admitted.')}`,
    '',
  ],
  [
    'a proof whose universes an importer cannot meet',
    'Polymorphic Lemma s (A : Type) (a : A) : exists B : Type, inhabited B. Proof. Admitted.',
    'Definition k := s Set nat : exists B : Set, inhabited B.',
  ],
])('it leaves %s, and closes the rest', async ([, text, user], { skip }) => {
  const takesAll = text.includes('Obligation') && tree({ 'T.v': `${text} Check f 0 eq_refl.` }).coqc('T.v').ok;
  skip(takesAll, 'an admitted obligation takes every variable here');
  const other = inSection('Lemma fine : n = n. Admitted.').replace(/\bS\b/g, 'T');
  const files = { 'A.v': `${text} ${other}`, 'B.v': `Require Import P.A. ${user} Check fine.` };
  const repo = await project({ _CoqProject: '-Q . P', ...files });
  const { solved, admits, text: reply } = await repo.call('close_admits', { file: 'A.v', timeout_ms: 5000 });
  expect([solved.map(({ proof }) => proof), admits.map(({ skipped }) => skipped)], reply).toEqual([
    ['fine'],
    ['changes_others'],
  ]);
  for (const file of Object.keys(files)) repo.expectCompiles(file, '-Q', '.', 'P');
});

test('a Let keeps the variables that it passes on', async () => {
  const text = inSection('Let k : n + 0 = n. Admitted. Lemma u : n + 0 = n. Proof. exact k. Qed.');
  const repo = await project({ _CoqProject: '-Q . P', 'A.v': text, 'B.v': 'Require Import P.A. Check u 0 eq_refl.' });
  await repo.call('close_admits', { file: 'A.v', timeout_ms: 5000 });
  for (const file of ['A.v', 'B.v']) repo.expectCompiles(file, '-Q', '.', 'P');
});

test('a command below a broken step stays', async () => {
  const text = 'Require Import ZArith. Lemma b n : n + 0 = n. Proof. apply gone. Open Scope Z_scope. auto. Qed.';
  const repo = await project({ 'A.v': text });
  await repo.call('close_admits', { file: 'A.v', timeout_ms: 5000 });
  expect(repo.read('A.v')).toContain('Open Scope Z_scope.');
});

test('a lemma that a tactic applies keeps its type', async () => {
  expect(await closed({ 'A.v': `${LEMMA}Ltac use := exact (l 0 eq_refl).` })).toContain('Proof using All.');
});

test('a proof that declares the name of a later definition is not written as it is', async () => {
  const text = 'Definition d : {n | n = 1}. exists 1. admit. Admitted. Definition d_subproof := 2.';
  const repo = await project({ 'A.v': text });
  await repo.call('close_admits', { file: 'A.v', tactics: ['abstract reflexivity'] });
  repo.expectCompiles('A.v');
});

test('a definition may have the name of what abstract proves in a sealed proof above it', async () => {
  const repo = await project({ 'A.v': 'Lemma t : 1 = 1. Admitted. Definition t_subproof := 1.' });
  const { solved, text } = await repo.call('close_admits', { file: 'A.v', tactics: ['abstract reflexivity'] });
  expect([solved.length, text.includes('already exists'), repo.coqc('A.v').ok]).toEqual([1, false, true]);
});

test('a finished lemma that becomes more general with the closed one is named', async () => {
  const repo = await project({ 'A.v': inSection('Lemma h : n = n. Admitted. Lemma l : n = n. Proof. exact h. Qed.') });
  expect((await repo.call('close_admits', { file: 'A.v' })).text).toContain('more general: l.');
});

test('a contradictory section does not make a choice a decision', async () => {
  const repo = await project({
    'A.v': 'Section S. Hypothesis H : False.\nDefinition e : {True} + {True}. Admitted.\nEnd S.\n',
  });
  expect((await repo.call('close_admits', { file: 'A.v' })).admits).toMatchObject([{ skipped: 'value' }]);
});
