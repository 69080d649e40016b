// What Rocq fills into a statement, or hides behind a signature, does not get past verify_proof.
import { expect, test } from 'vitest';
import { lines, project } from '../support/project';

const verify = async (text, statement, more) =>
  (await project({ _CoqProject: '-Q . P', 'A.v': text })).call('verify_proof', {
    file: 'A.v',
    name: 't',
    statement,
    ...more,
  });
const SETOID = (type) =>
  `Require Import SetoidClass. #[global] Instance total : Setoid ${type}. exists (fun _ _ => True). now split. Defined.`;

test.for([
  ['an instance', `${SETOID('nat')} Theorem t : 1 == 2. exact I. Qed.`, '1 == 2', 'P.A.total'],
  [
    'a coercion',
    'Coercion b2p (b : bool) : Prop := True. Theorem t : Nat.even 3. exact I. Qed.',
    'Nat.even 3',
    'P.A.b2p',
  ],
])("%s of the project's for the libraries' types is refused", async ([, text, statement, path]) => {
  expect(await verify(text, statement)).toMatchObject({ verified: false, text: expect.stringContaining(path) });
});

test.for([
  ['that the statement names', `${SETOID('nat')} Theorem t : 1 == 2. exact I. Qed.`, '@equiv _ total 1 2'],
  ["for the project's type", `Inductive c := R | G. ${SETOID('c')} Theorem t : R == G. exact I. Qed.`, 'R == G'],
])('an instance %s is accepted', async ([, text, statement]) => {
  const result = await verify(text, statement);
  expect(result.verified, result.text).toBe(true);
});

const SEALED = lines(
  'Require Import Program.Tactics. Module Type S. Parameter p : 1 = 2. End S.',
  'Module O : S. Program Definition p : 1 = 2 := _. Admit Obligations. End O.',
);

test('an obligation that is admitted behind a signature cannot be allowed', async () => {
  const allowing = { allow_axioms: ['P.A.O.p_obligation_1'] };
  const result = await verify(`${SEALED} Theorem t : 1 = 2. exact O.p. Qed.`, '1 = 2', allowing);
  expect(result).toMatchObject({ verified: false, text: expect.stringContaining('admitted') });
});

test('a proof that is closed by it says so', async () => {
  const repo = await project({
    _CoqProject: '-Q . P',
    'L.v': SEALED,
    'A.v': 'Require Import P.L. Lemma y : 1 = 2. Admitted.',
  });
  const result = await repo.call('insert_tactic', { file: 'A.v', name: 'y', tactic: 'exact O.p.' });
  expect(result.uses_admitted, result.text).toEqual([expect.stringContaining('p_obligation_1')]);
});
