import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { descendants, isRunning } from '../../benchmarks/soak/processes.mjs';
import { SERVER } from '../../scripts/lib/client.mjs';
import { machineOf } from '../../scripts/lib/isolation.mjs';
import { prover, tree } from '../support/project';
import { ENDLESS, eventually, OPEN } from '../support/supervision';

const GREETING = [
  {
    id: 1,
    method: 'initialize',
    params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'pipe', version: '1' } },
  },
  { method: 'notifications/initialized' },
];

const check = (id, file) => ({
  id,
  method: 'tools/call',
  params: { name: 'check_file', arguments: { file }, _meta: { progressToken: id } },
});

/** The SDK's client hides the exit code and kills a server that lingers, so these tests hold the pipes themselves. */
function piped(messages, flags: string[] = [], scratch = tree()) {
  const folder = tree({ 'idle/F.v': OPEN, 'busy/F.v': ENDLESS });
  const env = { PATH: prover.path, TMPDIR: scratch.root, ...machineOf(folder.root) };
  const child = spawn(process.execPath, [SERVER, '--backend', prover.backend, ...flags], { cwd: folder.root, env });
  onTestFinished(() => void child.kill('SIGKILL'));
  let stdout = '';
  child.stdout.on('data', (chunk) => (stdout += chunk));
  for (const message of [...GREETING, ...messages])
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  return {
    child,
    exit: once(child, 'close'),
    received: () =>
      stdout
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
    stdout: () => stdout,
    scratch: () => readdirSync(scratch.root),
  };
}

/** A server with one prover at rest and one in a computation that never ends. */
async function busy(flags?: string[], scratch?) {
  const server = piped([check(2, 'idle/F.v'), check(3, 'busy/F.v')], flags, scratch);
  await eventually(() => {
    expect(server.received().map(({ id }) => id)).toContain(2);
    expect(server.stdout()).toContain('vm_compute');
  });
  const children = descendants(server.child.pid);
  expect(children.filter(({ name }) => name !== 'node')).toHaveLength(2);
  expect(server.scratch()).toHaveLength(1);
  return { ...server, leftovers: () => [...children.filter(isRunning), ...server.scratch()] };
}

test('three piped lines get their answer, with only protocol on stdout and exit code 0', async () => {
  const server = piped([check(2, 'idle/F.v')], ['--log-level', 'trace']);
  server.child.stdin.end();
  expect(await server.exit).toEqual([0, null]);
  expect(server.stdout()).toMatch(/\n$/);
  expect(server.received().filter(({ jsonrpc }) => jsonrpc !== '2.0')).toEqual([]);
  expect(server.received().at(-1)).toMatchObject({ id: 2, result: { structuredContent: { status: 'ok' } } });
  expect(server.scratch()).toEqual([]);
});

describe('with a busy prover, no process or scratch folder is left', () => {
  const onLinux = (name, body) =>
    test(name, ({ skip }) => {
      skip(process.platform !== 'linux', 'finding the processes needs /proc');
      return body();
    });

  onLinux('after stdin closes, which first answers the call in flight', async () => {
    const server = await busy(['--sentence-timeout', '8']);
    server.child.stdin.end();
    expect(await server.exit).toEqual([0, null]);
    expect(server.received().at(-1)).toMatchObject({ id: 3, result: { structuredContent: { status: 'rejected' } } });
    expect(server.leftovers()).toEqual([]);
  });

  onLinux('after the client stops reading', async () => {
    const server = await busy();
    server.child.stdout.destroy();
    expect(await server.exit).toEqual([0, null]);
    expect(server.leftovers()).toEqual([]);
  });

  for (const signal of ['SIGTERM', 'SIGINT'] as const) {
    onLinux(`after ${signal}`, async () => {
      const server = await busy();
      server.child.kill(signal);
      expect(await server.exit).toEqual([0, null]);
      expect(server.leftovers()).toEqual([]);
    });
  }

  onLinux('after SIGKILL', async () => {
    const server = await busy();
    server.child.kill('SIGKILL');
    await expect.poll(server.leftovers, { timeout: 3000 }).toEqual([]);
  });

  onLinux('after SIGKILL to its companion too, once the next server has run', async () => {
    const scratch = tree();
    const server = await busy([], scratch);
    const runAnother = async () => {
      const next = piped([check(2, 'idle/F.v')], [], scratch);
      next.child.stdin.end();
      await next.exit;
    };
    process.kill(descendants(server.child.pid).find(({ name }) => name === 'node').pid, 'SIGKILL');
    await runAnother();
    expect(server.leftovers()).toHaveLength(3);
    server.child.kill('SIGKILL');
    await server.exit;
    expect(server.leftovers()).not.toEqual([]);
    await runAnother();
    await expect.poll(server.leftovers, { timeout: 3000 }).toEqual([]);
  });
});
