// Repositories whose Makefile alone knows how they are built, each as a fresh clone.
import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { run } from '../../scripts/lib/provers.mjs';
import { claim, constant, expectCheck, expectRefuted, lacks, LIBRARY, outside } from '../support/builds';
import { PROJECT, theory } from '../support/dune';
import { expectRejected, lines, project, prover } from '../support/project';

beforeEach(({ skip }) => skip(lacks('make'), 'make is not installed'));

const SOURCES = {
  'src/C.v': constant(1),
  'src/B.v': lines('From Lib Require Export C.', 'Definition b := c.'),
  'src/A.v': claim(1),
};
const A = 'src/A.v';
const ORDER = ['src/A.vo: src/B.vo', 'src/B.vo: src/C.vo'];
const handWritten = (recipe, ...more) => lines('all: src/A.vo', ...ORDER, '%.vo: %.v', `\t${recipe}`, ...more);
const WRAPPER = [
  'all: Makefile.coq',
  '\t$(MAKE) -f Makefile.coq',
  'Makefile.coq: _CoqProject',
  '\tcoq_makefile -f $< -o $@',
];
const LISTED = lines('-Q src Lib', 'src/A.v', 'src/B.v', 'src/C.v');
/** Only `-impredicative-set` lets it through. */
const IMPREDICATIVE = 'Definition big : Set := forall A : Set, A.\n';

const products = ({ root }) =>
  Object.fromEntries(
    readdirSync(root, { recursive: true })
      .filter((name) => name.endsWith('.vo'))
      .map((name) => [name, statSync(join(root, name)).mtimeMs]),
  );

/** Makes a call, and cancels it as soon as make has written `made`. */
async function cancelOnceMade(repo, made, tool, args) {
  const controller = new AbortController();
  const answer = repo.call(tool, args, { signal: controller.signal });
  await vi.waitFor(() => expect(existsSync(repo.path(made))).toBe(true), 60_000);
  controller.abort();
  await expect(answer).rejects.toThrow(/abort/i);
}

function expectNothingToRedo(repo) {
  const before = products(repo);
  outside('make', [], repo.root);
  expect(products(repo)).toEqual(before);
}

test('check_project leaves out a template that lies beside the project, unless it is asked about', async () => {
  const repo = await project({
    'lib/Makefile': handWritten('coqc -Q src Lib $<'),
    ...Object.fromEntries(Object.entries(SOURCES).map(([name, text]) => [`lib/${name}`, text])),
    'templates/B.v': SOURCES['src/B.v'],
  });
  expect(await repo.call('check_project')).toMatchObject({
    status: 'ok',
    summary: expect.stringContaining('1 left out'),
  });
  expectRejected(await repo.call('check_project', { project: 'templates' }), /Cannot find a physical path/);
  repo.write('doc/Tour.v', 'Check nothing.');
  expectRejected(await repo.call('check_project'), /nothing/);
  mkdirSync(repo.path('.git'));
  expect(await repo.call('check_project')).toMatchObject({
    status: 'ok',
    summary: expect.stringContaining('2 left out'),
  });
});

test('a Makefile serves where the dune files beside it are beyond this dune', async () => {
  const dune = { 'dune-project': '(lang dune 9.9)\n', 'src/dune': theory('Lib') };
  const repo = await project({ ...SOURCES, ...dune, _CoqProject: LISTED, Makefile: lines(...WRAPPER) });
  await expectCheck(repo, A, 'ok');
  expect(await repo.call('check_project')).toMatchObject({ status: 'ok' });
  expectNothingToRedo(repo);
});

describe('the first call works, and make then has nothing to redo', () => {
  test.for([
    [
      'a generated _CoqProject',
      lines(...WRAPPER, '_CoqProject: Makefile', '\techo -Q src Lib $(wildcard src/*.v) > $@'),
    ],
    [
      'a recipe that writes both files',
      lines(
        'all:',
        '\techo -Q src Lib src/*.v > _CoqProject',
        '\tcoq_makefile -f _CoqProject -o M.coq',
        '\t$(MAKE) -f M.coq',
      ),
    ],
    ['a pattern rule', handWritten('coqc -Q src Lib $<')],
    ['a rule that first removes its target', handWritten('rm -f $@; coqc -Q src Lib $< 2>&1')],
    ['a rule that changes folder', handWritten('cd src && coqc -Q . Lib $(notdir $<)')],
    ['flags that the shell computes', handWritten('coqc `echo -Q src Lib` $<')],
    ['a compiler named by its path', handWritten(`"${prover.bin}/coqc" -Q src Lib $<`)],
  ])('with %s', async ([, Makefile]) => {
    const repo = await project({ ...SOURCES, Makefile });
    expect((await expectCheck(repo, A, 'ok')).notices).toEqual([expect.stringMatching(/^Rebuilt/)]);
    expect((await repo.call('check_project')).built).toEqual([repo.path(A)]);
    expectNothingToRedo(repo);
    await repo.call('restart_project');
    const built = products(repo);
    await expectCheck(repo, A, 'ok');
    expect(products(repo)).toEqual(built);
    repo.write('src/C.v', constant(2));
    await expectRefuted(repo, A);
  });
});

test.for([
  ['a loop', lines('all:', '\tfor f in C B A; do coqc -Q src Lib src/$$f.v || exit 1; done')],
  ['a script', lines('# Builds the Coq files.', 'all:', '\tsh build.sh')],
])('the flags are learnt from %s', async ([, Makefile]) => {
  const repo = await project({
    ...SOURCES,
    Makefile,
    'build.sh': 'set -e; for f in C B A; do coqc -Q src Lib src/$f.v; done',
  });
  await expectCheck(repo, A, 'ok');
  repo.write(A, claim(2));
  expectRejected(await repo.call('check_project'), /Unable to unify/);
});

test.for([
  ['Makefile', 'Makefile.local'],
  ['Makefile.coq', 'Makefile.coq.local'],
  ['CoqMakefile', 'CoqMakefile.local'],
])('flags in the local file of %s count, and changing it restarts the root', async ([name, local]) => {
  const repo = await project({ ...SOURCES, _CoqProject: LISTED, 'src/C.v': constant(1) + IMPREDICATIVE });
  if (name === 'Makefile.coq') repo.write('Makefile', lines(...WRAPPER));
  else outside('coq_makefile', ['-f', '_CoqProject', '-o', name], repo.root);
  await expectCheck(repo, 'src/C.v', 'rejected');
  repo.write(local, 'COQEXTRAFLAGS += -impredicative-set\n');
  expect((await expectCheck(repo, A, 'ok')).notices.join()).toContain(`${local} appeared`);
  repo.write(local, '');
  expect((await expectCheck(repo, A, 'rejected')).blocked_by).toBe(repo.path('src/C.v'));
});

test.for([false, true])('a flag for one file reaches that file alone (built before: %s)', async (built) => {
  const Makefile = handWritten(
    'coqc -Q src Lib $(MORE) $<',
    'all: src/D.vo',
    'src/D.vo: src/B.vo',
    'src/D.vo: private MORE = -impredicative-set',
  );
  const repo = await project({ ...SOURCES, Makefile, 'src/D.v': IMPREDICATIVE });
  if (built) outside('make', [], repo.root);
  await expectCheck(repo, 'src/D.v', 'ok');
  repo.write('src/New.v', `From Lib Require B. ${IMPREDICATIVE}`);
  expectRejected(await repo.call('check_file', { file: 'src/New.v' }), /expected to have type\s+"Set"/);
  expect(await repo.call('check_project')).toMatchObject({
    status: 'ok',
    summary: expect.stringContaining('1 left out'),
  });
});

test('a top Makefile passes its flags and its COQPATH to the siblings that it builds', async () => {
  const inner = (flags, ...files) => lines(`all: ${files.join(' ')}`, '%.vo: %.v', `\tcoqc $(MORE) ${flags} $<`);
  const repo = await project({
    Makefile: lines(
      'export COQPATH = $(CURDIR)/lib',
      'all:',
      '\t$(MAKE) -C lib',
      '\t$(MAKE) -C app MORE=-w\\ +deprecated',
    ),
    'lib/Makefile': inner('-Q Lib Lib', 'Lib/C.vo', 'Lib/B.vo'),
    'lib/Lib/C.v': constant(1),
    'lib/Lib/B.v': SOURCES['src/B.v'],
    'app/Makefile': inner('-Q . App', 'A.vo'),
    'app/A.v': claim(1),
  });
  expect((await repo.call('check_project')).status).toBe('ok');
  expectNothingToRedo(repo);
  repo.write('lib/Lib/C.v', constant(2));
  await expectRefuted(repo, 'app/A.v');
  repo.write('app/A.v', '#[deprecated(since="1")] Notation o := O. Check o.');
  expectRejected(await repo.call('check_file', { file: 'app/A.v' }), /deprecated/);
});

test('a .vo that marks a test gets the verdict of its own recipe', async () => {
  const test = [
    'all: test/T.vo',
    'test/T.vo: test/T.v test/T.ref src/B.vo',
    '\tcoqtop -batch -Q src Lib -l $< | diff - test/T.ref && touch $@',
  ];
  const files = { 'test/T.v': 'From Lib Require Import B. Compute b.', 'test/T.ref': lines('     = 1', '     : nat') };
  const repo = await project({ ...SOURCES, ...files, Makefile: handWritten('coqc -Q src Lib $<', ...test) });
  await expectCheck(repo, 'test/T.v', 'ok');
  expect((await repo.call('check_project')).status).toBe('ok');
  expectNothingToRedo(repo);
  repo.write('test/T.ref', '');
  expectRejected(await repo.call('check_project'), /make fails on .*T\.vo/);
  // A compiler that compiles nothing prints nothing, and so passes this test.
  const fresh = await project({ ...SOURCES, ...files, 'test/T.ref': '', Makefile: repo.read('Makefile') });
  expectRejected(await fresh.call('check_project'), /make fails on .*T\.vo/);
  expect(existsSync(fresh.path('test/T.vo'))).toBe(false);
  fresh.write('Makefile', fresh.read('Makefile').replace('\tcoqtop', '\ttouch $@ && coqtop'));
  expectRejected(await fresh.call('check_project'), /make fails on .*T\.vo/);
  expectRejected(await fresh.call('check_project'), /make fails on .*T\.vo/);
});

describe('a root with both a Makefile and a dune theory', () => {
  beforeEach(({ skip }) => skip(lacks('dune'), 'dune is not installed'));
  const LIBRARY = {
    'lib/dune-project': PROJECT,
    'lib/src/dune': theory('Lib'),
    'lib/_CoqProject': LISTED,
    'lib/Makefile': lines(...WRAPPER),
    ...Object.fromEntries(Object.entries(SOURCES).map(([name, text]) => [`lib/${name}`, text])),
  };

  test('is built by dune', async () => {
    const repo = await project(LIBRARY);
    await expectCheck(repo, `lib/${A}`, 'ok');
    expect(Object.keys(products(repo)).sort()).toEqual(['B', 'C'].map((name) => `lib/_build/default/src/${name}.vo`));
  });

  test('is built in place for a sibling that maps its sources', async () => {
    const repo = await project({ ...LIBRARY, 'zoo/_CoqProject': '-Q ../lib/src Lib -Q . Zoo', 'zoo/Z.v': claim(1) });
    expect((await repo.call('check_project')).status).toBe('ok');
    expect(existsSync(repo.path('lib/_build'))).toBe(false);
    repo.write('lib/src/C.v', constant(2));
    await expectRefuted(repo, 'zoo/Z.v');
  });
});

describe('a generated source', () => {
  const RULE = ['src/C.v: value.txt', '\ttest -s $< && echo "Definition c := `cat $<`." > $@'];
  const FILES = { 'src/A.v': SOURCES[A], 'src/B.v': SOURCES['src/B.v'], 'value.txt': '1' };

  test.for([
    ['the same Makefile', { Makefile: handWritten('coqc -Q src Lib $<', ...RULE) }],
    ['the Makefile around it', { Makefile: lines(...WRAPPER, 'all: src/C.v', ...RULE), _CoqProject: LISTED }],
    ['a local Makefile', { Makefile: lines(...WRAPPER), 'Makefile.coq.local': lines(...RULE), _CoqProject: LISTED }],
  ])('of %s is made, and made again when its input changes', async ([, makefiles]) => {
    const repo = await project({ ...FILES, ...makefiles });
    await expectCheck(repo, A, 'ok');
    repo.write('value.txt', '2');
    await expectRefuted(repo, A);
    repo.write('value.txt', '');
    expectRejected(await repo.call('check_file', { file: A }), /make fails on .*C\.v/);
    repo.write('value.txt', '1');
    expect((await repo.call('check_project')).status).toBe('ok');
    expectNothingToRedo(repo);
  });

  test('whose generator is missing names that program', async () => {
    const Makefile = handWritten('coqc -Q src Lib $<', 'src/C.v: value.txt', '\tno-such-generator $<');
    const result = await (await project({ ...FILES, Makefile })).call('check_file', { file: A });
    expectRejected(result, /The program no-such-generator is missing/);
  });

  test('is not left half written by a call that is cancelled', async () => {
    const Makefile = handWritten('coqc -Q src Lib $<', 'src/C.v: value.txt', '\techo Definition > $@; sleep 600');
    const repo = await project({ ...FILES, Makefile });
    await cancelOnceMade(repo, 'src/C.v', 'check_file', { file: A });
    await vi.waitFor(() => expect(existsSync(repo.path('src/C.v'))).toBe(false), 10_000);
  });
});

test("an undo that is cancelled while a dependent's Makefile runs has been made, and is not made again", async () => {
  const [repo, file] = [await project(LIBRARY), 'lib/C.v'];
  for (const value of [2, 3]) await repo.call('edit_file', { file, content: constant(value) });
  await expectCheck(repo, 'lib/B.v', 'ok');
  repo.write('app/A.v', lines('From Lib Require C.'));
  repo.write('app/Makefile', lines('$(shell touch started; sleep 600)', 'A.vo: A.v', '\tcoqc -Q ../lib Lib $<'));
  await cancelOnceMade(repo, 'app/started', 'undo_step', { file });
  expect(repo.read(file)).toBe(constant(2));
  rmSync(repo.path('app'), { recursive: true });
  expect(await repo.call('undo_step', { file })).toMatchObject({ status: 'ok' });
  expect(repo.read(file)).toBe(constant(1));
});

describe('a step that must come first', () => {
  test("is named, with make's last lines, and nothing is built without it", async () => {
    const Makefile = `include Makefile.config\n${handWritten('coqc $(FLAGS) $<')}`;
    const repo = await project({
      ...SOURCES,
      Makefile,
      configure: '#!/bin/sh\necho "FLAGS = -Q src Lib" > Makefile.config',
    });
    const { error } = await expectCheck(repo, A, 'error');
    expect(error.message).toContain(`Run ${repo.path('configure')} first`);
    expect(error.message).toContain('Makefile.config: No such file');
    expectRejected(await repo.call('check_project'), /configure first/);
    expect(products(repo)).toEqual({});
    chmodSync(repo.path('configure'), 0o755);
    outside(repo.path('configure'), [], repo.root);
    await expectCheck(repo, A, 'ok');
  });

  test('may be a git submodule', async () => {
    const repo = await project({
      _CoqProject: '-Q . App',
      'A.v': claim(1),
      '.gitmodules': '[submodule "l"]\n\tpath = deps/lib\n',
    });
    mkdirSync(repo.path('deps/lib'), { recursive: true });
    expect((await expectCheck(repo, 'A.v', 'rejected')).diagnostics[0].hint).toMatch(
      /deps\/lib is empty: run `git submodule update/,
    );
  });

  test('is never to install a library whose sources are in the tree', async () => {
    const repo = await project({
      'app/_CoqProject': '-Q . App',
      'app/A.v': lines('From Lib Require B.', 'From Loose Require L.'),
      ...Object.fromEntries(Object.entries(SOURCES).map(([name, text]) => [`lib/${name}`, text])),
      'lib/Makefile': handWritten('coqc -Q src Lib $<'),
      'loose/L.v': '',
    });
    const hints = (await expectCheck(repo, 'app/A.v', 'rejected')).diagnostics.map(({ hint }) => hint);
    expect(hints).toEqual([expect.stringContaining('-Q ../lib/src Lib'), expect.stringContaining('loose/L.v may be')]);
  });
});

describe('a Makefile is not run', () => {
  const TRACE = '$(shell touch ran)\n';

  test.for([
    ['if it mentions neither Coq nor Rocq', `${TRACE}all:\n`, []],
    ['under --no-build', TRACE + handWritten('coqc -Q src Lib $<'), ['--no-build']],
    ['outside --allow', TRACE + handWritten('coqc -Q src Lib $<'), ['--allow', 'src']],
  ])('%s', async ([, Makefile, flags]) => {
    const repo = await project({ ...SOURCES, Makefile }, { flags });
    await expectCheck(repo, 'src/C.v', 'ok');
    expect(existsSync(repo.path('ran'))).toBe(false);
  });

  test('beyond what the proofs need', async () => {
    const Makefile = handWritten('coqc -Q src Lib $<', 'all: other', 'other:', '\ttouch ran');
    const repo = await project({ ...SOURCES, Makefile });
    await expectCheck(repo, A, 'ok');
    expect(existsSync(repo.path('ran'))).toBe(false);
  });

  test('past the time limit, and a project file then serves', async () => {
    const files = { ...SOURCES, Makefile: `$(shell sleep 600)\n${handWritten('coqc -Q src Lib $<')}` };
    const repo = await project(files, { flags: ['--sentence-timeout', '3'] });
    expect((await expectCheck(repo, A, 'error')).error.message).toContain('did not finish');
    repo.write('_CoqProject', LISTED);
    expect((await expectCheck(repo, 'src/C.v', 'ok')).notices.join()).toContain("The Makefile's flags are not known");
  });
});

test('with the native compiler on, make can go on from what the server built', async ({ skip }) => {
  const listed = lines('-Q . Lib -native-compiler yes -arg -noinit', 'A.v', 'B.v');
  const files = {
    _CoqProject: listed,
    'A.v': 'Inductive u := t. Definition a := t.',
    'B.v': 'Require Lib.A. Definition b := A.a.',
  };
  const [reference, repo] = [await project(files), await project(files)];
  const builds = ({ root }) => {
    outside('coq_makefile', ['-f', '_CoqProject', '-o', 'Makefile'], root);
    return run(prover, 'make', [], root).ok && existsSync(join(root, '.coq-native'));
  };
  skip(!builds(reference), 'this toolchain has no native compiler');
  await expectCheck(repo, 'B.v', 'ok');
  expect(readdirSync(repo.path('.coq-native'))).toContain('NLib_A.cmxs');
  expect(builds(repo)).toBe(true);
});

test.for([
  ['proofs:', '\tcoqc -impredicative-set A.v'],
  ['check-it:', '\tcoqc -impredicative-set A.v'],
  ['banner:', '\t@echo make lib', 'lib: A.vo', '%.vo: %.v', '\tcoqc -impredicative-set $<'],
])('a default goal that only prints help gives way to one that compiles, in %s', async (rules) => {
  const Makefile = lines('help:', '\t@echo make proofs', ...rules);
  const repo = await project({ Makefile, 'A.v': IMPREDICATIVE });
  expect((await repo.call('check_file', { file: 'A.v' })).status).toBe('ok');
});

test('an import of a source that the Makefile does not list is an error', async () => {
  const Makefile = lines(
    'all: Makefile.coq',
    '\t$(MAKE) -f Makefile.coq',
    'Makefile.coq: Makefile',
    '\tcoq_makefile -Q . P B.v -o $@',
  );
  const repo = await project({ Makefile, 'N.v': '', 'B.v': 'Require Import P.N.\n' });
  expect(await repo.call('check_project')).toMatchObject({
    status: 'rejected',
    diagnostics: [{ file: repo.path('B.v'), line: 1 }],
  });
});

test('an edit to a generated source says that make will overwrite it', async () => {
  const Makefile = lines('all: A.vo', 'A.v: A.in', '\tcp $< $@', '%.vo: %.v', '\tcoqc -Q . P $<');
  const repo = await project({ Makefile, 'A.in': 'Lemma p : True.\nAdmitted.\n' });
  outside('make', ['A.v'], repo.root);
  expect((await repo.call('insert_tactic', { file: 'A.v', name: 'p', tactic: 'exact I.' })).text).toContain(
    'make generates A.v from A.in',
  );
});
