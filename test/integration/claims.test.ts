// claim_proof divides the open proofs among the servers and worktrees of a repository.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { commit, expectOk, git } from '../support/builds';
import { lines, tree } from '../support/project';
import { machine } from '../support/sharing';

const open = (name, claim) => `Lemma ${name} : ${claim}.\nProof.\nAdmitted.`;
const FILES = {
  _CoqProject: '-Q . P\n',
  'A.v': lines(open('lonely', '1 = 1'), open('needed', '2 = 2'), 'Lemma user : 2 = 2. Proof. exact needed. Qed.'),
};

/** Servers on a checkout and on that many worktrees of it. */
async function team(worktrees, files = FILES, options = {}) {
  const [{ serve }, main] = [machine(), tree(files)];
  commit(main.root);
  const others = Array.from({ length: worktrees }, () => tree());
  for (const { root } of others) git(main.root, 'worktree', 'add', '-q', '--detach', root);
  return Promise.all([main, ...others].map((folder) => serve(folder, options)));
}

const claim = (server, args = {}) => server.call('claim_proof', args);
const finish = (server, name) => expectOk(server, 'insert_tactic', { file: 'A.v', name, tactic: 'reflexivity.' });

test('the proof that unblocks most goes first, with its goal, and no proof goes twice', async () => {
  const [one, other] = await team(1);
  expect(await claim(one)).toMatchObject({
    status: 'ok',
    file: one.path('A.v'),
    name: 'needed',
    admits: [{ conclusion: '2 = 2' }],
  });
  expect(await claim(other, { name: 'needed' })).toMatchObject({
    status: 'rejected',
    summary: `needed is claimed by server ${one.pid} in ${one.root}.`,
  });
  expect(await claim(other)).toMatchObject({ name: 'lonely' });
  expect(await claim(one)).toMatchObject({ status: 'rejected', summary: 'No open proof is free: 2 claimed.' });
  const { proofs } = await one.call('list_admits');
  expect(proofs.map((each) => each.claimed_by)).toEqual([`server ${other.pid} in ${other.root}`, 'you']);
});

test('servers that ask at once get different proofs', async () => {
  const names = [...'abcdef'];
  const servers = await team(2, { _CoqProject: '-Q . P\n', 'A.v': lines(...names.map((name) => open(name, 'True'))) });
  const results = await Promise.all([...servers, ...servers].map((server) => claim(server)));
  expect(results.map(({ name }) => name).sort()).toEqual(names);
});

test('a claim ends on release, and with its server', async () => {
  const [one, other] = await team(1);
  await claim(one);
  expect((await claim(one, { release: true })).summary).toBe('Released needed.');
  expect((await claim(other)).name).toBe('needed');
  process.kill(other.pid, 'SIGKILL');
  await expect.poll(async () => (await claim(one, { name: 'needed' })).status).toBe('ok');
});

test('it lapses when its holder is idle', async () => {
  const [one, other] = await team(1, FILES, { flags: ['--claim-timeout', '1'] });
  await claim(one);
  await sleep(1100);
  expect((await one.call('server_status')).notices.join()).toContain('no longer hold needed');
  expect((await claim(other)).name).toBe('needed');
});

test('one that another worktree has finished is passed over, even under a new name', async () => {
  const [one, other] = await team(1);
  await claim(one);
  await finish(one, 'needed');
  await expectOk(other, 'rename_symbol', { file: 'A.v', symbol: 'needed', new_name: 'wanted' });
  expect(await claim(other)).toMatchObject({
    name: 'lonely',
    finished_elsewhere: [{ file: one.path('A.v'), name: 'needed' }],
  });
  expect((await claim(other, { name: 'wanted' })).summary).toBe(`wanted is already finished in ${one.path('A.v')}.`);
});

test('a claim holds through a rename', async () => {
  const [one, other] = await team(1);
  await claim(one);
  await expectOk(other, 'rename_symbol', { file: 'A.v', symbol: 'needed', new_name: 'wanted' });
  expect((await claim(other, { name: 'wanted' })).status).toBe('rejected');
});

test('a proof that only claims to be finished there, or that has been opened again here, is handed out', async () => {
  const [one, other] = await team(1);
  other.write('A.v', FILES['A.v'].replace('Admitted.', 'Qed.'));
  await expectOk(one, 'reset_proof', { file: 'A.v', name: 'user' });
  const names = [await claim(one), await claim(one), await claim(one)].map(({ name }) => name);
  expect(names).toEqual(['needed', 'user', 'lonely']);
});

test("an edit to another's proof is made, with a notice", async () => {
  const [one, other] = await team(1);
  await claim(one);
  expect((await finish(other, 'lonely')).text).not.toContain('claimed');
  expect(await finish(other, 'needed')).toMatchObject({
    closed: true,
    notices: [expect.stringContaining(`claimed by server ${one.pid}`)],
  });
});

test('a broken proof can be claimed by name, and a sound one cannot', async () => {
  const [one] = await team(0, {
    'A.v': lines('Lemma a : True. Proof. exact 0. Qed.', 'Lemma b : True. Proof. exact I. Qed.'),
  });
  expect(await claim(one, { name: 'a' })).toMatchObject({ status: 'ok', admits: [{ broken: expect.any(String) }] });
  expect((await claim(one, { name: 'b' })).error.message).toContain('already closed');
});

test("a `Qed` that Rocq refuses does not end its holder's claim", async () => {
  const [one, other] = await team(1);
  await claim(one);
  await one.call('edit_file', {
    file: 'A.v',
    content: FILES['A.v'].replace('2 = 2.\nProof.\nAdmitted.', '2 = 2. exact 0. Qed.'),
  });
  expect((await claim(other, { name: 'needed' })).summary).toContain('is claimed by');
});

test('a proof counts as finished elsewhere under any renames, and under no other definition or hypothesis', async () => {
  const text = (name, value, more, proof) => ({
    'B.v': lines(`Definition ${name} := ${value}.`),
    'A.v': lines('Require Import P.B.', 'Section k.', more, `Lemma a : ${name} = 0.`, proof, 'End k.'),
  });
  const [one, other] = await team(1, { _CoqProject: '-Q . P\n', ...text('k', '0 + 0', '', 'Admitted.') });
  const statusAfter = async (files) => {
    for (const [name, bytes] of Object.entries(files)) other.write(name, bytes);
    const { status } = await claim(one);
    await claim(one, { release: true });
    return status;
  };
  expect(await statusAfter(text('kk', '0 + 0', '', 'reflexivity. Qed.'))).toBe('rejected');
  expect(await statusAfter(text('k', '0', '', 'reflexivity. Qed.'))).toBe('ok');
  expect(await statusAfter(text('k', '0 + 0', 'Hypothesis H : False.', 'destruct H. Qed.'))).toBe('ok');
  expect(await statusAfter(text('k', '0 + 0', 'Notation "x = y" := (x <= y) : type_scope.', 'auto. Qed.'))).toBe('ok');
  const proved = text('k', '0 + 0', '', 'reflexivity. Qed.');
  const elsewhere = { 'C.v': 'Definition k := 0.\n', 'A.v': proved['A.v'].replace('P.B', 'P.C') };
  expect(await statusAfter({ ...proved, ...elsewhere })).toBe('ok');
  expect(await statusAfter({ 'A.v': `Require Import Lia.\n${proved['A.v']}` })).toBe('rejected');
});

test('proofs without names are claimed one by one', async () => {
  const [one, other] = await team(1, { 'A.v': lines('Goal 3 = 3.', 'Admitted.', 'Goal 4 = 4.', 'Admitted.') });
  expect([(await claim(one)).line, (await claim(other)).line]).toEqual([1, 3]);
  const { proofs } = await one.call('list_admits');
  expect(proofs.map((each) => each.claimed_by)).toEqual(['you', `server ${other.pid} in ${other.root}`]);
});

test('a file whose import fails is passed over', async () => {
  const [one] = await team(0, {
    _CoqProject: '-Q . P\n',
    'A.v': lines('<<<<<<< ours', 'Definition a := 1.', '=======', '>>>>>>> theirs'),
    'B.v': lines('Require P.A.', open('b', 'True'), 'Definition c := b.'),
    'D.v': lines(open('d', 'True')),
  });
  expect(await claim(one)).toMatchObject({ status: 'ok', name: 'd' });
});

test('a proof with no goal left says how to close it', async () => {
  const [one] = await team(0, { 'A.v': lines('Lemma a : True.', 'Proof.', '  exact I.', 'Admitted.') });
  expect((await claim(one)).summary).toContain('insert_tactic with `Qed.`');
  expect((await one.call('insert_tactic', { file: 'A.v', name: 'a', tactic: 'Qed.' })).closed).toBe(true);
});

test('of two proofs with one script in another worktree, the one that fails there is handed out', async () => {
  const text = lines(open('p', '1 = 1'), open('q', '1 = 2'));
  const [one, other] = await team(1, { 'A.v': text });
  other.write('A.v', text.replaceAll('Admitted.', 'auto. Qed.'));
  expect(await claim(one)).toMatchObject({ name: 'q', finished_elsewhere: [{ name: 'p' }] });
});

test('another instance makes another statement, and one more import does not', async () => {
  const text = (value, more, proof) =>
    lines('Class C := c : nat.', `#[export] Instance i : C := ${value}.`, more, 'Lemma a : c = 2.', proof);
  const [one, other] = await team(1, { 'A.v': text('1 + 1', '', 'Admitted.') });
  other.write('A.v', text('1 + 1', 'Require List. Import List.ListNotations.', 'reflexivity. Qed.'));
  expect((await claim(one)).status).toBe('rejected');
  other.write('A.v', text('2', '', 'reflexivity. Qed.'));
  expect((await claim(one)).status).toBe('ok');
});

test('an import of another module makes another statement', async () => {
  const modules = ['Module M. Definition k := 1. End M.', 'Module N. Definition k := 2. End N.'];
  const text = (name, proof) => lines(...modules, `Import ${name}.`, 'Lemma a : k = 2.', proof);
  const [one, other] = await team(1, { 'A.v': text('M', 'Admitted.') });
  other.write('A.v', text('N', 'reflexivity. Qed.'));
  expect((await claim(one)).status).toBe('ok');
});

test.for([
  ['a field more in its module type', ['n : nat.', 'n : nat. Parameter z : n = 0.'], 'exact X.z.', 'ok'],
  ['another module type', ['(X : T)', '(X : U)'], 'exact X.z.', 'ok'],
  [
    'a helper more',
    ['Lemma a', 'Definition h := 0.\nLemma help : X.n = 0. Admitted.\nLemma a'],
    'exact help.',
    'rejected',
  ],
])("a functor's lemma that another worktree has proved with %s", async ([, edit, script, status]) => {
  const text = lines(
    'Module Type T. Parameter n : nat. End T.',
    'Module Type U. Parameter n : nat. Parameter z : n = 0. End U.',
    'Module F (X : T).',
    'Lemma a : X.n = 0.',
    'Admitted.',
    'End F.',
  );
  const [one, other] = await team(1, { 'A.v': text });
  other.write('A.v', text.replace('Admitted.', `${script} Qed.`).replace(...edit));
  expect((await claim(one)).status).toBe(status);
});

test('another argument of a functor makes another statement', async () => {
  const text = (value, proof) =>
    lines(
      'Module Type T. Parameter n : nat. End T.',
      `Module A. Definition n := ${value}. End A.`,
      'Module Z. Definition n := 0. End Z.',
      'Module F (X : T). Definition d := X.n. End F.',
      'Module M := F A.',
      'Lemma a : M.d = 2.',
      proof,
    );
  const [one, other] = await team(1, { 'A.v': text(1, 'Admitted.') });
  other.write('A.v', text(2, 'reflexivity. Qed.'));
  expect((await claim(one)).status).toBe('ok');
});

test('a proof that its holder moves and finishes is free of the claim, and finished under any name', async () => {
  const [one, other] = await team(2, { 'A.v': 'Lemma x n : n + 0 = n. Admitted.\n', 'B.v': '' });
  await claim(one);
  one.write('A.v', '');
  one.write('B.v', 'Lemma x n : n + 0 = n. auto. Qed.\n');
  await one.call('check_file', { file: 'B.v' });
  expect((await other.call('list_admits')).proofs[0].claimed_by).toBeUndefined();
  one.write('B.v', 'Lemma y n : n + 0 = n. auto. Qed.\n');
  expect(await claim(other)).toMatchObject({ status: 'rejected', finished_elsewhere: [{ name: 'y' }] });
});
