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
  [
    'takes the name of a scheme',
    'Lemma x : True. Admitted.\nInductive t := c.',
    'add_lemma',
    { ...HELPER, name: 't_ind' },
    7,
  ],
  [
    'orders two universes',
    'Definition U := Type. Definition V := Type.\nLemma x : True.\nAdmitted.\nDefinition v : U := V.',
    'insert_tactic',
    { name: 'x', tactic: 'pose (U : V). exact I.' },
    6,
  ],
  [
    'bounds its own Type',
    'Definition U := Type.\nLemma x (A : Type) : True.\nAdmitted.\nDefinition v := x U.',
    'insert_tactic',
    { name: 'x', tactic: 'pose (A : U). exact I.' },
    6,
  ],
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

test('an undo names the importers that have come to use what it removes', async () => {
  const repo = await project({ _CoqProject: '-Q . P', 'A.v': 'Definition a := 1.', 'B.v': 'Require Import P.A.' });
  await expectOk(repo, 'add_lemma', { file: 'A.v', name: 'h', statement: 'True' });
  repo.write('B.v', 'Require Import P.A. Check h.');
  expect((await expectOk(repo, 'undo_step', { file: 'A.v' })).text).toMatch(/may break \S*B\.v/);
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

const TWO = {
  _CoqProject: '-Q . P',
  'A.v': 'Lemma a : True. auto. Qed.',
  'B.v': lines('Require Import P.A. Check a.', '', '(* end *)'),
};

test('delete_lemma names the partner of a mutual lemma, and the files that use it', async () => {
  const mutual = 'Lemma a (n : nat) : True with b (n : nat) : True. Proof. all: exact I. Qed.';
  const { reopened, text } = await expectOk(await project({ ...TWO, 'A.v': mutual }), 'delete_lemma', {
    file: 'A.v',
    name: 'a',
  });
  expect([reopened, text]).toEqual([['b'], expect.stringMatching(/may break \S*B\.v/)]);
});

test('the undo of a rename reports a use that another has added since', async () => {
  const repo = await project(TWO);
  await expectOk(repo, 'rename_symbol', { file: 'A.v', symbol: 'a', new_name: 'z' });
  repo.write('B.v', `${repo.read('B.v')}Check z.`);
  expect((await repo.call('undo_step', { file: 'A.v' })).diagnostics).toMatchObject([
    { file: repo.path('B.v'), line: 4 },
  ]);
});

test('the undo of a creation names the importers, and takes the compiled files along', async () => {
  const repo = await project({ _CoqProject: '-Q . P' });
  await expectOk(repo, 'edit_file', { file: 'N.v', content: 'Check 0.' });
  repo.write('C.v', 'Require P.N.');
  await expectOk(repo, 'check_file', { file: 'C.v' });
  expect((await expectOk(repo, 'undo_step', { file: 'N.v' })).text).toMatch(/may break \S*C\.v/);
  expect(readdirSync(repo.root)).toEqual(['C.v', '_CoqProject']);
});

const open = (name) => `Lemma ${name} : True.\nProof.\nAdmitted.\n\n`;
const proved = (name, script) => open(name).replace('Admitted.', `${script}\nQed.`);

test("another's proof stays with its lemma when a whole file puts the lemmas in another order", async () => {
  const repo = await project({ 'A.v': open('x') + open('y') });
  await repo.call('check_file', { file: 'A.v' });
  repo.write('A.v', proved('x', 'auto.') + open('y'));
  await expectOk(repo, 'edit_file', { file: 'A.v', content: open('y') + open('x') });
  expect(repo.read('A.v')).toBe(open('y') + proved('x', 'auto.'));
});

test('a proof that both have changed is one conflict', async () => {
  const repo = await project({ 'A.v': proved('w', 'auto.') + open('x') });
  await repo.call('check_file', { file: 'A.v' });
  repo.write('A.v', proved('w', 'auto.') + proved('x', 'trivial.'));
  const edit = { file: 'A.v', content: proved('w', 'auto.') + proved('x', 'idtac.\nexact I.') };
  expect((await repo.call('edit_file', edit)).text).toMatch(/edit_conflict.*\nLine 6 now starts:\nLemma x/);
  await expectOk(repo, 'edit_file', edit);
  expect(repo.read('A.v')).toBe(edit.content);
});

test('a proof that an edit has dropped is named although the check fails', async () => {
  const repo = await project({ _CoqProject: '-Q . P -arg -no-such-flag', 'A.v': proved('x', 'auto.') });
  const result = await repo.call('edit_file', { file: 'A.v', content: 'Check 0.' });
  expect(result).toMatchObject({
    written: true,
    reopened: ['x'],
    summary: expect.stringContaining('do not repeat the edit'),
  });
});

test('a rename leaves a project alone that has the same logical name, and lacks the file', async () => {
  const user = 'Require Import P.A. Check a.';
  const repo = await project({
    'one/_CoqProject': '-Q . P',
    'one/A.v': TWO['A.v'],
    'two/_CoqProject': '-Q . P',
    'two/B.v': user,
  });
  await expectOk(repo, 'rename_symbol', { file: 'one/A.v', symbol: 'a', new_name: 'z' });
  expect(repo.read('two/B.v')).toBe(user);
});

test('a first write over a file that exists names all that it drops', async () => {
  const repo = await project({ 'A.v': 'Definition d := 0. Lemma a : True. auto. Qed.' });
  const { reopened, text } = await expectOk(repo, 'edit_file', {
    file: 'A.v',
    content: 'Lemma b : True. exact I. Qed.',
  });
  expect([reopened, text]).toEqual([['a'], expect.stringContaining('no longer declares or proves d, a as it did.')]);
});

test('a file whose name is no identifier is not listed', async () => {
  const repo = await project({ _CoqProject: lines('-Q . P', 'A.v'), 'A.v': '' });
  await repo.call('edit_file', { file: 'my notes.v', content: 'Check 0.' });
  expect(repo.read('_CoqProject')).toBe(lines('-Q . P', 'A.v'));
});

test('each edit that may break an importer says so, and no other does', async () => {
  const repo = await project({
    _CoqProject: '-Q . P',
    'A.v': lines('Definition k : nat. exact 1. Defined.', 'Lemma l : k = k. auto. Qed.'),
    'B.v': 'Require Import P.A. Check l.',
    'C.v': 'Require Import P.A.',
  });
  const exposedBy = async (tool, args) =>
    /may break (.*)\. check/.exec((await repo.call(tool, { file: 'A.v', ...args })).text)?.[1];
  expect(await exposedBy('add_lemma', { name: 'h', statement: 'True' })).toBeUndefined();
  expect(await exposedBy('edit_file', { find: 'auto', replace: 'easy' })).toBeUndefined();
  expect(await exposedBy('insert_tactic', { name: 'k', body: true, tactic: 'exact 2.' })).toBe('B.v, C.v');
  expect(await exposedBy('edit_file', { find: 'Lemma l', replace: 'Lemma m' })).toBe('B.v');
});

test('an undo that removes a file names the importers that others have given it', async () => {
  const repo = await project({ _CoqProject: '-Q . P', 'A.v': 'Definition f := 1.' });
  await expectOk(repo, 'move_declaration', { file: 'A.v', name: 'f', to: 'N.v' });
  repo.write('D.v', 'Require Import P.N.');
  expect((await repo.call('undo_step', { file: 'A.v' })).text).toContain('may break D.v');
});

test('a first whole-file write lists a finished lemma whose name it gives to another statement', async () => {
  const repo = await project({ 'A.v': 'Lemma helper : 5 + 5 = 10. auto. Qed.' });
  const { reopened } = await repo.call('edit_file', { file: 'A.v', content: 'Lemma helper : True. auto. Qed.' });
  expect(reopened).toEqual(['helper']);
});

const ORDERING = 'pose (U : V). exact I.';
test.for([
  ['a proof that orders universes', 'insert_tactic', { file: 'A.v', name: 'a', tactic: ORDERING }],
  ['a text edit that does so', 'edit_file', { file: 'A.v', find: 'Admitted.', replace: `${ORDERING} Qed.` }],
  ['a new file with the name of an installed one', 'edit_file', { file: 'List.v', content: 'Check 0.\n' }],
  ['a new file that makes an import ambiguous', 'edit_file', { file: 'sub/A.v', content: 'Check 0.\n' }],
  ['another load path', 'edit_file', { file: '_CoqProject', content: '-Q . Other\n' }],
])('%s is said to put an importer at risk', async ([, tool, args]) => {
  const repo = await project({
    _CoqProject: '-R . P\n',
    'A.v': lines('Definition U := Type. Definition V := Type.', 'Lemma a : True.', 'Proof.', 'Admitted.'),
    'B.v': lines('Require Import A List.', 'Check map.', 'Definition z : U := V.'),
  });
  await expectOk(repo, 'check_project', {});
  const { notices } = await expectOk(repo, tool, args);
  expect(notices).toEqual([expect.stringMatching(/may break .*B\.v/)]);
  expect((await repo.call('check_project', {})).status).toBe('rejected');
});

test('a plain proof, or a new file that an import was waiting for, puts none at risk', async () => {
  const repo = await project({ _CoqProject: '-R . P\n', 'B.v': 'Require Import A.\n' });
  const created = await expectOk(repo, 'edit_file', { file: 'A.v', content: 'Lemma a : True.\nAdmitted.\n' });
  const proved = await expectOk(repo, 'edit_file', { file: 'A.v', find: 'Admitted.', replace: 'auto. Qed.' });
  expect(created.text + proved.text).not.toContain('may break');
});

test.for([
  ['a definition', 'Definition helper := 0.\nLemma a : True.\nAdmitted.\n', 'helper', undefined],
  ['a term', 'Definition a : True := I.\n', 'a', ['a']],
  ['half a script', 'Lemma a : True.\nidtac.\nAdmitted.\n', 'a', undefined],
])(
  'a first whole-file write names %s that it drops, although the client has had a check',
  async ([, text, name, open]) => {
    const repo = await project({ 'A.v': text });
    await repo.call('check_file', { file: 'A.v' });
    const { text: reply, reopened } = await repo.call('edit_file', {
      file: 'A.v',
      content: 'Lemma a : True.\nAdmitted.\n',
    });
    expect([reply.includes(`declares or proves ${name} `), reopened]).toEqual([true, open]);
  },
);

test('an obligation counts as reopened although the same write finishes another', async () => {
  const text = (...ends) =>
    lines(
      'Require Import Program.Tactics.',
      'Program Definition p : nat * nat := (_, _).',
      ...ends.map((end) => `Next Obligation. ${end}`),
    );
  const [open, done] = ['Admitted.', 'exact 0. Qed.'];
  const repo = await project({ 'A.v': text(done, open) });
  expect((await repo.call('edit_file', { file: 'A.v', content: text(open, done) })).reopened).toEqual([
    'obligation of p',
  ]);
});
