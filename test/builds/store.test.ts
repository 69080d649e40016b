// What the store gives back, and what it must not.
import { spawnSync } from 'node:child_process';
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { SERVER } from '../../scripts/lib/client.mjs';
import { CHAIN, claim, commit, constant, expectCheck, lacks, make, outside } from '../support/builds';
import { lines, project, prover, tree } from '../support/project';
import { filesBelow, machine } from '../support/sharing';
import { eventually } from '../support/supervision';

const ALL = ['app/A.v', 'lib/B.v', 'lib/C.v'];
const BIG = 'Definition big : Set := forall A : Set, A.\n';
const [STRICT, LAX] = [lines('-Q . P', 'A.v'), lines('-Q . P', '-arg -impredicative-set', 'A.v')];

describe('restores', () => {
  test('all of another checkout, and make has nothing to redo', async ({ skip }) => {
    skip(lacks('make'), 'make is not installed');
    const [here, second] = [machine(), tree(CHAIN)];
    expect(await here.check(tree(CHAIN))).toMatchObject({ built: ALL, restored: [] });
    expect(await here.check(second)).toMatchObject({ built: [], restored: ALL });
    expect(here.compiled()).toEqual(['A.v', 'B.v', 'C.v']);
    for (const root of ['lib', 'app']) expect(make(second.path(root))).not.toMatch(/COQC|ROCQ compile/);
    expect(await here.check(second, 'ok', { flags: ['--no-store'] })).toMatchObject({ built: [] });
  });

  test("what a trial build has compiled, although it sets options and loads a plugin of Rocq's own", async () => {
    const plugin = prover.version.startsWith('8.') ? 'ltac_plugin:coq-core.plugins.ltac' : 'rocq-runtime.plugins.ltac';
    const text = `Declare ML Module "${plugin}". Set Default Proof Using "Type". Lemma l : True. auto. Unshelve. Qed.`;
    const repo = await machine().serve(tree({ _CoqProject: '-Q . P', 'A.v': text }));
    await repo.call('rename_symbol', { file: 'A.v', symbol: 'l', new_name: 'm' });
    expect(await repo.call('check_project')).toMatchObject({ status: 'ok', built: [] });
  });

  test('what a branch had, after another', async ({ skip }) => {
    skip(lacks('git'), 'git is not installed');
    const repo = await machine().serve(tree({ ...CHAIN, '.gitignore': '*.vo*\n*.glob\n' }));
    commit(repo.root);
    await repo.call('check_project');
    outside('git', ['checkout', '-qb', 'other'], repo.root);
    repo.write('lib/C.v', constant(2));
    commit(repo.root);
    expect(await repo.call('check_project')).toMatchObject({ status: 'rejected', restored: [] });
    outside('git', ['checkout', '-q', '-'], repo.root);
    const { notices } = await expectCheck(repo, 'app/A.v', 'ok');
    expect(notices).toEqual([`Restored ${repo.path('lib/C.v')}, ${repo.path('lib/B.v')} from the store.`]);
  });

  test("a file's warnings, under its new path", async () => {
    const files = { 'A.v': lines('#[deprecated(since="1", note="no")] Notation one := 1.', 'Definition c := one.') };
    const [here, second] = [machine(), tree(files)];
    const { diagnostics } = await here.check(tree(files));
    expect(diagnostics.at(-1)).toMatchObject({ severity: 'warning', line: 2 });
    expect(await here.check(second)).toMatchObject({
      restored: ['A.v'],
      diagnostics: diagnostics.map((warning) => ({ ...warning, file: second.path('A.v') })),
    });
  });
});

describe('compiles again after a change to', () => {
  const BASE = {
    _CoqProject: lines('-Q . P', 'A.v', 'B.v'),
    'A.v': lines('From P Extra Dependency "data.txt".', 'Load Part.'),
    'B.v': 'Require P.A.\n',
    'Part.v': constant(1),
    'data.txt': '1',
  };
  test.for([
    ['the source', { 'B.v': 'Require Import P.A.\n' }, ['B.v']],
    ['a loaded file', { 'Part.v': constant(2) }, ['A.v', 'B.v']],
    ['an extra dependency', { 'data.txt': '2' }, ['A.v', 'B.v']],
    ['a flag', { _CoqProject: `${BASE._CoqProject}-arg -impredicative-set\n` }, ['A.v', 'B.v']],
  ])('%s', async ([, change, built]) => {
    const here = machine();
    await here.check(tree(BASE));
    expect(await here.check(tree({ ...BASE, ...change }))).toMatchObject({ built });
  });

  test('the logical name', async () => {
    const here = machine();
    await here.check(tree({ _CoqProject: '-Q . P', 'A.v': constant(1) }));
    expect(await here.check(tree({ _CoqProject: '-Q . Q', 'A.v': constant(1) }))).toMatchObject({ built: ['A.v'] });
  });
});

test.for([
  ['Extraction', 'Require Extraction. Extraction "ml/f.ml" nat.', 'ml/f.ml'],
  ['Separate Extraction', 'Require Extraction. Separate Extraction nat.', 'Datatypes.ml'],
  ['Redirect', 'Redirect "ml/said" Check 0.', 'ml/said.out'],
])('a file that writes another by %s is compiled in each checkout', async ([, text, written]) => {
  const files = { 'A.v': text, 'B.v': 'Require Extraction. Extraction Inline negb.', 'ml/keep': '' };
  const [here, second] = [machine(), tree(files)];
  await here.check(tree({ 'B.v': files['B.v'] }));
  await here.check(tree(files));
  expect(await here.check(second)).toMatchObject({ built: ['A.v'], restored: ['B.v'] });
  expect(existsSync(second.path(written))).toBe(true);
});

describe('a flag that is removed while no server runs is noticed', () => {
  test.for([
    ['the server built, with a store', false, []],
    ['the server built, with none', false, ['--no-store']],
    ['make built', true, []],
  ])('where %s', async ([, byMake, flags], { skip }) => {
    skip(byMake && lacks('make'), 'make is not installed');
    const [here, folder] = [machine(), tree({ _CoqProject: LAX, 'A.v': BIG })];
    if (byMake) make(folder.root);
    else await here.check(folder, 'ok', { flags });
    folder.write('_CoqProject', STRICT);
    expect((await here.check(folder, 'rejected', { flags })).diagnostics[0].message).toMatch(/has type "Type"/);
  });

  test('where its file is deleted', async ({ skip }) => {
    skip(lacks('make'), 'make is not installed');
    const files = { _CoqProject: STRICT, 'Makefile.local': 'COQEXTRAFLAGS = -impredicative-set\n', 'A.v': BIG };
    const [here, folder] = [machine(), tree(files)];
    make(folder.root);
    expect(await here.check(folder)).toMatchObject({ built: [] });
    rmSync(folder.path('Makefile.local'));
    await here.check(folder, 'rejected');
  });

  test('under --no-build', async () => {
    const [here, folder] = [machine(), tree({ _CoqProject: LAX, 'A.v': BIG })];
    await here.check(folder);
    await here.check(folder, 'ok', { flags: ['--no-build'] });
    folder.write('_CoqProject', STRICT);
    expect((await here.check(folder, 'error', { flags: ['--no-build'] })).error.code).toBe('stale_dependency');
  });
});

test("a file added to the project costs none of make's work, once a server has seen that", async ({ skip }) => {
  skip(lacks('make'), 'make is not installed');
  const [here, folder] = [machine(), tree({ _CoqProject: STRICT, 'A.v': constant(1), 'B.v': '' })];
  make(folder.root);
  await here.check(folder);
  folder.write('_CoqProject', `${STRICT}B.v\n`);
  expect(await here.check(folder)).toMatchObject({ built: ['B.v'], restored: [] });
});

describe('it is only a cache', () => {
  const flip = (path) =>
    writeFileSync(
      path,
      readFileSync(path).map((byte, at, all) => byte ^ Number(at === all.length >> 1)),
    );
  test.for([
    ['truncated content', /content-/, (path) => truncateSync(path, statSync(path).size >> 1)],
    ['altered content', /content-/, flip],
    ['an altered index', /index-/, flip],
  ])('%s is a miss, and is mended', async ([, part, damage]) => {
    const here = machine();
    await here.check(tree(CHAIN));
    for (const path of filesBelow(here.store).filter((each) => part.test(each))) damage(path);
    expect(await here.check(tree(CHAIN))).toMatchObject({ built: ALL });
    expect(await here.check(tree(CHAIN))).toMatchObject({ restored: ALL });
  });

  test('one that is deleted in mid-build comes back, private', async () => {
    const here = machine();
    await here.check(tree({ 'Z.v': '' }));
    const [server, release] = [await here.serve(tree(CHAIN)), here.hold()];
    const result = server.call('check_project');
    await eventually(() => expect(here.compiled()).toContain('C.v'));
    rmSync(here.store, { recursive: true });
    release();
    expect(await result).toMatchObject({ status: 'ok' });
    expect(statSync(join(here.store, 'v1')).mode & 0o777).toBe(0o700);
    expect(await here.check(tree(CHAIN))).toMatchObject({ restored: ALL });
  });

  test('one that others may write is not used', async () => {
    const here = machine();
    await here.check(tree(CHAIN));
    chmodSync(join(here.store, 'v1'), 0o777);
    expect(await here.check(tree(CHAIN))).toMatchObject({ built: ALL });
  });

  test.for([
    ['full', 'size=8k'],
    ['read-only', 'ro'],
  ])('one that is %s costs nothing else', async ([, options], { skip }) => {
    skip(spawnSync('unshare', ['-rm', 'true']).status !== 0, 'mounting needs a user namespace');
    const here = machine();
    mkdirSync(here.store, { recursive: true });
    const mounted = ['unshare', '-rm', 'sh', '-c', `mount -t tmpfs -o ${options} none "$0" && exec "$@"`, here.store];
    const server = await here.serve(tree(CHAIN), { argv: [...mounted, process.execPath, SERVER] });
    expect(await server.call('check_project')).toMatchObject({ status: 'ok', built: { length: 3 } });
    expect(server.stderr().match(/The store: .*(?:ENOSPC|EROFS|ENOENT)/g)).toHaveLength(1);
  });

  test('verify_proof has coqchk check what was restored', async () => {
    const files = {
      'Loop.v': readFileSync(new URL('../cases/accepted/unreported_guard_bypass.v', import.meta.url)),
      'A.v': lines('Require Loop.', 'Lemma a : True.', 'Proof. exact I. Qed.'),
    };
    const here = machine();
    await here.check(tree(files));
    const server = await here.serve(tree(files));
    const result = await server.call('verify_proof', { file: 'A.v' });
    expect(result.notices).toEqual([expect.stringMatching(/^Restored .*Loop\.v/)]);
    expect(result).toMatchObject({ status: 'rejected', summary: expect.stringContaining('coqchk') });
  });
});

test('a built tree that is copied whole is not built again', async () => {
  const [here, folder, copy] = [
    machine(),
    tree({ _CoqProject: STRICT, 'A.v': claim(1, 'Definition b := 1.') }),
    tree(),
  ];
  await here.check(folder, 'ok', { flags: ['--no-store'] });
  await eventually(() => expect(Date.now() - statSync(folder.path('A.vo')).mtimeMs).toBeGreaterThan(200));
  outside('cp', ['-a', `${folder.root}/.`, copy.root], '/');
  cpSync(folder.path('_CoqProject'), copy.path('_CoqProject'), { preserveTimestamps: true });
  expect(await here.check(copy)).toMatchObject({ built: [] });
});

test('the warnings of a file that fails are the same in every check', async () => {
  const repo = await project({
    'A.v': '#[deprecated(since="1", note="no")] Ltac old := idtac. Ltac user := old. Check nope.',
  });
  for (const run of [1, 2]) {
    const { diagnostics } = await repo.call('check_project');
    expect([run, diagnostics.map(({ severity }) => severity)]).toEqual([run, ['error', 'warning']]);
  }
});
