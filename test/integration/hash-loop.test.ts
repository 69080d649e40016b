import { describe, expect, test } from 'vitest';
import { conclusions, document, lines } from '../support/project';

const admitted = (statement, ...script) => lines(`Lemma t : ${statement}.`, 'Proof.', ...script, 'Admitted.');

describe('counting down by hash', () => {
  test('a conjunction goes from Admitted to Qed', async () => {
    const doc = await document(admitted('(True /\\ True) /\\ True'));
    expect(conclusions((await doc.fill('t', undefined, 'split')).admits)).toEqual(['True /\\ True', 'True']);
    expect(conclusions((await doc.fill('t', 'True /\\ True', 'split.')).admits)).toEqual(['True', 'True', 'True']);
    const last = await doc.fill('t', 'True', 'exact I.');
    expect(last).toMatchObject({ status: 'ok', written: true, closed: true, admits: [] });
    expect(doc.text()).toBe(
      lines(
        'Lemma t : (True /\\ True) /\\ True.',
        'Proof.',
        '  split.',
        '  - split.',
        '    + exact I.',
        '    + exact I.',
        '  - exact I.',
        'Qed.',
      ),
    );
    doc.expectCompiles();
  });

  test('a proof with no goal left is not closed when Qed refuses it', async () => {
    const doc = await document(admitted('False'));
    const result = await doc.call('insert_tactic', { name: 't', tactic: 'exact_no_check I.' });
    expect(result).toMatchObject({ status: 'rejected', closed: false, admits: [], goals: [] });
    expect(result.diagnostics[0].message).toMatch(/has type "True"/);
    expect(doc.text().match(/Qed|Defined|Admitted/g)).toEqual(['Admitted']);
    doc.expectCompiles();
  });

  test('a failing tactic changes no byte, and says how far it got', async () => {
    const text = admitted('forall n : nat, n = n /\\ True');
    const doc = await document(text);
    const result = await doc.fill('t', undefined, 'intros n. split. exact I.');
    expect(result).toMatchObject({ status: 'rejected', written: false, prefix: 'intros n. split.' });
    expect(result.diagnostics[0]).toMatchObject({
      sentence: 'exact I.',
      goal: { hyps: ['n : nat'], conclusion: 'n = n' },
    });
    expect(doc.text()).toBe(text);
  });

  test('goals that only read alike are tried one by one', async () => {
    const doc = await document(admitted('@nil nat = nil /\\ @nil bool = nil', '  split. admit. admit.'));
    const result = await doc.fill('t', 'nil = nil', 'exact (@eq_refl (list bool) nil).');
    expect(result).toMatchObject({ status: 'ok', written: true, admits: [{ conclusion: 'nil = nil' }] });
    expect(result.diagnostics).toHaveLength(1);
    expect(doc.text()).toContain('split. admit. exact (@eq_refl (list bool) nil).');
  });

  test('an index or a line picks one site, and an unknown hash lists them all', async () => {
    const doc = await document(
      admitted('True /\\ True /\\ True', '  repeat apply conj.', '  - admit.', '  - admit.', '  - admit.'),
    );
    const hash = await doc.hashOf('t');
    await doc.call('insert_tactic', { name: 't', admit_hash: `${hash}#2`, tactic: 'trivial' });
    await doc.call('insert_tactic', { name: 't', admit_hash: hash, line: 6, tactic: 'easy' });
    expect(doc.text()).toContain('- admit.\n  - trivial.\n  - easy.');
    const { error } = await doc.call('insert_tactic', { name: 't', admit_hash: '00000000', tactic: 'auto' });
    expect(error).toMatchObject({
      code: 'unknown_admit',
      category: 'validation',
      message: expect.stringContaining(`${hash}#1 (line 4)`),
    });
  });

  test('a filling that breaks a later case through a shared variable is refused', async () => {
    const doc = await document(
      admitted('exists n, n <= 5 /\\ n = 3', '  eexists. split.', '  - admit.', '  - reflexivity.'),
    );
    const before = doc.text();
    const result = await doc.fill('t', undefined, 'apply le_n.');
    expect(result.status).toBe('rejected');
    expect(result.diagnostics[0].message).toContain('"reflexivity." fails');
    expect(doc.text()).toBe(before);
  });
});

describe('site forms', () => {
  test.each([
    ['give_up', 'True', ['  give_up.'], '  exact I.\n'],
    ['a goal among others', 'True /\\ 0 = 0', ['  split. admit. reflexivity.'], 'split. { exact I. } reflexivity.'],
    ['a selector', '0 = 0 /\\ True', ['  split. 2: admit. reflexivity.'], 'split. 2: { exact I. } reflexivity.'],
    ['all', 'True /\\ True', ['  split.', '  all: admit.'], '  split.\n  - exact I.\n  - exact I.\n'],
    ['a chain', 'True /\\ True', ['  split; admit.'], '  split.\n  - exact I.\n  - exact I.\n'],
    [
      'a chain among others',
      '(True /\\ True) /\\ 0 = 0',
      ['  split. split; admit. reflexivity.'],
      'split.\n  { exact I. }\n  { exact I. } reflexivity.',
    ],
    ['an assertion', '0 = 0', ['  assert (H : True) by admit.', '  reflexivity.'], 'assert (H : True). { exact I. }\n'],
    ['open goals', 'True /\\ True', ['  split.'], '  split.\n  - exact I.\n  - exact I.\n'],
    ['a waiting bullet', '0 = 0 /\\ True', ['  split.', '  - reflexivity.'], '  - reflexivity.\n  - exact I.\n'],
    ['an open brace', 'True /\\ True', ['  split.', '  {'], '  { exact I.\n  }\n  exact I.\n'],
  ])('%s', async (_form, statement, script, expected) => {
    const doc = await document(admitted(statement, ...script));
    expect(await doc.fill('t', 'True', 'exact I.')).toMatchObject({ closed: true });
    expect(doc.text()).toContain(expected);
    doc.expectCompiles();
  });

  test('ssreflect forms, with braces where bullets do not focus', async () => {
    const doc = await document(
      lines('From Coq Require Import ssreflect.', 'Set Bullet Behavior "None".') +
        admitted('0 = 0', '  have H : True /\\ True by admit.', '  by admit.'),
    );
    await doc.fill('t', 'True /\\ True', 'split.');
    expect(doc.text()).toContain('have H : True /\\ True. { split.\n    { admit. }\n    { admit. } }');
    await doc.fill('t', 'True', 'by [].');
    expect(await doc.fill('t', '0 = 0', 'by [].')).toMatchObject({ closed: true });
    doc.expectCompiles();
  });

  test.each(['!', 'all'])('what is written is valid under the goal selector %s', async (selector) => {
    const doc = await document(
      lines(`Set Default Goal Selector "${selector}".`) + admitted('(True /\\ 0 = 0) /\\ True'),
    );
    await doc.fill('t', undefined, 'split.');
    await doc.fill('t', 'True /\\ 0 = 0', 'split.');
    doc.expectCompiles();
    await doc.fill('t', 'True', 'exact I.');
    expect(await doc.fill('t', '0 = 0', 'reflexivity.')).toMatchObject({ closed: true });
    doc.expectCompiles();
  });

  test('an admit inside a larger tactic, or hidden in one, is listed but not addressable', async () => {
    const doc = await document(
      lines('Ltac later := admit.') +
        admitted('(0 = 0 /\\ 1 = 1) /\\ 2 = 2', '  split.', '  - split; [admit | reflexivity].', '  - later.'),
    );
    const { admits } = await doc.call('focus_proof', { name: 't' });
    expect(admits).toMatchObject([
      { conclusion: '0 = 0', line: 5, addressable: false },
      { conclusion: '2 = 2', line: 6, addressable: false },
    ]);
    expect((await doc.fill('t', '0 = 0', 'reflexivity.')).error.message).toContain('edit_file');
  });

  test('a shelved goal that nothing else will settle is an admit', async () => {
    const doc = await document(admitted('exists n : nat, n = n', '  eexists. reflexivity.'));
    expect(await doc.fill('t', 'nat', 'exact 0.')).toMatchObject({ closed: true });
    doc.expectCompiles();
  });

  test('a block whose bullets clash with those around it gets free ones, and its open cases are sealed', async () => {
    const doc = await document(admitted('(0 = 0 /\\ 1 = 1) /\\ True', '  split.', '  - admit.', '  - exact I.'));
    const result = await doc.fill('t', undefined, 'split.\n- reflexivity.');
    expect(conclusions(result.admits)).toEqual(['1 = 1']);
    expect(doc.text()).toContain('  - split.\n    + reflexivity.\n    + admit.\n  - exact I.');
    doc.expectCompiles();
  });

  test('a line break inside a string is not indented', async () => {
    const doc = await document(admitted('True', '  admit.'));
    await doc.fill('t', 'True', 'idtac "a\nb".\nexact I.');
    expect(doc.text()).toContain('  idtac "a\nb".\n  exact I.');
  });
});

describe('appending', () => {
  test('bullets are added where they are due', async () => {
    const doc = await document(admitted('(True /\\ True) /\\ True'));
    for (const tactic of ['split', 'split', 'exact I', 'exact I']) {
      expect(await doc.call('insert_tactic', { name: 't', tactic })).toMatchObject({ status: 'ok', closed: false });
    }
    expect(await doc.call('insert_tactic', { name: 't', tactic: 'exact I' })).toMatchObject({ closed: true });
    expect(doc.text()).toContain('  split.\n  - split.\n    + exact I.\n    + exact I.\n  - exact I.\nQed.');
  });

  test("the caller's header and terminator win, and a non-proposition is Defined", async () => {
    const doc = await document(
      lines('Lemma a : True. Proof. Admitted.', 'Lemma b : nat.', 'Admitted.', 'Definition c : True.'),
    );
    await doc.call('insert_tactic', { name: 'a', tactic: 'Proof with auto. idtac... Defined.' });
    await doc.call('insert_tactic', { name: 'b', tactic: 'exact 0' });
    await doc.call('insert_tactic', { name: 'c', tactic: 'exact I' });
    expect(doc.text()).toBe(
      lines(
        'Lemma a : True. Proof with auto.',
        '  idtac...',
        'Defined.',
        'Lemma b : nat.',
        'Proof.',
        '  exact 0.',
        'Defined.',
        'Definition c : True.',
        'Proof.',
        '  exact I.',
        'Qed.',
      ),
    );
    doc.expectCompiles();
  });

  test('close_with finishes the easy cases', async () => {
    const doc = await document(admitted('forall n, n + 0 = n'));
    const result = await doc.fill('t', undefined, 'induction n', { close_with: ['reflexivity', 'discriminate'] });
    expect(result.admits).toMatchObject([{ hyps: ['n : nat', 'IHn : n + 0 = n'], conclusion: 'S n + 0 = S n' }]);
    expect(doc.text()).toContain('- reflexivity.\n  - admit.');
  });

  test('the reply names admitted lemmas, and a type that changes after its section', async () => {
    const doc = await document(
      lines(
        'Section S.',
        'Variables n m : nat.',
        'Lemma base : True. Admitted.',
        'Lemma t : n = n.',
        'Admitted.',
        'Lemma u : True.',
        'Admitted.',
        'End S.',
        'Check t.',
      ),
    );
    expect((await doc.fill('t', undefined, 'reflexivity')).notices.join()).toMatch(
      /type of t changes from .*forall n : nat, n = n/,
    );
    expect((await doc.fill('u', undefined, 'exact base')).uses_admitted).toEqual(['base']);
  });
});

describe('try_step', () => {
  test('sorts candidates by what they do, and writes nothing', async () => {
    const text = admitted('forall n : nat, n = n');
    const doc = await document(text);
    const result = await doc.call('try_step', {
      name: 't',
      tactic: ['intros n', 'intro n', 'reflexivity', 'idtac', 'exact I', 'admit'],
    });
    expect(result.attempts).toMatchObject([
      { outcome: 'changes', goals: [{ hyps: ['n : nat'], conclusion: 'n = n' }] },
      { outcome: 'changes', same_as: 'intros n' },
      { outcome: 'closes' },
      { outcome: 'no_progress' },
      { outcome: 'fails', error: expect.stringContaining('True') },
      { outcome: 'changes' },
    ]);
    expect(result.status).toBe('ok');
    expect(doc.text()).toBe(text);
  });

  test('runs at a hash or before a line, and is rejected only if every candidate fails', async () => {
    const doc = await document(admitted('0 = 0 /\\ True', '  split.', '  - admit.', '  - admit.'));
    const admit_hash = await doc.hashOf('t', 'True');
    expect((await doc.call('try_step', { name: 't', admit_hash, tactic: 'exact I' })).attempts[0].outcome).toBe(
      'closes',
    );
    expect((await doc.call('try_step', { line: 5, tactic: 'exact I' })).attempts[0].outcome).toBe('closes');
    expect(await doc.call('try_step', { line: 4, tactic: 'exact I' })).toMatchObject({
      status: 'rejected',
      attempts: [{ outcome: 'fails', error: expect.stringContaining('has type "True"') }],
    });
  });
});
