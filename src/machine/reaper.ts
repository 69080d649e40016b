// A program that outlives the server by a moment: when its input closes, as it does even after SIGKILL, it kills the
// process groups that it was told of, and removes the scratch folder, its claims and the litter of a write.
// It finishes that server's write to several files. At its start it cleans up for any reaper that was killed.

import { existsSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { finishRecord } from '../files/intents.js';
import { clearAbandonedScratch } from '../process/abandoned-scratch.js';
import { signalGroup, STOP_PATIENCE_MS } from '../process/child.js';
import type { Report } from '../process/child-registry.js';
import { lockFiles, lockOf } from '../process/file-lock.js';
import { Machine } from './machine.js';

await Promise.allSettled([clearAbandonedScratch(realpathSync(tmpdir()))]);

const [pids, tidy] = [new Set<number>(), new Set<number>()];
const named = { writing: new Set<string>(), scratch: new Set(process.argv.slice(2)), record: new Set<string>() };
for await (const line of createInterface({ input: process.stdin })) {
  const [event, subject] = JSON.parse(line) as Report;
  if (typeof subject === 'string') named[event as keyof typeof named].add(subject);
  else if (event === 'exited') for (const set of [pids, tidy]) set.delete(subject);
  else (event === 'spawnedTidy' ? tidy : pids).add(subject);
}
for (const pid of pids) signalGroup(pid, 'SIGKILL');
for (const pid of tidy) signalGroup(pid, 'SIGTERM');
if (tidy.size > 0) await sleep(STOP_PATIENCE_MS);
for (const pid of tidy) signalGroup(pid, 'SIGKILL');
for (const folder of named.scratch) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });

// Taking a lock cleans up after its last holder. One that does not come at once is another server's, which has done so.
const unlock = async (path: string): Promise<void> => (await lockFiles([path], AbortSignal.timeout(100)))();
await Promise.allSettled([...named.writing].filter((path) => existsSync(lockOf(path))).map(unlock));
await Promise.allSettled([...named.record].filter(existsSync).map((record) => finishRecord(record)));
await new Machine().tidy();
