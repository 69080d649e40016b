// Elpi programs read files that no Rocq command declares.
import { expect, test } from 'vitest';
import { expectCheck } from '../support/builds';
import { expectRejected, lines, needs, tree } from '../support/project';
import { machine } from '../support/sharing';

const DEFINE = 'main _ :- value V, coq.env.add-const "c" V _ _ _.';
const program = (...accumulation) =>
  lines('From elpi Require Import elpi.', 'Elpi Command define.', ...accumulation, 'Elpi define.');
const value = (term) => `pred value o:term.\nvalue {{ ${term} }}.\n`;
const BASE = {
  _CoqProject: lines('-R . P', 'sub/A.v', 'B.v'),
  'B.v': 'Require Import P.sub.A. Lemma b : c = true. Proof. reflexivity. Qed.',
};
const CASES = {
  'a file that another accumulates': {
    files: {
      'sub/A.v': program('From P.sub Extra Dependency "first.elpi" as first.', 'Elpi Accumulate File first.'),
      'sub/first.elpi': `accumulate "coq://P.sub/second".\n${DEFINE}`,
      'sub/second.elpi': value(true),
    },
    change: { 'sub/second.elpi': value(false) },
  },
  'a file that its code opens': {
    files: {
      'sub/A.v': program(`Elpi Accumulate lp:{{ pred value o:term.
        value V :- open_in "choice" S, input_line S L, if (L = "yes") (V = {{ true }}) (V = {{ false }}). ${DEFINE} }}.`),
      choice: 'yes\n',
    },
    change: { choice: 'no\n' },
  },
};

test.for(Object.keys(CASES))('a change to %s is seen, here and in another checkout', async (name, { skip }) => {
  needs('elpi.elpi', skip);
  const { files, change } = CASES[name];
  const [here, changed] = [machine(), tree({ ...BASE, ...files, ...change })];
  const server = await here.serve(tree({ ...BASE, ...files }));
  await expectCheck(server, 'B.v', 'ok');
  await expectCheck(server, 'sub/A.v', 'ok');
  expectRejected(await here.check(changed, 'rejected'), /Unable to unify/);
  for (const [path, text] of Object.entries(change)) server.write(path, text);
  expectRejected(await server.call('check_file', { file: 'B.v' }), /Unable to unify/);

  const reference = tree({ ...BASE, ...files, ...change });
  reference.expectCompiles('sub/A.v', '-R', '.', 'P');
  expect(reference.coqc('B.v', '-R', '.', 'P').stderr).toMatch(/Unable to unify/);
});

test('a file whose program computes the name of what it reads is not stored', async ({ skip }) => {
  needs('elpi.elpi', skip);
  const { files, change } = CASES['a file that its code opens'];
  const computed = {
    ...BASE,
    ...files,
    'sub/A.v': files['sub/A.v'].replace('open_in "choice"', 'F is "cho" ^ "ice", open_in F'),
  };
  const here = machine();
  await here.check(tree(computed));
  expectRejected(await here.check(tree({ ...computed, ...change }), 'rejected'), /Unable to unify/);
});
