// repair_proofs turns the canonical structures of MathComp 1 into instances of Hierarchy Builder.
import { expect, test } from 'vitest';
import { lines, needs, project } from '../support/project';

const HEADER = ['From mathcomp Require Import all_ssreflect.', 'Set Implicit Arguments. Unset Strict Implicit.'];

async function ported(skip, old, others = {}) {
  needs('HB.structures', skip);
  needs('mathcomp.ssreflect.all_ssreflect', skip);
  const repo = await project({ _CoqProject: '-Q . P\n', 'A.v': lines(...HEADER, ...old), ...others });
  return { ...repo, result: await repo.call('repair_proofs', { search_ms: 1000 }) };
}

const withBuilder = (...now) => lines('From HB Require Import structures.', ...HEADER, ...now);

test('mixins become instances, and a structure keeps its name if a file uses it', async ({ skip }) => {
  const type = [
    'Inductive t := A | B.',
    'Lemma tK : cancel (fun x => if x is A then true else false) (fun b => if b then A else B).',
    'Proof. by case. Qed.',
    'Record small n := Small { value :> nat; _ : value < n }.',
  ];
  const { read, result, expectCompiles } = await ported(
    skip,
    [
      ...type,
      'Definition t_eqMixin := CanEqMixin tK.',
      'Canonical t_eqType := (* by tK *)\n  Eval hnf in EqType t t_eqMixin.',
      'Canonical t_choiceType := ChoiceType t (CanChoiceMixin tK).',
      'Canonical small_subType n := [subType for @value n].',
      'Canonical small_eqType n := EqType _ [eqMixin of small n by <:].',
      'Canonical small_subEqType n := [subEqType of small n].',
      'Definition same := @eq_op [eqType of small 2].',
    ],
    { 'B.v': lines('From mathcomp Require Import eqtype.', 'Require Import P.A.', 'Definition e := @eq_op t_eqType.') },
  );
  expect(read('A.v'), result.text).toBe(
    withBuilder(
      ...type,
      'HB.instance Definition _ := Equality.copy t (can_type tK).',
      'Definition t_eqType : eqType := t.',
      '(* by tK *)',
      'HB.instance Definition _ := Choice.copy t (can_type tK).',
      'HB.instance Definition _ n := [isSub for @value n].',
      'HB.instance Definition _ n := [Equality of small n by <:].',
      'Definition same := @eq_op (small 2 : eqType).',
    ),
  );
  expect(result.status).toBe('ok');
  expectCompiles('A.v');
});

test('a structure that Rocq does not accept in its new form stays as it was', async ({ skip }) => {
  const laws = 'Parameters (op : nat -> nat -> nat) (opA : associative op) (op0 : left_id 0 op) (op1 : right_id 0 op).';
  const stays = ['Canonical nat_finType := [finZmodType of nat].', 'Canonical other := Monoid.ComLaw opA.'];
  const { read, result } = await ported(skip, [laws, 'Canonical op_law := Monoid.Law opA op0 op1.', ...stays]);
  expect(read('A.v'), result.text).toBe(
    withBuilder(laws, 'HB.instance Definition _ := Monoid.isLaw.Build _ _ _ opA op0 op1.', ...stays),
  );
});
