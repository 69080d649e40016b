// Streamable HTTP: who may connect, what clients share, and the protocol's own conformance scenarios.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import * as stateless from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { REPOSITORY, SERVER } from '../../scripts/lib/client.mjs';
import { machineOf } from '../../scripts/lib/isolation.mjs';
import { lines, prover, tree } from '../support/project';

const TOKEN = 'a-token-for-this-test';
const INITIALIZE = JSON.stringify({
  jsonrpc: '2.0',
  id: 1,
  method: 'initialize',
  params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } },
});
const bearer = (token) => ({ authorization: `Bearer ${token}` });

/** The server on a free port. */
async function listen({ files, flags = [], env = {} }) {
  const folder = tree(files);
  const options = {
    cwd: folder.root,
    env: { PATH: prover.path, ...machineOf(folder.root), ...env },
    stdio: ['ignore', 'ignore', 'pipe'],
  };
  const child = spawn(process.execPath, [SERVER, '--http', '0', ...flags], options);
  const exit = once(child, 'exit');
  const [banner] = await once(child.stderr.setEncoding('utf8'), 'data');
  const url = new URL(/http:\S+/.exec(banner)[0]);
  /** Not `fetch`, which does not let a caller choose the Host header. */
  const post = async (headers, { path = url.pathname, body = INITIALIZE } = {}) => {
    const usual = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
    const sent = request(url, { method: 'POST', path, headers: { ...usual, ...headers } }).end(body);
    const [response] = await once(sent, 'response');
    return response.resume().statusCode;
  };
  const stop = () => {
    child.kill('SIGTERM');
    return exit;
  };
  return { ...folder, url, banner, post, stop };
}

async function connect({ url }, token = TOKEN) {
  const client = new Client({ name: 'test', version: '1' });
  const transport = new StreamableHTTPClientTransport(url, { requestInit: { headers: bearer(token) } });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = async (name, args) => {
    const { structuredContent } = await client.callTool({ name, arguments: args });
    return structuredContent.status === 'pending' ? call(name, args) : structuredContent;
  };
  return { call, transport };
}

describe('with a token', () => {
  const TEXT = lines('Lemma a : True.', 'Proof.', 'Admitted.', '', 'Lemma b : 0 = 0.', 'Proof.', 'Admitted.');
  let server;
  beforeAll(async () => void (server = await listen({ files: { 'A.v': TEXT }, env: { ROCQ_QUARRY_TOKEN: TOKEN } })));
  afterAll(() => server.stop());

  test('it is bound to loopback, and does not print a token that it was given', () => {
    expect(server.banner).toMatch(/^rocq-quarry listens on http:\/\/127\.0\.0\.1:\d+\/mcp\n$/);
  });

  test.each([
    [200, bearer(TOKEN)],
    [200, { ...bearer(TOKEN), host: 'localhost:1', origin: 'http://localhost:3000' }],
    [401, {}],
    [401, bearer(`${TOKEN}x`)],
    [401, { authorization: TOKEN }],
    [403, { ...bearer(TOKEN), host: 'other.invalid' }],
    [403, { ...bearer(TOKEN), host: 'localhost.other.invalid' }],
    [403, { ...bearer(TOKEN), origin: 'https://other.invalid' }],
    [403, { ...bearer(TOKEN), origin: 'http://127.0.0.1.other.invalid' }],
    [403, { ...bearer(TOKEN), origin: 'null' }],
    [404, { ...bearer(TOKEN), 'mcp-session-id': 'unknown' }],
  ])('it answers %i to %j', async (status, headers) => {
    expect(await server.post(headers)).toBe(status);
  });

  test('a wrong path or a malformed body is refused, and the server goes on', async () => {
    expect(await server.post(bearer(TOKEN), { path: '/' })).toBe(404);
    expect(await server.post(bearer(TOKEN), { body: '{' })).toBe(400);
    expect(await server.post(bearer(TOKEN))).toBe(200);
  });

  test('a session needs the token on every request, and is gone once it is ended', async () => {
    const { transport } = await connect(server);
    const session = { 'mcp-session-id': transport.sessionId };
    const ping = { body: JSON.stringify({ jsonrpc: '2.0', id: 'p', method: 'ping' }) };
    expect(await server.post(session, ping)).toBe(401);
    expect(await server.post({ ...session, ...bearer(TOKEN) }, ping)).toBe(200);
    await transport.terminateSession();
    expect(await server.post({ ...session, ...bearer(TOKEN) }, ping)).toBe(404);
  });

  test('clients share a prover, and each undoes only its own edits', async () => {
    const [first, second] = [await connect(server), await connect(server)];
    const pids = async ({ call }) => (await call('server_status')).roots[0].pids;
    const file = 'A.v';
    expect(await first.call('insert_tactic', { file, name: 'a', tactic: 'exact I.' })).toMatchObject({ closed: true });
    const warm = await pids(first);
    expect(warm).toHaveLength(1);
    expect(await second.call('undo_step', { file })).toMatchObject({ error: { code: 'nothing_to_undo' } });
    expect(await second.call('insert_tactic', { file, name: 'b', tactic: 'auto.' })).toMatchObject({ closed: true });
    expect(await pids(second)).toEqual(warm);
    server.expectCompiles(file);

    await first.call('undo_step', { file });
    expect(server.read(file)).toBe(TEXT.replace(/Admitted.\n$/, '  auto.\nQed.\n'));
    await second.call('undo_step', { file });
    expect(server.read(file)).toBe(TEXT);
  });

  test('clients of revision 2026-07-28 have a history each, by the name in their URL', async () => {
    const clientNamed = async (name) => {
      const client = new stateless.Client(
        { name: 'test', version: '1' },
        { versionNegotiation: { mode: { pin: '2026-07-28' } } },
      );
      const options = { requestInit: { headers: bearer(TOKEN) } };
      await client.connect(
        new stateless.StreamableHTTPClientTransport(new URL(`?client=${name}`, server.url), options),
      );
      onTestFinished(() => client.close());
      return async (tool, args) =>
        (await client.callTool({ name: tool, arguments: { file: 'A.v', ...args } })).structuredContent;
    };
    const [first, second] = [await clientNamed('first'), await clientNamed('second')];
    expect(await first('insert_tactic', { name: 'a', tactic: 'exact I.' })).toMatchObject({ closed: true });
    expect(await second('undo_step')).toMatchObject({ error: { code: 'nothing_to_undo' } });
    await first('undo_step');
    expect(server.read('A.v')).toBe(TEXT);
    const nameless = await clientNamed('');
    expect(await nameless('insert_tactic', { name: 'a', tactic: 'exact I.' })).toMatchObject({ closed: true });
    expect((await (await clientNamed(''))('undo_step')).error.message).toMatch(/no name.*client=/);
    const range = { start: { line: 1, character: 0 }, end: { line: 4, character: 0 } };
    for (const edit of [{ edits: [{ range, newText: '' }] }, { content: TEXT }])
      expect((await nameless('edit_file', edit)).error.message).toContain("may be someone else's work");
    expect((await nameless('edit_file', { content: TEXT })).reopened).toEqual(['a']);
    expect(await server.post({ 'mcp-protocol-version': '2026-07-28' })).toBe(401);
  });

  test.for([
    ['the same id', 'first'],
    ['a new id', 'second'],
  ])('an edit that is sent again with %s after a dropped connection is made once', async ([, again]) => {
    const file = `${again}.v`;
    server.write(file, lines('Lemma t : True.', 'Proof.', 'Admitted.'));
    const { transport } = await connect(server);
    const usual = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
    const send = (id) => {
      const params = { name: 'insert_tactic', arguments: { file, name: 't', tactic: 'idtac.' } };
      const headers = { ...usual, ...bearer(TOKEN), 'mcp-session-id': transport.sessionId };
      const sent = request(server.url, { method: 'POST', headers });
      return once(sent.end(JSON.stringify({ jsonrpc: '2.0', id, method: 'tools/call', params })), 'response');
    };
    (await send('first'))[0].destroy();
    await vi.waitFor(() => expect(server.read(file)).toContain('idtac.'), 60_000);
    expect(await text((await send(again))[0])).toContain('"written":true');
    expect(server.read(file).match(/idtac/g)).toHaveLength(1);
  });

  test('a port that is taken is a clear error', async () => {
    await expect(promisify(execFile)(process.execPath, [SERVER, '--http', server.url.port])).rejects.toMatchObject({
      code: 2,
      stderr: expect.stringContaining('address already in use'),
    });
  });
});

test('with no token given it makes one, and SIGTERM ends it with its provers', async () => {
  const server = await listen({ env: { ROCQ_QUARRY_TOKEN: '' }, files: { 'A.v': 'Check 0.' } });
  onTestFinished(server.stop);
  const [, token] = /Authorization: Bearer (\S{32})\n/.exec(server.banner);
  expect(await server.post(bearer(''))).toBe(401);
  const { call } = await connect(server, token);
  await call('check_file', { file: 'A.v' });
  const [pid] = (await call('server_status')).roots[0].pids;
  expect(await server.stop()).toEqual([0, null]);
  expect(() => process.kill(pid, 0)).toThrow(/ESRCH/);
});

describe('with --no-auth', () => {
  const CONFORMANCE = join(REPOSITORY, 'node_modules/.bin/conformance');
  // The others call tools, prompts and resources that only the suite's own example server has, or optional features.
  const SCENARIOS = [
    'server-initialize',
    'ping',
    'tools-list',
    'resources-list',
    'prompts-list',
    'server-sse-multiple-streams',
    'dns-rebinding-protection',
  ];
  let server;
  beforeAll(async () => void (server = await listen({ flags: ['--no-auth'] })));
  afterAll(() => server.stop());

  test('it asks for no token, but still checks Host and Origin', async () => {
    expect(await server.post({})).toBe(200);
    expect(await server.post({ host: 'other.invalid' })).toBe(403);
    expect(await server.post({ origin: 'https://other.invalid' })).toBe(403);
  });

  test.each(SCENARIOS)('it passes the conformance scenario %s, which the reference lists', async (scenario) => {
    const args = [CONFORMANCE, 'server', '--url', server.url.href, '--scenario', scenario];
    const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: server.root });
    expect(stdout).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/);
    expect(readFileSync(join(REPOSITORY, 'docs/commands.md'), 'utf8')).toContain(`\`${scenario}\``);
  });
});
