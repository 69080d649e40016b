// A repair keeps a lemma's section variables, its value and its assumptions, or is not made.
import { expect, test } from 'vitest';
import { commit } from '../support/builds';
import { lines, project } from '../support/project';

/** Commits the file with `before` above the proofs, and repairs it with `after` there. */
async function repaired(before, after, proofs) {
  const repo = await project({ 'A.v': lines(before, proofs) });
  repo.expectCompiles('A.v');
  commit(repo.root);
  repo.write('A.v', lines(after, proofs));
  const result = await repo.call('repair_proofs', { file: 'A.v' });
  const printed = (query) => {
    repo.write('Judge.v', repo.read('A.v') + query);
    const { ok, stdout, stderr } = repo.coqc('Judge.v');
    expect(ok, stderr + result.text).toBe(true);
    return stdout.replace(/\s+/g, ' ').trim();
  };
  return { ...result, printed, isUntouched: repo.read('A.v') === lines(after, proofs) };
}

const K = (value) => `Definition k := ${value}.`;
const GONE = `${K(1)} Lemma gone : k = 1. Proof. reflexivity. Qed.`;
const CASES = 'Lemma cases b : orb b (negb b) = true. Proof. now destruct b. Qed.';
const EXCLUDED = 'forall b, orb b (negb b) = true';
const TODO = (claim) => `Lemma todo : ${claim}. Admitted. #[export] Hint Resolve todo : core.`;
const SIZES = 'Definition min_size := 1. Definition max_size := 9.';
const section = (hypothesis, claim, script) =>
  `Section S. Variable n : nat. Hypothesis H : ${hypothesis}. Lemma l : ${claim}. Proof. ${script} Qed. End S.`;

test.for([
  ['take a hypothesis of its section', K(1), K(2), section('False', 'k = 1', 'reflexivity.')],
  [
    'leave the goal to an old step that finds a hypothesis',
    GONE,
    K(2),
    section('k = 1', 'k = 1', 'rewrite gone. auto.'),
  ],
  ['rest on an admitted hint', K(1), `${K(2)} ${TODO('k = 1')}`, 'Lemma l : k = 1. Proof. reflexivity. Qed.'],
  ['rest on an axiom', GONE, `${K(2)} Axiom gone2 : k = 1.`, 'Lemma l : k = 1. Proof. exact gone. Qed.'],
  [
    'give a definition another value',
    SIZES,
    'Definition min_size := 1.',
    'Definition d : nat. exact max_size. Defined.',
  ],
  ['give a sealed value another', SIZES, 'Definition min_size := 1.', 'Lemma d : nat. exact max_size. Qed.'],
  [
    'take a new definition for a renamed one',
    SIZES,
    'Definition top_size := 8.',
    'Definition d : nat. exact max_size. Defined.',
  ],
  [
    'take the same text with another meaning for a renamed definition',
    `${K(1)} Definition old := k.`,
    `${K(1)} Module Z. ${K(7)} End Z. Import Z. Definition new := k.`,
    'Definition d : nat. exact old. Defined.',
  ],
  ['choose another witness', GONE, K(2), 'Definition d : {n | k = n}. eexists. exact gone. Defined.'],
])('a repair does not %s', async ([, before, after, proofs]) => {
  const result = await repaired(before, after, proofs);
  expect(result).toMatchObject({ repaired: [], proofs: [{ status: 'failed' }], isUntouched: true });
});

test.for([
  [
    'goes on past a tactic that takes a hypothesis',
    CASES,
    K(1),
    section(EXCLUDED, EXCLUDED, 'exact cases.'),
    'Check l.',
    'l : forall b : bool, (b || negb b)%bool = true',
  ],
  [
    'lets an old step use the hypothesis that it needs',
    `${K(1)} Lemma law : k = 1. Proof. reflexivity. Qed.`,
    `${K(1)} Lemma law : 1 = k. Proof. reflexivity. Qed.`,
    section('n = 1', 'n = k', 'transitivity 1. 2: exact (eq_sym law). assumption.'),
    'Check l.',
    'l : forall n : nat, n = 1 -> n = k',
  ],
  [
    'goes on past a tactic that finds an admitted hint',
    CASES,
    `${K(1)} ${TODO(EXCLUDED)}`,
    `Lemma l : ${EXCLUDED}. Proof. exact cases. Qed.`,
    'Print Assumptions l.',
    'Closed under the global context',
  ],
  [
    'follows a certain rename in a value',
    SIZES,
    'Definition min_size := 1. Definition limit := 9.',
    'Definition d : nat. exact max_size. Defined.',
    'Compute d.',
    '= 9 : nat',
  ],
  [
    'mends a proposition inside a value',
    GONE,
    K(1),
    'Definition d : {n : nat | k = 1}. exists 7. exact gone. Defined.',
    'Compute proj1_sig d.',
    '= 7 : nat',
  ],
])('a repair %s', async ([, before, after, proofs, query, answer]) => {
  expect((await repaired(before, after, proofs)).printed(query)).toBe(answer);
});

test('a rename is followed where the name that has gone raises no error', async () => {
  const lemma = (name) => `Lemma ${name} n : n * 1 = n. Proof. induction n; simpl; auto. Qed.`;
  const result = await repaired(lemma('old'), lemma('new'), 'Lemma l k : k * 1 = k. Proof. auto using old. Qed.');
  expect(result.repaired).toMatchObject([{ after: 'Proof. auto using new. Qed.' }]);
});

test('a script that is written anew keeps its comments', async () => {
  const script =
    'Lemma l (x : c) : x = x.\nProof.\n  destruct x. (* one *)\n  - (* two *) auto.\n  - (* three *) auto.\nQed.';
  const result = await repaired('Inductive c := R | G.', 'Inductive c := R.', script);
  expect(result.repaired[0].after.match(/\(\* \w+ \*\)/g).sort()).toEqual(['(* one *)', '(* three *)', '(* two *)']);
});

test('a proof that needs a hypothesis no more is said to, and keeps it if a user gives it', async () => {
  const aux = (premise) => `Lemma aux n : ${premise} n + 0 = n. Proof. auto. Qed.`;
  const lemma = section('n > 0', 'n + 0 = n', 'apply aux. exact H.');
  const alone = await repaired(aux('n > 0 ->'), aux(''), lemma);
  expect(alone.notices).toEqual([expect.stringContaining('proof of l needs fewer variables')]);
  const used = await repaired(aux('n > 0 ->'), aux(''), `${lemma} Definition u := l 1 (le_n 1).`);
  expect(used.printed('Check l.')).toBe('l : forall n : nat, n > 0 -> n + 0 = n');
});
