// Compares one root's latency with and without a runaway `vm_compute` in another. It needs two quiet cores.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { withServer, withTree } from '../lib/scratch.mjs';
import { median } from '../speed/measure.mjs';
import { Root } from './root.mjs';
import { RUNAWAY, SPIN } from './runaway.mjs';

/** The two conditions alternate, so that a drift in the machine's speed falls on both. */
const ROUNDS = 3;
const CALLS_PER_ROUND = 200;
const MOST_SLOWDOWN = 2;

export function isolation(prover) {
  return withTree({}, (folder) => withServer(folder, { prover }, (server) => compare(server, folder)));
}

async function compare(server, folder) {
  const [calm, wild] = ['calm', 'wild'].map((name) => new Root(join(folder, name)));
  for (const { file } of [calm, wild]) appendFileSync(file, `${SPIN}\nLemma open : True.\nProof.\nAdmitted.\n`);
  let serial = 0;
  const round = async () => {
    const times = [];
    while (times.length < CALLS_PER_ROUND) {
      const started = performance.now();
      const result = await server.call('try_step', {
        file: calm.file,
        name: 'open',
        tactic: `pose (x${serial++} := 0).`,
      });
      if (result.status !== 'ok') throw new Error(result.text);
      times.push(performance.now() - started);
    }
    return times;
  };

  const [usual, beside] = [[], []];
  await round();
  for (let count = 0; count < ROUNDS; count++) {
    usual.push(...(await round()));
    beside.push(...(await duringRunaway(server, wild, round)));
  }
  const ratio = median(beside) / median(usual);
  return [
    {
      holds: ratio <= MOST_SLOWDOWN,
      text: `median try_step ${median(usual).toFixed(2)} ms alone, ${median(beside).toFixed(2)} ms beside a runaway: ${ratio.toFixed(2)} times (${usual.length} calls each)`,
    },
  ];
}

async function duringRunaway(server, { file, folder }, measure) {
  const controller = new AbortController();
  let [running, ended] = [false, false];
  const options = {
    signal: controller.signal,
    onprogress: ({ message }) => (running ||= message.includes('vm_compute')),
  };
  const runaway = server.call('try_step', { file, name: 'open', tactic: RUNAWAY, timeout_ms: 600_000 }, options);
  void Promise.allSettled([runaway]).then(() => (ended = true));
  while (!running && !ended) await sleep(20);
  const measured = await measure();
  if (ended) throw new Error(`The runaway ended before the measurement did: ${(await runaway).text}`);
  controller.abort();
  await server.call('restart_project', { project: folder, stop: true });
  return measured;
}
