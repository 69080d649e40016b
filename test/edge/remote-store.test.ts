// A team's store gives a fresh clone what a colleague has compiled, and only under a trusted signature.
import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { SERVER } from '../../scripts/lib/client.mjs';
import { run } from '../../scripts/lib/provers.mjs';
import { bucket } from '../support/bucket';
import { CHAIN, constant, expectBuilds } from '../support/builds';
import { prover, tree } from '../support/project';
import { machine } from '../support/sharing';

const ALL = ['app/A.v', 'lib/B.v', 'lib/C.v'];
const command = (folder, ...words) =>
  run(prover, process.execPath, [SERVER, '--store', 'store', ...words], folder.root);

function keys(name = 'team') {
  const folder = tree();
  return { file: folder.path(name), public: command(folder, 'store', '--generate-key', name).stdout.trim() };
}

/** On a machine of its own, in a new clone. */
const check = (flags, env = {}, files = CHAIN, status = 'ok') => machine().check(tree(files), status, { flags, env });
const reading = (address, key) => ['--store-remote', address, '--store-trust', key.public];
const troubles = ({ notices = [] }) => notices.filter((notice) => notice.startsWith('The remote store'));

async function filled(skip, prefix) {
  const [server, key] = [await bucket(skip), keys()];
  const result = await check(['--store-remote', server.s3(prefix), '--store-sign', key.file], server.credentials);
  expect([result.built, troubles(result)]).toEqual([ALL, []]);
  expect(result.notices).toContain('Of this build, the remote store has 3 files.');
  return { server, key };
}

async function serving(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => (server.closeAllConnections(), void server.close()));
  return `http://127.0.0.1:${server.address().port}`;
}

test('a fresh clone compiles nothing, from a bucket or from a plain address', async ({ skip }) => {
  const { server, key } = await filled(skip, 'a+b');
  expect(statSync(key.file).mode & 0o077).toBe(0);
  expect(await check(reading(server.s3('a+b'), key), server.credentials)).toMatchObject({ built: [], restored: ALL });
  const [own, clone] = [machine(), tree(CHAIN)];
  const reader = await own.serve(clone, { flags: reading(server.http('a%2Bb'), key) });
  const { verified, notices } = await reader.call('verify_proof', { file: 'app/A.v' });
  expect([verified, own.compiled()]).toEqual([true, []]);
  expect(notices.join()).toMatch(/signature of team: .*C\.v, .*B\.v, .*A\.v/);
  expectBuilds(clone);
});

test('another source gets no entry, and a reader uploads nothing', async ({ skip }) => {
  const { server, key } = await filled(skip, 'edited');
  const result = await check(
    reading(server.s3('edited'), key),
    server.credentials,
    { ...CHAIN, 'lib/C.v': constant(2) },
    'rejected',
  );
  expect([result.restored, (await server.list('edited')).length]).toEqual([[], 3]);
});

test('an entry that is unsigned, altered or under another name is never used', async ({ skip }) => {
  const { server, key } = await filled(skip, 'altered');
  const expectUnused = async (trusted, trouble) => {
    const result = await check(reading(server.http('altered'), trusted));
    expect([result.built, troubles(result)]).toEqual([ALL, [expect.stringContaining(trouble)]]);
  };
  await expectUnused(keys('other'), 'no key of --store-trust');
  await expectUnused(keys('team'), `but ${key.public}`);
  const paths = await server.list('altered');
  const bodies = await Promise.all(
    paths.map(async (path) => Buffer.from(await (await server.request(path)).arrayBuffer())),
  );
  const changes = [
    (at) => bodies[(at + 1) % 3],
    (at) => Buffer.concat([bodies[at], Buffer.of(0)]),
    (at) => bodies[at].subarray(bodies[at].indexOf('\n') + 1),
  ];
  for (const change of changes) {
    for (const [at, path] of paths.entries()) await server.request(path, { method: 'PUT', body: change(at) });
    await expectUnused(key, 'altered');
  }
});

test("a second signer's entries stand beside the first's", async ({ skip }) => {
  const [{ server, key }, second] = [await filled(skip, 'two'), keys()];
  await check(['--store-remote', server.s3('two'), '--store-sign', second.file], server.credentials);
  for (const each of [key, second]) {
    const result = await check(reading(server.http('two'), each));
    expect([result.restored, troubles(result)]).toEqual([ALL, []]);
  }
});

test('wrong credentials cost only the upload', async ({ skip }) => {
  const server = await bucket(skip);
  const env = { ...server.credentials, AWS_SECRET_ACCESS_KEY: 'wrong' };
  const result = await check(['--store-remote', server.s3('denied'), '--store-sign', keys().file], env);
  expect([result.built, await server.list('denied')]).toEqual([ALL, []]);
  expect(troubles(result).join()).toContain('refuses uploads (HTTP 403');
});

test('all entries are asked for before any has come', async () => {
  const waiting = [];
  const address = await serving((_request, response) => {
    if (waiting.push(response) === ALL.length) for (const each of waiting) each.writeHead(404).end();
  });
  expect(troubles(await check(reading(address, keys())))).toEqual([]);
});

test.for([
  ['silent', () => undefined, 'nothing within 5 s'],
  ['failing', (_request, response) => response.writeHead(503).end(), 'HTTP 503'],
  ['cut short', (request) => request.socket.destroy(), 'does not answer'],
  ['some other site', (_request, response) => response.end('<html>'), 'none of ours'],
])('a remote that is %s is told of once, and the build goes on', async ([, handler, trouble]) => {
  const result = await check(reading(await serving(handler), keys()));
  expect([result.built, troubles(result)]).toEqual([ALL, [expect.stringContaining(trouble)]]);
});

test('a mistake in the flags is named, and no secret is repeated', () => {
  const [key, folder] = [keys(), tree()];
  const secret = readFileSync(key.file, 'utf8').trim();
  const errorOf = (...flags) => command(folder, ...flags, 'store').stderr;
  expect(errorOf('--store-remote', 'http://127.0.0.1:1')).toContain('needs --store-trust');
  expect(errorOf('--store-remote', 'http://127.0.0.1:1', '--store-sign', key.file)).toContain('needs an s3://');
  const errors = [
    errorOf(...reading('http://127.0.0.1:1', { public: secret })),
    errorOf(...reading('http://me:hidden@127.0.0.1:1', key)),
  ];
  errors.push(errorOf('--store-remote', 'http://127.0.0.1:1', '--store-sign', secret));
  expect(errors).toEqual(
    ['must be a public key', 'no password', 'must name a file'].map((text) => expect.stringContaining(text)),
  );
  expect(errors.filter((error) => error.includes(secret) || error.includes('hidden'))).toEqual([]);
});
