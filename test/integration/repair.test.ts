import { expect, test } from 'vitest';
import { commit, expectBuilds, expectOk, sourcesOf, twoRoots, within } from '../support/builds';
import { lines, project } from '../support/project';

/** Nothing but its lemmas can prove anything about `f`. */
const OPAQUE = 'Parameter f : nat -> nat -> nat.';
const user = (...text) => lines('From Lib Require Import A.', ...text);

test.for([
  [
    'a renamed lemma',
    'Axiom unit_law : forall a, f a 0 = a.',
    'Axiom quite_different : forall a, f a 0 = a.',
    'f (f 1 0) 0 = 1',
    'rewrite unit_law. apply unit_law.',
    'rewrite quite_different. apply quite_different.',
  ],
  [
    'swapped arguments',
    'Axiom law : forall a b, f a b = a.',
    'Axiom law : forall b a, f a b = a.',
    'f 1 2 = 1',
    'exact (law 1 2).',
    'exact (law 2 1).',
  ],
  [
    'a flipped equation',
    'Axiom law : forall a, f a 0 = f 0 a.',
    'Axiom law : forall a, f 0 a = f a 0.',
    'f 1 0 < 3 -> f 0 1 < 3',
    'intro H. rewrite law in H. exact H.',
    'intro H. rewrite <- law in H. exact H.',
  ],
  [
    'a new hypothesis',
    'Axiom law : forall a, f a a = a.',
    'Axiom law : forall a, 0 < a -> f a a = a.',
    'f 1 1 = 1 /\\ True',
    'split. apply law. exact I.',
    /apply law.*auto.*exact I/,
  ],
  [
    'a new constructor',
    'Inductive t := X | Y (n : nat).',
    'Inductive t := X | Y (n : nat) | Z.',
    'forall x : t, x = x',
    'destruct x as [|n].\n- reflexivity.\n- reflexivity.',
    /\[\|n\| \][^]*reflexivity[^]*reflexivity[^]*\./,
  ],
  [
    'a constructor that has gone',
    'Inductive t := X | Y | Z.',
    'Inductive t := X | Y.',
    'forall x : t, x = x',
    'destruct x.\n- reflexivity.\n- reflexivity.\n- reflexivity.',
    /^Proof\. destruct x\.\n- reflexivity\.\n- reflexivity\.\s+Qed\.$/,
  ],
])('%s is mended by a small edit', async ([, before, after, statement, script, mended]) => {
  const repo = await project(
    twoRoots({ 'lib/A.v': lines(OPAQUE, before), 'app/U.v': user(`Lemma u : ${statement}.`, `Proof. ${script} Qed.`) }),
  );
  commit(repo.root);
  repo.write('lib/A.v', lines(OPAQUE, after));
  const { repaired } = await expectOk(repo, 'repair_proofs');
  expect(repaired).toMatchObject([{ file: repo.path('app/U.v'), proof: 'u', before: `Proof. ${script} Qed.` }]);
  expect(repaired[0].after).toMatch(mended);
  expectBuilds(repo);
});

test('without git a near name is found, and a missing import is added', async () => {
  const repo = await project(
    twoRoots({
      'lib/A.v': lines('Definition f a b := a + b.', 'Lemma f_zero_right a : f a 0 = a. Proof. unfold f. auto. Qed.'),
      'lib/B.v': user('Axiom elsewhere : f 2 2 = 2.'),
      'app/U.v': user(
        'Lemma u : f 1 0 = 1. Proof. apply f_zero_r. Qed.',
        'Lemma v : f 2 2 = 2. Proof. exact elsewhere. Qed.',
      ),
    }),
  );
  expect((await expectOk(repo, 'repair_proofs')).repaired).toHaveLength(2);
  expect(repo.read('app/U.v')).toMatch(/Import B\.[^]*f_zero_right[^]*exact elsewhere/);
  expectBuilds(repo);
});

test.for([
  ['is added although a statement fails without it', 'Definition bound := 3.', 'Lemma v : bound = 3.', true],
  [
    'is not added if a statement would then say something else',
    'Definition f (a b : nat) := 1.',
    'Lemma v : f 1 0 = f 1 0.',
    false,
  ],
])('an import %s', async ([, declaration, statement, added]) => {
  const repo = await project(
    twoRoots({
      'lib/A.v': lines(OPAQUE),
      'lib/B.v': user('Axiom elsewhere : f 2 2 = 2.', declaration),
      'app/U.v': user('Lemma u : A.f 2 2 = 2. Proof. exact elsewhere. Qed.', `${statement} Proof. reflexivity. Qed.`),
    }),
  );
  const { status, text } = await repo.call('repair_proofs', { search_ms: 1000 });
  expect([status, repo.read('app/U.v').includes('Import B.')], text).toEqual([added ? 'ok' : 'rejected', added]);
});

const HOPELESS = twoRoots({
  'lib/A.v': lines('Lemma wrong : 1 = 2.', 'Proof. reflexivity. Qed.', 'Lemma fine : True. Proof. exact I. Qed.'),
  'app/U.v': user(
    'Lemma easy : True. Proof. exact fien. Qed.',
    'Lemma half : True /\\ 3 = 5.',
    'Proof. split.',
    '- exact fien.',
    '- reflexivity.',
    'Qed.',
  ),
});

test('a proof that cannot be made whole stays as it is, and is listed with its goal', async () => {
  const repo = await project(HOPELESS);
  const before = sourcesOf(repo);
  const dry = await repo.call('repair_proofs', { dry_run: true, search_ms: 2000 });
  expect([dry.diff.includes('+Lemma easy'), sourcesOf(repo)]).toEqual([true, before]);
  const result = await repo.call('repair_proofs', { search_ms: 2000 });
  expect(result.status).toBe('rejected');
  expect(result.repaired.map(({ proof }) => proof)).toEqual(['easy']);
  expect(result.proofs.map(({ name }) => name)).toEqual(['wrong', 'half']);
  expect(within(repo, result.changed)).toEqual(['app/U.v']);
  expect(repo.read('app/U.v')).toContain('- exact fien.\n- reflexivity.\nQed.');
});

test('check_project with past_broken lists every broken proof, behind a broken import too', async () => {
  const repo = await project(HOPELESS);
  expect((await repo.call('check_project')).proofs).toBeUndefined();
  const { status, proofs, unchecked } = await repo.call('check_project', { past_broken: true });
  expect(status).toBe('rejected');
  expect(proofs.map(({ name, admits }) => [name, admits.at(-1).conclusion])).toEqual([
    ['wrong', '1 = 2'],
    ['easy', 'True'],
    ['half', '3 = 5'],
  ]);
  expect(within(repo, unchecked)).toContain('lib/A.v');
  const fill = {
    file: 'app/U.v',
    name: 'easy',
    admit_hash: proofs[1].admits[0].hash,
    tactic: 'exact I.',
    past_broken: true,
  };
  expect((await repo.call('insert_tactic', fill)).closed).toBe(true);
  expect((await repo.call('check_file', { file: 'app/U.v' })).blocked_by).toBe(repo.path('lib/A.v'));
});
