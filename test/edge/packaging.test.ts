// The package as people install it: outside the checkout, from a tarball and from a git URL.
import { execFile } from 'node:child_process';
import { cpSync, existsSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import which from 'which';
import { REPOSITORY } from '../../scripts/lib/client.mjs';
import { lines, project, tree } from '../support/project';

/** Each installs from the registry and runs the TypeScript compiler. */
const TIMEOUT_MS = 900_000;

const run = async (cwd, program, ...args) => (await promisify(execFile)(program, args, { cwd })).stdout;

/** The sources as a fresh clone has them, so that packing must build, and leaves this checkout's build alone. */
function freshCopy() {
  const { root } = tree();
  const filter = (path) => !['.git', 'dist', 'node_modules'].includes(relative(REPOSITORY, path));
  cpSync(REPOSITORY, root, { recursive: true, filter });
  return root;
}

async function expectInstalledBinProves(specifier) {
  const { root, path } = tree({ 'package.json': '{}' });
  await run(root, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', specifier);
  expect(existsSync(path('node_modules/typescript'))).toBe(false);
  const files = { 'A.v': lines('Lemma t : forall n, n + 0 = n.', 'Proof.', 'Admitted.') };
  const server = await project(files, { argv: [path('node_modules/.bin/rocq-quarry')] });
  const proof = { file: 'A.v', name: 't' };
  const [{ hash }] = (await server.call('focus_proof', proof)).admits;
  const tactic = 'induction n; simpl; congruence.';
  expect(await server.call('insert_tactic', { ...proof, admit_hash: hash, tactic })).toMatchObject({ closed: true });
  expect(server.read('A.v')).toContain('Qed.');
  server.expectCompiles('A.v');
}

test('installed from npm pack, the bin proves a theorem', { timeout: TIMEOUT_MS }, async () => {
  const copy = freshCopy();
  symlinkSync(join(REPOSITORY, 'node_modules'), join(copy, 'node_modules'));
  const tarball = (await run(copy, 'npm', 'pack')).trim().split('\n').at(-1);
  await expectInstalledBinProves(join(copy, tarball));
});

test('installed from a git URL, the bin proves a theorem', { timeout: TIMEOUT_MS }, async ({ skip }) => {
  skip(!which.sync('git', { nothrow: true }), 'git is not installed');
  const copy = freshCopy();
  const settings = ['user.name=Test', 'user.email=test@example.invalid', 'commit.gpgsign=false'];
  const git = (...args) => run(copy, 'git', ...settings.flatMap((setting) => ['-c', setting]), ...args);
  await git('init');
  await git('add', '--all');
  await git('commit', '--message', 'The sources under test');
  await expectInstalledBinProves(`git+${pathToFileURL(copy)}`);
});
