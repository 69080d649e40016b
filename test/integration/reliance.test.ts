// What a closed proof is said to rest on is what coqc's Print Assumptions lists.
import { expect, test } from 'vitest';
import { lines, project, tree } from '../support/project';

const HINT = (name) => `#[export] Hint Resolve ${name} : core.`;
const GOAL = 'Lemma t : 1 = 2. Admitted.';
const FUNCTOR = (proof) => `Module Type T. End T. Module E. End E. Module F (X : T). ${proof} End F. Module M := F E.`;
const patiently = { timeout_ms: 20_000 };

const open = (library, user) =>
  project({ _CoqProject: '-Q . P\n', 'A.v': lines(library), 'B.v': lines('Require Import P.A.', user) });

function axiomsOfT(repo) {
  repo.write('Judge.v', `${repo.read('B.v')}Print Assumptions t.\n`);
  return [...repo.coqc('Judge.v', '-Q', '.', 'P').stdout.matchAll(/^(\S+) :/gm)].map(([, name]) => name);
}

test.for([
  ['a local lemma', `#[local] Lemma todo : 1 = 2. Admitted. ${HINT('todo')}`],
  [
    'a lemma that Search hides',
    `Module Private_M. Lemma todo : 1 = 2. Admitted. End Private_M. ${HINT('Private_M.todo')}`,
  ],
  ["a functor's local lemma", `${FUNCTOR('#[local] Lemma todo : 1 = 2. Admitted.')} ${HINT('M.todo')}`],
  ['an obligation', `Require Program.Tactics. Program Definition p : 1 = 2 := _. Admit Obligations. ${HINT('p')}`],
])('a hint that rests on %s of another file is named', async ([, library]) => {
  const repo = await open(library, GOAL);
  const results = [];
  for (const scope of [{ file: 'B.v' }, { file: 'B.v', name: 't' }, { project: '.' }]) {
    const result = await repo.call('close_admits', { ...scope, tactics: ['auto'], dry_run: true });
    results.push(result.solved[0].admitted, result.uses_admitted);
  }
  results.push((await repo.call('insert_tactic', { file: 'B.v', name: 't', tactic: 'auto.' })).uses_admitted);
  const [axiom] = axiomsOfT(repo);
  expect(results).toEqual(results.map(() => [expect.stringContaining(axiom)]));
});

test.for([
  ['an axiom', 'Axiom bad : False. Lemma h : 1 = 2. destruct bad. Qed.', 'bad'],
  [
    'a disabled check',
    '#[bypass_check(guard)] Fixpoint f (n : nat) : False := f n. Lemma h : 1 = 2. destruct (f 0). Qed.',
    'f is assumed to be guarded.',
  ],
])("a closed proof names %s of the project's, and not the axiom of a library", async ([, library, named]) => {
  const classical = 'Require Classical. Lemma c : 1 = 2. destruct (Classical_Prop.classic True); exact h. Qed.';
  const repo = await open(`${library} ${classical} ${HINT('c')}`, GOAL);
  const { solved } = await repo.call('close_admits', { file: 'B.v', tactics: ['auto'], dry_run: true });
  const closed = await repo.call('insert_tactic', { file: 'B.v', name: 't', tactic: 'auto.' });
  expect([solved[0].axioms, closed.uses_axioms]).toEqual([[named], [named]]);
});

test('the portfolio names an admitted hint of its own file, in a proof that stays open too', async () => {
  const todo = `Lemma todo : 1 = 2. Admitted. ${HINT('todo')}`;
  const rest =
    'Lemma partly : 1 = 2 /\\ False. Proof. split. - admit. - admit. Admitted. Lemma fine : 0 = 0. Admitted.';
  const repo = await open('', lines(todo, GOAL, rest));
  const { solved } = await repo.call('close_admits', { file: 'B.v', tactics: ['auto'] });
  expect(solved.map(({ proof, admitted }) => [proof, admitted])).toEqual([
    ['t', axiomsOfT(repo)],
    ['partly', ['todo']],
    ['fine', undefined],
  ]);
});

test('a lemma that the same call proves is not named', async () => {
  const library = `Definition c := 1. Lemma easy : c = 1. Admitted. ${HINT('easy')}`;
  const repo = await open(library, 'Lemma t : c = 1 /\\ True. Admitted.');
  const result = await repo.call('close_admits', {
    project: '.',
    tactics: ['split; [exact easy | exact I]', 'reflexivity'],
    ...patiently,
  });
  expect([result.solved.map(({ admitted }) => admitted), result.uses_admitted]).toEqual([
    [undefined, undefined],
    undefined,
  ]);
  repo.expectCompiles('A.v', '-Q', '.', 'P');
  expect(axiomsOfT(repo)).toEqual([]);
});

test.for([
  [
    'an anonymous instance',
    'Class C : Prop := c : 1 = 1. #[global] Instance : C. Proof. reflexivity. Qed.',
    'exact c.',
  ],
  ["a functor's lemma", FUNCTOR('Lemma l : 1 = 1. Proof. reflexivity. Qed.'), 'exact M.l.'],
])('the skipped proof of %s is not called admitted', async ([, above, tactic]) => {
  const repo = await open('', lines(above, 'Lemma t : 1 = 1. Admitted.'));
  const result = await repo.call('insert_tactic', { file: 'B.v', name: 't', tactic });
  expect([result.closed, result.uses_admitted, axiomsOfT(repo)]).toEqual([true, undefined, []]);
});

test('an admitted lemma of an installed library is named', async () => {
  const installed = tree({ 'P/A.v': 'Lemma todo : 1 = 2. Admitted.' });
  installed.expectCompiles('P/A.v', '-Q', 'P', 'P');
  const env = { COQPATH: installed.root, ROCQPATH: installed.root };
  const repo = await project({ 'B.v': lines('Require Import P.A.', GOAL) }, { env });
  const result = await repo.call('insert_tactic', { file: 'B.v', name: 't', tactic: 'exact todo.' });
  expect(result.uses_admitted, result.text).toEqual(['todo']);
});

test('a closed proof names an admitted lemma that a signature hides', async () => {
  const { call } = await project({
    _CoqProject: '-Q . P',
    'L.v':
      'Module Type S. Parameter x : False. End S. Module M : S. Lemma x : False. Admitted. End M. Definition y := M.x.',
    'A.v': 'From P Require Import L. Theorem t : False. Admitted.',
  });
  const result = await call('insert_tactic', { file: 'A.v', name: 't', tactic: 'exact y.' });
  expect(result, result.text).toMatchObject({ closed: true, uses_admitted: ['P.L.M.x'] });
  expect((await call('verify_proof', { file: 'A.v', allow_axioms: ['P.L.M.x'] })).verified).toBe(false);
});

const SEALED = (proof) =>
  `Module Type E. End E. Module N. End N. Module Type T. Axiom H : 1 = 1. End T.
   Module F (X : E) : T. Lemma H : 1 = 1. ${proof} End F. Module M := F N.`;

test.for([
  ['exact bad. Qed.', ['bad']],
  ['reflexivity. Qed.', undefined],
  ['Admitted.', ['M.H']],
])('behind a sealed functor, a proof that ends in %j is no axiom', async ([proof, admitted]) => {
  const repo = await open('', `Lemma bad : 1 = 1. Admitted. ${SEALED(proof)} Lemma t : 1 = 1. Admitted.`);
  const result = await repo.call('insert_tactic', { file: 'B.v', name: 't', tactic: 'exact M.H.' });
  expect([result.uses_admitted, result.uses_axioms], result.text).toEqual([admitted, undefined]);
});

test('what a sealed functor admits cannot be allowed as an axiom', async () => {
  const repo = await open(SEALED('Admitted.'), 'Lemma t : 1 = 1. exact M.H. Qed.');
  const result = await repo.call('verify_proof', { file: 'B.v', name: 't', allow_axioms: ['P.A.M.H'] });
  expect(result.assumptions).toMatchObject([{ kind: 'admitted', allowed: false }]);
});
