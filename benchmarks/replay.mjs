// Counts the calls and reply bytes of the recorded proofs. This is a replay, not a model's run.
// Usage: node benchmarks/replay.mjs [--prover NAME] [--write], where --write refreshes benchmarks/complete.
import { copyFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { REPOSITORY, startServer } from '../scripts/lib/client.mjs';
import { provers } from '../scripts/lib/provers.mjs';
import { confirm, readScript, replay } from '../scripts/lib/replay.mjs';
import { withTree } from './lib/scratch.mjs';

const RECORDINGS = [
  { path: 'examples/dep_vec.json' },
  { path: 'benchmarks/incomplete/pcf_ref.json', complete: 'benchmarks/complete/pcf_ref.v' },
];

const { values: options } = parseArgs({ options: { prover: { type: 'string' }, write: { type: 'boolean' } } });

async function measure(prover, { path, complete }, folder) {
  const script = readScript(path);
  copyFileSync(join(REPOSITORY, dirname(path), script.file), join(folder, script.file));
  const server = await startServer(folder, { prover });
  const start = performance.now();
  const exchanges = await replay(server, script).finally(server.close);
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  confirm(prover, folder, script);
  if (options.write && complete) copyFileSync(join(folder, script.file), join(REPOSITORY, complete));
  const bytes = (form) => exchanges.reduce((sum, { reply }) => sum + Buffer.byteLength(form(reply)), 0);
  const sizes = [bytes((reply) => reply.text), bytes(JSON.stringify)];
  return [prover.name, script.file, script.theorems.length, exchanges.length, ...sizes, seconds];
}

const printRow = (cells) => console.log(`| ${cells.join(' | ')} |`);

const chosen = provers(options.prover);
if (chosen.length === 0) throw new Error('No such prover is installed.');
console.log("This is a replay of recorded calls, not a model's run: it has no wrong turns. coqc confirms each row.\n");
const columns = ['Prover', 'File', 'Proofs', 'Calls', 'Reply bytes (text)', 'Reply bytes (structured)', 'Seconds'];
printRow(columns);
printRow(columns.map(() => '---'));
for (const prover of chosen) {
  for (const recording of RECORDINGS) {
    printRow(await withTree({}, (folder) => measure(prover, recording, folder)));
  }
}
