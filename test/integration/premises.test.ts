import { expect, test } from 'vitest';
import { expectOk, twoRoots } from '../support/builds';
import { document, lines, needs, project } from '../support/project';

const REPOSITORY = {
  ...twoRoots({
    'lib/Defs.v': lines(
      'Fixpoint double n := match n with 0 => 0 | S m => S (S (double m)) end.',
      'Ltac double_step := simpl; f_equal.',
    ),
    'lib/Facts.v': lines(
      'From Lib Require Import Defs.',
      'Lemma double_add n m : double (n + m) = double n + double m.',
      'Proof. induction n; simpl; auto. Qed.',
    ),
    'app/U.v': lines(
      'From Lib Require Import Defs.',
      'Lemma goal a b : double (a + b) = double b + double a. Admitted.',
      'Lemma later a b : double (a + b) = double b + double a. Proof. apply goal. Qed.',
    ),
    'app/Above.v': lines(
      'From App Require Import U. From Lib Require Import Defs.',
      'Axiom cyclic : forall a b, double (a + b) = double b + double a.',
    ),
  }),
  'far/_CoqProject': '-Q . Far',
  'far/Tactics.v': lines('Ltac break_match := idtac.', 'Lemma break_even : True. auto. Qed.'),
};

test('a goal gets lemmas that are not imported yet, with what runs, and nothing that it cannot use', async () => {
  const repo = await project(REPOSITORY);
  const { admits } = await repo.call('focus_proof', { file: 'app/U.v', name: 'goal' });
  const { results, similar } = await expectOk(repo, 'search_lemmas', {
    file: 'app/U.v',
    name: 'goal',
    admit_hash: admits[0].hash,
  });
  expect(results[0]).toMatchObject({
    name: 'double_add',
    require: 'From Lib Require Import Facts.',
    runs: 'rewrite double_add.',
  });
  expect(results.filter(({ name }) => /^(?:goal|later|cyclic)$/.test(name))).toEqual([]);
  expect(similar.find(({ name }) => name === 'double_add').script).toBe('Proof. induction n; simpl; auto. Qed.');
});

test('a goal gets a lemma that a functor has made', async () => {
  const doc = await document(lines('Require Import Arith.', 'Lemma l a b : Nat.max a b = Nat.max b a. Admitted.'));
  const { results } = await doc.call('search_lemmas', { name: 'l' });
  expect(results.slice(0, 10)).toContainEqual(
    expect.objectContaining({ name: 'Nat.max_comm', runs: 'apply Nat.max_comm.' }),
  );
});

test('a search covers other roots when asked, and finds tactics', async () => {
  const repo = await project(REPOSITORY);
  const search = async (pattern, from) =>
    (await expectOk(repo, 'search_lemmas', { file: 'app/U.v', pattern, from })).results;
  expect(await search('double_step')).toMatchObject([{ name: 'double_step', tactic: true }]);
  expect(await search('break_', 'Far')).toMatchObject([
    { name: 'break_even', type: 'True', require: 'From Far Require Import Tactics.' },
    { name: 'break_match', tactic: true },
  ]);
  expect(await search('double _ + double _', '*')).toContainEqual(
    expect.objectContaining({ name: 'double_add', require: 'From Lib Require Import Facts.' }),
  );
});

test('a pattern finds a lemma that is stated through a definition', async ({ skip }) => {
  needs('mathcomp.ssreflect.ssrnat', skip);
  const doc = await document(lines('From mathcomp Require Import ssreflect ssrfun ssrnat.'));
  const names = (await doc.call('search_lemmas', { pattern: '_ * (_ + _) = _' })).results.map(({ name }) => name);
  expect(names).toContain('mulnDr');
  expect(names).not.toContain('mulnDl');
});

test('a pattern is read in a scope that is not open', async () => {
  const doc = await document(
    lines(
      'Declare Scope logic. Delimit Scope logic with L. Parameter points : nat -> nat -> Prop.',
      'Notation "a |-> b" := (points a b) (at level 20) : logic.',
      'Axiom own : (1 |-> 2)%L.',
    ),
  );
  expect((await doc.call('search_lemmas', { pattern: '_ |-> _' })).results).toMatchObject([{ name: 'own' }]);
});
