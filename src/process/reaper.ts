// A program that outlives the server by a moment: when its input closes, as it does even after SIGKILL, it kills the
// process groups that it was told of and removes the scratch folder.

import { rmSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { signalGroup } from './child.js';

const pids = new Set<number>();
for await (const line of createInterface({ input: process.stdin })) {
  pids[line.startsWith('+') ? 'add' : 'delete'](Number(line.slice(1)));
}
for (const pid of pids) signalGroup(pid, 'SIGKILL');
const [scratch] = process.argv.slice(2);
if (scratch) rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
