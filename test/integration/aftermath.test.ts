// An edit says what else it has cost, and leaves nothing behind.
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { expectOk } from '../support/builds';
import { lines, project } from '../support/project';

const VALUE = lines(
  'Lemma d : {n : nat | n = n}.',
  'Proof.',
  '  now exists 1.',
  'Defined.',
  'Lemma u : proj1_sig d = 1. auto. Qed.',
);
const SIGNATURE = lines(
  'Module Type T.',
  'Lemma x : True. Admitted.',
  'End T.',
  'Module M <: T. Lemma x : True. Admitted. End M.',
);
const HELPER = { name: 'plus_n_O', statement: 'True', proof: 'exact I.', before: 'x' };

test.for([
  ['gives a value another body', VALUE, 'insert_tactic', { name: 'd', body: true, tactic: 'now exists 2.' }, 5],
  ['admits a value', VALUE, 'reset_proof', { name: 'd' }, 4],
  ['adds a field to a module type', SIGNATURE, 'add_lemma', { ...HELPER, before: 'T.x' }, 9],
  ['shadows a lemma', 'Lemma x n : n = n + 0. apply plus_n_O. Qed.', 'add_lemma', HELPER, 6],
])('an edit that %s names what it breaks below', async ([, text, tool, args, line]) => {
  const repo = await project({ 'A.v': text });
  const { notices } = await expectOk(repo, tool, { file: 'A.v', ...args });
  expect(notices).toEqual([expect.stringMatching(new RegExp(`breaks what follows.*A\\.v:${line}:`))]);
  expect(repo.coqc('A.v').stderr).toContain(`line ${line},`);
});

test('an error that was there before is not blamed on the edit', async () => {
  const repo = await project({ 'A.v': `${VALUE}Check nope.` });
  const result = await expectOk(repo, 'insert_tactic', {
    file: 'A.v',
    name: 'd',
    body: true,
    tactic: 'exists 1; auto.',
  });
  expect(result.notices).toBeUndefined();
});

test('obligations and anonymous proofs count as reopened, and a lemma with another name does not', async () => {
  const text = (ending, name) =>
    `From Coq Require Import Program. Obligation Tactic := idtac. Lemma ${name} : True. auto. Qed. Goal True. auto. ${ending}.
     Program Definition q : {n | n = 1} := 1. Next Obligation. reflexivity. ${ending}.`.replace(
      'Obligation Tactic',
      '#[local] $&',
    );
  const repo = await project({ 'A.v': text('Qed', 'a') });
  const { reopened } = await expectOk(repo, 'edit_file', { file: 'A.v', content: text('Admitted', 'b') });
  expect(reopened).toEqual(['(Goal)', 'obligation of q']);
});

test('an undo names the importers again', async () => {
  const repo = await project({ _CoqProject: '-Q . P', 'A.v': 'Definition a := 1.', 'B.v': 'Require Import P.A.' });
  await expectOk(repo, 'add_lemma', { file: 'A.v', name: 'h', statement: 'True' });
  repo.write('B.v', 'Require Import P.A. Check h.');
  expect((await expectOk(repo, 'undo_step', { file: 'A.v' })).text).toMatch(/makes \S+B\.v stale/);
});

test('the creation of a file is undone although another has been listed below it', async () => {
  const repo = await project({ _CoqProject: lines('-Q . P', 'A.v'), 'A.v': '' });
  for (const file of ['N.v', 'O.v']) await expectOk(repo, 'edit_file', { file, content: 'Check 0.' });
  await expectOk(repo, 'undo_step', { file: 'N.v' });
  expect(repo.read('_CoqProject')).toBe(lines('-Q . P', 'A.v', 'O.v'));
});

test('check_project removes what a power cut has left of a write', async () => {
  const repo = await project({ 'A.v': '', '.A.v.quarry-lock': '', '.A.v.quarry-new': 'Check 0.' });
  await expectOk(repo, 'check_project');
  expect(readdirSync(repo.root).filter((name) => name.includes('quarry'))).toEqual([]);
});

test('close_admits takes the workspace by default, and names a lemma that stays admitted with no goal', async () => {
  const repo = await project({
    'A.v': 'Lemma a : True. Admitted. Lemma b : 1 = 2. exact_no_check (eq_refl 1). Admitted.',
  });
  const { solved, text } = await expectOk(repo, 'close_admits');
  expect([solved.length, text]).toEqual([1, expect.stringContaining('b has no goal left and is still admitted')]);
});
