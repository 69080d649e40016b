// close_admits with search_ms: what it proves, what it learns from, and what it must not use.
import { describe, expect, test } from 'vitest';
import { document, lines, needs, project } from '../support/project';

/** Ample: a search stops at its first proof. */
const search_ms = 60_000;
const open = (name, statement) => lines(`Lemma ${name} : ${statement}.`, 'Proof.', 'Admitted.');
const SUM = lines('Require Import List Lia.', 'Fixpoint sum l := match l with nil => 0 | x :: r => x + sum r end.');
const SUM_APP = 'Lemma sum_app a b : sum (a ++ b) = sum a + sum b.\n';
const SUM_REV = open('sum_rev', 'forall a, sum (rev a) = sum a');

/** Only a witness that some proof spells out can prove `Secret n`. */
const SECRET = lines('Inductive Secret (n : nat) : Prop := reveal k : Nat.eqb (k * k) 1369 = true -> Secret n.');
const TEACHER = lines('Lemma one : Secret 1.', 'Proof. apply (reveal _ 37). reflexivity. Qed.');

async function proves(doc, name) {
  const result = await doc.call('close_admits', { name, search_ms });
  expect(result, result.text).toMatchObject({ closed: true });
  doc.expectCompiles();
  return result.solved[0];
}

test('it proves by induction and a lemma what the portfolio cannot, and writes bullets', async () => {
  const doc = await document(`${SUM}${SUM_APP}Proof. induction a; simpl; lia. Qed.\n${SUM_REV}`);
  expect(await doc.call('close_admits', { name: 'sum_rev' })).toMatchObject({ solved: [], written: false });
  const { tactic, admitted, axioms } = await proves(doc, 'sum_rev');
  expect(tactic).toMatch(/induction[^]*sum_app/);
  expect([admitted, axioms]).toEqual([undefined, undefined]);
  expect(doc.text()).not.toMatch(/exact_no_check|rename/);
});

describe('it learns', () => {
  test('from a proof above', () =>
    document(SECRET + TEACHER + open('two', 'Secret 2')).then((doc) => proves(doc, 'two')));

  test('from a file of the project', async () => {
    const folder = await project({
      _CoqProject: '-Q . P',
      'A.v': SECRET + TEACHER,
      'B.v': `Require Import P.A.\n${open('two', 'Secret 2')}`,
    });
    expect(await folder.call('close_admits', { file: 'B.v', name: 'two', search_ms })).toMatchObject({ closed: true });
    folder.expectCompiles('B.v', '-Q', '.', 'P');
  });

  test('nothing from a proof below, even once that has been learnt', async () => {
    const doc = await document(SECRET + open('two', 'Secret 2') + TEACHER + open('three', 'Secret 3'));
    await proves(doc, 'three');
    expect(await doc.call('close_admits', { name: 'two', search_ms: 2000 })).toMatchObject({ solved: [] });
  });
});

test('it does not use an admitted lemma, and gives its best start unwritten', async () => {
  const text = SECRET + open('gap', 'forall n, Secret n') + open('t', 'forall n, n = n /\\ Secret n');
  const doc = await document(text);
  const { solved, admits } = await doc.call('close_admits', { name: 't', search_ms: 5000 });
  expect(solved).toEqual([]);
  expect(doc.text()).toBe(text);
  const { script, goals } = admits[0].partial;
  const inserted = await doc.call('insert_tactic', { name: 't', admit_hash: admits[0].hash, tactic: script });
  expect(goals[0].conclusion).not.toContain('/\\');
  expect(inserted.admits).toMatchObject(goals);
});

test('it names the axioms and admitted lemmas that its proof rests on', async () => {
  const doc = await document(
    lines(
      'Axioms (P Q : nat -> Prop) (given : forall n, P n).',
      open('gap', 'forall n, P n -> Q n'),
      'Lemma step n : P n -> Q n.',
      'Proof. apply gap. Qed.',
      open('t', 'Q 1 /\\ Q 2'),
    ),
  );
  expect(await proves(doc, 't')).toMatchObject({
    admitted: ['gap'],
    axioms: expect.arrayContaining([expect.stringContaining('given')]),
  });
});

test('it writes ssreflect in a file of MathComp', async ({ skip }) => {
  needs('mathcomp.ssreflect.ssrnat', skip);
  const doc = await document(
    `From mathcomp Require Import ssreflect ssrbool ssrnat.\n${open('t', 'forall a b, maxn a b + minn a b = b + a')}`,
  );
  expect((await proves(doc, 't')).tactic).toMatch(/\bby /);
});

test('it proves in Ltac2', async ({ skip }) => {
  needs('Ltac2.Ltac2', skip);
  await proves(
    await document(
      `${SUM}${SUM_APP}Proof. induction a; simpl; lia. Qed.\nFrom Ltac2 Require Import Ltac2.\n${SUM_REV}`,
    ),
    'sum_rev',
  );
});

test("it uses CoqHammer's tactics where the file imports them", async ({ skip }) => {
  needs('Hammer.Tactics.Tactics', skip);
  const statement =
    'forall (A : Type) (R : A -> A -> Prop) (x : A), (forall y, exists z, R y z) -> exists y z w, R x y /\\ R y z /\\ R z w';
  const doc = await document(`From Hammer Require Import Tactics.\n${open('t', statement)}`);
  expect((await proves(doc, 't')).tactic).toContain('sauto');
});

test('it asks Tactician where the file imports it, and writes a script that does without it', async ({ skip }) => {
  needs('Tactician.Ltac1', skip);
  // Tactician learns from a loaded proof, and the search does not.
  const folder = await project({
    _CoqProject: '-Q . P',
    'Teacher.v': TEACHER,
    'A.v': `From Tactician Require Export Ltac1.\n${SECRET}Load "./Teacher.v".\n`,
    'B.v': `Require Import P.A.\n${open('two', 'Secret 2')}`,
  });
  const result = await folder.call('close_admits', { file: 'B.v', name: 'two', search_ms });
  expect(result, result.text).toMatchObject({ closed: true });
  expect(result.solved[0].tactic).toBe('apply (reveal _ 37); reflexivity.');
  folder.expectCompiles('B.v', '-Q', '.', 'P');
});
