// Serves several clients over Streamable HTTP on loopback. They share the provers, and each keeps its own history.

import { createHash, randomUUID, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { LRUCache } from 'lru-cache';
import type { Toolbox } from '../tools/toolbox.js';
import { connect } from './connection.js';
import { statelessHttp } from './stateless.js';

const LOOPBACK = '127.0.0.1';
const LOCAL_HOST = /^(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?$/i;
const MOST_SESSIONS = 256;
const FIRST_STATELESS = '2026-07-28';

/** Resolves with the address once it listens. Port 0 takes any free one. */
export async function serveHttp(toolbox: Toolbox, port: number, token: string | undefined): Promise<string> {
  const sessions = new LRUCache<string, StreamableHTTPServerTransport>({
    max: MOST_SESSIONS,
    dispose: (transport, _id, reason): void => void (reason === 'evict' && transport.close()),
  });

  const stateless = statelessHttp(toolbox);
  const handle = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const refusal = refuse(request, token);
    if (refusal) return send(response, ...refusal);
    const id = request.headers['mcp-session-id'];
    if (typeof id === 'string') {
      const transport = sessions.get(id);
      return transport
        ? transport.handleRequest(withDelivery(request, response), response)
        : send(response, 404, 'That session has ended. Initialize a new one.');
    }
    // Until this revision, the one request without a session was `initialize`.
    if (String(request.headers['mcp-protocol-version'] ?? '') >= FIRST_STATELESS || request.headers['mcp-method'])
      return stateless(request, response);
    const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (created): void => void sessions.set(created, transport),
      onsessionclosed: (closed): void => void sessions.delete(closed),
    });
    await connect(toolbox, transport);
    await transport.handleRequest(request, response);
  };

  const server = createServer((request, response) => {
    handle(request, response).catch((error) =>
      response.headersSent ? response.destroy() : send(response, 500, String(error)),
    );
  });
  await once(server.listen(port, LOOPBACK), 'listening');
  return `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/mcp`;
}

/** Tells a call if its answer cannot arrive. `auth` is the one thing that the SDK carries from a request to its handler. */
function withDelivery(request: IncomingMessage, response: ServerResponse): IncomingMessage {
  const dropped = new Promise((resolve) => response.on('close', () => response.writableFinished || resolve(undefined)));
  return Object.assign(request, { auth: { token: '', clientId: '', scopes: [], extra: { dropped } } });
}

/** A web page can make a browser call loopback, so both names that a browser sends must be local. */
function refuse({ headers, url }: IncomingMessage, token: string | undefined): [number, string] | undefined {
  if (!LOCAL_HOST.test(headers.host ?? '')) return [403, 'The Host header must name loopback.'];
  if (headers.origin !== undefined && !LOCAL_HOST.test(headers.origin.replace(/^https?:\/\//, '')))
    return [403, 'The Origin header must name loopback.'];
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  const offered = /^Bearer (.*)$/i.exec(headers.authorization ?? '')?.[1] ?? '';
  if (token !== undefined && !timingSafeEqual(digest(offered), digest(token)))
    return [401, 'Send the header "Authorization: Bearer <token>".'];
  return url?.split('?')[0] === '/mcp' ? undefined : [404, 'The MCP endpoint is /mcp.'];
}

function send(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, {
    'content-type': 'application/json',
    ...(status === 401 && { 'www-authenticate': 'Bearer' }),
  });
  response.end(JSON.stringify({ jsonrpc: '2.0', id: null, error: { code: -32000, message } }));
}
