// Random repositories, edits and calls, judged by coqc on a clean copy. It exits 1 on any disagreement.
// Usage: random.mjs [--prover TEXT] [--seed FIRST] [--cases N] [--keep FOLDER]
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { provers } from '../scripts/lib/provers.mjs';
import { runCases } from './random/cases.mjs';

const CASES_IN_A_REPOSITORY = 25;
const text = (fallback) => ({ type: 'string', default: fallback });
const { values } = parseArgs({ options: { prover: text(''), seed: text('1'), cases: text('2000'), keep: text() } });
const [prover] = provers(values.prover);
if (!prover) throw new Error(`No installed prover has "${values.prover}" in its name.`);

const [counts, started] = [new Map(), Date.now()];
let [done, disagreements, seed] = [0, 0, Number(values.seed)];
for (; done < Number(values.cases); seed++) {
  await runCases(
    prover,
    seed,
    Math.min(CASES_IN_A_REPOSITORY, values.cases - done),
    ({ index, kind, how, system, wrong, files }) => {
      done++;
      for (const label of [`${kind}, ${how}`, `under ${system}`]) counts.set(label, (counts.get(label) ?? 0) + 1);
      if (!wrong) return;
      disagreements++;
      console.log(`WRONG seed ${seed}, case ${index}, ${kind} under ${system}\n${wrong.replace(/^/gm, '    ')}`);
      for (const [name, content] of values.keep ? Object.entries(files) : []) {
        const path = join(values.keep, `${seed}`, name);
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, content);
      }
    },
  );
  console.error(`${done} cases and ${disagreements} disagreements, after seed ${seed}`);
}
const seconds = Math.round((Date.now() - started) / 1000);
console.log(
  `${prover.name}, seeds ${values.seed} to ${seed - 1}, ${seconds} s: ${done} cases, ${disagreements} disagreements`,
);
for (const [label, count] of [...counts].sort()) console.log(`  ${label}: ${count}`);
process.exitCode = Number(disagreements > 0);
