import { describe, expect, test } from 'vitest';
import { document, lines, project } from '../support/project';

const OLD = 'Module Old. Lemma thm : True. Proof. exact I. Qed. End Old.';
const BAD = 'Module Bad. Lemma thm : False. Admitted. End Bad.';

const verify = async (text, name) => (await document(text)).call('verify_proof', { name });

describe('a name in verify_proof', () => {
  test.each([
    ['a later definition', `${OLD} Axiom no : False. Definition thm : False := no.`, 'thm', false],
    ['the last import', `${OLD} ${BAD} Import Old. Import Bad.`, 'Bad.thm', false],
    ['the last import, if sound', `${OLD} ${BAD} Import Bad. Import Old.`, 'Old.thm', true],
    ['an included lemma', `${OLD} ${BAD} Include Bad.`, 'thm', false],
    ['what an abbreviation stands for', `${OLD} Lemma gap : False. Admitted. Notation thm := gap.`, 'gap', false],
    ['what an abbreviation stands for, if sound', `${OLD} ${BAD} Notation thm := Old.thm.`, 'Old.thm', true],
    ['a local abbreviation', `${OLD} Lemma gap : False. Admitted. Local Notation thm := gap.`, 'gap', false],
    [
      'the last import, in a file that needs its proofs',
      `${OLD} ${BAD} Section S. Variable n : nat. Lemma l : True. exact I. Qed. End S. Check (l : True). Import Old.`,
      'Old.thm',
      true,
    ],
    ['the only declaration that has it', OLD, 'Old.thm', true],
    ['an aborted theorem, and not its namesake', `${OLD} Lemma thm : False. Abort.`, 'thm', false],
    ['no abbreviation of a term', `${OLD} Notation thm := (1 + 1).`, 'thm', false],
  ])('means %s', async (_, text, name, verified) => {
    const result = await verify(text, 'thm');
    expect(result, result.text).toMatchObject({ verified, proofs: [{ name, verified }] });
  });

  test("is refused if an import shadows the file's declaration", async () => {
    const { call } = await project({
      _CoqProject: '-Q . P',
      'B.v': 'Lemma thm : False. Admitted.',
      'A.v': 'Lemma thm : True. exact I. Qed. From P Require Import B.',
    });
    expect((await call('verify_proof', { file: 'A.v', name: 'thm' })).summary).toContain('thm means P.B.thm');
    expect((await call('verify_proof', { file: 'A.v', name: 'A.thm' })).verified).toBe(true);
  });

  test('is ambiguous if several declarations have it, and unknown if none does', async () => {
    const doc = await document(lines(OLD, BAD));
    expect((await doc.call('verify_proof', { name: 'thm' })).error).toMatchObject({
      code: 'ambiguous_name',
      message: expect.stringContaining('Old.thm (line 1), Bad.thm (line 2)'),
    });
    for (const name of ['thn', 'plus_n_O', 'fun', 'thm. Axiom a : False']) {
      expect((await doc.call('verify_proof', { name })).error, name).toMatchObject({
        code: 'unknown_name',
        message: expect.stringContaining('Old.thm'),
      });
    }
  });

  test.each([
    ["a section's Let", 'Section S. Let t : True. exact I. Qed. End S.', /not in the compiled file/],
    ['a parameter', 'Module Type T. Parameter t : False. End T.', /parameter of a module type/],
  ])('says why %s has no verdict', async (_, text, reason) => {
    expect(await verify(text, 't')).toMatchObject({ verified: false, summary: expect.stringMatching(reason) });
  });
});
