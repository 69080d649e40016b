// Runs the server under load and faults, and exits 1 if it breaks a promise. docs/measurements.md gives the method.
import { parseArgs } from 'node:util';
import { provers } from '../scripts/lib/provers.mjs';
import { crowd } from './soak/crowd.mjs';
import { endurance } from './soak/endurance.mjs';
import { isolation } from './soak/isolation.mjs';
import { reshaping } from './soak/reshaping.mjs';

const SIZES = {
  seed: 1,
  calls: 10_000,
  callers: 16,
  roots: 32,
  faults: 240,
  burst: 125,
  budget: 2048,
  steps: 2000,
  reshapings: 400,
  disk: 16,
  minutes: 30,
};
const PARTS = { endurance, isolation, crowd, reshaping };

const { values } = parseArgs({
  options: Object.fromEntries(['prover', 'only', ...Object.keys(SIZES)].map((name) => [name, { type: 'string' }])),
});
const sizes = Object.fromEntries(Object.entries(SIZES).map(([name, usual]) => [name, Number(values[name] ?? usual)]));
const chosen = provers(values.prover);
const parts = Object.entries(PARTS).filter(([name]) => name === (values.only ?? name));

for (const [name, size] of Object.entries(sizes)) if (!(size > 0)) refuse(`--${name} must be a number above 0.`);
if (chosen.length === 0) refuse(`No installed prover matches "${values.prover ?? ''}".`);
if (parts.length === 0) refuse(`--only takes ${Object.keys(PARTS).join(', ')}.`);
if (process.platform !== 'linux') refuse('The soak reads /proc, so it needs Linux.');

for (const prover of chosen) {
  for (const [name, part] of parts) {
    console.log(`\n${name} on ${prover.name}, seed ${sizes.seed}`);
    for (const { holds, text } of await part(prover, sizes, (line) => console.log(`      ${line}`))) {
      console.log(`${holds === undefined ? '    ' : holds ? 'ok  ' : 'MISS'}  ${text}`);
      if (holds === false) process.exitCode = 1;
    }
  }
}

function refuse(reason) {
  console.error(reason);
  process.exit(2);
}
