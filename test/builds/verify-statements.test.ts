import { describe, expect, test } from 'vitest';
import { document, lines, project } from '../support/project';

const verify = async (text, statement) => (await document(text)).call('verify_proof', { name: 't', statement });
const inSection = (text) => `Section S. Variable n : nat. ${text} End S.`;
const sealed = (text) => `Module Type E. End E. Module M : E. ${text} End M.`;

const UNEQUAL = 'Notation "x = y" := (x <> y) : type_scope.';
const ALL_ZERO = `Definition parse (_ : Number.uint) := O. Definition print (_ : nat) : option Number.uint := None.
  Number Notation nat parse print : nat_scope.`;

describe("verify_proof's statement", () => {
  test("says which of its names are the project's", async () => {
    const result = await verify(
      'Definition prime (n : nat) := True. Definition k := 0. Lemma t : forall k : nat, prime 4. intro. exact I. Qed.',
      'forall k : nat, prime 4',
    );
    expect(result, result.text).toMatchObject({
      verified: true,
      project_names: [{ name: 'prime', path: 'Doc.prime' }],
    });
    expect(result.summary).toContain("the project's own prime (Doc.prime)");
  });

  test('takes a name of the project as the end of the file does', async () => {
    const text =
      'Definition p := True. Lemma t : p. exact I. Qed. Module New. Definition p := False. End New. Import New.';
    expect((await verify(text, 'p')).verified).toBe(false);
  });

  test('takes a local abbreviation before the only declaration of that name', async () => {
    const text = 'Module M. Definition p := True. End M. Lemma t : M.p. exact I. Qed. Local Notation p := False.';
    expect((await verify(text, 'p')).verified).toBe(false);
  });

  test('may be written as inside its section, and the reply names the premises', async () => {
    const doc = await document(
      inSection('Hypothesis h : n > 0. Variable unused : bool. Definition d := n. Lemma t : d > 0. exact h. Qed.'),
    );
    const result = await doc.call('verify_proof', { name: 't', statement: 'd > 0' });
    expect(result.summary).toMatch(/^Verified.*generalised over the section variables and hypotheses.*\(h : n > 0\)/);
    expect(result.generalised_over.map(({ name }) => name).sort()).toEqual(['h', 'n']);
    expect((await doc.call('verify_proof', { name: 't', statement: 'n > 0' })).project_names).toEqual([]);
    const closed = await doc.call('verify_proof', { name: 't', statement: 'forall n, n > 0 -> d n > 0' });
    expect(closed, closed.text).toMatchObject({ verified: true });
    expect((await doc.call('verify_proof', { name: 't', statement: 'd > 1' })).verified).toBe(false);
  });

  test('may be about the parameters of a functor, or a hidden lemma', async () => {
    const functor = await verify(
      'Module Type T. Parameter n : nat. Parameter h : n > 0. End T. Module F (X : T). Lemma t : X.n > 0. exact X.h. Qed. End F.',
      'X.n > 0',
    );
    expect(functor.summary).toMatch(/^Verified.*generalised over the module parameters.*X\.h/);
    const hidden = await verify(sealed('Definition d := 1. Lemma t : d = 1. reflexivity. Qed.'), 'd = 1');
    expect(hidden, hidden.text).toMatchObject({ verified: true, project_names: [{ path: 'Doc.M.d' }] });
    expect((await verify(sealed('Lemma t : 1 = 1. reflexivity. Qed.'), '1 = 1')).verified).toBe(true);
  });

  test("may use the project's notations, and the reply says so", async () => {
    const { call } = await project({
      _CoqProject: '-Q . P',
      'B.v': 'Notation "x +++ y" := (x + y + y) (at level 50).',
      'A.v': lines(
        'From P Require Import B. Local Notation "\'twice\' x ≈ y" := (x + x = y) (at level 70, x at level 9).',
        'Lemma t : twice 1 ≈ 0 +++ 1. reflexivity. Qed.',
      ),
    });
    const result = await call('verify_proof', { file: 'A.v', name: 't', statement: 'twice 1 ≈ 0 +++ 1' });
    expect(result.summary).toMatch(/^Verified.*the project's notations/);
    expect(result.project_notations.sort()).toEqual(['_ +++ _', 'twice _ ≈ _']);
  });

  test.each([
    ['a notation in a section', inSection(`${UNEQUAL} Lemma t : n = S n. apply n_Sn. Qed.`), 'n = S n'],
    ['a notation in a sealed module', sealed(`${UNEQUAL} Lemma t : 0 = 1. discriminate. Qed.`), '0 = 1'],
    ['a notation beside a new one', `${UNEQUAL} Notation "#" := 0. Lemma t : # = 1. discriminate. Qed.`, '# = 1'],
    [
      'a name in a section',
      inSection('Let False := True. Lemma t : n = n -> False. exact (fun _ => I). Qed.'),
      'n = n -> False',
    ],
    ['a name in a sealed module', sealed('Definition False := True. Lemma t : False. exact I. Qed.'), 'False'],
    [
      'a name made a variable',
      'Section S. Variables (False : Prop) (h : False). Lemma t : False. exact h. Qed. End S.',
      'False',
    ],
    [
      'a name made a keyword',
      inSection('Notation "\'False\'" := True. Lemma t : n = n -> False. exact (fun _ => I). Qed.'),
      'n = n -> False',
    ],
    ['a numeral', `${ALL_ZERO} ${inSection('Lemma t : n + 0 = n + 1. reflexivity. Qed.')}`, 'n + 0 = n + 1'],
  ])("keeps the libraries' meaning of %s", async (_, text, statement) => {
    const result = await verify(text, statement);
    expect(result).toMatchObject({ verified: false, summary: expect.stringContaining('the project redefines') });
  });
});
