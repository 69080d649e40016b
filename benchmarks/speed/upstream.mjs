// What a change to the base file of a real library costs above it, against make.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import { Document, sectionsWithVariables } from '../../dist/modules/src/syntax/document.js';
import { fromBuffer } from '../../dist/modules/src/syntax/source.js';
import { LIBRARIES, withProjectFile } from '../lib/libraries.mjs';
import { withServer, withTree } from '../lib/scratch.mjs';
import { row, succeeding, time, timeProgram } from './measure.mjs';

const added = (name) => `\nLemma ${name} (n : nat) : Logic.eq (Nat.add O n) n.\nProof. reflexivity. Qed.\n`;

/** Puts `idtac.` into the middle one of the proofs in sections. */
function touchSectionProof(path) {
  const content = readFileSync(path);
  const proofs = new Document(fromBuffer(content)).proofs.filter(
    (proof) =>
      proof.terminator?.keyword === 'Qed' &&
      proof.statement.keyword !== 'Instance' &&
      sectionsWithVariables(proof)[0] &&
      proof.blocks.every(({ kind }) => kind === 'Section'),
  );
  const { start } = proofs[proofs.length >> 1].body[0];
  writeFileSync(
    path,
    Buffer.concat([content.subarray(0, start), Buffer.from('all: idtac. '), content.subarray(start)]),
  );
}

async function above(prover, name) {
  const { base, top, files } = LIBRARIES[name];
  const library = Object.entries(withProjectFile(files(prover))).map(([file, text]) => [`lib/${file}`, text]);
  const application = {
    'app/_CoqProject': '-R ../lib Copy\n-Q . App\n-arg -w -arg -all\n',
    'app/A.v': `From Copy Require Import ${basename(base, '.v')} ${top}.\nLemma t (n : nat) : Logic.eq (Nat.add O n) n.\nProof.\nAdmitted.\n`,
  };
  return withTree({ ...Object.fromEntries(library), ...application }, (root) => {
    const [folder, edited] = [join(root, 'lib'), join(root, 'lib', base)];
    timeProgram(prover, 'coq_makefile', ['-f', '_CoqProject', '-o', 'Makefile'], folder);
    const make = () => timeProgram(prover, 'make', [`-j${availableParallelism()}`], folder).ms;
    make();
    appendFileSync(edited, added('before_all'));
    const rebuild = make();
    return withServer(root, { prover }, async ({ call }) => {
      const step = (tactic) =>
        time(async () => {
          const { attempts, text } = await succeeding(call('try_step', { file: 'app/A.v', name: 't', tactic }));
          if (attempts[0].outcome !== 'closes') throw new Error(text);
        });
      await succeeding(call('check_project', { affected: true }));
      await step('apply before_all');
      appendFileSync(edited, added('just_added'));
      const afterAdding = await step('exact (@just_added n)');
      touchSectionProof(edited);
      const afterEditing = await step('apply just_added');
      appendFileSync(edited, added('one_more'));
      const affected = await time(() => succeeding(call('check_project', { affected: true })));
      return [
        row(
          `Next \`try_step\` above ${name}, with a lemma just added to \`${base}\``,
          afterAdding,
          '`make -j`',
          rebuild,
          0.05,
        ),
        row('The same after an edit to a proof in a section there', afterEditing, '`make -j`', rebuild, 0.05),
        row('`affected` after adding a lemma there', affected, '`make -j`', rebuild, 0.1),
      ];
    });
  });
}

export const upstream = Object.fromEntries(
  Object.keys(LIBRARIES).map((name) => [`upstream-${name}`, (prover) => above(prover, name)]),
);
