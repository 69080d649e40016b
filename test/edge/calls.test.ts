// What holds for every call: how arguments are read, where files are looked for, and the shape and size of replies.
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { describe, expect, onTestFinished, test } from 'vitest';
import { SERVER } from '../../scripts/lib/client.mjs';
import { machineOf } from '../../scripts/lib/isolation.mjs';
import { commit } from '../support/builds';
import { conclusions, document, lines, project, tree } from '../support/project';

const OPEN = lines('Lemma t : True /\\ 0 = 0.', 'Proof.', '  split.', 'Admitted.');

function expectWithinCap(result) {
  expect(result.text.length).toBeLessThanOrEqual(16_000);
  expect(JSON.stringify(result).length).toBeLessThanOrEqual(16_000);
}

describe('arguments', () => {
  test('are read as agents send them', async () => {
    const { call, path } = await project({ 'A.v': OPEN });
    const tried = await call('try_step', { path: 'A.v', line: '4', tactic: '["exact I", "fail"]', name: null });
    expect(tried.attempts.map(({ outcome }) => outcome)).toEqual(['closes', 'fails']);
    const position = '{"line": "3", "character": 0}';
    const state = await call('proof_state', { filePath: pathToFileURL(path('A.v')).href, position });
    expect(conclusions(state.goals)).toEqual(['True', '0 = 0']);
  });

  test('that are unknown are refused with the valid ones, and nothing is written', async () => {
    const doc = await document(OPEN);
    const { error, text } = await doc.call('insert_tactic', { name: 't', tactic: 'exact I.', dry_run: true });
    expect(error).toMatchObject({ code: 'invalid_argument', category: 'validation', retryable: false });
    expect(text).toMatch(/"dry_run".*takes: file, name, .*admit_hash/);
    expect(doc.text()).toBe(OPEN);
  });

  test('that only rocq-piler needs are accepted where it took them', async () => {
    const { call } = await document(OPEN);
    const goals = await call('open_goals', { name: 't', compact: true, pp_format: 'Str' });
    expect(conclusions(goals.goals)).toEqual(['True', '0 = 0']);
    const { state_id } = await call('snap_state', { position: { line: 3, character: 0 }, memo: true, hash: true });
    const after = await call('exec_tactic', { state_id, tactic: 'exact I.', memo: false, hash: false });
    expect(conclusions((await call('state_goals', { state_id: after.state_id, compact: true })).goals)).toEqual([
      '0 = 0',
    ]);
    expect(await call('insert_tactic', { name: 't', tactic: 'exact I.', follow_with_goals: true })).toMatchObject({
      written: true,
    });
    expect((await call('check_file', { memo: true })).error.code).toBe('invalid_argument');
  });
});

test("a relative path is looked for in the workspace root, then in the client's roots as they are now", async () => {
  const declaring = (name) => `Definition ${name} := 0.`;
  const workspace = tree({ 'Both.v': declaring('workspace') });
  const first = tree({ 'Both.v': declaring('hidden'), 'Only.v': declaring('first') });
  const second = tree({ 'Only.v': declaring('second') });
  let folder = first;
  const client = new Client({ name: 'with-roots', version: '1' }, { capabilities: { roots: {} } });
  client.setRequestHandler(ListRootsRequestSchema, () => ({
    roots: [{ uri: 'file://elsewhere.invalid/project' }, { uri: pathToFileURL(folder.root).href }],
  }));
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [SERVER],
      cwd: workspace.root,
      env: machineOf(workspace.root),
    }),
  );
  onTestFinished(() => client.close());
  const outline = async (file) => (await client.callTool({ name: 'outline', arguments: { file } })).structuredContent;

  expect(await outline('Both.v')).toMatchObject({ declarations: [{ name: 'workspace' }] });
  expect(await outline('Only.v')).toMatchObject({ declarations: [{ name: 'first' }] });
  folder = second;
  expect(await outline('Only.v')).toMatchObject({ declarations: [{ name: 'second' }] });
  expect(await outline('Nowhere.v')).toMatchObject({ error: { code: 'file_not_found' } });
});

// The SDK's client throws on a result that its tool's output schema does not allow.
describe('output schemas', () => {
  test('allow an error from every tool, which alone sets isError', async () => {
    const { client, tools } = await project({ 'Bad.v': 'Check nothing.' });
    for (const { name, outputSchema } of tools) {
      expect(outputSchema.required).toEqual(['status']);
      const result = await client.callTool({ name, arguments: { nonsense: 1 } });
      expect(result).toMatchObject({
        isError: true,
        structuredContent: { status: 'error', error: { code: 'invalid_argument' } },
      });
    }
    const rejected = await client.callTool({ name: 'check_file', arguments: { file: 'Bad.v' } });
    expect(rejected).toMatchObject({ isError: false, structuredContent: { status: 'rejected' } });
  });

  test('allow pending, and then ok, from every tool', async () => {
    const server = await project({ _CoqProject: '-Q . L', 'A.v': OPEN }, { flags: ['--reply-within', '0.001'] });
    const [file, position] = ['A.v', { line: 3, character: 0 }];
    expect(await server.once('snap_state', { file, position })).toMatchObject({ status: 'pending' });
    const { state_id } = await server.call('snap_state', { file, position });
    const proof = { file, name: 't' };
    const { admits } = await server.call('focus_proof', proof);
    server.write('saved/S.v', '');
    commit(server.path('saved'));
    const calls = {
      snap_state: { file, position },
      exec_tactic: { state_id, tactic: 'exact I.' },
      state_goals: { state_id },
      focus_proof: proof,
      open_goals: proof,
      proof_state: { file, position },
      try_step: { ...proof, tactic: 'exact I.' },
      insert_tactic: { ...proof, tactic: 'exact I.' },
      delete_step: proof,
      reset_proof: proof,
      undo_step: { file },
      list_admits: { goals: true },
      claim_proof: proof,
      merge_branch: { project: 'saved', branch: 'HEAD' },
      extract_lemma: { ...proof, admit_hash: admits[0].hash, new_name: 'part', dry_run: true },
      close_admits: proof,
      add_lemma: { file, name: 'u', statement: 'True' },
      delete_lemma: { file, name: 'u' },
      edit_file: { file, find: '0 = 0', replace: '1 = 1' },
      check_file: { file },
      check_range: { file, range: { start: position, end: position } },
      verify_proof: proof,
      search_lemmas: { file, pattern: 'plus_n' },
      inspect_term: { file, term: 't' },
      inspect_about: { file, term: 't' },
      locate_term: { file, thing: 't' },
      require_lib: { file, lib: 'Bool' },
      outline: { file },
      find_definition: { file, symbol: 't' },
      find_references: { file, symbol: 't' },
      project_graph: { file },
      profile_file: { file },
      rename_symbol: { file, symbol: 't', new_name: 'v', dry_run: true },
      move_declaration: { file, name: 't', to: 'B.v', dry_run: true },
      repair_proofs: {},
      review_changes: { project: 'saved' },
      check_project: {},
      server_status: {},
      restart_project: { stop: true },
    };
    expect(Object.keys(calls).sort()).toEqual(server.tools.map(({ name }) => name).sort());
    for (const [tool, args] of Object.entries(calls)) {
      const result = await server.call(tool, args);
      expect(result.status, `${tool}: ${result.text}`).toBe('ok');
    }
    server.expectCompiles('A.v');
  });
});

describe('a reply', () => {
  test('pages a long list within the cap, losing and repeating nothing', async () => {
    const all = Array.from({ length: 600 }, (_, index) => `definition_${index}`);
    const { call } = await document(lines(...all.map((name) => `Definition ${name} := 0.`)));
    const seen = [];
    for (let offset = 0; offset !== undefined;) {
      const page = await call('outline', { offset });
      expectWithinCap(page);
      expect(page.declarations.length).toBeGreaterThan(0);
      seen.push(...page.declarations.map(({ name }) => name));
      expect(page.text).toContain(`${seen.at(-1)}:`);
      offset = page.next_offset;
      if (offset)
        expect(page.text).toContain(`${600 - seen.length} more declarations. Call again with offset: ${offset}`);
    }
    expect(seen).toEqual(all);
  });

  test('cuts a goal that alone is over the cap, and its hash still fills it', async () => {
    const name = 'p'.repeat(200);
    const statement = Array(15)
      .fill(`(${Array(7).fill(name).join(' /\\ ')})`)
      .join(' /\\ ');
    const doc = await document(lines(`Definition ${name} := True.`, `Lemma t : ${statement}.`, 'Admitted.'));
    const focused = await doc.call('focus_proof', { name: 't' });
    expectWithinCap(focused);
    expect(focused.admits[0].conclusion).toMatch(/characters left out\)$/);
    expect(focused.text).toContain('characters left out');
    expect(await doc.fill('t', undefined, 'repeat split.')).toMatchObject({ closed: true });
    doc.expectCompiles();
  });
});

test('a call of 12 MB is refused, and the server goes on', async () => {
  const { call } = await project({ 'A.v': OPEN });
  const result = await call('check_file', { file: 'A.v', source: ' '.repeat(12 * 1024 * 1024) });
  expect(result).toMatchObject({ status: 'error', error: { code: 'limit_exceeded' } });
  expect((await call('check_file', { file: 'A.v' })).status).toBe('ok');
});
