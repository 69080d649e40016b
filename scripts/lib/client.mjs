// Starts the built server, and talks to it through the SDK's own client.
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { machineOf } from './isolation.mjs';

export const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));
export const SERVER = fileURLToPath(new URL('../../dist/src/cli/main.js', import.meta.url));

/** `prover` is one of `provers()`; without it the server chooses. `argv` replaces the command that starts the server. */
export async function startServer(root, { prover, flags = [], env = {}, argv } = {}) {
  const [command, ...args] = argv ?? [
    process.execPath,
    SERVER,
    '--workspace-root',
    root,
    ...(prover ? ['--backend', prover.backend] : []),
    ...flags,
  ];
  const transport = new StdioClientTransport({
    command,
    args,
    cwd: root,
    env: { PATH: prover?.path ?? process.env.PATH, ...machineOf(root), ...env },
    stderr: 'pipe',
  });
  let stderr = '';
  transport.stderr.on('data', (chunk) => (stderr = (stderr + chunk).slice(-100_000)));
  const client = new Client({ name: 'rocq-quarry-scripts', version: '1' });
  await client.connect(transport);
  // From here on the client checks every result against its tool's output schema.
  const { tools } = await client.listTools();

  /** The structured result, with the text form in a `text` property that does not enumerate. */
  const once = async (name, args = {}, options = {}) => {
    const { structuredContent, content } = await client.callTool({ name, arguments: args }, undefined, options);
    return Object.defineProperty(structuredContent ?? {}, 'text', { value: content[0]?.text });
  };
  /** Repeats a call for as long as it is pending. */
  const call = async (name, args, options) => {
    for (;;) {
      const result = await once(name, args, options);
      if (result.status !== 'pending') return result;
    }
  };
  return { client, tools, once, call, pid: transport.pid, stderr: () => stderr, close: () => client.close() };
}
