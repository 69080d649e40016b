// Holds `check_project` with `affected` against make: on seeded changes to a real library, or on a run of real commits.
// It exits 1 on any disagreement.
// Usage: affected.mjs [--prover TEXT] [--library NAME] [--count BREAKING] [--seed N]
//        affected.mjs [--prover TEXT] --repository FOLDER --commits FIRST..LAST
import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Document, endOf } from '../dist/modules/src/syntax/document.js';
import { qualifiedNames } from '../dist/modules/src/syntax/names.js';
import { provers, run } from '../scripts/lib/provers.mjs';
import { sample, seeded } from './lib/corpus.mjs';
import { LIBRARIES, SMALL_LIBRARIES, withProjectFile } from './lib/libraries.mjs';
import { withServer, withTree } from './lib/scratch.mjs';
import { succeeding, time, timeProgram } from './speed/measure.mjs';

const { values } = parseArgs({
  options: {
    prover: { type: 'string', default: '' },
    library: { type: 'string', default: 'flocq' },
    count: { type: 'string', default: '100' },
    seed: { type: 'string', default: '1' },
    repository: { type: 'string' },
    commits: { type: 'string' },
  },
});
const [prover] = provers(values.prover);
const library = { ...LIBRARIES, ...SMALL_LIBRARIES }[values.library];
const JOBS = `-j${availableParallelism()}`;

const is = (keywords) => (item) => keywords.test(item.statement.keyword);
const isLemma = (item) => item.terminator?.keyword === 'Qed' && /^(?:Lemma|Theorem)$/.test(item.statement.keyword);
const nameOf = (item) => qualifiedNames(item)[0]?.split('.').at(-1);
const instead = (text) => (item) => [item.statement.start, endOf(item), text(item)];
const below = (text) => (item) => [endOf(item), endOf(item), `\n${text(item)}`];
const gone = instead(() => '');
/** Each has the items that it applies to, and gives a range and its new text. */
const CHANGES = {
  'lemma removed': [isLemma, gone],
  'lemma weakened': [isLemma, instead((item) => `Lemma ${nameOf(item)} : True. Proof. exact Logic.I. Qed.`)],
  'lemma takes every variable': [
    (item) => isLemma(item) && item.blocks.some(({ hasVariables }) => hasVariables),
    (item) => [item.statement.end, endOf(item), ' Proof using All. Admitted.'],
  ],
  'hint or instance removed': [is(/^(?:Hint|Instance|Existing|Canonical|Coercion)$/), gone],
  'hint added': [isLemma, below(() => '#[global] Hint Extern 0 => shelve : core.')],
  'setting removed': [is(/^(?:Arguments|Open|Set|Unset|Notation|Infix|Implicit|Opaque|Import|Export)$/), gone],
  'definition made opaque': [is(/^(?:Definition|Fixpoint)$/), below((item) => `Global Opaque ${nameOf(item)}.`)],
  'arguments made explicit or implicit': [
    isLemma,
    below((item) => `Global Arguments ${nameOf(item)} : default implicits.`),
  ],
  'name shadowed': [
    isLemma,
    (item, random) =>
      below(() => `Definition ${sample(['f_equal', 'eq_sym', 'sym_eq', 'proj1', 'negb'], random)[0]} := tt.`)(item),
  ],
};

const [agree, disagreements] = [{}, []];

function compare(title, kind, made, { status, text }) {
  if (made !== (status === 'ok')) disagreements.push(`${title}: make ${made ? 'passes' : 'fails'}, but\n${text}`);
  else (agree[kind] ??= { breaking: 0, harmless: 0 })[made ? 'harmless' : 'breaking']++;
}

async function seededChanges(folder, call) {
  const [random, files] = [seeded(values.seed, values.library), library.files(prover)];
  await withTree(withProjectFile(files), async (pristine) => {
    timeProgram(prover, 'coq_makefile', ['-f', '_CoqProject', '-o', 'Makefile'], pristine);
    timeProgram(prover, 'make', [JOBS], pristine);
    for (let breaking = 0; breaking < values.count;) {
      const [[file], [kind]] = [sample(Object.keys(files), random), sample(Object.keys(CHANGES), random)];
      const [applies, change] = CHANGES[kind];
      const text = readFileSync(join(pristine, file), 'latin1');
      const [item] = sample(new Document(text).items.filter(applies), random, 1);
      if (!item) continue;
      const [start, end, replacement] = change(item, random);
      const edited = text.slice(0, start) + Buffer.from(replacement).toString('latin1') + text.slice(end);
      const made = await withTree({}, (twin) => {
        timeProgram(prover, 'cp', ['-pR', `${pristine}/.`, twin], twin);
        writeFileSync(join(twin, file), edited, 'latin1');
        return run(prover, 'make', [JOBS], twin).ok;
      });
      await succeeding(call('check_project'));
      writeFileSync(join(folder, file), edited, 'latin1');
      compare(`${file}:${item.statement.line}, ${kind}`, kind, made, await call('check_project', { affected: true }));
      writeFileSync(join(folder, file), text, 'latin1');
      breaking += Number(!made);
    }
  });
}

/** Each commit is checked after make has built the one before. Its server then stops, so that make has the machine. */
async function realCommits(folder) {
  const git = (where, ...words) => timeProgram(prover, 'git', words, where).stdout.trim();
  const commits = git(values.repository, 'rev-list', '--reverse', '--first-parent', values.commits).split('\n');
  const total = { affected: 0, make: 0 };
  git(folder, 'clone', '-q', '--shared', '--no-checkout', values.repository, '.');
  git(folder, 'checkout', '-qf', `${commits[0]}^`);
  timeProgram(prover, 'make', [JOBS], folder);
  for (const commit of commits) {
    let [made, result] = [];
    const affected = await withServer(folder, { prover }, async ({ call }) => {
      await call('check_project');
      await call('check_project', { affected: true });
      git(folder, 'checkout', '-qf', commit);
      return time(async () => (result = await call('check_project', { affected: true })));
    });
    const make = await time(() => (made = run(prover, 'make', [JOBS], folder).ok));
    compare(commit, 'commit', made, result);
    console.log(
      `${commit.slice(0, 7)}: ${Math.round(affected)} ms for ${result.run} proofs; make ${Math.round(make)} ms`,
    );
    [total.affected, total.make] = [total.affected + affected, total.make + make];
  }
  console.log(`affected: ${(total.affected / 1000).toFixed(1)} s; make: ${(total.make / 1000).toFixed(1)} s`);
}

if (values.repository) await withTree({}, realCommits);
else
  await withTree(withProjectFile(library.files(prover)), (folder) =>
    withServer(folder, { prover }, ({ call }) => seededChanges(folder, call)),
  );
console.table(agree);
console.log([`${disagreements.length} disagreements`, ...disagreements].join('\n'));
if (disagreements.length > 0) process.exitCode = 1;
