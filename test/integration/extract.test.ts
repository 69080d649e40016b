import { expect, test } from 'vitest';
import { document, expectRejected, lines } from '../support/project';

/** Extracts the first admit of `main`, and proves the new lemma with `script`. */
async function extracted(text, script, more = {}) {
  const doc = await document(text);
  const result = await doc.call('extract_lemma', {
    name: 'main',
    admit_hash: await doc.hashOf('main'),
    new_name: 'part',
    ...more,
  });
  expect(result, result.text).toMatchObject({ status: 'ok', written: true, changed: [doc.file] });
  const proved = await doc.call('insert_tactic', { name: 'part', admit_hash: result.admits[0].hash, tactic: script });
  expect(proved.closed, proved.text).toBe(true);
  expect(doc.text()).not.toMatch(/admit/i);
  doc.expectCompiles();
  return doc.text();
}

test('the goal becomes a lemma above the proof and its comment, over the same names', async () => {
  const text = lines(
    '(** Doc. *)',
    'Lemma main n : n + 0 = n.',
    'Proof.',
    '  induction n as [|m IH].',
    '  - reflexivity.',
    '  - admit.',
    'Admitted.',
  );
  const after = await extracted(text, 'simpl. now rewrite IH.');
  expect(after).toMatch(/^Lemma part \(m : nat\) \(IH : m \+ 0 = m\) : S m \+ 0 = S m\.\n[^]*\(\*\* Doc/);
  expect(after).toContain('  - exact (part m IH).\nQed.');
});

test.for([
  [
    'local definitions',
    'Lemma main : 2 = 2. Proof. set (f := fun x : nat => x). pose (k := f 2). change (k = 2). admit. Admitted.',
    'unfold k, f. reflexivity.',
  ],
  [
    'names that ssreflect reserves, and a cast',
    'Require Import ssreflect. Lemma main : 0 = 1 -> 1 = 0. Proof. move=> ?. pose z : nat := 0. admit. Admitted.',
    'by [].',
  ],
  [
    'implicit arguments',
    'Set Implicit Arguments. Lemma main (A : Type) (x : A) : x = x -> @nil A = nil. Proof. intro H. admit. Admitted.',
    'clear H. reflexivity.',
  ],
  [
    'section variables',
    'Section S. Variables (a b : nat) (E : a = b). Lemma main : b = a /\\ True. Proof. split. admit. exact I. Admitted. End S.',
    'now rewrite E.',
  ],
  [
    'a default Proof using',
    'Set Default Proof Using "Type". Section S. Variables (T : Type) (x : T). Lemma main : x = x /\\ inhabited T. Proof. split. reflexivity. admit. Admitted. End S.',
    'exact (inhabits x).',
  ],
  [
    'variables that its proof may not use',
    'Set Default Proof Using "Type". Section S. Variables (T : Type) (x : T). Lemma main : 1 = 1. Proof. admit. Admitted. End S.',
    'reflexivity.',
  ],
  [
    'a hypothesis that is printed with other names',
    'Section S. Hypothesis all : forall n : nat, n = 0. Let d := all 1. Lemma main : forall n, n = 0. Proof. intro n. admit. Admitted. End S.',
    'apply all.',
  ],
  [
    'a recursive call at hand',
    'Lemma main : forall n, n + 0 = n. Proof. fix IH 1. intros [|n]. admit. simpl. f_equal. apply IH. Admitted.',
    'reflexivity.',
  ],
  [
    'a changed section hypothesis',
    'Section S. Variable a : nat. Hypothesis H : 0 = a. Lemma main : a = 0. Proof. symmetry in H. admit. Admitted. End S.',
    'exact H.',
  ],
])('a goal with %s is read back as it was', async ([, text, script]) => {
  await extracted(text, script);
});

const signature = (claim) => `Module Type T. Parameter p : nat.\nLemma main : ${claim}. Proof. admit. Admitted. End T.`;

test.for([
  [
    'a module type, above which it goes',
    `${signature('forall n, n + 0 = n')} Module M : T. Definition p := 0. Definition main n := eq_sym (plus_n_O n). End M.`,
    'auto.',
  ],
  ['a module type that is only included', `${signature('p = p')} Module M <: T. Include T. End M.`, 'reflexivity.'],
  [
    'a polymorphic lemma',
    'Polymorphic Lemma main@{u +} (A : Type@{u}) : A -> inhabited A. Proof. admit. Admitted. Check main Type.',
    'exact (@inhabits A).',
  ],
  [
    'a proof whose tactic says using',
    'Section S. Variable n : nat. Lemma main : n = n. Proof with auto using I. admit. Admitted. End S.',
    'reflexivity.',
  ],
  [
    'a proof whose variables are in an attribute',
    'Section S. Variables m n : nat. #[using="n"] Lemma main : 0 <= n. Proof. admit. Admitted. End S.',
    'apply le_0_n.',
  ],
])('what follows still compiles after a lemma is taken from %s', async ([, text, script]) => {
  await extracted(text, script);
});

test.for([
  ['a module lacks it', `${signature('p = p')} Module M : T. Definition p := 0. Definition main := eq_refl p. End M.`],
  ['a later type generates its name', 'Lemma main : True. Proof. admit. Admitted. Inductive t := C.'],
])('it is refused if %s', async ([, text]) => {
  const doc = await document(text);
  doc.expectCompiles();
  const result = await doc.call('extract_lemma', {
    name: 'main',
    admit_hash: await doc.hashOf('main'),
    new_name: 't_ind',
  });
  expectRejected(result, /With t_ind declared, `(?:End M|Inductive t := C)\.` fails/);
  expect(doc.text()).toBe(text);
});

test('keep lists the hypotheses, and what they need comes along', async () => {
  const text = 'Lemma main (a b c : nat) (H : a = b) (K : c = c) : a <= a. Proof. admit. Admitted.';
  expect(await extracted(text, 'auto.', { keep: ['H'] })).toContain('Lemma part (a b : nat) (H : a = b) : a <= a.');
});

test('a dry run, an existential variable, a name in use and an unknown hypothesis write nothing', async () => {
  const text = lines(
    'Lemma main : exists n, n = 1. Proof. eexists. admit. Admitted.',
    'Lemma plain : True. Proof. Admitted.',
  );
  const doc = await document(text);
  const extract = async (name, more) =>
    doc.call('extract_lemma', { name, admit_hash: await doc.hashOf(name), new_name: 'part', ...more });
  expect((await extract('plain', { dry_run: true })).diff).toContain('+Lemma part : True.');
  expect((await extract('main')).summary).toMatch(/existential variable \?n/);
  expect((await extract('plain', { new_name: 'main' })).status).toBe('error');
  expect((await extract('plain', { keep: ['H'] })).summary).toMatch(/no hypothesis H/);
  expect(doc.text()).toBe(text);
});

test('profile_file times sentences, and lists the imports that can all go', async () => {
  const doc = await document(
    lines(
      'Require Import Bool List.',
      'Require Import List.',
      'Require Export PeanoNat.',
      'Check rev.',
      'Lemma slow : True.',
      'Proof. do 400000 idtac. exact I. Qed.',
    ),
  );
  const { slowest, unused_imports } = await doc.call('profile_file');
  expect(unused_imports).toEqual(['Bool']);
  expect(slowest.map(({ ms }) => ms)).toEqual(slowest.map(({ ms }) => ms).sort((a, b) => b - a));
  expect(slowest).toContainEqual({ line: 6, ms: expect.any(Number), proof: 'slow', sentence: 'Qed.' });
  expect(slowest).toHaveLength(9);
});

test("a goal with ssreflect's anonymous hypotheses is extracted", async () => {
  await extracted(
    'Require Import ssreflect. Lemma main : forall n m : nat, n = m -> m = n. Proof. move=> ? ? ?. admit. Admitted.',
    'by symmetry.',
  );
});

test('no notice says that a type changes where coqc shows the same one', async () => {
  const text = (ending) =>
    `Section S. Variables a b : nat. Lemma main : a = a. Proof. clear b. ${ending} End S. Check @main.`;
  const doc = await document(text('admit. Admitted.'));
  const before = doc.coqc().stdout;
  const { notices = [] } = await doc.call('extract_lemma', {
    name: 'main',
    admit_hash: await doc.hashOf('main'),
    new_name: 'part',
  });
  expect(notices.some((notice) => notice.includes('type changes'))).toBe(doc.coqc().stdout !== before);
});

test('the sentences of a broken case that it replaces are listed', async () => {
  const doc = await document(lines('Lemma main : 1 = 1.', 'Proof.', '  rewrite nope.', '  apply precious.', 'Qed.'));
  const { removed } = await doc.call('extract_lemma', { admit_hash: await doc.hashOf('main'), new_name: 'part' });
  expect(removed).toMatchObject([
    { line: 3, text: 'rewrite nope.' },
    { line: 4, text: 'apply precious.' },
  ]);
});

test('a value whose arguments have no names is not extracted', async () => {
  const doc = await document(
    lines('Require Import ssreflect.', 'Definition main : nat -> nat -> nat.', 'Proof. move=> ? ?. admit. Admitted.'),
  );
  const args = { name: 'main', admit_hash: await doc.hashOf('main'), new_name: 'part' };
  expectRejected(await doc.call('extract_lemma', args), /Name those hypotheses/);
});
