// Scripted agents in worktrees claim and finish the emptied proofs of a real library, and a lead merges as they go.
// make judges main after every merge, and what plain git would have made of the same two commits.
// Usage: team.mjs [--prover TEXT] [--agents 8] [--proofs 200] [--batch 5] REPOSITORY@COMMIT
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { parseArgs } from 'node:util';
import PQueue from 'p-queue';
import {
  Document,
  endOf,
  isOpaque,
  sectionsWithVariables,
  declaresUsing,
} from '../dist/modules/src/syntax/document.js';
import { titleOf } from '../dist/modules/src/syntax/names.js';
import { isName, namesOf, renamed } from '../dist/modules/src/syntax/sentence.js';
import { startServer } from '../scripts/lib/client.mjs';
import { machineOf } from '../scripts/lib/isolation.mjs';
import { provers, run } from '../scripts/lib/provers.mjs';
import { withTree } from './lib/scratch.mjs';
import { time, timeProgram } from './speed/measure.mjs';

const DEFAULTS = { prover: '', agents: '8', proofs: '200', batch: '5' };
const options = Object.fromEntries(
  Object.entries(DEFAULTS).map(([name, value]) => [name, { type: 'string', default: value }]),
);
const { values, positionals } = parseArgs({ allowPositionals: true, options });
const [prover] = provers(values.prover);
const [repository, commit] = positionals[0].split('@');
const IDENTITY = ['-c', 'user.name=Agent', '-c', 'user.email=agent@example.com'];
const git = (folder, ...words) => timeProgram(prover, 'git', [...IDENTITY, ...words], folder).stdout.trim();

/** Admits proofs that are spread evenly over the library, and gives their scripts by file and name. */
function empty(main) {
  const documents = git(main, 'ls-files', '*.v')
    .split('\n')
    .map((name) => new Document(readFileSync(join(main, name), 'latin1'), name));
  const fit = (proof) =>
    isOpaque(proof) &&
    /^(?:Lemma|Theorem)$/.test(proof.statement.keyword) &&
    isName(titleOf(proof)) &&
    proof.header &&
    proof.body[0] &&
    (declaresUsing(proof) ||
      !sectionsWithVariables(proof)[0] ||
      /Default Proof Using/.test(proof.statement.source.bytes));
  const all = documents.flatMap(({ proofs }) => proofs.filter(fit));
  const count = Math.min(Number(values.proofs), all.length);
  const chosen = Array.from({ length: count }, (_, at) => all[Math.floor((at * all.length) / count)]);
  for (const { source, proofs } of documents) {
    const splices = proofs
      .filter((proof) => chosen.includes(proof))
      .map((proof) => ({ start: proof.header.end, end: endOf(proof), text: '\nAdmitted.' }));
    writeFileSync(join(main, source.file), source.splice(splices), 'latin1');
  }
  const scripts = new Map(
    chosen.map((proof) => {
      const { source } = proof.statement;
      return [`${source.file} ${titleOf(proof)}`, source.text(proof.body[0].start, proof.body.at(-1).end)];
    }),
  );
  const usesOf = (proof) => [...scripts.values()].filter((script) => namesOf(script).includes(titleOf(proof))).length;
  const [favourite] = all.toSorted((a, b) => usesOf(b) - usesOf(a));
  return {
    scripts,
    rename: {
      file: favourite.statement.source.file,
      symbol: titleOf(favourite),
      new_name: `${titleOf(favourite)}_renamed`,
    },
  };
}

await withTree({}, async (top) => {
  const [main, judge, shadow] = ['main', 'judge', 'shadow'].map((name) => join(top, name));
  git(top, 'clone', '-q', '--shared', '--no-checkout', repository, main);
  git(main, 'checkout', '-qB', 'trunk', commit);
  const { scripts, rename } = empty(main);
  git(main, 'commit', '-qam', 'Empty the proofs');
  for (const folder of [judge, shadow]) git(top, 'clone', '-q', '--shared', main, folder);
  // The agents' calls go on meanwhile, and would time out behind a synchronous make.
  const builds = async (folder, tree) => {
    git(folder, 'read-tree', '-u', '--reset', tree);
    const make = spawn('make', ['-j2'], { cwd: folder, env: { ...process.env, PATH: prover.path }, stdio: 'ignore' });
    return (await once(make, 'exit'))[0] === 0;
  };
  const serve = (folder) => startServer(folder, { prover, env: machineOf(top) });
  const counts = { merges: 0, refused: 0, broken: 0, gitConflicts: 0, gitBroken: 0, helpers: 0, unfinished: 0 };
  const [claimed, decisions, mergeMs, queue, lead] = [[], {}, [], new PQueue({ concurrency: 1 }), await serve(main)];

  async function merge(branch, folder) {
    const plain = run(prover, 'git', ['merge-tree', '--write-tree', 'HEAD', branch], main);
    let result;
    mergeMs.push(await time(async () => (result = await lead.call('merge_branch', { branch }))));
    counts.merges++;
    if (!plain.ok) counts.gitConflicts++;
    if (result.status !== 'ok') return (counts.refused++, console.log(result.text));
    git(main, 'commit', '-q', '--no-edit');
    for (const { kind } of result.merged) decisions[kind] = (decisions[kind] ?? 0) + 1;
    const tree = git(main, 'rev-parse', 'HEAD^{tree}');
    if (!(await builds(judge, tree))) counts.broken++;
    if (plain.ok && plain.stdout.trim() !== tree && !(await builds(shadow, plain.stdout.trim()))) counts.gitBroken++;
    git(folder, 'merge', '-q', '--ff-only', 'trunk');
  }

  async function agent(number) {
    const [branch, folder] = [`agent-${number}`, join(top, `agent-${number}`)];
    git(main, 'worktree', 'add', '-q', '-b', branch, folder);
    const { call, close } = await serve(folder);
    for (let [round, isDone] = [0, false]; !isDone; round++) {
      if (number === 0 && round === 1) console.log((await call('rename_symbol', rename)).summary);
      const isRenamed = readFileSync(join(folder, rename.file), 'utf8').includes(rename.new_name);
      for (let at = 0; at < Number(values.batch); at++) {
        const { status, file, name, text } = await call('claim_proof');
        if ((isDone = status !== 'ok')) {
          if (status === 'error') console.log(text);
          break;
        }
        const key = `${relative(folder, file)} ${name === rename.new_name ? rename.symbol : name}`;
        claimed.push(key);
        let tactic = renamed(scripts.get(key), (each) =>
          isRenamed && each === rename.symbol ? rename.new_name : undefined,
        );
        // Three of the agents each write the same helper once in a round.
        if (number % 3 === 1 && at === 0) {
          const helper = `helper_${number}_${round}`;
          await call('add_lemma', { file, name: helper, statement: `${round} = ${round}`, before: name });
          await call('insert_tactic', { file, name: helper, tactic: 'reflexivity.' });
          tactic = `pose proof ${helper} as _.\n${tactic}`;
          counts.helpers++;
        }
        const result = await call('insert_tactic', { file, name, tactic });
        if (!result.closed) console.log(++counts.unfinished, result.text);
      }
      if (!git(folder, 'status', '--porcelain', '--untracked-files=no')) continue;
      git(folder, 'commit', '-qam', 'Prove');
      await queue.add(() => merge(branch, folder));
    }
    await close();
  }

  const ms = await time(() => Promise.all(Array.from({ length: Number(values.agents) }, (_, number) => agent(number))));
  console.log(
    `${scripts.size} proofs emptied; ${claimed.length} claims, on ${new Set(claimed).size} proofs; ${Math.round(ms / 1000)} s`,
  );
  console.log(counts, decisions, `Median merge: ${Math.round(mergeMs.sort((a, b) => a - b)[mergeMs.length >> 1])} ms`);
  console.log((await lead.call('list_admits')).summary);
  console.log((await lead.call('review_changes', { since: commit })).summary);
  await lead.close();
});
