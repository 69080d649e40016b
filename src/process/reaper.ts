// A program that outlives the server by a moment: when its input closes, as it does even after SIGKILL, it kills the
// process groups that it was told of, and removes the scratch folder, its claims and whatever a write has left half done.

import { existsSync, rmSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { signalGroup } from './child.js';
import { lockFile, lockOf } from './file-lock.js';
import { Machine } from './machine.js';

export type Report = ['spawned' | 'exited', number] | ['writing', string];

const [pids, paths] = [new Set<number>(), new Set<string>()];
for await (const line of createInterface({ input: process.stdin })) {
  const [event, subject] = JSON.parse(line) as Report;
  if (event === 'writing') paths.add(subject);
  else pids[event === 'spawned' ? 'add' : 'delete'](subject);
}
for (const pid of pids) signalGroup(pid, 'SIGKILL');
const [scratch] = process.argv.slice(2);
if (scratch) rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });

// Taking a lock cleans up after its last holder. One that does not come at once is another server's, which has done so.
const unlock = async (path: string): Promise<void> => (await lockFile(path, AbortSignal.timeout(100)))();
await Promise.allSettled([...paths].filter((path) => existsSync(lockOf(path))).map(unlock));
await new Machine().tidy();
