// The entry point of a root's worker thread: takes tasks, keeps each file's in order, and reports events.

import { parentPort, workerData } from 'node:worker_threads';
import { LRUCache } from 'lru-cache';
import type { Digests } from '../src/automation/search/knowledge.js';
import { FileSession } from '../src/engine/file-session.js';
import { Replayer } from '../src/engine/replayer.js';
import { Fault } from '../src/messages/fault.js';
import { remember } from '../src/messages/remember.js';
import { type Reply, type Request, sessionOf, type Task, type WorkerEvent } from '../src/messages/request.js';
import { perform } from '../src/operations/index.js';
import { ProverPool } from '../src/prover/pool.js';

const MOST_SESSIONS = 32;
const MOST_THEOREMS = 40_000;
const HEARTBEAT_MS = 250;

const { scratch } = workerData as { scratch: string };
const post = (event: WorkerEvent): void => parentPort?.postMessage(event);

const pool = new ProverPool({
  scratch,
  registry: { spawned: (pid) => post({ kind: 'spawned', pid }), exited: (pid) => post({ kind: 'exited', pid }) },
});
/** Least recently used first. */
const overruns = new LRUCache<string, Set<string>>({ max: MOST_SESSIONS });
const sessions = new Map<string, FileSession>();
const jobs = new Map<number, { controller: AbortController; replayer: Replayer }>();
const digests: Digests = new LRUCache({ maxSize: MOST_THEOREMS, sizeCalculation: (theorems) => theorems.length + 1 });
let heartbeat: NodeJS.Timeout | undefined;

export default async function handle(task: Task): Promise<Reply | void> {
  switch (task.kind) {
    case 'serve':
      return serve(task.request);
    case 'cancel':
      return jobs.get(task.id)?.controller.abort();
    case 'evict':
      return pool.evict(task.pid, task.excessive ? 'memory' : 'stopped');
    case 'stop':
      for (const { controller } of jobs.values()) controller.abort();
      return pool.close();
  }
}

/** The supervisor sends one request at a time for a session. */
async function serve(request: Request): Promise<Reply> {
  const { id, file, environment, extraLibraries, fileTimeoutMs } = request;
  const key = sessionOf(request);
  const session = sessions.get(key) ?? (environment && new FileSession(file, environment));
  if (!session) return { needsEnvironment: true };
  sessions.delete(key);
  sessions.set(key, session);
  for (const oldest of [...sessions.keys()].slice(0, -MOST_SESSIONS)) sessions.delete(oldest);
  session.enter(environment ?? session.environment, extraLibraries);

  const controller = new AbortController();
  const crashed = (cause: string): void => post({ kind: 'crashed', cause });
  const replayer = new Replayer(session, pool, {
    extraLibraries,
    fileTimeoutMs,
    overruns: request.build ? remember(overruns, `${request.build} ${file}`, () => new Set()) : undefined,
    trust: request.trust,
    proverNumber: request.isApart ? -1 : 0,
    signal: controller.signal,
    crashed,
  });
  jobs.set(id, { controller, replayer });
  heartbeat ??= setInterval(beat, HEARTBEAT_MS);
  try {
    return await perform(session, replayer, request, digests);
  } catch (error) {
    const { code, reason } = Fault.from(error);
    return { code, reason };
  } finally {
    jobs.delete(id);
  }
}

function beat(): void {
  const running = [...jobs].map(([id, { replayer }]) => ({
    id,
    progress: { kind: 'running', ...replayer.describeRunning() } as const,
  }));
  post({ kind: 'heartbeat', running });
  if (jobs.size === 0) heartbeat = void clearInterval(heartbeat);
}
