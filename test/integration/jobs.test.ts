// Long work is a job: it counts proofs, writes each as it comes, can be stopped, and keeps nobody waiting.
import { basename } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startServer } from '../../scripts/lib/client.mjs';
import { make } from '../support/builds';
import { lines, project, prover } from '../support/project';

const IMPATIENT = { flags: ['--reply-within', '0.5'] };
const stubs = (...statements) =>
  lines(...statements.map((each, index) => `Lemma l${index} : ${each}.\nProof.\nAdmitted.`));
/** It takes a slice's time on `1 = 1`, and does not end on `False`. */
const SLOW = `Ltac spin := do 1000000000 idtac.
Ltac slow := match goal with |- False => spin | |- 1 = 1 => try timeout 3 spin | _ => idtac end; reflexivity.\n`;
const ENDLESS = { tactics: ['slow.'], timeout_ms: 200_000 };
/** It is true, so no counterexample ends the search. */
const HARD = 'forall a b c, a > 0 -> b > 0 -> a * a * a + b * b * b <> c * c * c';
const names = (entries) => entries.map(({ proof, name }) => proof ?? name);

async function pendingUntil(server, tool, args, isFarEnough) {
  for (;;) {
    const result = await server.once(tool, args);
    expect(result.status, result.text).toBe('pending');
    if (isFarEnough(result)) return result;
  }
}

describe('close_admits', () => {
  test('counts proofs, writes each as it comes, shows on other servers, and stops when it is cancelled', async () => {
    const text = SLOW + stubs('0 = 0', '1 = 1', 'False', '3 = 3');
    const repo = await project({ _CoqProject: lines('-Q . P', 'A.v'), 'A.v': text }, IMPATIENT);
    const other = await startServer(repo.root, { prover });
    onTestFinished(() => other.close());
    const waiting = await pendingUntil(repo, 'close_admits', ENDLESS, ({ progress }) => progress.done === 2);
    expect([waiting.summary, names(waiting.solved)]).toEqual([expect.stringContaining('2 of 4 proofs'), ['l0', 'l1']]);
    expect(repo.read('A.v').match(/Qed/g)).toHaveLength(2);
    expect((await other.call('server_status')).jobs).toMatchObject([
      { tool: 'close_admits', done: 2, total: 4, pid: repo.pid },
    ]);

    repo.write('elsewhere/New.v', '');
    const result = await repo.call('close_admits', { ...ENDLESS, cancel: true });
    expect([result.status, names(result.solved), names(result.not_reached)]).toEqual([
      'ok',
      ['l0', 'l1'],
      ['l2', 'l3'],
    ]);
    expect((await other.call('server_status')).jobs).toEqual([]);
    make(repo.root);
  });

  test('loses no proof to a whole file from its own client, before or after its reply', async () => {
    const text = SLOW + stubs('0 = 0', '1 = 1', 'False');
    const repo = await project({ 'A.v': text }, IMPATIENT);
    const request = { file: 'A.v', ...ENDLESS };
    await pendingUntil(repo, 'close_admits', request, ({ progress }) => progress.done === 2);
    await repo.call('edit_file', { file: 'A.v', content: `${text}Definition a := 1.\n` });
    expect(repo.read('A.v').match(/Qed|Definition/g)).toEqual(['Qed', 'Qed', 'Definition']);
    await repo.call('close_admits', { ...request, cancel: true });
    const stale = { file: 'A.v', content: `${text}Definition b := 1.\n` };
    expect((await repo.call('edit_file', stale)).error.code).toBe('edit_conflict');
    expect((await repo.call('edit_file', stale)).reopened).toEqual(['l0', 'l1']);
  });

  test('counts a proof once, though someone has reopened it meanwhile', async () => {
    const text = SLOW + stubs('0 = 0', '1 = 1', '1 = 1');
    const repo = await project({ 'A.v': text }, IMPATIENT);
    const request = { file: 'A.v', ...ENDLESS };
    await pendingUntil(repo, 'close_admits', request, ({ written }) => written);
    repo.write('A.v', text);
    expect(names((await repo.call('close_admits', request)).solved).sort()).toEqual(['l0', 'l1', 'l2']);
  });

  test('keeps to its budget, and lists what it has not reached', async () => {
    const repo = await project({ 'A.v': SLOW + stubs('False', '3 = 3') });
    const result = await repo.call('close_admits', { file: 'A.v', ...ENDLESS, budget_ms: 1500 });
    expect([result.summary, names(result.not_reached)]).toEqual([
      expect.stringContaining('budget ran out'),
      ['l0', 'l1'],
    ]);
  });

  test('writes what it has found before it starts on a long search', async () => {
    const repo = await project({ 'A.v': stubs('1 = 1', HARD) }, IMPATIENT);
    const request = { file: 'A.v', search_ms: 200_000 };
    await pendingUntil(repo, 'close_admits', request, ({ written }) => written);
    const result = await repo.call('close_admits', { file: 'A.v', cancel: true });
    expect([names(result.solved), names(result.not_reached)]).toEqual([['l0'], ['l1']]);
  });

  test("keeps another's edit, and one undo takes back all its writes and nothing else", async () => {
    const text = SLOW + stubs('1 = 1', '2 = 2', '1 = 1', '4 = 4');
    const repo = await project({ 'A.v': text }, IMPATIENT);
    const request = { file: 'A.v', ...ENDLESS };
    await pendingUntil(repo, 'close_admits', request, ({ written }) => written);
    repo.write('A.v', `(* mine *)\n${repo.read('A.v')}`);
    expect(names((await repo.call('close_admits', request)).solved)).toEqual(['l0', 'l1', 'l2', 'l3']);
    repo.expectCompiles('A.v');
    await repo.call('undo_step', { file: 'A.v' });
    expect(repo.read('A.v')).toBe(`(* mine *)\n${text}`);
  });

  test.for([
    ['searches', HARD, { search_ms: 200_000 }],
    ['runs one long tactic', 'False', ENDLESS],
  ])('lets others work on its file while it %s', async ([, goal, how]) => {
    const repo = await project({ 'A.v': SLOW + stubs(goal, '1 = 1') }, IMPATIENT);
    const request = { file: 'A.v', name: 'l0', ...how };
    await pendingUntil(repo, 'close_admits', request, ({ progress }) => progress.total === 1);
    expect((await repo.call('insert_tactic', { file: 'A.v', name: 'l1', tactic: 'reflexivity.' })).closed).toBe(true);
    expect((await repo.call('check_file', { file: 'A.v' })).status).toBe('ok');
    expect(names((await repo.call('close_admits', { ...request, cancel: true })).not_reached)).toEqual(['l0']);
  });

  test('needs no argument', async () => {
    const repo = await project({ 'A.v': stubs('0 = 0') });
    expect(names((await repo.call('close_admits', {})).solved)).toEqual(['l0']);
  });
});

test('repair_proofs stops at its budget, also in a build, and lists what it has not reached', async () => {
  const text = lines('Lemma a : 0 = 0. assumption. Qed.', 'Lemma b : 1 = 1. assumption. Qed.');
  const repo = await project({ 'A.v': `${SLOW}Goal False. slow. Qed.` });
  const stopped = await repo.call('repair_proofs', { budget_ms: 1000 });
  expect([stopped.status, stopped.not_reached]).toEqual(['rejected', [{ file: repo.path('A.v'), line: 1 }]]);
  repo.write('A.v', text);
  const whole = await repo.call('repair_proofs', { budget_ms: 200_000 });
  expect([names(whole.repaired), whole.not_reached]).toEqual([['a', 'b'], undefined]);
});

test('check_project gives the errors so far, and no success once it is stopped', async () => {
  const files = { 'A.v': 'Check nope.', 'B.v': `${SLOW}Goal False. slow. Qed.`, 'C.v': 'Require Import P.B.' };
  const repo = await project({ _CoqProject: '-Q . P', ...files }, IMPATIENT);
  const unreached = ({ not_reached }) => not_reached.map(({ file }) => basename(file));
  const waiting = await pendingUntil(repo, 'check_project', {}, ({ diagnostics }) => diagnostics);
  expect(waiting.text).toMatch(/1 of 3 files[^]*A\.v:1:7: error/);
  expect((await repo.call('server_status')).jobs).toMatchObject([{ tool: 'check_project', done: 1, total: 3 }]);
  const cancelled = await repo.call('check_project', { cancel: true });
  expect([cancelled.diagnostics.length, unreached(cancelled)]).toEqual([1, ['B.v', 'C.v']]);

  repo.write('A.v', '');
  const spent = await repo.call('check_project', { budget_ms: 1500 });
  expect([spent.status, unreached(spent)]).toEqual(['rejected', expect.arrayContaining(['B.v', 'C.v'])]);
});

test('any pending call can be cancelled, and one that is not running cannot', async () => {
  const text = SLOW + stubs('False');
  const repo = await project({ 'A.v': text }, IMPATIENT);
  const request = { file: 'A.v', name: 'l0', tactic: 'slow.', timeout_ms: 200_000 };
  await pendingUntil(repo, 'insert_tactic', request, () => true);
  expect((await repo.call('insert_tactic', { ...request, cancel: true })).error.code).toBe('cancelled');
  expect((await repo.call('insert_tactic', { ...request, cancel: true })).error.code).toBe('no_target');
  expect(repo.read('A.v')).toBe(text);
});

test('repair_proofs ends although its file is edited all the time', async () => {
  const text = lines('Lemma e : 1 = 1.', 'Proof. exact I. Qed.', `Lemma hard : ${HARD}.`, 'Proof. exact I. Qed.');
  const repo = await project({ 'A.v': `${text}(* end *)\n` }, IMPATIENT);
  let [result, edits] = [undefined, 0];
  while ((result = await repo.once('repair_proofs', { file: 'A.v', search_ms: 3000 })).status === 'pending') {
    await repo.call('edit_file', { file: 'A.v', find: '(* end *)', replace: '(* more *)\n(* end *)' });
    edits++;
  }
  expect([names(result.repaired ?? []), repo.read('A.v').match(/more/g).length], result.text).toEqual([['e'], edits]);
});
