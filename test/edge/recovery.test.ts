import { randomUUID } from 'node:crypto';
import { chmodSync, existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { SERVER } from '../../scripts/lib/client.mjs';
import { lines, project, tree } from '../support/project';
import { eventually, OPEN, statusOf } from '../support/supervision';

const step = (server, tactic) => server.call('try_step', { file: 'F.v', name: 't', tactic, timeout_ms: 120_000 });

test('a worker thread that hangs is replaced, and the call is answered', async () => {
  const hanger = new URL('../support/thread-hanger.mjs', import.meta.url).href;
  const server = await project({ 'F.v': OPEN }, { argv: [process.execPath, '--import', hanger, SERVER] });
  await step(server, 'idtac');
  server.write('hang', '');
  await eventually(() => expect(existsSync(server.path('hang'))).toBe(false));
  expect((await step(server, 'split')).goals).toHaveLength(2);
  expect(await statusOf(server)).toMatchObject({ restarts: 1, last_restart: expect.stringContaining('hung') });
});

test('a prover that has grown is replaced between calls, while still within the budget', async () => {
  const grow = 'Fixpoint grow n (l : list unit) := match n with 0 => cons tt l | S m => grow m (grow m l) end.';
  const server = await project({ 'F.v': lines(grow) + OPEN }, { flags: ['--memory-budget', '2000'] });
  const restingPids = async () => {
    await sleep(1500);
    return (await statusOf(server)).pids;
  };
  await step(server, 'idtac');
  const [first] = await restingPids();
  for (let size = 23; size <= 25 && (await restingPids()).includes(first); size++) {
    const tactic = `let b := eval vm_compute in (if grow ${size} nil then true else false) in idtac`;
    expect((await step(server, tactic)).status).toBe('ok');
  }
  await eventually(async () => expect(await statusOf(server)).toMatchObject({ state: 'idle', pids: [], restarts: 0 }));
  expect((await step(server, 'split')).goals).toHaveLength(2);
});

test('a toolchain that never answers is named as the cause', async () => {
  const tools = tree({ coqc: '#!/bin/sh\nexec /bin/sleep 600\n' });
  chmodSync(tools.path('coqc'), 0o755);
  const server = await project({ 'A.v': 'Check 0.\n' }, { env: { PATH: tools.root } });
  expect((await server.call('check_file', { file: 'A.v' })).error).toMatchObject({
    code: 'no_toolchain',
    message: expect.stringMatching(/coqc -where .* no answer within 30 s/),
  });
});

/** A server that finds the record of an edit to `A.v` and `B.v` in that folder. */
async function withAbandonedEdit(files, folder) {
  const shared = tree();
  chmodSync(shared.root, 0o700);
  const server = await project(files, { env: { ROCQ_QUARRY_SHARED: shared.root } });
  const changes = ['A', 'B'].map((name) => ({
    path: server.path(`${folder}/${name}.v`),
    before: 'Check 1.\n',
    after: 'Check 2.\n',
  }));
  shared.write(`intent-${randomUUID()}.v1`, `${JSON.stringify(changes)}\n`);
  return server;
}

test('whoever finishes the edit of a dead server also removes the locks on the files that it only read', async () => {
  const files = {
    _CoqProject: '-Q src P\n',
    'src/A.v': 'Check 2.\n',
    'src/B.v': 'Check 1.\n',
    '._CoqProject.quarry-lock': '',
  };
  const server = await withAbandonedEdit(files, 'src');
  await server.call('check_file', { file: 'src/A.v' });
  expect([server.read('src/B.v'), existsSync(server.path('._CoqProject.quarry-lock'))]).toEqual(['Check 2.\n', false]);
});

test('a half-made edit is told of although its folder has been renamed since', async () => {
  const files = {
    'new/A.v': 'Check 2.\n',
    'new/B.v': 'Check 1.\n',
    'new/.B.v.quarry-lock': '',
    'new/.B.v.quarry-new': 'Check 2.\n',
  };
  const server = await withAbandonedEdit(files, 'old');
  expect((await server.call('check_file', { file: 'new/A.v' })).text).toContain(
    'before it had written its edit to new/B.v',
  );
});

test('a read-only server tells of an edit that a dead one has left half made', async () => {
  const shared = tree();
  chmodSync(shared.root, 0o700);
  const options = { flags: ['--read-only'], env: { ROCQ_QUARRY_SHARED: shared.root } };
  const server = await project({ 'A.v': 'Check 2.\n', 'B.v': 'Check 1.\n' }, options);
  const changes = ['A.v', 'B.v'].map((name) => ({
    path: server.path(name),
    before: 'Check 1.\n',
    after: 'Check 2.\n',
  }));
  shared.write(`intent-${randomUUID()}.v1`, `${JSON.stringify(changes)}\n`);
  expect((await server.call('check_project')).text).toContain('stopped during its edit to A.v, B.v');
  expect(server.read('B.v')).toBe('Check 1.\n');
});
