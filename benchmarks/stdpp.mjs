// Proves a lemma on top of a copy of stdpp from nothing built, then changes stdpp and compares what is rebuilt with `make`.
// Usage: node benchmarks/stdpp.mjs [part of a prover's name]
import assert from 'node:assert/strict';
import { appendFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { provers, run } from '../scripts/lib/provers.mjs';
import { copyOfStdpp, libraryFiles } from './lib/corpus.mjs';
import { withServer, withTree } from './lib/scratch.mjs';

/** The application needs all but the last, which also depends on the changed file and must be left alone. */
const MODULES = ['options', 'base', 'proof_irrel', 'decidable', 'tactics', 'option', 'orders'];
const IMPORTED = 'option';
const CHANGED = 'decidable';
const APPLICATION = `From Copy Require Import ${IMPORTED}.
Lemma map_some (x : option nat) : is_Some x -> is_Some (S <$> x).
Proof.
Admitted.
`;

function repository(prover) {
  const sources = Object.entries(copyOfStdpp(prover, MODULES));
  return {
    ...Object.fromEntries(sources.map(([name, text]) => [`copy/${name}`, text])),
    'copy/_CoqProject': ['-Q . Copy', ...sources.map(([name]) => name)].join('\n'),
    'app/_CoqProject': '-Q ../copy Copy\n-Q . App\nMain.v\n',
    'app/Main.v': APPLICATION,
  };
}

async function measure(prover, root, server) {
  const copy = join(root, 'copy');
  const outside = (program, args, cwd) => {
    const { ok, stdout, stderr } = run(prover, program, args, cwd);
    assert.ok(ok, `${program}: ${stderr}`);
    return stdout;
  };
  // A real run in a twin folder: with the Makefile of Coq 8.20, `make -n` names a changed file and none of its dependents.
  const makeWouldBuild = () => {
    const twin = join(root, 'twin');
    outside('cp', ['-pR', copy, twin], root);
    const log = outside('make', [`${IMPORTED}.vo`], twin);
    rmSync(twin, { recursive: true });
    return MODULES.filter((name) => new RegExp(`(?:COQC|ROCQ compile) ${name}\\.v\\b`).test(log));
  };
  const builtAt = (name) => statSync(join(copy, `${name}.vo`), { throwIfNoEntry: false })?.mtimeMs;
  const step = async (title, tool, args) => {
    const [expected, before, started] = [makeWouldBuild(), MODULES.map(builtAt), performance.now()];
    const result = await server.call(tool, { file: 'app/Main.v', ...args });
    const seconds = (performance.now() - started) / 1000;
    const rebuilt = MODULES.filter((name, index) => builtAt(name) !== before[index]);
    console.log(
      `  ${title}: ${seconds.toFixed(2)} s\n    built: ${rebuilt.join(' ')}\n    make:  ${expected.join(' ')}`,
    );
    assert.equal(result.status, 'ok', result.text);
    assert.deepEqual(rebuilt, expected);
    assert.deepEqual(makeWouldBuild(), [], 'make has something to redo');
    return result;
  };

  outside('coq_makefile', ['-f', '_CoqProject', '-o', 'Makefile'], copy);
  const tactic = 'intros [n ->]. by eexists.';
  assert.ok((await step('prove from nothing built', 'insert_tactic', { name: 'map_some', tactic })).closed);
  await step('check, nothing changed', 'check_file');
  appendFileSync(join(copy, `${CHANGED}.v`), '\nDefinition added_later := 1.\n');
  appendFileSync(join(root, 'app/Main.v'), 'Check added_later.\n');
  await step(`check after a change to ${CHANGED}.v`, 'check_file');
  outside('coqc', ['-Q', '../copy', 'Copy', 'Main.v'], join(root, 'app'));
}

const chosen = provers(process.argv[2]).filter((prover) =>
  libraryFiles(prover).some(({ library }) => library === 'stdpp'),
);
assert.ok(chosen.length > 0, 'No such prover has the sources of stdpp. Debian has them in libcoq-stdpp.');
for (const prover of chosen) {
  console.log(prover.name);
  await withTree(repository(prover), (root) => withServer(root, { prover }, (server) => measure(prover, root, server)));
}
