// Serves one client over standard input and output.

import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { messageTooLong } from '../tools/arguments.js';
import { failure } from '../tools/outcomes/index.js';
import { reply } from '../tools/reply.js';
import type { Toolbox } from '../tools/toolbox.js';
import { connect } from './connection.js';
import { lineLimit } from './line-limit.js';
import { toolResult } from './session.js';

/** From revision 2026-07-28 on, every request carries this key. */
const STATELESS = '"io.modelcontextprotocol/protocolVersion"';

/** Resolves when the input has ended and the calls in flight are answered, or when nobody reads the output any more. */
export async function serveStdio(toolbox: Toolbox): Promise<void> {
  const deaf = new Promise((resolve) => process.stdout.on('error', resolve));
  process.stdout.setMaxListeners(0);
  const refusal = toolResult(reply(failure(messageTooLong()), undefined), toolbox.settings.replies);
  const input = process.stdin.pipe(lineLimit((id) => void transport.send({ jsonrpc: '2.0', id, result: refusal })));
  const transport: StdioServerTransport = new StdioServerTransport(input);
  const ended = once(input, 'end');
  const session = (await firstLineOf(input)).includes(STATELESS)
    ? (await import('./stateless.js')).connectStateless(toolbox, transport)
    : await connect(toolbox, transport);
  const finished = async (): Promise<void> => {
    await ended;
    // The SDK takes a turn to start the last calls, and another to send their answers.
    await nextTurn();
    await session.drained();
    await nextTurn();
    await new Promise((resolve) => process.stdout.write('', resolve));
  };
  await Promise.race([finished(), deaf]);
  await transport.close();
  session.end();
}

/** It is still there to be read afterwards. */
async function firstLineOf(input: Readable): Promise<string> {
  await once(input, 'readable');
  const buffered = input.read() as Buffer | null;
  if (buffered) input.unshift(buffered);
  return buffered?.toString().split('\n', 1)[0] ?? '';
}
