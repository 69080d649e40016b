// No edit changes a meaning that it does not intend to, in whichever file.
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { expectBuilds, expectOk, expectRefused, lacks, make, outside, twoRoots } from '../support/builds';
import { PROJECT, theory } from '../support/dune';
import { lines, project } from '../support/project';

const RIVALS = {
  'K.v': 'Class D := d : nat. #[global] Instance one : D := 1.',
  'L.v': 'Require Import P.K. #[global] Instance two : D := 2.',
};
const SIZES = lines(
  'Class Size := size : nat.',
  '#[export] Instance small : Size := 1.',
  '#[export] Instance big : Size := 5.',
);

test('an importer that never names a moved instance keeps it', async () => {
  const repo = await project(
    twoRoots({ 'lib/A.v': SIZES, 'app/U.v': lines('From Lib Require Import A.', 'Definition u : nat := size.') }),
  );
  await expectOk(repo, 'move_declaration', { file: 'lib/A.v', name: 'big', to: 'lib/B.v' });
  repo.write('app/U.v', `${repo.read('app/U.v')}Check (eq_refl : u = 5).\n`);
  expectBuilds(repo);
});

test('a move is refused if an importer of the target would take the instance', async () => {
  const repo = await project(
    twoRoots({
      'lib/A.v': lines('Class Size := size : nat.', '#[export] Instance small : Size := 1.'),
      'lib/B.v': lines('From Lib Require Import A.', '#[export] Instance big : Size := 5.'),
      'lib/C.v': lines('From Lib Require Import A.'),
      'app/U.v': lines('From Lib Require Import A C.', 'Definition u : nat := size.'),
    }),
  );
  await expectRefused(
    repo,
    'move_declaration',
    { file: 'lib/B.v', name: 'big', to: 'lib/C.v' },
    /U\.v:2[^]*small[^]*big/,
  );
});

test('an extraction is refused if its name would hide another from an importer', async () => {
  const repo = await project(
    twoRoots({
      'lib/A.v': lines('Lemma l : 1 = 1 /\\ True.', 'Proof. split. admit. exact I. Admitted.'),
      'lib/B.v': lines('Definition step := 1.'),
      'app/U.v': lines('From Lib Require Import B A.', 'Definition u := step.'),
    }),
  );
  const [{ hash }] = (await repo.call('focus_proof', { file: 'lib/A.v', name: 'l' })).admits;
  await expectRefused(
    repo,
    'extract_lemma',
    { file: 'lib/A.v', admit_hash: hash, new_name: 'step' },
    /U\.v:2.*u would no longer/,
  );
});

test('an import is not unused if a statement or an importer would change without it', async () => {
  const repo = await project({
    _CoqProject: lines('-Q . P', 'Size.v', 'Big.v', 'A.v', 'U.v'),
    'Size.v': lines('Class Size := size : nat.', '#[global] Instance small : Size := 1.'),
    'Big.v': lines('From P Require Import Size.', '#[global] Instance big : Size := 5.'),
    'A.v': lines(
      'Require Import QArith Bool.',
      'From P Require Import Big.',
      'Lemma l : 2 - 3 <> 1. discriminate. Qed.',
    ),
    'U.v': lines('From P Require Import Size A.', 'Definition u : nat := size.'),
  });
  make(repo.root);
  expect((await expectOk(repo, 'profile_file', { file: 'A.v' })).unused_imports).toEqual(['Bool']);
});

const LEMMA = 'Lemma l : 0 = 0. auto. Qed.';

test('a move is refused if its new file would stand in for a library', async () => {
  const repo = await project({
    _CoqProject: '-R . P',
    'A.v': LEMMA,
    'C.v': 'Require Import Bool. Definition v := eqb true true.',
  });
  await expectRefused(repo, 'move_declaration', { file: 'A.v', name: 'l', to: 'Bool.v' }, /C\.v:1.*eqb/);
});

test('the target of a move joins the list of files, also if it was there before', async () => {
  const repo = await project({
    _CoqProject: lines('-Q . P', 'A.v', 'B.v'),
    'A.v': LEMMA,
    'B.v': 'From P Require Import A. Definition u := l.',
    'Old.v': '',
  });
  await expectOk(repo, 'move_declaration', { file: 'A.v', name: 'l', to: 'Old.v' });
  make(repo.root);
});

test('a move waits until a Makefile that lists imports by hand has the new one', async () => {
  const makefile = lines('all: A.vo B.vo', '%.vo: %.v', '\tcoqc -Q . P $<');
  const repo = await project({ Makefile: makefile, 'A.v': `${LEMMA} Definition z := l.`, 'B.v': '' });
  const move = { file: 'A.v', name: 'l', to: 'B.v' };
  await expectRefused(repo, 'move_declaration', move, /A\.vo depends on B\.vo/);
  repo.write('Makefile', `${makefile}A.vo: B.vo\n`);
  await expectOk(repo, 'move_declaration', move);
  outside('make', [], repo.root);
});

test.for([
  [
    'make',
    { Makefile: lines('all: G.vo', 'G.vo: A.vo', 'G.v: G.in', '\tcp G.in G.v', '%.vo: %.v', '\tcoqc -Q . P $<') },
  ],
  ['dune', { 'dune-project': PROJECT, dune: `${theory('P')}(rule (copy G.in G.v))` }],
])('a rename is refused if a source that %s has yet to generate uses the name', async ([program, files], { skip }) => {
  skip(lacks(program), `${program} is not installed`);
  const repo = await project({
    ...files,
    'A.v': 'Definition foo := 1. Definition other := 2.',
    'G.in': 'From P Require Import A. Definition g := foo.',
  });
  const { status, text } = await repo.call('rename_symbol', { file: 'A.v', symbol: 'foo', new_name: 'bar' });
  expect([status, text]).toEqual(['rejected', expect.stringMatching(/G\.v:1.*generates it/)]);
  await expectOk(repo, 'rename_symbol', { file: 'A.v', symbol: 'other', new_name: 'bar' });
});

test("an extraction is refused if an importer's proof would come to use the new lemma", async () => {
  const repo = await project({
    _CoqProject: '-Q . P',
    'Z.v': 'Lemma aux : 1 = 1. auto. Qed.',
    'A.v': 'Lemma t : 2 = 2. Proof. admit. Admitted.',
    'B.v': 'From P Require Import Z A. Lemma u : True. destruct aux. exact I. Qed.',
  });
  const [{ hash }] = (await repo.call('focus_proof', { file: 'A.v', name: 't' })).admits;
  await expectRefused(repo, 'extract_lemma', { file: 'A.v', admit_hash: hash, new_name: 'aux' }, /u would assume more/);
});

test.for([
  ['a witness', 'Definition a : { n : nat | n >= 0 }. Proof. eexists. admit. Admitted.'],
  [
    'a namesake of reflect',
    'Inductive reflect (P : Prop) (b : bool) : Set := R1 | R2. Definition f : reflect True true. Admitted.',
  ],
])('close_admits does not choose %s', async ([, text]) => {
  const repo = await project({ 'A.v': text });
  const { admits } = await repo.call('close_admits', { file: 'A.v' });
  expect([admits[0].skipped, repo.read('A.v')]).toEqual(['value', text]);
});

test('a repair does not choose between two libraries for a name in a value', async () => {
  const repo = await project({
    _CoqProject: '-Q . P',
    'X.v': 'Definition size := 1.',
    'Y.v': 'Definition size := 2.',
    'A.v': 'Definition v : nat. Proof. exact size. Defined.',
  });
  await expectRefused(repo, 'repair_proofs', { search_ms: 500 }, /size was not found/);
});

test('an import of Extract commands is not unused', async () => {
  const repo = await project({
    'A.v': 'Require Extraction. Require ExtrOcamlNatInt. Definition f := 1. Recursive Extraction f.',
  });
  expect((await expectOk(repo, 'profile_file', { file: 'A.v' })).unused_imports).not.toContain('ExtrOcamlNatInt');
});

test('a definition moves with the command that makes it a coercion', async () => {
  const repo = await project({
    _CoqProject: lines('-Q . P', 'A.v'),
    'A.v': lines(
      'Definition b2n (b : bool) := if b then 1 else 0.',
      'Coercion b2n : bool >-> nat.',
      'Definition one : nat := true.',
    ),
  });
  await expectOk(repo, 'move_declaration', { file: 'A.v', name: 'b2n', to: 'N.v' });
  expect(repo.read('N.v')).toContain('Coercion b2n');
  make(repo.root);
});

test('a definition moves with the notation that was reserved for it', async () => {
  const repo = await project({
    _CoqProject: lines('-Q . P', 'A.v'),
    'A.v': lines(
      'Reserved Notation "a +++ b" (at level 50).',
      'Fixpoint pl a b := match a with 0 => b | S k => S (k +++ b) end where "a +++ b" := (pl a b).',
      'Definition z := 1 +++ 2.',
    ),
  });
  await expectOk(repo, 'move_declaration', { file: 'A.v', name: 'pl', to: 'N.v' });
  make(repo.root);
});

test.for([
  ['a notation', 'Definition v := 2.', 'Notation w := v. Definition k := X.v.'],
  [
    'the language of an extraction',
    'Require Extraction. Extraction Language Haskell.',
    'Require Extraction. Extraction "o" v.',
  ],
])('an import is in use if it decides %s', async ([, library, use]) => {
  const repo = await project({
    _CoqProject: '-Q . P',
    'X.v': 'Definition v := 1.',
    'Y.v': library,
    'A.v': `Require Import P.X P.Y. ${use}`,
  });
  expect((await expectOk(repo, 'profile_file', { file: 'A.v' })).unused_imports).not.toContain('P.Y');
});

test('a move goes above a scope that would give it another meaning, and a misspelt name gets the nearest', async () => {
  const repo = await project({
    _CoqProject: lines('-Q . P', 'A.v', 'B.v'),
    'A.v': 'Definition two := 1 + 1.',
    'B.v': lines('Require Import ZArith.', 'Open Scope Z_scope.', 'Definition z := 3.'),
  });
  const request = { file: 'A.v', name: 'two', to: 'B.v' };
  await expectRefused(repo, 'move_declaration', { ...request, name: 'twoo' }, /nearest are: two/);
  await expectOk(repo, 'move_declaration', request);
  expect(repo.read('B.v')).toMatch(/Definition two[^]*Open Scope/);
});

test('an import is in use if it leaves an argument out of an extracted program', async () => {
  const repo = await project({
    _CoqProject: '-Q . P',
    'D.v': 'Require Extraction. Definition g (ghost n : nat) := n.',
    'B.v': 'Require Import P.D. Extraction Implicit g [ghost].',
    'A.v': 'Require Import P.D P.B. Extraction "o.ml" g.',
  });
  expect((await expectOk(repo, 'profile_file', { file: 'A.v' })).unused_imports).toEqual([]);
});

const EXTRACTED = (command, driver) =>
  twoRoots({
    'lib/A.v': lines('Definition one := 1.', 'Definition two := 2.'),
    'lib/B.v': '',
    'app/X.v': lines('From Lib Require Import A.', 'Require Extraction.', `${command} one two.`),
    'bin/main.ml': driver,
  });

test.for([
  ['let x = Prog.one', 'let x = Prog.uno'],
  ['open Prog\nlet x = one', 'open Prog\nlet x = uno'],
])('a rename waits until the program %j no longer uses the extracted name', async ([before, after]) => {
  const repo = await project(EXTRACTED('Extraction "prog.ml"', before));
  repo.write('bin/other.ml', 'let one = 1');
  await expectOk(repo, 'check_project', {});
  const rename = { file: 'lib/A.v', symbol: 'one', new_name: 'uno' };
  await expectRefused(repo, 'rename_symbol', rename, /main\.ml:\d.*relies on one/);
  repo.write('bin/main.ml', after);
  await expectOk(repo, 'rename_symbol', rename);
});

test('a move waits for a program only if it changes the module of an extracted name', async () => {
  const move = { file: 'lib/A.v', name: 'one', to: 'lib/B.v' };
  await expectOk(await project(EXTRACTED('Extraction "prog.ml"', 'let x = Prog.one')), 'move_declaration', move);
  const repo = await project(EXTRACTED('Separate Extraction', 'let x = A.one, A.two'));
  await expectRefused(repo, 'move_declaration', move, /main\.ml:1.*relies on one/);
  repo.write('bin/main.ml', 'let x = B.one, A.two');
  await expectOk(repo, 'move_declaration', move);
});

test('a rename waits until the expected output of a test no longer has the name', async () => {
  const repo = await project(
    twoRoots({
      'lib/A.v': lines('Definition one := 1.'),
      'app/T.v': lines('From Lib Require Import A.', 'Check one.'),
      'app/T.ref': lines('one', '     : nat'),
    }),
  );
  const rename = { file: 'lib/A.v', symbol: 'one', new_name: 'uno' };
  await expectRefused(repo, 'rename_symbol', rename, /T\.ref:1.*relies on one/);
  repo.write('app/T.ref', lines('uno', '     : nat'));
  await expectOk(repo, 'rename_symbol', rename);
});

test('a rename waits until the code of an Extract command uses neither name', async () => {
  const source = (used) =>
    `Require Extraction. Definition one := 1. Definition two := 2. Extract Constant two => "S ${used}".`;
  const repo = await project(twoRoots({ 'lib/A.v': source('one') }));
  const rename = { file: 'lib/A.v', symbol: 'one', new_name: 'uno' };
  await expectRefused(repo, 'rename_symbol', rename, /A\.v:1.*relies on one/);
  repo.write('lib/A.v', source('uno'));
  await expectRefused(repo, 'rename_symbol', rename, /would come to call uno/);
  repo.write('lib/A.v', source('(S O)'));
  await expectOk(repo, 'rename_symbol', rename);
});

test('a moved name leaves the filter of an import', async () => {
  const repo = await project(
    twoRoots({
      'lib/A.v': lines('Definition a := 1.', 'Definition b := 2.'),
      'app/U.v': lines('From Lib Require Import A(a, b).', 'Check a + b.'),
    }),
  );
  await expectOk(repo, 'move_declaration', { file: 'lib/A.v', name: 'b', to: 'lib/N.v' });
  expect(repo.read('app/U.v')).toContain('Import A(a).');
  expectBuilds(repo);
});

const IN_Z = 'Require Export BinInt. Global Open Scope Z_scope.';

test.for([
  ['a name in a notation', { 'O.v': 'Definition f := 99.', 'B.v': 'Require Import T.O T.N. Notation k := f.' }],
  [
    'a tactic that another calls',
    {
      'N.v': 'Ltac pick := exact 3.',
      'O.v': 'Ltac pick := exact 99.',
      'B.v': 'Require Import T.O T.A. Definition u := f. Ltac t := pick.',
    },
  ],
  ['a numeral in an abbreviation', { 'N.v': IN_Z, 'B.v': 'Require Import T.A. Definition u := f. Notation two := 2.' }],
  ['a numeral in a notation', { 'N.v': IN_Z, 'B.v': `Require Import T.A. Definition u := f. Notation "'two'" := 2.` }],
])('a move is refused if %s would mean something else', async ([, files]) => {
  const repo = await project({ _CoqProject: '-Q . T', 'A.v': 'Definition f := 1.', 'N.v': '', ...files });
  await expectRefused(repo, 'move_declaration', { file: 'A.v', name: 'f', to: 'N.v' }, /B\.v:\d/);
});

test('a tactic and a notation follow what they name to another file', async () => {
  const repo = await project({
    _CoqProject: '-Q . T',
    'A.v': 'Definition f := 1. Ltac pick := exact f.',
    'B.v': `Require Import T.A. Ltac t := pick. Notation k := f. Notation "'one'" := f.`,
  });
  await expectOk(repo, 'move_declaration', { file: 'A.v', name: 'pick', to: 'M.v' });
  await expectOk(repo, 'move_declaration', { file: 'A.v', name: 'f', to: 'N.v' });
  await expectOk(repo, 'rename_symbol', { file: 'N.v', symbol: 'f', new_name: 'g' });
});

test.for([
  [IN_Z, 'Notation two := 2.'],
  ['Ltac pred := exact 2.', 'Ltac t := pred.'],
])('an import with %j is in use by %j', async ([library, user]) => {
  const repo = await project({
    _CoqProject: '-Q . T',
    'O.v': `Require Coq.Bool.Bool. ${library}`,
    'A.v': `Require Import T.O Bool. ${user}`,
  });
  expect((await repo.call('profile_file', { file: 'A.v' })).unused_imports).toEqual(['Bool']);
});

test.for([
  'Ltac go := apply eq_refl.',
  '#[export] Hint Extern 1 => apply eq_refl : core.',
  'Notation go := ltac:(apply eq_refl) (only parsing).',
])('no library is unloaded beneath `%s`, since any may change what it does', async (user) => {
  const repo = await project({
    _CoqProject: '-Q . T',
    'O.v': 'Global Opaque Nat.add.',
    'A.v': `Require T.O. ${user}`,
  });
  expect((await repo.call('profile_file', { file: 'A.v' })).unused_imports).toEqual([]);
});

test('an undo takes away the folders that a move made, and no others', async () => {
  const repo = await project({ _CoqProject: '-Q . T', 'A.v': 'Definition f := 1.', 'old/.keep': '' });
  await expectOk(repo, 'move_declaration', { file: 'A.v', name: 'f', to: 'old/new/deep/N.v' });
  await expectOk(repo, 'check_project', {});
  await expectOk(repo, 'undo_step', { file: 'A.v' });
  expect(readdirSync(repo.path('old'))).toEqual(['.keep']);
});

test('a rename passes through a notation that uses another', async () => {
  const repo = await project({
    _CoqProject: '-Q . T',
    'A.v': `Module M. Definition foo (n : nat) := 1. End M. Notation K s := (M.foo s + ltac:(exact s)) (only parsing).
            Notation "## s" := (K s) (at level 2, only parsing).`,
  });
  await expectOk(repo, 'rename_symbol', { file: 'A.v', symbol: 'M.foo', new_name: 'bar' });
});

test.for([
  [
    'a hint database that a tactic names',
    { 'L.v': '#[export] Hint Resolve I : mine.', 'A.v': 'Require Import P.L. Ltac go := auto with mine.' },
  ],
  ['the instance that a tactic finds', { ...RIVALS, 'A.v': 'Require Import P.K P.L. Ltac go := exact d.' }],
  [
    'a coercion in a tactic',
    { 'L.v': 'Coercion n (b : bool) := 0.', 'A.v': 'Require Import P.L. Ltac two := exact (S true).' },
  ],
  [
    'a coercion in a notation',
    { 'L.v': 'Coercion n (b : bool) := 0.', 'A.v': 'Require Import P.L. Notation one := (true : nat) (only parsing).' },
  ],
  [
    'how a class is resolved',
    {
      'L.v': '#[export] Set Typeclasses Strict Resolution.',
      'A.v': 'Require Import P.L. Class C (n : nat) := c : nat.',
    },
  ],
  [
    'an option of extraction',
    {
      'L.v': 'Require Extraction. #[export] Set Extraction KeepSingleton.',
      'K.v': 'Require P.L. Definition k := true.',
      'A.v': 'Require Import P.K P.L. Definition f := k. Extraction "f.ml" f.',
    },
  ],
  [
    'a hint for the tactic of an importer',
    {
      'L.v': '#[global] Hint Extern 0 nat => exact 7 : core.',
      'A.v': 'Require Import P.L.',
      'U.v': 'Require Import P.A. Ltac go := auto.',
    },
  ],
  ['what a tactic can rewrite with', { 'A.v': 'From Coq Require Import Setoid. Ltac go H := rewrite H.' }],
  [
    'a name, the second time that it stands there',
    { 'L.v': 'Definition l := 0.', 'A.v': 'Require Import P.L. Require Import P.L. Definition a := l.' },
  ],
  ['what lia knows', { 'A.v': 'From Coq Require Import Lia ZifyBool. Ltac go := lia. Goal 1 < 2. go. Qed.' }],
  [
    'the body of a tactic',
    {
      'K.v': 'Ltac hook := idtac.',
      'L.v': 'Require Import P.K. Ltac hook ::= fail.',
      'A.v': 'Require Import P.K P.L. Ltac go := hook.',
    },
  ],
  [
    'the argument of a sealed functor',
    {
      'K.v': 'Module Type T. Parameter n : nat. End T. Module C. Definition n := 1. End C. Module F (X : T) : T := X.',
      'L.v': 'Module C. Definition n := 2. End C.',
      'A.v': 'Require Import P.K P.L. Module M := F C.',
    },
  ],
  [
    'the order of two Extract commands',
    {
      'K.v': 'Require Extraction. Definition c := true.',
      'L.v': 'Require Import P.K. Extract Constant c => "first".',
      'M.v': 'Require Import P.K. Extract Constant c => "last".',
      'N.v': 'Require P.M P.L. Definition n := K.c.',
      'A.v': 'Require P.L P.N. Extraction "o.ml" N.n.',
    },
  ],
])('an import is in use if it decides %s', async ([, files]) => {
  const repo = await project({ _CoqProject: '-Q . P', ...files });
  expect((await repo.call('profile_file', { file: 'A.v' })).unused_imports).toEqual([]);
});

test.for([
  [
    'takes a hint from a tactic',
    {
      'A.v':
        'Inductive p : Prop := c. Lemma x : p. exact c. Qed. #[export] Hint Resolve x : mine. Ltac go := auto with mine.',
    },
  ],
  [
    'imports a rival of the instance that a notation finds',
    {
      'K.v': RIVALS['K.v'],
      'B.v': RIVALS['L.v'],
      'A.v': 'Require Import P.K. Definition x := 0. Check x. Notation usual := d.',
    },
  ],
  [
    'imports another body for a tactic',
    {
      'K.v': 'Ltac hook := idtac.',
      'A.v': 'Definition x := 1.',
      'B.v': 'Require Import P.K. Ltac hook ::= fail.',
      'C.v': 'Require Import P.K P.A. Check x. Ltac go := hook.',
    },
  ],
  [
    'gives a notation another coercion',
    {
      'A.v': 'Definition x (b : bool) := 1. Coercion x : bool >-> nat.',
      'B.v': 'Definition y (b : bool) := 2. Coercion y : bool >-> nat.',
      'C.v': 'Require Import P.A P.B. Notation one := (true : nat).',
    },
  ],
  [
    'gives eauto another witness',
    {
      'K.v': 'Inductive ok : nat -> Prop := k n : ok n.',
      'A.v': 'Require Import P.K. Lemma x : ok 1. apply k. Qed. #[global] Hint Resolve x : db.',
      'B.v': 'Require Import P.K. Lemma y : ok 2. apply k. Qed. #[global] Hint Resolve y : db.',
      'C.v': 'Require Import P.A P.B. Ltac pick := eexists; eauto with db.',
    },
  ],
  [
    'gives a notation another instance',
    {
      'A.v': 'Class D := d : nat. #[export] Instance x : D := 1. #[export] Instance y : D := 2.',
      'C.v': 'Require Import P.A P.B. Notation usual := (@d _).',
    },
  ],
])('a move is refused if it %s', async ([, files]) => {
  const repo = await project({ _CoqProject: '-Q . P', 'B.v': 'Require Import P.A.', ...files });
  await expectRefused(repo, 'move_declaration', { file: 'A.v', name: 'x', to: 'B.v' }, /may act otherwise/);
});

test('a check that a moved declaration needs off is on again below it', async () => {
  const text = 'Unset Guard Checking. Fixpoint f (n : nat) : nat := f n. Set Guard Checking.';
  const repo = await project({ _CoqProject: '-Q . P', 'A.v': text, 'B.v': 'Definition b := 1.' });
  await expectOk(repo, 'move_declaration', { file: 'A.v', name: 'f', to: 'B.v' });
  repo.write('B.v', `${repo.read('B.v')} Fail Fixpoint loop (n : nat) : False := loop n.`);
  repo.expectCompiles('B.v', '-Q', '.', 'P');
});

test('what another module says of a moved declaration stays in that module', async () => {
  const module = 'Module Debug. #[export] Hint Unfold x : core. End Debug.';
  const repo = await project({ _CoqProject: '-Q . P', 'A.v': `Definition x := 1. ${module}` });
  await expectOk(repo, 'move_declaration', { file: 'A.v', name: 'x', to: 'B.v' });
  expect([repo.read('A.v').includes(module), repo.read('B.v').trim()]).toEqual([true, 'Definition x := 1.']);
});

test('an instance of a proposition leaves a file that has notations', async () => {
  const text = 'Class C : Prop := c : True. Notation one := 1. #[export] Instance x : C := I.';
  await expectOk(await project({ _CoqProject: '-Q . P', 'A.v': text }), 'move_declaration', {
    file: 'A.v',
    name: 'x',
    to: 'B.v',
  });
});

test('a rename does not take the extracted name that a program has for another definition', async () => {
  const text = 'Require Extraction. Definition lax := 0. Definition Strict := 1. Extraction "x.ml" lax Strict.';
  const repo = await project({ 'A.v': text, 'main.ml': 'let _ = X.strict' });
  await expectRefused(repo, 'rename_symbol', { file: 'A.v', symbol: 'lax', new_name: 'strict' }, /main\.ml:1/);
});

test('a tactic takes the import of the instance that it finds along', async () => {
  const repo = await project({
    _CoqProject: '-Q . P',
    ...RIVALS,
    'A.v': 'Require Import P.K P.L. Ltac go := exact d.',
  });
  await expectOk(repo, 'move_declaration', { file: 'A.v', name: 'go', to: 'N.v' });
  expect(repo.read('N.v')).toContain('Require Import P.L.');
});

test.for([
  ['Extraction "o.ml" main.', /Extraction "o\.ml" main/],
  ['Print Assumptions main.', /Print Assumptions main/],
  ['Global Opaque main.', /Opaque main/],
  ['Ltac finish ::= auto.', /may act otherwise/],
])('a move is refused if its import sends `%s` to a namesake', async ([command, reason]) => {
  const namesakes = 'Definition main := 1. Ltac finish := idtac.';
  const repo = await project({
    _CoqProject: '-Q . P',
    'K.v': namesakes,
    'A.v': 'Definition x := 0.',
    'B.v': namesakes,
    'C.v': lines('Require Extraction.', 'Require Import P.K P.A.', 'Definition y := x.', command),
  });
  await expectRefused(repo, 'move_declaration', { file: 'A.v', name: 'x', to: 'B.v' }, reason);
});

const FAILING = 'Definition x : nat := true.';

test('an importer with a failing command still gets the import of an instance that moves', async () => {
  const repo = await project({
    _CoqProject: '-Q . P',
    'K.v': 'Class D := d : nat. #[export] Instance i : D := 0.',
    'L.v': 'Require Import P.K. #[export] Instance j : D := 1.',
    'A.v': `Require Import P.K P.L. Definition g : nat := d. ${FAILING}`,
  });
  const request = { file: 'L.v', name: 'j', to: 'N.v' };
  repo.write('B.v', 'Require Import P.L Nowhere.');
  await expectRefused(repo, 'move_declaration', request, /B\.v:1:1: error: This file cannot be compiled/);
  repo.write('B.v', '');
  await expectOk(repo, 'move_declaration', request);
  const source = repo.read('A.v').replace(FAILING, 'Check eq_refl : g = 1.');
  await expectOk(repo, 'check_file', { file: 'A.v', source });
});

test('a rename knows the namesakes in a broken library, or else is refused', async () => {
  const user = 'Require Import P.L P.M. Definition g := foo.';
  const repo = await project({ _CoqProject: '-Q . P', 'L.v': 'Definition foo := 0.', 'A.v': user });
  const request = { file: 'L.v', symbol: 'foo', new_name: 'bar' };
  for (const [library, reason] of [
    [`Definition bar := 7. ${FAILING}`, /A\.v:1/],
    ['Definition foo : nat := true.', /also declares foo/],
    ['Require Nowhere. Definition foo := 7.', /also declares foo/],
  ]) {
    repo.write('M.v', library);
    await expectRefused(repo, 'rename_symbol', request, reason);
  }
  repo.write('M.v', `Definition foo := 7. ${FAILING}`);
  await expectOk(repo, 'rename_symbol', request);
  expect(repo.read('A.v')).toBe(user);
});

test('a move adds imports under the Makefile that coq_makefile writes', async () => {
  const repo = await project({
    _CoqProject: lines('-Q . P', 'A.v', 'B.v'),
    'A.v': 'Definition f := 1.',
    'B.v': 'Require Import P.A. Definition g := f.',
  });
  make(repo.root);
  await expectOk(repo, 'move_declaration', { file: 'A.v', name: 'f', to: 'N.v' });
  make(repo.root);
});

test('a command that comes to fail is refused, though its file was broken before', async () => {
  const repo = await project({
    _CoqProject: '-Q . P',
    'A.v': 'Definition f := 1. Definition g := 2.',
    'B.v': lines('Require Import P.A.', FAILING, 'Fail Check h.'),
  });
  await expectRefused(repo, 'rename_symbol', { file: 'A.v', symbol: 'f', new_name: 'h' }, /B\.v:3/);
});

const CHOOSER = 'Require Import P.N P.A. Definition z := x. Ltac go := first [solve [auto] | unfold b | exact 2].';
test.for([
  [
    'reorders the hints of a rewriting',
    {
      'A.v':
        'Lemma a : 1 + 1 = 2. auto. Qed. Lemma x : 1 + 1 = 2 * 1. auto. Qed. #[export] Hint Rewrite a : db. #[export] Hint Rewrite x : db. Ltac go := autorewrite with db.',
    },
  ],
  [
    'reorders hints that are values',
    {
      'A.v':
        'Definition a := 1. Definition x := 2. #[export] Hint Resolve a : db. #[export] Hint Resolve x : db. Ltac go := auto with db.',
    },
  ],
  ['brings a tactic a hint', { 'B.v': '#[global] Hint Extern 0 nat => exact 7 : core.', 'U.v': CHOOSER }],
  ['seals a constant for a tactic', { 'B.v': 'Require P.N. Global Opaque N.b.', 'U.v': CHOOSER }],
])('a move is refused if it %s', async ([, files]) => {
  const repo = await project({
    _CoqProject: '-Q . P',
    'N.v': 'Definition b := 1.',
    'A.v': 'Definition x := 0.',
    ...files,
  });
  await expectRefused(repo, 'move_declaration', { file: 'A.v', name: 'x', to: 'B.v' }, /Ltac go.*may act otherwise/);
});
