// Seeded edits to real library files. After each, the goals downstream on trust must be those after the exact build,
// and the exact verdicts must be coqc's. It exits 1 on any disagreement.
// Usage: interfaces.mjs [--prover TEXT] [--count EDITS] [--seed N]
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual, parseArgs } from 'node:util';
import { Document, endOf } from '../dist/modules/src/syntax/document.js';
import { qualifiedNames } from '../dist/modules/src/syntax/names.js';
import { provers, run } from '../scripts/lib/provers.mjs';
import { libraryFiles, sample, seeded, takingTurns } from './lib/corpus.mjs';
import { withServer, withTree } from './lib/scratch.mjs';

const { values } = parseArgs({
  options: {
    prover: { type: 'string', default: '' },
    count: { type: 'string', default: '100' },
    seed: { type: 'string', default: '1' },
  },
});

const inScript =
  (text) =>
  ({ header }) => [header.end, header.end, ` ${text}`];
const after = (text) => (proof, name) => [endOf(proof), endOf(proof), `\n${text(name)}`];
/** Each gives the range to replace, and its new text. */
const EDITS = {
  proof: inScript('idtac.'),
  universes: inScript('pose (a_universe := Type : Type); clear a_universe.'),
  comment: inScript('(* more *)\n'),
  admitted: (proof) => [proof.header.end, endOf(proof), ' Admitted.'],
  broken: inScript('fail.'),
  defined: ({ terminator }) => [terminator.start, terminator.end, 'Defined.'],
  using: ({ header }) => [header.start, header.end, 'Proof using All.'],
  statement: (proof, name) => [proof.statement.start, endOf(proof), `Lemma ${name} : True. Proof. exact Logic.I. Qed.`],
  hint: after((name) => `#[export] Hint Extern 0 => exact (@${name}) : core.`),
  notation: after((name) => `Notation "'short_${name}'" := (@${name}).`),
};

/** What an importer can see of a lemma: its type, its notation, whether it computes, and whether it is a hint. */
const probesOf = (name) => [
  `pose (seen := @${name}).`,
  `let body := eval cbv delta [${name}] in @${name} in pose (seen := body).`,
  `let claim := type of @${name} in assert claim by auto 1.`,
];

const compiles = (prover, text) =>
  withTree({ 'L.v': Buffer.from(text, 'latin1') }, (root) => run(prover, 'coqc', ['-Q', '.', 'Copy', 'L.v'], root).ok);
const lemmasOf = (text) =>
  new Document(text).proofs.filter(
    ({ header, terminator, statement, blocks }) =>
      header &&
      terminator?.keyword === 'Qed' &&
      /^(?:Lemma|Theorem)$/.test(statement.keyword) &&
      blocks.every(({ kind }) => kind === 'Section'),
  );

function editFile(prover, { name: title }, original, score) {
  const random = seeded(values.seed, title);
  const files = {
    'lib/_CoqProject': '-Q . Copy\n',
    'lib/L.v': Buffer.from(original, 'latin1'),
    'lib/M.v': 'From Copy Require Export L.\n',
    'app/_CoqProject': '-Q ../lib Copy\n-Q . App\n',
    'app/A.v': 'From Copy Require Import M.\nLemma t : True.\nProof.\nAdmitted.\n',
  };
  return withTree(files, (root) =>
    withServer(root, { prover, flags: ['--build-wait', '0.001'] }, async ({ call }) => {
      const status = async (file) => (await call('check_file', { file })).status;
      const pids = async () => (await call('server_status')).roots.find((each) => each.root.endsWith('/app')).pids;
      const checkBoth = async () => [await status('lib/L.v'), await status('app/A.v')];
      const save = (text) => writeFileSync(join(root, 'lib/L.v'), text, 'latin1');
      let text = original;
      await checkBoth();
      for (const kind of sample(
        Object.keys(EDITS),
        random,
        Math.min(Object.keys(EDITS).length, values.count - score.edits),
      )) {
        const lemmas = sample(lemmasOf(text), random, 4);
        const names = lemmas.map((lemma) => qualifiedNames(lemma)[0]);
        const [start, end, replacement] = EDITS[kind](lemmas[0], names[0]);
        const edited = text.slice(0, start) + Buffer.from(replacement).toString('latin1') + text.slice(end);
        const look = () => call('try_step', { file: 'app/A.v', name: 't', tactic: names.flatMap(probesOf) });
        const seen = ({ attempts }) => attempts?.map(({ outcome, goals }) => ({ outcome, goals }));
        const disagree = (how) => score.disagreements.push(`${title}, ${kind} in ${names[0]}: ${how}`);

        const before = await pids();
        save(edited);
        const early = await look();
        score.sameProver += Number(Boolean(early.unchecked) && isDeepStrictEqual(await pids(), before));
        const sound = await compiles(prover, edited);
        const verdicts = await checkBoth();
        score.edits++;
        if (verdicts.some((verdict) => verdict !== (sound ? 'ok' : 'rejected')))
          disagree(`check_file says ${verdicts}`);
        if (!sound) {
          score.rejected++;
          save(text);
          await checkBoth();
          continue;
        }
        text = edited;
        const exact = await look();
        score.compared += Number(Boolean(early.unchecked));
        if (exact.unchecked || exact.status !== 'ok' || !isDeepStrictEqual(seen(early), seen(exact)))
          disagree(`\n${early.text}\n${exact.text}`);
      }
    }),
  );
}

for (const prover of provers(values.prover)) {
  const score = { edits: 0, rejected: 0, compared: 0, sameProver: 0, files: [], disagreements: [] };
  const candidates = libraryFiles(prover).filter(
    ({ library, size }) => /^std/.test(library) && size > 4000 && size < 12_000,
  );
  for (const file of takingTurns(candidates, seeded(values.seed))) {
    if (score.edits >= values.count) break;
    const text = readFileSync(file.path, 'latin1');
    if (lemmasOf(text).length < 12 || !(await compiles(prover, text))) continue;
    score.files.push(file.name);
    await editFile(prover, file, text, score);
  }
  console.log(`${prover.name}: ${score.edits} edits to ${score.files.join(', ')}`);
  console.log(
    `coqc rejects ${score.rejected}; goals on trust compared after ${score.compared}; ${score.sameProver} left the same prover at work`,
  );
  console.log([`${score.disagreements.length} disagreements`, ...score.disagreements].join('\n'));
  if (score.disagreements.length > 0 || score.compared === 0) process.exitCode = 1;
}
