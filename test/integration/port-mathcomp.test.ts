// repair_proofs turns the canonical structures of MathComp 1 into instances of Hierarchy Builder.
import { expect, test } from 'vitest';
import { lines, needs, project } from '../support/project';

const HEADER = [
  'From mathcomp Require Import ssreflect ssrfun ssrbool eqtype ssrnat choice bigop.',
  'Set Implicit Arguments. Unset Strict Implicit.',
];

async function ported(skip, old, others = {}) {
  needs('HB.structures mathcomp.ssreflect.eqtype', skip);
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
      'Definition small_eqMixin m := [eqMixin of small m by <:].',
      'Canonical small_eqType n := EqType _ (small_eqMixin n).',
      'Canonical small_subEqType n := [subEqType of small n].',
      'Definition same := @eq_op [eqType of small 2 * t].',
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
      'Definition same := @eq_op ((small 2 * t)%type : eqType).',
    ),
  );
  expect(result.status).toBe('ok');
  expectCompiles('A.v');
});

test('a structure stays as it was if its new form fails, or could mean something else', async ({ skip }) => {
  const laws = 'Parameters (op : nat -> nat -> nat) (opA : associative op) (op0 : left_id 0 op) (op1 : right_id 0 op).';
  const stays = [
    'Canonical nat_finType := [finZmodType of nat].',
    'Canonical other := Monoid.ComLaw opA.',
    'Parameters (t : Type) (e : rel t) (eP : Equality.axiom e) (b : rel bool) (bP : Equality.axiom b).',
    'Canonical second := EqType bool (EqMixin bP).',
    'Definition t_eqMixin := EqMixin eP.',
    'Section S. Variables (f : rel t) (eP : Equality.axiom f).',
    'Canonical t_eqType := EqType t t_eqMixin.',
    'End S.',
  ];
  const { read, result } = await ported(skip, [laws, 'Canonical op_law := Monoid.Law opA op0 op1.', ...stays]);
  expect(read('A.v'), result.text).toBe(
    withBuilder(laws, 'HB.instance Definition _ := Monoid.isLaw.Build _ _ _ opA op0 op1.', ...stays),
  );
});
