import { readdirSync, symlinkSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, test, vi } from 'vitest';
import { expectBuilds, expectOk, expectRefused, lacks, outside, sourcesOf, twoRoots, within } from '../support/builds';
import { PROJECT, theory } from '../support/dune';
import { lines, needs, project } from '../support/project';

/** In these texts `$` is the name that is renamed, and its namesakes are spelt out. */
async function expectRenamed(templates, [old, name], args = {}) {
  const spelt = (word) =>
    Object.fromEntries(Object.entries(templates).map(([file, text]) => [file, text.replaceAll('$', word)]));
  const repo = await project(twoRoots(spelt(old)));
  const result = await expectOk(repo, 'rename_symbol', { file: 'lib/A.v', symbol: old, new_name: name, ...args });
  for (const [file, text] of Object.entries(spelt(name))) expect(repo.read(file)).toBe(text);
  return { repo, result };
}

const SMALL = {
  'lib/A.v': lines('Definition $ := 1.'),
  'app/U.v': lines('From Lib Require Import A.', 'Definition u := $.'),
};
const small = (more = {}) =>
  project(
    twoRoots({ 'lib/A.v': lines('Definition one := 1.'), 'app/U.v': SMALL['app/U.v'].replace('$', 'one'), ...more }),
  );
const ONE = { file: 'lib/A.v', symbol: 'one', new_name: 'unit_value' };

test('a lemma is followed through qualifiers, hints, tactics and comments, and its namesakes stay', async () => {
  const { repo, result } = await expectRenamed(
    {
      'lib/A.v': lines(
        '(** [$] is easy; foo is a word. *)',
        'Lemma $ (n : nat) : n + 0 = n. Proof. auto. Qed.',
        'Create HintDb foo.',
        '#[export] Hint Resolve $ : foo.',
        '#[export] Hint Rewrite $ : zero.',
        'Arguments $ {n}.',
        'Ltac finish := apply $.',
        'Notation same := (@$ 0).',
        'Module M. Lemma foo : True. exact I. Qed. Lemma m : True. apply foo. Qed. End M.',
        'Lemma l : True /\\ 1 + 0 = 1. split; [apply M.foo | apply $]. Qed.',
      ),
      'app/U.v': lines(
        'From Lib Require Import A.',
        'Definition é := fun foo : nat => foo.',
        'Goal forall n, n + 0 = n. intro foo. rewrite Lib.A.$. generalize foo. idtac "foo". auto with foo. Qed.',
        'Goal True -> True. intros foo; exact foo. Qed.',
        '#[local] Hint Immediate A.$ M.foo : core.',
      ),
      'app/V.v': lines('Definition foo := 3.', '(* [foo] *) Check foo.'),
    },
    ['foo', 'plus_zero'],
  );
  expect(within(repo, result.changed)).toEqual(['lib/A.v', 'app/U.v']);
  expectBuilds(repo);
});

test.for([
  [
    'a recursive function',
    'size',
    'Fixpoint $ (n : nat) := match n with 0 => 0 | S m => $ m end.',
    'Goal $ 0 = 0. unfold $. auto. Qed.',
  ],
  [
    'a type, with its schemes',
    'tree',
    'Inductive $ := Leaf | Node (l r : $).',
    'Check $_ind. Check ($_rect : _). Check fun tree => match tree with S tree => 0 | _ => 1 end.',
  ],
  ['a record, with its constructor', 'box', 'Record $ := { content : nat }.', 'Check (Build_$ 1 : $).'],
  [
    'a constructor',
    'Leaf',
    'Inductive t := $ | Node (l : t).',
    'Check fun x => match x with $ => 0 | Node _ => 1 end.',
  ],
  ['a field', 'fld', 'Record r := { $ : nat; ok : $ = 0 }.', 'Check {| $ := 0; ok := eq_refl |}.($).'],
  ['a tactic', 'crush', 'Ltac $ := first [exact I | split; $].', 'Goal True /\\ True. $. Qed.'],
  [
    'a lemma of a section',
    'lem',
    'Section S. Variable v : nat. Lemma $ : v = v. auto. Qed. Hint Resolve $ : core. End S.',
    'Check $ 1.',
  ],
  ['a lemma that has the name of its section', 'lem', 'Section lem. Lemma $ : True. auto. Qed. End lem.', 'Check $.'],
  [
    'a variable of a section',
    'hyp',
    'Section S. Hypothesis $ : False. Lemma l : True. Proof using $. destruct $. Qed. End S.',
    'Check fun hyp : nat => hyp.',
  ],
  [
    'a lemma of a functor',
    'lem',
    'Module Type T. End T. Module F (X : T). Lemma $ : True. auto. Qed. End F. Module E. End E. Module N := F E.',
    'Check N.$. Module K. Include F E. End K. Check K.$.',
  ],
])('%s is renamed', async ([, old, declaration, use]) => {
  await expectRenamed({ 'lib/A.v': lines(declaration), 'app/U.v': lines('From Lib Require Import A.', use) }, [
    old,
    `${old}_too`,
  ]);
});

test("a use of a functor's lemma follows, and the namesake that it defines does not", async () => {
  const repo = await small({
    'lib/A.v': 'Module Type T. End T. Module Type F (X : T). Lemma lem : True. auto. Qed. End F.\n',
    'app/U.v': lines(
      'From Lib Require Import A. Module Type P (X : T). Declare Module Private : F X. End P.',
      'Module Type G (X : T) (Import E : P X). Import Private.',
      'Definition lem : True := lem. End G.',
    ),
  });
  const result = await repo.call('rename_symbol', { file: 'lib/A.v', symbol: 'F.lem', new_name: 'fact' });
  expect(repo.read('app/U.v'), result.text).toContain('Definition lem : True := fact.');
});

test('a byte-order mark and CRLF stay', async () => {
  const saved = Object.entries(SMALL).map(([file, text]) => [file, `\ufeff${text.replaceAll('\n', '\r\n')}`]);
  await expectRenamed(Object.fromEntries(saved), ['one', 'uno']);
});

test('a name that would shadow, be captured or capture is refused, and so is an installed symbol', async () => {
  const repo = await small({
    'app/V.v': lines('From Lib Require Import A.', 'Definition v (two : nat) := one + two.'),
    'app/W.v': lines('Definition three := 3.', 'From Lib Require Import A.', 'Definition w := three.'),
  });
  await expectRefused(repo, 'rename_symbol', { ...ONE, new_name: 'pred' }, /already means .*pred/);
  await expectRefused(repo, 'rename_symbol', { ...ONE, new_name: 'two' }, /V\.v:2:\d+.*something else/);
  await expectRefused(repo, 'rename_symbol', { ...ONE, new_name: 'three' }, /W\.v:3:\d+.*something else/);
  await expectRefused(repo, 'rename_symbol', { ...ONE, new_name: 'forall' }, /Syntax error/);
  await expectRefused(repo, 'rename_symbol', { ...ONE, symbol: 'plus_n_O' }, /installed library/);
  repo.write('lib/A.v', `${repo.read('lib/A.v')}Module M. End M.`);
  await expectRefused(repo, 'rename_symbol', { ...ONE, symbol: 'M', deprecate: true }, /is a module/);
  await expectRefused(repo, 'rename_symbol', { ...ONE, symbol: 'absent' }, /unknown_name/);
});

test('a file that was broken does not stop it, and its uses are called approximate', async () => {
  const broken = (name) =>
    lines('From Lib Require Import A.', 'Check nonsense.', `Check (${name}, fun one : nat => one).`);
  const above = (name) => lines('From Lib Require Import A. From App Require B.', `Check ${name}.`);
  const repo = await small({ 'app/B.v': broken('one'), 'app/C.v': above('one') });
  const { locations } = await expectOk(repo, 'rename_symbol', ONE);
  expect([repo.read('app/B.v'), repo.read('app/C.v')]).toEqual([broken('unit_value'), above('unit_value')]);
  expect(locations).toMatchObject([{ line: 3, approximate: true }]);
});

test('with deprecate, the old name still works and warns', async () => {
  const repo = await small();
  await expectOk(repo, 'rename_symbol', { ...ONE, deprecate: true });
  const source = lines('From Lib Require Import A.', 'Check one.');
  const { diagnostics } = await expectOk(repo, 'check_file', { file: 'app/U.v', source });
  expect(diagnostics[0].message).toMatch(/deprecated[^]*Use unit_value/);
});

test('a dry run gives the diff, and leaves the tree as it is', async () => {
  const repo = await small();
  const before = readdirSync(repo.root, { recursive: true });
  const { diff, written } = await expectOk(repo, 'rename_symbol', { ...ONE, dry_run: true });
  expect(diff).toContain('-Definition u := one.\n+Definition u := unit_value.');
  expect([written, repo.read('lib/A.v')]).toEqual([false, 'Definition one := 1.\n']);
  expect(readdirSync(repo.root, { recursive: true })).toEqual(before);
});

test('what the trial compiled is not compiled again, and one undo in any file takes all back', async () => {
  const repo = await small();
  const before = sourcesOf(repo);
  await expectOk(repo, 'rename_symbol', ONE);
  expect((await expectOk(repo, 'check_project')).built).toEqual([]);
  await expectOk(repo, 'undo_step', { file: 'app/U.v' });
  expect(sourcesOf(repo)).toEqual(before);
  expect((await repo.call('undo_step', { file: 'lib/A.v' })).error.code).toBe('nothing_to_undo');
});

test('an undo that conflicts in one file changes none', async () => {
  const repo = await small();
  await expectOk(repo, 'rename_symbol', ONE);
  repo.write('app/U.v', repo.read('app/U.v').replace('unit_value.', 'S unit_value.'));
  await expectRefused(repo, 'undo_step', { file: 'lib/A.v' }, /undo_conflict/);
});

test('a server that is killed between two files leaves the whole edit', async () => {
  const killer = fileURLToPath(new URL('../support/write-killer.cjs', import.meta.url));
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(killer)}`, KILL_AT: 'renameSync', KILL_IN: 'U.v' };
  const repo = await project(sourcesOf(await small()), { env });
  await expect(repo.call('rename_symbol', ONE)).rejects.toThrow(/Connection closed/);
  await vi.waitFor(() => expect(readdirSync(repo.path('app'))).toEqual(['U.v', '_CoqProject']), 20_000);
  await vi.waitFor(() => expect(repo.read('app/U.v')).toContain('unit_value'), 20_000);
  expect(repo.read('lib/A.v')).toContain('unit_value');
});

test('a file that comes to use the old name in the instant before the write is named', async () => {
  const racer = fileURLToPath(new URL('../support/write-racer.cjs', import.meta.url));
  const RACE_TEXT = 'From Lib Require Import A. Check one.';
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(racer)}`, RACE_FILE: 'app/Late.v', RACE_TEXT };
  const repo = await project({ ...sourcesOf(await small()), 'app/Late.v': '' }, { env });
  expect((await expectOk(repo, 'rename_symbol', ONE)).text).toMatch(/may break app\/Late\.v\./);
});

test('it works in a dune workspace', async ({ skip }) => {
  skip(lacks('dune'), 'dune is not installed');
  const repo = await project({
    'dune-project': PROJECT,
    'lib/dune': theory('Lib'),
    'lib/A.v': lines('Definition one := 1.'),
    'app/dune': theory('App', '(theories Lib)'),
    'app/U.v': SMALL['app/U.v'].replace('$', 'one'),
  });
  await expectOk(repo, 'rename_symbol', ONE);
  await expectOk(repo, 'move_declaration', { file: 'lib/A.v', name: 'unit_value', to: 'lib/B.v' });
  expect(repo.read('app/U.v')).toContain('unit_value');
  outside('dune', ['build', '--root', '.'], repo.root);
});

test('find_references finds tactics, hints and recursive calls, with columns', async () => {
  const repo = await project(
    twoRoots({
      'lib/A.v': lines(
        'Inductive even : nat -> Prop := E0 : even 0.',
        '#[export] Hint Constructors even : core.',
        'Fixpoint half n := match n with S (S m) =>',
        '  S (half m) | _ => 0 end.',
        'Ltac crush := auto.',
        'Class C := { c : nat }. #[export] Instance inst : C := { c := 0 }.',
      ),
      'app/U.v': lines('From Lib Require Import A.', 'Goal even 0. crush. Qed.', '#[local] Hint Resolve E0 : core.'),
    }),
  );
  const find = (symbol) => expectOk(repo, 'find_references', { file: 'app/U.v', symbol });
  const places = async (symbol) =>
    (await find(symbol)).locations.map(({ file, line, column }) => `${file.slice(-3)}:${line}:${column}`);
  expect(await places('crush')).toEqual(['U.v:2:14']);
  expect(await places('E0')).toEqual(['U.v:3:23']);
  expect(await places('half')).toEqual(['A.v:4:6']);
  expect(await places('even')).toEqual(['U.v:2:6', 'A.v:1:38', 'A.v:2:29']);
  expect((await find('inst')).summary).toMatch(/without its being named/);
});

test.for([
  [
    'a record, and not a function that is named like a scheme of it',
    'frame',
    'Record $ := { depth : nat }. Fixpoint frame_rec (n : nat) : nat := match n with 0 => 0 | S m => frame_rec m end.',
    'Check (frame_rec 1, Build_$ 1).',
  ],
  [
    'a type, and not the scheme of a type with a longer name',
    'tree',
    'Inductive $ := Leaf. Inductive tree_list := One (t : $).',
    'Check (tree_list_ind, $_ind).',
  ],
  [
    'a variable of a Context, also as the name of an argument',
    'carrier',
    'Section S. Context {$ : Type} (base : $). Definition pick := base. End S.',
    'Check pick ($ := nat) 0.',
  ],
])('%s is renamed', async ([, old, declaration, use]) => {
  const templates = { 'lib/A.v': lines(declaration), 'app/U.v': lines('From Lib Require Import A.', use) };
  await expectRenamed(templates, [old, `new_${old}`]);
});

test('a use in a loaded file is renamed, and does not fall back on the prelude', async () => {
  const repo = await project({
    _CoqProject: lines('-Q . P', 'A.v', 'U.v'),
    'A.v': 'Definition max (a b : nat) := 0.',
    'U.v': lines('From P Require Import A.', 'Load "part".', 'Check top.'),
    'part.v': 'Definition top := max 1 2.',
  });
  await expectOk(repo, 'rename_symbol', { file: 'A.v', symbol: 'max', new_name: 'largest' });
  expect(repo.read('part.v')).toBe('Definition top := largest 1 2.');
});

test.for([
  [
    'Equations.Prop.Equations',
    'halve',
    `From Equations Require Import Equations.
     Equations $ (n : nat) : nat := $ (S (S n)) := S ($ n); $ _ := 0.`,
    'From Equations Require Import Equations. Goal $ 2 = 1. simp $. auto. Qed. Check ($_equation_1, $_elim).',
  ],
  [
    'HB.structures',
    'unit_of',
    `From HB Require Import structures.
     HB.mixin Record IsPointed T := { $ : T; same : $ = $ }.
     HB.structure Definition Pointed := { T of IsPointed T }.`,
    'Definition twice (T : Pointed.type) : T * T := ($, $).',
  ],
])('what %s declares is renamed', async ([library, old, declaration, use], { skip }) => {
  needs(library, skip);
  const templates = { 'lib/A.v': lines(declaration), 'app/U.v': lines('From Lib Require Import A.', use) };
  await expectRenamed(templates, [old, `new_${old}`]);
});

test('the filter of an import follows', async () => {
  await expectRenamed(
    { 'lib/A.v': lines('Definition $ := 1.'), 'app/U.v': lines('From Lib Require Import A($).', 'Definition u := $.') },
    ['one', 'uno'],
  );
});

test('the reply names a file that extracts a program', async () => {
  const repo = await small({ 'app/X.v': 'From Lib Require Import A. Require Extraction. Extraction "x.ml" one.' });
  expect((await repo.call('rename_symbol', ONE)).text).toMatch(/extracted by \S*X\.v follow this edit/);
});

test.for(['.gen', 'node_modules/dep'])(
  'a listed source in %s is renamed and checked like any other',
  async (folder) => {
    const repo = await project({
      'lib/_CoqProject': lines('-Q . Lib', 'A.v'),
      'lib/A.v': 'Definition one := 1.\n',
      'app/_CoqProject': lines('-Q ../lib Lib', '-Q . App', `-Q ${folder} G`, 'U.v', `${folder}/B.v`),
      'app/U.v': '',
      [`app/${folder}/B.v`]: 'Require Import Lib.A. Check one.\n',
    });
    await expectOk(repo, 'rename_symbol', ONE);
    expect(repo.read(`app/${folder}/B.v`)).toContain('unit_value');
    repo.write(`app/${folder}/B.v`, 'Check none.\n');
    expect((await repo.call('check_project', {})).status).toBe('rejected');
  },
);

describe('a source that links give several names', () => {
  const ONE = { symbol: 'one', new_name: 'uno' };
  const [DEFINED, user] = ['Definition one := 1.\n', (library) => `Require Import ${library}.\nCheck one.\n`];
  async function linked(files, links) {
    const repo = await project(files);
    for (const [link, target] of Object.entries(links)) symlinkSync(target, repo.path(link));
    return repo;
  }

  test.for([
    ['in another project', 'y/U.v', 'Y.A', { 'y/A.v': '../x/A.v' }],
    ['in the same project', 'x/U.v', 'X.Twin', { 'x/Twin.v': 'A.v' }],
  ])('is followed %s', async ([, file, library, links]) => {
    const roots = { 'x/_CoqProject': '-Q . X\n', 'y/_CoqProject': '-Q . Y\n' };
    const repo = await linked({ ...roots, 'x/A.v': DEFINED, [file]: user(library) }, links);
    await expectOk(repo, 'rename_symbol', { ...ONE, file: 'x/A.v' });
    expect(repo.read(file)).toContain('Check uno.');
    await expectOk(repo, 'check_project', {});
  });

  test('is followed through a folder that two projects link', async () => {
    const roots = { 'x/_CoqProject': '-Q . X\n-Q c C\n', 'y/_CoqProject': '-Q . Y\n-Q c C\n' };
    const files = { ...roots, 'common/A.v': DEFINED, 'x/U.v': user('C.A'), 'y/U.v': user('C.A') };
    const repo = await linked(files, { 'x/c': '../common', 'y/c': '../common' });
    await expectOk(repo, 'rename_symbol', { ...ONE, file: 'x/c/A.v' });
    expect([repo.read('x/U.v'), repo.read('y/U.v')].join()).not.toContain('one');
  });

  test('is not changed if it means something else under its other name', async () => {
    const roots = { 'x/_CoqProject': '-Q . P\n', 'y/_CoqProject': '-Q . P\n' };
    const files = { ...roots, 'x/A.v': DEFINED, 'y/A.v': DEFINED, 'x/U.v': user('P.A') };
    const repo = await linked(files, { 'y/U.v': '../x/U.v' });
    await expectRefused(repo, 'rename_symbol', { ...ONE, file: 'x/A.v' }, /y\/U\.v/);
  });
});

test('to undo a rename and a move at once reopens nothing', async () => {
  const repo = await small({
    'lib/A.v': lines('Definition one := 1.', 'Lemma l : 1 = 1. Proof. exact (eq_refl one). Qed.', 'Check 2.'),
  });
  await expectOk(repo, 'rename_symbol', ONE);
  await expectOk(repo, 'move_declaration', { file: 'lib/A.v', name: 'l', to: 'lib/N.v' });
  expect((await expectOk(repo, 'undo_step', { file: 'lib/A.v', n: 2 })).reopened).toBeUndefined();
});

test("a section's variable is followed into a default Proof using, and into the bindings of a tactic", async () => {
  const text = lines(
    'Section s. Variable $ : nat. Set Default Proof Using "$".',
    'Lemma d : True. Proof. exact I. Qed. End s.',
    'Lemma e (foo : nat) : True. exact I. Qed.',
    'Ltac k := apply d with ($ := 1). Ltac other := apply e with (foo := 1).',
  );
  const { result } = await expectRenamed({ 'lib/A.v': text }, ['foo', 'bar']);
  expect(result.text).toContain(': foo becomes bar');
});
