// Serves one client over standard input and output.

import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { Toolbox } from '../tools/toolbox.js';
import { Connection } from './connection.js';

/** Resolves when the input has ended and the calls in flight are answered, or when nobody reads the output any more. */
export async function serveStdio(toolbox: Toolbox): Promise<void> {
  const connection = new Connection(toolbox);
  const deaf = new Promise((resolve) => process.stdout.on('error', resolve));
  process.stdout.setMaxListeners(0);
  await connection.mcp.connect(new StdioServerTransport());
  const finished = async (): Promise<void> => {
    await once(process.stdin, 'end');
    // The SDK takes a turn to start the last calls, and another to send their answers.
    await nextTurn();
    await connection.drained();
    await nextTurn();
    await new Promise((resolve) => process.stdout.write('', resolve));
  };
  await Promise.race([finished(), deaf]);
  await connection.mcp.close();
}
