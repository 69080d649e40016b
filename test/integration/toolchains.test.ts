import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { provers, run, toolchains } from '../../scripts/lib/provers.mjs';
import { CHAIN, claim, constant, expectCheck, expectRefuted, LIBRARY, rebuilt } from '../support/builds';
import { lines, project, prover, tree } from '../support/project';

const A = 'app/A.v';
const TRIVIAL = lines('Lemma t : True.', 'Proof. exact I. Qed.');
/** The version that is furthest from the one under test. */
const other = toolchains()
  .filter(({ version }) => version !== prover.version)
  .sort((a, b) => b.version.localeCompare(a.version, 'en', { numeric: true }))
  .at(prover.version.startsWith('8.') ? 0 : -1);
const ALONE = 'only one version of Rocq is installed';

const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));
const configured = (files, roots, options = {}) =>
  project({ ...files, 'quarry.json': JSON.stringify({ roots }) }, { flags: ['--config', 'quarry.json'], ...options });
async function rootsOf(repo) {
  const { roots } = await repo.call('server_status');
  return Object.fromEntries(roots.map((entry) => [entry.root.slice(repo.root.length + 1), entry]));
}

describe('choosing a toolchain', () => {
  test('one server works in two versions of Rocq at once', async ({ skip }) => {
    skip(!other, ALONE);
    const repo = await configured(
      { ...under('ours', CHAIN), ...under('theirs', CHAIN) },
      { 'theirs/*': { bin: other.bin, backend: 'coqidetop' } },
    );
    await Promise.all(['ours', 'theirs'].map((side) => expectCheck(repo, `${side}/${A}`, 'ok')));
    expect(await rootsOf(repo)).toMatchObject({
      'ours/app': { version: prover.version, backend: prover.backend, state: 'idle' },
      'theirs/app': { version: other.version, backend: 'coqidetop', state: 'idle' },
    });
    expect(run(other, 'coqc', ['-Q', 'lib', 'Lib', A], repo.path('theirs')).ok).toBe(true);
    repo.write('theirs/lib/C.v', constant(2));
    await Promise.all([expectCheck(repo, `ours/${A}`, 'ok'), expectRefuted(repo, `theirs/${A}`)]);
  });

  test('`exec` is a prefix for the compiler and the prover alike', async () => {
    const repo = await configured(
      CHAIN,
      { '.': { exec: ['/usr/bin/env', `PATH=${prover.path}`] } },
      { env: { PATH: tree().root } },
    );
    await expectCheck(repo, A, 'ok');
    expect((await rootsOf(repo)).app).toMatchObject({ version: prover.version, backend: prover.backend });
  });

  test('a local _opam comes before PATH as soon as it appears, and --config before both', async ({ skip }) => {
    skip(!other, ALONE);
    const repo = await configured(
      { ...CHAIN, 'pinned/T.v': TRIVIAL },
      { pinned: { bin: prover.bin } },
      { prover: { ...prover, backend: 'coqidetop' } },
    );
    await expectCheck(repo, A, 'ok');
    mkdirSync(repo.path('_opam'));
    symlinkSync(other.bin, repo.path('_opam/bin'));
    const result = await expectCheck(repo, A, 'ok');
    expect(rebuilt(repo, result)).toEqual(['lib/B.v', 'lib/C.v']);
    expect(result.notices.join()).toContain('compiled by another version');
    await expectCheck(repo, 'pinned/T.v', 'ok');
    expect(await rootsOf(repo)).toMatchObject({ app: { version: other.version }, pinned: { version: prover.version } });
  });

  test('with no Rocq at all, a check says what to install, and the tools that only read text work', async () => {
    const repo = await project(CHAIN, { env: { PATH: tree().root } });
    expect((await expectCheck(repo, A, 'error')).error).toMatchObject({
      code: 'no_toolchain',
      category: 'environment',
      message: expect.stringContaining('apt install coq'),
    });
    expect(await repo.call('outline', { file: A })).toMatchObject({ status: 'ok', module: 'App.A' });
    expect(await repo.call('list_admits')).toMatchObject({ status: 'ok', proofs: [] });
  });

  test("a root never borrows another toolchain's prover, and its trouble stays its own", async () => {
    const bin = tree();
    symlinkSync(join(prover.bin, 'coqc'), bin.path('coqc'));
    const repo = await configured(
      { 'bare/T.v': TRIVIAL, 'empty/T.v': TRIVIAL, 'fine/T.v': TRIVIAL },
      { bare: { bin: bin.root }, empty: { bin: 'nowhere' } },
    );
    expect((await expectCheck(repo, 'bare/T.v', 'error')).error.message).toContain(`has no ${prover.backend}`);
    expect((await expectCheck(repo, 'empty/T.v', 'error')).error.message).toContain(repo.path('nowhere'));
    await expectCheck(repo, 'fine/T.v', 'ok');
  });

  test('`backend` chooses the prover of one root', async ({ skip }) => {
    const second = provers(prover.version).find(({ backend }) => backend !== prover.backend);
    skip(!second, 'this toolchain has one prover');
    const repo = await configured({ 'a/T.v': TRIVIAL, 'b/T.v': TRIVIAL }, { b: { backend: second.backend } });
    for (const file of ['a/T.v', 'b/T.v']) await expectCheck(repo, file, 'ok');
    expect(await rootsOf(repo)).toMatchObject({ a: { backend: prover.backend }, b: { backend: second.backend } });
  });

  test('`absorb` has a root own the projects below it', async () => {
    const files = {
      ...LIBRARY,
      'lib/_CoqProject': '-Q . Vendored',
      _CoqProject: '-Q lib Lib -Q app App',
      [A]: claim(1),
    };
    const repo = await configured({ ...under('plain', files), ...under('whole', files) }, { whole: { absorb: true } });
    const { diagnostics } = await expectCheck(repo, `plain/${A}`, 'rejected');
    expect(diagnostics[0].message).toContain('its own project compiles it as Vendored.B');
    await expectCheck(repo, `whole/${A}`, 'ok');
    await expectCheck(repo, 'whole/lib/B.v', 'ok');
    expect(Object.keys(await rootsOf(repo))).toEqual(['plain', 'whole']);
  });
});

describe('an import that cannot be served', () => {
  test('names both versions when the library belongs to another toolchain', async ({ skip }) => {
    skip(!other, ALONE);
    const repo = await configured(CHAIN, { lib: { bin: other.bin } });
    const [{ message }] = (await expectCheck(repo, A, 'rejected')).diagnostics;
    expect(message).toContain(`compiled by version ${other.version} of Rocq, and this file by ${prover.version}`);
  });

  test('says that a .vo without a source is of another version', async ({ skip }) => {
    skip(!other, ALONE);
    const origin = tree({ 'B.v': lines('Definition b := 1.') });
    run(other, 'coqc', ['-Q', '.', 'Lib', 'B.v'], origin.root);
    const repo = await project({
      _CoqProject: '-Q vendor Lib -Q app App',
      'vendor/B.vo': origin.bytes('B.vo'),
      [A]: claim(1),
    });
    expect((await expectCheck(repo, A, 'rejected')).text).toContain('another version of Rocq');
  });

  test('spells out a cycle, across roots', async () => {
    const repo = await project({
      ...CHAIN,
      'lib/_CoqProject': '-Q . Lib -Q ../app App',
      'lib/C.v': lines('From App Require A.', 'Definition c := 1.'),
    });
    expect((await expectCheck(repo, A, 'rejected')).diagnostics[0].message).toContain(
      'Import cycle: Lib.B -> Lib.C -> App.A -> Lib.B',
    );
    repo.write('lib/C.v', constant(1));
    await expectCheck(repo, A, 'ok');
  });

  test('gives the line that reaches the root which provides it, and that line works', async () => {
    const repo = await project({ ...CHAIN, 'app/_CoqProject': '-Q . App\n', 'app/Typo.v': 'Require Nowhere.' });
    const [{ hint }] = (await expectCheck(repo, A, 'rejected')).diagnostics;
    expect(hint).toContain(`Add this line to ${repo.path('app/_CoqProject')}: -Q ../lib Lib`);
    repo.write('app/_CoqProject', `-Q . App\n${/-Q \S+ \w+/.exec(hint)[0]}\n`);
    await expectCheck(repo, A, 'ok');
    expect((await expectCheck(repo, 'app/Typo.v', 'rejected')).diagnostics[0].hint).toContain(
      'No folder on the load path',
    );
  });
});

describe('project files', () => {
  test('may have quotes, comments, variables, CRLF, a byte-order mark, spaces and accents', async () => {
    const windows = (...all) => `\uFEFF${all.join('\r\n')}\r\n`;
    const repo = await project({
      'ma bibliothèque/_RocqProject': windows('-R "." Lib # -Q . Wrong', 'COQDOCFLAGS = "-a -b"', '"B.v"', 'C.v'),
      'ma bibliothèque/_CoqProject': '-Q . Superseded',
      'ma bibliothèque/B.v': windows('Require Export C.', 'Definition b := c.'),
      'ma bibliothèque/C.v': constant(1),
      '应用 #1/_CoqProject': windows('# It is "quoted', '-Q\t"../ma bibliothèque/"  Lib', '-Q . App', '-arg "-w -all"'),
      '应用 #1/Été.v': claim(1),
    });
    await expectCheck(repo, '应用 #1/Été.v', 'ok');
    repo.write('ma bibliothèque/C.v', constant(2));
    await expectRefuted(repo, '应用 #1/Été.v');
  });

  test('that are malformed are refused with the line and the cause, until they are mended', async () => {
    const repo = await project({ 'T.v': TRIVIAL });
    for (const [content, cause] of [
      ['-Q . T\n-Q "lib L', 'line 2: a quote is never closed'],
      ['-Q .\nT.v', 'line 1: -Q needs a folder and a logical name'],
      ['\n\n-w none', 'line 3: unknown option -w'],
      [Buffer.from('\uFEFF-Q . T', 'utf16le'), 'line 1: it is not UTF-8 text'],
    ]) {
      repo.write('_CoqProject', content);
      expect((await expectCheck(repo, 'T.v', 'error')).error).toMatchObject({
        code: 'bad_project_file',
        message: expect.stringContaining(cause),
      });
    }
    repo.write('_CoqProject', '-Q . T');
    await expectCheck(repo, 'T.v', 'ok');
  });

  test('are not needed for files that import their neighbours', async () => {
    const repo = await project({ 'B.v': lines('Definition b := 1.'), 'A.v': claim(1, 'Require Import B.') });
    await expectCheck(repo, 'A.v', 'ok');
    repo.expectCompiles('A.v');
    repo.write('B.v', lines('Definition b := 2.'));
    await expectRefuted(repo, 'A.v');
    rmSync(repo.path('B.v'));
    expect((await repo.call('check_project')).diagnostics[0].message).toContain('B.vo has no source');
  });
});
