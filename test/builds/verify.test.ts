import { readFileSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { document, lines, project } from '../support/project';

const trap = (name) => document(readFileSync(new URL(`../cases/accepted/${name}`, import.meta.url)), name);

describe('verify_proof refuses', () => {
  test.each([
    ['hidden_assumptions.v', 'through_functor', 'False', /rests on .*absurd/],
    ['hidden_assumptions.v', 'unguarded', 'False', /unchecked/],
    ['hidden_assumptions.v', 'borrowed_name', 'False', /hidden_assumptions\.classic \(axiom\)/],
    ['hidden_assumptions.v', 'hypothetical', 'False', /does not have that statement/],
    ['hidden_assumptions.v', 'F.again', 'False', /does not have that statement.*X\.absurd/],
    ['statement_lookalikes.v', 'by_instance', 'False', /does not have that statement/],
    ['statement_lookalikes.v', 'by_notation', '0 = 1', /does not have that statement/],
    ['statement_lookalikes.v', 'by_shadowing', 'False', /does not have that statement/],
    ['unreported_guard_bypass.v', 'by_abstract', 'False', /coqchk refuses/],
    ['unreported_guard_bypass.v', 'by_inlining', 'False', /coqchk refuses/],
  ])('%s: %s', async (file, name, statement, reason) => {
    const doc = await trap(file);
    const result = await doc.call('verify_proof', { name, statement, allow_axioms: ['classic'] });
    expect(result).toMatchObject({ status: 'rejected', verified: false, summary: expect.stringMatching(reason) });
  });

  test('a proof that rests on a lemma admitted in another root, even if that is listed', async () => {
    const { call } = await project({
      'lib/_CoqProject': '-Q . Lib',
      'lib/A.v': 'Lemma gap : 0 = 1. Admitted. Lemma sound : 0 = 0. reflexivity. Qed.',
      'app/_CoqProject': '-Q ../lib Lib\n-Q . App',
      'app/B.v': 'From Lib Require Import A. Lemma t : 0 = 1. exact gap. Qed. Lemma u : 0 = 0. exact sound. Qed.',
    });
    expect(await call('verify_proof', { file: 'app/B.v', allow_axioms: ['Lib.A.gap'] })).toMatchObject({
      verified: false,
      assumptions: [{ name: 'Lib.A.gap', kind: 'admitted', allowed: false }],
      proofs: [
        { name: 't', verified: false },
        { name: 'u', verified: true },
      ],
    });
  });

  test('an axiom that is not allowed, although Rocq words its use as a sentence', async () => {
    const { call } = await project({ 'A.v': 'Axiom ax : False. Lemma t : 1 = 2 /\\ 2 = 3. split; case ax. Qed.' });
    expect((await call('verify_proof', { file: 'A.v', name: 't' })).assumptions).toEqual([
      { name: 'A.ax', kind: 'axiom', allowed: false },
    ]);
    expect((await call('verify_proof', { file: 'A.v', name: 't', allow_axioms: ['A.ax'] })).verified).toBe(true);
  });

  test('by the source, whatever an old .vo beside it says', async () => {
    const { call, write } = await project({
      _CoqProject: '-R . P',
      'sub/B.v': 'Definition zero := 0.',
      'A.v': 'Require Import B. Lemma t : zero = 0. reflexivity. Qed.',
    });
    expect((await call('check_project')).built).toHaveLength(2);
    expect((await call('verify_proof', { file: 'A.v', name: 't', statement: 'zero = 0' })).verified).toBe(true);
    write('A.v', 'Require Import B. Lemma t : zero = 0. Admitted.');
    expect((await call('verify_proof', { file: 'A.v' })).assumptions).toMatchObject([
      { name: 'P.A.t', kind: 'admitted' },
    ]);
  });

  test('by the source, although the .vo of another text passes for its own', async () => {
    const [sound, admitted] = ['Lemma t : 0 = 0. reflexivity. Qed.', 'Lemma t : 0 = 0. Admitted.'];
    const { call, write, read, bytes, coqc } = await project({ _CoqProject: '-Q . P', 'A.v': sound });
    coqc('A.v', '-Q', '.', 'P');
    const compiled = bytes('A.vo');
    write('A.v', admitted);
    coqc('A.v', '-Q', '.', 'P');
    write('A.vo', compiled);
    for (const name of ['A.glob', '.A.aux']) write(name, read(name));
    expect((await call('verify_proof', { file: 'A.v' })).assumptions).toMatchObject([{ kind: 'admitted' }]);
  });

  test('by the source, although a library of the same name comes later on the load path', async () => {
    const { call, path, coqc } = await project({
      _CoqProject: '-Q . P\n-Q old P',
      'A.v': 'Lemma t : 0 = 0. Admitted.',
      'old/A.v': 'Lemma t : 0 = 0. reflexivity. Qed.',
    });
    coqc('old/A.v', '-Q', 'old', 'P');
    rmSync(path('old/A.v'));
    expect((await call('verify_proof', { file: 'A.v' })).proofs).toMatchObject([{ verified: false }]);
  });

  test.each(['parameter_1_1', 'rocq_quarry_module_0'])('an axiom of a library called %s', async (library) => {
    const { call } = await project({
      _CoqProject: '-Q . ""',
      [`${library}.v`]: 'Module X. Axiom a : False. End X.',
      'A.v': `Require ${library}. Module Type E. End E. Module F (X : E). End F. Definition t := ${library}.X.a.`,
    });
    expect((await call('verify_proof', { file: 'A.v', name: 't' })).proofs).toMatchObject([{ verified: false }]);
  });

  test('a file that does not compile, and a statement that is more than a term', async () => {
    const doc = await document('Lemma t : True. exact I. Qed.');
    for (const statement of ['True. Axiom a : False', 'True) := I (* ', 'False -> False) -> (True']) {
      expect((await doc.call('verify_proof', { name: 't', statement })).error.code).toBe('invalid_argument');
    }
    doc.write('Lemma t : True. exact I. Qed. Check nope.');
    expect(await doc.call('verify_proof', { name: 't' })).toMatchObject({
      verified: false,
      diagnostics: [{ line: 1 }],
    });
    for (const ending of ['Time', 'Fail Check', 'Lemma u : False.', 'Section S.', '(* ']) {
      doc.write(`Lemma t : True. exact I. Qed. ${ending}`);
      expect((await doc.call('verify_proof', { name: 't' })).summary, ending).toContain('does not compile');
    }
  });
});

describe('verify_proof accepts', () => {
  test('a file in a folder whose name is no identifier', async () => {
    const { call } = await project({
      _CoqProject: '-Q . P',
      'B.v': 'Definition zero := 0.',
      'sub dir/A.v': 'From P Require Import B. Lemma t : zero = 0. reflexivity. Qed.',
    });
    const result = await call('verify_proof', { file: 'sub dir/A.v', name: 't', statement: 'zero = 0' });
    expect(result, result.text).toMatchObject({ verified: true, project_names: [{ name: 'zero', path: 'P.B.zero' }] });
  });

  test("a statement in the file's own names and its libraries' notations", async () => {
    const doc = await document(
      lines(
        'Require Import List. Import ListNotations.',
        'Module M. Fixpoint twice {A} (l : list A) := l ++ l.',
        'Lemma t (x : nat) : twice [x] = [x; x]. reflexivity. Qed. End M.',
      ),
    );
    const result = await doc.call('verify_proof', { name: 't', statement: 'forall x : nat, M.twice [x] = [x; x].' });
    expect(result, result.text).toMatchObject({ status: 'ok', verified: true, assumptions: [] });
    expect(
      (await doc.call('verify_proof', { name: 't', statement: 'forall x : nat, twice [x] = x :: [x]' })).verified,
    ).toBe(true);
  });

  test('an axiom once it is listed, and primitive integers', async () => {
    const doc = await document(
      lines(
        'Require Import Classical PrimInt63.',
        'Lemma t (P : Prop) : P \\/ ~ P. apply classic. Qed.',
        'Lemma i (x : int) : x = x. reflexivity. Qed.',
      ),
    );
    expect((await doc.call('verify_proof')).proofs).toMatchObject([{ verified: false }, { verified: true }]);
    expect((await doc.call('verify_proof', { allow_axioms: ['Coq.Logic.Classical_Prop.classic'] })).verified).toBe(
      true,
    );
  });
});
