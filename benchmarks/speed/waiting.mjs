// How long a call waits for builds and long files, against make and coqc.
import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Document } from '../../dist/modules/src/syntax/document.js';
import { fromBuffer } from '../../dist/modules/src/syntax/source.js';
import { copyOfStdpp, installed } from '../lib/corpus.mjs';
import { withServer, withTree } from '../lib/scratch.mjs';
import { medianOf, mediansOf, row, succeeding, time, timeProgram } from './measure.mjs';
import { freshTactic } from './warm.mjs';

const APPLICATION = 'From Copy Require Import list.\nLemma t : forall n m : nat, n + m = m + n.\nProof.\nAdmitted.\n';

/** Puts `idtac.` into an opaque proof of a file: the first one past that share of them. */
function touchProof(path, share) {
  const content = readFileSync(path);
  const proofs = new Document(fromBuffer(content)).proofs.filter(({ terminator }) => terminator?.keyword === 'Qed');
  const { start } = proofs[Math.floor(proofs.length * share)].body[0];
  writeFileSync(
    path,
    Buffer.concat([content.subarray(0, start), Buffer.from('all: idtac. '), content.subarray(start)]),
  );
}

export async function interfaces(prover, rounds) {
  const library = copyOfStdpp(prover, ['list']);
  library._CoqProject = `-Q . Copy\n-arg -w -arg -all\n${Object.keys(library).join('\n')}\n`;
  const files = {
    ...Object.fromEntries(Object.entries(library).map(([name, text]) => [`lib/${name}`, text])),
    'app/_CoqProject': '-Q ../lib Copy\n-Q . App\n-arg -w -arg -all\n',
    'app/A.v': APPLICATION,
  };
  const byMake = (root) => {
    timeProgram(prover, 'coq_makefile', ['-f', '_CoqProject', '-o', 'Makefile'], root);
    return timeProgram(prover, 'make', [`-j${availableParallelism()}`], root).ms;
  };
  const byServer = (root) =>
    withServer(root, { prover }, async ({ call }) => {
      const timed = (tool, args, onTrust) =>
        time(async () => {
          const { unchecked } = await succeeding(call(tool, { file: 'app/A.v', ...args }));
          if (Boolean(unchecked) !== onTrust) throw new Error(`${tool} was ${onTrust ? 'exact' : 'on trust'}.`);
        });
      const step = (onTrust) => timed('try_step', { name: 't', tactic: freshTactic() }, onTrust);
      const first = await timed('focus_proof', { name: 't' }, true);
      await timed('check_file', {}, false);
      const idle = await medianOf(400, () => step(false));
      touchProof(join(root, 'lib/base.v'), 0.5);
      return { first, idle, next: await step(true), beside: await medianOf(400, () => step(true)) };
    });
  const { make, first, idle, next, beside } = await mediansOf(rounds, async () => ({
    make: await withTree(library, byMake),
    ...(await withTree(files, byServer)),
  }));
  return [
    row('First goal above `list.v`, from a fresh clone', first, '`make -j`', make, 0.45),
    row('Next `try_step` after an edit to a proof in `base.v`', next, '`make -j`', make, 0.1),
    row('`try_step` while the exact build runs', beside, 'its idle time', idle, 2),
  ];
}

/** `fin_maps.v` leaves the section variables of its proofs open, so it can be divided only once it has been built. */
export async function lanes(prover, rounds) {
  const rows = [];
  for (const name of ['list.v', 'fin_maps.v']) {
    const file = 'Copy.v';
    const { coqc, cold, edited } = await mediansOf(rounds, () =>
      withTree({ [file]: readFileSync(installed(prover, `stdpp/${name}`)) }, (root) =>
        withServer(root, { prover }, async ({ call }) => {
          const check = () => time(() => succeeding(call('check_file', { file })));
          const figures = { coqc: timeProgram(prover, 'coqc', [file], root).ms, cold: await check() };
          touchProof(join(root, file), 0.02);
          return { ...figures, edited: await check() };
        }),
      ),
    );
    rows.push(
      row(`\`check_file\` on \`${name}\`, cold`, cold, '`coqc`', coqc, 0.8),
      row(`\`${name}\` again, after an edit to a proof near its top`, edited, '`coqc`', coqc, 0.15),
    );
  }
  return rows;
}

export function builtBefore(prover) {
  const file = 'Copy.v';
  return withTree({ [file]: readFileSync(installed(prover, 'stdpp/fin_maps.v')) }, async (root) => {
    await withServer(root, { prover }, ({ call }) => succeeding(call('check_project')));
    touchProof(join(root, file), 0.5);
    const cold = await withServer(root, { prover }, ({ call }) => time(() => succeeding(call('check_file', { file }))));
    const coqc = timeProgram(prover, 'coqc', [file], root).ms;
    return [row('`check_file` on `fin_maps.v`, cold, after a build and an edit', cold, '`coqc`', coqc, 0.65)];
  });
}
