// The server and the project's own build agree on which files there are to compile.
import { expect, test } from 'vitest';
import { expectOk, expectRefused, lacks, outside } from '../support/builds';
import { PROJECT, theory } from '../support/dune';
import { lines, project } from '../support/project';
import { changed, expectReview } from '../support/reviews';

const A = 'Lemma a : 1 = 1. Proof. auto. Qed.';
const USER = 'Require Import T.A. Lemma g : 1 = 1. Proof. exact a. Qed.';
const RENAME = { file: 't/A.v', symbol: 'a', new_name: 'b' };
const underDune = (files) => project({ 'dune-project': PROJECT, 't/dune': theory('T'), 't/A.v': A, ...files });

test.for([
  [
    'a module that a rule writes',
    { 't/dune': `${theory('T')}(rule (with-stdout-to G.v (echo "Check nope.")))` },
    'rejected',
  ],
  [
    'a module that is copied in',
    { 't/dune': `${theory('T')}(copy_files ../src/*.v)`, 'src/B.v': 'Check nope.' },
    'rejected',
  ],
  ['a module that is missing', { 'u/dune': theory('U', '(modules Gone)') }, 'rejected'],
  [
    'a vendored theory that nothing imports',
    { dune: '(vendored_dirs v)', 'v/dune': theory('V'), 'v/B.v': 'Check nope.' },
    'ok',
  ],
  ...[
    ['a', 'ok'],
    ['nope', 'rejected'],
  ].map(([name, status]) => [
    `a file on which a rule runs the compiler, and that checks ${name}`,
    {
      'u/dune': '(rule (alias all) (deps X.v ../t/A.vo) (action (run coqc -Q ../t T X.v)))',
      'u/X.v': `Require Import T.A. Check ${name}.`,
    },
    status,
  ]),
  ['a folder of data', { dune: '(data_only_dirs old)', 'old/dune': theory('U'), 'old/B.v': 'Check nope.' }, 'ok'],
  [
    'a folder that is left out',
    { dune: '(dirs :standard \\ ol*)', 'old/dune': theory('U'), 'old/B.v': 'Check nope.' },
    'ok',
  ],
])('check_project agrees with dune on %s', async ([, files, status], { skip }) => {
  skip(lacks('dune'), 'dune is not installed');
  const repo = await underDune(files);
  const result = await repo.call('check_project');
  expect(result.status, result.text).toBe(status);
  const build = () => outside('dune', ['build', '--root', '.'], repo.root);
  if (status === 'ok') build();
  else expect(build).toThrow();
});

test.for([
  ['a source that is missing', lines('all: B.vo A.vo', '%.vo: %.v', '\tcoqc -Q . T $<'), 'rejected'],
  [
    'a file that fails with its second flags',
    lines('all:', '\tcoqc -Q . T A.v', '\tcoqc -noinit -Q . T A.v'),
    'rejected',
  ],
  ['a file that passes with both its flags', lines('all:', '\tcoqc -Q . T A.v', '\tcoqc -w +all -Q . T A.v'), 'ok'],
  ['a file that is meant to fail', lines('all:', '\tcoqc -Q . T A.v', '\t! coqc -Q . T Bad.v'), 'ok'],
])('check_project agrees with make on %s', async ([, Makefile, status]) => {
  const repo = await project({ Makefile, 'A.v': A, 'Bad.v': 'Check nope.' });
  const result = await repo.call('check_project');
  expect(result.status, result.text).toBe(status);
});

test('a rename reaches an importer that another folder compiles', async ({ skip }) => {
  skip(lacks('dune'), 'dune is not installed');
  const repo = await underDune({ 't/dune': `${theory('T')}(copy_files ../src/*.v)`, 'src/B.v': USER });
  expect((await expectOk(repo, 'rename_symbol', RENAME)).locations).toMatchObject([{ approximate: true }]);
  outside('dune', ['build', '--root', '.'], repo.root);
});

test('a rename reaches a use below an import that fails', async () => {
  const repo = await project({ 't/_CoqProject': '-Q . T', 't/A.v': A, 't/B.v': USER.replace('T.A', 'T.A Nope') });
  await expectOk(repo, 'rename_symbol', RENAME);
  expect(repo.read('t/B.v')).toContain('exact b.');
});

test('a rename is refused if a broken file may capture the name', async () => {
  const user = 'Require Import T.A. Check nope. Definition f (b : nat) := (b, a).';
  const repo = await project({ 't/_CoqProject': '-Q . T', 't/A.v': A, 't/B.v': user });
  await expectRefused(repo, 'rename_symbol', RENAME, /B\.v:1/);
});

test('a value does not leave a library that is extracted whole', async () => {
  const repo = await changed({
    _CoqProject: '-Q . T',
    'A.v': 'Definition z := 0. «Definition k := true.¦»',
    'B.v': '«¦Definition k := true.»',
    'E.v': 'Require Import Extraction T.A. Extraction Library A.',
  });
  await expectReview(repo, 'rejected', ['meaning_changed k', 'moved k']);
  await expectRefused(repo, 'move_declaration', { file: 'A.v', name: 'z', to: 'B.v' }, /E\.v:1.*relies on z/);
});

test('an import that makes arguments implicit is in use', async () => {
  const repo = await project({
    _CoqProject: '-Q . T',
    'L.v': '#[export] Set Implicit Arguments.',
    'A.v': 'Require Import T.L. Require Bool. Definition i (A : Type) (x : A) := x.',
  });
  expect((await repo.call('profile_file', { file: 'A.v' })).unused_imports).toEqual(['Bool']);
});

test('a source that a project lists from outside its folder is checked, reviewed and renamed in', async () => {
  const repo = await changed({
    'p/_CoqProject': lines('-R . T', '-Q ../shared S', 'A.v', '../shared/B.v'),
    'p/A.v': A,
    'shared/B.v': 'Require Import A. Lemma g : 1 = 1. Proof. exact a. «Qed¦Admitted».',
  });
  for (const folder of ['.', 'p']) await expectReview(repo, 'rejected', ['now_admitted g'], { project: folder });
  await expectOk(repo, 'rename_symbol', { ...RENAME, file: 'p/A.v' });
  expect(repo.read('shared/B.v')).toContain('exact b.');
  await expectOk(repo, 'check_project', { project: 'p' });
  repo.write('shared/B.v', 'Check nope.');
  for (const folder of ['.', 'p']) await expectRefused(repo, 'check_project', { project: folder }, /B\.v:1.*nope/);
});

test('a name that a tactic looks up when it runs is not renamed', async () => {
  const user = 'Require Import T.A Ltac2.Ltac2. Ltac2 find () := Env.get [@T; @A; @a].';
  const repo = await project({ 't/_CoqProject': '-Q . T', 't/A.v': A, 't/B.v': user });
  await expectRefused(repo, 'rename_symbol', RENAME, /B\.v:1.*relies on a/);
});

test.for(['if [ -n "$$SLOW" ]; then coqc -Q . T B.v; fi', 'true || coqc -Q . T B.v'])(
  'a file whose recipe is `%s` is not built',
  async (recipe) => {
    const Makefile = lines(
      'all: A.vo B.vo',
      'A.vo: A.v',
      '\tcoqc -Q . T A.v',
      'B.vo: B.v',
      `\t«coqc -Q . T B.v¦${recipe}»`,
    );
    const repo = await changed({ Makefile, 'A.v': A, 'B.v': A });
    await expectReview(repo, 'rejected', ['removed']);
    expect((await repo.call('check_project')).text).toMatch(/^ok: 1 file/);
  },
);

test('a review sees that a program is made from a namesake, and that the kernel has become less strict', async () => {
  const repo = await changed({
    _CoqProject: '-Q . T «-arg -indices-matter¦»',
    'L.v': 'Definition main := 0.',
    'M.v': 'Definition main := 1.',
    'X.v': lines('Require Extraction.', 'Require Import «T.L T.M¦T.M T.L».', 'Extraction "o.ml" main.'),
  });
  await expectReview(repo, 'rejected', ['meaning_changed Extraction "o.ml" main.', 'check_disabled']);
});
