// check_project with `affected`: it runs what a change can reach and nothing else, and the exact build follows.
import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { describe, expect, test } from 'vitest';
import { make, twoRoots, within } from '../support/builds';
import { lines, tree } from '../support/project';
import { machine } from '../support/sharing';
import { eventually } from '../support/supervision';

const BASE = lines(
  'Definition c := 1.',
  'Inductive P : nat -> Prop := p : P 1.',
  'Lemma fact : c = 1. Proof. reflexivity. Qed.',
  'Lemma holds : P c. Proof. exact p. Qed.',
  '#[export] Hint Resolve holds : core.',
  'Class Size := size : nat.',
  '#[export] Instance small : Size := 1.',
  'Ltac finish := reflexivity.',
  'Module M. Definition n := 1. End M.',
  'Module Type T. Parameter n : nat. End T.',
  'Section s.',
  'Variables a b : nat.',
  'Hypothesis H : a = b.',
  'Lemma inner : a = a.',
  'Proof. trivial. Qed.',
  'Lemma outer : a = a.',
  'Proof. exact inner. Qed.',
  'End s.',
);
const FILES = {
  'lib/C.v': BASE,
  'lib/B.v': lines('From Lib Require Export C.', 'Module F (X : T). Definition m := X.n. End F.', 'Module N := F M.'),
  'app/A.v': lines(
    'From Lib Require Import B.',
    'Lemma by_name : c = 1.\nProof. exact fact. Qed.',
    'Lemma by_hint : P c.\nProof. auto. Qed.',
    'Lemma by_instance : size = 1.\nProof. reflexivity. Qed.',
    'Lemma by_tactic : 0 = 0.\nProof. finish. Qed.',
    'Lemma by_functor : N.m = 1.\nProof. reflexivity. Qed.',
    'Lemma by_section : 2 = 2.\nProof. exact (outer 2). Qed.',
    'Lemma by_prelude : pred 1 = 0.\nProof. reflexivity. Qed.',
  ),
};

/** Built, and with exact builds held from now on. */
async function built(files = FILES, build = (repo) => repo.call('check_project')) {
  const here = machine();
  const repo = await here.serve(tree(twoRoots(files)));
  await build(repo);
  const check = () => repo.call('check_project', { affected: true });
  expect(await check()).toMatchObject({ status: 'ok', run: 0 });
  const after = (find, replace) => {
    expect(repo.read('lib/C.v')).toContain(find);
    repo.write('lib/C.v', repo.read('lib/C.v').replace(find, replace));
    return check();
  };
  return { ...repo, here, check, after, release: here.hold() };
}

describe('it runs', () => {
  test.for([
    ['a new lemma', 'End s.', 'End s.\nLemma more : True. Proof. exact I. Qed.', 1, 0],
    ['another proof', 'Proof. reflexivity. Qed.', 'Proof. now cbv. Qed.', 1, 0],
    ['a proof in a section, and its users there', 'trivial.', 'reflexivity.', 2, 0],
    ['nothing for a comment', 'Definition c', '(* new *) Definition c', 0, 0],
    ['the users of a tactic', ':= reflexivity', ':= auto', 1, 1],
  ])('%s', async ([, find, replace, run, compilations]) => {
    const repo = await built();
    expect(await repo.after(find, replace)).toMatchObject({
      status: 'ok',
      checked: 'affected',
      run,
      skipped: 11 - run + Number(replace.includes('more')),
    });
    expect(repo.here.inScratch('A.v')).toBe(compilations);
  });

  test('as little after a build by make', async () => {
    const repo = await built(FILES, ({ path }) => ['lib', 'app'].map(path).forEach(make));
    expect(await repo.after('trivial.', 'reflexivity.')).toMatchObject({ status: 'ok', run: 2 });
  });

  test('all that has never been built', async () => {
    const repo = await machine().serve(tree(twoRoots(FILES)));
    expect(await repo.call('check_project', { affected: true })).toMatchObject({ status: 'ok', run: 11, skipped: 0 });
    await eventually(() => expect(existsSync(repo.path('app/A.vo'))).toBe(true));
  });
});

test.for([
  ['a lemma that has gone', 'Lemma fact', 'Lemma other', 3],
  ['a hint that has gone', '#[export] Hint Resolve holds : core.', '', 5],
  ['a new instance', 'Ltac', '#[export] Instance big : Size := 2. Ltac', 7],
  ['another tactic', ':= reflexivity', ':= fail', 9],
  ['another argument of a functor', 'n := 1', 'n := 2', 11],
  [
    'a proof that takes another variable, through a lemma that uses it',
    'trivial.',
    'exact ((fun _ => eq_refl) H).',
    13,
  ],
  ['a name that shadows another', 'Ltac', 'Definition pred (n : nat) := n. Ltac', 15],
])('it finds what %s breaks', async ([, find, replace, line]) => {
  const repo = await built();
  const { status, diagnostics } = await repo.after(find, replace);
  expect([status, within(repo, [diagnostics[0].file]), diagnostics[0].line]).toEqual(['rejected', ['app/A.v'], line]);
});

test('the exact check starts with the files that are edited, and then those that the edits affect', async () => {
  const cores = availableParallelism();
  const importing = (text) => lines('Require Import Lib.C.', text);
  const others = Array.from({ length: 5 * cores }, (_, index) => [`lib/M${index}.v`, importing('Check 0.')]);
  const repo = await built({
    ...Object.fromEntries(others),
    'lib/C.v': 'Definition c := 1.\n',
    'lib/Y.v': importing('Goal c = 1. reflexivity. Qed.'),
    'lib/Z.v': importing('Check 1.'),
  });
  repo.release();
  const before = repo.here.started().length;
  repo.write('lib/C.v', 'Definition c := 2.\n');
  repo.write('lib/Z.v', importing('Check 2.'));
  expect((await repo.call('check_project')).status).toBe('rejected');
  const order = repo.here.started().slice(before);
  expect(order.slice(0, 3 + 2 * cores)).toEqual(expect.arrayContaining(['C.v', 'Y.v', 'Z.v']));
  expect(order).toHaveLength(3 + others.length);
});

test('it skips no proof that an import makes polymorphic', async () => {
  const repo = await built({
    'lib/Poly.v': '#[export] Set Universe Polymorphism.\n',
    'lib/C.v': lines(
      'Require Import Lib.Poly.',
      'Lemma poly@{i j +} (A : Type@{i}) (B : Type@{j}) : True.',
      'Proof. exact ((fun _ : Type@{j} => I) Type@{i}). Qed.',
      'Check 1.',
    ),
  });
  expect(await repo.after('Check 1.', 'Fail Check poly@{Set Set}.')).toMatchObject({
    status: 'ok',
    run: 1,
    skipped: 0,
  });
});

test.for([
  ['a proof', 'exact I.', 'exact ((fun _ : V => I) U).'],
  ['a definition', 'Lemma l', 'Definition d : V := U. Lemma l'],
])('it finds that %s orders named universes against an importer', async ([, find, replace]) => {
  const repo = await built({
    'lib/C.v': lines('Definition U := Type.', 'Definition V := Type.', 'Lemma l : True.', 'Proof. exact I. Qed.'),
    'app/A.v': lines('Require Import Lib.C.', 'Lemma a : True.', 'Proof. exact ((fun _ : U => I) V). Qed.'),
  });
  expect((await repo.after(find, replace)).text).toContain('niverse inconsistency');
});

test('the exact build tells of what only it can find', async () => {
  const repo = await built({
    'lib/C.v': lines(
      'Definition f (A : Type) (a : A) := 0.',
      'Definition g (A : Type) (a : A) := 0.',
      'Lemma l : True.',
      'Proof. exact I. Qed.',
    ),
    'app/A.v': lines('Require Import Lib.C.', 'Lemma a : True.', 'Proof. pose (f _ g). exact I. Qed.'),
  });
  expect((await repo.after('exact I.', 'pose (g _ f). exact I.')).status).toBe('ok');
  repo.release();
  await eventually(async () => expect((await repo.call('server_status')).text).toMatch(/exact build differs.*A\.v:3/s));
  expect((await repo.check()).status).toBe('rejected');
  expect((await repo.after('Lemma l', 'Definition z := 0. Lemma l')).status).toBe('rejected');
});

test.for([
  [
    'a name that a hypothesis would have had',
    'Lemma l (A B : Prop) : A -> B -> B. intros. exact H0. Qed.',
    'Definition H := 0.',
    '',
  ],
  [
    'a name that a binder has',
    'Lemma l : forall key : nat, key = key. intros. revert key. auto. Qed.',
    'Definition key := 0.',
    '',
  ],
  [
    'the value that a script derives',
    '',
    'Require Import Derive. Derive p SuchThat (p > 0) As hp. Proof. subst p. instantiate (1 := 2). auto. Qed.',
    'Goal p = 1. reflexivity. Qed.',
    'Require Import Derive. Derive p SuchThat (p > 0) As hp. Proof. subst p. instantiate (1 := 1). auto. Qed.',
  ],
  [
    'a name with a superscript after it',
    'Notation "x ²" := (x * x) (at level 1). Definition area := radius².',
    'Definition radius := 2.',
    'Goal area = 1. reflexivity. Qed.',
    'Definition radius := 1.',
  ],
  [
    'a name that follows a token without a space',
    "Notation \"''I_' n\" := (S n) (at level 0).",
    'Definition k := 2.',
    "Goal 'I_k = 2. reflexivity. Qed.",
    'Definition k := 1.',
  ],
  [
    'a comment of which the lexer complains',
    '',
    'Set Warnings "+all". Check 0. (* "*)" *)',
    '',
    'Set Warnings "+all". Check 0.',
  ],
  [
    'what abstract declares',
    '',
    'Lemma h : True. exact I. Defined.',
    'Check h_subproof.',
    'Lemma h : True. abstract exact I. Defined.',
  ],
  [
    'a library that is the argument of a functor',
    '',
    'Definition n := 2.',
    'Module Type T. Parameter n : nat. End T. Module F (X : T). Definition m := X.n. End F. Module N := F Lib.C. Goal N.m = 1. reflexivity. Qed.',
    'Definition n := 1.',
  ],
])('it follows a change to %s', async ([, below, changed, user, old = '(* here *)']) => {
  const repo = await built({ 'lib/C.v': lines(old, below), 'app/A.v': lines('Require Import Lib.C.', user) });
  expect((await repo.after(old, changed)).status).toBe('rejected');
});

test.for([
  ['Save', 'Goal 1 = 1. reflexivity. Save l.'],
  ['Defined', 'Goal 1 = 1. reflexivity. Defined l.'],
  ['abstract', 'Definition d : 1 = 1. abstract reflexivity using l. Defined.'],
])('it runs the users of a name that %s gives', async ([, text]) => {
  const repo = await built({
    'lib/C.v': text,
    'app/A.v': 'Require Import Lib.C. Lemma a : 1 = 1. Proof. exact l. Qed.',
  });
  expect((await repo.after('1 = 1', '2 = 2')).status).toBe('rejected');
});

test('a reply says if an edit has ended the exact build that was to follow', async () => {
  const repo = await built(FILES);
  await repo.after('End s.', 'End s. Check 0.');
  repo.write('lib/C.v', `${BASE}Check 1.`);
  await eventually(async () =>
    expect((await repo.call('server_status')).text).toContain('no exact build has confirmed'),
  );
});

test('an extraction neither fails nor writes broken code for a proof that is skipped', async () => {
  const out = tree();
  const extracting = lines(
    'Require Extraction. Set Warnings "+extraction-axiom-to-realize".',
    'Lemma d : nat. Proof. exact 3. Qed.',
    `Extraction "${out.path('d.ml')}" d.`,
    'Lemma e : True. Proof. exact I. Qed.',
  );
  const repo = await built({ 'lib/C.v': extracting });
  const before = out.read('d.ml');
  expect((await repo.after('exact I.', 'auto.')).status).toBe('ok');
  repo.write('lib/C.v', extracting.replace('+extraction', '-extraction'));
  await repo.call('focus_proof', { file: 'lib/C.v', name: 'e' });
  expect(out.read('d.ml')).toBe(before);
});

test('what make has built vouches for no other checkout', async () => {
  const files = twoRoots({ 'lib/C.v': 'Lemma l : True. Proof. exact I. Qed.\n' });
  const [here, first] = [machine(), tree(files)];
  make(first.path('lib'));
  await (await here.serve(first)).call('check_project', { affected: true });
  expect(await (await here.serve(tree(files))).call('check_project', { affected: true })).toMatchObject({ run: 1 });
});

describe('the user of a broken section lemma is not broken', () => {
  const files = (proof) =>
    twoRoots({
      'lib/C.v': lines(
        'Section S.',
        'Hypotheses (G : 1 = 1) (H : 1 = 1).',
        `Lemma a : 1 = 1. Proof. ${proof} Qed.`,
        'End S.',
      ),
      'app/A.v': lines('Require Import Lib.C.', 'Lemma u : 1 = 1. Proof. exact (a eq_refl). Qed.'),
    });
  const brokenIn = async (here, folder) => {
    folder.write('lib/C.v', files('exact I.')['lib/C.v']);
    const { proofs } = await (await here.serve(folder)).call('check_project', { past_broken: true });
    return proofs.map(({ name }) => name);
  };

  test('after a build by make that no call has seen', async () => {
    const folder = tree(files('exact G.'));
    make(folder.path('lib'));
    expect(await brokenIn(machine(), folder)).toEqual(['a']);
  });

  test('after another project has built a library of the same name', async () => {
    const [here, ours, theirs] = [machine(), tree(files('exact G.')), tree(files('exact (eq_trans G H).'))];
    for (const folder of [ours, theirs]) {
      const server = await here.serve(folder);
      await server.call('check_project');
      await server.call('check_project', { affected: true });
    }
    expect(await brokenIn(here, ours)).toEqual(['a']);
  });
});

test('it runs a proof whose tactic computes the name of what has changed', async () => {
  const repo = await built({
    'lib/C.v': lines(
      'From Ltac2 Require Export Ltac2.',
      'Ltac2 named s := Env.instantiate (Option.get (Env.get [@Lib; @C; Option.get (Ident.of_string s)])).',
      'Definition zz := 1.',
    ),
    'app/A.v': 'Require Import Lib.C. Lemma t : nat. Proof. Control.refine (fun () => named "zz"). Qed.',
  });
  expect((await repo.after(':= 1.', ':= true.')).status).toBe('rejected');
});

test('it says when a failure is known from an earlier build', async () => {
  const repo = await built(FILES);
  repo.release();
  repo.write('lib/C.v', BASE.replace('c := 1', 'c := 2'));
  await repo.call('check_project');
  expect((await repo.call('check_project', { affected: true })).summary).toContain(
    '1 file known to fail without a run',
  );
});
