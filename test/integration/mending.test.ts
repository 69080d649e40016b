// Steps that make a proof circular, and fillings of broken cases.
import { describe, expect, test } from 'vitest';
import { document, expectRejected, lines } from '../support/project';

describe('lemmas that are stated together', () => {
  const TEXT = lines('Lemma a (n : nat) : n + 0 = n', 'with b (n : nat) : n = n + 0.', 'Proof.', 'Admitted.');

  test('refuse a circular step, with the guard error', async () => {
    const doc = await document(TEXT);
    const tried = await doc.call('try_step', { name: 'a', tactic: 'apply a.' });
    expect(tried.attempts, tried.text).toMatchObject([
      { outcome: 'fails', error: expect.stringMatching(/ill-formed/) },
    ]);
    expectRejected(await doc.fill('a', 'n + 0 = n', 'apply a.'), /ill-formed/);
    expect(doc.text()).toBe(TEXT);
  });

  test('accept a step that decreases', async () => {
    const doc = await document(TEXT);
    await doc.fill('a', 'n + 0 = n', 'destruct n; simpl; [reflexivity | f_equal; symmetry; apply b].');
    const last = await doc.fill('a', 'n = n + 0', 'destruct n; simpl; [reflexivity | f_equal; symmetry; apply a].');
    expect(last.closed, last.text).toBe(true);
    doc.expectCompiles();
  });
});

test('a circular step under fix is refused, and nothing is written', async () => {
  const doc = await document('Lemma t : nat -> False. Admitted.');
  const result = await doc.call('insert_tactic', { name: 't', tactic: 'fix IH 1. exact IH.' });
  expectRejected(result, /ill-formed/);
  expect(result).toMatchObject({ written: false, closed: false });
});

describe('a filling of a broken case', () => {
  const broken = (rest) =>
    lines(
      'Lemma len (a b : nat) : a + b = b + a. Admitted.',
      'Lemma t : forall a b : nat, 0 + (a + b) = b + a.',
      'Proof.',
      `  intros. rewrite L. ${rest}`,
      'Qed.',
    );

  test('keeps what still runs', async () => {
    const doc = await document(broken('apply len.'));
    const result = await doc.fill('t', undefined, 'simpl.');
    expect([result.closed, result.removed], result.text).toEqual([true, undefined]);
    expect(doc.text()).toContain('  intros. simpl. apply len.\nQed.');
    doc.expectCompiles();
  });

  test('reports what it removes', async () => {
    const doc = await document(broken('symmetry. apply gone.'));
    const result = await doc.fill('t', undefined, 'simpl.');
    expect(result.removed.map(({ text }) => text)).toEqual(['apply gone.']);
    expect(result.admits).toMatchObject([{ conclusion: 'b + a = a + b' }]);
    expect(result.text).toContain('apply gone.');
  });

  test('that closes the case reports the rest as removed', async () => {
    const result = await (await document(broken('apply len.'))).fill('t', undefined, 'exact (len a b).');
    expect(result, result.text).toMatchObject({ closed: true, removed: [{ line: 4, text: 'apply len.' }] });
  });
});

test('delete_lemma takes a name as Rocq does', async () => {
  const old = lines('Module Old.', 'Lemma thm : True. Proof. exact I. Qed.', 'End Old.', 'Axiom no : False.');
  const doc = await document(`${old}Definition thm : False := no.\n`);
  await doc.call('delete_lemma', { name: 'thm' });
  expect(doc.text()).toBe(old);
  doc.write(`Definition thm := 0.\n${old}Import Old.\n`);
  await doc.call('delete_lemma', { name: 'thm' });
  expect(doc.text()).toBe(lines('Definition thm := 0.', 'Module Old.', 'End Old.', 'Axiom no : False.', 'Import Old.'));
});
