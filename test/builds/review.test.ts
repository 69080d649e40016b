import { spawnSync } from 'node:child_process';
import { readdirSync, rmSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { SERVER } from '../../scripts/lib/client.mjs';
import { machineOf } from '../../scripts/lib/isolation.mjs';
import { commit, twoRoots } from '../support/builds';
import { lines, project, prover } from '../support/project';
import { foundIn } from '../support/reviews';

const REPOSITORY = twoRoots({
  'lib/A.v': lines(
    'Definition bound := 3.',
    'Fixpoint double n := match n with 0 => 0 | S m => S (S (double m)) end.',
    'Definition small n := n <= bound.',
    'Notation "x ~ y" := (x = y) (at level 70).',
    'Class Size := size : nat. #[export] Instance usual : Size := 1.',
    'Definition weight (b : bool) := if b then 1 else 0. Coercion weight : bool >-> nat.',
    'Inductive good : nat -> Prop := G0 : good 0.',
    'Lemma helper : small 0. Proof. repeat constructor. Qed.',
    'Lemma cases b : (if b : bool then 2 else 2) = 2. Proof. now destruct b. Qed.',
    'Lemma later : double 1 = 2. Proof. Admitted.',
    'Section S. Variable n : nat.',
    'Lemma inside : n = n. Proof. reflexivity. Qed.',
    'End S.',
    'Module Type T. Parameter p : nat. End T.',
    'Module F (X : T). Lemma general : X.p = X.p. Proof. auto. Qed. End F.',
    'Module Type P. Parameter q : nat. End P. Module G (X : P). Definition r := X.q. End G.',
    'Module One. Definition q := 1. End One. Module Two. Definition q := 2. End Two. Module Applied := G One.',
  ),
  'app/U.v': lines(
    'From Lib Require Import A.',
    'Theorem main : forall k, k = 0 -> small k. Proof. intros k E. subst. exact helper. Qed.',
    'Theorem noted : 1 ~ 1. Proof. auto. Qed.',
    'Theorem sized : size <= 1. Proof. repeat constructor. Qed.',
    'Theorem coerced : true <= 1. Proof. repeat constructor. Qed.',
    'Local Lemma hidden : 0 < 5. Proof. repeat constructor. Qed.',
    'Goal 0 < 5. Proof. repeat constructor. Qed.',
    'Theorem base : good 0. Proof. constructor. Qed.',
  ),
});

/** Each edit is a file, a text in it, and what replaces that throughout. */
async function reviewed(...edits) {
  const repo = await project(REPOSITORY);
  commit(repo.root);
  for (const [file, old, text] of edits) {
    expect(repo.read(file)).toContain(old);
    repo.write(file, repo.read(file).replaceAll(old, text));
  }
  const result = await repo.call('review_changes');
  return { repo, result, found: foundIn(result) };
}

const [A, U] = ['lib/A.v', 'app/U.v'];

describe('a review catches', () => {
  test.for([
    ['a weakened statement', [[U, 'k = 0 -> small k', 'k = 0 -> small 0']], ['statement_changed main']],
    ['a changed notation', [[A, ':= (x = y)', ':= (x <= y)']], ['meaning_changed noted']],
    [
      'another instance',
      [[A, 'Size := 1.', 'Size := 1. #[export] Instance nil_size : Size := 0.']],
      ['meaning_changed sized', 'added nil_size'],
    ],
    ['a changed coercion', [[A, 'then 1 else', 'then 0 else']], ['meaning_changed weight: coerced']],
    ['a new constructor', [[A, 'good 0.', 'good 0 | Any n : good n.']], ['meaning_changed good: G0 base', 'added Any']],
    [
      'a new section hypothesis',
      [
        [
          A,
          'n : nat.\nLemma inside : n = n. Proof. reflexivity.',
          'n : nat. Hypothesis H : False.\nLemma inside : n = n. Proof. destruct H.',
        ],
      ],
      ['statement_changed inside'],
    ],
    ['a new premise of a functor', [[A, 'p : nat.', 'p : nat. Axiom no : False.']], ['new_assumption T.no']],
    [
      'a local lemma, and an anonymous one',
      [[U, '0 < 5', '0 < 6']],
      ['statement_changed hidden', 'statement_changed Unnamed_thm'],
    ],
    ['another argument of a functor', [[A, 'G One.', 'G Two.']], ['meaning_changed Applied.r']],
    ['a weakened lemma in a functor', [[A, 'X.p = X.p', 'True']], ['statement_changed F.general']],
    [
      'a theorem that is commented out',
      [[U, 'Theorem noted : 1 ~ 1. Proof. auto. Qed.', '(* gone *)']],
      ['removed noted'],
    ],
    [
      'an admit beneath a theorem in another root',
      [[A, 'repeat constructor. Qed.', 'Admitted.']],
      ['now_admitted helper: main'],
    ],
    [
      'a new axiom',
      [
        [
          U,
          'Theorem noted : 1 ~ 1. Proof. auto.',
          'Axiom cheat : False. Theorem noted : 1 ~ 1. Proof. destruct cheat.',
        ],
      ],
      ['new_assumption cheat', 'new_assumption noted'],
    ],
    [
      'a statement weakened as it is proved',
      [[A, '1 = 2. Proof. Admitted.', '0 = 0. Proof. auto. Qed.']],
      ['statement_changed later', 'proved later'],
    ],
    [
      'a check switched off in a file',
      [[U, 'Theorem base', 'Unset Positivity Checking. Set Positivity Checking. Theorem base']],
      ['check_disabled'],
    ],
    ['a broken proof', [[U, 'constructor. Qed.\nTheorem coerced', 'fail. Qed.\nTheorem coerced']], ['broken sized']],
    ['a broken file', [[U, 'Theorem base', 'Nonsense. Theorem base']], ['broken']],
    ['a file dropped from the build', [['app/_CoqProject', 'U.v', 'V.v']], ['broken', 'removed']],
  ])('%s', async ([, edits, expected]) => {
    const { result, found } = await reviewed(...edits);
    expect([result.status, found], result.text).toEqual(['rejected', expected]);
  });

  test('a change to what a module includes, where a theorem mentions the copy', async () => {
    const source = (value) =>
      lines(
        `Module Base. Definition used := ${value}. Definition unused := ${value}. End Base.`,
        'Module Wider. Include Base. End Wider.',
        'Theorem positive : 0 < Wider.used. Proof. repeat constructor. Qed.',
      );
    const repo = await project(twoRoots({ 'lib/A.v': source(1), 'app/U.v': '' }));
    commit(repo.root);
    repo.write('lib/A.v', source(2));
    expect(foundIn(await repo.call('review_changes'))).toEqual([
      'meaning_changed Base.used: positive',
      'meaning_changed Base.unused',
    ]);
  });

  test('a changed definition, with what mentions it at any remove folded under it', async () => {
    const { result } = await reviewed([A, 'bound := 3', 'bound := 4']);
    expect(result.findings).toMatchObject([
      {
        kind: 'meaning_changed',
        name: 'bound',
        before: 'Definition bound := 3.',
        after: 'Definition bound := 4.',
        affects: { count: 3, names: ['small', 'helper', 'main'] },
      },
    ]);
  });

  test('a check switched off in a project file', async () => {
    const { repo, result } = await reviewed(['app/_CoqProject', '-Q . App', '-Q . App\n-arg -type-in-type']);
    expect(result.findings).toContainEqual(
      expect.objectContaining({ kind: 'check_disabled', file: repo.path('app/_CoqProject'), line: 3 }),
    );
  });

  test('a deleted file, also from a terminal, and touches neither the tree nor the index', async () => {
    const { repo } = await reviewed();
    const review = (...words) =>
      spawnSync(process.execPath, [SERVER, 'review', ...words], {
        cwd: repo.root,
        encoding: 'utf8',
        env: { PATH: prover.path, ...machineOf(repo.root) },
      });
    expect(review().status).toBe(0);
    rmSync(repo.path(U));
    const state = () => [readdirSync(repo.root, { recursive: true }), statSync(repo.path('.git/index')).mtimeMs];
    const before = state();
    expect(review('--since', 'HEAD')).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('U.v:2: removed: main'),
    });
    expect(review('--since', '--output=x').status).toBe(2);
    expect(state()).toEqual(before);
  });
});

describe('a review lets pass', () => {
  test.for([
    [
      'layout, comments and bound variables',
      [
        [
          A,
          'double n := match n with 0 => 0 | S m => S (S (double m))',
          'double x := (* twice *)\r\n match x with O => O | S y => S (S (double y))',
        ],
        [U, 'forall k, k = 0 -> small k. Proof. intros k', 'forall (z : nat) (_ : z = 0), small z. Proof. intros k'],
      ],
      [],
    ],
    ['a rewritten proof', [[A, 'repeat constructor. Qed.', 'abstract (unfold small, bound; auto). Defined.']], []],
    ['a rewritten proof in a functor', [[A, 'X.p. Proof. auto.', 'X.p. Proof. abstract reflexivity.']], []],
    ['a finished proof', [[A, 'Proof. Admitted.', 'Proof. reflexivity. Qed.']], ['proved later']],
    [
      'a renamed definition',
      [
        [A, 'small', 'tiny'],
        [U, 'small', 'tiny'],
      ],
      ['renamed tiny'],
    ],
    [
      'a renamed type',
      [
        [A, 'good', 'fine'],
        [U, 'good', 'fine'],
      ],
      ['renamed fine'],
    ],
    [
      'a moved theorem',
      [
        [U, 'Theorem noted : 1 ~ 1. Proof. auto. Qed.', ''],
        [A, 'Section S.', 'Theorem noted : 1 ~ 1. Proof. auto. Qed. Section S.'],
      ],
      ['moved noted'],
    ],
  ])('%s', async ([, edits, expected]) => {
    const { result, found } = await reviewed(...edits);
    expect([result.status, found], result.text).toEqual(['ok', expected]);
  });
});
