// Reviews real commits of a repository, each against its parent, and prints the reports for a person to read.
// With --time it also times each review beside `make` on the same change, once the parent's side is in the store.
// Usage: commits.mjs REPOSITORY COMMIT... [--prover TEXT] [--project FOLDER] [--time]
import { appendFileSync, existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { provers, run } from '../scripts/lib/provers.mjs';
import { withServer, withTree } from './lib/scratch.mjs';

const options = {
  prover: { type: 'string', default: '' },
  project: { type: 'string', default: '.' },
  time: { type: 'boolean' },
};
const { values, positionals } = parseArgs({ allowPositionals: true, options });
const [repository, ...commits] = positionals;
const [prover] = provers(values.prover);
if (!prover || !commits[0]) throw new Error('Name an installed prover, a repository and some of its commits.');

function must(program, words, folder) {
  const { ok, stdout, stderr } = run(prover, program, words, folder);
  if (!ok) throw new Error(`${program} ${words.join(' ')}: ${stderr.slice(-600)}`);
  return stdout.trim();
}

async function timed(work) {
  const started = performance.now();
  return { result: await work(), seconds: (performance.now() - started) / 1000 };
}

await withTree({}, async (folder) => {
  const [reviewed, made] = [join(folder, 'reviewed'), join(folder, 'made')];
  for (const copy of [reviewed, made])
    must('git', ['clone', '-q', '--shared', '--no-checkout', repository, copy], folder);
  const checkOut = (copy, commit) => must('git', ['checkout', '-qf', commit], copy);
  const make = () => must('make', [`-j${availableParallelism()}`], join(made, values.project));
  await withServer(reviewed, { prover }, async ({ call }) => {
    for (const commit of commits) {
      let beside = '';
      if (values.time) {
        for (const copy of [reviewed, made]) checkOut(copy, `${commit}^`);
        const edited = must('git', ['diff', '--name-only', `${commit}^`, commit, '--', '*.v'], made).split('\n');
        for (const file of edited.map((name) => join(reviewed, name)).filter(existsSync)) appendFileSync(file, '\n');
        await call('review_changes', { project: values.project });
        make();
        checkOut(made, commit);
        beside = `, and make ${(await timed(make)).seconds.toFixed(1)} s`;
      }
      checkOut(reviewed, commit);
      const { result, seconds } = await timed(() =>
        call('review_changes', { project: values.project, since: `${commit}^` }),
      );
      const report = result.text.replaceAll(`${reviewed}/`, '');
      console.log(`## ${must('git', ['log', '-1', '--format=%h %s', commit], reviewed)}`);
      console.log(`${report.split('\n').length} lines; the review took ${seconds.toFixed(1)} s${beside}.\n${report}\n`);
    }
  });
});
