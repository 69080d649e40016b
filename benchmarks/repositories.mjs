// Fresh clones of real repositories: the time to the first goal, and whether check_project agrees with the project's
// own build, as it is and with one seeded error. It exits 1 on any disagreement.
// Usage: repositories.mjs FOLDER [--prover TEXT] [--seed N] [--only NAME[:SUBFOLDER],...]
import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { parseArgs } from 'node:util';
import { provers, run } from '../scripts/lib/provers.mjs';
import { sample, seeded } from './lib/corpus.mjs';
import { withServer, withTree } from './lib/scratch.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    prover: { type: 'string', default: '' },
    seed: { type: 'string', default: '1' },
    only: { type: 'string' },
  },
});
const [clones] = positionals;
const [prover] = provers(values.prover);
if (!clones || !prover) throw new Error('Give a folder of clones, and a --prover that is installed.');

const filesIn = (folder, pattern) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => pattern.test(name) && !name.startsWith('.'))
    .sort((a, b) => a.split('/').length - b.split('/').length || a.localeCompare(b));

const withCopy = (name, use) =>
  withTree({}, (root) => {
    cpSync(join(clones, name), root, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true });
    return use(root);
  });

/** The outermost Makefile, or else dune. For a subfolder it is asked for that folder's compiled files alone. */
function ownBuild(root, part) {
  const [makefile] = filesIn(root, /(?:^|\/)Makefile$/);
  const goals = part ? filesIn(join(root, part), /\.v$/).map((name) => `${part}/${name}o`) : [];
  if (!makefile) return run(prover, 'dune', ['build', '--root', '.', ...goals], root);
  const folder = dirname(join(root, makefile));
  const make = (...args) => run(prover, 'make', args, folder);
  if (!part) return make(`-j${availableParallelism()}`);
  // A Makefile that is asked for single files may need its dependencies worked out first. It builds only those.
  if (/^depend:/m.test(readFileSync(join(root, makefile), 'utf8'))) make('depend');
  const rules = make('--question', '--print-data-base', 'Makefile').stdout;
  return make(`-j${availableParallelism()}`, ...goals.filter((goal) => rules.includes(`\n${goal}:`)));
}

async function measure(name, part) {
  return withCopy(name, async (theirs) => {
    const verdicts = [[ownBuild(theirs, part).ok]];
    const compiled = filesIn(theirs, /\.vo$/).map((path) => path.replace('_build/default/', '').slice(0, -1));
    const eligible = compiled.filter((path) => path.startsWith(part ?? '') && existsSync(join(clones, name, path)));
    const hasLemma = (path) => /^\s*(?:Lemma|Theorem)\s/m.test(readFileSync(join(theirs, path), 'utf8'));
    const [file] = [...sample(eligible.filter(hasLemma), seeded(values.seed, name), 1), ...eligible];
    if (!file) throw new Error(`The build of ${name} compiles nothing.`);

    return withCopy(name, (ours) =>
      withServer(ours, { prover, flags: ['--log-level', 'info'] }, async ({ call, stderr }) => {
        const started = performance.now();
        const { declarations } = await call('outline', { file });
        const { line } = declarations.find(({ kind }) => /^(?:Lemma|Theorem)$/.test(kind)) ?? declarations[0];
        const first = await call('open_goals', { file, line: line + 1 });
        const firstGoalMs = first.status === 'ok' ? performance.now() - started : NaN;
        const learningMs = [...stderr().matchAll(/"duration_ms":(\d+),"msg":"makefile"/g)].reduce(
          (sum, [, ms]) => sum + Number(ms),
          0,
        );
        const check = async () => {
          const result = await call('check_project', { project: part ?? '.' });
          if (result.status !== (verdicts.at(-1)[0] ? 'ok' : 'rejected')) console.error(result.text);
          verdicts.at(-1).push(result.status === 'ok');
          return result;
        };
        await check();
        // Where the server has built with dune, it is dune that must find nothing to redo.
        const again = existsSync(join(ours, '_build'))
          ? run(
              prover,
              'dune',
              ['build', '--root', '.', '--display=short', ...filesIn(join(ours, '_build/default'), /\.vo$/)],
              ours,
            ).stderr
          : ownBuild(ours, part).stdout;
        const redone = (again.match(/^ *(?:COQC|COQTEST|ROCQ compile|CAMLOPT|coqc|rocq) /gm) ?? []).length;

        for (const root of [theirs, ours]) appendFileSync(join(root, file), '\nCheck (Prop Prop).\n');
        verdicts.push([ownBuild(theirs, part).ok]);
        const blamed = (await check()).diagnostics?.some(
          (each) => each.severity === 'error' && relative(ours, each.file) === file,
        );
        return { files: eligible.length, file, firstGoalMs, learningMs, verdicts, blamed, redone };
      }),
    );
  });
}

const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;
const agreement = ([theirs, ours]) => (theirs === ours ? `both ${ours ? 'pass' : 'fail'}` : 'DISAGREE');
console.log(
  `${prover.name}\n\n| Repository | Files | Goal in | Learning | First goal | As it is | Seeded error | Redone |`,
);
console.log('|---|---|---|---|---|---|---|---|');
for (const entry of values.only?.split(',') ?? readdirSync(clones)) {
  const { files, file, firstGoalMs, learningMs, verdicts, blamed, redone } = await measure(...entry.split(':'));
  const cells = [entry, files, file, seconds(learningMs), seconds(firstGoalMs), ...verdicts.map(agreement), redone];
  console.log(`| ${cells.join(' | ')} |`);
  if (cells.includes('DISAGREE') || !blamed || redone > 0 || Number.isNaN(firstGoalMs)) process.exitCode = 1;
}
