// A proof is closed, with earlier ones skipped, exactly if coqc accepts the file.
import { expect, test } from 'vitest';
import { lines, project } from '../support/project';

const FILES = {
  _CoqProject: '-R . P\n',
  'Poly.v': '#[export] Set Universe Polymorphism.\n',
  'NoDefault.v': '#[export] Unset Default Proof Using.\n',
  'vars.v': 'Variable H : False.\n',
  'opener.v': 'Section S. Variable H : False.\n',
};
const FLAGS = ['-R', '.', 'P'];
const inSection = (lemma, variables = 'Variable H : False.') => `Section S. ${variables} ${lemma} exact I. Qed. End S.`;
const L = 'Lemma l : True. Proof.';
const OF_L = ['exact l.', 'exact (l ltac:(assumption)).'];

/** Only the proof says that the first universe is below the second. */
const ordered = (lead = '') => `${lead} Lemma l@{i j +} (A : Type@{i}) (B : Type@{j}) : True.
  Proof. exact ((fun _ : Type@{j} => I) Type@{i}). Qed. Monomorphic Universes u v. Monomorphic Constraint u < v.`;
const OF_ORDERED = ['exact (l@{u v} nat nat).', 'exact (l@{u u} nat nat).'];
const UNIVERSES = 'Definition U := Type. Definition V := Type.';
const U_BELOW_V = 'exact ((fun _ : V => I) U).';

test.for([
  ['a tactic that says using', inSection('Lemma l : True. Proof with auto using I.'), OF_L],
  ['variables in a loaded file', inSection(L, 'Load "./vars".'), OF_L],
  ['a section that a loaded file opens', `Load "./opener". ${L} exact I. Qed. End S.`, OF_L],
  [
    'a default that an import takes back',
    `Set Default Proof Using "Type". Lemma k : True. Proof. auto. Qed. Require Import NoDefault. ${inSection(L)}`,
    OF_L,
  ],
  [
    'admitted lemmas that keep no variables',
    `Unset Keep Admitted Variables. ${inSection('Lemma l : True. Proof using H.')}`,
    OF_L.toReversed(),
  ],
  ['polymorphism from an import', ordered('Require Import Poly.'), OF_ORDERED],
  [
    'polymorphism from a later import',
    ordered('Require Poly. Lemma k : True. Proof. auto. Qed. Import Poly.'),
    OF_ORDERED,
  ],
  ['polymorphism from an attribute', ordered('#[universes(polymorphic)]'), OF_ORDERED],
  ['polymorphism from a flag', ordered(), OF_ORDERED, ['-set', 'Universe Polymorphism']],
  ['a universe constraint', `${UNIVERSES} ${L} ${U_BELOW_V} Qed.`, [U_BELOW_V, 'exact ((fun _ : U => I) V).']],
])('below a lemma with %s', async ([, above, [right, wrong], flags = []]) => {
  const _CoqProject = lines('-R . P', ...flags.map((flag) => `-arg "'${flag}'"`));
  const server = await project({ ...FILES, _CoqProject });
  for (const [tactic, closed] of [
    [wrong, false],
    [right, true],
  ]) {
    const file = `T${closed}.v`;
    const text = (proof) => lines(above, 'Lemma t (no : False) : True.', 'Proof.', proof);
    server.write(file, text('Admitted.'));
    const result = await server.call('insert_tactic', { file, name: 't', tactic });
    expect(result.closed, result.text).toBe(closed);
    server.write(file, text(`${tactic} Qed.`));
    expect(server.coqc(file, ...FLAGS, ...flags).ok).toBe(closed);
  }
});

test('a proof that orders no earlier universes anew runs no skipped proof', async () => {
  const text = lines(UNIVERSES, 'Definition w : V := U.', `${L} never_run. Qed.`, 'Lemma t : True.', 'Admitted.');
  const server = await project({ 'T.v': text });
  const tactic = `pose (@nil Type). ${U_BELOW_V}`;
  expect(await server.call('insert_tactic', { file: 'T.v', name: 't', tactic })).toMatchObject({ closed: true });
  expect((await server.call('focus_proof', { file: 'T.v', name: 't' })).checked).toBe('proof');
});

test('a range is not refused for the variables that a skipped lemma seems to take', async () => {
  const text = lines('Section S. Variable n : nat.', `${L} exact I. Qed.`, 'Goal True. clear n. exact l. Qed. End S.');
  const server = await project({ 'T.v': text });
  const range = { start: { line: 2 }, end: { line: 2 } };
  expect((await server.call('check_range', { file: 'T.v', range })).status).toBe('ok');
  server.expectCompiles('T.v');
});
