// All that a verdict rests on beside the file's own text: compiled imports, extra files, the working folder and links.
import { existsSync, lstatSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { expectCheck, outside } from '../support/builds';
import { expectRejected, lines, project } from '../support/project';

const P = { _CoqProject: '-Q . P\n' };

describe('a file that someone else compiled', () => {
  async function compiled() {
    const server = await project({ ...P, 'A.v': 'Definition a := 1.', 'B.v': 'Require Import P.A. Check a.' });
    for (const file of ['A.v', 'B.v']) server.expectCompiles(file, '-Q', '.', 'P');
    return server;
  }

  test('is adopted while its imports are as they were', async () => {
    expect(await (await compiled()).call('check_project')).toMatchObject({ status: 'ok', built: [] });
  });

  const copyBack = (names) => `for name in ${names}; do cp old/$name .; done`;
  test.for([
    ['its .vo alone', 'A.v', `rm -f A.glob .A.aux; ${copyBack('A.vo')}`],
    ['its .vo, and a touch of everything', 'A.v', `coqc -Q . P A.v; ${copyBack('A.vo')}; touch * .A.aux`],
    ['its .vo and its .glob, after a loaded file changed', 'Part.v', copyBack('A.vo A.glob')],
  ])('is not adopted on the strength of a copy of %s', async ([, changed, script]) => {
    const server = await project({
      ...P,
      'A.v': changed === 'A.v' ? 'Definition a := 1.' : 'Load Part.',
      'Part.v': 'Definition a := 1.',
      'B.v': 'Require Import P.A. Lemma b : a = 1. Proof. reflexivity. Qed.',
    });
    outside('sh', ['-c', 'coqc -Q . P A.v && mkdir old && cp A.vo A.glob old'], server.root);
    server.write(changed, 'Definition a := 2.');
    outside('sh', ['-c', script], server.root);
    // Rocq itself takes the old library.
    server.expectCompiles('B.v', '-Q', '.', 'P');
    expectRejected(await server.call('verify_proof', { file: 'B.v' }), /Unable to unify/);
    expect(server.coqc('B.v', '-Q', '.', 'P').ok).toBe(false);
  });

  test('fails once its import is gone', async () => {
    const { call, path } = await compiled();
    for (const type of ['v', 'vo', 'vos', 'vok', 'glob']) rmSync(path(`A.${type}`), { force: true });
    expectRejected(await call('check_project'), /Cannot find a physical path|Unable to locate/);
  });

  test('fails once its import has been replaced by an older one', async () => {
    const { call, path, write, coqc, root } = await compiled();
    renameSync(path('B.v'), path('B.txt'));
    write('A.v', 'Definition other := 1.');
    coqc('A.v', '-Q', '.', 'P');
    for (const name of readdirSync(root).filter((each) => each.startsWith('A.'))) utimesSync(path(name), 1000, 1000);
    renameSync(path('B.txt'), path('B.v'));
    expectRejected(await call('check_project'), /reference a was not found/);
  });
});

test.for(['check_project', 'check_file'])('%s follows an Extra Dependency', async (tool) => {
  const { call, path, write } = await project({ ...P, 'A.v': 'From P Extra Dependency "data.txt".', 'data.txt': '' });
  const args = tool === 'check_file' ? { file: 'A.v' } : {};
  expect((await call(tool, args)).status).toBe('ok');
  rmSync(path('data.txt'));
  expectRejected(await call(tool, args), /data\.txt/);
  write('data.txt', '');
  expect((await call(tool, args)).status).toBe('ok');
});

test('a path that no file can have is for Rocq to refuse', async () => {
  const server = await project({ ...P, 'A.v': 'From P Extra Dependency "data\0.txt".' });
  expectRejected(await server.call('check_file', { file: 'A.v' }), /data/);
});

test("a broken dependency's hint is given once, however often it is checked", async () => {
  const server = await project({ ...P, 'A.v': 'Goal 1 < 2. lia. Qed.', 'B.v': 'Require P.A.' });
  const [first, second] = [await expectCheck(server, 'B.v', 'rejected'), await expectCheck(server, 'B.v', 'rejected')];
  expect(first.diagnostics[0].hint.match(/comes with/g)).toHaveLength(1);
  expect(second.diagnostics).toEqual(first.diagnostics);
});

test('a malformed project file in another root does not replace a verdict', async () => {
  const files = { 'a/_CoqProject': '-Q . A', 'a/F.v': 'Require Import Gone.', 'b/_CoqProject': '-Q .', 'b/Gone.v': '' };
  expectRejected(await (await project(files)).call('check_file', { file: 'a/F.v' }), /Gone/);
});

describe('a path relative to the working folder', () => {
  const extracting = (path) =>
    lines(
      'From Coq Require Extraction.',
      'Definition f := 1.',
      `Extraction "${path}" f.`,
      'Lemma t : True.',
      'Proof. exact I. Qed.',
    );

  test.for(['ml/f.ml', '../out/f.ml'])(
    '%s is accepted if its folder exists, and only a build writes it',
    async (target) => {
      const server = await project({ 'p/_CoqProject': '-Q src P', 'p/src/A.v': extracting(target) });
      const [file, output] = ['p/src/A.v', server.path(`p/${target}`)];
      await expectCheck(server, file, 'rejected');
      mkdirSync(output.replace(/\/f\.ml$/, ''));
      await expectCheck(server, file, 'ok');
      expect((await server.call('verify_proof', { file })).verified).toBe(true);
      expect(existsSync(output)).toBe(false);
      expect((await server.call('check_project')).status).toBe('ok');
      expect(existsSync(output)).toBe(true);
    },
  );

  test('is what Load and Redirect use', async () => {
    const text = lines('Load "parts/defs".', 'Redirect "logs/d" Print d.', 'Lemma t : d = 1.', 'Proof.', 'Admitted.');
    const server = await project({ ...P, 'A.v': text, 'parts/defs.v': 'Definition d := 1.', 'logs/.keep': '' });
    const tried = () => server.call('try_step', { file: 'A.v', name: 't', tactic: 'reflexivity.' });
    await expectCheck(server, 'A.v', 'ok');
    expect((await tried()).attempts[0].outcome).toBe('closes');
    server.write('parts/defs.v', 'Definition d := 2.');
    expect((await tried()).attempts[0].outcome).toBe('fails');
    expect(readdirSync(server.path('logs'))).toEqual(['.keep']);
  });
});

test.for([
  ['file', '../shared/S.v', 'p/S.v', 'p/S.v', 'P.S'],
  ['folder', '../shared', 'p/sub', 'p/sub/S.v', 'P.sub.S'],
])('a %s that is a symbolic link belongs to the project that has the link', async ([, target, link, file, module]) => {
  const server = await project({
    'p/_CoqProject': '-Q . P',
    'p/Base.v': 'Definition b := 1.',
    'p/User.v': `Require Import ${module}. Check s.`,
    'shared/S.v': lines('Require Import P.Base.', 'Lemma s : b = 1.', 'Proof.', 'Admitted.'),
  });
  symlinkSync(target, server.path(link));
  await expectCheck(server, 'p/User.v', 'ok');
  expect((await server.call('insert_tactic', { file, name: 's', tactic: 'reflexivity.' })).closed).toBe(true);
  expect(lstatSync(server.path(link)).isSymbolicLink()).toBe(true);
  expect(server.read('shared/S.v')).toContain('Qed.');
  expect((await server.call('verify_proof', { file, name: 's' })).verified).toBe(true);
  expect((await server.call('check_project', { project: 'p' })).status).toBe('ok');
  server.write('shared/S.v', 'Definition other := 1.');
  expectRejected(await server.call('check_file', { file: 'p/User.v' }), /reference s was not found/);
});
