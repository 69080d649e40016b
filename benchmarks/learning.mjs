// How long a warm try_step takes before and while the server learns from a file's imports.
// Usage: learning.mjs [--prover TEXT]
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { provers } from '../scripts/lib/provers.mjs';
import { withServer, withTree } from './lib/scratch.mjs';

const TEXT = 'From stdpp Require Import gmap.\nLemma t (l : list nat) : reverse (reverse l) = l.\nProof.\nAdmitted.\n';
const [CALLS, PAUSE_MS] = [600, 25];
const { values } = parseArgs({ options: { prover: { type: 'string', default: '8.20.1-rocq-lsp' } } });

await withTree({ 'T.v': TEXT }, (root) =>
  withServer(root, { prover: provers(values.prover)[0] }, async ({ call }) => {
    const proof = { file: 'T.v', name: 't' };
    let serial = 0;
    async function measure(label) {
      const times = [];
      while (times.length < CALLS) {
        const started = performance.now();
        await call('try_step', { ...proof, tactic: `pose (x${serial++} := l).` });
        times.push(performance.now() - started);
        await sleep(PAUSE_MS);
      }
      times.sort((a, b) => a - b);
      console.log(`| ${label} | ${[0.5, 0.95, 0.99].map((share) => times[share * CALLS].toFixed(1)).join(' | ')} |`);
    }
    async function expectLearning() {
      const { text } = await call('close_admits', { ...proof, search_ms: 1, tactics: ['fail'], dry_run: true });
      if (!text.includes('Still learning')) throw new Error(`It is not learning: ${text}`);
    }

    await call('focus_proof', proof);
    console.log('| try_step, ms | Median | 95% | 99% |\n|---|---|---|---|');
    await measure('idle');
    await expectLearning();
    await measure('while learning');
    await expectLearning();
  }),
);
