// The commands for people: what they print, as text and as JSON, and their exit codes.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { REPOSITORY, SERVER } from '../../scripts/lib/client.mjs';
import { machineOf } from '../../scripts/lib/isolation.mjs';
import { lines, prover, tree } from '../support/project';

const LIBRARY = {
  'base/_CoqProject': '-Q . Base',
  'base/Done.v': lines('Lemma done : True.', 'Proof. exact I. Qed.'),
  'base/Open.v': lines('Axiom given : nat.', 'Lemma open : 0 = 0.', 'Admitted.'),
  'app/_CoqProject': lines('-Q ../base Base', '-Q . App'),
  'app/Main.v': lines('From Base Require Import Done Open.'),
};

/** A tree in which to run the program. */
function terminal(files, env = {}) {
  const folder = tree(files);
  const run = (...args) => {
    const options = {
      cwd: folder.root,
      env: { PATH: prover.path, ...machineOf(folder.root), ...env },
      encoding: 'utf8',
    };
    const { status, stdout, stderr } = spawnSync(process.execPath, [SERVER, ...args], options);
    return { code: status, stdout, stderr };
  };
  const json = (...args) => {
    const { code, stdout } = run(...args, '--json');
    return { code, ...JSON.parse(stdout) };
  };
  return { ...folder, run, json };
}

describe('doctor', () => {
  test('examines each root with a real proof, and writes nothing', () => {
    const { json, path } = terminal(LIBRARY);
    const healthy = { version: prover.version, backend: prover.backend, test_proof: true, problems: [] };
    expect(json('doctor')).toMatchObject({
      code: 0,
      roots: [
        { ...healthy, root: path('app'), load_path: ['-Q base Base', '-Q app App'] },
        { ...healthy, root: path('base'), files: 2 },
      ],
    });
    expect(readdirSync(path('base'))).toEqual(['Done.v', 'Open.v', '_CoqProject']);
  });

  test('tests the toolchain in an empty folder', () => {
    expect(terminal().run('doctor')).toMatchObject({ code: 0, stdout: expect.stringMatching(/test proof +accepted/) });
  });

  test('names each problem with its place', () => {
    const { run } = terminal({
      'a/_CoqProject': lines('-Q . A', '-Q'),
      'a/A.v': '',
      'b/_CoqProject': lines('-Q . B', '-Q gone Gone'),
      'b/B.v': lines('', 'Require Import Absent.'),
    });
    const { code, stdout } = run('doctor');
    expect(code).toBe(1);
    expect(stdout).toMatch(/a\/_CoqProject, line 2: -Q needs/);
    expect(stdout).toMatch(/gone, which does not exist/);
    expect(stdout).toMatch(/b\/B\.v:2: Absent is not found/);
    expect(stdout).toMatch(/2 roots, 3 problems\.\n$/);
  });

  test('tries an edit, whose record goes into the data folder', () => {
    const home = tree({ taken: '' });
    const doctor = (XDG_DATA_HOME) =>
      terminal({}, { XDG_DATA_HOME, ROCQ_QUARRY_SHARED: '', TMPDIR: home.root }).run('doctor');
    expect(doctor(home.path('data')).code).toBe(0);
    expect(readdirSync(home.path('data'))).toEqual(['rocq-quarry']);
    expect(doctor(home.path('taken'))).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/A test edit fails: .*taken/),
    });
  });

  test('gives the reason on a system where the module for locks does not load, as on Alpine', () => {
    const hook = tree({ 'musl.cjs': "process.dlopen = () => { throw new Error('Error loading shared library'); };" });
    const { code, stderr } = terminal({}, { NODE_OPTIONS: `--require ${hook.path('musl.cjs')}` }).run('doctor');
    expect([code, stderr]).toEqual([2, expect.stringMatching(/^rocq-quarry: .*glibc[^\n]*\n$/)]);
  });

  test('says what to install when there is no Rocq', () => {
    const { run } = terminal({}, { PATH: '' });
    expect(run('doctor')).toMatchObject({ code: 1, stdout: expect.stringContaining('opam install coq-lsp') });
  });
});

describe('check', () => {
  test('builds what is stale across roots, once', () => {
    const { json, run, path } = terminal(LIBRARY, { HOME: tree().root });
    const { code, built } = json('check', 'app');
    expect([code, built.sort()]).toEqual([0, ['app/Main.v', 'base/Done.v', 'base/Open.v'].map(path)]);
    expect(run('check')).toEqual({ code: 0, stdout: '3 files: 0 built, 0 errors.\n', stderr: '' });
  });

  test('prints errors that an editor can jump to', () => {
    const { run } = terminal({ 'p/_CoqProject': '-Q . P', 'p/Bad.v': lines('Check 0.', 'Check nothing.') });
    const { code, stdout } = run('check', 'p');
    expect(code).toBe(1);
    expect(stdout).toMatch(/^p\/Bad\.v:2:\d+: error: The reference nothing was not found/);
  });
});

test('admits lists unfinished proofs and axioms with no Rocq, and fails while a proof is unfinished', () => {
  const { run, json } = terminal(LIBRARY, { PATH: '' });
  expect(run('admits')).toMatchObject({
    code: 1,
    stdout: lines(
      'base/Open.v:2: unfinished: open',
      'base/Open.v:1: axiom: given',
      '1 unfinished proof and 1 axiom in 3 files. Also: 3 files not known to compile. ' +
        'No proof was run; list_admits with `goals: true` also finds broken proofs and unstarted obligations.',
    ),
  });
  expect(json('admits', 'app')).toMatchObject({ code: 0, proofs: [], axioms: [] });
});

describe('graph', () => {
  test('draws Mermaid and DOT, coloured by unfinished proofs', () => {
    const { run, json, path } = terminal(LIBRARY);
    const { code, stdout: mermaid } = run('graph');
    expect(code).toBe(0);
    const node = (label, kind) =>
      mermaid
        .split('\n')
        .find((line) => line.endsWith(`["${label}"]:::${kind}`))
        .match(/n\d/);
    const main = node('Main.v', 'relying');
    expect(mermaid).toContain(`${main} --> ${node('Done.v', 'finished')}`);
    expect(mermaid).toContain(`${main} --> ${node('Open.v (1 unfinished)', 'unfinished')}`);
    const dot = run('graph', '--format', 'dot').stdout;
    expect(dot).toMatch(/^digraph imports \{\n[^]*label="base";[^]*\n\}\n$/);
    expect(dot.match(/n\d -> n\d/g)).toHaveLength(2);
    expect(json('graph').edges).toContainEqual({ from: path('app/Main.v'), to: path('base/Open.v') });
  });

  test('fails on an import cycle, and names it', () => {
    const { run } = terminal({ _CoqProject: '-R . C', 'A.v': 'Require B.', 'B.v': 'Require A.' });
    expect(run('graph')).toMatchObject({ code: 1, stderr: expect.stringMatching(/import cycle: [AB]\.v -> [AB]\.v/) });
  });
});

describe('call', () => {
  test('proves a theorem, and exits by the status of the result', () => {
    const folder = terminal({ 'A.v': lines('Lemma t : True.', 'Admitted.') });
    const insert = (tactic) => ['call', 'insert_tactic', JSON.stringify({ file: 'A.v', name: 't', tactic })];
    expect(folder.run(...insert('exact 0.'))).toMatchObject({ code: 1, stdout: expect.stringMatching(/^rejected/) });
    expect(folder.json('--read-only', ...insert('exact I.'))).toMatchObject({ code: 2, error: { code: 'read_only' } });
    expect(folder.json(...insert('exact I.'))).toMatchObject({ code: 0, closed: true });
    expect(folder.read('A.v')).toContain('Qed.');
    folder.expectCompiles('A.v');
  });

  test('gives JSON with --json even when the call cannot be made', () => {
    const { json } = terminal();
    for (const args of [['outline', '{'], ['outline', '[]'], ['no_such_tool']])
      expect(json('call', ...args)).toMatchObject({ code: 2, status: 'error', error: { code: 'invalid_argument' } });
  });
});

describe('the program', () => {
  test.each([
    [['chekc'], /no command chekc.*doctor, check/],
    [['check', 'missing'], /missing does not exist/],
    [['check', 'a', 'b'], /too many arguments/],
    [['--tools', 'nope'], /no tool nope/],
    [['--tools', ''], /empty/],
    [['--reply-within', 'soon'], /must be a number/],
    [['--http', '70000'], /port number/],
    [['--allow', 'missing'], /--allow: .*missing is not a folder/],
    [['--config', 'typo.json'], /typo\.json[^]*"binn"/],
  ])('refuses %j with exit code 2', (args, message) => {
    const { run } = terminal({ 'typo.json': '{"roots": {"a": {"binn": "b"}}}' });
    expect(run(...args)).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
  });

  test('has its version, and no flag or command that the reference lacks', () => {
    const { run } = terminal();
    const read = (name) => readFileSync(join(REPOSITORY, name), 'utf8');
    expect(run('--version')).toMatchObject({ code: 0, stdout: `${JSON.parse(read('package.json')).version}\n` });
    const words = run('--help').stdout.match(/(?<=^ {2})(?:--[\w-]+|\w+(?= \[options))/gm);
    expect(words).toEqual(expect.arrayContaining(['--http', 'doctor']));
    for (const word of words) expect(read('docs/commands.md')).toContain(`\`${word}`);
  });

  test('ends cleanly when its reader leaves early', async () => {
    const options = { cwd: tree({ 'A.v': 'Check 0.' }).root, stdio: ['ignore', 'pipe', 'ignore'] };
    const child = spawn(process.execPath, [SERVER, 'admits'], options);
    child.stdout.destroy();
    expect(await once(child, 'exit')).toEqual([0, null]);
  });
});

describe('store', () => {
  test('shows the size and the hit rate, and --clear empties it and nothing else', () => {
    const shared = tree({ 'mine.txt': '' });
    const [first, second] = [terminal(LIBRARY), terminal(LIBRARY)];
    for (const { run } of [first, second]) expect(run('check', '--store', shared.root).code).toBe(0);
    const store = (...args) => first.json('store', '--store', shared.root, ...args);
    expect(store()).toMatchObject({ code: 0, hits: 3, misses: 3, hit_rate: 0.5, cap_bytes: 10 * 1024 ** 3 });
    expect(store().bytes).toBeGreaterThan(0);
    expect(first.run('store', '--store', shared.root).stdout).toContain('a hit rate of 50%');
    expect(store('--clear')).toMatchObject({ code: 0, bytes: 0, hits: 0 });
    expect(readdirSync(shared.root)).toEqual(['mine.txt']);
  });

  test("is in the user's cache folder, unless there is to be none", () => {
    const home = tree();
    const { run } = terminal(LIBRARY, { HOME: home.root, ROCQ_QUARRY_STORE: undefined });
    expect(run('check', 'base', '--no-store').code).toBe(0);
    expect(readdirSync(home.root)).toEqual([]);
    expect(run('check').code).toBe(0);
    expect(readdirSync(home.root, { recursive: true })).toContainEqual(
      expect.stringMatching(/cache.*rocq-quarry\/v1$/i),
    );
  });

  test('names a --store that is no folder', () => {
    const { code, stderr } = terminal(LIBRARY).run('store', '--store', 'app/Main.v');
    expect([code, stderr]).toEqual([2, expect.stringMatching(/--store: .*Main\.v is not a folder/)]);
  });
});

describe('--format github', () => {
  const annotations = ({ stdout }) => stdout.trimEnd().split('\n');

  test("check marks the span of an error, and the user's text cannot begin a command", () => {
    const { run } = terminal(
      {
        'a,b/_CoqProject': '-Q . P',
        'a,b/A.v': 'Goal True.\n  fail "100%\n::stop-commands::x".\n',
      },
      { HOME: tree().root },
    );
    const result = run('check', '--format', 'github');
    expect(result.code).toBe(1);
    expect(annotations(result)).toEqual([
      expect.stringMatching(/^::error file=a%2Cb\/A\.v,line=2,endLine=3::.*100%25%0A *::stop-commands::x/),
      expect.stringMatching(/^::notice::1 file/),
    ]);
  });

  test('admits marks unfinished proofs as errors and axioms as warnings, from the root of the checkout', () => {
    const { run, root } = terminal(LIBRARY);
    expect(annotations(run('admits', '--format', 'github')).slice(0, 2)).toEqual([
      '::error file=base/Open.v,line=2::base/Open.v:2: unfinished: open',
      '::warning file=base/Open.v,line=1::base/Open.v:1: axiom: given',
    ]);
    const elsewhere = terminal({}, { GITHUB_WORKSPACE: root }).run('admits', root, '--format', 'github');
    expect(elsewhere.stdout).toContain('file=base/Open.v');
  });

  test('review marks what is weaker', () => {
    const { run, root, write } = terminal({ _CoqProject: '-Q . P', 'A.v': 'Lemma a : 0 = 0. Proof. auto. Qed.\n' });
    const settings = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', '-c', 'commit.gpgsign=false'];
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'First']])
      spawnSync('git', [...settings, ...args], { cwd: root });
    write('A.v', 'Lemma a : True. Proof. auto. Qed.\n');
    const result = run('review', '--format', 'github');
    expect(result.code).toBe(1);
    expect(annotations(result)[0]).toMatch(/^::error file=A\.v,line=1::.*statement_changed.*%0A/);
    expect(annotations(run('review', '--format', 'github', '--since', 'a\n::b'))).toEqual([
      expect.stringMatching(/^::error::/),
    ]);
  });
});
