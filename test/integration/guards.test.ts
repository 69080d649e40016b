import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, rmSync, symlinkSync, truncateSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { SERVER } from '../../scripts/lib/client.mjs';
import { document, expectRejected, lines, project, prover, tree } from '../support/project';

const OPEN = lines('Lemma t : False.', 'Proof.', 'Admitted.');

describe("the caller's text stays text", () => {
  test('a tactic holds no command, however it is dressed', async () => {
    const doc = await document(OPEN);
    for (const tactic of [
      'Axiom a : False. exact a.',
      'Time Axiom a : False.',
      'Timeout 5 (* c *) Fail Succeed Axiom a : False.',
      '#[local] Axiom a : False.',
      'Local Unset Guard Checking.',
      '- Admitted. Lemma u : True.',
      'Abort. Lemma t : True. exact I. Qed.',
      'idtac "(*". Axiom a : False. idtac "*)".',
      'Timeout 5Axiom a : False.',
      '0x1: { Axiom a : False. }',
      `${'Time '.repeat(20)}{ Axiom a : False. }`,
      'Fail Qed.',
      'Proof I.',
      'Undo.',
    ]) {
      expect((await doc.call('insert_tactic', { name: 't', tactic })).error?.code, tactic).toBe('command_refused');
    }
    for (const tactic of ['idtac. (* open', 'idtac "open'])
      expect((await doc.call('insert_tactic', { name: 't', tactic })).error.code).toBe('invalid_argument');
    expect(doc.text()).toBe(OPEN);
  });

  test('nothing that is only tried writes a file', async () => {
    const doc = await document(OPEN);
    const out = `${doc.root}/leak`;
    const { state_id } = await doc.call('snap_state', { position: { line: 2, character: 0 } });
    for (const tactic of [
      `Redirect "${out}" Check 0.`,
      `Time Redirect "${out}" idtac.`,
      `Print Universes "${out}".`,
      `Require Extraction. Extraction "${out}" nat.`,
      `Cd "${doc.root}".`,
    ]) {
      expect((await doc.call('try_step', { name: 't', tactic })).error?.code, tactic).toBe('command_refused');
      expect((await doc.call('exec_tactic', { state_id, tactic })).error?.code, tactic).toBe('command_refused');
    }
    expectRejected(await doc.call('inspect_about', { term: `Universes "${out}"`, print: true }), /^Syntax error/);
    expect(readdirSync(doc.root)).toEqual(['Doc.v']);
  });

  test('a term, a pattern, a library and a statement are part of one sentence', async () => {
    const doc = await document(OPEN);
    const more = 'True. Axiom a : False';
    for (const [tool, args] of [
      ['inspect_term', { term: more }],
      ['locate_term', { thing: more }],
      ['search_lemmas', { pattern: 'True). Axiom a : (False' }],
      ['require_lib', { lib: 'Arith. Axiom a : False' }],
      ['add_lemma', { name: 'u', statement: more }],
      ['add_lemma', { name: 'u', statement: 'True', binders: ': True. Axiom a' }],
      ['add_lemma', { name: 'u : True. Axiom a', statement: 'False' }],
    ]) {
      expect((await doc.call(tool, args)).error?.code, tool).toBe('invalid_argument');
    }
    expect(doc.text()).toBe(OPEN);
  });
});

describe('files that cannot be served', () => {
  test('each gets an error that names the cause', async () => {
    const { call, path, read } = await project({
      'A.v': OPEN,
      'Gone.v': OPEN,
      'Big.v': '',
      'notes.txt': '',
      'dir.v/B.v': '',
      'Wide.v': Buffer.from('\ufeffCheck 0.', 'utf16le'),
    });
    await call('check_file', { file: 'Gone.v' });
    rmSync(path('Gone.v'));
    truncateSync(path('Big.v'), 21 * 1024 * 1024);
    for (const [file, code, cause] of [
      ['Gone.v', 'file_not_found', 'does not exist'],
      ['A.v/B.v', 'file_not_found', 'does not exist'],
      ['dir.v', 'not_a_source_file', 'folder'],
      ['notes.txt', 'not_a_source_file', 'not a .v file'],
      ['Wide.v', 'not_a_source_file', 'UTF-16'],
      ['Big.v', 'limit_exceeded', '20 MB'],
    ]) {
      expect((await call('check_file', { file })).error, file).toMatchObject({
        code,
        message: expect.stringContaining(cause),
      });
    }
    expect(
      (await call('try_step', { file: 'A.v', name: 't', tactic: ' '.repeat(1024 * 1024 + 1) })).error.message,
    ).toContain('1 MB');
    chmodSync(path('A.v'), 0o444);
    expect(await call('insert_tactic', { file: 'A.v', name: 't', tactic: 'idtac' })).toMatchObject({
      written: false,
      error: { code: 'permission_denied', category: 'permission' },
    });
    expect(read('A.v')).toBe(OPEN);
  });

  test('--allow goes by real path', async () => {
    const { path } = tree({ 'in/A.v': OPEN, 'out/B.v': OPEN });
    symlinkSync(path('out'), path('in/link'));
    const { call } = await project({}, { flags: ['--allow', path('in')] });
    expect((await call('check_file', { file: path('in/A.v') })).status).toBe('ok');
    for (const file of ['out/B.v', 'in/link/B.v', 'in/../out/B.v', 'in/link/New.v']) {
      expect((await call('edit_file', { file: `${path('')}/${file}`, content: '' })).error.code, file).toBe(
        'not_allowed',
      );
    }
    expect(existsSync(path('out/New.v'))).toBe(false);
    expect((await call('list_admits', { project: path('in') })).proofs).toHaveLength(1);
  });

  const limited = async (files, wrapper, skip) => {
    skip(spawnSync(wrapper[0], [...wrapper.slice(1), 'true']).status !== 0, `${wrapper[0]} cannot be run here`);
    return project(files, { argv: [...wrapper, process.execPath, SERVER, '--backend', prover.backend] });
  };

  test('a write that finds no room leaves the file whole, and nothing beside it', async ({ skip }) => {
    const { call, read, root } = await limited({ 'A.v': OPEN }, ['prlimit', '--fsize=100000'], skip);
    const result = await call('edit_file', { file: 'A.v', content: `(* ${'x'.repeat(200_000)} *)` });
    expect(result).toMatchObject({ written: false, error: { code: 'disk_full' } });
    expect(read('A.v')).toBe(OPEN);
    expect(readdirSync(root)).toEqual(['A.v']);
  });

  test('an unreadable file is a permission error', async ({ skip }) => {
    // Root reads anything unless it gives up that right.
    const wrapper = process.getuid() === 0 ? ['setpriv', '--bounding-set=-dac_override,-dac_read_search'] : ['env'];
    const { call, path } = await limited({ 'A.v': OPEN }, wrapper, skip);
    chmodSync(path('A.v'), 0);
    expect((await call('check_file', { file: 'A.v' })).error.code).toBe('permission_denied');
  });
});
