// How many whole theorems of real libraries close_admits proves in a given time, beside CoqHammer. coqc judges both.
// Usage: theorems.mjs [--prover TEXT] [--set report|tuning] [--count THEOREMS_OF_EACH] [--seconds N] [--seed N]
//        [--project FOLDER] [--match TEXT] [--store FOLDER] [--only ours|hammer|learning] [--verbose]

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { provers, run } from '../scripts/lib/provers.mjs';
import { withServer, withTree } from './lib/scratch.mjs';
import { hammerProves, loadedByHammer } from './theorems/hammer.mjs';
import { drawTheorems } from './theorems/sample.mjs';

const text = (fallback) => ({ type: 'string', default: fallback });
const { values: options } = parseArgs({
  options: {
    prover: text('8.20.1-rocq-lsp'),
    set: text('report'),
    count: text('20'),
    seconds: text('20'),
    seed: text('1'),
    project: text(),
    match: text(''),
    store: text(),
    only: text(),
    verbose: { type: 'boolean' },
  },
});
const [prover] = provers(options.prover);
if (!prover) throw new Error(`No installed prover has "${options.prover}" in its name.`);
const limitMs = Number(options.seconds) * 1000;
/** The rest is for the portfolio before the search, and for the checks after it. */
const SEARCH_SHARE = 0.88;
const store = options.store ?? mkdtempSync(join(tmpdir(), 'quarry-bench-store-'));

const theorems = drawTheorems(prover, options, await loadedByHammer(prover)).filter(({ name }) =>
  name.match(options.match),
);
const runs = (who) => (options.only ?? who) === who;

/** A root with the text above the theorem, and a new server that has loaded it. */
function withTheorem({ files, file, above, line }, use) {
  return withTree({ ...files, [file]: Buffer.concat([above, Buffer.from('\nProof.\nAdmitted.\n')]) }, (root) =>
    withServer(root, { prover, flags: ['--store', store] }, async ({ call }) => {
      const { name, admits, text } = await call('focus_proof', { file, line });
      if (admits?.length !== 1) throw new Error(`${file}:${line}: ${text}`);
      return use((args) => call('close_admits', { file, name, ...args }), root);
    }),
  );
}

async function learnImports(theorem) {
  await withTheorem(theorem, async (close) => {
    const ask = () => close({ search_ms: 1, dry_run: true, tactics: ['fail'] });
    while ((await ask()).text.includes('Still learning')) await sleep(2000);
  });
}

function ours(theorem) {
  return withTheorem(theorem, async (close, root) => {
    const started = performance.now();
    const result = await close({ search_ms: Math.round(limitMs * SEARCH_SHARE) });
    const ms = Math.round(performance.now() - started);
    if (result.status === 'error') throw new Error(`${theorem.name}: ${result.text}`);
    const claimed = result.closed && !result.uses_admitted;
    const judged = claimed && run(prover, 'coqc', [...theorem.flags, sealed(root, theorem)], root);
    if (claimed && !judged.ok) throw new Error(`${theorem.name}: coqc refuses our proof. ${judged.stderr}`);
    if (options.verbose)
      console.error(
        `${theorem.name} ${ms} ms\n${theorem.statement}\n${result.solved?.[0]?.tactic ?? `NOT FOUND; the library has ${theorem.script}`}\n`,
      );
    return claimed && ms <= limitMs;
  });
}

/** Ends the sections and modules that are open. */
function sealed(root, { file, closing }) {
  writeFileSync(join(root, file), closing, { flag: 'a' });
  return file;
}

const rows = new Map();
if (options.only !== 'hammer' && (!options.store || options.only === 'learning'))
  for (const theorem of new Map(theorems.map((each) => [each.source, each])).values()) await learnImports(theorem);
for (const theorem of options.only === 'learning' ? [] : theorems) {
  const proved = {
    ours: runs('ours') && (await ours(theorem)),
    hammer: runs('hammer') && (await hammerProves(prover, theorem, options.seconds)),
  };
  console.error(`${theorem.name}: ${JSON.stringify(proved)}`);
  for (const group of [theorem.library, 'all']) rows.set(group, [...(rows.get(group) ?? []), proved]);
}
if (!options.store) rmSync(store, { recursive: true });

console.log('| Library | Theorems | close_admits | CoqHammer | Either |\n|---|---|---|---|---|');
for (const [group, results] of [...rows].sort(([a], [b]) => (a === 'all') - (b === 'all'))) {
  const share = (test) =>
    `${results.filter(test).length} (${Math.round((100 * results.filter(test).length) / results.length)}%)`;
  const shares = [share((each) => each.ours), share((each) => each.hammer), share((each) => each.ours || each.hammer)];
  console.log(`| ${group} | ${results.length} | ${shares.join(' | ')} |`);
}
