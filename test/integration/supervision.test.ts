import { chmodSync, rmSync, utimesSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { killThread, mortalCommand } from '../../benchmarks/soak/mortal-server.mjs';
import { conclusions, lines, project, prover, tree } from '../support/project';
import { ENDLESS, eventually, OPEN, RUNAWAY, startRunaway, statusOf } from '../support/supervision';

const TWO_ROOTS = { 'a/_CoqProject': '-Q . A\n', 'a/sub/F.v': OPEN, 'b/_CoqProject': '-Q . B\n', 'b/F.v': OPEN };

/** Runs a tactic that no cache has seen, so that a prover has to answer. */
let serial = 0;
const probe = (server, file = 'F.v') =>
  server.call('try_step', { file, name: 't', tactic: `pose (x${serial++} := 0).` });

async function warm(server, file = 'F.v', folder = '.') {
  expect(await probe(server, file)).toMatchObject({ status: 'ok' });
  return (await statusOf(server, folder)).pids;
}

describe('project files', () => {
  test('a new flag changes the very next answer, while the other root keeps its prover', async () => {
    const server = await project({ ...TWO_ROOTS, 'a/Set.v': 'Definition id : Set := forall A : Set, A -> A.\n' });
    const other = await warm(server, 'b/F.v', 'b');
    expect(await server.call('check_file', { file: 'a/Set.v' })).toMatchObject({ status: 'rejected' });

    server.write('a/_CoqProject', '-Q . A\n-arg -impredicative-set\n');
    expect(await server.call('check_file', { file: 'a/Set.v' })).toMatchObject({
      status: 'ok',
      notices: [expect.stringContaining(`${server.path('a/_CoqProject')} changed`)],
    });
    server.expectCompiles('a/Set.v', '-impredicative-set');
    expect((await probe(server, 'b/F.v')).notices).toBeUndefined();
    expect(await statusOf(server, 'b')).toMatchObject({ pids: other, restarts: 0 });
  });

  test('a touch restarts nothing; a nearer root and a deletion each restart that worker only', async () => {
    const server = await project(TWO_ROOTS);
    const [own, other] = [await warm(server, 'a/sub/F.v', 'a'), await warm(server, 'b/F.v', 'b')];
    utimesSync(server.path('a/_CoqProject'), new Date(), new Date());
    server.write('a/_CoqProject', server.read('a/_CoqProject'));
    await sleep(500);
    expect((await probe(server, 'a/sub/F.v')).notices).toBeUndefined();
    expect(await statusOf(server, 'a')).toMatchObject({ pids: own, restarts: 0 });

    server.write('a/sub/_RocqProject', '-Q . Sub\n');
    expect((await probe(server, 'a/sub/F.v')).notices).toEqual([expect.stringContaining('_RocqProject appeared')]);
    expect(await statusOf(server, 'a')).toMatchObject({ pids: [], restarts: 1 });
    expect(await statusOf(server, 'a/sub')).toMatchObject({
      state: 'idle',
      load_path: [expect.stringMatching(/Sub$/)],
    });

    rmSync(server.path('a/sub/_RocqProject'));
    expect((await probe(server, 'a/sub/F.v')).notices).toEqual([expect.stringContaining('_RocqProject was deleted')]);
    expect(await statusOf(server, 'a/sub')).toMatchObject({ pids: [], restarts: 1 });
    expect(await statusOf(server, 'b')).toMatchObject({ pids: other, restarts: 0 });
  });

  test('the watcher stops the old prover without waiting for a call', async () => {
    const server = await project(TWO_ROOTS);
    const [pid] = await warm(server, 'b/F.v', 'b');
    server.write('b/_CoqProject', '-Q . Renamed\n');
    await eventually(() => expect(() => process.kill(pid, 0)).toThrow('ESRCH'));
  });

  test('a half-written one gives an error with its line, restarts once, and recovers when mended', async () => {
    const server = await project({ _CoqProject: '-Q . A\n', 'F.v': OPEN });
    await warm(server);
    server.write('_CoqProject', '-Q . A\n-R theories');
    for (let call = 0; call < 3; call++)
      expect((await probe(server)).error).toMatchObject({
        code: 'bad_project_file',
        message: expect.stringContaining('line 2'),
      });
    expect(await statusOf(server)).toMatchObject({ state: 'stopped', restarts: 1 });
    server.write('_CoqProject', '-Q . A\n');
    expect(await probe(server)).toMatchObject({ status: 'ok' });
  });
});

describe('crashes', () => {
  test.for(['SIGKILL', 'SIGSTOP'])(
    'a prover that gets %s in a call is replaced, and the call is sent again',
    async (signal) => {
      const server = await project({ 'F.v': OPEN });
      const [pid] = await warm(server);
      const args = { file: 'F.v', name: 't', tactic: [RUNAWAY, 'auto.'], timeout_ms: 5000 };
      const { result } = await startRunaway(server, 'try_step', args);
      process.kill(pid, signal);
      expect(await result).toMatchObject({ status: 'ok', attempts: [{ outcome: 'fails' }, { outcome: 'closes' }] });
      expect(await statusOf(server)).toMatchObject({ restarts: 1 });
      expect(() => process.kill(pid, 0)).toThrow('ESRCH');
    },
  );

  test('a thread that dies in an edit is replaced, and the edit is made once', async () => {
    const server = await project({ 'F.v': OPEN }, { argv: mortalCommand(prover) });
    const [pid] = await warm(server);
    const tactic = `try timeout 3 (${RUNAWAY.slice(0, -1)}). split.`;
    const { result } = await startRunaway(server, 'insert_tactic', { file: 'F.v', name: 't', tactic });
    killThread(server);
    expect(await result).toMatchObject({ status: 'ok', written: true });
    expect(server.read('F.v').match(/split/g)).toHaveLength(1);
    const status = await statusOf(server);
    expect(status).toMatchObject({ restarts: 1, last_restart: expect.stringContaining('worker thread') });
    expect(status.pids).not.toContain(pid);
    // A zombie would still take the signal.
    await eventually(() => expect(() => process.kill(pid, 0)).toThrow('ESRCH'));
  });

  test('a sentence on which the prover dies twice is named as the cause', async () => {
    const server = await project({ 'F.v': ENDLESS });
    const { result, running } = await startRunaway(server, 'check_file', { file: 'F.v' });
    const kill = async () => process.kill((await statusOf(server)).pids[0], 'SIGKILL');
    await kill();
    await eventually(async () =>
      expect(await statusOf(server)).toMatchObject({ restarts: 1, pids: [expect.any(Number)] }),
    );
    await running();
    await kill();
    expect((await result).error).toMatchObject({
      code: 'prover_crashed',
      message: expect.stringContaining(`"${RUNAWAY}" at line 4`),
    });
  });

  test('a root past its crash budget fails at once, alone, until it is restarted or its project file changes', async () => {
    // Runs the real toolchain, except that the prover cannot start while the file `broken` exists.
    const setup = tree({ broken: '' });
    const guard = `case "$*" in *--version) ;; coq-lsp*|coqidetop*) test -e '${setup.path('broken')}' && echo 'no such plugin' >&2 && exit 3;; esac`;
    setup.write('launch', lines('#!/bin/sh', guard, 'exec "$@"'));
    chmodSync(setup.path('launch'), 0o755);
    setup.write('config.json', JSON.stringify({ roots: { '/**/a': { exec: [setup.path('launch')] } } }));
    const server = await project(TWO_ROOTS, { flags: ['--config', setup.path('config.json')] });
    const exhaust = async () => {
      for (let call = 0; call < 3; call++)
        expect((await probe(server, 'a/sub/F.v')).error?.code).toBe('prover_crashed');
      const { restarts } = await statusOf(server, 'a');
      const { error } = await probe(server, 'a/sub/F.v');
      expect(error).toMatchObject({ code: 'crash_budget', message: expect.stringContaining('no such plugin') });
      expect(await statusOf(server, 'a')).toMatchObject({ state: 'failed', restarts });
    };

    await exhaust();
    expect(await probe(server, 'b/F.v')).toMatchObject({ status: 'ok' });
    server.write('a/_CoqProject', '-Q . Renamed\n');
    await exhaust();
    rmSync(setup.path('broken'));
    await server.call('restart_project', { project: 'a' });
    expect(await probe(server, 'a/sub/F.v')).toMatchObject({ status: 'ok' });
  });

  test('undo history and state numbers outlive every kind of restart', async () => {
    const server = await project({ _CoqProject: '-Q . A\n', 'F.v': OPEN }, { argv: mortalCommand(prover) });
    const start = await server.call('snap_state', { file: 'F.v', position: { line: 3, character: 0 } });
    const { state_id } = await server.call('exec_tactic', { state_id: start.state_id, tactic: 'split.' });
    await server.call('insert_tactic', { file: 'F.v', name: 't', tactic: 'auto.' });
    expect(server.read('F.v')).toContain('Qed.');
    const restarts = [
      async () => process.kill((await statusOf(server)).pids[0], 'SIGKILL'),
      () => killThread(server),
      () => server.write('_CoqProject', '-Q . B\n'),
      () => server.call('restart_project', { project: '.' }),
    ];
    for (const restart of restarts) {
      const [pid] = (await statusOf(server)).pids;
      await restart();
      await eventually(async () => expect((await statusOf(server)).pids).not.toContain(pid));
      const { goals } = await server.call('exec_tactic', { state_id, tactic: `exact ((fun x${serial++} => I) 0).` });
      expect(conclusions(goals)).toEqual(['True']);
    }
    expect(await server.call('undo_step', { file: 'F.v' })).toMatchObject({ written: true });
    expect(server.read('F.v')).toBe(OPEN);
  });
});

describe('memory', () => {
  test('the least recently used roots are stopped to stay within the budget', async () => {
    const names = [...'abcdefgh'];
    const files = Object.fromEntries(names.map((name) => [`${name}/F.v`, OPEN]));
    const server = await project(files, { flags: ['--memory-budget', '600'] });
    for (const name of names) await warm(server, `${name}/F.v`, name);
    const { roots } = await server.call('server_status');
    expect(roots.map(({ state }) => state).join(' ')).toMatch(/^(stopped )+(idle ?)+$/);
    expect(roots.reduce((total, { memory_mb }) => total + memory_mb, 0)).toBeLessThanOrEqual(600);
    expect(await probe(server, 'a/F.v')).toMatchObject({ status: 'ok' });
  });

  test('a sentence that exceeds the budget alone is stopped and named', async () => {
    const grow = 'Fixpoint grow n (l : list unit) := match n with 0 => cons tt l | S m => grow m (grow m l) end.';
    const server = await project({ 'F.v': lines(grow) + OPEN }, { flags: ['--memory-budget', '500'] });
    const tactic = 'let l := eval vm_compute in (grow 40 nil) in idtac.';
    const { error } = await server.call('try_step', { file: 'F.v', name: 't', tactic, timeout_ms: 60_000 });
    expect(error).toMatchObject({ code: 'memory_exceeded', message: expect.stringContaining(tactic) });
    expect(await probe(server)).toMatchObject({ status: 'ok' });
  });

  test('of two busy provers that fit only one at a time, one is stopped, and its call is still answered', async () => {
    const grow = 'Fixpoint grow n (l : list unit) := match n with 0 => cons tt l | S m => grow m (grow m l) end.';
    const tactic =
      'let b := eval vm_compute in (match grow 24 nil with cons _ l => if spin 60 true then l else nil | l => l end) in idtac.';
    const files = Object.fromEntries(['a/F.v', 'b/F.v'].map((file) => [file, lines(grow) + OPEN]));
    const hoarding = { name: 't', tactic, timeout_ms: 200_000 };
    const alone = await project(files);
    const { cancel } = await startRunaway(alone, 'try_step', { file: 'a/F.v', ...hoarding });
    const size = async () => (await statusOf(alone, 'a')).memory_mb;
    let peak = 0;
    await eventually(async () => {
      peak = await size();
      await sleep(2000);
      expect([peak > 420, await size()]).toEqual([true, peak]);
    });
    await cancel();
    await alone.close();

    const server = await project(files, { flags: ['--memory-budget', String(peak * 1.7)] });
    const results = Object.keys(files).map((file) => server.call('try_step', { file, ...hoarding }));
    await eventually(() => expect(server.stderr()).toMatch(/Stopping process \d+ at \d+ MB: over the memory budget/));
    // The edits start both calls again, on a computation that ends.
    await Promise.all(
      Object.keys(files).map((file) => server.call('edit_file', { file, find: 'grow m (grow m l)', replace: 'nil' })),
    );
    expect((await Promise.all(results)).map(({ status }) => status)).toEqual(['ok', 'ok']);
  });

  test('a runaway that needs little memory does not keep another root from starting', async () => {
    const server = await project({ 'a/F.v': ENDLESS, 'b/F.v': OPEN }, { flags: ['--memory-budget', '490'] });
    const { cancel } = await startRunaway(server, 'check_file', { file: 'a/F.v' });
    expect(await probe(server, 'b/F.v')).toMatchObject({ status: 'ok' });
    expect(await statusOf(server, 'a')).toMatchObject({ state: 'busy' });
    await cancel();
  });

  test('an unused root is stopped after the idle timeout, and starts again on demand', async () => {
    const server = await project({ 'F.v': OPEN }, { flags: ['--idle-timeout', '1'] });
    await warm(server);
    await eventually(async () => expect(await statusOf(server)).toMatchObject({ state: 'stopped', pids: [] }));
    expect(await probe(server)).toMatchObject({ status: 'ok' });
    expect(await statusOf(server)).toMatchObject({ restarts: 0 });
  });

  test('a root has at most five provers, however many files it serves', async () => {
    const names = [...'ABCDEFG'].map((name) => `${name}.v`);
    const server = await project(Object.fromEntries(names.map((name) => [name, OPEN])));
    const results = await Promise.all(names.map((name) => probe(server, name)));
    expect(results.map(({ status }) => status)).toEqual(names.map(() => 'ok'));
    await eventually(async () => expect((await statusOf(server)).pids.length).toBeLessThanOrEqual(5));
  });
});

describe('logs', () => {
  const entries = (text: string) =>
    text
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));

  test('at info, the log file gets one JSON line for each call', async () => {
    const server = await project({ 'F.v': OPEN }, { flags: ['--log-file', 'logs/quarry.log', '--log-level', 'info'] });
    await probe(server);
    await probe(server, 'Missing.v');
    expect(entries(server.read('logs/quarry.log'))).toMatchObject([
      { level: 'info', tool: 'try_step', root: server.root, duration_ms: expect.any(Number), status: 'ok' },
      { level: 'info', tool: 'try_step', status: 'error', code: 'file_not_found' },
    ]);
    expect(server.stderr()).toBe('');
  });

  test('by default only trouble is logged, to stderr', async () => {
    const server = await project({ 'F.v': OPEN });
    const [pid] = await warm(server);
    expect(server.stderr()).toBe('');
    const { cancel } = await startRunaway(server, 'try_step', { file: 'F.v', name: 't', tactic: RUNAWAY });
    process.kill(pid, 'SIGKILL');
    await eventually(() =>
      expect(entries(server.stderr())).toMatchObject([{ level: 'warn', msg: expect.stringContaining('SIGKILL') }]),
    );
    await cancel();
  });
});
