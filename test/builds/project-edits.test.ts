// edit_file writes project files, and nothing in them that a build would run.
import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { make } from '../support/builds';
import { lines, project, tree } from '../support/project';

test('an empty folder becomes a monorepo that make builds', async () => {
  const repo = await project();
  for (const [file, content] of [
    ['lib/_CoqProject', lines('# The library.', '-Q . Lib', '-arg -w -arg -notation-overridden', 'A.v')],
    ['app/_CoqProject', lines('-Q ../lib Lib', '-Q . App', `-arg "-set 'Printing Width=60'"`, 'B.v')],
    ['lib/A.v', 'Definition a := 1.'],
    ['app/B.v', 'From Lib Require Import A. Definition b := a.'],
  ])
    expect((await repo.call('edit_file', { file, content })).status).toBe('ok');
  make(repo.path('lib'));
  make(repo.path('app'));
  await repo.call('edit_file', { file: 'app/_CoqProject', find: '../lib Lib', replace: '../lib Other' });
  expect((await repo.call('check_file', { file: 'app/B.v' })).status).toBe('rejected');
  await repo.call('undo_step', { file: 'app/_CoqProject' });
  expect((await repo.call('check_file', { file: 'app/B.v' })).status).toBe('ok');
});

test('what could be run, or cannot be read, is refused, and what a person wrote stays', async () => {
  const text = lines('# (by hand; keep)', 'COQDOCEXTRAFLAGS = --utf8', '-Q . P', 'plugin.mlg');
  const repo = await project({ _CoqProject: text });
  const append = (line) => repo.call('edit_file', { file: '_CoqProject', content: text + line });
  for (const line of [
    'COQC = touch',
    '$(shell touch x).v',
    '`touch x`.v',
    'A.v;touch',
    '# ; touch x',
    '-arg "-w $(touch x)"',
    '-arg -dump-glob -arg /tmp/x',
    '-arg other.v',
    '-arg "-w\nCOQC=touch"',
    '-f Other.v',
    '-o Makefile',
    'code.ml',
    "-Q . L'x",
    'COQC=touch',
  ])
    expect([line, (await append(line)).error?.code]).toEqual([line, 'command_refused']);
  for (const line of ['-Q sub', '-Q sub 1x', '-frobnicate', '"A.v'])
    expect([line, (await append(line)).error?.code]).toEqual([line, 'bad_project_file']);
  expect(repo.read('_CoqProject')).toBe(text);
  expect((await append('-arg -async-proofs -arg off -arg -color -arg no A.v')).status).toBe('ok');
});

test('a project file leads nowhere outside --allow, and a link is no way to another file', async () => {
  const repo = await project({ 'in/Makefile': '', 'out/A.v': '' }, { flags: ['--allow', 'in'] });
  const write = async (file, content) => (await repo.call('edit_file', { file, content })).error?.code;
  expect(await write('in/_CoqProject', '-Q ../out Out')).toBe('not_allowed');
  symlinkSync('Makefile', repo.path('in/_RocqProject'));
  expect(await write('in/_RocqProject', 'A.v')).toBe('not_a_source_file');
  expect(await write('in/Makefile', 'A.v')).toBe('not_a_source_file');
  repo.write('in/_CoqProject.shared', '');
  symlinkSync('_CoqProject.shared', repo.path('in/_CoqProject'));
  expect([await write('in/_CoqProject', '-Q . P\n'), repo.read('in/_CoqProject.shared')]).toEqual([
    undefined,
    '-Q . P\n',
  ]);
});

test('under --allow, no list outside is written, and no importer outside is broken', async () => {
  const files = {
    _CoqProject: '-Q . P\nown/A.v\nout/B.v\n',
    'own/A.v': 'Definition x := 1.\nDefinition unused := 2.\n',
    'out/B.v': 'From P Require Import A.\nDefinition b := x.\n',
  };
  const repo = await project(files, { flags: ['--allow', 'own'] });
  const { notices } = await repo.call('edit_file', { file: 'own/New.v', content: '' });
  expect(notices).toEqual([expect.stringContaining('leaves own/New.v out of the build')]);
  const rename = (symbol) => repo.call('rename_symbol', { file: 'own/A.v', symbol, new_name: 'y' });
  expect((await rename('x')).error.code).toBe('not_allowed');
  for (const [file, text] of Object.entries(files)) expect(repo.read(file)).toBe(text);
  expect((await rename('unused')).status).toBe('ok');
});

test('a project file that takes the place of another says so, and names what it may break', async () => {
  const repo = await project({ _CoqProject: '-Q . Q', 'A.v': '' });
  const { text } = await repo.call('edit_file', { file: '_RocqProject', content: '-Q . Other' });
  expect(text).toMatch(/takes the place of _CoqProject.*may break A\.v/s);
});

test('an edit takes out a byte-order mark that would hide its import from make, and a check warns of one', async () => {
  const text = lines('Require Import L.Base.', 'Check k.');
  const files = { _CoqProject: lines('-Q . L', 'App.v', 'Base.v'), 'Base.v': 'Definition k := 0.' };
  const repo = await project({ ...files, 'App.v': '\ufeffCheck 0.\n' });
  expect((await repo.call('edit_file', { file: 'App.v', content: text })).text).not.toMatch(/Someone else/);
  expect(repo.read('App.v')).toBe(text);
  make(tree({ ...files, 'App.v': repo.read('App.v') }).root);
  expect((await repo.call('check_project')).diagnostics).toEqual([]);
  repo.write('App.v', `\ufeff${text}`);
  expect((await repo.call('check_project')).text).toMatch(/App\.v:1:1: warning: coqdep/);
});

test('a check says that it has no warnings for what make has built', async () => {
  const repo = await project({ _CoqProject: lines('-Q . L', 'A.v'), 'A.v': 'Fixpoint f (n : nat) := 0.' });
  make(repo.root);
  for (const round of [1, 2])
    expect((await repo.call('check_project')).text, `check ${round}`).toMatch(/warnings of the 1 file built earlier/);
});

test.for([
  ['a proof', 'Check 0.\n\nLemma x : True.\nProof.\n'],
  ['a section', 'Section a. End a.\n\nSection b.\nCheck 0.\n'],
])('a check places %s that is left open', async ([, text]) => {
  expect((await (await project({ 'A.v': text })).call('check_project')).diagnostics).toMatchObject([{ line: 3 }]);
});

test.for(['my notes/N.v', 'a#b/N.v', "A'.v"])(
  '%s, which coq_makefile refuses, is not listed, and a notice says so',
  async (file) => {
    const repo = await project({ _CoqProject: lines('-Q . L', 'A.v'), 'A.v': '' });
    expect((await repo.call('edit_file', { file, content: 'Check 0.' })).text).toContain('No build will check it');
    make(repo.root);
  },
);
