import { expect, test } from 'vitest';
import { lines, project, tree } from '../support/project';

const PRELUDE = lines(
  'Require Import List ZArith. Import ListNotations.',
  'Inductive tree := Leaf | Node (l : tree) (x : nat) (r : tree).',
  'Fixpoint mirror t := match t with Leaf => Leaf | Node l x r => Node (mirror r) x (mirror l) end.',
  'Inductive wide := One | Two | Three | Many (a b c d e f g h i j k l m n o p : wide).',
);

/** By default there is time to try every value, however busy the machine is. */
async function call(text, tool, args, seconds = '100') {
  const server = await project({ 'F.v': text }, { flags: ['--refute-within', seconds] });
  return server.call(tool, { file: 'F.v', ...args });
}

test.for([
  ['forall n m, n - m + m = n', { n: '0', m: '1' }],
  ['forall n, n > 2 -> n * n < 10', { n: '4' }],
  ['forall z : Z, (0 <= z + z)%Z', { z: '(-1)%Z' }],
  ['forall a b, andb a b = orb a b', { a: 'true', b: 'false' }],
  ['forall (A : Type) (l : list A), rev l = l', { A: 'nat', l: expect.stringMatching(/^\[\d; \d\]$/) }],
  ['forall l : list nat, NoDup l -> NoDup (l ++ l)', { l: '[0]' }],
  ['forall l, (forall x, In x l -> x < 2) -> length l < 2', { l: expect.any(String) }],
  ['forall t, mirror t = t', { t: expect.stringContaining('Node') }],
  // The values of its second depth are too many to list.
  ['forall w, w = One', { w: 'Two' }],
  ['1 = 2', {}],
])('add_lemma says that %s is false', async ([statement, counterexample]) => {
  const result = await call(PRELUDE, 'add_lemma', { name: 'wrong', statement });
  expect(result.admits[0].counterexample, result.text).toEqual(counterexample);
  expect(result.summary).toContain('Rocq proves it false');
});

test.for([
  'forall n m, m <= n -> n - m + m = n',
  'forall t, mirror (mirror t) = t',
  'forall x : Empty_set, 1 = 2',
  'forall n, n < 0 -> False',
  'forall f : nat -> nat, (forall x, f x = 7) -> f 0 = 7',
])('%s is true, and gets none', async (statement) => {
  const { admits } = await call(PRELUDE, 'add_lemma', { name: 'right', statement });
  expect(admits).toHaveLength(1);
  expect(admits[0].counterexample).toBeUndefined();
});

test('close_admits refutes what it leaves open, under the hypotheses of the goal and of its section', async () => {
  const source = lines(
    'Section S. Variable k : nat. Hypothesis big : 2 < k.',
    'Lemma l n : n + 0 = n /\\ (n < k -> S n < k).',
    'Proof. split. - admit. - intro H. admit. Admitted.',
    'Hypothesis absurd : False.',
    'Lemma vacuous : k = 0. Admitted.',
    'End S.',
  );
  const { admits, text } = await call(source, 'close_admits', { tactics: ['reflexivity'] });
  expect(admits.map(({ counterexample }) => counterexample)).toEqual([undefined, { k: '3', n: '2' }, undefined]);
  expect(text).toContain('false for k := 3, n := 2');
});

test('a Let that Qed seals is given no other value', async () => {
  const source = 'Section S. Variable n : nat. Let m : nat. exact 0. Qed. Lemma f : n + m = n. Admitted. End S.';
  const { admits } = await call(source, 'close_admits', { tactics: ['reflexivity'] });
  expect(admits.map(({ counterexample }) => counterexample)).toEqual([undefined]);
});

test.for([
  ['nine variables', 'Variables (a : nat) (b c d e f g h i : unit).', 'x = 0'],
  [
    'a definition that is tied to a variable',
    'Variables (a : nat) (A : Type). Definition same (y : A) := y.',
    'forall l : list A, List.map same l = l -> x = 0',
  ],
])(
  'in a section with %s, a goal is false only if the hypotheses of the section can hold',
  async ([, context, claim]) => {
    const section = (name, hypothesis) =>
      `Section S. ${context} Hypothesis H : ${hypothesis}. Lemma ${name} (x : nat) : ${claim}. Admitted. End S.`;
    const source = `Require List. Module A. ${section('vacuous', 'a < 0')} End A.\n${section('wrong', 'a < 1')}`;
    const { admits } = await call(source, 'close_admits', { tactics: ['fail'] });
    expect(admits.map(({ counterexample }) => counterexample?.x)).toEqual([undefined, '1']);
    tree({
      'T.v': section('vacuous', 'a < 0').replace('Admitted', 'inversion H. Qed').replace(/^/, 'Require List. '),
    }).expectCompiles('T.v');
  },
);

test('a false goal gets its counterexample, and no search', async () => {
  const source = `${PRELUDE}Lemma t : forall a, list_sum (rev a) = length a. Admitted.\n`;
  const { admits } = await call(source, 'close_admits', { name: 't', search_ms: 3_600_000 });
  expect(admits[0].counterexample).toEqual({ a: '[0]' });
});

test.for([
  ['before the values that refute', 'forall t, mirror t = t', '0.001'],
  ['among more choices than can be tried', 'forall a b c d e f g h : tree, mirror (mirror a) = a', '0.5'],
])('--refute-within stops it %s', async ([, statement, seconds]) => {
  const { status, admits } = await call(PRELUDE, 'add_lemma', { name: 'l', statement }, seconds);
  expect(status).toBe('ok');
  expect(admits[0].counterexample).toBeUndefined();
});

test("a goal that a functor's parameter makes true gets none", async () => {
  const source = 'Module Type S. Axiom z : 1 < 0. End S. Module F (X : S). Lemma b (k : nat) : k = 0. Admitted. End F.';
  const { admits } = await call(source, 'close_admits', { tactics: ['fail'] });
  expect(admits.map(({ counterexample }) => counterexample)).toEqual([undefined]);
});
