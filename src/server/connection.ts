// One MCP connection: lists the tools and answers calls to them.

import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import {
  type CallToolRequest,
  CallToolRequestSchema,
  type CallToolResult,
  ListToolsRequestSchema,
  type ServerNotification,
} from '@modelcontextprotocol/sdk/types.js';
import manifest from '../../package.json' with { type: 'json' };
import type { Progress } from '../messages/remarks.js';
import { listing } from '../tools/catalogue.js';
import type { Result } from '../tools/fields.js';
import { failure } from '../tools/outcomes/index.js';
import { reply } from '../tools/reply.js';
import type { Toolbox } from '../tools/toolbox.js';
import { activityOf } from '../tools/wording/remarks.js';
import { addGuidance, instructions } from './guide.js';
import { Calls } from './pending.js';

export const VERSION = manifest.version;

const ROOTS_TIMEOUT_MS = 2000;
const PROGRESS_EVERY_MS = 200;

interface Extra {
  requestId: string | number;
  authInfo?: { extra?: { dropped?: unknown } };
  signal: AbortSignal;
  sendNotification: (notification: ServerNotification) => Promise<void>;
}

export class Connection {
  readonly mcp: McpServer;
  readonly #calls: Calls;
  readonly #inFlight = new Set<Promise<unknown>>();

  constructor(private readonly toolbox: Toolbox) {
    this.mcp = new McpServer(
      { name: 'rocq-quarry', version: VERSION },
      { instructions: instructions(toolbox.tools), capabilities: { tools: {} } },
    );
    const { server } = this.mcp;
    this.#calls = new Calls(toolbox, { id: randomUUID(), roots: () => this.#roots() });
    addGuidance(this.mcp);
    // The SDK's own tool registry would refuse the arguments that we forgive, and accept those that we refuse.
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: toolbox.tools.map(listing) }));
    server.setRequestHandler(CallToolRequestSchema, ({ params }, extra) => {
      const answer = this.#answer(params, extra).finally(() => this.#inFlight.delete(answer));
      this.#inFlight.add(answer);
      return answer;
    });
    server.onclose = (): void => this.#calls.abandon();
  }

  /** Resolves once no call is waiting for its answer. */
  async drained(): Promise<void> {
    while (this.#inFlight.size > 0) await Promise.allSettled(this.#inFlight);
  }

  async #answer(
    { name, arguments: raw = {}, _meta }: CallToolRequest['params'],
    extra: Extra,
  ): Promise<CallToolResult> {
    let whole: Result;
    let offset: number | undefined;
    try {
      const request = this.toolbox.request(name, raw);
      if ('offset' in request.tool.input) offset = (request.args.offset as number | undefined) ?? 0;
      const dropped = extra.authInfo?.extra?.dropped;
      const delivery = dropped instanceof Promise ? { id: extra.requestId, dropped } : undefined;
      const onProgress = progressReporter(_meta?.progressToken, extra);
      whole = await this.#calls.answer(request, { signal: extra.signal, onProgress, delivery });
    } catch (error) {
      whole = failure(error);
    }
    return toolResult(whole, offset);
  }

  /** A client that has no roots, or does not say, leaves only the workspace root. */
  async #roots(): Promise<string[]> {
    const { server } = this.mcp;
    if (!server.getClientCapabilities()?.roots) return [];
    const [answer] = await Promise.allSettled([server.listRoots(undefined, { timeout: ROOTS_TIMEOUT_MS })]);
    return answer.status === 'fulfilled' ? answer.value.roots.flatMap(({ uri }) => localFolder(uri) ?? []) : [];
  }
}

export function toolResult(whole: Result, offset?: number): CallToolResult {
  const { result, text } = reply(whole, offset);
  return { content: [{ type: 'text', text }], structuredContent: { ...result }, isError: result.status === 'error' };
}

/** A root on another host holds no file that this server can open. */
function localFolder(uri: string): string | undefined {
  try {
    return fileURLToPath(uri);
  } catch {
    return undefined;
  }
}

function progressReporter(
  progressToken: string | number | undefined,
  { sendNotification }: Extra,
): (progress: Progress) => void {
  let [count, sentAt] = [0, -Infinity];
  return (progress) => {
    const { line, done, total } = progress;
    if (progressToken === undefined || performance.now() - sentAt < PROGRESS_EVERY_MS) return;
    sentAt = performance.now();
    const detail = line ? ` at line ${line}` : total ? ` (${done} of ${total})` : '';
    // One call goes through phases of unknown length, and MCP's number must only rise, so it counts reports.
    void Promise.allSettled([
      sendNotification({
        method: 'notifications/progress',
        params: { progressToken, progress: ++count, message: activityOf(progress) + detail },
      }),
    ]);
  };
}
