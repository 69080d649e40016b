// The forms of a reply, the revisions of MCP that carry it, and the plugin that sets the server up.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { REPOSITORY, SERVER } from '../../scripts/lib/client.mjs';
import { machineOf } from '../../scripts/lib/isolation.mjs';
import { lines, project, prover, tree } from '../support/project';

const FILES = {
  'A.v': lines(
    'Lemma a : True.',
    'Proof. exact I. Qed.',
    'Lemma h : 1 = 2.',
    'Admitted.',
    'Lemma t : 1 = 2 /\\ True.',
    'Proof.',
    'split. apply h.',
    'Admitted.',
  ),
};
const FOCUS = { name: 'focus_proof', arguments: { file: 'A.v', name: 't' } };
const inRepository = (path) => readFileSync(join(REPOSITORY, path), 'utf8');

test('--replies text sends no fields and promises none', async () => {
  const { client, tools } = await project(FILES, { flags: ['--replies', 'text'] });
  expect(tools.filter(({ outputSchema }) => outputSchema)).toEqual([]);
  const { content, structuredContent } = await client.callTool(FOCUS);
  expect(structuredContent).toBeUndefined();
  expect(content[0].text).toContain('|- True');
  expect(await client.callTool({ name: 'focus_proof' })).toMatchObject({ isError: true });
});

test('--replies fields sends one line of text, and the guidance as a field', async () => {
  const { client } = await project(FILES, { flags: ['--replies', 'fields'] });
  const { content, structuredContent } = await client.callTool(FOCUS);
  expect(content[0].text).toMatch(/^ok.*t has 1 admit left\.$/);
  expect(structuredContent).toMatchObject({
    admits: [{ conclusion: 'True' }],
    guidance: [expect.stringContaining('check_file'), 'It uses admitted lemmas: h.'],
  });
});

test('over stdio, a client of revision 2026-07-28 proves, undoes, and gets the guide and prompts', async () => {
  const folder = tree(FILES);
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  const env = { PATH: prover.path, ...machineOf(folder.root) };
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [SERVER], cwd: folder.root, env }));
  onTestFinished(() => client.close());
  expect(client.getNegotiatedProtocolVersion()).toBe('2026-07-28');
  expect(client.getInstructions()).toContain('focus_proof');
  expect((await client.listTools()).tools).toHaveLength(39);
  const filled = await client.callTool({
    name: 'insert_tactic',
    arguments: { ...FOCUS.arguments, tactic: 'exact I.' },
  });
  expect(filled.structuredContent).toMatchObject({ closed: true });
  folder.expectCompiles('A.v');
  await client.callTool({ name: 'undo_step', arguments: { file: 'A.v' } });
  expect(folder.read('A.v')).toBe(FILES['A.v']);
  expect((await client.readResource({ uri: 'rocq-quarry://guide' })).contents[0].text).toContain('admit_hash');
  expect((await client.getPrompt({ name: 'prove', arguments: { file: 'A.v' } })).messages[0].content.text).toContain(
    'A.v',
  );
});

test("the plugin starts this version's server, and its skill is the guide that the command prints", async () => {
  const [{ source }] = JSON.parse(inRepository('.claude-plugin/marketplace.json')).plugins;
  const manifest = JSON.parse(inRepository('package.json'));
  expect(JSON.parse(inRepository(`${source}/.claude-plugin/plugin.json`)).version).toBe(manifest.version);
  const { command, args } = JSON.parse(inRepository(`${source}/.mcp.json`)).mcpServers['rocq-quarry'];
  const { client } = await project(FILES, {
    argv: [process.execPath, join(REPOSITORY, manifest.bin[command]), ...args],
  });
  expect((await client.callTool(FOCUS)).content[0].text).toContain('1 admit');
  const [, , skill] = inRepository(`${source}/skills/rocq-quarry/SKILL.md`).split('---\n');
  expect(spawnSync(process.execPath, [SERVER, 'guide'], { encoding: 'utf8' }).stdout).toBe(
    skill.trimStart().replace(/^#/gm, '##'),
  );
});
