// The one wrapper around every tool: finds it, reads its arguments, runs it, and turns whatever happens into a result.

import { Fault } from '../messages/fault.js';
import { failure, type Result } from '../messages/result.js';
import type { Settings } from '../messages/settings.js';
import { nearest } from '../syntax/names.js';
import type { Call, Caller, Services } from '../workspace/index.js';
import { readArguments } from './arguments.js';
import { offeredTools, TOOLS } from './catalogue.js';
import { edits, type Tool, type Workspace } from './tool.js';

export type { Caller, Client } from '../workspace/index.js';

export interface Request {
  tool: Tool;
  args: Record<string, unknown>;
}

export interface Running {
  result: Promise<Result>;
  written: () => boolean;
  /** Whether all that the result rests on is still as it was. */
  current: () => boolean;
}

export class Toolbox {
  readonly tools: Tool[];
  #core?: Promise<{ workspace: Workspace; services: Services }>;

  constructor(readonly settings: Settings) {
    this.tools = offeredTools(settings);
  }

  /** Throws the fault that says what is wrong with the call. */
  request(name: string, raw: Record<string, unknown>): Request {
    const tool = this.tools.find((each) => each.name === name);
    if (tool) return { tool, args: readArguments(tool, raw) };
    const withheld = TOOLS.find((each) => each.name === name);
    if (withheld && edits(withheld) && this.settings.readOnly)
      throw new Fault('read_only', `${name} edits files, and the server runs with --read-only.`);
    if (withheld) throw new Fault('invalid_argument', `${name} is not among the tools chosen with --tools.`);
    const offered = this.tools.map((each) => each.name);
    const near = nearest(name, offered, 3);
    const advice = near.length > 0 ? `The nearest are: ${near.join(', ')}` : `The tools are: ${offered.join(', ')}`;
    throw new Fault('invalid_argument', `There is no tool ${name}. ${advice}.`);
  }

  start({ tool, args }: Request, caller: Caller): Running {
    let call: Call | undefined;
    const result = this.core().then(({ workspace, services }) => {
      const started = (call = new workspace.Call(services, caller));
      started.timeoutMs = args.timeout_ms as number | undefined;
      return started.perform(tool.name, edits(tool), async () => tool.run(args, started, workspace));
    }, failure);
    return { result, written: () => call?.written ?? false, current: () => call?.evidence.holds() ?? true };
  }

  /** Loaded on first use, so that the server lists its tools before it has started anything. */
  core(): Promise<{ workspace: Workspace; services: Services }> {
    return (this.#core ??= import('../workspace/index.js').then((workspace) => ({
      workspace,
      services: new workspace.Services(this.settings),
    })));
  }

  async close(): Promise<void> {
    const [core] = await Promise.allSettled([this.#core]);
    if (core.status === 'fulfilled') await core.value?.services.close();
  }
}
