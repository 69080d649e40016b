import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, rmSync, statSync } from 'node:fs';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { machineOf } from '../../scripts/lib/isolation.mjs';
import {
  claim,
  commit,
  constant,
  expectCheck,
  expectRefuted,
  lacks,
  LIBRARY,
  outside,
  rebuilt,
  within,
} from '../support/builds';
import { major, minor, PROJECT, ROCQ, stanza, theory } from '../support/dune';
import { lines, project, prover, tree } from '../support/project';

const A = 'app/A.v';
const THEORIES = {
  'dune-project': PROJECT,
  'lib/dune': theory('Lib'),
  'lib/B.v': LIBRARY['lib/B.v'],
  'lib/C.v': constant(1),
  'app/dune': theory('App', '(theories Lib)'),
  [A]: claim(1),
};
const DEPRECATED = lines('#[deprecated(since="1", note="no")] Notation one := 1.', 'Definition c := one.');

describe('dune', () => {
  beforeEach(({ skip }) => skip(lacks('dune'), 'dune is not installed'));

  test.for([
    ['subdir', { dune: `(subdir lib ${theory('Lib')})`, 'lib/dune': '' }],
    ['include', { 'lib/dune': '(include theory.inc)', 'lib/theory.inc': theory('Lib') }],
  ])('finds a theory behind %s', async ([, files]) => {
    const repo = await project({ ...THEORIES, ...files });
    await expectCheck(repo, 'lib/B.v', 'ok');
    await expectCheck(repo, A, 'ok');
    expect(existsSync(repo.path('lib/C.vo'))).toBe(false);
    outside('dune', ['build', '--root', '.'], repo.root);
  });

  test("a second checkout is served from dune's own cache", async ({ skip }) => {
    skip(major < 3, 'dune 2 has no cache by default');
    const env = { ...machineOf(tree().root), DUNE_CACHE: 'enabled', DUNE_CACHE_STORAGE_MODE: 'hardlink' };
    const inodes = [];
    for (const repo of [await project(THEORIES, { env }), await project(THEORIES, { env })]) {
      expect(await repo.call('check_project')).toMatchObject({ status: 'ok', restored: [] });
      inodes.push(statSync(repo.path('_build/default/app/A.vo')).ino);
    }
    expect(inodes[1]).toBe(inodes[0]);
  });

  test('lists the warnings of what dune has compiled, each time', async () => {
    const repo = await project({ ...THEORIES, 'lib/C.v': DEPRECATED });
    for (const { diagnostics } of [await repo.call('check_project'), await repo.call('check_project')])
      expect(diagnostics).toContainEqual(expect.objectContaining({ file: repo.path('lib/C.v'), severity: 'warning' }));
  });

  test('a theory without a name is an error of its dune file', async () => {
    const repo = await project({ ...THEORIES, 'app/dune': theory('App').replace('name', 'nme') });
    const { status, diagnostics } = await repo.call('check_project');
    expect([status, diagnostics.map(({ file }) => file)]).toEqual([
      'rejected',
      expect.arrayContaining([repo.path('app/dune')]),
    ]);
  });

  test('checks the prelude of an extraction', async () => {
    const text = lines('From Lib Require Import B.', 'Require Extraction.', 'Extraction "out.ml" b.');
    const library = ROCQ ? 'Lib Stdlib' : 'Lib';
    const dune = stanza('extraction', `(prelude Out) (extracted_modules out) (theories ${library})`);
    const repo = await project({ ...THEORIES, 'ml/dune': dune, 'ml/Out.v': text });
    await expectCheck(repo, 'ml/Out.v', 'ok');
    expect((await repo.call('check_project')).status).toBe('ok');
    expect(existsSync(repo.path('_build/default/ml/out.ml'))).toBe(true);
    repo.write('lib/B.v', '');
    await expectCheck(repo, 'ml/Out.v', 'rejected');
  });

  test('checks a file whose output dune compares with an .expected file', async ({ skip }) => {
    skip(!ROCQ || minor < 22, 'this dune has no such tests');
    const files = { 'dune-project': lines('(lang dune 3.22)', '(using rocq 0.12)'), dune: theory('T') };
    const repo = await project({ ...files, 'A.v': 'Check 0.', 'A.expected': '0\n     : nat\n' });
    await expectCheck(repo, 'A.v', 'ok');
    expect((await repo.call('check_project')).status).toBe('ok');
  });

  test('builds the theories that a file needs, and again after each change', async () => {
    const repo = await project(THEORIES);
    expect(rebuilt(repo, await expectCheck(repo, A, 'ok'))).toEqual(['lib/B.v', 'lib/C.v']);
    outside('dune', ['build', '--root', '.'], repo.root);
    expect(rebuilt(repo, await expectCheck(repo, A, 'ok'))).toEqual([]);
    repo.write('lib/C.v', constant(2));
    await expectRefuted(repo, A);
    repo.write('lib/C.v', lines('', 'Definition c := nonsense.'));
    expect(await expectCheck(repo, A, 'rejected')).toMatchObject({
      blocked_by: repo.path('lib/C.v'),
      diagnostics: [{ file: repo.path('lib/C.v'), line: 2, message: expect.stringContaining('nonsense') }],
    });
  });

  test('never serves what _build keeps of a deleted source', async () => {
    const repo = await project(THEORIES);
    await expectCheck(repo, A, 'ok');
    rmSync(repo.path('lib/B.v'));
    expect((await expectCheck(repo, A, 'rejected')).diagnostics[0].message).toContain('B.vo has no source');
  });

  test('gives each theory its flags, and follows a changed dune file', async () => {
    const strict = '(flags :standard -w +deprecated)';
    const repo = await project({
      ...THEORIES,
      'lib/C.v': DEPRECATED,
      'app/dune': theory('App', `(theories Lib) ${strict}`),
      'app/Old.v': DEPRECATED,
    });
    await expectCheck(repo, A, 'ok');
    await expectCheck(repo, 'app/Old.v', 'rejected');
    repo.write('app/dune', THEORIES['app/dune']);
    expect((await expectCheck(repo, 'app/Old.v', 'ok')).notices.join()).toContain('app/dune changed');
    repo.write('lib/dune', theory('Lib', strict));
    expect((await expectCheck(repo, A, 'rejected')).blocked_by).toBe(repo.path('lib/C.v'));
    repo.write('app/dune', theory('App', '(nonsense)'));
    expect((await expectCheck(repo, A, 'error')).error).toMatchObject({
      code: 'bad_project_file',
      message: expect.stringContaining('nonsense'),
    });
  });

  test('names files by their subfolders under include_subdirs, new folders too', async () => {
    const repo = await project({ ...THEORIES, 'lib/dune': `(include_subdirs qualified)\n${theory('Lib')}` });
    await expectCheck(repo, A, 'ok');
    repo.write('lib/Deep/Er/D.v', lines('From Lib Require Import C.', 'Definition b := S c.'));
    repo.write(A, claim(2, 'Require Import Lib.Deep.Er.D.'));
    await expectCheck(repo, A, 'ok');
    expect((await repo.call('outline', { file: 'lib/Deep/Er/D.v' })).module).toBe('Lib.Deep.Er.D');
  });

  test('joins several dune-projects in one workspace', async ({ skip }) => {
    skip(major < 3, 'before dune 3 a theory cannot use one of another project');
    const repo = await project({
      ...THEORIES,
      'dune-workspace': lines('(lang dune 3.0)'),
      'lib/dune-project': `${PROJECT}(package (name lib))\n`,
      'lib/dune': theory('Lib', '(package lib)'),
      'app/dune-project': PROJECT,
    });
    rmSync(repo.path('dune-project'));
    await Promise.all([expectCheck(repo, A, 'ok'), expectCheck(repo, 'lib/B.v', 'ok')]);
    repo.write('lib/C.v', constant(2));
    await expectRefuted(repo, A);
    expect(['.', 'lib', 'app'].filter((folder) => existsSync(repo.path(`${folder}/_build`)))).toEqual(['.']);
  });

  test('rebuilds against a library reached through flags, which dune itself does not track', async () => {
    const repo = await project({
      ...LIBRARY,
      'app/dune-project': PROJECT,
      'app/dune': theory('App', '(flags :standard -Q ../../../lib Lib)'),
      'app/Middle.v': lines('From Lib Require Export B.'),
      'app/Upper.v': lines('From App Require Export Middle.'),
      [A]: claim(1, 'From App Require Import Upper.'),
    });
    await expectCheck(repo, A, 'ok');
    repo.write('lib/C.v', constant(2));
    expect(rebuilt(repo, await expectRefuted(repo, A))).toEqual(['app/Middle.v', 'app/Upper.v', 'lib/B.v', 'lib/C.v']);
  });

  test('serves a _CoqProject root that maps a theory in _build', async () => {
    const repo = await project({
      'lib/dune-project': PROJECT,
      'lib/dune': theory('Lib'),
      'lib/B.v': LIBRARY['lib/B.v'],
      'lib/C.v': constant(1),
      'app/_CoqProject': lines('-Q ../lib Lib', '-Q . App'),
      [A]: claim(1),
    });
    expect((await expectCheck(repo, A, 'rejected')).diagnostics[0].message).toContain('-Q ../lib/_build/default Lib');
    repo.write('app/_CoqProject', lines('-Q ../lib/_build/default Lib', '-Q . App'));
    await expectCheck(repo, A, 'ok');
    repo.write('lib/C.v', constant(2));
    await expectRefuted(repo, A);
  });

  test('wins over a _CoqProject beside it, and leaves git status clean', async ({ skip }) => {
    skip(lacks('git'), 'git is not installed');
    const repo = await project({ ...THEORIES, _CoqProject: lines('-Q lib Lib', '-Q app App') });
    commit(repo.root);
    await expectCheck(repo, A, 'ok');
    expect(await repo.call('check_project')).toMatchObject({ status: 'ok', built: [repo.path(A)] });
    expect(outside('git', ['status', '--porcelain'], repo.root)).toBe('');
  });

  test('gives way to that _CoqProject in a tree that is compiled in place, which dune refuses to build', async () => {
    const repo = await project({ ...THEORIES, _CoqProject: lines('-Q lib Lib', '-Q app App') });
    repo.expectCompiles('lib/C.v', '-Q', 'lib', 'Lib');
    expect(rebuilt(repo, await expectCheck(repo, A, 'ok'))).toEqual(['lib/B.v']);
    expect(existsSync(repo.path('_build'))).toBe(false);
  });

  test('check_project goes on past a failure, and leaves out what dune does not build', async () => {
    const repo = await project({
      ...THEORIES,
      'lib/dune': theory('Lib', '(modules :standard \\ Attic)'),
      'lib/Attic.v': lines('Nonsense.'),
      'lib/Bad.v': lines('Check nonsense.'),
      'notes/Loose.v': constant(1),
    });
    const result = await repo.call('check_project');
    expect(result.diagnostics, result.text).toMatchObject([{ file: repo.path('lib/Bad.v'), line: 1 }]);
    expect(within(repo, result.built).sort()).toEqual([A, 'lib/B.v', 'lib/C.v']);
  });

  test('checks unsaved text, and names an import cycle and a missing theory', async () => {
    const repo = await project({
      ...THEORIES,
      'app/dune': theory('App'),
      'lib/C.v': lines('From Lib Require Import B.'),
    });
    expect((await expectCheck(repo, 'lib/B.v', 'rejected')).diagnostics[0].message).toContain('Import cycle');
    expect((await expectCheck(repo, A, 'rejected')).diagnostics[0].hint).toContain('(theories Lib)');
    repo.write('lib/C.v', constant(1));
    repo.write('lib/dune', theory('Lib', '(flags :standard -w -deprecated)'));
    const unsaved = await repo.call('check_file', { file: 'lib/Unsaved.v', source: claim(1) });
    expect(unsaved.status, unsaved.text).toBe('ok');
  });

  test('keeps a source that a rule generates fresh', async () => {
    const repo = await project({
      ...THEORIES,
      'lib/dune': `${theory('Lib')}(rule (copy value.txt C.v))\n`,
      'lib/value.txt': constant(1),
    });
    rmSync(repo.path('lib/C.v'));
    await expectCheck(repo, A, 'ok');
    repo.write('lib/value.txt', constant(2));
    await expectRefuted(repo, A);
  });

  test('beside `dune build --watch` gives the right answer or a retryable error', async ({ skip }) => {
    skip(major < 3 && lacks('inotifywait'), 'dune 2 needs inotifywait to watch');
    const repo = await project(THEORIES);
    const env = { ...process.env, PATH: prover.path };
    const watcher = spawn('dune', ['build', '--root', '.', '--watch'], { cwd: repo.root, env, stdio: 'ignore' });
    const ended = once(watcher, 'exit');
    const stop = async () => void (watcher.kill(), await ended);
    onTestFinished(stop);
    const answer = () =>
      vi.waitUntil(
        async () => {
          const result = await repo.call('check_file', { file: A });
          if (result.status !== 'error') return result;
          expect(result.error).toMatchObject({ code: 'build_locked', retryable: true });
        },
        { timeout: 100_000, interval: 500 },
      );
    await vi.waitUntil(() => existsSync(repo.path(`_build/default/${A}o`)), 100_000);
    expect((await answer()).status).toBe('ok');
    repo.write('lib/C.v', constant(2));
    expect((await answer()).diagnostics).toMatchObject([{ message: expect.stringContaining('Unable to unify') }]);
    repo.write('lib/C.v', lines('Definition c := nonsense.'));
    await stop();
    expect((await expectCheck(repo, A, 'rejected')).blocked_by).toBe(repo.path('lib/C.v'));
  });
});
