import { chmodSync, existsSync, readdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startServer } from '../../scripts/lib/client.mjs';
import {
  CHAIN,
  claim,
  commit,
  constant,
  expectCheck,
  expectRefuted,
  lacks,
  make,
  outside,
  rebuilt,
} from '../support/builds';
import { lines, project, prover, tree } from '../support/project';

const A = 'app/A.v';
const LONG_AGO = new Date('2001-01-01');

describe('a change to a library in another root', () => {
  test('is built on first use, and seen by the very next call', async () => {
    const repo = await project(CHAIN);
    expect(rebuilt(repo, await expectCheck(repo, A, 'ok'))).toEqual(['lib/B.v', 'lib/C.v']);
    expect(rebuilt(repo, await expectCheck(repo, A, 'ok'))).toEqual([]);
    repo.expectCompiles(A, '-Q', 'lib', 'Lib');

    repo.write('lib/C.v', constant(2));
    expect(rebuilt(repo, await expectRefuted(repo, A))).toEqual(['lib/B.v', 'lib/C.v']);

    repo.write('lib/C.v', lines('', 'Definition c := nonsense.'));
    const blocked = await expectCheck(repo, A, 'rejected');
    expect(blocked.blocked_by).toBe(repo.path('lib/C.v'));
    expect(blocked.diagnostics).toMatchObject([
      { file: repo.path('lib/C.v'), line: 2, column: 17, message: expect.stringContaining('nonsense') },
    ]);
    const edit = await repo.call('insert_tactic', { file: A, name: 'a', body: true, tactic: 'auto.' });
    expect(edit).toMatchObject({ status: 'rejected', written: false, blocked_by: repo.path('lib/C.v') });

    repo.write('lib/C.v', constant(1));
    await expectCheck(repo, A, 'ok');
  });

  test('counts when it is older content under an older timestamp, also for a new server', async () => {
    const repo = await project(CHAIN);
    const backdate = (value) => {
      repo.write('lib/C.v', constant(value));
      utimesSync(repo.path('lib/C.v'), LONG_AGO, LONG_AGO);
    };
    backdate(1);
    await expectCheck(repo, A, 'ok');
    backdate(2);
    await expectRefuted(repo, A);
    backdate(1);
    const next = await startServer(repo.root, { prover });
    onTestFinished(() => next.close());
    await expectCheck(next, A, 'ok');
  });

  test('counts when git checkout makes it', async ({ skip }) => {
    skip(lacks('git'), 'git is not installed');
    const repo = await project({ ...CHAIN, 'lib/C.v': constant(2) });
    commit(repo.root);
    repo.write('lib/C.v', constant(1));
    commit(repo.root);
    await expectCheck(repo, A, 'ok');
    outside('git', ['checkout', '-q', 'HEAD~'], repo.root);
    await expectRefuted(repo, A);
  });

  test('made by edit_file names the dependents that it leaves stale', async () => {
    const repo = await project(CHAIN);
    await expectCheck(repo, A, 'ok');
    const { notices } = await repo.call('edit_file', { file: 'lib/C.v', find: '1', replace: '2' });
    expect(notices.join()).toContain(repo.path(A));
    await expectRefuted(repo, A);
  });

  test('is seen through Load, and through a library that a flag requires', async () => {
    const repo = await project({
      ...CHAIN,
      'lib/C.v': lines('Load "value".'),
      'lib/value.v': constant(1),
      'app/_CoqProject': lines('-Q ../lib Lib', '-Q . App', '-arg "-ri Lib.B"'),
      [A]: claim(1, ''),
    });
    await expectCheck(repo, A, 'ok');
    repo.write('lib/value.v', constant(2));
    await expectRefuted(repo, A);
  });
});

describe('the set of files', () => {
  test('grows by a Require that an edit adds, to a new file in a new folder', async () => {
    const repo = await project(CHAIN);
    await expectCheck(repo, A, 'ok');
    repo.write('lib/New/D.v', lines('Definition d := 1.'));
    const edit = await repo.call('edit_file', {
      file: A,
      find: 'Lemma a : b = 1',
      replace: 'From Lib.New Require Import D.\nLemma a : b = d',
    });
    expect(edit, edit.text).toMatchObject({ status: 'ok', written: true });
    expect(rebuilt(repo, edit)).toEqual(['lib/New/D.v']);
  });

  test('gains a file that a dependency had been missing', async () => {
    const repo = await project(CHAIN);
    rmSync(repo.path('lib/C.v'));
    expect((await expectCheck(repo, A, 'rejected')).blocked_by).toBe(repo.path('lib/B.v'));
    repo.write('lib/C.v', constant(1));
    await expectCheck(repo, A, 'ok');
  });

  test('loses a deleted source, although its .vo is still there', async () => {
    const repo = await project(CHAIN);
    await expectCheck(repo, A, 'ok');
    rmSync(repo.path('lib/C.v'));
    const result = await expectCheck(repo, A, 'rejected');
    expect(result.blocked_by).toBe(repo.path('lib/B.v'));
    expect(result.diagnostics[0].message).toContain('C.vo has no source');
  });

  test('may have its compiled files removed at any time', async () => {
    const repo = await project(CHAIN);
    await expectCheck(repo, A, 'ok');
    rmSync(repo.path('lib/B.vo'));
    expect((await expectCheck(repo, A, 'ok')).notices).toEqual([`Restored ${repo.path('lib/B.v')} from the store.`]);
  });
});

describe('building', () => {
  test("uses each root's own flags, and follows a change to them", async () => {
    const repo = await project({
      ...CHAIN,
      'lib/_CoqProject': lines('-Q . Lib', '-arg -w -arg -deprecated'),
      'lib/C.v': lines('#[deprecated(since="1", note="no")] Notation one := 1.', 'Definition c := one.'),
      'app/_CoqProject': lines('-Q ../lib Lib', '-Q . App', '-arg -w -arg +deprecated'),
    });
    await expectCheck(repo, A, 'ok');
    repo.write('lib/_CoqProject', lines('-Q . Lib', '-arg -w -arg +deprecated'));
    expect((await expectCheck(repo, A, 'rejected')).blocked_by).toBe(repo.path('lib/C.v'));
  });

  test('leaves make nothing to redo, and redoes nothing that make has built', async ({ skip }) => {
    skip(lacks('make'), 'make is not installed');
    const repo = await project(CHAIN);
    const builtAt = () => ['lib/B.vo', 'lib/C.vo'].map((name) => statSync(repo.path(name)).mtimeMs);
    await expectCheck(repo, A, 'ok');
    const ours = builtAt();
    make(repo.path('lib'));
    expect(builtAt()).toEqual(ours);

    repo.write('lib/C.v', constant(2));
    outside('make', [], repo.path('lib'));
    const theirs = builtAt();
    expect(theirs.map((time, index) => time > ours[index])).toEqual([true, true]);
    await expectRefuted(repo, A);
    expect(builtAt()).toEqual(theirs);
  });

  test('compiles a file once, however many calls in however many roots wait for it', async () => {
    const programs = ['coq-lsp', 'coqidetop', 'coqidetop.opt', 'coqc'].filter((name) =>
      existsSync(join(prover.bin, name)),
    );
    const spy = tree();
    for (const name of programs) {
      const log = name === 'coqc' ? `echo "$@" >> '${spy.path('log')}'` : '';
      spy.write(name, lines('#!/bin/sh', log, `exec '${join(prover.bin, name)}' "$@"`));
      chmodSync(spy.path(name), 0o755);
    }
    const repo = await project(
      { ...CHAIN, 'app/A2.v': claim(1), 'other/_CoqProject': '-Q ../lib Lib -Q . Other', 'other/A.v': claim(1) },
      { env: { PATH: `${spy.root}:${prover.path}` } },
    );
    await Promise.all([A, A, 'app/A2.v', 'other/A.v'].map((file) => expectCheck(repo, file, 'ok')));
    expect(spy.read('log').match(/\w+\.v$/gm)).toEqual(['C.v', 'B.v']);
  });

  test('reports its progress, and writes only what make would', async () => {
    const repo = await project(CHAIN);
    const messages = [];
    await repo.call('check_file', { file: A }, { onprogress: ({ message }) => messages.push(message) });
    expect(messages).toContain(`Building ${repo.path('lib/C.v')} (0 of 2)`);
    expect(readdirSync(repo.path('app')).sort()).toEqual(['A.v', '_CoqProject']);
    expect(readdirSync(repo.path('lib')).filter((name) => !/^[BC]\.(v|vo|vos|vok|glob)$/.test(name))).toEqual([
      '_CoqProject',
    ]);
  });

  test('never happens under --no-build, where a stale dependency is an error that names it', async () => {
    const repo = await project(CHAIN, { flags: ['--no-build'] });
    const compile = () => ['lib/C.v', 'lib/B.v'].forEach((file) => repo.expectCompiles(file, '-Q', 'lib', 'Lib'));
    const expectStale = async () => {
      const { error } = await expectCheck(repo, A, 'error');
      expect(error).toMatchObject({ code: 'stale_dependency', message: expect.stringContaining(repo.path('lib/C.v')) });
    };
    await expectStale();
    expect((await repo.call('check_project')).error.code).toBe('stale_dependency');
    expect(existsSync(repo.path('lib/C.vo'))).toBe(false);
    compile();
    await expectCheck(repo, A, 'ok');
    repo.write('lib/C.v', constant(2));
    await expectStale();
    compile();
    await expectRefuted(repo, A);
  });
});
