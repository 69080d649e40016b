import { expect, test } from 'vitest';
import { expectBuilds, expectOk, expectRefused, sourcesOf, twoRoots, within } from '../support/builds';
import { PROJECT, theory } from '../support/dune';
import { lines, project, prover } from '../support/project';

const ABBREVIATION = prover.version.startsWith('9.2') ? 'Abbreviation' : 'Notation';

const move = (repo, name, to, more) => expectOk(repo, 'move_declaration', { file: 'lib/A.v', name, to, ...more });

test('a lemma takes its comment, its hints and the imports that it needs to a new file, which is listed', async () => {
  const repo = await project(
    twoRoots({
      'lib/A.v': lines(
        'Require Import List Bool.',
        'Import ListNotations.',
        'Lemma other : True. auto. Qed.',
        '',
        '(** Nothing is added. *)',
        'Lemma pad (l : list nat) : rev (l ++ []) = rev l.',
        'Proof. now rewrite app_nil_r. Qed.',
        'Arguments pad {l}.',
        '#[export] Hint Resolve other other',
        '  pad : core.',
        '',
        'Definition again := @pad.',
      ),
      'app/U.v': lines('From Lib Require Import A.', 'Check (@pad, @Lib.A.pad).'),
      'app/V.v': lines('Require Lib.A.', 'Check @A.pad.'),
      'app/W.v': lines(
        'From Lib Require Import A.',
        'Goal forall l : list nat, List.rev (l ++ nil) = List.rev l. auto. Qed.',
      ),
    }),
  );
  const before = sourcesOf(repo);
  const { changed } = await move(repo, 'pad', 'lib/sub/Pad.v');
  expect(repo.read('lib/sub/Pad.v').replace(/^.*List\.\n/, '')).toBe(
    lines(
      '',
      'Import ListNotations.',
      '',
      '(** Nothing is added. *)',
      'Lemma pad (l : list nat) : rev (l ++ []) = rev l.',
      'Proof. now rewrite app_nil_r. Qed.',
      'Arguments pad {l}.',
      '',
      '#[export] Hint Resolve',
      '  pad : core.',
    ),
  );
  expect(repo.read('lib/A.v')).toContain(
    lines('Lemma other : True. auto. Qed.', '', '#[export] Hint Resolve other other : core.'),
  );
  expect(repo.read('app/U.v')).toContain('Check (@pad, @Lib.sub.Pad.pad).');
  expect(repo.read('app/V.v')).toBe(lines('Require Lib.A.', 'Require Lib.sub.Pad.', 'Check @Pad.pad.'));
  expect(within(repo, changed)).toContain('lib/_CoqProject');
  expectBuilds(repo);
  await repo.call('undo_step', { file: 'app/V.v' });
  expect(sourcesOf(repo)).toEqual(before);
});

test('a lemma keeps the variables of its section, and its implicit arguments', async () => {
  const repo = await project(
    twoRoots({
      'lib/A.v': lines(
        'Set Implicit Arguments.',
        'Definition base := 0.',
        'Section S.',
        '  Variable T : Type.',
        '  Variable idle : nat.',
        '  Lemma same (x y : T) : x = y -> base = 0. Proof. auto. Qed.',
        'End S.',
      ),
      'app/T.v': lines('Definition first := 1.', 'Definition last := 2.'),
      'app/U.v': lines('From Lib Require Import A.', 'Check same (eq_refl 1).'),
    }),
  );
  await move(repo, 'same', 'app/T.v', { after: 'first' });
  expect(repo.read('app/T.v')).toMatch(
    /^From Lib Require Import A\.[^]*first[^]*Variable T[^]*End S\.\nDefinition last/,
  );
  expect(repo.read('app/T.v')).not.toContain('idle');
  expectBuilds(repo);
});

test('a lemma can be parted from what it uses in its section, and from what uses it there', async () => {
  const section = lines(
    'Section S.',
    '  Variables (n : nat) (H : 0 < n).',
    '  Lemma first : 0 <> n. Proof. intros E. rewrite <- E in H. inversion H. Qed.',
    '  Lemma second : 0 <> n /\\ True. Proof. exact (conj first I). Qed.',
    '  Lemma third : 0 <> n. Proof. exact (proj1 second). Qed.',
    'End S.',
  );
  const repo = await project(twoRoots({ 'lib/A.v': section }));
  await move(repo, 'first', 'lib/Below.v');
  await move(repo, 'third', 'lib/Above.v');
  expect(repo.read('lib/A.v')).toContain(`  Local ${ABBREVIATION} first := (@first n H).`);
  expect(repo.read('lib/Above.v')).toContain(`  Local ${ABBREVIATION} second := (@second n H).`);
  expectBuilds(repo);
});

test('a definition that its section unfolds is named past the abbreviation', async () => {
  const section = lines(
    'Section S.',
    '  Variable n : nat.',
    '  Definition twice := n + n.',
    '  #[local] Hint Unfold twice : core.',
    '  Lemma spelt : twice = n + n. Proof. unfold twice. reflexivity. Qed.',
    'End S.',
  );
  const repo = await project(twoRoots({ 'lib/A.v': section }));
  await move(repo, 'twice', 'lib/Below.v');
  expect(repo.read('lib/A.v')).toContain('Lemma spelt : twice = n + n. Proof. unfold Below.twice.');
  expectBuilds(repo);
});

test('a moved name still shadows an import, and takes a local definition along', async () => {
  const text = [
    'Generalizable All Variables.',
    'Require Import List.',
    'Section S. Let two := 2. Definition rev := two. End S.',
    'Definition three : nat := S rev.',
  ];
  const repo = await project(twoRoots({ 'lib/A.v': lines(...text) }));
  await move(repo, 'rev', 'lib/Below.v');
  expect(repo.read('lib/Below.v')).toContain('Let two := 2.');
  expectBuilds(repo);
});

test('a local definition is named with its new file', async () => {
  const repo = await project(twoRoots({ 'lib/A.v': lines('#[local] Definition d := 1.', 'Definition e := d.') }));
  await move(repo, 'd', 'lib/Below.v');
  expect(repo.read('lib/A.v')).toContain('e := Below.d.');
  expectBuilds(repo);
});

test('several declarations move together, ahead of their first use in the target', async () => {
  const repo = await project(
    twoRoots({
      'lib/A.v': lines('Inductive t := K.', 'Definition d := K.', 'Definition stays := 0.'),
      'lib/B.v': lines('From Lib Require Import A.', 'Definition b := (A.d, t_ind).'),
    }),
  );
  await move(repo, ['d', 't'], 'lib/B.v');
  expect(repo.read('lib/A.v')).toBe(lines('Definition stays := 0.'));
  expect(repo.read('lib/B.v')).toMatch(/Inductive t[^]*Definition d[^]*b := \(d, t_ind\)/);
  expectBuilds(repo);
});

test('a comment in Latin-1 arrives as it was, with the line ends of the target', async () => {
  const latin1 = (text) => Buffer.from(text, 'latin1');
  const repo = await project(
    twoRoots({ 'lib/A.v': latin1('(* caf\xe9 *)\nDefinition d := 1.\n'), 'lib/T.v': '\ufeffCheck 0.\r\n' }),
  );
  await move(repo, 'd', 'lib/T.v');
  expect(repo.bytes('lib/T.v')).toEqual(latin1('\xef\xbb\xbfCheck 0.\r\n\r\n(* caf\xe9 *)\r\nDefinition d := 1.\r\n'));
});

test('a proof that was broken does not hide one that the move would break', async () => {
  const user = [
    'Definition k := 5.',
    'From Lib Require Import A.',
    'Lemma old : False. fail. Qed.',
    'Lemma fine : exists n, n = 5 /\\ d = d. exists k. auto. Qed.',
  ];
  const repo = await project(
    twoRoots({ 'lib/A.v': 'Definition d := 1.', 'lib/T.v': 'Definition k := 0.', 'app/U.v': lines(...user) }),
  );
  await expectRefused(repo, 'move_declaration', { file: 'lib/A.v', name: 'd', to: 'lib/T.v' }, /U\.v:5/);
});

test('what cannot move is refused by name', async () => {
  const repo = await project(
    twoRoots({
      'lib/Low.v': lines('Definition low := 0.'),
      'lib/Mid.v': lines('From Lib Require Import Low.', 'Definition mid := low.'),
      'lib/A.v': lines(
        'From Lib Require Import Low Mid.',
        'Definition helper := 1.',
        'Definition needy := helper.',
        'Definition circular := mid.',
        'Module Type T. End T. Module F (X : T). Definition inner := 0. End F.',
      ),
    }),
  );
  const refused = (name, to, reason) => expectRefused(repo, 'move_declaration', { file: 'lib/A.v', name, to }, reason);
  await refused('needy', 'lib/Low.v', /Lib\.A\.helper, which stays in this file/);
  await refused('circular', 'lib/Low.v', /Lib\.Mid\.mid.*import cycle/);
  await refused('inner', 'lib/Low.v', /functor/);
  await refused('helper', 'lib/not-a-name.v', /no identifier/);
});

test('a move after which a statement would mean something else is refused', async () => {
  const repo = await project(
    twoRoots({
      'lib/A.v': lines('Definition d := 1.'),
      'lib/T.v': lines('Definition limit := 0.'),
      'app/U.v': lines(
        'Definition limit := 5.',
        'From Lib Require Import A.',
        'Lemma u : limit = limit /\\ d = d. auto. Qed.',
      ),
    }),
  );
  await expectRefused(
    repo,
    'move_declaration',
    { file: 'lib/A.v', name: 'd', to: 'lib/T.v' },
    /u would no longer mean/,
  );
});

test('a file that edit_file creates joins the list of its project, and leaves it again on an undo', async () => {
  const repo = await project({
    'lib/_CoqProject': '-Q . Lib\r\nA.v',
    'lib/A.v': '',
    'other/dune-project': PROJECT,
    'other/dune': theory('Other', '(modules A ; the (only) one\n)'),
    'other/A.v': '',
  });
  await expectOk(repo, 'edit_file', { file: 'lib/sub/B.v', content: 'Check 1.' });
  expect(repo.read('lib/_CoqProject')).toBe('-Q . Lib\r\nA.v\r\nsub/B.v\r\n');
  await expectOk(repo, 'undo_step', { file: 'lib/sub/B.v' });
  expect(repo.read('lib/_CoqProject')).toBe('-Q . Lib\r\nA.v');
  await repo.call('edit_file', { file: 'other/B.v', content: 'Check 1.' });
  expect(repo.read('other/dune')).toContain('(modules A B ; the (only) one');
});

test('edit_file replaces all matches and names dependents that were never built; the graph of a file leaves out the rest', async () => {
  const repo = await project(
    twoRoots({
      'lib/A.v': lines('Definition a := 1 + 1.'),
      'lib/Z.v': '',
      'app/U.v': lines('From Lib Require Import A Z.'),
      'app/V.v': lines('From App Require Import U.'),
    }),
  );
  const { notices } = await expectOk(repo, 'edit_file', { file: 'lib/A.v', find: '1', replace: '2', all: true });
  expect(repo.read('lib/A.v')).toBe(lines('Definition a := 2 + 2.'));
  expect(notices.join()).toMatch(/may break .*U\.v, .*V\.v/);
  const { order, edges } = await expectOk(repo, 'project_graph', { file: 'lib/A.v' });
  expect([within(repo, order), edges.length]).toEqual([['lib/A.v', 'app/U.v', 'app/V.v'], 2]);
});

test('imports keep their order, on which the levels of notations may depend', async () => {
  const repo = await project(
    twoRoots({
      'lib/First.v': 'Reserved Notation "x +1" (at level 2, left associativity). Definition one := 1.',
      'lib/Second.v': 'Notation "!! x" := (S x) (at level 2). Definition two := 2.',
      'lib/A.v': lines('From Lib Require Import First Second.', 'Definition sum := two + one.'),
    }),
  );
  await move(repo, 'sum', 'lib/New.v');
  expect(repo.read('lib/New.v')).toMatch(/First[^]*Second/);
});

test.for([
  ['an abbreviation', 'Notation m := (1 - 2).', 'm'],
  ['a tactic', 'Ltac m := exact (1 - 2).', 'ltac:(m)'],
])('%s takes along the scope in which it was read', async ([, text, use]) => {
  const repo = await project(
    twoRoots({ 'lib/A.v': lines('Require Import ZArith.', 'Local Open Scope Z_scope.', text) }),
  );
  await move(repo, 'm', 'lib/B.v');
  await expectOk(repo, 'edit_file', {
    file: 'lib/C.v',
    content: `Require Import ZArith Lib.B.\nCheck (eq_refl : ${use} = (-1)%Z).\n`,
  });
  expectBuilds(repo);
});

test('an abbreviation does not go where a scope of the target would change it', async () => {
  const repo = await project(
    twoRoots({
      'lib/A.v': 'Notation m := (1 - 2).\n',
      'lib/B.v': lines('Require Import ZArith.', 'Local Open Scope Z_scope.', 'Definition z := 0.'),
    }),
  );
  await expectRefused(repo, 'move_declaration', { file: 'lib/A.v', name: 'm', to: 'lib/B.v', after: 'z' }, 'Z.sub');
});

test("names what a section's variable needs, if that cannot go along", async () => {
  const text = lines(
    'Section S.',
    'Variable U : Type.',
    'Definition Rel := U -> U -> Prop.',
    'Variable R : Rel.',
    'Definition Refl := forall x, R x x.',
    'Definition Both := Refl /\\ Refl.',
    'End S.',
  );
  const repo = await project(twoRoots({ 'lib/A.v': text }));
  await expectRefused(repo, 'move_declaration', { file: 'lib/A.v', name: 'Refl', to: 'lib/B.v' }, 'A.Rel');
  await move(repo, ['Rel', 'Refl'], 'lib/B.v');
  expectBuilds(repo);
});

test('a destination that a user could not import is refused for that reason', async () => {
  const repo = await project({
    _CoqProject: '-Q t P\n',
    't/A.v': 'Definition one := 1.\n',
    't/U.v': 'Require Import P.A.\nCheck one.\n',
  });
  await expectRefused(repo, 'move_declaration', { file: 't/A.v', name: 'one', to: 'N.v' }, /no folder that holds N\.v/);
});

test.for([
  ['a user that imports only that name', '', 'Require Import Lib.A(g).\nCheck g.', ['g']],
  ['one that does so apart', '', 'Require Lib.A.\nImport A(g).\nCheck g.', ['g']],
  [
    'a local definition, beside one of a section',
    lines(
      'Section s. Variable n : nat.',
      'Definition k := n.',
      'Check k.',
      'End s.',
      'Local Definition p := 2.',
      'Check p.',
    ),
    '',
    ['k', 'p'],
  ],
])('a move provides for %s', async ([, more, user, name]) => {
  const repo = await project(twoRoots({ 'lib/A.v': `Definition g := 1.\n${more}`, 'app/U.v': `${user}\n` }));
  await expectOk(repo, 'move_declaration', { file: 'lib/A.v', name, to: 'lib/N.v' });
  expectBuilds(repo);
});

test('a scope that is bound to the moved type is declared with it', async () => {
  const repo = await project({
    _CoqProject: '-Q . P\n-arg -w -arg +undeclared-scope\n',
    'A.v': lines('Definition T := nat.', 'Declare Scope s.', 'Bind Scope s with T.'),
  });
  await expectOk(repo, 'move_declaration', { file: 'A.v', name: 'T', to: 'N.v' });
});

test('a use through another name of the source is named as the obstacle', async () => {
  const files = { 'lib/A.v': 'Definition g := 1.\n', 'app/U.v': 'Require Lib.A.\nModule X := Lib.A.\nCheck X.g.\n' };
  const args = { file: 'lib/A.v', name: 'g', to: 'lib/N.v' };
  await expectRefused(await project(twoRoots(files)), 'move_declaration', args, /its module copies the source/);
});

test('a destination that coq_makefile would refuse is refused', async () => {
  const repo = await project(twoRoots({ 'lib/A.v': 'Definition g := 1.\n' }));
  await expectRefused(repo, 'move_declaration', { file: 'lib/A.v', name: 'g', to: "lib/N'.v" }, /prime/);
});

test.for(['Check g.', 'Require Arith.\nCheck g.'])(
  'an import takes the place of a byte-order mark, above %j',
  async (rest) => {
    const repo = await project(twoRoots({ 'lib/A.v': `\uFEFFDefinition g := 1.\n${rest}\n` }));
    await expectOk(repo, 'move_declaration', { file: 'lib/A.v', name: 'g', to: 'lib/N.v' });
    expect(repo.read('lib/A.v')).toMatch(/^(?:From|Require) /);
    expectBuilds(repo);
  },
);

test.for([
  ['delete_lemma', {}, ''],
  ['delete_lemma', {}, 'From Lib Require Import Z.\n'],
  ['move_declaration', { to: 'lib/N.v' }, ''],
  ['move_declaration', { to: 'lib/N.v' }, 'From Lib Require Import Z.\n'],
])('%s leaves no byte-order mark that would mislead make: %j %j', async ([tool, args, rest]) => {
  const repo = await project(twoRoots({ 'lib/A.v': `\uFEFFDefinition g := 1.\n${rest}`, 'lib/Z.v': '' }));
  expect((await repo.call(tool, { file: 'lib/A.v', name: 'g', ...args })).status).toBe('ok');
  expect(repo.read('lib/A.v')).toBe(rest);
  expectBuilds(repo);
});

test('a destination outside the folders that the project file lists is added to it', async () => {
  const repo = await project({
    _CoqProject: '-Q t T\n-Q u U\nt\n',
    't/A.v': 'Definition g := 1.\nCheck g.\n',
    'u/O.v': '',
  });
  await expectOk(repo, 'move_declaration', { file: 't/A.v', name: 'g', to: 'u/N.v' });
  expect(repo.read('_CoqProject')).toMatch(/^u\/N\.v$/m);
});

test('a destination that the wildcard of a Makefile misses is named', async () => {
  const Makefile = 'all:\n\tcoq_makefile -Q . T $(wildcard *.v) -o Makefile.coq\n\t$(MAKE) -f Makefile.coq\n';
  const repo = await project({ Makefile, 'A.v': 'Definition g := 1.\nCheck g.\n' });
  const { text } = await expectOk(repo, 'move_declaration', { file: 'A.v', name: 'g', to: 's/N.v' });
  expect(text).toContain('Makefile leaves s/N.v out of the build');
});

test.for(['_build', 'node_modules'])('a destination in %s is refused', async (folder) => {
  const repo = await project({ _CoqProject: '-Q . P\n', 'A.v': 'Definition g := 1.\n' });
  await expectRefused(repo, 'move_declaration', { file: 'A.v', name: 'g', to: `${folder}/N.v` }, /no build looks/);
});

test('a new file gets the line ends of the source, so a string keeps its value', async () => {
  const text = 'Require Import String.\r\nDefinition s := "a\r\nb"%string.\r\nGoal length s = 4. reflexivity. Qed.\r\n';
  const repo = await project(twoRoots({ 'lib/A.v': text }));
  await expectOk(repo, 'move_declaration', { file: 'lib/A.v', name: 's', to: 'lib/N.v' });
  expect(repo.read('lib/N.v')).not.toMatch(/[^\r]\n/);
});
