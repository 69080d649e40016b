// Counts the turns and the characters that one development takes, through the server and by whole-file writes and make.
// It exits 1 unless the server needs at most half the turns, and no more characters.
// Usage: turns.mjs [--prover TEXT] [--verbose]
import { parseArgs } from 'node:util';
import { provers } from '../scripts/lib/provers.mjs';
import { withTree } from './lib/scratch.mjs';
import { newAgent, throughServer, throughShell } from './turns/replay.mjs';

const { values } = parseArgs({ options: { prover: { type: 'string', default: '' }, verbose: { type: 'boolean' } } });
const [prover] = provers(values.prover);
if (!prover) throw new Error(`No installed prover has "${values.prover}" in its name.`);

const { lemmas } = newAgent();
console.log(
  `${prover.name}: ${lemmas.length} lemmas, ${lemmas.filter((each) => each.includes('«')).length} wrong at first`,
);
const [ours, shell] = [
  await withTree({}, (root) => throughServer(prover, root)),
  await withTree({}, (root) => throughShell(prover, root)),
].map(({ turns, mended }, index) => {
  if (values.verbose) for (const { call, reply } of turns) console.log(`\n> ${call}\n${reply}`);
  const characters = turns.reduce((sum, { reply }) => sum + reply.length, 0);
  const builds = turns.filter(({ call }) => call === 'make').length;
  const errors = turns.flatMap(({ reply }) => reply.match(/^File "[^]*?(?=^make)/gm) ?? []).join('').length;
  const chained = builds ? ` (${turns.length - builds} if each write runs make too)` : '';
  const share = builds ? ` (${errors} of them Rocq's errors)` : '';
  console.log(
    `${index ? 'make' : 'server'}: ${turns.length} turns${chained}, ${characters} characters${share}, ${mended.length} proofs mended`,
  );
  return { turns: turns.length, characters };
});
process.exitCode = Number(2 * ours.turns > shell.turns || ours.characters > shell.characters);
