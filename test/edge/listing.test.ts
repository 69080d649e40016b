// What a client sees before it has proved anything: the tools, the guidance, and the flags that choose among them.
import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { project } from '../support/project';

const CHANGING = ['rename_symbol', 'move_declaration', 'extract_lemma', 'repair_proofs', 'merge_branch'];
const EDITING = [
  ...'insert_tactic close_admits edit_file add_lemma delete_lemma delete_step reset_proof undo_step'.split(' '),
  ...CHANGING,
];
const CORE = `focus_proof insert_tactic try_step close_admits edit_file add_lemma undo_step check_file verify_proof
  search_lemmas inspect_about check_project`.split(/\s+/);

const names = (tools) => tools.map(({ name }) => name);
const size = (tools) =>
  JSON.stringify(tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }))).length;

describe('the list of tools', () => {
  test('comes before anything starts, even with no Rocq', async () => {
    const server = await project({ 'A.v': '' }, { env: { PATH: '' }, flags: ['--log-file', 'log'] });
    expect(server.tools).toHaveLength(39);
    // The log is the first thing that the core opens.
    expect(existsSync(server.path('log'))).toBe(false);
    expect(await server.call('server_status')).toMatchObject({ status: 'ok', roots: [] });
    expect(existsSync(server.path('log'))).toBe(true);
    expect((await server.call('check_file', { file: 'A.v' })).error).toMatchObject({
      code: 'no_toolchain',
      message: expect.stringContaining('opam install'),
    });
  });

  test('fits in 24,000 characters, and says which tools change things', async () => {
    const { tools } = await project();
    expect(size(tools)).toBeLessThanOrEqual(24_000);
    const where = (hint, value) => names(tools.filter(({ annotations }) => annotations[hint] === value));
    expect(where('readOnlyHint', true)).toEqual(['outline', 'server_status']);
    const notBuilding = (await project({}, { flags: ['--no-build'] })).tools;
    expect(names(notBuilding.filter(({ annotations }) => !annotations.readOnlyHint)).sort()).toEqual(
      [...EDITING, 'restart_project', 'claim_proof'].sort(),
    );
    expect(where('idempotentHint', false).sort()).toEqual([...EDITING, 'claim_proof'].sort());
    expect(where('destructiveHint', true)).toEqual(EDITING.filter((name) => name !== 'add_lemma'));
    expect(where('openWorldHint', false)).toEqual(names(tools));
  });

  test('--tools core fits in 9,000 characters', async () => {
    const { tools } = await project({}, { flags: ['--tools', 'core'] });
    expect(names(tools)).toEqual(CORE);
    expect(size(tools)).toBeLessThanOrEqual(9000);
  });

  test('--tools takes names, and a call to any other tool says why it fails', async () => {
    const { tools, call } = await project({}, { flags: ['--tools', 'outline,check_file'] });
    expect(names(tools)).toEqual(['check_file', 'outline']);
    expect((await call('server_status')).error.message).toContain('--tools');
    expect((await call('outlines')).error.message).toContain('The nearest are: outline');
  });

  test('--read-only offers no tool that edits, and refuses one that is called anyway', async () => {
    const server = await project({ 'A.v': 'Check 0.' }, { flags: ['--read-only'] });
    expect(server.tools).toHaveLength(39 - EDITING.length);
    expect(server.client.getInstructions()).toContain('started without: insert_tactic, close_admits, edit_file.');
    for (const tool of EDITING) {
      expect(names(server.tools)).not.toContain(tool);
      const { error } = await server.call(tool, { file: 'A.v', content: '' });
      expect(error).toMatchObject({ code: 'read_only', category: 'permission' });
    }
    expect(server.read('A.v')).toBe('Check 0.');
  });
});

describe('guidance', () => {
  test('the instructions are short, and they and the guide name only real tools and arguments', async () => {
    const { client, tools } = await project();
    const [{ uri }] = (await client.listResources()).resources;
    const [{ text: guide, mimeType }] = (await client.readResource({ uri })).contents;
    expect(mimeType).toBe('text/markdown');
    expect(client.getInstructions().length).toBeLessThan(1000);
    const known = tools.flatMap(({ name, inputSchema }) => [name, ...Object.keys(inputSchema.properties)]);
    for (const text of [client.getInstructions(), guide]) {
      expect(text).toContain('focus_proof');
      expect(known).toEqual(expect.arrayContaining(text.match(/\b[a-z]+_[a-z]+\b/g)));
    }
  });

  test('the prompts prove and repair take a file, and perhaps a name', async () => {
    const { client } = await project();
    expect(names((await client.listPrompts()).prompts)).toEqual(['prove', 'repair']);
    const text = async (name, args) => (await client.getPrompt({ name, arguments: args })).messages[0].content.text;
    expect(await text('prove', { file: 'A.v', name: 'goal' })).toMatch(/^Prove goal in A\.v\./);
    expect(await text('repair', { file: 'A.v' })).toMatch(/^Repair every failing proof in A\.v\./);
    await expect(text('prove', {})).rejects.toThrow(/file/);
  });
});
