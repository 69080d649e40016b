// A change to a library that the warm prover of an importer can be told about, so that nothing is built first.
import { describe, expect, test } from 'vitest';
import { conclusions, lines } from '../support/project';
import { base, BOTH, FILES, warm } from '../support/trust';

const HELPER = 'Lemma helper : c = c + 0. Proof. reflexivity. Qed.';
const UNIVERSES = 'Definition U := Type. Definition V := Type.';
const section = (...body) =>
  lines('Section s.', 'Variables (A : Type) (x y : A).', 'Hypothesis H : x = y.', ...body, 'End s.');
const typeOf = (name) => `let t := type of @${name} in assert t`;

/** What each tactic gives after the edit, which must be what it gives once the exact build is done. */
async function afterEdit({ before = '', after, files = {} }, tactics) {
  const repo = await warm({ ...FILES, 'lib/C.v': base() + before, ...files });
  repo.write('lib/C.v', base() + after);
  const seen = ({ attempts }) => attempts.map(({ outcome, goals = [] }) => conclusions(goals)[0] ?? outcome);
  const early = await repo.step(tactics);
  expect(repo.unchecked(early), early.text).toEqual(BOTH);
  const stayedWarm = repo.here.interfaces().length === 0;
  if (stayedWarm) expect(await repo.pids()).toEqual(repo.before);
  repo.release();
  await repo.untilExact();
  expect(seen(early)).toEqual(seen(await repo.step(tactics)));
  return [stayedWarm, ...seen(early)];
}

describe('the warm prover goes on', () => {
  test('with a new lemma, under each of its names', async () => {
    const tactics = ['rewrite helper', 'rewrite C.helper; symmetry', typeOf('Lib.C.helper')];
    expect(await afterEdit({ after: HELPER }, tactics)).toEqual([true, 'b = c + 0', 'c + 0 = b', 'c = c + 0']);
  });

  test('with a new definition that computes, and a lemma about it', async () => {
    const after = lines(
      'Fixpoint twice (n : nat) := match n with 0 => 0 | S m => S (S (twice m)) end.',
      'Lemma twice_c : twice c = 2. Proof. reflexivity. Qed.',
    );
    const tactics = ['assert (twice (S b) = 4); simpl', typeOf('twice_c')];
    expect(await afterEdit({ after }, tactics)).toEqual([true, '4 = 4', 'twice c = 2']);
  });

  test('with a lemma of a section, which takes only what its proof uses, and keeps its implicit arguments', async () => {
    const used = 'Lemma plain : x = x. Proof. reflexivity. Qed.';
    const before = `Set Implicit Arguments.\n${section(used)}`;
    const added = ['Lemma back : y = x. Proof. auto. Qed.', 'Lemma again : x = x. Proof. exact plain. Qed.'];
    const after = `Set Implicit Arguments.\n${section(used, ...added)}`;
    expect(await afterEdit({ before, after }, [typeOf('back'), typeOf('again'), 'rewrite (back fact)'])).toEqual([
      true,
      'forall (A : Type) (x y : A), x = y -> y = x',
      'forall (A : Type) (x : A), x = x',
      expect.any(String),
    ]);
  });

  test('with only the qualified names of a library that is not imported', async () => {
    const files = { 'lib/B.v': lines('From Lib Require Import C.', 'Definition b := c.', 'Notation c := c.') };
    const [before, after] = [lines('Definition d := 1.', 'Definition e := 1.'), HELPER];
    const tactics = ['rewrite helper', 'rewrite C.helper'];
    expect(await afterEdit({ before, after: before + after, files }, tactics)).toEqual([
      true,
      'fails',
      expect.stringContaining('c + 0'),
    ]);
  });

  test('and gives hypotheses the names that they would have', async () => {
    const tactics = [
      'assert (forall n : nat, n = n); [intros; revert n|]',
      'assert True; [|revert H]',
      'assert (n = 2); cbv',
    ];
    expect(await afterEdit({ after: 'Definition n := 2. Definition H := 3.' }, tactics)).toEqual([
      true,
      'forall n : nat, n = n',
      'True',
      '2 = 2',
    ]);
  });

  test('after another proof in a section that takes the same variables', async () => {
    const [before, after] = ['auto.', 'now symmetry.'].map((script) =>
      section(`Lemma back : y = x. Proof. ${script} Qed.`),
    );
    expect(await afterEdit({ before, after }, [typeOf('back')])).toEqual([
      true,
      expect.stringContaining('x = y -> y = x'),
    ]);
  });

  test('after a change to what the file and its goal do not rest on', async () => {
    const [before, after] = [1, 2].map((value) => lines(`Definition other := ${value}.`, 'Definition above := other.'));
    expect(await afterEdit({ before, after }, ['cbv'])).toEqual([true, '1 = 1']);
  });

  test('through lemmas added one after another, and closes a proof with them', async () => {
    const repo = await warm();
    for (const [name, proof] of [
      ['first', 'reflexivity.'],
      ['second', undefined],
    ]) {
      await repo.call('add_lemma', { file: 'lib/C.v', name, statement: 'c = 1', proof });
      expect(conclusions((await repo.step(`rewrite ${name}`)).goals)).toEqual(['b = 1']);
    }
    expect(await repo.call('insert_tactic', { name: 'a', tactic: 'rewrite second. exact first.' })).toMatchObject({
      closed: true,
      uses_admitted: ['Lib.C.second'],
    });
    expect([await repo.pids(), repo.here.interfaces()]).toEqual([repo.before, []]);
  });

  test('without a lemma that has been taken out again', async () => {
    const repo = await warm();
    repo.write('lib/C.v', base() + HELPER);
    expect((await repo.step('rewrite helper')).attempts[0].outcome).toBe('changes');
    repo.write('lib/C.v', `${base()}(* gone *)\n`);
    expect((await repo.step('rewrite helper')).attempts[0].outcome).toBe('fails');
  });
});

test('a step that the universes of a changed definition contradict is reported after the exact build', async () => {
  const repo = await warm({ ...FILES, 'lib/C.v': `${base()}${UNIVERSES} Definition k := 0.` });
  repo.write('lib/C.v', `${base()}${UNIVERSES} Definition k : V := U.`);
  const { status } = await repo.call('insert_tactic', { file: 'app/A.v', name: 'a', tactic: 'pose (V : U).' });
  expect(status).toBe('ok');
  repo.release();
  await repo.hear(/accepted on trust, and Rocq refuses it[^]*niverse/);
});

test.for([
  ['0', '(U : V)', 'fails'],
  ['(U : V)', '0', 'changes'],
])('such a tactic is tried only against the exact build, once %s has become %s', async ([before, after, outcome]) => {
  const text = (value) => `${base()}${UNIVERSES} Definition k := ${value}.`;
  const repo = await warm({ ...FILES, 'lib/C.v': text(before) });
  repo.write('lib/C.v', text(after));
  const tried = repo.step('pose (V : U)');
  setTimeout(repo.release, 1500);
  const { text: reply, unchecked } = await tried;
  expect([reply.includes('niverse inconsistency'), unchecked]).toEqual([outcome === 'fails', undefined]);
});

describe('interfaces are built first', () => {
  const ADDS = 'Lemma adds : b0 + 0 = b0. Proof. reflexivity. Qed.';
  const INSTANCE = 'Class K := k : nat. #[export] Instance i : K := o.';
  test.for([
    ['for a hint', { after: `Definition b0 := 1. ${ADDS} #[export] Hint Resolve adds : core.` }, 'auto'],
    [
      'for an instance',
      { before: 'Class K := k : nat.', after: 'Class K := k : nat. #[export] Instance i : K := 2.' },
      'assert (k = 2); cbv',
    ],
    [
      'for a module that includes the library',
      {
        after: HELPER,
        files: {
          'lib/B.v': lines('From Lib Require Export C.', 'Definition b := c.', 'Module Y. Include Lib.C. End Y.'),
        },
      },
      typeOf('Y.helper'),
    ],
    ['for a search that would find what has gone', { before: HELPER, after: '' }, 'Search c'],
    ['to say where a new name comes from', { after: HELPER }, 'Locate helper'],
    [
      'for what abstract had declared',
      { before: 'Lemma h : True. abstract exact I. Defined.', after: 'Lemma h : True. exact I. Defined.' },
      typeOf('h_subproof'),
    ],
    [
      'for a definition with a variable that nothing uses',
      { after: 'Definition D := forall Hz : c = 1, True.' },
      'assert D by (unfold D; intros; exact ((fun _ => I) Hz))',
    ],
    [
      'for a lemma with such a variable',
      { after: 'Lemma by_cases (P : Prop) : (forall Hz : c = 1, P) -> P. Proof. auto. Qed.' },
      'apply by_cases; intros; revert Hz',
    ],
    [
      'to print a new name that a variable hides',
      { after: 'Definition k := 2. Definition j := k + 1.' },
      'assert (forall k : nat, j = k); [intro; unfold j|]',
    ],
    ['for a notation', { after: 'Notation "#1" := c.' }, 'idtac'],
    ['for a name that shadows another', { after: 'Definition pred := 7.' }, typeOf('pred')],
    [
      'for a polymorphic lemma that is used',
      { after: 'Polymorphic Lemma p (A : Type) : True. Proof. auto. Qed.' },
      'pose p@{Set}',
    ],
    ['for a lemma in a module that is used', { after: `Module M. ${HELPER} End M.` }, 'rewrite M.helper'],
    [
      'for a tactic that names what rests on a change',
      { before: 'Definition o := 1. Definition p := o.', after: 'Definition o := 2. Definition p := o.' },
      'assert (p = 2); cbv',
    ],
    [
      'for a change that reaches the goal through an instance',
      { before: `Definition o := 1. ${INSTANCE}`, after: `Definition o := 2. ${INSTANCE}` },
      'assert (k = 2); cbv',
    ],
    [
      'for a new name that a file in between spells',
      {
        after: 'Definition pred (n : nat) := 7.',
        files: { 'lib/B.v': lines('From Lib Require Export C.', 'Definition b := pred 2.') },
      },
      'cbv',
    ],
    [
      'for an import that takes only some names',
      { after: HELPER, files: { 'lib/B.v': lines('From Lib Require C.', 'Export C(c, fact).', 'Definition b := c.') } },
      'rewrite helper',
    ],
  ])('%s', async ([, edit, tactic]) => {
    expect((await afterEdit(edit, [tactic]))[0]).toBe(false);
  });
});

test('a new name that an anonymous binder below it had takes the slow way', async () => {
  const before = 'Class K := k : nat. Section s. Context `{K}. Definition j := k. End s.';
  expect(await afterEdit({ before, after: `Definition H := 0. ${before}` }, ['pose (j (H := 1))'])).toEqual([
    false,
    'fails',
  ]);
});

test('of two libraries that gain the same name, the one that is imported last gives it', async () => {
  const repo = await warm({ ...FILES, 'app/A.v': FILES['app/A.v'].replace('Import B.', 'Import B C.') });
  repo.write('lib/C.v', `${base()}Definition fresh := 1.`);
  repo.write('lib/B.v', `${FILES['lib/B.v']}Definition fresh := 2.`);
  expect(conclusions((await repo.step('assert (fresh = 0); cbv')).goals)[0]).toBe('1 = 0');
});

test('a proof that was closed on trust is taken back if the exact build breaks a lemma that it uses', async () => {
  const library = (script) =>
    `${base()}Definition f (A : Type) (a : A) := 0. Definition g (A : Type) (a : A) := 0. Goal True. ${script} exact I. Qed.`;
  const app = FILES['app/A.v'].replace('Lemma a', 'Lemma t : b = c. Proof. pose (f _ g). reflexivity. Qed.\nLemma a');
  const repo = await warm({ ...FILES, 'lib/C.v': library(''), 'app/A.v': app });
  repo.write('lib/C.v', library('pose (g _ f).'));
  expect((await repo.call('insert_tactic', { name: 'a', tactic: 'exact t.' })).closed).toBe(true);
  repo.release();
  await repo.hear(/a in .* is not confirmed: It rests on proofs that fail: t\./);
});

test('a definition that has changed is not served from the old library after a token', async () => {
  const library = (value) => `${base()}Definition k := ${value}. Notation "''I_' n" := (S n) (at level 0).`;
  const repo = await warm({ ...FILES, 'lib/C.v': library(1) });
  repo.write('lib/C.v', library(2));
  expect(conclusions((await repo.step("assert ('I_k = 0); cbv")).goals)[0]).toMatch(/^(?:3|'I_ ?\(?2\)?) = 0$/);
});
