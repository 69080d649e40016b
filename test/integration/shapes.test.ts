import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { conclusions, document, expectRejected, lines, prover } from '../support/project';

describe('Rocq as people write it', () => {
  test.each([
    ['binders and attributes', '#[local] Lemma t {A} (x : A) : x = x. Admitted.', { name: 't' }, 'reflexivity'],
    ['a Goal, by line', '\nGoal True.\nAdmitted.', { line: 2 }, 'exact I'],
    ['a position', 'Goal True.\nAdmitted.', { position: { line: 1, character: 0 } }, 'exact I'],
    ['an instance', 'Class C := { c : nat }. #[export] Instance i : C. Admitted.', { name: 'i' }, 'exact {| c := 0 |}'],
    [
      'a refined instance',
      'Class C := { c : nat; p : c = c }. #[refine, export] Instance i : C := { c := 0 }. Admitted.',
      { name: 'i' },
      'reflexivity',
    ],
    [
      'a functor',
      'Module Type T. Parameter n : nat. End T. Module F (X : T). Lemma t : X.n = X.n. Admitted. End F.',
      { name: 'F.t' },
      'reflexivity',
    ],
    [
      'Proof using',
      'Section S. Variable n : nat. Lemma t : True. Proof using. Admitted. End S. Check (t : True).',
      { name: 'Doc.t' },
      'exact I',
    ],
    [
      'mutual lemmas',
      'Lemma a (n : nat) : n = n with b (n : nat) : n + 0 = n + 0. Admitted.',
      { name: 'b' },
      'all: destruct n; reflexivity',
    ],
    [
      'a Fixpoint by tactics',
      'Fixpoint f (n : nat) : nat. Admitted.',
      { name: 'f' },
      'destruct n; [exact 0 | exact (f n)]',
    ],
    ['a Let', 'Section S. Let t : True. Admitted. End S.', { name: 't' }, 'exact I'],
    ['Unicode notations', 'Require Import Utf8. Lemma τ : ∀ n, n ≤ n ∧ True. Admitted.', { name: 'τ' }, 'auto'],
    [
      'a period inside a notation',
      'Notation "( a . b )" := (pair a b). Lemma t : fst (1 . 2) = 1. Admitted.',
      { name: 't' },
      'exact (eq_refl (fst (1 . 2)))',
    ],
    ['Ltac2', 'From Ltac2 Require Import Ltac2. Lemma t : True. Proof. Admitted.', { name: 't' }, 'exact I'],
    [
      'a nested proof',
      'Set Nested Proofs Allowed. Lemma o : True. Lemma t : True. Admitted. exact t. Qed.',
      { name: 't' },
      'exact I',
    ],
  ])('%s', async (_shape, text, where, tactic) => {
    const doc = await document(text);
    const result = await doc.call('insert_tactic', { ...where, tactic });
    expect(result.closed, result.text).toBe(true);
    expect(doc.text()).not.toContain('Admitted');
    doc.expectCompiles();
  });

  test.for([
    ['stdpp', 'From stdpp Require Import base tactics options.', 'done.'],
    ['mathcomp', 'From mathcomp Require Import ssreflect.', 'by [].'],
  ])('%s style', async ([library, header, closer], { skip }) => {
    skip(!existsSync(join(prover.library, 'user-contrib', library)), `${library} is not installed for this toolchain`);
    const doc = await document(lines(header, 'Lemma t (b : bool) : b = b /\\ True.', 'Proof.', 'Admitted.'));
    expect((await doc.fill('t', undefined, 'split; [destruct b |]')).admits).toHaveLength(3);
    doc.expectCompiles();
    for (const goal of ['false = false', 'True', 'true = true']) await doc.fill('t', goal, closer);
    expect(doc.text()).toContain('Qed.');
    doc.expectCompiles();
  });

  test('obligations go by their names, started or not', async () => {
    const doc = await document(
      lines(
        'Require Import Program.',
        'Local Obligation Tactic := idtac.',
        'Program Definition f : {n | n > 0} * {n | n > 1} := (1, 2).',
        'Next Obligation.',
        'Admitted.',
      ),
    );
    expect((await doc.call('check_file')).diagnostics[0].message).toContain('f_obligation_2');
    const before = doc.text();
    expect((await doc.call('focus_proof', { name: 'f_obligation_2' })).admits).toHaveLength(1);
    expect(doc.text()).toBe(before);
    for (const name of ['f_obligation_2', 'f_obligation_1'])
      expect((await doc.call('insert_tactic', { name, tactic: 'simpl; auto' })).closed).toBe(true);
    expect((await doc.call('check_file')).proofs.map(({ name }) => name)).toEqual(['f_obligation_1', 'f_obligation_2']);
    doc.expectCompiles();
  });

  test('an ambiguous name gets its candidates, and an unknown one the nearest', async () => {
    const doc = await document(
      lines(
        'Module A. Lemma t : True. Admitted. End A.',
        'Module B. Lemma t : True. Admitted. End B.',
        'Lemma add_comm : True. Admitted.',
      ),
    );
    expect((await doc.call('focus_proof', { name: 't' })).error.message).toContain('A.t (line 1), B.t (line 2)');
    expect((await doc.call('focus_proof', { name: 't', line: 2 })).name).toBe('B.t');
    expect((await doc.call('focus_proof', { name: 'add_com' })).error.message).toContain('nearest are: add_comm');
  });

  test('terms too deep for the default printer keep their own hashes', async () => {
    const doc = await document(readFileSync(new URL('../cases/accepted/hash_collisions.v', import.meta.url)));
    const { admits } = await doc.call('focus_proof', { name: 'deep' });
    expect(new Set(admits.map(({ hash }) => hash)).size).toBe(2);
  });

  test('a goal reads, and hashes, the same on every prover', async () => {
    const doc = await document('Lemma t (n m : nat) (k := n) : match n with 0 => m | S p => p end = k. Admitted.');
    expect((await doc.call('focus_proof', { name: 't' })).admits).toMatchObject([
      {
        hyps: ['n, m : nat', 'k := n : nat'],
        conclusion: 'match n with | 0 => m | S p => p end = k',
        hash: '5f5d4d9a',
      },
    ]);
  });
});

describe('reading', () => {
  const text = lines(
    'Definition two := 2.',
    'Lemma t n (H : n = two) : n = 2 /\\ True.',
    'Proof.',
    '  split.',
    '  - exact H.',
    '  - admit.',
    'Admitted.',
    'Lemma p : True. exact I. Qed.',
  );

  test('goals before and after a sentence, and the proof around a position', async () => {
    const doc = await document(text);
    const position = { line: 3, character: 4 };
    expect(conclusions((await doc.call('open_goals', { position })).goals)).toEqual(['n = 2 /\\ True']);
    expect(conclusions((await doc.call('open_goals', { position, mode: 'After' })).goals)).toEqual(['n = 2', 'True']);
    expect((await doc.call('open_goals', { name: 't', line: 5 })).goals).toHaveLength(2);
    expect(await doc.call('proof_state', { position: { line: 4, character: 4 } })).toMatchObject({
      name: 't',
      statement: expect.stringContaining('Lemma t'),
      goals: [{ hyps: ['n : nat', 'H : n = two'], conclusion: 'n = 2' }],
    });
    expect((await doc.call('proof_state', { position: { line: 0, character: 0 } })).goals).toEqual([]);
  });

  test("queries see the file's definitions and a proof's hypotheses", async () => {
    const doc = await document(text);
    expect((await doc.call('inspect_about', { term: 'p', print: true })).output).toContain('p = I');
    expect((await doc.call('inspect_term', { term: 'two + 1.' })).output).toMatch(/two \+ 1\s+: nat/);
    expect((await doc.call('inspect_term', { term: 'H', admit_hash: await doc.hashOf('t') })).output).toContain(
      'n = two',
    );
    expectRejected(await doc.call('inspect_term', { term: 'H' }), /reference H was not found/);
    expectRejected(await doc.call('inspect_about', { term: 'nope' }), /nope not a defined object/);
    expect((await doc.call('locate_term', { thing: 'two' })).output).toContain('Doc.two');
    expect((await doc.call('locate_term', { thing: '+' })).output).toContain('Nat.add');
  });

  test('require_lib reaches queries and never proofs', async () => {
    const doc = await document(text);
    expectRejected(await doc.call('require_lib', { lib: 'Nowhere' }), /(logical path|locate library) Nowhere/);
    expect((await doc.call('require_lib', { lib: 'Arith' })).status).toBe('ok');
    expect((await doc.call('inspect_term', { term: 'Nat.add_comm' })).output).toContain('n + m = m + n');
    expect(await doc.call('try_step', { name: 't', tactic: 'pose proof Nat.add_comm' })).toMatchObject({
      status: 'rejected',
      attempts: [{ outcome: 'fails', error: expect.stringContaining('Nat.add_comm was not found') }],
    });
    expect(doc.text()).toBe(text);
  });

  test('numbered states branch, outlive edits, and are finished only if Qed agrees', async () => {
    const doc = await document(lines('Lemma t : nat -> True.', 'Proof.', 'Admitted.'));
    const { state_id } = await doc.call('snap_state', { position: { line: 2, character: 0 } });
    doc.write('');
    expect(await doc.call('exec_tactic', { state_id, tactic: 'fix f 1. exact f' })).toMatchObject({
      goals: [],
      proof_finished: false,
    });
    const next = await doc.call('exec_tactic', { state_id, tactic: 'Require Import Lia. intros n' });
    expect((await doc.call('state_goals', { state_id: next.state_id })).goals).toEqual([
      { hyps: ['n : nat'], conclusion: 'True' },
    ]);
    expect((await doc.call('exec_tactic', { state_id: next.state_id, tactic: 'lia' })).proof_finished).toBe(true);
    expect((await doc.call('exec_tactic', { state_id, tactic: 'Admitted' })).proof_finished).toBe(false);
    expect((await doc.call('state_goals', { state_id: 10 ** 9 })).error.code).toBe('unknown_state');
  });
});
