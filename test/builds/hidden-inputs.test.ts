// Flags, lists and libraries that a build gets in ways that no rule shows.
import { rmSync } from 'node:fs';
import { beforeEach, describe, expect, test } from 'vitest';
import { run } from '../../scripts/lib/provers.mjs';
import { expectCheck, expectOk, lacks, make, outside } from '../support/builds';
import { lines, project, prover } from '../support/project';

beforeEach(({ skip }) => skip(lacks('make'), 'make is not installed'));

const LAX = '-impredicative-set';
const SOURCES = { 'A.v': 'Definition big : Set := forall A : Set, A.\n', 'B.v': 'Require P.A.\n' };
const LISTED = lines('-Q . P', 'A.v', 'B.v');
const compiling = (flags, ...more) => lines(...more, 'all: A.vo B.vo', '%.vo: %.v', `\tcoqc -Q . P ${flags} $<`);
const wrapper = (list, ...more) =>
  lines('all: Makefile.coq', '\t$(MAKE) -f $<', `Makefile.coq: ${list}`, '\tcoq_makefile -f $< -o $@', ...more);
const makes = ({ root }) => run(prover, 'make', ['-B'], root).ok;

describe('a flag that comes and goes is followed', () => {
  const SCRIPT = { 'flags.sh': 'name=fla; cat conf/${name}gs 2>/dev/null' };
  test.for([
    ['$(shell cat)', { Makefile: compiling('$(F)', 'F := $(shell cat conf/flags 2>/dev/null)') }],
    ['a script', { ...SCRIPT, Makefile: compiling('$(F)', 'SHELL := /usr/bin/env bash', 'F != sh flags.sh') }],
    ['$(file <)', { Makefile: compiling('$(file < $(D)/flags)', 'D = conf') }],
    ['$(wildcard)', { Makefile: compiling(`$(if $(wildcard conf/fl*),${LAX})`) }],
    ["the recipe's shell", { ...SCRIPT, Makefile: compiling('`sh flags.sh`') }],
    [
      "coq_makefile's local file",
      {
        ...SCRIPT,
        _CoqProject: LISTED,
        Makefile: wrapper('_CoqProject'),
        'Makefile.coq.local': 'COQEXTRAFLAGS = $(shell sh flags.sh)',
      },
    ],
  ])('through %s', async ([, files]) => {
    const repo = await project({ ...SOURCES, ...files, 'conf/flags': LAX });
    for (let call = 0; call < 2; call++) await expectCheck(repo, 'B.v', 'ok');
    rmSync(repo.path('conf/flags'));
    expect((await expectCheck(repo, 'B.v', 'rejected')).blocked_by).toBe(repo.path('A.v'));
    expect(makes(repo)).toBe(false);
    repo.write('conf/flags', LAX);
    await expectCheck(repo, 'B.v', 'ok');
    expect(makes(repo)).toBe(true);
  });

  test('through a script that compiles', async () => {
    const Makefile = lines('# Builds the Coq files.', 'all:', '\t@sh build.sh');
    const repo = await project({ ...SOURCES, Makefile, 'build.sh': 'coqc -Q . P $(cat flags) A.v', flags: LAX });
    await expectCheck(repo, 'A.v', 'ok');
    repo.write('flags', '');
    await expectCheck(repo, 'A.v', 'rejected');
    expect(makes(repo)).toBe(false);
  });

  test('if it went before the server started', async () => {
    const repo = await project({ ...SOURCES, Makefile: compiling('$(shell cat flags)'), flags: LAX });
    expect(makes(repo)).toBe(true);
    repo.write('flags', '');
    await expectCheck(repo, 'B.v', 'rejected');
  });

  test('and the Makefile is not read again while nothing changes', async () => {
    const asking = ['BIN := $(shell dirname `which coqc`)', 'F := $(shell sh flags.sh)', '$(file >>reads,x)'];
    const repo = await project({ ...SOURCES, ...SCRIPT, Makefile: compiling('$(F)', ...asking), 'conf/flags': LAX });
    await expectCheck(repo, 'B.v', 'ok');
    const reads = repo.read('reads');
    await expectCheck(repo, 'B.v', 'ok');
    expect(repo.read('reads')).toBe(reads);
  });

  test('beside a command that never gives the same answer', async () => {
    const repo = await project({ ...SOURCES, Makefile: compiling(LAX, 'NOISE := $(shell echo $$$$)') });
    for (let call = 0; call < 2; call++) await expectCheck(repo, 'B.v', 'ok');
  });
});

test('a Makefile that compiles into another folder gives its flags', async () => {
  const rule = ['all: out/A.vo out/B.vo', 'out/%.vo: src/%.v', `\tmkdir -p out && coqc -Q out P ${LAX} -o $@ $<`];
  const repo = await project({ 'src/A.v': SOURCES['A.v'], 'src/B.v': SOURCES['B.v'], Makefile: lines(...rule) });
  expect(makes(repo)).toBe(true);
  await expectCheck(repo, 'src/B.v', 'ok');
});

describe('under --no-build', () => {
  const flags = ['--no-build'];

  test('what make built with a flag that is gone is stale', async () => {
    const repo = await project({ ...SOURCES, _CoqProject: `${LISTED}-arg ${LAX}` }, { flags });
    make(repo.root);
    repo.write('_CoqProject', LISTED);
    expect((await expectCheck(repo, 'B.v', 'error')).error.code).toBe('stale_dependency');
    expect(makes(repo)).toBe(false);
  });

  test.for([
    ['Makefile', { Makefile: compiling('-noinit') }],
    ['Makefile.coq.local', { Makefile: wrapper('_CoqProject'), 'Makefile.coq.local': 'COQEXTRAFLAGS += -noinit' }],
    ['Make', { Makefile: wrapper('Make'), Make: `${LISTED}-arg -noinit` }],
  ])('a flag in %s is not passed over', async ([name, files]) => {
    const repo = await project({ ...SOURCES, 'A.v': 'Check nat.', _CoqProject: LISTED, ...files }, { flags });
    expect((await expectCheck(repo, 'A.v', 'error')).error.message).toContain(`${repo.path(name)} may give`);
    expect(makes(repo)).toBe(false);
  });

  test('a Makefile that adds nothing to the project file is no obstacle', async () => {
    const files = { ...SOURCES, _CoqProject: `${LISTED}-arg ${LAX}`, Makefile: wrapper('_CoqProject') };
    const repo = await project(files, { flags });
    expect(makes(repo)).toBe(true);
    await expectCheck(repo, 'B.v', 'ok');
  });
});

test.for([
  ['-package', { _CoqProject: '-Q . P -package lib', 'B.v': 'Require Lib.L.' }],
  ['Add LoadPath', { _CoqProject: '-Q . P', 'B.v': 'Add LoadPath "other-lib" as Lib. Require Lib.L.' }],
])('a library that only %s could find is refused', async ([means, files]) => {
  const repo = await project({ ...files, 'other-lib/L.v': '' });
  repo.expectCompiles('other-lib/L.v', '-Q', 'other-lib', 'Lib');
  expect((await expectCheck(repo, 'B.v', 'rejected')).diagnostics[0].message).toContain(`If ${means} is to find it`);
});

describe('a new file joins the list that make reads', () => {
  const TWO = { 'A.v': lines('Definition a := 1.', 'Definition b := a.'), 'B.v': SOURCES['B.v'] };
  const TESTS = { 'tests/T.v': '', 'Make.tests': lines('-Q . P', 'tests/T.v') };
  const LAYOUTS = [
    ['Make', { Make: LISTED, ...TESTS, Makefile: wrapper('Make', 'tests:', '\tcoq_makefile -f Make.tests -o T.mk') }],
    ['Make', { Make: LISTED, _CoqProject: '-Q . P', Makefile: `LIST ?= Make\n${wrapper('$(LIST)')}` }],
    ['list.in', { 'list.in': LISTED, Makefile: wrapper('_CoqProject', '_CoqProject: list.in', '\tcp $< $@') }],
    ['files', { files: 'A.v B.v', Makefile: wrapper('M', 'M: files', '\techo -Q . P $(shell cat files) > $@') }],
  ];

  test.for(LAYOUTS)('%s, after edit_file (%#)', async ([list, files]) => {
    const repo = await project({ ...TWO, ...files });
    await expectOk(repo, 'edit_file', { file: 'N.v', content: 'Definition n := 1.' });
    expect(repo.read(list)).toMatch(/\nN\.v\n$/);
    for (const other of Object.keys(files).filter((name) => name !== list)) expect(repo.read(other)).toBe(files[other]);
    expect(outside('make', [], repo.root)).toMatch(/(?:COQC|ROCQ compile) N\.v/);
  });

  test('after a move', async () => {
    const repo = await project({ ...TWO, ...LAYOUTS[0][1] });
    await expectOk(repo, 'move_declaration', { file: 'A.v', name: 'a', to: 'N.v' });
    expect(outside('make', [], repo.root)).toMatch(/(?:COQC|ROCQ compile) N\.v/);
  });

  test('or the reply names the list that a person must edit', async () => {
    const Makefile = compiling('', 'VERSION = $(shell cat VERSION)');
    const repo = await project({ ...TWO, Makefile, VERSION: '1.0' });
    const { notices } = await expectOk(repo, 'edit_file', { file: 'N.v', content: '' });
    expect(notices.join()).toMatch(/Makefile leaves N\.v out of the build/);
    expect(repo.read('Makefile')).toBe(Makefile);
  });
});
