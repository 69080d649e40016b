// The one wrapper around every tool: finds it, reads its arguments, runs it, and turns whatever happens into a result.

import { Fault } from '../messages/fault.js';
import type { Outcome } from '../messages/outcome.js';
import { ABOUT_AN_EDIT } from '../messages/remarks.js';
import type { Printing } from '../messages/request.js';
import type { Settings } from '../messages/settings.js';
import { nearest } from '../syntax/names.js';
import type { Call, Caller, Services, Validity } from '../workspace/index.js';
import { readArguments } from './arguments.js';
import { offeredTools, TOOLS } from './catalogue.js';
import type { Result } from './fields.js';
import { failure, present } from './outcomes/index.js';
import { edits, type Tool, type Workspace, writesNothing } from './tool.js';
import { explain } from './wording/problems.js';
import { noticeOf } from './wording/remarks.js';

export type { Caller, Client } from '../workspace/index.js';

type Core = { workspace: typeof import('../workspace/index.js'); services: Services };
type Action = (call: Call, ...rest: never[]) => unknown;

export interface Request {
  tool: Tool;
  args: Record<string, unknown>;
  /** It asks that the same call, which is running, be stopped. */
  cancel: boolean;
}

export interface Running {
  result: Promise<Result>;
  written: () => boolean;
  validity: () => Validity;
  followsEdits: () => boolean;
  /** Has a job end with what it has done. False for any other call. */
  stop: () => boolean;
  soFar: () => Outcome | undefined;
  /** Its result is on the way to the client. */
  answered: () => void;
  /** For an edit whose result is outdated: how things stand now. */
  recheck: (caller: Caller, outdated: Result) => Running;
}

export class Toolbox {
  readonly tools: Tool[];
  #core?: Promise<Core>;

  constructor(readonly settings: Settings) {
    this.tools = offeredTools(settings);
  }

  /** Throws the fault that says what is wrong with the call. */
  request(name: string, raw: Record<string, unknown>): Request {
    const tool = this.tools.find((each) => each.name === name);
    if (tool) {
      const { cancel, ...args } = readArguments(tool, raw);
      return { tool, args, cancel: cancel === true };
    }
    const withheld = TOOLS.find((each) => each.name === name);
    if (withheld && edits(withheld) && this.settings.readOnly)
      throw new Fault('read_only', `${name} edits files, and the server runs with --read-only.`);
    if (withheld) throw new Fault('invalid_argument', `${name} is not among the tools chosen with --tools.`);
    const offered = this.tools.map((each) => each.name);
    const near = nearest(name, offered, 3);
    const advice = near.length > 0 ? `The nearest are: ${near.join(', ')}` : `The tools are: ${offered.join(', ')}`;
    throw new Fault('invalid_argument', `There is no tool ${name}. ${advice}.`);
  }

  start(request: Request, caller: Caller): Running {
    return this.#run(request, caller, (call, workspace) => runTool(request, call, workspace));
  }

  #run(
    request: Request,
    caller: Caller,
    work: (call: Call, workspace: Core['workspace']) => Promise<Outcome>,
  ): Running {
    let started: { call: Call; workspace: Core['workspace'] } | undefined;
    const result = this.core().then(({ workspace, services }) => {
      const {
        timeout_ms: timeoutMs,
        past_broken: pastBroken,
        printing,
      } = request.args as {
        timeout_ms?: number;
        past_broken?: boolean;
        printing?: Printing[];
      };
      const call = new workspace.Call(services, caller, { timeoutMs, pastBroken, printing });
      started = { call, workspace };
      return perform(request.tool, call, workspace, () => work(call, workspace));
    }, failure);
    return {
      result,
      written: () => Boolean(started?.call.changes.length),
      followsEdits: () => started?.call.followsEdits ?? false,
      stop: () => (started?.call.job?.stop('cancel'), !!started?.call.job),
      soFar: () => started?.call.job?.soFar?.(),
      answered: () => started?.workspace.noteAnswered(started.call),
      validity: () => started?.workspace.validityOf(started.call) ?? 'current',
      recheck: (next, { reopened }) =>
        this.#run(request, next, async (call, workspace) => ({
          ...(await workspace.recheck(call, started?.call ?? call, () => runTool(request, call, workspace))),
          reopened,
        })),
    };
  }

  /** Loaded on first use, so that the server lists its tools before it has started anything. */
  core(): Promise<Core> {
    return (this.#core ??= import('../workspace/index.js').then((workspace) => ({
      workspace,
      services: new workspace.Services(this.settings, { explain, noticeOf }),
    })));
  }

  async close(): Promise<void> {
    const [core] = await Promise.allSettled([this.#core]);
    if (core.status === 'fulfilled') await core.value?.services.close();
  }
}

function runTool({ tool, args }: Request, call: Call, { actions }: Core['workspace']): Promise<Outcome> {
  const bound = Object.entries(actions).map(([name, action]) => [name, (action as Action).bind(undefined, call)]);
  return tool.run(args, Object.fromEntries(bound) as Workspace);
}

/** Always a result, never an exception. */
async function perform(
  tool: Tool,
  call: Call,
  { endFinishedClaims, finishAbandoned, noteNamed, noteShown, renewingClaims, reopenedBy }: Core['workspace'],
  work: () => Promise<Outcome>,
): Promise<Result> {
  const started = performance.now();
  const { log, clients, settings } = call.services;
  let result: Result;
  try {
    if (settings.readOnly || !writesNothing(tool, settings)) await finishAbandoned(call);
    const outcome = (call.outcome = await renewingClaims(call, work));
    noteShown(call, outcome);
    noteNamed(call, outcome);
    call.notices.push(...(outcome.notices ?? []));
    if (!tool.buildsNothing) await endFinishedClaims(call);
    result = { ...tool.unlessSaid, ...present(outcome) };
  } catch (error) {
    const [change] = call.changes;
    const reopened = change && tool.output.includes('reopened') ? reopenedBy(call.changes) : undefined;
    result = { ...failure(error, !!change && !call.job), reopened };
  }
  const { status, error } = result;
  const entry = {
    tool: tool.name,
    root: call.root,
    duration_ms: Math.round(performance.now() - started),
    status,
    code: error?.code,
  };
  if (error?.code === 'internal') log.error(entry, result.summary);
  else log.info(entry, 'call');
  // Nobody reads the result of a cancelled call, so the news waits for the next.
  const news = call.caller.signal.aborted ? [] : clients.news(call.caller.client);
  const own = call.notices.filter(({ kind }) => !error || call.changes[0] || !ABOUT_AN_EDIT.has(kind));
  const notices = [...new Set([...news, ...own].map(noticeOf))];
  const written = edits(tool) ? call.changes.length > 0 : undefined;
  return { ...result, written, notices: notices.length > 0 ? notices : undefined };
}
