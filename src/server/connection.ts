// A connection in the revisions of MCP up to 2025-11-25, which begin with `initialize`.

import { fileURLToPath } from 'node:url';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { Toolbox } from '../tools/toolbox.js';
import { GUIDE_RESOURCE, PROMPT_ARGUMENTS, PROMPTS } from './guide.js';
import { IDENTITY, Session } from './session.js';

const ROOTS_TIMEOUT_MS = 2000;

/** The session lasts as long as the transport. */
export async function connect(toolbox: Toolbox, transport: Transport): Promise<Session> {
  const session: Session = new Session(toolbox, { roots: () => rootsOf(mcp) });
  const mcp = new McpServer(IDENTITY, session.options);
  const { server } = mcp;
  mcp.registerResource(...GUIDE_RESOURCE);
  for (const prompt of PROMPTS)
    mcp.registerPrompt(prompt.name, { ...prompt, argsSchema: PROMPT_ARGUMENTS.shape }, prompt.fill);
  // The SDK's own tool registry would refuse the arguments that we forgive, and accept those that we refuse.
  server.setRequestHandler(ListToolsRequestSchema, () => session.list());
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal, requestId, authInfo, sendNotification }) => {
    const dropped = authInfo?.extra?.dropped;
    const delivery = dropped instanceof Promise ? { id: requestId, dropped } : undefined;
    return session.call(params, { signal, delivery, notify: sendNotification });
  });
  server.onclose = (): void => session.end();
  await mcp.connect(transport);
  return session;
}

/** A client that has no roots, or does not say, leaves only the workspace root. */
async function rootsOf({ server }: McpServer): Promise<string[]> {
  if (!server.getClientCapabilities()?.roots) return [];
  const [answer] = await Promise.allSettled([server.listRoots(undefined, { timeout: ROOTS_TIMEOUT_MS })]);
  return answer.status === 'fulfilled' ? answer.value.roots.flatMap(({ uri }) => localFolder(uri) ?? []) : [];
}

/** A root on another host holds no file that this server can open. */
function localFolder(uri: string): string | undefined {
  try {
    return fileURLToPath(uri);
  } catch {
    return undefined;
  }
}
