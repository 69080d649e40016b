// Where a prover and coqc differ about names and comments, coqc's verdict counts.
import { expect, test } from 'vitest';
import { document, lines, project } from '../support/project';

const abstracted = (ending) => `Lemma a : 1 < 2 /\\ True. Proof. split; abstract auto. ${ending}`;

test.for([
  ['Qed.', false],
  ['Defined.', true],
])('what abstract has named in a proof that ends in %s closes another: %s', async ([ending, closes]) => {
  const doc = await document(lines(abstracted(ending), 'Lemma t : 1 < 2. Admitted.'));
  await doc.call('check_file');
  expect(!!(await doc.call('insert_tactic', { name: 't', tactic: 'exact a_subproof.' })).closed).toBe(closes);
  doc.expectCompiles();
});

test.for([
  ['a name that a Qed has taken back', lines(abstracted('Qed.'), 'Check a_subproof.'), 'rejected'],
  ['such a name that is declared anew', lines(abstracted('Qed.'), 'Lemma a_subproof : True. auto. Qed.'), 'ok'],
  [
    'one that is written by hand',
    'Fact a_subproof : True. auto. Qed. Fact a : True. auto. Qed. Check a_subproof.',
    'ok',
  ],
  ['a name of its own', 'Lemma a : True. abstract (exact I) using mine. Qed. Check mine.', 'rejected'],
  ['such a name that is free again', 'Goal True. abstract exact I using mine. Qed. Definition mine := 0.', 'ok'],
  [
    'such a name that a signature asks for',
    `Module Type T. Axiom t_subproof : 1 = 1. End T. Module M <: T. Lemma t : 1 = 1. abstract reflexivity. Qed. End M.`,
    'rejected',
  ],
  [
    'a scheme that a Qed has taken back',
    `Inductive same (x : nat) : nat -> Prop := refl : same x x.
     Lemma a x y : same x y -> y = 0 -> x = 0. intros H E. rewrite H. exact E. Qed. Check internal_same_rew_r.`,
    'rejected',
  ],
  ['a period before a bracket', 'Notation "[ x . ]" := (S x). Lemma a : [ 1 . ] = 2. reflexivity. Qed.', 'ok'],
  ['a string that seems to end a comment', 'Set Warnings "+default". Goal True. (* "*)" *) auto. Qed.', 'rejected'],
])('check_file agrees with coqc on %s', async ([, text, status]) => {
  const repo = await project({ 'A.v': text });
  expect([(await repo.call('check_file', { file: 'A.v' })).status, repo.coqc('A.v').ok]).toEqual([
    status,
    status === 'ok',
  ]);
});

test.for([
  ['its own proof', '', 'abstract exact I using mine.'],
  ['an imported tactic', 'Ltac hide name := abstract (exact I) using name.', 'hide mine.'],
])('a name that %s has given to abstract closes no later proof', async ([, library, step]) => {
  const repo = await project({
    _CoqProject: '-Q . P',
    'A.v': library,
    'B.v': lines('Require Import P.A.', `Lemma a : True. ${step} Qed.`, 'Lemma t : True. Admitted.'),
  });
  expect((await repo.call('check_file', { file: 'B.v' })).status).toBe('ok');
  expect((await repo.call('insert_tactic', { file: 'B.v', name: 't', tactic: 'exact mine.' })).status).toBe('rejected');
});

test('a missing folder on the load path is no error where warnings are', async () => {
  const repo = await project({ _CoqProject: '-Q . P -Q gen G -arg -w -arg +default', 'A.v': 'Goal True. auto. Qed.' });
  expect((await repo.call('check_file', { file: 'A.v' })).status).toBe('ok');
});
