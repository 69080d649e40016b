// The commands of the guide for teams, run as they are written.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REPOSITORY, SERVER } from '../../scripts/lib/client.mjs';
import { commit, expectOk, git, outside } from '../support/builds';
import { lines, tree } from '../support/project';
import { machine } from '../support/sharing';

test('two agents claim, prove and commit, and the lead merges and reports', async () => {
  const guide = readFileSync(join(REPOSITORY, 'docs/guides/teams.md'), 'utf8');
  const [divide, ...rest] = [...guide.matchAll(/```sh\n([^]*?)```/g)].map(([, commands]) => commands);
  const folder = tree({
    'main/_CoqProject': '-Q . P\n',
    'main/A.v': lines('Lemma a : 1 = 1. Admitted.', 'Lemma b : 2 = 2. Admitted.'),
  });
  const [main, { env, serve }] = [folder.path('main'), machine()];
  commit(main);
  for (const [name, value] of [
    ['name', 'Test'],
    ['email', 'test@example.com'],
  ])
    git(main, 'config', `user.${name}`, value);
  const variables = Object.entries(env).flatMap(([name, value]) => (value ? `${name}=${value}` : []));
  const shell = (commands) =>
    outside(
      'env',
      [...variables, 'bash', '-ec', `rocq-quarry() { "${process.execPath}" "${SERVER}" "$@"; }\n${commands}`],
      main,
    );

  shell(divide);
  for (const root of ['agent-1', 'agent-2'].map(folder.path)) {
    const agent = await serve({ root });
    const { file, name } = await expectOk(agent, 'claim_proof', {});
    await expectOk(agent, 'insert_tactic', { file, name, tactic: 'reflexivity.' });
    git(root, 'commit', '-qam', 'Prove');
  }
  expect(shell(rest.join(''))).toContain('## 2 of 2 proofs proved');
  expect([git(main, 'branch', '--no-merged'), folder.read('report.html')]).toEqual([
    '',
    expect.stringContaining('2 of 2 proofs proved'),
  ]);
});
