import { chmodSync, existsSync, lstatSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { conclusions, document, lines, project } from '../support/project';

const TWO = lines(
  'Lemma a : True.',
  'Proof.',
  '  exact I.',
  'Qed.',
  '',
  '(** About b. *)',
  'Lemma b : True /\\ True.',
  'Proof.',
  '  split.',
  '  - exact a.',
  '  - exact I.',
  'Qed.',
);

describe('edit_file', () => {
  test('checks only the proof that an edit stays in, and otherwise the file', async () => {
    const doc = await document(TWO);
    expect(await doc.call('edit_file', { find: '- exact a.', replace: '- exact 0.' })).toMatchObject({
      status: 'rejected',
      written: true,
      checked: 'proof',
      diagnostics: [{ line: 10, proof: 'b' }],
    });
    expect(await doc.call('edit_file', { find: 'Lemma a : True.', replace: 'Lemma a : False.' })).toMatchObject({
      checked: 'file',
      diagnostics: [{ line: 3 }, { line: 10 }],
    });
  });

  test('checks the file when an edit opens a comment or adds a command inside a proof', async () => {
    const doc = await document(TWO);
    expect(
      await doc.call('edit_file', { find: '  exact I.\nQed.\n\n', replace: '  (* exact I.\nQed.\n\n' }),
    ).toMatchObject({ status: 'rejected', checked: 'file' });
    await doc.call('undo_step');
    expect((await doc.call('edit_file', { find: '  split.', replace: '  Definition c := 1. split.' })).checked).toBe(
      'file',
    );
  });

  test('shows the matches, or the nearest text, when find does not match once', async () => {
    const doc = await document(TWO);
    expect((await doc.call('edit_file', { find: 'exact I.', replace: '' })).error.message).toMatch(
      /2 times[^]*3: {3}exact I\.\n11: /,
    );
    expect((await doc.call('edit_file', { find: 'Lemma b : True /\\ Treu.', replace: '' })).error.message).toContain(
      'line 7',
    );
    expect(doc.text()).toBe(TWO);
  });

  test('counts range characters in UTF-16 units, and refuses edits that overlap', async () => {
    const doc = await document('(* 𝔸é *) Definition x := 1.\n');
    const edit = (start, end, newText) => ({
      range: { start: { line: 0, character: start }, end: { line: 0, character: end } },
      newText,
    });
    await doc.call('edit_file', { edits: [edit(26, 27, '2'), edit(21, 22, 'y')] });
    expect(doc.text()).toBe('(* 𝔸é *) Definition y := 2.\n');
    expect((await doc.call('edit_file', { edits: [edit(0, 5, ''), edit(3, 7, '')] })).error.message).toContain(
      'overlap',
    );
  });

  test('creates a file, says that the project file now lists it, and undo removes it', async () => {
    const { call, path } = await project({ _CoqProject: '-Q . P\nA.v\n', 'A.v': '' });
    const created = await call('edit_file', { file: 'sub/B.v', content: 'Definition b := 1.\n' });
    expect(created).toMatchObject({ status: 'ok', written: true, notices: [expect.stringContaining('sub/B.v')] });
    await call('undo_step', { file: 'sub/B.v' });
    expect(existsSync(path('sub/B.v'))).toBe(false);
  });
});

describe('lemmas', () => {
  test("add_lemma goes above its anchor's comment, after its anchor, or at the end", async () => {
    const doc = await document(TWO);
    expect(
      await doc.call('add_lemma', { name: 'h', binders: '(n : nat)', statement: 'n = n.', before: 'b' }),
    ).toMatchObject({
      written: true,
      line: 6,
      admits: [{ hyps: ['n : nat'], conclusion: 'n = n' }],
    });
    expect(doc.text()).toContain('Qed.\n\nLemma h (n : nat) : n = n.\nProof.\nAdmitted.\n\n(** About b. *)');
    expect((await doc.call('add_lemma', { name: 'i', statement: 'True', proof: 'exact a', after: 'a' })).closed).toBe(
      true,
    );
    expect(doc.text()).toContain('Qed.\n\nLemma i : True.\nProof.\n  exact a.\nQed.\n\nLemma h');
    expect(await doc.call('add_lemma', { name: 'j', statement: 'False', proof: 'exact I' })).toMatchObject({
      status: 'rejected',
      written: true,
    });
    expect(doc.text().endsWith('Qed.\n\nLemma j : False.\nProof.\nAdmitted.\n')).toBe(true);
    doc.expectCompiles();
  });

  test('add_lemma writes nothing for an ill-typed statement or a name that is taken below', async () => {
    const doc = await document(TWO);
    expect(await doc.call('add_lemma', { name: 'h', statement: '0 = true' })).toMatchObject({
      status: 'rejected',
      written: false,
    });
    expect((await doc.call('add_lemma', { name: 'b', statement: 'True', before: 'a' })).error.message).toContain(
      'line 7',
    );
    expect(doc.text()).toBe(TWO);
  });

  test('delete_lemma reports what it breaks', async () => {
    const doc = await document(TWO);
    expect(await doc.call('delete_lemma', { name: 'a' })).toMatchObject({
      status: 'rejected',
      written: true,
      diagnostics: [{ proof: 'b' }],
    });
    expect(doc.text().startsWith('(** About b. *)')).toBe(true);
    await doc.call('undo_step');
    expect((await doc.call('delete_lemma', { name: ['a', 'b'] })).status).toBe('ok');
    expect(doc.text()).toBe('');
  });
});

describe('going back', () => {
  test('delete_step reopens a proof, which later gets its own terminator back', async () => {
    const doc = await document(TWO.replace(/Qed\.\n$/, 'Defined.\n'));
    expect(await doc.call('delete_step', { name: 'b', count: 2 })).toMatchObject({ written: true, goals: [{}, {}] });
    expect(doc.text().endsWith('  split.\nAdmitted.\n')).toBe(true);
    await doc.fill('b', 'True', 'exact I');
    expect(doc.text().endsWith('  - exact I.\nDefined.\n')).toBe(true);
  });

  test('reset_proof keeps the Proof sentence', async () => {
    const doc = await document(
      lines('Lemma t : True.', 'Proof with auto. (* why *)', '  idtac...', 'Qed.', 'Lemma u : True.', 'Proof I.'),
    );
    expect(conclusions((await doc.call('reset_proof', { name: 't' })).admits)).toEqual(['True']);
    await doc.call('reset_proof', { name: 'u' });
    expect(doc.text()).toBe(
      lines('Lemma t : True.', 'Proof with auto. (* why *)', 'Admitted.', 'Lemma u : True.', 'Proof.', 'Admitted.'),
    );
  });

  test('replace and body swap text only if the new text runs', async () => {
    const doc = await document(lines('Lemma t : True \\/ 0 = 0.', 'Proof.', 'Admitted.'));
    await doc.fill('t', undefined, 'left');
    const left = doc.text();
    expect((await doc.call('insert_tactic', { name: 't', tactic: 'nope', replace: true })).written).toBe(false);
    expect((await doc.call('insert_tactic', { name: 't', tactic: 'nope', body: true })).written).toBe(false);
    expect(doc.text()).toBe(left);
    expect(
      conclusions((await doc.call('insert_tactic', { name: 't', tactic: 'right', replace: true })).admits),
    ).toEqual(['0 = 0']);
    await doc.call('insert_tactic', { name: 't', tactic: 'left; idtac', replace: true });
    expect(doc.text()).toContain('Proof.\n  left; idtac.\n  admit.\nAdmitted.');
    await doc.call('insert_tactic', { name: 't', tactic: 'Proof.\n  auto.\nQed.', body: true });
    expect(doc.text()).toBe(lines('Lemma t : True \\/ 0 = 0.', 'Proof.', '  auto.', 'Qed.'));
  });

  test('a new header is refused if the script needs the old one', async () => {
    const text = lines('Lemma t : 0 = 0 /\\ False.', 'Proof with auto.', '  split... Fail reflexivity.', 'Admitted.');
    const doc = await document(text);
    expect(await doc.call('insert_tactic', { name: 't', tactic: 'Proof using. idtac' })).toMatchObject({
      status: 'rejected',
      written: false,
    });
  });

  test("undo keeps another program's change, and refuses where they collide", async () => {
    const doc = await document(TWO);
    await doc.call('reset_proof', { name: 'b' });
    doc.write(`(* theirs *)\n${doc.text()}`);
    expect((await doc.call('undo_step')).written).toBe(true);
    expect(doc.text()).toBe(`(* theirs *)\n${TWO}`);

    await doc.call('edit_file', { find: 'exact a.', replace: 'apply a.' });
    doc.write(doc.text().replace('apply a.', 'now apply a.'));
    expect((await doc.call('undo_step')).error.code).toBe('undo_conflict');
    expect((await doc.call('undo_step', { n: 2 })).error.code).toBe('nothing_to_undo');
    expect(doc.text()).toContain('now apply a.');
  });
});

describe('repair', () => {
  const broken = lines(
    'Inductive colour := Red | Green | Blue | Black.',
    'Definition code c := match c with Red => 1 | Green => 2 | Blue => 3 | Black => 4 end.',
    'Lemma t c : exists n, code c = S n.',
    'Proof.',
    '  destruct c.',
    '  - exists 0. reflexivity.',
    '  - exists 1. exact I. (* inside *)',
    '    + never.',
    '  - simpl.',
    '  - { apply nope. }',
    'Qed.',
  );

  test('one call shows every broken case, and one mends them', async () => {
    const doc = await document(broken);
    const { admits, status } = await doc.call('focus_proof', { name: 't' });
    expect(status).toBe('rejected');
    expect(admits).toMatchObject([
      { line: 7, conclusion: 'code Green = 2', broken: expect.stringContaining('True') },
      { line: 10, conclusion: 'exists n : nat, 3 = S n', broken: expect.stringContaining('not finished') },
      { line: 10, conclusion: 'exists n : nat, code Black = S n', broken: expect.stringContaining('nope') },
    ]);
    const steps = admits.map(({ hash }, index) => ({
      admit_hash: hash,
      tactic: index === 0 ? 'reflexivity' : 'eexists; reflexivity',
    }));
    expect(await doc.call('insert_tactic', { name: 't', steps })).toMatchObject({ status: 'ok', closed: true });
    expect(doc.text()).toContain(
      '  - exists 1. reflexivity. (* inside *)\n  - simpl.\n    eexists; reflexivity.\n  - { eexists; reflexivity. }\nQed.',
    );
    doc.expectCompiles();
  });

  test('mending one case leaves the others as they were', async () => {
    const doc = await document(broken);
    const result = await doc.fill('t', 'exists n : nat, code Black = S n', 'exists 3. reflexivity.');
    expect(result).toMatchObject({ status: 'ok', closed: false, admits: [{ line: 7 }, { line: 10 }] });
    expect(doc.text()).toBe(broken.replace('apply nope.', 'exists 3. reflexivity.'));
  });

  test('a missing last case and surplus text are admits too', async () => {
    const doc = await document(
      lines('Lemma t : 0 = 0 /\\ 1 = 1.', 'Proof.', '  split.', '  - reflexivity.', '    assumption.', 'Qed.'),
    );
    const { admits } = await doc.call('focus_proof', { name: 't' });
    expect(conclusions(admits)).toEqual(['(no goal)', '1 = 1']);
    await doc.call('insert_tactic', {
      name: 't',
      steps: [
        { admit_hash: admits[0].hash, tactic: '' },
        { admit_hash: admits[1].hash, tactic: 'auto' },
      ],
    });
    expect(doc.text()).toBe(
      lines('Lemma t : 0 = 0 /\\ 1 = 1.', 'Proof.', '  split.', '  - reflexivity.', '  - auto.', 'Qed.'),
    );
  });

  test('a proof below a broken one still works', async () => {
    const doc = await document(
      lines(
        'Definition d : nat. exact I. Defined.',
        'Lemma a : False. Proof. nope. Qed.',
        'Lemma t : False.',
        'Admitted.',
      ),
    );
    expect((await doc.fill('t', 'False', 'exact a')).closed).toBe(true);
  });
});

describe('files as people save them', () => {
  const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

  test('every byte outside the edit stays, and new text follows the line ends and the tabs', async () => {
    const head = bytes(
      [0xef, 0xbb, 0xbf],
      '(* caf',
      [0xe9],
      ' 𝔸 *)\r\nLemma à₁ : forall à : nat, à = à /\\ True.\r\nProof.\r\n\tintros à. (* ',
      [0xff],
      ' *)\r\n\t',
    );
    const doc = await document(bytes(head, 'admit.\r\nAdmitted.'));
    const result = await doc.fill('à₁', 'à = à /\\ True', 'split.\n- reflexivity.\n- exact I.');
    expect(result.closed).toBe(true);
    expect(doc.bytes()).toEqual(bytes(head, 'split.\r\n\t- reflexivity.\r\n\t- exact I.\r\nQed.'));
    doc.expectCompiles();
    await doc.call('edit_file', { find: 'split.\n\t- reflexivity.', replace: 'split.\n\t- auto.' });
    expect(doc.text()).toContain('split.\r\n\t- auto.\r\n');
  });

  test('a link stays a link, a mode stays, every spelling is one document, and the tree stays clean', async () => {
    const { call, path, read, root } = await project({
      'real/A.v': lines('Require Import Lia.', 'Lemma t n : n < S n.', 'Admitted.'),
    });
    chmodSync(path('real/A.v'), 0o640);
    symlinkSync(path('real/A.v'), path('Link.v'));
    expect((await call('insert_tactic', { file: 'Link.v', name: 't', tactic: 'lia' })).closed).toBe(true);
    expect(lstatSync(path('Link.v')).isSymbolicLink()).toBe(true);
    expect(statSync(path('real/A.v')).mode & 0o777).toBe(0o640);
    await call('undo_step', { file: pathToFileURL(path('real/A.v')).href });
    expect(read('real/A.v')).toContain('Admitted.');
    expect(readdirSync(root, { recursive: true }).sort()).toEqual(['Link.v', 'real', 'real/A.v']);
  });

  test("another program's edit during a call is not lost", async () => {
    const doc = await document(lines('Lemma t : True.', 'Admitted.'));
    await doc.call('focus_proof', { name: 't' });
    const running = doc.call('insert_tactic', { name: 't', tactic: 'try timeout 1 (repeat pose proof I). exact I.' });
    await sleep(300);
    doc.write(`${doc.text()}Definition theirs := 1.\n`);
    expect((await running).closed).toBe(true);
    expect(doc.text()).toMatch(/exact I\.\nQed\.\nDefinition theirs := 1\.\n$/);
  });

  test('edits sent side by side all land', async () => {
    const names = ['a', 'b', 'c', 'd', 'e', 'f'];
    const doc = await document(lines(...names.map((name) => `Lemma ${name} : True. Admitted.`)));
    await Promise.all(names.map((name) => doc.call('insert_tactic', { name, tactic: 'exact I' })));
    expect(doc.text().match(/Qed/g)).toHaveLength(names.length);
    doc.expectCompiles();
  });
});

test('a whole-file write keeps the line end that a string holds', async () => {
  const text = 'Require Import String.\r\nDefinition s := "a\nb"%string.\r\n';
  const doc = await document(text);
  await doc.call('edit_file', { content: `${text.replaceAll('\r', '')}Check s.\n` });
  expect(doc.text()).toBe(`${text}Check s.\r\n`);
});
