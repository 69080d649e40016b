// Compares the goals of real proofs, reached by skipping earlier proofs, with their goals once the whole file has run.
import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { Document } from '../dist/modules/src/syntax/document.js';
import { titleOf } from '../dist/modules/src/syntax/names.js';
import { fromBuffer } from '../dist/modules/src/syntax/source.js';
import { positionOf, proofsPerFile, runComparison, withCopy } from './lib/comparison.mjs';
import { sample, seeded } from './lib/corpus.mjs';

/** The first sentence of the script, a seeded one, and the last. */
function placesIn({ body }, random) {
  const sentences = new Set([body[0], ...sample(body, random, 1), body.at(-1)]);
  return [...sentences].map(positionOf);
}

async function goalsAt(call, positions) {
  const replies = [];
  for (const position of positions) replies.push(await call('open_goals', { position, mode: 'Prev' }));
  return replies;
}

function difference(cold, whole) {
  if (whole.checked !== 'prefix') return `after check_file, the reply says checked: ${whole.checked}\n${whole.text}`;
  const seen = ({ status, summary, goals }) => ({ status, summary, goals });
  return !isDeepStrictEqual(seen(cold), seen(whole)) && `\nskipping: ${cold.text}\nnot skipping: ${whole.text}`;
}

/** Takes up to `wanted` proofs that the server does reach by skipping, and says how many there were. */
async function compareFile({ server, source, wanted, random, tally }) {
  const { proofs } = new Document(fromBuffer(readFileSync(source.path)));
  const candidates = proofs.slice(1).filter(({ body }) => body.length > 0);
  // In file order, and never as far as a `Qed`, no visit leaves a finished proof for the next one to reuse.
  const chosen = sample(candidates, random, wanted).sort((a, b) => a.statement.start - b.statement.start);
  if (chosen.length === 0) return 0;
  return withCopy(server, source, undefined, async ({ call }) => {
    const visits = [];
    for (const proof of chosen) {
      const positions = placesIn(proof, random);
      const cold = await goalsAt(call, positions);
      if (cold.some(({ checked }) => checked !== 'prefix')) visits.push({ proof, positions, cold });
      else tally.add(`${server.prover}: proofs passed over, with nothing to skip before them`);
    }
    if (visits.length === 0) return 0;
    if ((await call('check_file')).status !== 'ok') {
      tally.add(`${server.prover}: files passed over, whose copy does not check`);
      return 0;
    }
    // Backwards, because coqidetop forgets what follows the state that it returns to.
    for (const { proof, positions, cold } of visits.toReversed()) {
      const whole = await goalsAt(call, positions);
      const complaint = cold.map((reply, index) => difference(reply, whole[index])).find(Boolean);
      tally.check(
        `${server.prover}: proofs with the same goals either way`,
        complaint && `${source.name}: ${titleOf(proof)}: ${complaint}`,
      );
      tally.add(`${server.prover}: goals compared`, whole.flatMap(({ goals = [] }) => goals).length);
    }
    tally.add(`${server.prover}: files from ${source.library}`);
    return visits.length;
  });
}

await runComparison(200, async ({ files, servers, count, seed, tally }) => {
  const totals = [];
  for (const server of servers) {
    let done = 0;
    for (const source of files) {
      if (done === count) break;
      const wanted = Math.min(proofsPerFile(count), count - done);
      done += await compareFile({ server, source, wanted, random: seeded(seed, source.name), tally });
      console.error(`${done}/${count} ${source.name}`);
    }
    totals.push(done);
  }
  return Math.min(...totals);
});
