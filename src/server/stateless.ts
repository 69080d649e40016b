// MCP revision 2026-07-28, in which each request stands alone. Only the SDK's second line speaks it.

import type { IncomingMessage, ServerResponse } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, type ListToolsResult, McpServer, type Transport } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { LRUCache } from 'lru-cache';
import type { Toolbox } from '../tools/toolbox.js';
import { GUIDE_RESOURCE, PROMPT_ARGUMENTS, PROMPTS } from './guide.js';
import { IDENTITY, Session } from './session.js';

const MOST_CLIENTS = 256;

export function connectStateless(toolbox: Toolbox, transport: Transport): Session {
  const session = new Session(toolbox);
  serveStdio(() => serverFor(session), { transport });
  return session;
}

/** Nothing in a request says which client sent it, so clients are told apart by the `client` in their URL. */
export function statelessHttp(toolbox: Toolbox): (request: IncomingMessage, response: ServerResponse) => Promise<void> {
  const sessions = new LRUCache<string, Session>({
    max: MOST_CLIENTS,
    memoMethod: (name): Session => new Session(toolbox, { isShared: !name }),
    dispose: (session): void => session.end(),
  });
  const clientOf = (request?: Request): string => (request && new URL(request.url).searchParams.get('client')) ?? '';
  return toNodeHandler(createMcpHandler(({ requestInfo }) => serverFor(sessions.memo(clientOf(requestInfo)))));
}

function serverFor(session: Session): McpServer {
  const mcp = new McpServer(IDENTITY, session.options);
  mcp.registerResource(...GUIDE_RESOURCE);
  for (const prompt of PROMPTS)
    mcp.registerPrompt(prompt.name, { ...prompt, argsSchema: PROMPT_ARGUMENTS }, prompt.fill);
  mcp.server.setRequestHandler('tools/list', () => session.list() as ListToolsResult);
  mcp.server.setRequestHandler('tools/call', ({ params }, { mcpReq }) => session.call(params, mcpReq));
  return mcp;
}
