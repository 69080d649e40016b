// One tool call, from its start to its result.

import { Graph } from '../build/graph.js';
import type { BuildOptions } from '../build/build.js';
import { read } from '../files/access.js';
import { isFault } from '../messages/fault.js';
import { failure, type Progress, type Result } from '../messages/result.js';
import { Evidence } from '../project/evidence.js';
import type { Bytes } from '../syntax/source.js';
import type { Services } from './services.js';

export interface Client {
  id: string;
  /** The client's MCP roots, as folders. */
  roots: () => Promise<string[]>;
}

export interface Caller {
  client: Client;
  signal: AbortSignal;
  progress: (progress: Progress) => void;
}

const MOST_INTERRUPTIONS = 12;

export class Call {
  written = false;
  root?: string;
  /** What the result rests on, for a caller who collects it later. */
  evidence = new Evidence();
  timeoutMs?: number;
  readonly #notices: string[] = [];

  constructor(
    readonly services: Services,
    readonly caller: Caller,
  ) {
    services.memory.meet(caller.client);
  }

  get buildOptions(): BuildOptions {
    return { ...this.caller, dryRun: !this.services.settings.build };
  }

  notify(notice: string): void {
    this.#notices.push(notice);
  }

  file(spelling: string): Promise<string> {
    return this.services.access.file(spelling, this.caller.client.roots);
  }

  folder(spelling = '.'): Promise<string> {
    return this.services.access.folder(spelling, this.caller.client.roots);
  }

  read(file: string): Bytes {
    const bytes = read(file);
    this.evidence.note(file, () => isStill(file, bytes));
    return bytes;
  }

  graph(): Graph {
    return new Graph(this.services, this.evidence);
  }

  /** Starts the work again, from the disk, whenever a restart or someone else's edit gets in its way. */
  async retryOnChange<T>(work: () => Promise<T>): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      this.caller.signal.throwIfAborted();
      try {
        return await work();
      } catch (error) {
        if (attempt === MOST_INTERRUPTIONS || !(isFault(error, 'interrupted') || isFault(error, 'file_changed')))
          throw error;
        this.evidence = new Evidence();
      }
    }
  }

  /** Always a result, never an exception. */
  async perform(tool: string, edits: boolean, work: () => Promise<Result>): Promise<Result> {
    const started = performance.now();
    const result = await work().catch(failure);
    const { log, memory } = this.services;
    const entry = {
      tool,
      root: this.root,
      duration_ms: Math.round(performance.now() - started),
      status: result.status,
      code: result.error?.code,
    };
    if (result.error?.code === 'internal') log.error(entry, result.summary);
    else log.info(entry, 'call');
    // Nobody reads the result of a cancelled call, so the news waits for the next.
    const news = this.caller.signal.aborted ? [] : memory.news(this.caller.client);
    const notices = [...new Set([...news, ...this.#notices, ...(result.notices ?? [])])];
    return { ...result, written: edits ? this.written : undefined, notices: notices.length > 0 ? notices : undefined };
  }
}

function isStill(file: string, bytes: Bytes): boolean {
  try {
    return read(file) === bytes;
  } catch {
    return false;
  }
}
