// A program that outlives the server by a moment: when its input closes, as it does even after SIGKILL, it kills the
// process groups that it was told of, and removes the scratch folder, its claims and the litter of a write.
// It finishes a write to several files.

import { existsSync, rmSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { signalGroup, STOP_PATIENCE_MS } from '../process/child.js';
import type { Report } from '../process/child-registry.js';
import { lockFile, lockOf } from '../process/file-lock.js';
import { Intents } from '../process/intents.js';
import { Machine } from './machine.js';

const [pids, tidy] = [new Set<number>(), new Set<number>()];
const [paths, folders] = [new Set<string>(), new Set(process.argv.slice(2))];
for await (const line of createInterface({ input: process.stdin })) {
  const [event, subject] = JSON.parse(line) as Report;
  if (typeof subject === 'string') (event === 'writing' ? paths : folders).add(subject);
  else if (event === 'exited') for (const set of [pids, tidy]) set.delete(subject);
  else (event === 'spawnedTidy' ? tidy : pids).add(subject);
}
for (const pid of pids) signalGroup(pid, 'SIGKILL');
for (const pid of tidy) signalGroup(pid, 'SIGTERM');
if (tidy.size > 0) await sleep(STOP_PATIENCE_MS);
for (const pid of tidy) signalGroup(pid, 'SIGKILL');
for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });

// Taking a lock cleans up after its last holder. One that does not come at once is another server's, which has done so.
const unlock = async (path: string): Promise<void> => (await lockFile(path, AbortSignal.timeout(100)))();
await Promise.allSettled([...paths].filter((path) => existsSync(lockOf(path))).map(unlock));
const machine = new Machine();
await new Intents(machine.folder).finishAbandoned();
await machine.tidy();
