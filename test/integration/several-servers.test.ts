// Servers that write the same file, and one that is killed while it writes.
import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startServer } from '../../scripts/lib/client.mjs';
import { lines, project, prover, tree } from '../support/project';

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

test.for(['openSync', 'renameSync'])(
  'a server that is killed at the %s of a write leaves nothing behind',
  async (call) => {
    const killer = fileURLToPath(new URL('../support/write-killer.cjs', import.meta.url));
    const env = { NODE_OPTIONS: `--require ${JSON.stringify(killer)}`, KILL_AT: call };
    const server = await project({ 'A.v': 'Check 1.', 'A.v.1': '' }, { env });
    await expect(server.call('edit_file', { file: 'A.v', content: 'Check 2.' })).rejects.toThrow(/Connection closed/);
    await vi.waitFor(() => expect(readdirSync(server.root)).toEqual(['A.v', 'A.v.1']), 20_000);
    expect(server.read('A.v')).toBe('Check 1.');
  },
);
