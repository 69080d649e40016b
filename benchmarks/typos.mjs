// Misspells real lemma names, and counts how often the hint on the error offers the right one.
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { Document } from '../dist/modules/src/syntax/document.js';
import { THEOREMS } from '../dist/modules/src/syntax/keywords.js';
import { qualifiedNames } from '../dist/modules/src/syntax/names.js';
import { isName } from '../dist/modules/src/syntax/sentence.js';
import { fromBuffer } from '../dist/modules/src/syntax/source.js';
import { startServer } from '../scripts/lib/client.mjs';
import { provers } from '../scripts/lib/provers.mjs';
import { copyToRoot, libraryFiles, sample, seeded } from './lib/corpus.mjs';

/** The lemmas come from these, and all of them are imported, so each name has thousands of rivals. */
const LIBRARIES = [
  'Bool/Bool',
  'Lists/List',
  'Sorting/Permutation',
  'Arith/PeanoNat',
  'ZArith/BinInt',
  'ZArith/Zorder',
];
const LETTERS = [...'abcdefghijklmnopqrstuvwxyz_'];
const TARGET = 0.9;

const SLIPS = {
  dropped: (name, at) => name.slice(0, at) + name.slice(at + 1),
  added: (name, at, letter) => name.slice(0, at) + letter + name.slice(at),
  replaced: (name, at, letter) => name.slice(0, at) + letter + name.slice(at + 1),
  swapped: (name, at) => name.slice(0, at) + name.charAt(at + 1) + name.charAt(at) + name.slice(at + 2),
};

const { values: options } = parseArgs({
  options: {
    prover: { type: 'string', default: '' },
    count: { type: 'string', default: '100' },
    seed: { type: 'string', default: '1' },
  },
});

function lemmasOf({ path }) {
  const { proofs } = new Document(fromBuffer(readFileSync(path)), path);
  return proofs.filter(({ statement }) => THEOREMS.has(statement.keyword)).flatMap(qualifiedNames);
}

/** One slip anywhere in the name, its qualifier included. */
function misspell(name, random) {
  const pick = (items) => sample(items, random, 1)[0];
  for (;;) {
    const typo = SLIPS[pick(Object.keys(SLIPS))](name, Math.floor(random() * name.length), pick(LETTERS));
    if (typo !== name && typo.split('.').every(isName)) return typo;
  }
}

async function measure(prover) {
  const sources = libraryFiles(prover).filter(({ name }) => LIBRARIES.some((each) => name === `stdlib/${each}.v`));
  const imports = LIBRARIES.map((library) => library.replace('/', '.')).join(' ');
  const text = `From Coq Require Import ${imports}.\nLemma t : True.\nAdmitted.\n`;
  const { root, file, remove } = copyToRoot({ path: 'Typos.v' }, text);
  const server = await startServer(root, { prover });
  const use = async (name) =>
    (await server.call('try_step', { file, name: 't', tactic: `pose proof @${name}` })).attempts[0];
  const random = seeded(options.seed);
  const tally = { tried: 0, offered: 0, first: 0, ms: 0 };
  try {
    for (const name of sample([...new Set(sources.flatMap(lemmasOf))], random)) {
      if (tally.tried === Number(options.count)) break;
      if ((await use(name)).error) continue;
      const typo = misspell(name, random);
      const started = performance.now();
      const { error, hint = '' } = await use(typo);
      // The slip has made another real name.
      if (!error) continue;
      tally.ms += performance.now() - started;
      const rank = [...hint.matchAll(/`(\S+) : /g)].slice(0, 3).findIndex(([, offered]) => offered === name);
      tally.tried++;
      if (rank >= 0) tally.offered++;
      else console.log(`  missed ${name}, written ${typo}`);
      if (rank === 0) tally.first++;
    }
  } finally {
    await server.close();
    remove();
  }
  return tally;
}

const chosen = provers(options.prover);
if (chosen.length === 0) throw new Error(`No installed prover matches "${options.prover}".`);
for (const prover of chosen) {
  const { tried, offered, first, ms } = await measure(prover);
  console.log(
    `${prover.name}, seed ${options.seed}: the right name is among three hints for ${offered} of ${tried} typos, ` +
      `and first for ${first}; ${Math.round(ms / tried)} ms for each failing call.`,
  );
  if (tried === 0 || offered < TARGET * tried) process.exitCode = 1;
}
