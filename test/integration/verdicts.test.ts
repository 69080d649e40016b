import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { document, expectRejected, lines } from '../support/project';

const cases = (kind) =>
  readdirSync(new URL(`../cases/${kind}`, import.meta.url)).map((name) => [
    name,
    readFileSync(new URL(`../cases/${kind}/${name}`, import.meta.url)),
  ]);
/** The line and the cause of the first error in each rejected case. */
const FIRST_ERRORS = {
  'back_in_file.v': [3, /Navigation commands/],
  'fails_only_at_qed.v': [3, /expected to have type "False"/],
  'nested_proof.v': [4, /Nested proofs/],
  'open_module.v': [2, /End Outer/],
  'open_obligation.v': [3, /positive_obligation_1/],
  'open_proof.v': [4, /proof of unfinished/],
  'open_section.v': [2, /End S\b/],
  'proof_term_after_proof.v': [4, /proof term/],
  'skip_hides_universe_error.v': [7, /universe inconsistency/],
};
const errors = ({ diagnostics }) => diagnostics.filter(({ severity }) => severity === 'error');

describe("check_file gives coqc's verdict", () => {
  test.each(cases('accepted'))('accepts %s', async (name, content) => {
    const doc = await document(content, name);
    const result = await doc.call('check_file');
    expect(result.status, result.text).toBe('ok');
    expect(result.proofs.filter(({ status }) => status === 'failed')).toEqual([]);
    doc.expectCompiles();
  });

  test.each(cases('rejected'))('rejects %s', async (name, content) => {
    const doc = await document(content, name);
    const result = await doc.call('check_file');
    expect(result.status, result.text).toBe('rejected');
    const [line, cause] = FIRST_ERRORS[name];
    expect(errors(result)[0]).toMatchObject({ line, message: expect.stringMatching(cause) });
    expect(doc.coqc().ok).toBe(false);
  });

  test.each([
    ['an empty file', ''],
    ['only a comment', '(* nothing *)'],
    ['an open comment', 'Definition a := 1. (* never closed'],
    ['an open string', 'Definition a := "1.'],
    ['no final period', 'Definition a := 1'],
    ['a comment glued to a period', 'Definition a := 1.(* c *) Definition b := nope.'],
    ['an unknown command', 'Lemmma a : True.'],
    ['a proof that an unknown opener leaves open', 'Program Definition p : {n | n > 0} := 0. Obligation 1.'],
    ['admit under Qed', 'Goal True. admit. Qed.'],
    ['a missing library', 'Require Import Nowhere.'],
    ['control characters in a string', 'Require Import String. Check "a\x01<&>\r\n"%string.'],
    [
      'a warning turned into an error',
      'Set Warnings "+deprecated". #[deprecated(since="1")] Notation o := O. Check o.',
    ],
  ])('on %s', async (_what, content) => {
    const doc = await document(content);
    const result = await doc.call('check_file');
    expect(result.status, result.text).toBe(doc.coqc().ok ? 'ok' : 'rejected');
  });

  test('on a file whose name is no identifier', async () => {
    const doc = await document('Definition a := 1.', 'my-file.v');
    expect((await doc.call('check_file')).status).toBe(doc.coqc().ok ? 'ok' : 'rejected');
  });
});

describe('what check_file reports', () => {
  test('every error with its goal, without those that merely follow', async () => {
    const doc = await document(
      lines(
        'Definition broken := nope.',
        'Lemma follows : broken = broken. Proof. reflexivity. Qed.',
        'Lemma two : 0 = 1 /\\ 1 = 2.',
        'Proof. split.',
        '  - reflexivity.',
        '  - reflexivity.',
        'Qed.',
        'Lemma uses : 0 = 1. Proof. apply two. Qed.',
        'Lemma later : False. Admitted.',
      ),
    );
    const result = await doc.call('check_file');
    expect(errors(result)).toMatchObject([
      { line: 1, column: 1 },
      { line: 5, column: 5, proof: 'two', goal: { conclusion: '0 = 1' } },
      { line: 6, proof: 'two', goal: { conclusion: '1 = 2' } },
    ]);
    expect(result.proofs).toEqual([
      { name: 'follows', line: 2, status: 'failed' },
      { name: 'two', line: 3, status: 'failed', admits: [5, 6].map((line) => expect.objectContaining({ line })) },
      { name: 'uses', line: 8, status: 'proved' },
      { name: 'later', line: 9, status: 'admitted' },
    ]);
  });

  test('a warning at its own sentence', async () => {
    const doc = await document(
      lines('#[deprecated(since="1")] Notation old := I.', 'Goal True.', '  idtac.', '  exact old.', 'Qed.'),
    );
    expect(await doc.call('check_file')).toMatchObject({
      status: 'ok',
      diagnostics: expect.arrayContaining([expect.objectContaining({ severity: 'warning', line: 4 })]),
    });
  });

  test('unsaved source in place of the file, which stays as it is', async () => {
    const doc = await document('Definition a := 1.\n');
    expectRejected(await doc.call('check_file', { source: 'Definition a := b.' }), /reference b was not found/);
    expect((await doc.call('check_file')).status).toBe('ok');
    expect(doc.text()).toBe('Definition a := 1.\n');
  });

  test('check_range runs no further than its lines', async () => {
    const doc = await document(
      lines('Goal 0 = 0 /\\ False.', '  split. reflexivity.', '  exact I.', 'Qed.', 'Check nope.'),
    );
    const range = (start, end) => doc.call('check_range', { range: { start: { line: start }, end: { line: end } } });
    expect((await range(0, 1)).status).toBe('ok');
    expect(errors(await range(1, 2))).toMatchObject([{ line: 3 }]);
    expect(errors(await range(4, 4))).toMatchObject([{ line: 5 }]);
  });
});

describe('skipping earlier proofs', () => {
  test.each([
    ['skip_derive.v', 'target'],
    ['skip_in_open_section.v', 'declared'],
    ['skip_in_open_section.v', 'cleared'],
    ['skip_let_in_section.v', 'target'],
  ])('changes nothing in %s for %s', async (name, proof) => {
    const doc = await document(readFileSync(new URL(`../cases/accepted/${name}`, import.meta.url)), name);
    const { line, closed } = await doc.call('focus_proof', { name: proof });
    expect(closed).toBe(true);
    const { goals } = await doc.call('open_goals', { line: line + 1 });
    await doc.call('check_file');
    expect(await doc.call('open_goals', { line: line + 1 })).toMatchObject({ checked: 'prefix', goals });
  });

  test('is said in the result, and never done by check_file', async () => {
    const doc = await document(readFileSync(new URL('../cases/rejected/skip_hides_universe_error.v', import.meta.url)));
    const { goals, checked } = await doc.call('open_goals', { line: 7 });
    expect(checked).toBe('proof');
    expectRejected(await doc.call('check_file'), /universe inconsistency/);
    expect(await doc.call('focus_proof', { name: 'second' })).toMatchObject({ closed: false, checked: 'prefix' });
    expect(await doc.call('open_goals', { line: 7 })).toMatchObject({ checked: 'prefix', goals });
  });

  test('stops once check_file has run them all, wherever the proof lies', async () => {
    const names = Array.from({ length: 12 }, (_, index) => `l${index}`);
    const doc = await document(lines(...names.map((name) => `Lemma ${name} : True. Proof. idtac. exact I. Qed.`)));
    expect((await doc.call('focus_proof', { name: names.at(-1) })).checked).toBe('proof');
    await doc.call('check_file');
    for (const name of names.toReversed())
      expect((await doc.call('focus_proof', { name })).checked, name).toBe('prefix');
  });

  test("covers an ended section's lemma whose statement needs all of its variables", async () => {
    const doc = await document(
      lines(
        'Section S. Variables (A : Type) (x : A).',
        'Lemma a : x = x. Proof. never_run. Qed.',
        'End S.',
        'Lemma b : 1 = 1. Proof. exact (a nat 1). Qed.',
      ),
    );
    expect(await doc.call('focus_proof', { name: 'b' })).toMatchObject({ closed: true, checked: 'proof' });
  });

  test('keeps the type that a lemma has after its section', async () => {
    const doc = await document(
      lines(
        'Section S. Variables n m : nat.',
        'Lemma a : n = n. Proof. reflexivity. Qed.',
        'End S.',
        'Lemma b : 1 = 1. Proof. exact (a 1). Qed.',
      ),
    );
    expect((await doc.call('focus_proof', { name: 'b' })).closed).toBe(true);
  });
});
