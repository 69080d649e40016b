// A call that answered `pending` is repeated after the disk has changed.
import { expect, test, vi } from 'vitest';
import { commit } from '../support/builds';
import { lines, project } from '../support/project';

const OPEN = lines('Definition c := 1.', '', 'Lemma t : c = 1.', 'Proof.', 'Admitted.');
const INSERT = { file: 'A.v', name: 't', tactic: 'reflexivity.' };

/** A server that has written the insertion, and whose client has not heard so. */
async function unheard() {
  const server = await project({ 'A.v': OPEN }, { flags: ['--reply-within', '0.001'] });
  expect((await server.once('insert_tactic', INSERT)).status).toBe('pending');
  await vi.waitFor(() => expect(server.read('A.v')).toContain('Qed.'), 60_000);
  return server;
}

test('an edit that nothing has touched is handed over, and not made twice', async () => {
  const { call, read } = await unheard();
  const written = read('A.v');
  expect(await call('insert_tactic', INSERT)).toMatchObject({ status: 'ok', closed: true, written: true });
  expect(read('A.v')).toBe(written);
});

test('an edit that was undone is made again', async () => {
  const { call, read, expectCompiles } = await unheard();
  await call('undo_step', { file: 'A.v' });
  expect(read('A.v')).toBe(OPEN);
  expect(await call('insert_tactic', INSERT)).toMatchObject({ closed: true, written: true });
  expect(read('A.v')).toContain('reflexivity.\nQed.');
  expectCompiles('A.v');
});

test('an edit that a later change has broken is neither repeated nor called closed', async () => {
  const { call, read, write } = await unheard();
  const changed = read('A.v').replace(':= 1', ':= 2');
  write('A.v', changed);
  const result = await call('insert_tactic', INSERT);
  expect(result, result.text).toMatchObject({ status: 'rejected', closed: false });
  expect(result.diagnostics[0].message).toMatch(/Unable to unify/);
  expect(read('A.v')).toBe(changed);
});

test('a move that has created a file is handed over as it was made', async () => {
  const files = { _CoqProject: '-Q . P', 'A.v': 'Definition c := 1.' };
  const server = await project(files, { flags: ['--reply-within', '0.001'] });
  const move = { file: 'A.v', name: 'c', to: 'sub/B.v' };
  expect((await server.once('move_declaration', move)).status).toBe('pending');
  await vi.waitFor(() => expect(server.read('sub/B.v')).toContain('Definition c'), 60_000);
  const result = await server.call('move_declaration', move);
  expect(result.changed, result.text).toEqual([server.path('sub/B.v'), server.path('A.v')]);
});

test.for([
  ['rename_symbol', { file: 'A.v', symbol: 'c', new_name: 'd' }],
  ['review_changes', {}],
])('%s ends although its file is edited before each repeat', async ([tool, args]) => {
  const server = await project(
    { _CoqProject: '-Q . P', 'A.v': 'Definition c := 1.\n(* 0 *)\n' },
    { flags: ['--reply-within', '0.05'] },
  );
  commit(server.root);
  const other = await project({});
  let [result, count] = [{ status: 'pending' }, 0];
  while (result.status === 'pending' && count < 2000) {
    await other.call('edit_file', { file: server.path('A.v'), find: `(* ${count} *)`, replace: `(* ${++count} *)` });
    result = await server.once(tool, args);
  }
  expect([result.status, count > 1], result.text).toEqual(['ok', true]);
});

test('an edit that is collected after another still says what it has broken', async () => {
  const files = {
    _CoqProject: '-Q . P',
    'A.v': 'Lemma a : True. auto. Qed.\n\nCheck 0.\n\nCheck 1.\n',
    'B.v': 'Require P.A. Check A.a.',
  };
  const server = await project(files, { flags: ['--reply-within', '0.001'] });
  const deletion = { file: 'A.v', name: 'a' };
  expect((await server.once('delete_lemma', deletion)).status).toBe('pending');
  await vi.waitFor(() => expect(server.read('A.v')).not.toContain('Lemma'), 60_000);
  server.write('A.v', `${server.read('A.v')}Check 2.\n`);
  expect((await server.call('delete_lemma', deletion)).text).toMatch(/may break \S*B\.v/);
});

/** Repeats a call that has written `A.v` and ended unheard, after a change to that file. */
async function repeated(text, tool, args, isWritten, change) {
  const server = await project({ _CoqProject: '-Q . P', 'A.v': text }, { flags: ['--reply-within', '0.001'] });
  expect((await server.once(tool, args)).status).toBe('pending');
  await vi.waitFor(() => expect(server.read('A.v')).toMatch(isWritten), 60_000);
  await vi.waitFor(async () => expect((await server.call('server_status')).jobs ?? []).toEqual([]), 60_000);
  server.write('A.v', change(server.read('A.v')));
  return { ...server, result: await server.call(tool, args) };
}

test('of many proofs, one that a later change has broken is not called proved', async () => {
  const steps = ['a', 'b'].map((name) => ({ name, tactic: 'exact I.' }));
  const text = lines('Lemma a : True.', 'Admitted.', 'Lemma b : True.', 'Admitted.');
  const { result } = await repeated(text, 'insert_tactic', { file: 'A.v', steps }, /Qed[^]*Qed/, (now) =>
    now.replace('b : True', 'b : False'),
  );
  expect(result, result.text).toMatchObject({
    status: 'rejected',
    written: true,
    proofs: [
      { name: 'a', status: 'proved' },
      { name: 'b', status: 'failed' },
    ],
  });
});

test.for([
  ['close_admits', 'solved', 'Admitted.'],
  ['repair_proofs', 'repaired', 'Proof. assumption. Qed.'],
])('%s goes on with what is new, and tells of all that it has done', async ([tool, field, proof]) => {
  const lemma = (name) => lines(`Lemma ${name} : 1 = 1.`, proof);
  const { result, read, expectCompiles } = await repeated(
    lemma('a'),
    tool,
    {},
    /reflexivity/,
    (now) => now + lemma('b'),
  );
  expect(
    result[field].map((each) => each.proof),
    result.text,
  ).toEqual(['a', 'b']);
  expect(read('A.v')).not.toContain(proof);
  expectCompiles('A.v');
});

test('a proof that someone breaks while the same call works on another file is not called proved', async () => {
  const open = (name) => lines(`Lemma ${name} : True.`, 'Admitted.');
  const server = await project({ _CoqProject: '-Q . P', 'A.v': open('a'), 'B.v': open('b') });
  const steps = [
    { file: 'A.v', name: 'a', tactic: 'exact I.' },
    { file: 'B.v', name: 'b', tactic: 'try timeout 3 (repeat pose I). exact I.' },
  ];
  const answer = server.call('insert_tactic', { steps });
  await vi.waitFor(() => expect(server.read('A.v')).toContain('Qed.'), { timeout: 60_000, interval: 5 });
  server.write('A.v', server.read('A.v').replace('True', 'False'));
  expect(await answer).toMatchObject({ status: 'rejected', proofs: [{ status: 'failed' }, { status: 'proved' }] });
});

test('a rename of which a part has been taken back is not reported as made', async () => {
  const files = { _CoqProject: '-Q . P', 'A.v': 'Definition f := 1.', 'B.v': 'Require Import P.A. Check f.' };
  const server = await project(files, { flags: ['--reply-within', '0.001'] });
  const rename = { file: 'A.v', symbol: 'f', new_name: 'g' };
  expect((await server.once('rename_symbol', rename)).status).toBe('pending');
  await vi.waitFor(() => expect(server.read('B.v')).toContain('Check g'), 60_000);
  await server.call('check_file', { file: 'B.v' });
  server.write('B.v', files['B.v']);
  expect(await server.call('rename_symbol', rename)).toMatchObject({
    status: 'rejected',
    diagnostics: [{ file: server.path('B.v') }],
  });
});
