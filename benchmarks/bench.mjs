// `npm run bench`: times the server through a real MCP client, and prints each figure against its baseline.
// It exits 1 if any figure misses its target.
import { writeFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { provers } from '../scripts/lib/provers.mjs';
import { growth } from './speed/growth.mjs';
import { admits, finMaps, project, ranalysis } from './speed/large.mjs';
import { scale, startUp } from './speed/scale.mjs';
import { sharing } from './speed/sharing.mjs';
import { upstream } from './speed/upstream.mjs';
import { builtBefore, interfaces, lanes } from './speed/waiting.mjs';
import { manyImports, peerCalls, warmCalls } from './speed/warm.mjs';

const PARTS = {
  warm: warmCalls,
  imports: manyImports,
  ranalysis,
  'fin-maps': finMaps,
  project,
  sharing,
  interfaces,
  ...upstream,
  lanes,
  'built-before': builtBefore,
  admits,
  start: startUp,
  scale,
  growth,
};

const { values } = parseArgs({
  options: {
    prover: { type: 'string', default: '' },
    only: {
      type: 'string',
      default: Object.keys(PARTS)
        .filter((part) => part !== 'upstream-compcert' || process.env.COMPCERT)
        .join(),
    },
    rounds: { type: 'string', default: '3' },
    peer: { type: 'string' },
    json: { type: 'string' },
  },
});
const parts = values.only.split(',');
const unknown = parts.find((part) => !(part in PARTS));
if (unknown) throw new Error(`There is no part "${unknown}". Choose from: ${Object.keys(PARTS).join(', ')}.`);
if (provers(values.prover).length === 0) throw new Error(`No installed prover matches "${values.prover}".`);

const round = (value) => Number(value.toPrecision(3)).toLocaleString('en');
const results = {};
console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}`);
for (const prover of provers(values.prover)) {
  console.log(`\n${prover.name}\n`);
  if (values.peer) {
    for (const [work, ms] of Object.entries(await peerCalls(prover, values.peer.split(/\s+/))))
      console.log(`peer, ${work}: ${round(ms)} ms`);
    continue;
  }
  console.log('| Work | Measured | Against | Ratio | Target | |\n|---|---|---|---|---|---|');
  for (const part of parts) {
    for (const row of await PARTS[part](prover, Number(values.rounds))) {
      const { work, ours, against, baseline, target, unit } = row;
      const ratio = ours / baseline;
      const met = ratio <= target;
      if (!met) process.exitCode = 1;
      (results[prover.name] ??= []).push(row);
      console.log(
        `| ${work} | ${round(ours)} ${unit} | ${against}: ${round(baseline)} ${unit} | ${ratio.toPrecision(2)} | ${target} | ${met ? 'met' : 'missed'} |`,
      );
    }
  }
}
if (values.json) writeFileSync(values.json, JSON.stringify(results, undefined, 2));
