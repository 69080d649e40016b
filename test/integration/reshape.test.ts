// Whole files and ranges of lines move, and one declaration gives way to another.
import { chmodSync, existsSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { expectBuilds, expectOk, expectRefused, lacks, outside, sourcesOf, twoRoots } from '../support/builds';
import { PROJECT, theory } from '../support/dune';
import { lines, project } from '../support/project';

const user = (...text) => lines('From Lib Require Import A.', ...text);

describe('delete_lemma', () => {
  const TWIN = ['(** Again. *)', 'Lemma twin n : n + 0 = n.', 'Proof. now rewrite <- plus_n_O. Qed.'];
  const KEPT = ['Lemma kept n : n + 0 = n.', 'Proof. now rewrite <- plus_n_O. Qed.', '', '(** * More *)'];
  const deleting = (name, more) => ({ file: 'lib/A.v', name, ...more });

  test('takes the comment and the hints along, and leaves a heading', async () => {
    const repo = await project(
      twoRoots({ 'lib/A.v': lines(...KEPT, ...TWIN, '#[export] Hint Resolve kept twin : core.') }),
    );
    const before = sourcesOf(repo);
    expect((await expectOk(repo, 'delete_lemma', deleting('twin', { dry_run: true }))).diff).toContain(
      '-(** Again. *)',
    );
    expect(sourcesOf(repo)).toEqual(before);
    await expectOk(repo, 'delete_lemma', deleting('twin'));
    expect(repo.read('lib/A.v')).toBe(lines(...KEPT, '#[export] Hint Resolve kept : core.'));
  });

  test.for([
    ['f2', 'Record r := { f1 : nat; f2 : nat }.'],
    ['q', 'Parameters p q : nat.'],
    [
      'od',
      'Fixpoint ev n := match n with 0 => true | S m => od m end with od n := match n with 0 => false | S m => ev m end.',
    ],
  ])('refuses %s, whose command declares more', async ([name, text]) => {
    const repo = await project(twoRoots({ 'lib/A.v': text }));
    expect([(await repo.call('delete_lemma', deleting(name))).text, repo.read('lib/A.v')]).toEqual([
      expect.stringContaining('also declares'),
      text,
    ]);
  });

  test('leaves a plain comment, and commands in which the same word is a binder', async () => {
    const rest = [
      'Definition g (n m : nat) := m.',
      'Arguments g {n} m.',
      '#[export] Hint Extern 1 => match goal with n : False |- _ => elim n end : core.',
    ];
    const repo = await project(
      twoRoots({ 'lib/A.v': lines('(* Written in haste. *)', 'Definition n := 0.', ...rest) }),
    );
    await expectOk(repo, 'delete_lemma', deleting('n'));
    expect(repo.read('lib/A.v')).toBe(lines('(* Written in haste. *)', ...rest));
  });

  test('sends the uses and the hints in every root to the replacement, as one step of undo', async () => {
    const uses = (name, hidden) =>
      user(
        `Lemma u : 1 + 0 = 1. Proof. apply ${name}. Qed.`,
        'Definition kept := 0.',
        `Check ${hidden}.`,
        'Check fun twin : nat => twin.',
      );
    const repo = await project(
      twoRoots({
        'lib/A.v': lines(...KEPT, ...TWIN, 'Arguments twin : clear implicits.', '#[export] Hint Resolve twin : core.'),
        'app/U.v': uses('twin', 'twin'),
      }),
    );
    const before = sourcesOf(repo);
    await expectOk(repo, 'delete_lemma', deleting('twin', { replace_with: 'kept' }));
    expect([repo.read('lib/A.v'), repo.read('app/U.v')]).toEqual([
      lines(...KEPT, '#[export] Hint Resolve kept : core.'),
      uses('kept', 'A.kept'),
    ]);
    expectBuilds(repo);
    await expectOk(repo, 'undo_step', { file: 'app/U.v' });
    expect(sourcesOf(repo)).toEqual(before);
  });

  test("gives a lemma up for a library's, which is then imported", async () => {
    const repo = await project(
      twoRoots({
        'lib/A.v': 'Lemma twice b : negb (negb b) = b. now destruct b. Qed.\n',
        'app/U.v': user('Goal forall b, negb (negb b) = b. exact twice. Qed.'),
      }),
    );
    await expectOk(repo, 'delete_lemma', deleting('twice', { replace_with: 'Bool.negb_involutive' }));
    expect(repo.read('app/U.v')).toMatch(/Require Import Bool\.Bool\.[^]*exact negb_involutive/);
    expectBuilds(repo);
  });

  describe('a definition', () => {
    const files = twoRoots({
      'lib/A.v': lines(
        'Definition one := 1.',
        'Definition uno := 0 + 1.',
        'Definition two := 2.',
        'Axiom assumed : one = one.',
        'Lemma proved : one = one. auto. Qed.',
      ),
      'app/U.v': user(
        'Definition d := S uno.',
        'Lemma s : uno = uno. Proof. auto. Qed.',
        'Lemma p : one = one. exact proved. Qed.',
      ),
    });

    test('gives way to one with the same value, in statements too', async () => {
      const repo = await project(files);
      await expectOk(repo, 'delete_lemma', deleting('uno', { replace_with: 'one' }));
      expect(repo.read('app/U.v')).toBe(files['app/U.v'].replaceAll('uno', 'one'));
    });

    test.for([
      ['uno', 'two', /\bd\b/],
      ['proved', 'assumed', /assumed/],
      ['one', 'one', /itself/],
    ])('%s does not give way to %s', async ([name, other, reason]) => {
      await expectRefused(await project(files), 'delete_lemma', deleting(name, { replace_with: other }), reason);
    });
  });
});

describe('a whole file', () => {
  const LIBRARY = lines(
    'Inductive t := c.',
    'Module M. Definition m := 1. End M.',
    'Ltac go := exact A.c.',
    '#[export] Hint Resolve c : core.',
  );

  test('moves with its imports, its qualified names and its line in the list, and comes back by one undo', async () => {
    const repo = await project(
      twoRoots({
        'lib/A.v': LIBRARY,
        'lib/Z.v': lines('Require Export Lib.A.', 'Definition z := Lib.A.M.m.'),
        'app/U.v': lines(
          'From Lib Require A Z.',
          'Import A.M.',
          'Definition u := (A.c, m).',
          'Definition v : A.t. A.go. Defined.',
        ),
      }),
    );
    const [before, list] = [sourcesOf(repo), repo.read('lib/_CoqProject')];
    await expectOk(repo, 'move_declaration', { file: 'lib/A.v', to: 'lib/sub/B.v' });
    expect(['lib/_CoqProject', 'lib/sub/B.v', 'lib/Z.v', 'app/U.v'].map(repo.read)).toEqual([
      list.replace('A.v', 'sub/B.v'),
      LIBRARY.replace('A.c', 'B.c'),
      lines('Require Export Lib.sub.B.', 'Definition z := Lib.sub.B.M.m.'),
      lines('From Lib Require B Z.', 'Import B.M.', 'Definition u := (B.c, m).', 'Definition v : B.t. B.go. Defined.'),
    ]);
    expect(existsSync(repo.path('lib/A.v'))).toBe(false);
    expectBuilds(repo);
    await expectOk(repo, 'undo_step', { file: 'lib/sub/B.v' });
    expect([sourcesOf(repo), repo.read('lib/_CoqProject')]).toEqual([before, list]);
  });

  test('keeps its mode, there and back', async () => {
    const repo = await project(twoRoots({ 'lib/A.v': 'Check 0.' }));
    chmodSync(repo.path('lib/A.v'), 0o660);
    await expectOk(repo, 'move_declaration', { file: 'lib/A.v', to: 'lib/B.v' });
    await expectOk(repo, 'undo_step', { file: 'lib/B.v' });
    expect(statSync(repo.path('lib/A.v')).mode & 0o777).toBe(0o660);
  });

  test('moves to another root', async () => {
    const repo = await project(
      twoRoots({
        'lib/Z.v': '',
        'app/A.v': 'Definition a := 1.\n',
        'app/B.v': '',
        'app/U.v': 'From App Require Import A B.\nCheck a.\n',
      }),
    );
    await expectOk(repo, 'move_declaration', { file: 'app/A.v', to: 'lib/A.v' });
    expect(repo.read('app/U.v')).toBe('Require Import Lib.A.\nFrom App Require Import B.\nCheck a.\n');
    expect(['app', 'lib'].map((root) => /^A\.v$/m.test(repo.read(`${root}/_CoqProject`)))).toEqual([false, true]);
    expectBuilds(repo);
  });

  test("is renamed in dune's list", async ({ skip }) => {
    skip(lacks('dune'), 'dune is not installed');
    const repo = await project({
      'dune-project': PROJECT,
      'lib/dune': theory('Lib', '(modules A U)'),
      'lib/A.v': 'Definition a := 1.',
      'lib/U.v': user('Check a.'),
    });
    await expectOk(repo, 'move_declaration', { file: 'lib/A.v', to: 'lib/B.v' });
    expect(repo.read('lib/dune')).toContain('(modules B U)');
    outside('dune', ['build', '--root', '.'], repo.root);
  });

  test("leaves one theory's list for another's", async ({ skip }) => {
    skip(lacks('dune'), 'dune is not installed');
    const lists = { 't/dune': theory('T', '(modules A B)'), 'u/dune': theory('U', '(modules C)') };
    const repo = await project({ 'dune-project': PROJECT, ...lists, 't/A.v': '', 't/B.v': 'Check 0.', 'u/C.v': '' });
    await expectOk(repo, 'move_declaration', { file: 't/B.v', to: 'u/B.v' });
    expect(['t/dune', 'u/dune'].map((list) => /\(modules[^)]*/.exec(repo.read(list))[0])).toEqual([
      '(modules A',
      '(modules C B',
    ]);
  });

  test('stays where a Makefile names it, or its importers could not follow', async () => {
    const byHand = await project({ Makefile: lines('all: A.vo', '%.vo: %.v', '\tcoqc -Q . P $<'), 'A.v': '' });
    await expectRefused(byHand, 'move_declaration', { file: 'A.v', to: 'B.v' }, /only a person/);
    const repo = await project(twoRoots({ 'lib/A.v': '', 'lib/Z.v': user(), 'app/U.v': '' }));
    await expectRefused(repo, 'move_declaration', { file: 'lib/A.v', to: 'app/A.v' }, /Z\.v/);
    expect((await repo.call('move_declaration', { file: 'lib/A.v', to: 'lib/Z.v' })).text).toMatch(/Z\.v exists/);
  });
});

describe('a range of lines', () => {
  const PART = [
    '(** * Doubling *)',
    '',
    'Definition dbl n := n + n.',
    'Notation "n !!" := (dbl n) (at level 20).',
    '',
    'Section s.',
    'Variable k : nat.',
    'Lemma dbl_k : k !! = k + k.',
    'Proof. reflexivity. Qed.',
    'End s.',
  ];
  const files = twoRoots({
    'lib/A.v': lines('Definition first := 1.', '', ...PART, '', 'Definition last := 2.'),
    'app/U.v': user('Check 1 !!.'),
  });

  test('moves with its heading, notation and section, and a user of the notation gets the import', async () => {
    const repo = await project(files);
    await expectOk(repo, 'move_declaration', { file: 'lib/A.v', lines: [3, 12], to: 'lib/B.v' });
    expect(repo.read('lib/A.v')).toBe(lines('Definition first := 1.', '', 'Definition last := 2.'));
    expect(repo.read('lib/B.v')).toBe(lines(...PART));
    expectBuilds(repo);
  });

  test('takes no implicit arguments from what stays', async () => {
    const repo = await project(
      twoRoots({ 'lib/A.v': lines('Set Implicit Arguments.', 'Definition k := 0.', 'Definition i A (x : A) := x.') }),
    );
    await expectRefused(repo, 'move_declaration', { file: 'lib/A.v', lines: [1, 2], to: 'lib/B.v' }, /\bi\b/);
  });

  test('moves within its file, but not below a use', async () => {
    const repo = await project(files);
    await expectOk(repo, 'move_declaration', { file: 'lib/A.v', lines: [3, 12], to: 'lib/A.v', after: 'last' });
    expect(repo.read('lib/A.v')).toBe(lines('Definition first := 1.', '', 'Definition last := 2.', '', ...PART));
    await expectRefused(repo, 'move_declaration', { file: 'lib/A.v', name: 'dbl', to: 'lib/A.v' }, /dbl/);
  });

  test.for([
    [3, 10],
    [9, 12],
  ])('%i to %i cuts a section or a proof', async (range) => {
    const { text } = await (
      await project(files)
    ).call('move_declaration', { file: 'lib/A.v', lines: range, to: 'lib/B.v' });
    expect(text).toMatch(/only a part/);
  });
});

describe('a module', () => {
  const FILES = (name) => ({
    'lib/A.v': lines(
      'Module Type T. Parameter t : Type. End T.',
      '(** Counting. *)',
      `Module ${name} <: T.`,
      '  Definition t := nat.',
      '',
      '  (* The start. *)',
      '  Module Inner. Definition zero : t := 0. End Inner.',
      '  Ltac done := reflexivity.',
      `End ${name}.`,
      'Module Other. Module M. Definition t := bool. End M. End Other.',
      'Module F (M : T). Definition u := M.t. End F.',
    ),
    'app/B.v': user(
      `Module G := F ${name}.`,
      `Lemma a : ${name}.Inner.zero = 0. Proof. ${name}.done. Qed.`,
      `Definition b (M : Other.M.t) : Lib.A.${name}.t := if M then 0 else 1.`,
      `Import A.${name}.`,
      'Definition c := Inner.zero.',
    ),
  });

  test('is renamed in every name that it qualifies, and its namesakes are not', async () => {
    const repo = await project(twoRoots(FILES('M')));
    await expectOk(repo, 'rename_symbol', { file: 'app/B.v', symbol: 'M', new_name: 'Count' });
    expect({ 'lib/A.v': repo.read('lib/A.v'), 'app/B.v': repo.read('app/B.v') }).toEqual(FILES('Count'));
    expectBuilds(repo);
  });

  test.for([
    ['T', 'Module Type X. Parameter t : Type. End X.'],
    ['F', 'Module X (M : T). Definition u := M.t. End X.'],
    ['Inner', 'Module X. Definition zero : t := 0. End X.'],
  ])('such as %s can be renamed too', async ([symbol, line]) => {
    const repo = await project(twoRoots(FILES('M')));
    await expectOk(repo, 'rename_symbol', { file: 'lib/A.v', symbol, new_name: 'X' });
    expect(repo.read('lib/A.v')).toContain(line);
    expectBuilds(repo);
  });

  test('takes no name under which it would hide the members of another', async () => {
    const repo = await project(
      twoRoots({
        'lib/A.v': lines('Module M. Definition pred (n : nat) := n. End M.'),
        'app/B.v': user('Definition b := Nat.pred 1.'),
      }),
    );
    await expectRefused(repo, 'rename_symbol', { file: 'lib/A.v', symbol: 'M', new_name: 'Nat' }, /\bb\b/);
  });

  test('is followed by the copy that Include makes of it', async () => {
    const text = (name) =>
      lines(
        `Module O. Module ${name}. Definition x := 1. End ${name}. End O.`,
        'Module P. Include O. End P.',
        `Check P.${name}.x.`,
      );
    const repo = await project(twoRoots({ 'lib/A.v': text('M') }));
    await expectOk(repo, 'rename_symbol', { file: 'lib/A.v', symbol: 'O.M', new_name: 'N' });
    expect(repo.read('lib/A.v')).toBe(text('N'));
  });

  test('moves whole, by its name, and its members keep their qualifier', async () => {
    const repo = await project(twoRoots(FILES('M')));
    await expectOk(repo, 'move_declaration', { file: 'lib/A.v', name: 'A.M', to: 'lib/N.v' });
    expect(repo.read('lib/N.v')).toContain(FILES('M')['lib/A.v'].split('\n').slice(1, 9).join('\n'));
    expect(repo.read('app/B.v')).toMatch(/a : M\.Inner\.zero[^]*: Lib\.N\.M\.t/);
    expectBuilds(repo);
  });
});

test('a section is renamed', async () => {
  const text = (name) => lines(`Section ${name}.`, 'Variable n : nat.', 'Definition d := n.', `End ${name}.`);
  const repo = await project(twoRoots({ 'lib/A.v': text('Old') }));
  await expectOk(repo, 'rename_symbol', { file: 'lib/A.v', symbol: 'Old', new_name: 'New' });
  expect(repo.read('lib/A.v')).toBe(text('New'));
});

test("a section's variable is renamed with its namesakes in the project", async () => {
  const section = (name, variable, body) => [`Section ${name}.`, `Variable ${variable} : nat.`, body, `End ${name}.`];
  const files = (name) => ({
    'lib/A.v': lines(
      ...section('S', name, `Definition a := ${name}.`),
      ...section('T', name, `Definition b := ${name}.`),
    ),
    'lib/C.v': user(...section('U', name, `Definition c := a ${name}.`), 'Definition d size := size + 1.'),
  });
  const repo = await project(twoRoots(files('size')));
  await expectOk(repo, 'rename_symbol', { file: 'lib/A.v', symbol: 'size', new_name: 'width', namesakes: true });
  expect({ 'lib/A.v': repo.read('lib/A.v'), 'lib/C.v': repo.read('lib/C.v') }).toEqual(files('width'));
});

describe('a move', () => {
  const moving = (name) => ({ file: 'lib/A.v', name, to: 'lib/N.v' });

  test('takes the notation of a definition along', async () => {
    const repo = await project(
      twoRoots({
        'lib/A.v': lines(
          'Definition join (a b : nat) := a + b.',
          'Infix "+++" := join (at level 50).',
          'Lemma left n : 0 +++ n = n. Proof. reflexivity. Qed.',
          'Definition stays := 1 +++ 2.',
        ),
        'app/B.v': user('Check A.join.', 'Check 2 +++ 3.'),
      }),
    );
    await expectOk(repo, 'move_declaration', moving(['join', 'left']));
    expect(repo.read('lib/N.v')).toContain('\nInfix "+++" := join');
    expectBuilds(repo);
  });

  test('copies a notation that it cannot import, and only the Implicit Types that it can have', async () => {
    const repo = await project(
      twoRoots({
        'lib/A.v': lines(
          'Inductive colour := Red.',
          'Implicit Types (c : colour) (k : nat).',
          'Notation "x ~~ y" := (x = y) (at level 70).',
          'Lemma same k : k ~~ k. Proof. reflexivity. Qed.',
          'Check same.',
        ),
      }),
    );
    await expectOk(repo, 'move_declaration', moving('same'));
    expect(repo.read('lib/N.v')).toMatch(/^Implicit Types \(k : nat\)\.\nLocal Notation "x ~~ y"/);
    expectBuilds(repo);
  });

  test.for(['From P Require Import', 'Require Import', 'Require Import P.'])('imports in the form %s', async (form) => {
    const importing = (name) => `${form}${form.endsWith('.') ? '' : ' '}${name}.`;
    const repo = await project({
      _CoqProject: '-R . P\n',
      'A.v': lines('Definition g := 1.', 'Check g.'),
      'B.v': lines(importing('A'), 'Check g.'),
    });
    await expectOk(repo, 'move_declaration', { file: 'A.v', name: 'g', to: 'N.v' });
    expect(repo.read('B.v')).toBe(lines(importing('A'), importing('N'), 'Check g.'));
    expect(repo.read('A.v')).toContain(importing('N'));
  });
});

test('a replacement may have a short name, which no binder captures', async () => {
  const repo = await project(
    twoRoots({
      'lib/Y.v': lines('Lemma y : 1 = 1. Proof. auto. Qed.'),
      'lib/A.v': lines('Lemma x : 1 = 1. Proof. auto. Qed.', 'Lemma u (y : nat) : 1 = 1. Proof. exact x. Qed.'),
    }),
  );
  await expectOk(repo, 'delete_lemma', { file: 'lib/A.v', name: 'x', replace_with: 'y' });
  expect(repo.read('lib/A.v')).toContain('exact Y.y.');
  expectBuilds(repo);
});

test('a deletion takes its hint along, although another module has the same short name', async () => {
  const module = (name, ...more) => [`Module ${name}.`, ...more, `End ${name}.`];
  const OWN = ['Lemma a : 1 = 1. Proof. auto. Qed.', '#[export] Hint Resolve a : core.'];
  const repo = await project(twoRoots({ 'lib/A.v': lines(...module('M', ...OWN), ...module('N', ...OWN)) }));
  await expectOk(repo, 'delete_lemma', { file: 'lib/A.v', name: 'M.a' });
  expect(repo.read('lib/A.v')).toBe(lines(...module('M'), ...module('N', ...OWN)));
});

test('a deletion that would give a statement to an older namesake is refused', async () => {
  const repo = await project(
    twoRoots({ 'lib/A.v': 'Definition pred (n : nat) := 7.\n', 'app/U.v': user('Definition v := pred 3.') }),
  );
  await expectRefused(repo, 'delete_lemma', { file: 'lib/A.v', name: 'pred' }, /v would no longer mean/);
});

test('a comment at the end of the line outlasts a deletion', async () => {
  const repo = await project(twoRoots({ 'lib/A.v': lines('Definition a := 1. (* NB *)', 'Definition b := 2.') }));
  await expectOk(repo, 'delete_lemma', { file: 'lib/A.v', name: 'a' });
  expect(repo.read('lib/A.v')).toBe(lines('(* NB *)', 'Definition b := 2.'));
});

test('a value that has both a declaration and its replacement gets the replacement twice', async () => {
  const same = (name) => `Definition ${name} (n : nat) := n.`;
  const repo = await project(twoRoots({ 'lib/A.v': lines(same('g'), same('f'), 'Definition v := f (g 1).') }));
  await expectOk(repo, 'delete_lemma', { file: 'lib/A.v', name: 'f', replace_with: 'g' });
  expect(repo.read('lib/A.v')).toBe(lines(same('g'), 'Definition v := g (g 1).'));
});

test('a module moves although the rest of its file uses it, and a query follows a file', async () => {
  const repo = await project(
    twoRoots({
      'lib/A.v': lines('Module M. Definition a := 1. End M.', 'Definition c := M.a.'),
      'app/U.v': user('Search nat inside A.', 'Print A.'),
    }),
  );
  await expectOk(repo, 'move_declaration', { file: 'lib/A.v', name: 'M', to: 'lib/N.v' });
  expect(repo.read('lib/N.v')).toContain('Module M.');
  await expectOk(repo, 'move_declaration', { file: 'lib/A.v', to: 'lib/Z.v' });
  expect(repo.read('app/U.v')).toContain(lines('Search nat inside Z.', 'Print Z.'));
});

test.for(['(** printing ==> %x% *)', '(** An introduction.\n\n* A heading *)'])(
  'a deletion leaves %j',
  async (comment) => {
    const repo = await project(twoRoots({ 'lib/A.v': lines(comment, 'Definition a := 1.') }));
    await expectOk(repo, 'delete_lemma', { file: 'lib/A.v', name: 'a' });
    expect(repo.read('lib/A.v')).toBe(lines(comment));
  },
);

test('lines that begin with the first heading of a file move', async () => {
  const repo = await project(
    twoRoots({ 'lib/A.v': lines('(** * One *)', 'Definition f := 1.', 'Definition g := f.') }),
  );
  await expectOk(repo, 'move_declaration', { file: 'lib/A.v', lines: [1, 2], to: 'lib/T.v' });
  expect(repo.read('lib/A.v')).toMatch(/^.*Require Import .*T\.\n+Definition g/);
});

test('an import that follows a moved file does not stay directly after a byte-order mark', async () => {
  const repo = await project(twoRoots({ 'lib/A.v': 'Definition a := 1.\n', 'app/U.v': `\uFEFF${user()}` }));
  await expectOk(repo, 'move_declaration', { file: 'lib/A.v', to: 'lib/Z.v' });
  expect(repo.read('app/U.v')).toBe('From Lib Require Import Z.\n');
});
