// Admits every case of real library proofs, and measures how many close_admits closes beside plain `auto`.
import { readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { parseArgs } from 'node:util';
import { Document } from '../dist/modules/src/syntax/document.js';
import { caseEnd, focusAfter } from '../dist/modules/src/syntax/focus.js';
import { THEOREMS } from '../dist/modules/src/syntax/keywords.js';
import { qualifiedNames } from '../dist/modules/src/syntax/names.js';
import { fromBuffer, toBuffer } from '../dist/modules/src/syntax/source.js';
import { startServer } from '../scripts/lib/client.mjs';
import { provers, run } from '../scripts/lib/provers.mjs';
import { copyToRoot, libraryFiles, sample, seeded } from './lib/corpus.mjs';

/** Files that load quickly. The portfolio is tuned on the first set, and never on the second. */
const SETS = {
  tuning: [
    'stdlib/Lists/ListSet.v',
    'stdlib/Lists/ListDec.v',
    'stdlib/Arith/Between.v',
    'stdlib/Sets/Powerset_facts.v',
    'stdlib/Relations/Operators_Properties.v',
    'stdlib/Sorting/Sorted.v',
    'stdlib/PArith/Pnat.v',
    'stdlib/ZArith/Zeven.v',
    'stdpp/option.v',
    'stdpp/list_numbers.v',
  ],
  measuring: [
    'stdlib/Bool/Bool.v',
    'stdlib/Lists/List.v',
    'stdlib/Lists/SetoidList.v',
    'stdlib/Sorting/Permutation.v',
    'stdlib/Arith/Compare_dec.v',
    'stdlib/Arith/Wf_nat.v',
    'stdlib/Sets/Constructive_sets.v',
    'stdlib/Sets/Multiset.v',
    'stdlib/Logic/Decidable.v',
    'stdlib/NArith/Nnat.v',
    'stdlib/ZArith/Zorder.v',
    'stdlib/Strings/String.v',
    'stdpp/relations.v',
    'stdpp/sets.v',
    'stdpp/decidable.v',
    'stdpp/orders.v',
    'stdpp/sorting.v',
    'stdpp/vector.v',
  ],
};
const SUFFIX = '_admitted';

const { values: options } = parseArgs({
  options: {
    prover: { type: 'string', default: '' },
    set: { type: 'string', default: 'measuring' },
    'per-file': { type: 'string', default: '20' },
    seed: { type: 'string', default: '1' },
  },
});

/** The script with each top-level bullet or brace case admitted. One that has none is a single case. */
function admitCases({ body }) {
  const script = [];
  for (let index = 0; index < body.length;) {
    const sentence = body[index++];
    script.push(sentence.text);
    if (sentence.structure !== 'bullet' && sentence.structure !== 'open') continue;
    script.push('admit.');
    index = caseEnd(body, index, focusAfter([], sentence));
  }
  return body.some(({ structure }) => structure) ? script : ['admit.'];
}

/**
 * The file with an admitted twin just above each of the proofs. The twin sees what the original saw, and the rest of
 * the file keeps the original: admitting that would change its type at the end of a section.
 */
function withTwins(document, proofs) {
  const splices = proofs.map((proof) => {
    const { statement, header } = proof;
    const renamed = statement.code.replace(/^\w+ [^\s:({[`]+/, (head) => head + SUFFIX);
    const text = [renamed, header?.text ?? 'Proof.', ...admitCases(proof), 'Admitted.', ''].join('\n');
    return { start: statement.start, end: statement.start, text };
  });
  return toBuffer(document.source.splice(splices));
}

const twinName = (proof) => qualifiedNames(proof)[0] + SUFFIX;

const isPlainTheorem = (proof) =>
  THEOREMS.has(proof.statement.keyword) &&
  proof.statement.code.startsWith(proof.statement.keyword) &&
  proof.terminator?.keyword === 'Qed' &&
  qualifiedNames(proof).length === 1;

/** One call for each twin, so that no reply is cut. A closer counts unless Rocq then refuses the `Qed`. */
async function closeEach(server, file, proofs, args) {
  const started = performance.now();
  const results = [];
  for (const proof of proofs) {
    const result = await server.call('close_admits', { file, name: twinName(proof), ...args });
    if (result.status === 'error') throw new Error(`${file}, ${twinName(proof)}: ${result.error.message}`);
    results.push(result);
  }
  const solved = results.flatMap((result) => (result.status === 'ok' ? result.solved : []));
  return { results, solved, ms: performance.now() - started };
}

async function measure(server, prover, source) {
  const document = new Document(fromBuffer(readFileSync(source.path)), source.path);
  const random = seeded(options.seed, source.name);
  const chosen = sample(document.proofs.filter(isPlainTheorem), random, Number(options['per-file']));
  chosen.sort((a, b) => a.index - b.index);
  const { root, file, remove } = copyToRoot(source, withTwins(document, chosen));
  try {
    // This pass loads the file. It also finds the scripts that need what an admitted case would have instantiated.
    const { results } = await closeEach(server, file, chosen, { tactics: ['fail'], dry_run: true });
    const runs = ({ status, admits }) => status === 'ok' && !admits.some(({ broken }) => broken);
    const proofs = chosen.filter((_, index) => runs(results[index]));
    const goals = results
      .filter(runs)
      .reduce((sum, { admits, omitted }) => sum + admits.length + (omitted?.admits ?? 0), 0);
    if (proofs.length < chosen.length) writeFileSync(file, withTwins(document, proofs));

    const auto = await closeEach(server, file, proofs, { tactics: ['auto'], dry_run: true });
    const portfolio = await closeEach(server, file, proofs, {});
    const compiled = run(prover, 'coqc', [basename(file)], root);
    if (!compiled.ok) console.error(`coqc rejects the result for ${source.name}:\n${compiled.stderr}`);
    return {
      library: source.library,
      proofs: proofs.length,
      dropped: chosen.length - proofs.length,
      goals,
      auto: auto.solved.length,
      autoMs: auto.ms,
      closed: portfolio.solved.length,
      closedMs: portfolio.ms,
      suggested: portfolio.results.flatMap(({ suggestions }) => suggestions ?? []).length,
      refused: portfolio.results.filter(({ status }) => status !== 'ok').length,
      compiled: Number(compiled.ok),
    };
  } finally {
    await server.call('restart_project', { project: root, stop: true });
    remove();
  }
}

const total = (rows, key) => rows.reduce((sum, row) => sum + row[key], 0);

function report(label, rows) {
  const goals = total(rows, 'goals');
  const share = (key) => `${total(rows, key)} (${((100 * total(rows, key)) / goals).toFixed(1)}%)`;
  const each = (key) => `${Math.round(total(rows, key) / goals)} ms`;
  const cells = [label, total(rows, 'proofs'), goals, share('auto'), each('autoMs'), share('closed'), each('closedMs')];
  console.log(`| ${cells.join(' | ')} |`);
}

const [prover] = provers(options.prover);
if (!prover) throw new Error(`No installed prover matches "${options.prover}".`);
if (!Object.hasOwn(SETS, options.set)) throw new Error(`--set is one of: ${Object.keys(SETS).join(', ')}.`);
const installed = new Map(libraryFiles(prover).map((source) => [source.name, source]));
const server = await startServer(process.cwd(), { prover });
const rows = [];
console.log(`${prover.name}, ${options.set} files, at most ${options['per-file']} proofs each, seed ${options.seed}\n`);
console.log('| File | Proofs | Goals | auto | Per goal | close_admits | Per goal |\n|---|---|---|---|---|---|---|');
try {
  for (const name of SETS[options.set]) {
    if (installed.has(name)) {
      rows.push(await measure(server, prover, installed.get(name)));
      report(name, rows.slice(-1));
    } else console.log(`| ${name} | not installed | | | | | |`);
  }
} finally {
  await server.close();
}
for (const library of new Set(rows.map((row) => row.library)))
  report(
    library,
    rows.filter((row) => row.library === library),
  );
report('all', rows);
console.log(`
close_admits closes ${(total(rows, 'closed') / total(rows, 'auto')).toFixed(2)} times as many goals as auto.
Goals that one more import would close, not counted: ${total(rows, 'suggested')}.
Proofs whose Qed Rocq refused, counted as not closed: ${total(rows, 'refused')}.
Proofs left out because their script breaks once its cases are admitted: ${total(rows, 'dropped')}.
coqc accepts ${total(rows, 'compiled')} of ${rows.length} resulting files.`);
if (rows.length === 0 || total(rows, 'compiled') < rows.length) process.exitCode = 1;
