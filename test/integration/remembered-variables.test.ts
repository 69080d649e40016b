// What an exact build has shown of a section's proofs lets later calls skip them.
import { existsSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { expectOk } from '../support/builds';
import { conclusions, lines, tree } from '../support/project';
import { machine } from '../support/sharing';

/** `traced` leaves a mark whenever it really runs. */
const library = (folder, first = 'reflexivity.') =>
  lines(
    'Section s.',
    'Variables (a b é : nat).',
    'Hypothesis H : a = b.',
    'Let next := S é.',
    `Lemma first : a = a. Proof. ${first} Qed.`,
    'Lemma second : a = a. Proof. exact first. Qed.',
    `Lemma traced : b = a. Proof. Redirect "${folder}/mark" Show. pose proof (eq_refl next). auto. Qed.`,
    'End s.',
    'Lemma goal : True.',
    'Proof.',
    'Admitted.',
  );
const TYPES = ['second', 'traced'].map((name) => `let t := type of ${name} in assert t`);
const EXACT = ['forall a : nat, a = a', 'forall a b : nat, nat -> a = b -> b = a'];

async function afterBuild() {
  const [here, marks] = [machine(), tree()];
  const folder = tree({ _CoqProject: '-Q . P\n', 'A.v': library(marks.root) });
  await here.check(folder);
  rmSync(marks.path('mark.out'));
  const repo = await here.serve(folder);
  const types = async () => {
    const { attempts } = await expectOk(repo, 'try_step', { file: 'A.v', name: 'goal', tactic: TYPES });
    return attempts.map(({ goals }) => conclusions(goals)[0]);
  };
  return { ...repo, marks, types, hasRun: () => existsSync(marks.path('mark.out')) };
}

test('a new server skips them, and they keep their types', async () => {
  const repo = await afterBuild();
  expect([await repo.types(), repo.hasRun()]).toEqual([EXACT, false]);
});

test('after an edit to one, it and its users run, and the others do not', async () => {
  const repo = await afterBuild();
  await repo.types();
  repo.write('A.v', library(repo.marks.root, 'exact ((fun _ => eq_refl) H).'));
  expect([await repo.types(), repo.hasRun()]).toEqual([['forall a b : nat, a = b -> a = a', EXACT[1]], false]);
});

test('after a new hint they all run', async () => {
  const repo = await afterBuild();
  repo.write('A.v', `#[local] Hint Resolve I : core.\n${library(repo.marks.root)}`);
  expect([await repo.types(), repo.hasRun()]).toEqual([EXACT, true]);
});

test('a build of interfaces skips them too', async () => {
  const [here, marks] = [machine(), tree()];
  const files = { _CoqProject: '-Q . P\n', 'A.v': library(marks.root), 'B.v': 'Require Import P.A.\n' };
  await here.check(tree(files));
  rmSync(marks.path('mark.out'));
  here.hold();
  const repo = await here.serve(tree({ ...files, 'A.v': `${files['A.v']}Definition more := 1.\n` }), {
    flags: ['--build-wait', '0.1'],
  });
  const { output } = await expectOk(repo, 'inspect_term', { file: 'B.v', term: 'traced' });
  expect([output.replace(/\s+/g, ' '), here.interfaces()]).toEqual([`traced : ${EXACT[1]}`, ['A.v']]);
  expect(existsSync(marks.path('mark.out'))).toBe(false);
});

describe('a lemma that a change upstream has broken', () => {
  const FILES = {
    _CoqProject: '-Q . T\n',
    'Z.v': 'Lemma flip (a b : nat) : a = b -> b = a. Proof. auto. Qed.\n',
    'A.v': lines(
      'Require Import T.Z.',
      'Section s.',
      'Variables x y : nat.',
      'Hypotheses (h : x = y) (unused : y = 0).',
      'Lemma l : y = x.',
      'Proof. apply flip. assumption. Qed.',
      'End s.',
    ),
    'C.v': lines(
      'Require Import T.A.',
      'Lemma g a b : a = b -> b = a :> nat.',
      'Proof. intro H. apply l. exact H. Qed.',
    ),
  };
  async function broken(isBuilt) {
    const [here, folder] = [machine(), tree(FILES)];
    if (isBuilt) await here.check(folder);
    folder.write('Z.v', '');
    return here.serve(folder);
  }

  test('keeps the variables that it took, in checks and in proving calls', async () => {
    const repo = await broken(true);
    expect((await repo.call('check_project', { past_broken: true })).proofs.map(({ name }) => name)).toEqual(['l']);
    expect(await repo.call('focus_proof', { file: 'C.v', name: 'g', past_broken: true })).toMatchObject({
      closed: true,
    });
  });

  test('has no user in another file mended to fit a guess', async () => {
    const repo = await broken(false);
    repo.write('A.v', FILES['A.v'].replace('apply flip. assumption.', 'fail.'));
    const { text } = await repo.call('repair_proofs', { file: 'C.v' });
    expect([repo.read('C.v'), text]).toEqual([FILES['C.v'], expect.stringContaining('While the proof of l fails')]);
  });

  test('is named beside the error of such a user, which draws no suggestion', async () => {
    const repo = await broken(false);
    repo.write('A.v', FILES['A.v'].replace('apply flip. assumption.', 'fail.'));
    const checked = await repo.call('check_project', { past_broken: true });
    const edited = await repo.call('edit_file', {
      file: 'C.v',
      find: 'intro H',
      replace: 'intros H',
      past_broken: true,
    });
    for (const { text } of [checked, edited]) expect(text).toMatch(/C\.v:3.*While the proof of l fails/s);
    expect(edited.text).not.toContain('closed by');
  });
});

test('a proof that the rename of its hypothesis has broken still takes that', async () => {
  const section = (name) =>
    `Section s. Variable n : nat. Hypothesis ${name} : n = 0. Lemma k : n + 0 = n. Proof. rewrite H. trivial. Qed. End s.`;
  const user = 'Require Import P.A. Lemma g : 0 + 0 = 0. Proof. exact (k 0 eq_refl). Qed.';
  const [here, folder] = [machine(), tree({ _CoqProject: '-Q . P\n', 'A.v': section('H'), 'B.v': user })];
  await here.check(folder);
  const repo = await here.serve(folder);
  repo.write('A.v', section('Hn'));
  const { proofs } = await repo.call('check_project', { past_broken: true });
  expect(proofs.map(({ name }) => name)).toEqual(['k']);
});
