// Servers that share files, builds, cores and memory, and those that are killed meanwhile.
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { startServer } from '../../scripts/lib/client.mjs';
import { CHAIN, constant, expectOk, lacks } from '../support/builds';
import { PROJECT, theory } from '../support/dune';
import { lines, project, prover, tree } from '../support/project';
import { machine } from '../support/sharing';
import { eventually, OPEN, statusOf } from '../support/supervision';

test('four servers that fill one file keep every edit, once', async () => {
  const numbers = (server) => Array.from({ length: 20 }, (_, index) => server * 20 + index);
  const all = [0, 1, 2, 3].flatMap(numbers);
  const folder = tree({ 'A.v': all.map((n) => lines(`Lemma l${n} : ${n} = ${n}.`, 'Proof.', 'Admitted.')).join('') });
  const work = async (index) => {
    const { call, close } = await startServer(folder.root, { prover });
    onTestFinished(close);
    for (const n of numbers(index)) {
      const result = await call('insert_tactic', { file: 'A.v', name: `l${n}`, tactic: `exact (eq_refl ${n}).` });
      expect(result, result.text).toMatchObject({ written: true, closed: true });
    }
  };
  await Promise.all([0, 1, 2, 3].map(work));
  expect(
    folder
      .read('A.v')
      .match(/(?<=eq_refl )\d+/g)
      .map(Number),
  ).toEqual(all);
  expect(readdirSync(folder.root)).toEqual(['A.v']);
});

test.for(['open', 'renameSync'])('a server that is killed at the %s of a write leaves nothing behind', async (call) => {
  const killer = fileURLToPath(new URL('../support/write-killer.cjs', import.meta.url));
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(killer)}`, KILL_AT: call };
  const server = await project({ 'A.v': 'Check 1.', 'A.v.1': '' }, { env });
  await expect(server.call('edit_file', { file: 'A.v', content: 'Check 2.' })).rejects.toThrow(/Connection closed/);
  await vi.waitFor(() => expect(readdirSync(server.root)).toEqual(['A.v', 'A.v.1']), 20_000);
  expect(server.read('A.v')).toBe('Check 1.');
});

test("undo_step takes back the caller's own edit, and nobody else's", async () => {
  const open = (name) => lines(`Lemma ${name} : True.`, 'Proof.', 'Admitted.', '');
  const [here, folder] = [machine(), tree({ 'A.v': open('a') + open('b') })];
  const [first, second, third] = await Promise.all([0, 1, 2].map(() => here.serve(folder)));
  await first.call('insert_tactic', { file: 'A.v', name: 'a', tactic: 'exact I.' });
  await second.call('insert_tactic', { file: 'A.v', name: 'b', tactic: 'trivial.' });
  expect((await third.call('undo_step', { file: 'A.v' })).error.code).toBe('nothing_to_undo');
  await first.call('undo_step', { file: 'A.v' });
  expect(folder.read('A.v')).toBe(open('a') + lines('Lemma b : True.', 'Proof.', '  trivial.', 'Qed.', ''));
});

describe('a file that several servers need', () => {
  const checkAll = (servers, onprogress?) =>
    Promise.all(servers.map((server) => server.call('check_project', {}, { onprogress })));

  test.for([
    ['in one checkout', 1, []],
    ['in one checkout with no store', 1, ['--no-store']],
    ['in several checkouts', 3, []],
  ])('%s is compiled once, while the others say that they wait', async ([, count, flags]) => {
    const here = machine();
    const folders = Array.from({ length: count }, () => tree(CHAIN));
    const servers = await Promise.all([0, 1, 2].map((index) => here.serve(folders[index % count], { flags })));
    const [reports, release] = [[], here.hold()];
    const results = checkAll(servers, ({ message }) => reports.push(message));
    await eventually(() =>
      expect(reports).toContainEqual(expect.stringMatching(/^Waiting for another build of .*C\.v/)),
    );
    release();
    expect((await results).map(({ status }) => status)).toEqual(['ok', 'ok', 'ok']);
    expect(here.compiled()).toEqual(['A.v', 'B.v', 'C.v']);
    for (const server of servers) await server.close();
    expect(here.claims()).toEqual([]);
  });

  test('fails once for those that wait, and is tried again for a later one', async () => {
    const here = machine();
    const servers = await Promise.all([0, 1].map(() => here.serve(tree({ 'A.v': 'Check nothing.' }))));
    const [reports, release] = [[], here.hold()];
    const results = checkAll(servers, ({ message }) => reports.push(message));
    await eventually(() => expect(reports).toContainEqual(expect.stringMatching(/^Waiting for another/)));
    release();
    expect((await results).map(({ diagnostics }) => diagnostics[0].file)).toEqual(
      servers.map(({ path }) => path('A.v')),
    );
    expect(here.compiled()).toEqual(['A.v']);
    await here.check(tree({ 'A.v': 'Check nothing.' }), 'rejected');
    expect(here.compiled()).toEqual(['A.v', 'A.v']);
  });

  test.for(['SIGKILL', 'SIGSTOP'])('is taken over from a server that gets %s', async (signal, { skip }) => {
    skip(signal === 'SIGSTOP' && process.platform !== 'linux', 'only Linux tells that a process is suspended');
    const [here, folder] = [machine(), tree({ 'A.v': constant(1) })];
    const [victim, heir, release] = [await here.serve(folder), await here.serve(folder), here.hold()];
    const lost = Promise.allSettled([victim.call('check_project')]);
    await eventually(() => expect(here.compiled()).toEqual(['A.v']));
    const result = heir.call('check_project');
    process.kill(victim.pid, signal);
    await eventually(() => expect(here.compiled()).toEqual(['A.v', 'A.v']));
    release();
    expect(await result).toMatchObject({ status: 'ok', built: [folder.path('A.v')] });
    if (signal === 'SIGSTOP') process.kill(victim.pid, 'SIGKILL');
    await lost;
    await heir.close();
    expect(readdirSync(folder.root).filter((name) => !/^A\.(?:v|vo[sk]?|glob)$/.test(name))).toEqual([]);
    await eventually(() => expect(here.claims()).toEqual([]));
  });

  test('in a dune workspace is waited for, and not refused', async ({ skip }) => {
    skip(lacks('dune'), 'dune is not installed');
    const [here, folder] = [machine(), tree({ 'dune-project': PROJECT, dune: theory('P'), 'A.v': constant(1) })];
    const servers = await Promise.all([0, 1, 2].map(() => here.serve(folder, { env: { PATH: prover.path } })));
    expect((await checkAll(servers)).map(({ status }) => status)).toEqual(['ok', 'ok', 'ok']);
  });
});

test('servers together run one compiler for each core', async () => {
  const here = machine();
  const cores = availableParallelism();
  const files = (server) => Object.fromEntries(Array.from({ length: cores }, (_, n) => [`S${server}N${n}.v`, '']));
  const servers = await Promise.all([0, 1, 2].map((server) => here.serve(tree(files(server)))));
  const [reports, release] = [new Set(), here.hold()];
  const results = servers.map((server) =>
    server.call('check_project', {}, { onprogress: ({ message }) => /S\d/.test(message) && reports.add(server) }),
  );
  await eventually(() => expect([reports.size, here.compiled().length >= cores]).toEqual([3, true]));
  release();
  await Promise.all(results);
  expect(here.compiled()).toHaveLength(3 * cores);
  expect(here.mostAtOnce()).toBe(cores);
});

test('servers together keep to one default memory budget', async ({ skip }) => {
  skip(process.platform !== 'linux', 'elsewhere the budget does not come from the free memory');
  const preload = fileURLToPath(new URL('../support/small-machine.cjs', import.meta.url));
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(preload)}`, FREE_MB: '640' };
  const here = machine();
  const servers = [];
  for (let count = 0; count < 8; count++) {
    servers.push(await here.serve(tree({ 'F.v': OPEN }), { env }));
    expect(await servers.at(-1).call('check_file', { file: 'F.v' })).toMatchObject({ status: 'ok' });
  }
  await eventually(async () => {
    const roots = await Promise.all(servers.map((server) => statusOf(server)));
    expect(roots.map(({ state }) => state).join(' ')).toMatch(/^(stopped )+(idle ?)+$/);
    expect(roots.reduce((total, { memory_mb }) => total + memory_mb, 0)).toBeLessThanOrEqual(320);
  });
});

test("two servers that try the same change compile it once, and the tree's build then restores it", async () => {
  const here = machine();
  const files = {
    _CoqProject: lines('-Q . P', 'A.v', 'B.v'),
    'A.v': constant(1),
    'B.v': 'Require Import P.A. Check c.',
  };
  const servers = [await here.serve(tree(files)), await here.serve(tree(files))];
  await Promise.all(
    servers.map((server) => expectOk(server, 'rename_symbol', { file: 'A.v', symbol: 'c', new_name: 'd' })),
  );
  // Before the change and after it.
  expect(here.inScratch('B.v')).toBe(2);
  expect(await servers[0].call('check_project')).toMatchObject({ status: 'ok', built: [] });
  servers[0].expectCompiles('B.v', '-Q', '.', 'P');
});
