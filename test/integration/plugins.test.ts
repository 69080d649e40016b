// Proofs that plugins open, obligations, and other tactic languages.
import { describe, expect, test } from 'vitest';
import { document, lines, needs, project } from '../support/project';

describe('Equations', () => {
  const EQUATIONS = 'From Equations Require Import Equations. #[local] Obligation Tactic := idtac.';

  test('an admitted definition is listed, and is closed so that it computes', async ({ skip }) => {
    needs('Equations.Prop.Equations', skip);
    const definition = 'Equations? up (n : nat) : { m | n < m } := up n := exist _ (S n) _.';
    const { call, read, write, expectCompiles } = await project({ 'A.v': lines(EQUATIONS, definition, 'Admitted.') });
    expect((await call('list_admits')).proofs).toMatchObject([{ name: 'up', line: 2 }]);
    expect((await call('insert_tactic', { file: 'A.v', name: 'up', tactic: 'constructor.' })).closed).toBe(true);
    write('A.v', `${read('A.v')}Example e : proj1_sig (up 1) = 2 := eq_refl.`);
    expectCompiles('A.v');
  });

  test('an obligation that is not started is reported under a name that proves it', async ({ skip }) => {
    needs('Equations.Prop.Equations', skip);
    await proveObligations(lines(EQUATIONS, 'Equations up (n : nat) : { m | n < m } := up n := exist _ (S n) _.'));
  });
});

async function proveObligations(text) {
  const doc = await document(text);
  const { obligations, text: reply } = await doc.call('close_admits', { tactics: ['fail.'] });
  expect(obligations, reply).toBeDefined();
  const { diagnostics } = await doc.call('check_file');
  for (const { name } of obligations) {
    expect(`${diagnostics[0].message} ${diagnostics[0].hint}`).toContain(name);
    const tactic = 'first [apply Wf.measure_wf, Wf_nat.lt_wf | intros; simpl; subst; now auto].';
    const result = await doc.call('insert_tactic', { name, tactic });
    expect(result.closed, result.text).toBe(true);
  }
  doc.expectCompiles();
  return doc;
}

describe('Program', () => {
  const PROGRAM = lines('From Coq Require Import Program Wf_nat.', '#[local] Obligation Tactic := idtac.');

  test.for([
    ['a definition', 'Program Definition p : {n | n < 1} := 0.'],
    ['a definition in a module', 'Module M.\nProgram Definition p : {n | n < 1} := 0.\nEnd M.'],
    ['an anonymous instance', 'Class C := { v : nat; ok : v < 1 }.\n#[local] Program Instance : C := { v := 0 }.'],
  ])('an obligation of %s is reported under a name that proves it', async ([, text]) => {
    await proveObligations(`${PROGRAM}${text}\n`);
  });

  test('a fixpoint computes once its obligations are proved', async () => {
    const fixpoint = 'Program Fixpoint f (a n : nat) {measure n} : nat := match n with 0 => a | S m => f a m end.';
    const doc = await proveObligations(`${PROGRAM}${fixpoint}\n`);
    doc.write(`${doc.text()}Example e : f 7 2 = 7 := eq_refl.`);
    doc.expectCompiles();
  });
});

test('a Function computes once its termination is proved', async () => {
  const definition = 'Function f (n : nat) {measure id n} : nat := match n with 0 => 7 | S m => f m end.';
  const doc = await document(lines('From Coq Require Import Recdef.', definition, 'Proof.', 'Admitted.'));
  expect((await doc.call('insert_tactic', { name: 'f', tactic: 'intros; unfold id; auto.' })).closed).toBe(true);
  doc.write(`${doc.text()}Example e : f 2 = 7 := eq_refl.`);
  doc.expectCompiles();
});

describe('Ltac2', () => {
  const TEXT = lines(
    'From Coq Require Import Lia.',
    'From Ltac2 Require Import Ltac2.',
    'Lemma t (a b : nat) : a + b + 1 > b.',
    'Proof.',
    'Admitted.',
  );

  test('close_admits goes through ltac1', async ({ skip }) => {
    needs('Ltac2.Ltac2', skip);
    const doc = await document(TEXT);
    expect((await doc.call('close_admits')).solved).toMatchObject([{ tactic: 'ltac1:(lia).' }]);
    doc.expectCompiles();
  });

  test('the hint for an Ltac tactic is ltac1, and not an import', async ({ skip }) => {
    needs('Ltac2.Ltac2', skip);
    const { diagnostics } = await (await document(TEXT)).call('insert_tactic', { name: 't', tactic: 'lia.' });
    expect(diagnostics[0].hint).toBe("This file's proofs are in Ltac2, where an Ltac tactic is written `ltac1:(lia).`");
  });
});

test('a proof in the proof mode of Iris is filled by hash, and verified', async ({ skip }) => {
  needs('iris.proofmode.proofmode', skip);
  const statement = 'Lemma swap {PROP : bi} (P Q : PROP) : P ∗ Q ⊢ Q ∗ P.';
  const doc = await document(lines('From iris.proofmode Require Import proofmode.', statement, 'Proof.', 'Admitted.'));
  const { admits } = await doc.fill('swap', undefined, 'iIntros "[HP HQ]". iSplitL "HQ".');
  const steps = admits.map(({ hash }) => ({ admit_hash: hash, tactic: 'iAssumption.' }));
  expect(steps).toHaveLength(2);
  expect((await doc.call('insert_tactic', { name: 'swap', steps })).closed).toBe(true);
  expect((await doc.call('verify_proof')).verified).toBe(true);
});

describe("a tactic notation at level 5, as Tactician has, which Coq 8.20's parser cannot take back", () => {
  const NOTATION = 'Tactic Notation (at level 5) "finish" := exact I.\n';

  test('adds no error to those of the file', async () => {
    const doc = await document(NOTATION + lines('Check first.', 'Goal True. finish. Qed.', 'Check second.'));
    const { diagnostics, notices } = await doc.call('check_file');
    expect(diagnostics.map(({ line }) => line)).toEqual([2, 4]);
    expect(notices).toBeUndefined();
  });

  test('still works after an edit above it', async () => {
    const text = NOTATION + lines('Lemma t : True.', 'Proof.', 'Admitted.');
    const doc = await document(text);
    expect(await doc.call('try_step', { name: 't', tactic: 'finish.' })).toMatchObject({ status: 'ok' });
    doc.write(`Definition one := 1.\n${text}`);
    expect(await doc.call('insert_tactic', { name: 't', tactic: 'finish.' })).toMatchObject({ closed: true });
    doc.expectCompiles();
  });
});
