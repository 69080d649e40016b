// Installations: where their libraries are found, that those are never written to, and which are refused.
import { chmodSync, existsSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import which from 'which';
import { provers, run } from '../../scripts/lib/provers.mjs';
import { claim, constant, expectCheck, lacks } from '../support/builds';
import { PROJECT, major, theory } from '../support/dune';
import { lines, project, prover, tree } from '../support/project';

/** A library with its sources, as `make install` leaves it: they are newer than the compiled files. */
function install(prefix = '') {
  const folder = tree({
    [`${prefix}Lib/C.v`]: constant(1),
    [`${prefix}Lib/B.v`]: 'From Lib Require Export C. Definition b := c.',
  });
  for (const name of ['C', 'B']) folder.expectCompiles(`${prefix}Lib/${name}.v`, '-Q', `${prefix}Lib`, 'Lib');
  folder.write(`${prefix}Lib/C.v`, `${constant(1)}\n`);
  const state = () =>
    readdirSync(folder.path(`${prefix}Lib`)).map((name) => [
      name,
      statSync(folder.path(`${prefix}Lib/${name}`)).mtimeMs,
    ]);
  return { ...folder, state };
}

test.for(['COQPATH', 'ROCQPATH', 'XDG_DATA_HOME'])('a library on %s is used as it is', async (variable, { skip }) => {
  skip(variable === 'ROCQPATH' && prover.version.startsWith('8.'), 'Coq 8 does not read it');
  const library = install(variable === 'XDG_DATA_HOME' ? 'coq/' : '');
  const before = library.state();
  // Rocq 9 reads both, so the one must not hide the other.
  const env = { ROCQPATH: tree().root, COQPATH: tree().root, [variable]: library.root };
  const repo = await project({ _CoqProject: '-Q . App', 'A.v': claim(1) }, { env });
  await expectCheck(repo, 'A.v', 'ok');
  expect((await repo.call('verify_proof', { file: 'A.v' })).verified).toBe(true);
  expect((await repo.call('check_project', { project: library.root })).built).toEqual([]);
  expect(library.state()).toEqual(before);
});

test('a library on COQPATH is not compiled again for a dune theory', async ({ skip }) => {
  skip(lacks('dune'), 'dune is not installed');
  const library = install();
  const before = library.state();
  const files = { 'dune-project': PROJECT, dune: theory('App', major === 3 ? '(theories Lib)' : ''), 'A.v': claim(1) };
  const repo = await project(files, { env: { COQPATH: library.root, ROCQPATH: library.root } });
  await expectCheck(repo, 'A.v', 'ok');
  expect(library.state()).toEqual(before);
});

/** A folder of programs: each a script, or else the toolchain's own. */
function programs(scripts, ...links) {
  const bin = tree(Object.fromEntries(Object.entries(scripts).map(([name, text]) => [name, lines('#!/bin/sh', text)])));
  for (const name of Object.keys(scripts)) chmodSync(bin.path(name), 0o755);
  for (const name of links) if (existsSync(join(prover.bin, name))) symlinkSync(join(prover.bin, name), bin.path(name));
  return bin.root;
}
const FILES = { 'A.v': 'Check 0.' };
const IDE = ['coqidetop', 'coqidetop.opt'];

test('Coq 8.15 is refused at once', async () => {
  const bin = programs({ coqc: 'echo /lib/coq; echo 8.15.2 4.14.1', coqidetop: 'exec sleep 600' });
  const { error } = await expectCheck(await project(FILES, { env: { PATH: bin } }), 'A.v', 'error');
  expect(error).toMatchObject({
    code: 'no_toolchain',
    message: expect.stringContaining('is Coq 8.15.2, and the oldest'),
  });
});

test.for([
  ['-type-in-type "$@"', '-type-in-type'],
  ['"$@" -w "+all"', '-w +all'],
  ['-q "$@"', undefined],
])('a script that calls the compiler with %s is refused if that can change a verdict', async ([words, flag]) => {
  const PATH = programs({ coqc: `exec '${join(prover.bin, 'coqc')}' ${words}` }, 'coq-lsp', ...IDE);
  const { error } = await expectCheck(await project(FILES, { env: { PATH } }), 'A.v', flag ? 'error' : 'ok');
  expect(error?.message.match(/`(.*)`/)?.[1]).toBe(flag);
});

test('a rocq-lsp before 0.2.3 gives way to coqidetop, and the reply says so', async () => {
  const env = { PATH: programs({ 'coq-lsp': 'echo 0.2.2' }, 'coqc', ...IDE) };
  const repo = await project(FILES, { prover: { ...prover, backend: 'auto' }, env });
  expect((await expectCheck(repo, 'A.v', 'ok')).notices).toEqual([expect.stringContaining('is 0.2.2, and the oldest')]);
  expect((await repo.call('server_status')).roots[0].backend).toBe('coqidetop');
});

test('`rocq` and `coqc` may stand in two folders, as under Nix', async ({ skip }) => {
  skip(!existsSync(join(prover.bin, 'rocq')), 'Coq 8 has no `rocq`');
  const PATH = `${programs({}, 'rocq', 'rocqchk')}:${programs({}, 'coqc', 'coq-lsp', ...IDE)}`;
  await expectCheck(await project(FILES, { env: { PATH } }), 'A.v', 'ok');
});

describe('with no Rocq on PATH', () => {
  test("opam's current switch serves, as it is at the time", async ({ skip }) => {
    const opam = which.sync('opam', { nothrow: true });
    skip(!opam, 'opam is not installed');
    const home = tree({ 'packages/repo': 'opam-version: "2.0"\n' });
    const tools = programs({});
    for (const name of [
      'sh',
      'uname',
      'cat',
      'env',
      'diff',
      'patch',
      'tar',
      'unzip',
      'make',
      'rsync',
      'curl',
      'cp',
      'rm',
    ])
      if (which.sync(name, { nothrow: true })) symlinkSync(which.sync(name), join(tools, name));
    symlinkSync(opam, join(tools, 'opam'));
    const env = { PATH: tools, OPAMROOT: home.path('opam'), OPAMROOTISOK: '1' };
    const ask = (...words) =>
      expect(run(prover, 'opam', [...words, '--root', env.OPAMROOT, '--yes'], home.root)).toMatchObject({ ok: true });
    ask('init', '--bare', '--no-setup', '--disable-sandboxing', '--bypass-checks', 'local', home.path('packages'));
    const [other = prover] = provers('coqidetop').filter(({ version }) => version !== prover.version);
    for (const [name, { bin }] of Object.entries({ second: other, first: prover })) {
      ask('switch', 'create', name, '--empty');
      for (const program of ['coqc', ...IDE].filter((each) => existsSync(join(bin, each))))
        symlinkSync(join(bin, program), home.path(`opam/${name}/bin/${program}`));
    }
    const repo = await project(FILES, { prover: { ...prover, backend: 'coqidetop' }, env });
    const version = async () => (
      await expectCheck(repo, 'A.v', 'ok'),
      (await repo.call('server_status')).roots[0].version
    );
    expect(await version()).toBe(prover.version);
    ask('switch', 'set', 'second');
    expect(await version()).toBe(other.version);
    rmSync(home.path('opam/second/bin/coqc'));
    expect((await expectCheck(repo, 'A.v', 'error')).error.code).toBe('no_toolchain');
  });

  test('restart_project asks an `exec` prefix again', async () => {
    const folder = tree({ path: prover.path });
    const exec = ['/bin/sh', '-c', `read -r PATH < ${folder.path('path')}; export PATH; exec "$@"`, 'sh'];
    const files = { ...FILES, 'quarry.json': JSON.stringify({ roots: { '.': { exec } } }) };
    const repo = await project(files, { flags: ['--config', 'quarry.json'], env: { PATH: '' } });
    await expectCheck(repo, 'A.v', 'ok');
    folder.write('path', folder.root);
    await repo.call('restart_project');
    expect((await expectCheck(repo, 'A.v', 'error')).error.message).toContain('has no coqc');
  });
});
