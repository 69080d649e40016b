// Sources merged by declaration, from their text alone.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FROM_TEXT } from '../../src/refactor/merge/facts';
import { historiesOf } from '../../src/refactor/merge/histories';
import { uniteSources } from '../../src/refactor/merge/lists';
import { SourceMerge } from '../../src/refactor/merge/sources';
import { conflictMarkerIn } from '../../src/syntax/conflict-markers';

const lines = (...all) => `${all.join('\n')}\n`;
const open = (name, claim = `${name} = ${name}`) => `Lemma ${name}_ok : ${claim}.\nProof.\nAdmitted.`;
const proved = (name, script = 'auto.', claim) => open(name, claim).replace('Admitted.', `  ${script}\nQed.`);

/** Each version maps paths to texts. */
async function mergeFiles(base, ours, theirs) {
  const all = Object.keys({ ...base, ...ours, ...theirs }).map((path) => {
    const [was, our, their] = [base, ours, theirs].map((each) =>
      path in each ? { path, bytes: each[path] } : undefined,
    );
    return { path, base: was, ours: our, theirs: their };
  });
  const { texts, conflicts, decisions } = await new SourceMerge(all, historiesOf(all), FROM_TEXT).run();
  return { texts: Object.fromEntries(texts), conflicts, decisions };
}

async function merge(...versions) {
  const { texts, conflicts } = await mergeFiles(...versions.map((text) => ({ 'A.v': text })));
  return conflicts[0] ? conflicts.map(({ kind, name }) => `${kind} ${name}`) : texts['A.v'];
}

test.for([
  [
    'neighbours on one line',
    'Definition a := 1. Definition b := 1.',
    'Definition a := 2. Definition b := 1.',
    'Definition a := 1. Definition b := 3.',
    'Definition a := 2. Definition b := 3.',
  ],
  [
    'two additions in one place',
    lines(open('a')),
    lines(open('a'), open('b')),
    lines(open('a'), open('c')),
    lines(open('a'), open('b'), open('c')),
  ],
  [
    'a short proof that names an admitted lemma',
    lines(open('h'), open('a')),
    lines(open('h'), proved('a', 'apply h_ok.')),
    lines(open('h'), proved('a', 'intros; reflexivity.')),
    lines(open('h'), proved('a', 'intros; reflexivity.')),
  ],
  [
    'two admits of one line',
    'Lemma c : A. split. admit. admit. Admitted.',
    'Lemma c : A. split. exact I. admit. Admitted.',
    'Lemma c : A. split. admit. apply M.x. Admitted.',
    'Lemma c : A. split. exact I. apply M.x. Admitted.',
  ],
  [
    'imports with a comment',
    'Require Import List.\n',
    'Require Import List Arith.\n',
    'Require Import List (* for lia *) Lia.\n',
    'Require Import List Arith (* for lia *) Lia.\n',
  ],
  [
    'an import that one side has respelt',
    'Require Import List.\n',
    'From Coq Require Import List.\n',
    'Require Import List Lia.\n',
    'From Coq Require Import List.\nRequire Import Lia.\n',
  ],
  [
    'one definition with other spaces',
    '',
    'Definition k := 1 + 1.\n',
    'Definition k:=1+1.\n',
    'Definition k := 1 + 1.\n',
  ],
  [
    'imports',
    'Require Import List.\n',
    'Require Import List Lia.\n',
    'Require Import List Bool Lia.\n',
    'Require Import List Lia Bool.\n',
  ],
  [
    'an import that goes, beside one that comes',
    'From A Require Import B C.\n',
    'From A Require Import B.\n',
    'From A Require Import B C D.\n',
    'From A Require Import B D.\n',
  ],
  [
    'hints',
    'Hint Resolve a : db.\n',
    'Hint Resolve a b : db.\n',
    'Hint Resolve a c : db.\n',
    'Hint Resolve a b c : db.\n',
  ],
  [
    'one import from both',
    lines(open('a')),
    lines('Require Lia.', open('a')),
    lines('Require List.', 'Require Lia.', open('a')),
    lines('Require Lia.', 'Require List.', open('a')),
  ],
  ['the finished proof', open('a'), open('a').replace('Adm', 'intros. Adm'), proved('a'), proved('a')],
  ['the shorter proof', open('a'), proved('a', 'intros; auto.'), proved('a'), proved('a')],
  ['a new statement and a proof', open('a'), open('a', '1 = 1'), proved('a'), proved('a', 'auto.', '1 = 1')],
  [
    'a rename and a proof',
    lines('Definition f := 0.', open('f')),
    lines('Definition g := 0.', open('g')),
    lines('Definition f := 0.', proved('f', 'now unfold f.'), 'Check (f, Nat.f, f_ok).'),
    lines('Definition g := 0.', proved('g', 'now unfold g.'), 'Check (g, Nat.f, g_ok).'),
  ],
  [
    'a renamed constructor',
    'Inductive t := A | B.\n',
    'Inductive t := A | C.\n',
    'Inductive t := A | B.\nCheck B.\n',
    'Inductive t := A | C.\nCheck C.\n',
  ],
  [
    'a new order and a helper',
    lines(open('a'), open('b')),
    lines(open('b'), open('a')),
    lines(open('a'), proved('h'), proved('b', 'apply h_ok.')),
    lines(proved('h'), proved('b', 'apply h_ok.'), open('a')),
  ],
  [
    'other line ends',
    lines(open('a'), open('b')),
    lines(proved('a'), open('b')),
    `\xef\xbb\xbf${lines(open('a'), proved('b')).replaceAll('\n', '\r\n')}`,
    `\xef\xbb\xbf${lines(proved('a'), proved('b')).replaceAll('\n', '\r\n')}`,
  ],
  [
    'a rename and binders of either name',
    'Definition a := 1.\n',
    'Definition z := 1.\n',
    lines('Definition a := 1.', 'Check fun z => a + z.', 'Check forall a, a = a.', 'Check f (a := a).'),
    lines('Definition z := 1.', 'Check fun z => a + z.', 'Check forall a, a = a.', 'Check f (a := z).'),
  ],
  [
    'a rename and a namesake',
    'Definition a := 1.\n',
    'Definition z := 1.\n',
    lines('Definition a := 1.', 'Import N.', 'Check a.'),
    lines('Definition z := 1.', 'Import N.', 'Check a.'),
  ],
  [
    'a rename and a database',
    'Axiom p : True.\n',
    'Axiom q : True.\n',
    lines('Axiom p : True.', 'Hint Resolve p : p.'),
    lines('Axiom q : True.', 'Hint Resolve q : p.'),
  ],
  ['an export and a library', 'Require Import A.', 'Require Export A.', 'Require Import A B.', 'Require Export A B.'],
  [
    'a comment and a new step',
    'Goal True. auto. Qed.',
    'Goal True. easy. Qed.',
    'Goal True. auto. (* Note. *) Qed.',
    'Goal True. (* Note. *) easy. Qed.',
  ],
])('%s merge', async ([, base, ours, theirs, merged]) => {
  expect(await merge(base, ours, theirs)).toBe(merged);
});

test.for([
  ['statement a_ok', open('a'), open('a', '1 = 1'), open('a', '2 = 2')],
  ['statement a_ok', '', open('a', '1 = 1'), open('a', '2 = 2')],
  [
    'definition t',
    'Inductive t :=\n| A\n| B\n| C.',
    'Inductive t :=\n| Z\n| A\n| B\n| C.',
    'Inductive t :=\n| A\n| B\n| C\n| D.',
  ],
  [
    'definition v',
    'Definition v : nat. Admitted.',
    'Definition v : nat. exact 1. Defined.',
    'Definition v : nat. exact 22. Defined.',
  ],
  ['removed a_ok', open('a'), '', proved('a')],
  ['renamed g', 'Definition f := 0.', 'Definition g := 0.', 'Definition h := 0.'],
  ['definition undefined', 'From A Require B.', 'From C Require B.', 'From A Require B D.'],
  [
    'removed undefined',
    lines('(* A. *)', open('a'), open('b')),
    lines(open('b')),
    lines('(* Better. *)', open('a'), open('b')),
  ],
])('a conflict: %s', async ([conflict, base, ours, theirs]) => {
  expect(await merge(base, ours, theirs)).toEqual([conflict]);
});

test('a proof and its helper follow a move to another file', async () => {
  const { texts } = await mergeFiles(
    { 'A.v': lines(open('a'), open('b')), 'B.v': lines(open('c')) },
    { 'A.v': lines(open('b')), 'B.v': lines(open('c'), open('a')) },
    { 'A.v': lines('(** Helps. *)', proved('h'), proved('a', 'apply h_ok.'), open('b')), 'B.v': lines(open('c')) },
  );
  expect(texts['A.v']).toBe(lines(open('b')));
  expect(texts['B.v'].replaceAll('\n\n', '\n')).toBe(
    lines(open('c'), '(** Helps. *)', proved('h'), proved('a', 'apply h_ok.')),
  );
});

test('an edit to its comment follows too', async () => {
  const { texts } = await mergeFiles(
    { 'A.v': lines('(* Old. *)', open('a'), open('b')), 'B.v': '' },
    { 'A.v': lines(open('b')), 'B.v': lines('(* Old. *)', open('a')) },
    { 'A.v': lines('(* New. *)', open('a'), open('b')), 'B.v': '' },
  );
  expect(texts).toEqual({ 'A.v': lines(open('b')), 'B.v': lines('(* New. *)', open('a')) });
});

test('what one side has added to a file that the other has removed is a conflict', async () => {
  const { conflicts } = await mergeFiles({ 'A.v': lines(open('a')) }, {}, { 'A.v': lines(open('a'), open('b')) });
  expect(conflicts).toMatchObject([{ kind: 'removed', name: 'b_ok' }]);
});

test('lists of sources are united, and flags are not', () => {
  expect(uniteSources('A.v\nB.v', 'A.v\nC.v\n', 'A.v\nB.v\nD.v')).toBe('A.v\nC.v\nD.v\n');
  expect(uniteSources('A.v\n', 'A.v\n# B\nB.v\n', 'A.v\n# C\nC.v\n')).toBe('A.v\n# B\nB.v\n# C\nC.v\n');
  expect(uniteSources('-Q . A\n', '-Q . B\n', '-Q . C\n')).toBeUndefined();
});

test('a marker counts unless it is in a comment', () => {
  const marked = lines('<<<<<<< HEAD', 'Check 1.', '=======', 'Check 2.', '>>>>>>> other');
  expect([conflictMarkerIn(`Check 0.\n${marked}`), conflictMarkerIn(`(*\n${marked}*)\nCheck 0.`)]).toEqual([
    2,
    undefined,
  ]);
});

const EDITS = fc.array(fc.constantFrom('keep', 'keep', 'prove', 'remove', 'add', 'comment'), {
  minLength: 6,
  maxLength: 6,
});

function edited(side, edits) {
  const pieces = edits.map((edit, at) => {
    const name = `n${at}`;
    const texts = {
      keep: [open(name)],
      prove: [proved(name)],
      remove: [],
      add: [proved(side + name), open(name)],
      comment: [`(* ${side} ${at} *)`, open(name)],
    };
    return texts[edit];
  });
  return lines(...pieces.flat());
}

test('a side that is alone in changing a file gets its very bytes, and changes to different lemmas are all kept', async () => {
  const base = edited('', Array(6).fill('keep'));
  const property = fc.asyncProperty(EDITS, EDITS, async (ours, wanted) => {
    const theirs = wanted.map((edit, at) => (ours[at] === 'keep' ? edit : 'keep'));
    const [our, their] = [edited('o', ours), edited('t', theirs)];
    expect([await merge(base, base, their), await merge(base, our, base)]).toEqual([their, our]);
    const both = ours.map((edit, at) =>
      edit === 'keep'
        ? edited(
            't',
            theirs.map((each, index) => (index === at ? each : 'remove')),
          )
        : edited(
            'o',
            ours.map((each, index) => (index === at ? each : 'remove')),
          ),
    );
    const sorted = (text) =>
      text
        .split(/\n(?=Lemma|\(\*)/)
        .map((each) => each.trim())
        .filter(Boolean)
        .sort();
    expect(sorted(await merge(base, our, their))).toEqual(sorted(both.join('')));
  });
  await fc.assert(property, { seed: 26, numRuns: 200 });
});

test('a new comment follows its declaration to another file', async () => {
  const [x, y] = ['Definition x := 1.', 'Definition y := 1.'];
  const { texts } = await mergeFiles(
    { 'A.v': lines(open('l'), x), 'B.v': lines(y) },
    { 'A.v': lines(x), 'B.v': lines(y, open('l')) },
    { 'A.v': lines('(** Of l. *)', proved('l'), x), 'B.v': lines(y) },
  );
  expect(texts['A.v']).toBe(lines(x));
  expect(texts['B.v']).toContain(lines('(** Of l. *)', proved('l')));
});

test.for([
  ['reused', ['Definition old := 1.', 'Definition a := 2.', 'Definition b := 5.']],
  ['swapped', ['Definition b := 1.', 'Definition a := 5.']],
])('a name that one side has %s is a conflict if the other has used it', async ([, ours]) => {
  const base = ['Definition a := 1.', 'Definition b := 5.'];
  expect(await merge(lines(...base), lines(...ours), lines(...base, 'Check a.'))).toEqual(['meaning a']);
  expect(await merge(lines(...base), lines(...ours), lines(...base, 'Check 0.'))).toContain('Check 0.');
});
