// One client's dealings with the tools, in whichever revision of MCP they arrive.

import { randomUUID } from 'node:crypto';
import type { CallToolRequest, CallToolResult, ProgressNotification, Tool } from '@modelcontextprotocol/sdk/types.js';
import manifest from '../../package.json' with { type: 'json' };
import type { Progress } from '../messages/remarks.js';
import type { Settings } from '../messages/settings.js';
import { listing } from '../tools/catalogue.js';
import type { Result } from '../tools/fields.js';
import { failure } from '../tools/outcomes/index.js';
import { fromRoot, heading, render } from '../tools/render.js';
import { type Reply, reply } from '../tools/reply.js';
import type { Client, Toolbox } from '../tools/toolbox.js';
import { activityOf } from '../tools/wording/remarks.js';
import { instructions } from './guide.js';
import { ImportWarnings } from './import-warnings.js';
import { Calls, type Exchange } from './pending.js';

export const IDENTITY = { name: 'rocq-quarry', version: manifest.version };
const PROGRESS_EVERY_MS = 200;

export interface Channel extends Pick<Exchange, 'signal' | 'delivery'> {
  notify: (notification: ProgressNotification) => Promise<void>;
}

export class Session {
  readonly #calls: Calls;
  readonly #warnings = new ImportWarnings();
  readonly #inFlight = new Set<Promise<unknown>>();

  constructor(
    private readonly toolbox: Toolbox,
    client: Partial<Omit<Client, 'id'>> = {},
  ) {
    this.#calls = new Calls(toolbox, { id: randomUUID(), roots: () => Promise.resolve([]), ...client });
  }

  /** What a server for it says of itself. */
  get options(): { instructions: string; capabilities: { tools: object } } {
    return { instructions: instructions(this.toolbox.tools), capabilities: { tools: {} } };
  }

  list(): { tools: Tool[] } {
    const { tools, settings } = this.toolbox;
    return { tools: tools.map((tool) => listing(tool, settings)) };
  }

  call(params: CallToolRequest['params'], channel: Channel): Promise<CallToolResult> {
    const answer = this.#answer(params, channel).finally(() => this.#inFlight.delete(answer));
    this.#inFlight.add(answer);
    return answer;
  }

  /** Resolves once no call is waiting for its answer. */
  async drained(): Promise<void> {
    while (this.#inFlight.size > 0) await Promise.allSettled(this.#inFlight);
  }

  end(): void {
    this.#calls.abandon();
  }

  async #answer(
    { name, arguments: raw = {}, _meta }: CallToolRequest['params'],
    { notify, ...exchange }: Channel,
  ): Promise<CallToolResult> {
    let whole: Result;
    let offset: number | undefined;
    try {
      const request = this.toolbox.request(name, raw);
      if ('offset' in request.tool.input) offset = (request.args.offset as number | undefined) ?? 0;
      whole = await this.#calls.answer(request, {
        ...exchange,
        onProgress: progressReporter(_meta?.progressToken, notify),
      });
    } catch (error) {
      whole = failure(error);
    }
    const { replies, workspaceRoot } = this.toolbox.settings;
    const { result, text } = this.#reply(whole, offset);
    return toolResult({ result, text: fromRoot(text, workspaceRoot) }, replies);
  }

  /** Programs that get both forms rely on every warning being in the fields. */
  #reply(whole: Result, offset: number | undefined): Reply {
    const news = (result: Result): Result => this.#warnings.withoutRepeats(result, !!offset);
    const { replies } = this.toolbox.settings;
    if (replies !== 'both') return reply(news(whole), offset, replies === 'text');
    const full = reply(whole, offset);
    // The fields of an edit fill a reply long before its text does, and there is no next page to keep in step.
    if (full.result.omitted && offset === undefined) return { ...full, text: reply(news(whole), offset, true).text };
    const told = news(full.result);
    return told === full.result ? full : { ...full, text: render(told) };
  }
}

export function toolResult({ result, text }: Reply, replies: Settings['replies']): CallToolResult {
  return {
    // Some clients show nothing but the text of an error.
    content: [{ type: 'text', text: replies === 'fields' ? heading(result) : text }],
    ...(replies !== 'text' && { structuredContent: { ...result } }),
    isError: result.status === 'error',
  };
}

function progressReporter(
  progressToken: string | number | undefined,
  notify: Channel['notify'],
): (progress: Progress) => void {
  let [count, sentAt] = [0, -Infinity];
  return (progress) => {
    const { line, done, total } = progress;
    if (progressToken === undefined || performance.now() - sentAt < PROGRESS_EVERY_MS) return;
    sentAt = performance.now();
    const detail = line ? ` at line ${line}` : total ? ` (${done} of ${total})` : '';
    // One call goes through phases of unknown length, and MCP's number must only rise, so it counts reports.
    void Promise.allSettled([
      notify({
        method: 'notifications/progress',
        params: { progressToken, progress: ++count, message: activityOf(progress) + detail },
      }),
    ]);
  };
}
