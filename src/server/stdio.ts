// Serves one client over standard input and output.

import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { messageTooLong } from '../tools/arguments.js';
import { failure } from '../tools/outcomes/index.js';
import type { Toolbox } from '../tools/toolbox.js';
import { Connection, toolResult } from './connection.js';
import { lineLimit } from './line-limit.js';

/** Resolves when the input has ended and the calls in flight are answered, or when nobody reads the output any more. */
export async function serveStdio(toolbox: Toolbox): Promise<void> {
  const connection = new Connection(toolbox);
  const deaf = new Promise((resolve) => process.stdout.on('error', resolve));
  process.stdout.setMaxListeners(0);
  const refusal = toolResult(failure(messageTooLong()));
  const input = process.stdin.pipe(lineLimit((id) => void transport.send({ jsonrpc: '2.0', id, result: refusal })));
  const transport: StdioServerTransport = new StdioServerTransport(input);
  await connection.mcp.connect(transport);
  const finished = async (): Promise<void> => {
    await once(input, 'end');
    // The SDK takes a turn to start the last calls, and another to send their answers.
    await nextTurn();
    await connection.drained();
    await nextTurn();
    await new Promise((resolve) => process.stdout.write('', resolve));
  };
  await Promise.race([finished(), deaf]);
  await connection.mcp.close();
}
