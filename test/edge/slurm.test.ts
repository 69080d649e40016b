// Builds on a real Slurm.
import { existsSync } from 'node:fs';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { lines, tree } from '../support/project';
import { machine } from '../support/sharing';
import { obstacle, startCluster } from '../support/slurm';
import { eventually } from '../support/supervision';

let cluster;
beforeAll(async () => void (cluster = obstacle ? undefined : await startCluster()));
beforeEach(({ skip }) => skip(Boolean(obstacle), obstacle));
afterAll(() => cluster?.close());

/** A file that has never been timed is judged by its size. */
const large = (text, seconds = 3) => lines(`(* ${'.'.repeat(seconds * 10_000)} *)`, text);
const jobs = (format) => cluster.ask('squeue', '-h', '-S', 'j', '-o', format).split('\n').filter(Boolean);

async function serve(files, flags = [], here = machine()) {
  const env = { ...cluster.env, XDG_CACHE_HOME: tree().root };
  return { here, ...(await here.serve(tree(files), { flags: ['--build-on', 'slurm', ...flags], env })) };
}

test('large jobs go to both nodes, the longest path first, and small ones stay here', async () => {
  const server = await serve({ 'A.v': large(''), 'B.v': large('Require A.', 9), 'C.v': large('') }, [
    '--slurm-args',
    '--comment=mine',
  ]);
  const release = server.here.hold();
  const result = server.call('check_project');
  await eventually(() => expect(jobs('%j %T %y %k')).toEqual(['rocq-A.v RUNNING 0 mine', 'rocq-C.v RUNNING 9 mine']));
  expect(jobs('%N').sort()).toEqual(['n1', 'n2']);
  release();
  expect(await result).toMatchObject({ status: 'ok', built: { length: 3 } });
  server.expectCompiles('B.v');

  const before = cluster.ask('scontrol', 'show', 'job').match(/^JobId=/gm).length;
  server.write('Small.v', 'Require B.');
  expect(await server.call('check_project')).toMatchObject({
    status: 'ok',
    built: expect.arrayContaining([server.path('Small.v')]),
  });
  expect(cluster.ask('scontrol', 'show', 'job').match(/^JobId=/gm)).toHaveLength(before);
});

test('the trial of a rename runs on the cluster too', async () => {
  const server = await serve({ 'A.v': 'Definition c := 1.', 'Trial.v': large('Require Import A. Check c.') });
  const result = await server.call('rename_symbol', { file: 'A.v', symbol: 'c', new_name: 'd' });
  expect(result.status, result.text).toBe('ok');
  expect(cluster.ask('scontrol', 'show', 'job')).toContain('JobName=rocq-Trial.v');
  for (const file of ['A.v', 'Trial.v']) server.expectCompiles(file);
});

test("an error on a node is the file's, at its line", async () => {
  const server = await serve({ 'A.v': large('Check nothing.') });
  expect((await server.call('check_project')).diagnostics).toEqual([
    expect.objectContaining({
      file: server.path('A.v'),
      line: 2,
      message: expect.stringMatching(/nothing was not found in the current\senvironment\.$/),
    }),
  ]);
});

test.for(['the call is cancelled', 'the server stops', 'the server is killed'])('jobs end when %s', async (how) => {
  const server = await serve({ 'A.v': large(''), 'B.v': large(''), 'C.v': large('') });
  const controller = new AbortController();
  server.here.hold();
  const result = Promise.allSettled([server.call('check_project', {}, { signal: controller.signal })]);
  await eventually(() => expect(jobs('%T').sort()).toEqual(['PENDING', 'RUNNING', 'RUNNING']));
  if (how === 'the call is cancelled') controller.abort();
  else process.kill(server.pid, how === 'the server stops' ? 'SIGTERM' : 'SIGKILL');
  await result;
  await eventually(() => expect(jobs('%j')).toEqual([]));
  expect(existsSync(server.path('A.vo'))).toBe(false);
});

test("a lost node's job runs again on the other", async () => {
  const server = await serve({ 'A.v': large('') });
  const release = server.here.hold();
  const result = server.call('check_project');
  await eventually(() => expect(server.here.compiled()).toEqual(['A.v']));
  const [lost] = jobs('%N');
  cluster.loseNode(lost);
  await eventually(() => expect(jobs('%T %N')).toEqual([`RUNNING ${lost === 'n1' ? 'n2' : 'n1'}`]));
  release();
  expect(await result).toMatchObject({ status: 'ok', built: [server.path('A.v')] });
});

test('arguments that Slurm refuses, and then a controller that has gone, are named', async () => {
  const refused = await serve({ 'A.v': large('') }, ['--slurm-args', '--partition=none']);
  expect((await refused.call('check_project')).error).toMatchObject({
    code: 'no_cluster',
    message: expect.stringMatching(/invalid partition/i),
  });
  await cluster.stopController();
  const alone = await serve({ 'A.v': large('') });
  expect((await alone.call('check_project')).error).toMatchObject({
    code: 'no_cluster',
    message: expect.stringContaining('Unable to contact slurm controller'),
  });
});
