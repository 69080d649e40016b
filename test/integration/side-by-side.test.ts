// No edit loses another agent's work, and none keeps long work from ending.
import { spawnSync } from 'node:child_process';
import { appendFileSync, readdirSync, readFileSync, readlinkSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { SERVER } from '../../scripts/lib/client.mjs';
import { commit, expectBuilds, expectOk, twoRoots } from '../support/builds';
import { lines, project, tree } from '../support/project';
import { machine } from '../support/sharing';

const open = (name) => lines(`Lemma ${name} : True.`, 'Proof.', 'Admitted.', '');
const closed = (name, tactic) => lines(`Lemma ${name} : True.`, 'Proof.', `  ${tactic}`, 'Qed.', '');

async function twoServers(files) {
  const [here, folder] = [machine(), tree(files)];
  return [folder, ...(await Promise.all([0, 1].map(() => here.serve(folder))))];
}

describe('a whole file that is written', () => {
  async function afterAnotherProvesB() {
    const [folder, mine, theirs] = await twoServers({ 'A.v': open('a') + open('b') });
    await mine.call('check_file', { file: 'A.v' });
    await theirs.call('insert_tactic', { file: 'A.v', name: 'b', tactic: 'trivial.' });
    return { folder, mine, write: (content) => mine.call('edit_file', { file: 'A.v', content }) };
  }

  test.for([
    ['check_project', { past_broken: true }, 'gone.'],
    ['list_admits', {}, 'exact I.'],
  ])('keeps a proof that has changed since %s named its file', async ([tool, args, old]) => {
    const [folder, mine, theirs] = await twoServers({ _CoqProject: '-Q . P', 'A.v': open('a') + closed('b', old) });
    await mine.call(tool, args);
    await theirs.call('insert_tactic', { file: 'A.v', name: 'b', body: true, tactic: 'trivial.' });
    await mine.call('edit_file', { file: 'A.v', content: closed('a', 'auto.') + closed('b', old) });
    expect(folder.read('A.v')).toBe(closed('a', 'auto.') + closed('b', 'trivial.'));
  });

  test('names the finished proofs that it replaces in a file that its writer has never seen', async () => {
    const repo = await project({ 'A.v': open('a') + closed('b', 'trivial.') });
    const { text } = await repo.call('edit_file', {
      file: 'A.v',
      content: closed('a', 'auto.') + closed('b', 'auto.'),
    });
    expect(text).toContain('no longer declares or proves b as it did');
  });

  test('lists a finished proof that it replaces by a broken one, although a check came first', async () => {
    const repo = await project({ 'A.v': closed('a', 'trivial.') });
    await repo.call('check_file', { file: 'A.v' });
    expect((await repo.call('edit_file', { file: 'A.v', content: closed('a', 'gone.') })).reopened).toEqual(['a']);
    expect(await repo.call('edit_file', { file: 'A.v', content: closed('a', 'lost.') })).not.toHaveProperty('reopened');
  });

  test('says how many more conflicts there are than it shows', async () => {
    const all = (tactic) => Array.from({ length: 80 }, (_, index) => closed(`l${index}`, tactic)).join('');
    const repo = await project({ 'A.v': all('trivial.') });
    await repo.call('check_file', { file: 'A.v' });
    repo.write('A.v', all('exact I.'));
    expect((await repo.call('edit_file', { file: 'A.v', content: all('auto.') })).text).toMatch(
      /\d+ other places changed too/,
    );
  });

  test('keeps a proof that its writer has not seen, each time', async () => {
    const { folder, mine, write } = await afterAnotherProvesB();
    await mine.call('focus_proof', { file: 'A.v', name: 'a' });
    for (const tactic of ['exact I.', 'auto.']) {
      expect((await write(closed('a', tactic) + open('b'))).text).toMatch(/Those changes were kept/);
      expect(folder.read('A.v')).toBe(closed('a', tactic) + closed('b', 'trivial.'));
    }
  });

  test('is refused where it overlaps, and shows what is there', async () => {
    const { folder, write } = await afterAnotherProvesB();
    const content = open('a') + closed('b', 'exact I.');
    const error = { code: 'edit_conflict', message: expect.stringContaining('trivial.') };
    expect(await write(content)).toMatchObject({ error, written: false });
    expect(folder.read('A.v')).toBe(open('a') + closed('b', 'trivial.'));
    await write(content);
    expect(folder.read('A.v')).toBe(content);
  });

  test('overwrites, when it is repeated, only what the refusal has shown', async () => {
    const [folder, mine, theirs] = await twoServers({ 'A.v': open('a') + open('b') });
    await mine.call('check_file', { file: 'A.v' });
    for (const name of 'ab') await theirs.call('insert_tactic', { file: 'A.v', name, tactic: 'trivial.' });
    const own = open('a').replace('Admitted.', 'exact I. Qed.');
    const write = () => mine.call('edit_file', { file: 'A.v', content: own + open('b') });
    expect([(await write()).error.code, (await write()).status]).toEqual(['edit_conflict', 'ok']);
    expect(folder.read('A.v')).toBe(own + closed('b', 'trivial.'));
  });

  test("keeps another's lemma beside which its writer has added one", async () => {
    const [folder, mine, theirs] = await twoServers({ 'A.v': open('a') });
    await mine.call('check_file', { file: 'A.v' });
    const lemma = { file: 'A.v', statement: 'True', proof: 'auto.' };
    await theirs.call('add_lemma', { ...lemma, name: 'b' });
    await mine.call('add_lemma', { ...lemma, name: 'c' });
    await mine.call('edit_file', { file: 'A.v', content: open('a') + closed('c', 'exact I.') });
    expect(folder.read('A.v').match(/(?<=Lemma )./g)).toEqual([...'abc']);
  });

  const RANGE = { start: { line: 7, character: 0 }, end: { line: 7, character: 0 } };
  test.for([
    ['a check', 'check_file', {}],
    ['a refused edit', 'edit_file', { edits: [{ range: RANGE, newText: ' ' }] }],
  ])('is refused once if it lacks a proof of which %s has only told', async ([, tool, args]) => {
    const { folder, mine, write } = await afterAnotherProvesB();
    await mine.call(tool, { file: 'A.v', ...args });
    const stale = closed('a', 'auto.') + open('b');
    expect((await write(stale)).error.message).toContain('trivial.');
    expect([(await write(stale)).reopened, folder.read('A.v')]).toEqual([['b'], stale]);
  });

  test('is taken as it is from a client that has checked the file and read it again', async () => {
    const { folder, mine, write } = await afterAnotherProvesB();
    await mine.call('check_file', { file: 'A.v' });
    const content = closed('a', 'exact I.') + closed('b', 'trivial.');
    expect([(await write(content)).notices, folder.read('A.v')]).toEqual([undefined, content]);
  });

  test('is refused if another has created it since', async () => {
    const [folder, mine, theirs] = await twoServers({});
    await mine.call('check_file', { file: 'N.v' });
    await theirs.call('edit_file', { file: 'N.v', content: 'Definition m := 2.\n' });
    const { error } = await mine.call('edit_file', { file: 'N.v', content: 'Definition n := 1.\n' });
    expect([error?.code, folder.read('N.v')]).toEqual(['edit_conflict', 'Definition m := 2.\n']);
  });

  test('by ranges is refused only below a change that its writer has not seen', async () => {
    const { folder, mine } = await afterAnotherProvesB();
    const replace = (line, newText) => {
      const range = { start: { line, character: 0 }, end: { line: line + 1, character: 0 } };
      return mine.call('edit_file', { file: 'A.v', edits: [{ range, newText }] });
    };
    expect((await replace(2, 'Abort.\n')).written).toBe(true);
    expect((await replace(6, 'Abort.\n')).error.code).toBe('edit_conflict');
    expect(folder.read('A.v')).toContain(closed('b', 'trivial.'));
  });

  test.for([
    ['a check', 'check_file', afterAnotherProvesB],
    [
      'a job of its own',
      'close_admits',
      async () => {
        const mine = await project({ 'A.v': open('a') + open('b') });
        return { folder: mine, mine };
      },
    ],
  ])('by ranges is refused once below a change of which %s has only told', async ([, tool, start]) => {
    const { folder, mine } = await start();
    await mine.call(tool, { file: 'A.v' });
    const [before, edit] = [folder.read('A.v'), { file: 'A.v', edits: [{ range: RANGE, newText: ' ' }] }];
    expect([(await mine.call('edit_file', edit)).error?.code, folder.read('A.v')]).toEqual(['edit_conflict', before]);
    expect((await mine.call('edit_file', edit)).written).toBe(true);
  });

  test('is refused once if it has another script for a proof of which a check has only told', async () => {
    const { mine, write } = await afterAnotherProvesB();
    await mine.call('check_file', { file: 'A.v' });
    expect((await write(open('a') + closed('b', 'fail.'))).error.message).toContain('trivial.');
  });

  test('is merged in a file that its writer has made by a move', async () => {
    const [folder, mine, theirs] = await twoServers({ _CoqProject: '-Q . P\n', 'A.v': open('x') });
    await expectOk(mine, 'move_declaration', { file: 'A.v', name: 'x', to: 'N.v' });
    const read = folder.read('N.v');
    await theirs.call('insert_tactic', { file: 'N.v', name: 'x', tactic: 'trivial.' });
    await expectOk(mine, 'edit_file', { file: 'N.v', content: read + closed('w', 'auto.') });
    expect(folder.read('N.v').match(/\w+\.(?=\nQed)/g)).toEqual(['trivial.', 'auto.']);
  });

  test('takes no new lemma for the new name of one that it reopens', async () => {
    const repo = await project({ 'A.v': closed('x', 'auto.') });
    expect((await repo.call('edit_file', { file: 'A.v', content: open('x') + closed('w', 'auto.') })).reopened).toEqual(
      ['x'],
    );
  });

  test('keeps the line that lists the new file of another', async () => {
    const [folder, mine, theirs] = await twoServers({ _CoqProject: lines('-Q . P', 'A.v'), 'A.v': '' });
    await mine.call('edit_file', { file: 'C.v', content: open('c') });
    await theirs.call('edit_file', { file: 'D.v', content: open('d') });
    await mine.call('edit_file', { file: '_CoqProject', content: lines('-Q . P', '-arg -noinit', 'A.v', 'C.v') });
    expect(folder.read('_CoqProject')).toBe(lines('-Q . P', '-arg -noinit', 'A.v', 'C.v', 'D.v'));
  });

  test('lists what it reopens, if its writer never saw the file', async () => {
    const repo = await project({ 'A.v': closed('a', 'auto.') + closed('b', 'auto.') + closed('c', 'auto.') });
    const result = await repo.call('edit_file', { file: 'A.v', content: closed('a', 'exact I.') + open('b') });
    expect(result.reopened).toEqual(['b', 'c']);
    expect((await repo.call('reset_proof', { file: 'A.v', name: 'a' })).reopened).toEqual(['a']);
  });
});

const LIBRARY = {
  'lib/A.v': lines('Lemma one : True. exact I. Qed.'),
  'app/U.v': lines('From Lib Require Import A.', ...Array.from({ length: 40 }, (_, at) => open(`u${at}`))),
  'app/Leaf.v': lines('Definition n := 0.'),
};
const RENAME = { file: 'lib/A.v', symbol: 'one', new_name: 'uno' };

/** Runs `step` again and again until the work is done. */
async function beside(work, step) {
  let isDone = false;
  void work.finally(() => (isDone = true));
  for (let count = 0; !isDone; await sleep(50)) await step(count++);
  return work;
}

test('a rename and proofs that go on to use the old name leave a tree that builds', async () => {
  const [folder, renamer, prover] = await twoServers(twoRoots(LIBRARY));
  const use = (at) =>
    prover.call('insert_tactic', { file: 'app/U.v', name: `u${at % 40}`, body: true, tactic: 'exact one.' });
  await use(39);
  expect((await beside(renamer.call('rename_symbol', RENAME), use)).status).toBe('ok');
  expect(folder.read('app/U.v')).toContain('exact uno.');
  expectBuilds(folder);
});

test.for([
  ['rename_symbol', RENAME],
  ['review_changes', {}],
])('%s answers while a file that nothing imports keeps changing', async ([tool, args]) => {
  const repo = await project(twoRoots(LIBRARY));
  commit(repo.root);
  repo.write('lib/A.v', `${LIBRARY['lib/A.v']}(* edited *)\n`);
  // In one step, or else a review could read the empty file.
  const edit = (count) => {
    repo.write('next', `${LIBRARY['app/Leaf.v']}(* ${count} *)\n`);
    renameSync(repo.path('next'), repo.path('app/Leaf.v'));
  };
  const result = await beside(repo.call(tool, args), edit);
  expect(result.status, result.text).toBe('ok');
  expect(/does not cover the changes made to \S*Leaf\.v/.test(result.text)).toBe(tool === 'review_changes');
});

test('a rename answers while new files keep appearing, and follows one that imports it', async () => {
  const repo = await project({
    _CoqProject: '-Q . Lib\n',
    'A.v': LIBRARY['lib/A.v'],
    'U.v': 'Require Import Lib.A.\n',
  });
  const create = (count) => repo.write(`New${count}.v`, count === 1 ? 'Require Import Lib.A. Check one.\n' : '');
  const result = await beside(repo.call('rename_symbol', { ...RENAME, file: 'A.v' }), create);
  expect([result.status, repo.read('New1.v')], result.text).toEqual(['ok', expect.stringContaining('uno')]);
});

test('check_project tells of a write that a power cut has left undone, even without its record', async () => {
  const repo = await project({
    _CoqProject: '-Q . P\n',
    'A.v': '',
    '.A.v.quarry-lock': '',
    '.A.v.quarry-new': 'Check 1.',
  });
  expect((await repo.call('check_project')).text).toContain('before it had written its edit to A.v');
});

test('a file with the longest name that Rocq compiles can be edited', async () => {
  const file = `${'A'.repeat(243)}.v`;
  const repo = await project({ [file]: '' });
  expect(await repo.call('edit_file', { file, content: 'Check 1.\n' })).toMatchObject({ status: 'ok', written: true });
});

test('a first write of the whole file names the anonymous proof that it has reopened', async () => {
  const text = (first, second) => lines(`Goal 1 = 1. ${first}`, `Goal 2 = 2. ${second}`);
  const repo = await project({ 'A.v': text('auto. Qed.', 'Admitted.') });
  const { reopened } = await repo.call('edit_file', { file: 'A.v', content: text('Admitted.', 'auto. Qed.') });
  expect(reopened).toEqual(['(Goal)']);
});

test('a body that leaves goals does not replace a proof that was finished while it waited', async () => {
  const repo = await project({ 'A.v': open('a') });
  const insert = (tactic, body) => repo.call('insert_tactic', { file: 'A.v', name: 'a', tactic, body });
  const [first, second] = await Promise.all([insert('exact I.'), insert('idtac.', true)]);
  expect([first.closed, second.error?.code, repo.read('A.v')]).toEqual([
    true,
    'edit_conflict',
    closed('a', 'exact I.'),
  ]);
});

test('a write that brings back a file which someone has removed says so', async () => {
  const repo = await project({ 'A.v': open('a') });
  await repo.call('check_file', { file: 'A.v' });
  rmSync(repo.path('A.v'));
  expect((await repo.call('edit_file', { file: 'A.v', content: open('a') })).text).toContain('had been removed');
});

test('a review answers while files keep joining the project', async () => {
  const repo = await project(twoRoots(LIBRARY));
  commit(repo.root);
  repo.write('lib/A.v', `${LIBRARY['lib/A.v']}(* edited *)\n`);
  const create = (count) => {
    repo.write(`app/New${count}.v`, '');
    appendFileSync(repo.path('app/_CoqProject'), `New${count}.v\n`);
  };
  const result = await beside(repo.call('review_changes', {}), create);
  expect(result.status, result.text).toBe('ok');
  expect(result.text).toContain('does not cover the changes');
});

test('a move to a new file that was pending reports the move', async () => {
  const repo = await project(twoRoots(LIBRARY), { flags: ['--reply-within', '0.05'] });
  const result = await expectOk(repo, 'move_declaration', { file: 'lib/A.v', name: 'one', to: 'lib/new/B.v' });
  expect(result.changed).toContain(repo.path('lib/new/B.v'));
  expect(result.text).not.toMatch(/has changed since/);
});

test('a rename that the disk has no room for changes no file', async ({ skip }) => {
  skip(spawnSync('unshare', ['-rm', 'true']).status !== 0, 'mounting needs a user namespace');
  const long = `From Lib Require Import A. Check one. (* ${'x'.repeat(40_000)} *)\n`;
  const source = tree(twoRoots({ 'lib/A.v': LIBRARY['lib/A.v'], 'app/U.v': long }));
  const mount = 'mount -t tmpfs -o size=72k none "$0" && cp -r "$1"/. "$0" && shift && exec "$@"';
  const folder = tree();
  const mounted = folder.root;
  const argv = ['unshare', '-rm', 'sh', '-c', mount, mounted, source.root, process.execPath, SERVER];
  const repo = await machine().serve(folder, { argv });
  const result = await repo.call('rename_symbol', RENAME);
  expect(result).toMatchObject({ error: { code: 'disk_full' }, written: false });
  const inside = `/proc/${repo.pid}/root${mounted}`;
  expect(readFileSync(`${inside}/lib/A.v`, 'utf8')).toBe(LIBRARY['lib/A.v']);
  expect(readdirSync(`${inside}/app`)).toEqual(['U.v', '_CoqProject']);
});

test('a warning is listed again, by the same server and by another', async () => {
  const source = '#[deprecated(since="1", note="gone")] Notation old := 1. Check old.';
  const [, first, second] = await twoServers({ _CoqProject: '-Q . P', 'A.v': source });
  const { diagnostics } = await first.call('check_project');
  expect(diagnostics).toContainEqual(expect.objectContaining({ message: expect.stringContaining('gone') }));
  expect((await first.call('check_project')).diagnostics).toEqual(diagnostics);
  await first.close();
  expect((await second.call('check_project')).diagnostics).toEqual(diagnostics);
});

test('a move answers while an importer in another copy of the project keeps changing', async () => {
  const files = { _CoqProject: '-Q . P', 'A.v': 'Definition a := 0.', 'B.v': 'Require Import P.A. Check a.' };
  const copy = (folder) => Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]);
  const repo = await project(Object.fromEntries([...copy('main'), ...copy('other')]));
  const edit = (count) => {
    repo.write('next', `${files['B.v']} (* ${count} *)`);
    renameSync(repo.path('next'), repo.path('other/B.v'));
  };
  const result = await beside(repo.call('move_declaration', { file: 'main/A.v', name: 'a', to: 'main/C.v' }), edit);
  expect(result.status, result.text).toBe('ok');
});

test('the undo of a move reopens nothing', async () => {
  const repo = await project({ _CoqProject: '-Q . P', 'A.v': closed('a', 'auto.') + closed('b', 'auto.') });
  await expectOk(repo, 'move_declaration', { file: 'A.v', name: 'a', to: 'N.v' });
  expect((await expectOk(repo, 'undo_step', { file: 'A.v' })).reopened).toBeUndefined();
});

test('a link that leads to nothing yet is written through, and stays', async () => {
  const repo = await project({ 'k/Other.v': '' });
  symlinkSync('k/R.v', repo.path('L.v'));
  await expectOk(repo, 'edit_file', { file: 'L.v', content: 'Check 1.' });
  expect([readlinkSync(repo.path('L.v')), repo.read('k/R.v')]).toEqual(['k/R.v', 'Check 1.']);
});

test('unsaved text that is checked overwrites no file', async () => {
  const repo = await project({ 'A.v': '', 'B.v': 'Check 1.' });
  const target = repo.path('B.v');
  for (const source of [`Print Universes "${target}".`, `Cd "${repo.root}". Print Universes "B.v".`])
    expect((await repo.call('check_file', { file: 'A.v', source })).error.code).toBe('command_refused');
  await expectOk(repo, 'check_file', { file: 'A.v', source: 'Print Universes "B.v".' });
  expect(repo.read('B.v')).toBe('Check 1.');
});

test('a proof that gives its lemma another type names the importers that use it', async () => {
  const repo = await project({
    _CoqProject: '-Q . P',
    'A.v': `Section S. Variable n : nat.\n${open('a')}End S.\n`,
    'B.v': 'Require Import P.A. Check a 0.',
  });
  const { text } = await expectOk(repo, 'insert_tactic', { file: 'A.v', name: 'a', tactic: 'exact I.' });
  expect(text).toContain('may break B.v');
});

test('of two namesakes, the one that has gone is reopened', async () => {
  const inModule = (name) => `Module ${name}.\n${closed('x', 'auto.')}End ${name}.\n`;
  const repo = await project({ 'A.v': inModule('M') + inModule('N') });
  expect((await repo.call('edit_file', { file: 'A.v', content: inModule('N') })).reopened).toEqual(['M.x']);
});

test('a rename writes a source that has two names once', async () => {
  const repo = await project({
    _CoqProject: '-Q . P\n',
    'A.v': 'Definition foo := 1.\n',
    'B.v': 'Require Import P.A.\nCheck foo.\n',
  });
  symlinkSync('B.v', repo.path('C.v'));
  await expectOk(repo, 'rename_symbol', { file: 'A.v', symbol: 'foo', new_name: 'bar' });
  expect([repo.read('B.v'), readlinkSync(repo.path('C.v'))]).toEqual(['Require Import P.A.\nCheck bar.\n', 'B.v']);
  await expectOk(repo, 'undo_step', { file: 'C.v' });
  expect(repo.read('A.v') + repo.read('B.v')).not.toContain('bar');
});

test('an undo says so if nothing of its edit is left', async () => {
  const [, mine, theirs] = await twoServers({ 'A.v': open('a') });
  await mine.call('add_lemma', { file: 'A.v', name: 'x', statement: 'True', before: 'a' });
  await theirs.call('delete_lemma', { file: 'A.v', name: 'x' });
  expect((await mine.call('undo_step', { file: 'A.v' })).text).toContain('Nothing was left to take back');
});

test('a read-only server leaves what a killed one has left', async () => {
  const repo = await project(
    { 'A.v': '', '.A.v.quarry-lock': '', '.A.v.quarry-new': 'Check 1.' },
    { flags: ['--read-only'] },
  );
  await expectOk(repo, 'check_project');
  expect(repo.read('.A.v.quarry-new')).toBe('Check 1.');
});
