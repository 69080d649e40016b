// The tool reference is generated, and must be kept up with the tool records.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REPOSITORY } from '../../scripts/lib/client.mjs';
import { tree } from '../support/project';

const check = (...page) =>
  spawnSync(process.execPath, ['scripts/tool-reference.mjs', '--check', ...page], {
    cwd: REPOSITORY,
    encoding: 'utf8',
  });

test('docs/tools.md is up to date', () => {
  expect(check()).toMatchObject({ status: 0, stderr: '' });
});

test('the check fails on a stale page, and leaves it alone', () => {
  const stale = readFileSync(join(REPOSITORY, 'docs/tools.md'), 'utf8').replace('### try_step', '### try');
  const { path, read } = tree({ 'tools.md': stale });
  expect(check(path('tools.md'))).toMatchObject({ status: 1, stderr: expect.stringContaining('npm run docs') });
  expect(read('tools.md')).toBe(stale);
});
